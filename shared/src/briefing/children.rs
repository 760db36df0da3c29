//! What a session is told when it starts in a folder of repositories.

use super::fit::{Block, fit};
use super::recap::Recap;
use super::without_note::of_a_recap;
use super::{Briefing, DATA};
use crate::context::Context;
use crate::history::History;
use crate::model::text::{clip, count, some_of};
use crate::notes::Notes;
use crate::notes::reminders::last_issue;

/// A repository in that folder that has an open note or unsaved work.
pub struct Child {
    name: String,
    what: String,
}

impl Child {
    /// The repository's line in the briefing, if it has one.
    pub fn find(context: &Context) -> Option<Self> {
        let mut parts = Vec::new();
        match newest_note(context) {
            Ok(note) => parts.extend(note),
            Err(error) => parts.push(format!("its notes cannot be read: {}", error.cause)),
        }
        parts.extend(Recap::for_a_start(context, &History::load(context), None).for_user());
        let name = context.root.file_name().filter(|_| !parts.is_empty());
        name.map(|it| Self { name: clip(&it.to_string_lossy(), 60), what: parts.join("; ") })
    }
}

fn newest_note(context: &Context) -> crate::model::Result<Option<String>> {
    let Some(notes) = Notes::if_local(context)? else {
        return Ok(last_issue(context).map(|issue| format!("last seen {issue}")));
    };
    let open = notes.read_open(|all| all.iter().take(1).collect())?;
    let Some(note) = open.notes.first() else { return Ok(None) };
    let age = context.ago(note.header.created_at);
    let mut words = format!("\"{}\", {age}", clip(&note.header.title, 60));
    if let others @ 1.. = open.listing.headers.len() - 1 {
        words += &format!(", and {}", count(others, "more open note"));
    }
    Ok(Some(words))
}

pub fn of_children(folder: &Context, children: &[Child]) -> Briefing {
    if children.is_empty() {
        return of_a_recap(folder, Recap::for_a_start(folder, &History::load(folder), None), &[]);
    }
    let instruction = format!(
        "Repositories in this folder have earlier work. If the user wants to pick one up, run \
         `handoff resume -C FOLDER`; otherwise ignore this. {DATA}"
    );
    let lines = children.iter().map(|child| format!("{}: {}", child.name, child.what));
    let block = Block::new("Repositories", "repository line", lines);
    let names = some_of(children.iter().map(|child| &child.name), 4);
    Briefing::new(
        fit(&instruction, &[], &[block], folder.config.briefing_chars),
        vec![format!("there is earlier work in {names}")],
    )
}
