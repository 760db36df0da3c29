//! The briefing on one note.

use super::fit::{Block, fit};
use super::{Briefing, DATA, Findings};
use crate::model::text::{ago, clip};
use crate::model::{Advice, Note, Role, Verdict};
use crate::note::{carry, items, steps};
use crate::ops::Notes;

/// An item that is longer is cut, so that one essay does not crowd out the rest.
const ITEM_CHARS: usize = 300;

pub(super) fn listed(note: &Note, role: Role) -> Vec<String> {
    let lines = items::lines(note.sections.get(role));
    lines
        .iter()
        .filter(|line| *line != carry::THE_REST)
        .map(|line| clip(line, ITEM_CHARS))
        .collect()
}

pub(super) fn guardrails(note: &Note) -> [Block; 2] {
    [
        Block::new("Do not repeat", "dead end", listed(note, Role::DeadEnds)),
        Block::new("Constraints", "constraint", listed(note, Role::Constraints)).share(6),
    ]
}

pub(super) fn stopped_at(note: &Note) -> Block {
    let places = steps::stopped_at(&note.sections);
    Block::new(
        "Stopped at",
        "remark on the state",
        places.iter().take(3).map(|it| clip(it, ITEM_CHARS)),
    )
    .share(1)
}

pub(super) fn objective(note: &Note) -> Block {
    Block::new("Objective", "objective", listed(note, Role::Objective).into_iter().take(1))
}

pub(super) fn next_actions(note: &Note) -> Block {
    let mut next = steps::next_actions(&note.sections);
    for later in next.iter_mut().skip(1) {
        *later = clip(later, ITEM_CHARS);
    }
    if next.is_empty() && note.header.is_open() {
        next.push("No next steps were found in the note.".into());
    }
    Block::new("Next actions", "next action", next).essential()
}

impl Notes<'_> {
    pub(super) fn of_note(&self, note: &Note, findings: &Findings) -> Briefing {
        let project = self.project;
        let Findings { verdicts, checks, recovery, surroundings, lost } = findings;
        let verdict = &verdicts[0];
        let is_stale = project.is_stale(&note.header);
        let instruction = format!(
            "An earlier session left a note. {}{} {}`handoff resume` prints it whole. {DATA}",
            findings.on_lost_work(),
            what_to_do(verdict, is_stale, project.env.attended),
            recovery.beside_a_note()
        );
        let stale = if is_stale { " (stale)" } else { "" };
        let top = [self.title_line(note) + stale, format!("State: {}", verdict.headline())];

        let mut blocks = vec![
            surroundings.cautions_block(),
            Block::new(
                "Why",
                "reason",
                verdict.reasons.iter().map(|reason| clip(reason, ITEM_CHARS)),
            ),
            objective(note),
            stopped_at(note),
            next_actions(note),
            Block::new("Questions for the user", "question", listed(note, Role::Questions)),
        ];
        blocks.insert(1, lost.block());
        blocks.extend(guardrails(note));
        // Someone who writes by hand keeps "don't redo" among the decisions.
        if !note.snapshot.is_taken() || note.sections.get(Role::State).starts_with(steps::ADOPTED) {
            blocks.push(Block::new("Already decided", "decision", listed(note, Role::Decisions)));
        }
        blocks.extend(recovery.blocks(project));
        blocks.push(Block::new("Recorded checks", "check", checks.clone()));
        blocks.push(Block::new("Blockers", "blocker", listed(note, Role::Blockers)).share(1));
        blocks.push(surroundings.others_block());

        let age = ago(project.now() - note.header.created_at);
        let by = self.attribution(note);
        let mut line = format!(
            "\"{}\"{by}, {age}{stale}: {}",
            clip(&note.header.title, 60),
            verdict.headline()
        );
        match steps::next_actions(&note.sections).first() {
            _ if verdict.advice == Advice::Close => line += ". `handoff close` retires the note",
            _ if verdict.restorable => line += ". `handoff restore` brings it back",
            Some(step) => line += &format!(". Next: {}", clip(step, 80)),
            None => {}
        }
        Briefing::new(
            fit(&instruction, &top, &blocks, project.config.briefing_chars),
            std::iter::once(line).chain(findings.for_user()).collect(),
        )
    }

    pub(super) fn title_line(&self, note: &Note) -> String {
        format!(
            "Note: \"{}\"{}, saved {} in {}",
            clip(&note.header.title, 80),
            self.attribution(note),
            ago(self.project.now() - note.header.created_at),
            clip(&note.header.id, 90)
        )
    }
}

fn what_to_do(verdict: &Verdict, is_stale: bool, is_attended: bool) -> String {
    let moved = match verdict.advice {
        Advice::Review => {
            "Things have moved since, or cannot be checked. Re-read the files before relying on it. "
        }
        _ => "",
    };
    let then = match verdict.advice {
        Advice::Close => "Its work has landed: say so, and offer to close it.",
        Advice::Ask if is_attended => {
            "The repository no longer matches it: tell the user how, and ask how to go on."
        }
        Advice::Ask => "The repository no longer matches it: say how, and do not act on it.",
        _ if !is_attended => {
            "Nobody is there to ask: use it only as far as your task calls for it."
        }
        _ if is_stale => {
            "It is stale: unless the user has said which, ask whether to continue it or replace it."
        }
        _ => {
            "If the user has said to go on, do; otherwise say briefly where things stand and ask whether to continue."
        }
    };
    format!("{moved}{then} Ignore it if the user wants something else.")
}
