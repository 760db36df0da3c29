//! The text of a round that is made from the one before it and a few changes.

use super::reading::is_boilerplate;
use super::steps::{Agenda, NextAction};
use super::{carry, evidence, state};
use crate::model::text::count;
use crate::model::{Error, Note, Result, Role, Sections};

/// Opens the blocker that a save adds when git fails. It says nothing of the next round.
pub const UNREADABLE: &str = "- The repository could not be read when this was saved:";

pub struct Amended {
    /// Less the carried items, which any next round gets, and less what is measured.
    pub sections: Sections,
    /// The actions that were done.
    pub done: Vec<String>,
    pub has_actions: bool,
}

/// `done` counts from 1. `has_moved` says that the files are no longer as the note found them.
pub fn amended(note: &Note, done: &[usize], next: &[String], has_moved: bool) -> Result<Amended> {
    let mut agenda = Agenda::parse(&note.sections);
    let total = agenda.actions.len();
    if let Some(number) = done.iter().find(|number| !(1..=total).contains(number)) {
        return Err(Error::declined(
            format!("there is no action {number}: the note has {}", count(total, "next action")),
            "Nothing was saved. `handoff resume` numbers them.",
        ));
    }
    let mut finished = Vec::new();
    for (action, number) in std::mem::take(&mut agenda.actions).into_iter().zip(1..) {
        if done.contains(&number) {
            finished.push(action.line);
        } else {
            agenda.actions.push(action);
        }
    }
    for action in next.iter().map(|text| NextAction::new(text)) {
        if agenda.actions.iter().all(|other| other.line != action.line) {
            agenda.actions.push(action);
        }
    }

    let mut sections = what_its_author_wrote(note);
    sections.set(Role::Next, &agenda.as_a_numbered_list());
    sections.add(Role::Ordering, &agenda.remarks);
    if has_moved || !finished.is_empty() {
        sections.set(Role::State, &state::moved_on(note.sections.get(Role::State), &finished));
        // What was claimed of the code is as outdated as where the work stopped.
        sections.take(Role::Evidence);
    }
    Ok(Amended { sections, done: finished, has_actions: !agenda.actions.is_empty() })
}

fn what_its_author_wrote(note: &Note) -> Sections {
    let mut sections = Sections::default();
    for (role, text) in note.sections.iter() {
        match role {
            Role::Repository | Role::Bootstrap | Role::Parked | Role::Diff => {}
            Role::Directive if is_boilerplate(role, text) => {}
            Role::Evidence => sections.add(role, &evidence::claims_in(text, note.checks())),
            Role::Blockers => {
                let lines: Vec<_> = text.lines().filter(|it| !it.starts_with(UNREADABLE)).collect();
                sections.add(role, &lines.join("\n"));
            }
            _ if carry::is_carried(role) => {}
            _ => sections.add(role, text),
        }
    }
    sections
}
