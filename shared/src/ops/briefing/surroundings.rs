//! What a briefing says besides its notes: of other tracks, and of notes that it could not use.

use super::fit::Block;
use crate::drift::Standing;
use crate::model::text::{ago, clip, count};
use crate::ops::Notes;
use crate::ops::open::Open;

/// Each costs a read and, if the default branch has moved, some git calls.
const OTHERS_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Surroundings {
    /// Why the note that is briefed, if any, may not be the latest.
    pub cautions: Vec<String>,
    /// One line on the other open tracks that are not stale.
    pub others: Option<String>,
    /// One line that counts those that are.
    pub stale: Option<String>,
    pub any_landed: bool,
}

impl Surroundings {
    /// `here` has the notes that are briefed.
    pub fn of(notes: &Notes, here: &Open) -> Self {
        let mut surroundings = Self::default();
        if let Some(error) = here.listing.unreadable.last()
            && here.listing.newest_is_unreadable
        {
            surroundings.cautions.push(format!("passed over {}", clip(&error.cause, 200)));
        }
        surroundings.cautions.extend_from_slice(&here.listing.cautions);
        surroundings.cautions.extend(notes.misplaced(&here.notes));

        let project = notes.project;
        let headers = here.listing.headers.iter();
        let others = headers
            .filter(|header| here.notes.iter().all(|note| note.header.track != header.track));
        let (stale, fresh): (Vec<_>, Vec<_>) = others.partition(|header| project.is_stale(header));
        let mut names = Vec::new();
        for header in fresh.iter().take(4 * OTHERS_NAMED) {
            let Ok(note) = notes.store.read(header) else { continue };
            if names.len() == OTHERS_NAMED || notes.is_foreign(&note) {
                continue;
            }
            let track = &header.track;
            names.push(match notes.standing(&note) {
                Standing::Landed => {
                    surroundings.any_landed = true;
                    format!("{track} (landed; `handoff close --track {track}` retires it)")
                }
                Standing::BranchGone => format!("{track} (its branch is gone)"),
                Standing::Open => format!("{track} ({})", ago(project.now() - header.created_at)),
            });
        }
        if !names.is_empty() {
            let more = if fresh.len() > names.len() {
                " and others; `handoff tracks` lists them"
            } else {
                ""
            };
            surroundings.others = Some(format!("also open: {}{more}", names.join(", ")));
        }
        if let Some(newest) = stale.first()
            && notes.store.read(newest).is_ok_and(|note| !notes.is_foreign(&note))
        {
            let counted = count(stale.len(), "stale note");
            surroundings.stale = Some(format!("{counted} still open; see `handoff tracks`"));
        }
        surroundings
    }

    pub fn cautions_block(&self) -> Block {
        Block::new("Caution", "caution", self.cautions.clone())
    }

    pub fn others_block(&self) -> Block {
        Block::new(
            "Other tracks",
            "line on other tracks",
            self.others.iter().chain(&self.stale).cloned(),
        )
    }
}
