//! What a briefing says besides its notes: of other tracks, and of notes that it could not use.

use super::fit::Block;
use crate::drift::Standing;
use crate::format::steps;
use crate::model::Result;
use crate::model::text::{clip, count};
use crate::notes::authors::attribution;
use crate::notes::reminders::{misplaced_note, newer_finished_entry};
use crate::notes::verdict::{standing_of, way_to_an_import};
use crate::notes::{Notes, Open};

/// Each costs a read and, if the default branch has moved, some git calls.
const OTHERS_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Surroundings {
    /// Why the note that is briefed, if any, may not be the latest.
    pub cautions: Vec<String>,
    /// One of those, if it is that a log's newest entry is done.
    pub finished_entry: Option<String>,
    /// One line on the other open tracks that are not stale.
    pub others: Option<String>,
    /// One line that counts those that are.
    pub stale: Option<String>,
    /// Whether one of the others waits for the user: it has landed, or has just been imported.
    pub is_news: bool,
    /// Whether the others are all notes whose work is still with their authors.
    pub are_all_with_their_authors: bool,
}

impl Surroundings {
    /// `here` has the notes that are briefed, and `with_their_authors` the ids of this branch's that are not.
    pub fn gather(notes: &Notes, here: &Open, with_their_authors: &[String]) -> Self {
        let mut surroundings = Self::default();
        if let Some(error) = here.listing.unreadable.last()
            && here.listing.newest_is_unreadable
        {
            surroundings.cautions.push(format!("passed over {}", clip(&error.cause, 200)));
        }
        surroundings.cautions.extend_from_slice(&here.listing.cautions);
        surroundings.cautions.extend(misplaced_note(notes, &here.notes));

        if let Some(open) = here.listing.headers.first() {
            surroundings.finished_entry =
                surroundings.or_a_caution(newer_finished_entry(notes, open));
            surroundings.cautions.extend(surroundings.finished_entry.clone());
        }

        let context = notes.context;
        let headers = here.listing.headers.iter();
        let others = headers.filter(|header| {
            with_their_authors.contains(&header.id)
                || here.notes.iter().all(|note| note.header.track != header.track)
        });
        let (stale, fresh): (Vec<_>, Vec<_>) = others.partition(|header| context.is_stale(header));
        let mut names = Vec::new();
        for header in fresh.iter().take(4 * OTHERS_NAMED) {
            let Ok(note) = notes.store.read(header) else { continue };
            if names.len() == OTHERS_NAMED || notes.is_foreign(&note) {
                continue;
            }
            let track = &header.track;
            let age = context.ago(header.created_at);
            let way = surroundings.or_a_caution(way_to_an_import(notes.context, &note));
            names.push(match (standing_of(notes.context, &note), way) {
                (Standing::Landed, _) => {
                    surroundings.is_news = true;
                    let step = steps::next_actions(&note.sections).into_iter().next();
                    let step = step.map_or(String::new(), |it| {
                        format!("; its next action was \"{}\"", clip(&it, 120))
                    });
                    format!("{track} (landed{step}; `handoff close --track {track}` retires it)")
                }
                (_, Some(way)) => {
                    surroundings.is_news = true;
                    format!("{track} (\"{}\" was imported; {way})", clip(&header.title, 60))
                }
                _ if with_their_authors.contains(&header.id) => format!(
                    "{track} (\"{}\"{}, {age}; its uncommitted work is still with them)",
                    clip(&header.title, 60),
                    attribution(notes.context, &note),
                ),
                (Standing::BranchGone, _) => format!("{track} (its branch is gone)"),
                (Standing::Open, _) => format!("{track} ({age})"),
            });
        }
        surroundings.are_all_with_their_authors =
            fresh.iter().all(|header| with_their_authors.contains(&header.id));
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

    fn or_a_caution(&mut self, found: Result<Option<String>>) -> Option<String> {
        found.unwrap_or_else(|error| {
            self.cautions.push(clip(&error.cause, 200));
            None
        })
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
