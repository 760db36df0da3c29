//! What a briefing says besides its note: of other branches, and of notes it could not use.

use super::fit::Block;
use crate::model::text::{ago, clip};
use crate::model::{Header, Note};
use crate::ops::Notes;
use crate::ops::choose::Open;

/// Each costs a read and, if the default branch has moved, some git calls.
const OTHERS_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Aside {
    /// Why the note that is briefed, if any, may not be the latest.
    pub doubts: Vec<String>,
    /// One line on the other open tracks that are not stale.
    pub others: Option<String>,
    pub any_landed: bool,
}

impl Aside {
    pub fn of(notes: &Notes, here: &Open) -> Self {
        let unreadable =
            here.listing.unreadable.last().filter(|_| here.listing.newest_is_unreadable);
        let passed_over =
            unreadable.map(|error| format!("passed over {}", clip(&error.cause, 200)));
        let mut aside = Self {
            doubts: passed_over.into_iter().chain(notes.misplaced(&here.notes)).collect(),
            ..Self::default()
        };

        let project = notes.project;
        let is_other = |header: &&Header| {
            !project.is_stale(header)
                && here.notes.iter().all(|note| note.header.track != header.track)
        };
        let others: Vec<_> = here.listing.headers.iter().filter(is_other).collect();
        let read =
            others.iter().take(4 * OTHERS_NAMED).filter_map(|header| notes.store.read(header).ok());
        let describe = |note: Note| {
            let (track, landed) = (&note.header.track, notes.has_landed(&note));
            aside.any_landed |= landed;
            match landed {
                true => format!("{track} (landed; `handoff close --track {track}` retires it)"),
                false => format!("{track} ({})", ago(project.now() - note.header.created_at)),
            }
        };
        let names: Vec<_> =
            read.filter(|note| !notes.is_foreign(note)).take(OTHERS_NAMED).map(describe).collect();
        let more = if others.len() > names.len() {
            " and others; `handoff tracks` lists them"
        } else {
            ""
        };
        aside.others =
            (!names.is_empty()).then(|| format!("open elsewhere: {}{more}", names.join(", ")));
        aside
    }

    pub fn doubts_block(&self) -> Block {
        Block::new("Caution", "caution", self.doubts.clone())
    }

    pub fn others_block(&self) -> Block {
        Block::new("Other branches", "other track", self.others.clone())
    }
}
