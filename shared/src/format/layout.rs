//! Where each store's format puts each role.

use super::{markdown, roles};
use crate::model::Role::{self, *};
use crate::model::Sections;

pub struct SectionLayout {
    /// The level of the sections' headings.
    pub(super) level: usize,
    /// What an empty section says. With none, it is left out.
    pub(super) empty: Option<&'static str>,
    /// Each section's heading and role, then the roles that become its subsections.
    pub(super) sections: &'static [(&'static str, Role, &'static [Role])],
}

pub(super) const NONE_RECORDED: &str = "None recorded.";

pub const FILES: SectionLayout = SectionLayout {
    level: 2,
    empty: Some(NONE_RECORDED),
    sections: &[
        ("Resume Directive", Directive, &[]),
        ("Objective and Success Criteria", Objective, &[]),
        ("Current State", State, &[]),
        ("Decisions and Rationale", Decisions, &[Learnings, DeadEnds]),
        ("Constraints and Guardrails", Constraints, &[]),
        ("Working Set", WorkingSet, &[]),
        ("Repository State", Repository, &[]),
        ("Verification Evidence", Evidence, &[Verify]),
        ("Blockers and Uncertainties", Blockers, &[Questions, Parked]),
        ("Next Actions", Next, &[Ordering]),
        ("Audience Notes", Audience, &[]),
        ("Target Bootstrap", Bootstrap, &[]),
        ("Diff Appendix", Diff, &[]),
    ],
};

/// What follows the entry's three opening lines and its `**State in one line:**`.
pub const LOG: SectionLayout = SectionLayout {
    level: 3,
    empty: None,
    sections: &[
        ("Already decided / don't redo", Decisions, &[Learnings, DeadEnds]),
        ("Key files", WorkingSet, &[]),
        ("Verified", Evidence, &[]),
        ("Believed / unverified", Blockers, &[]),
        ("Next steps (prioritized)", Next, &[Directive, Ordering, Questions, Parked]),
        ("Risks / landmines", Constraints, &[Audience, Diff]),
        ("How to verify", Verify, &[]),
    ],
};

const UNDER_OPEN_TRACKS: &[Role] =
    &[Directive, Objective, Next, Ordering, WorkingSet, Evidence, Verify, Audience, Diff];

pub const NEXT: SectionLayout = SectionLayout {
    level: 2,
    empty: Some("(none this round)"),
    sections: &[
        ("Recent commits", Repository, &[]),
        ("Open tracks", State, UNDER_OPEN_TRACKS),
        ("Ask the user", Questions, &[Blockers, Parked]),
        ("Do not do (preemptive guards)", Constraints, &[DeadEnds]),
        ("Memory updates this session", Learnings, &[Decisions]),
    ],
};

pub const NEXT_RUSSIAN: SectionLayout = SectionLayout {
    level: 2,
    empty: Some("(нет на этом раунде)"),
    sections: &[
        ("Recent commits", Repository, &[]),
        ("Open треки", State, UNDER_OPEN_TRACKS),
        ("Спроси user'а", Questions, &[Blockers, Parked]),
        ("Не делать (preemptive guards)", Constraints, &[DeadEnds]),
        ("Memory updates за сессию", Learnings, &[Decisions]),
    ],
};

pub const GITHUB: SectionLayout = SectionLayout {
    level: 2,
    empty: Some(NONE_RECORDED),
    sections: &[
        ("Next steps", Next, &[Directive]),
        ("External blockers", Blockers, &[]),
        ("Internal dependencies", Ordering, &[Constraints]),
        ("State", Repository, &[Objective, WorkingSet, Evidence, Verify, Audience, Diff]),
        ("Parked decisions", Questions, &[Parked]),
        ("What the last round did", State, &[]),
        ("What not to repeat", DeadEnds, &[]),
        ("New learnings", Learnings, &[Decisions]),
    ],
};

impl SectionLayout {
    pub fn render(&self, sections: &Sections) -> String {
        let hashes = "#".repeat(self.level);
        let mut text = String::new();
        for (heading, role, more) in self.sections {
            let content = content(sections, *role, more, self.level);
            let shown = match self.empty {
                _ if !content.is_empty() => &content,
                Some(placeholder) if *role != Diff => placeholder,
                _ => continue,
            };
            text += &format!("{hashes} {heading}\n\n{shown}\n\n");
        }
        text
    }

    /// The headings that every note in this layout has and `text` lacks.
    pub fn missing_from(&self, text: &str) -> Vec<&'static str> {
        let headings = markdown::lines(text).filter_map(|line| line.heading());
        let present: Vec<_> = headings.map(|(_, heading)| roles::key(heading)).collect();
        let required = self.sections.iter().filter(|(_, role, _)| *role != Diff);
        required
            .map(|(name, ..)| *name)
            .filter(|name| !present.contains(&roles::key(name)))
            .collect()
    }
}

/// What goes under a heading of this `level`: the role's text, then its subsections.
pub(super) fn content(sections: &Sections, role: Role, more: &[Role], level: usize) -> String {
    let mut parts = Vec::new();
    let own = deepen(sections.get(role), level - 2);
    if !own.is_empty() {
        parts.push(own);
    }
    for &role in more {
        let text = sections.get(role);
        if !text.is_empty() {
            let marks = "#".repeat(level + 1);
            parts.push(format!("{marks} {}\n\n{}", roles::heading(role), deepen(text, level - 1)));
        }
    }
    parts.join("\n\n")
}

/// `text` with each of its headings that many levels lower.
fn deepen(text: &str, levels: usize) -> String {
    let mut lines = Vec::new();
    for line in markdown::lines(text) {
        let marks = if line.heading().is_some() { levels } else { 0 };
        lines.push("#".repeat(marks) + line.text);
    }
    lines.join("\n")
}
