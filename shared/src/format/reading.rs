//! A note laid out for a reader, and not for a store: what matters first, and no empty section.

use super::carry::{self, THE_REST};
use super::checkpoint::USUAL_DIRECTIVES;
use super::items;
use super::steps::Agenda;
use crate::model::{Note, Role, Sections};

type Order = [(Role, &'static str)];

#[rustfmt::skip]
const TO_RESUME: &Order = &[
    (Role::Next, "Next actions"), (Role::Directive, "Before you start"), (Role::Ordering, "Ordering"),
    (Role::Questions, "Ask the user"), (Role::Parked, "Open decision issues"), (Role::Constraints, "Constraints"),
    (Role::DeadEnds, "What not to repeat"), (Role::Objective, "Objective"), (Role::State, "State"), (Role::Blockers, "Blockers"),
    (Role::Decisions, "Decisions"), (Role::Learnings, "Learnings"), (Role::WorkingSet, "Working set"), (Role::Evidence, "Evidence"),
    (Role::Verify, "How to verify"), (Role::Audience, "Audience notes"), (Role::Repository, "Repository when saved"), (Role::Diff, "Diff"),
];

#[rustfmt::skip]
const TO_SHARE: &Order = &[
    (Role::Objective, "Objective"), (Role::State, "State"), (Role::Decisions, "Decisions"), (Role::Learnings, "Learnings"),
    (Role::DeadEnds, "What did not work"), (Role::Constraints, "Constraints"), (Role::Evidence, "Evidence"), (Role::Verify, "How to verify"),
    (Role::Questions, "Open questions"), (Role::Blockers, "Blockers"), (Role::Next, "Still to do"), (Role::Audience, "For the reader"),
];

/// Its actions have the numbers that `--done` takes.
pub fn to_resume(sections: &Sections) -> String {
    let agenda = Agenda::parse(sections);
    let mut sections = sections.clone();
    sections.set(Role::Next, &agenda.as_a_numbered_list());
    sections.add(Role::Ordering, &agenda.remarks);
    render(&sections, TO_RESUME)
}

/// Fit to paste into a pull request: with no ids, and nothing that a diff would show anyway.
pub fn to_share(title: &str, sections: &Sections) -> String {
    let text = render(sections, TO_SHARE).replace(&format!("\n\n{THE_REST}"), "");
    format!("# {title}\n\n{}", carry::without_ids(&text))
}

fn render(sections: &Sections, order: &Order) -> String {
    let mut parts = Vec::new();
    for (role, heading) in order {
        let mut text = sections.get(*role);
        // The commits that follow its first line are in `git log`.
        if *role == Role::Repository {
            text = text.lines().next().unwrap_or(text);
        }
        if !text.is_empty() && !is_boilerplate(*role, text) {
            parts.push(format!("## {heading}\n\n{text}"));
        }
    }
    parts.join("\n\n")
}

/// Whether a line says only what every note says, or that there is nothing to say.
pub fn is_boilerplate(role: Role, line: &str) -> bool {
    match role {
        Role::Directive => USUAL_DIRECTIVES.iter().any(|usual| line.starts_with(usual)),
        Role::Parked => line.starts_with("0 "),
        _ => line == THE_REST,
    }
}

/// Each of a section's items that says something, on one line.
pub fn listed(note: &Note, role: Role) -> Vec<String> {
    let mut lines = items::lines(note.sections.get(role));
    lines.retain(|line| !is_boilerplate(role, line));
    lines
}
