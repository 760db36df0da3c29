//! Which track a save goes on. docs/commands.md has the rules as a table.

use super::Notes;
use super::authors::other_author;
use super::choose::{notes_here, notes_in_reach};
use super::held::{briefed_and_worked_on, paths_of, saved_or_resumed_among, shared, sharing_most};
use super::tracks::{is_on_the_trunk, own_track, unused};
use crate::context::Context;
use crate::history;
use crate::model::text::clip;
use crate::model::{Note, RepoPath, Result, Track};
use crate::store::TrackRule;

pub struct Placement {
    /// `None` for a new track, which is named from the note's title.
    pub track: Option<Track>,
    /// Why, in words that follow "because".
    pub why: String,
    /// The open notes here that it leaves alone, newest first.
    pub others: Vec<Note>,
}

/// Whether a save continues an open note, and why.
struct Continuation {
    index: Option<usize>,
    why: String,
}

impl Continuation {
    fn new(index: Option<usize>, why: impl Into<String>) -> Self {
        Self { index, why: why.into() }
    }

    fn both_are_about(index: usize, path: &RepoPath) -> Self {
        Self::new(Some(index), format!("both are about {}", clip(path.as_str(), 80)))
    }
}

/// `listed` is the note's working set, as far as it is known yet.
pub fn place_note(notes: &Notes, listed: &[RepoPath]) -> Result<Placement> {
    if notes.scope.track.is_some() {
        let why = "you named it".into();
        return Ok(Placement { track: notes.scope.track.clone(), why, others: Vec::new() });
    }
    let here = notes_here(notes)?;
    let mut open = notes_in_reach(notes, &here)?;
    let Continuation { index, why } = note_to_continue(notes, &open, listed);
    if let Some(index) = index {
        let track = Some(open.remove(index).header.track);
        return Ok(Placement { track, why, others: open });
    }

    let own = own_track(notes);
    let is_taken = open.iter().any(|note| note.header.track == own);
    let track = if notes.store.tracks() == TrackRule::OnlyDefault {
        Some(own)
    } else if is_taken || (is_on_the_trunk(notes) && notes.context.env.session.is_some()) {
        None
    } else {
        // `fix/login` and `fix-login` are different branches with one slug.
        let has_another_branch_its_name = here.listing.headers.iter().any(|header| {
            header.track == own
                && notes.context.branch().is_some()
                && header.branch.as_ref().is_some_and(|it| notes.context.track_of(Some(it)) == own)
        });
        let taken = here.listing.headers.iter().map(|header| &header.track);
        Some(if has_another_branch_its_name { unused(own.as_str(), taken.collect()) } else { own })
    };
    Ok(Placement { track, why, others: open })
}

fn note_to_continue(notes: &Notes, open: &[Note], listed: &[RepoPath]) -> Continuation {
    if open.is_empty() {
        return Continuation::new(None, "there is no open note here");
    }
    if let Some(held) = saved_or_resumed_among(notes.context, open) {
        return Continuation::new(Some(held), "this session has saved or resumed it");
    }
    if let Some((index, path)) = briefed_and_worked_on(notes.context, open) {
        return Continuation::both_are_about(index, &path);
    }
    let on_the_trunk = is_on_the_trunk(notes);
    let mut free: Vec<_> = open.iter().enumerate().collect();
    free.retain(|(_, note)| !on_the_trunk || other_author(notes.context, note).is_none());
    if free.is_empty() {
        return Continuation::new(None, "what is open here is someone else's");
    }
    if notes.store.tracks() == TrackRule::OnlyDefault {
        return Continuation::new(Some(0), "this store has only one track");
    }

    let mut own = listed.to_vec();
    if notes.context.env.session.is_some() {
        // If git fails, the save says so, and goes by the working set alone.
        own.extend(history::touched(notes.context).into_iter().flatten());
    }
    if on_the_trunk && notes.context.env.session.is_some() {
        return by_paths(notes.context, &free, &own);
    }
    // An entry that someone wrote by hand may be about anything, so it needs a sign of kinship.
    free.retain(|(_, note)| {
        let is_on_its_track =
            notes.store.tracks() == TrackRule::ByBranch || note.header.track == Track::default();
        let is_akin = note.snapshot.is_taken()
            || own.is_empty()
            || shared(&paths_of(notes.context, note), &own).next().is_some();
        is_on_its_track && (is_akin || notes.store.tracks() == TrackRule::ByName)
    });
    match free.first() {
        Some((index, _)) => Continuation::new(Some(*index), "it is this branch's open note"),
        None => Continuation::new(None, "no open note here is about the same files"),
    }
}

fn by_paths(context: &Context, notes: &[(usize, &Note)], own: &[RepoPath]) -> Continuation {
    if let Some((index, path)) = sharing_most(context, notes, own) {
        return Continuation::both_are_about(index, &path);
    }
    let mut without_evidence = notes.to_vec();
    without_evidence.retain(|(_, note)| {
        own.is_empty() || (note.snapshot.is_taken() && paths_of(context, note).is_empty())
    });
    match without_evidence[..] {
        [(only, _)] => Continuation::new(Some(only), "no files show that this is other work"),
        [] => Continuation::new(None, "no open note here is about the same files"),
        _ => Continuation::new(None, "nothing shows which open note this continues"),
    }
}
