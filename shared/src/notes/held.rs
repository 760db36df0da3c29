//! Which open note a session has in hand.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::authors::is_this_sessions;
use super::shown::all_shown;
use super::working_set;
use crate::context::Context;
use crate::history;
use crate::model::{Note, RepoPath, Role};
use crate::session::Hold;

/// Unrelated tasks change these too, so they say nothing about which work is which.
const CHANGED_BY_ALL: [&str; 6] =
    [".lock", "-lock.json", "-lock.yaml", "go.sum", "changelog.md", "changes.rst"];

/// The index of the note whose track this session took up last, if it holds any of them.
pub fn held_among(context: &Context, notes: &[Note]) -> Option<usize> {
    let by_working = || briefed_and_worked_on(context, notes).map(|(index, _)| index);
    saved_or_resumed_among(context, notes).or_else(by_working)
}

pub fn saved_or_resumed_among(context: &Context, notes: &[Note]) -> Option<usize> {
    let mut holds = Hold::all(context);
    if context.env.session.is_none() {
        // Anyone may be at a terminal, so there a choice counts only until the next save.
        let newest = notes.iter().map(|note| note.header.created_at).max();
        holds.truncate(1);
        let hold = holds.iter().find(|hold| !hold.by_saving && Some(hold.since) >= newest)?;
        return notes.iter().position(|note| note.header.track == hold.track);
    }
    let held =
        holds.iter().find_map(|it| notes.iter().position(|note| note.header.track == it.track));
    held.or(notes.iter().position(|note| is_this_sessions(context, note)))
}

/// The index of the note that this session was shown, and whose files it has worked on most,
/// with one of those files.
pub fn briefed_and_worked_on(context: &Context, notes: &[Note]) -> Option<(usize, RepoPath)> {
    context.env.session.as_ref()?;
    let shown = all_shown(context);
    let mut briefed: Vec<_> = notes.iter().enumerate().collect();
    briefed.retain(|(_, note)| shown.iter().any(|it| it.track == note.header.track));
    if briefed.is_empty() {
        return None;
    }
    // If git cannot say what it has touched, it is not known to hold any.
    sharing_most(context, &briefed, &history::touched(context).ok()?)
}

pub fn sharing_most(
    context: &Context,
    notes: &[(usize, &Note)],
    own: &[RepoPath],
) -> Option<(usize, RepoPath)> {
    let mut sharing = Vec::new();
    for &(index, note) in notes {
        let theirs = paths_of(context, note);
        let common: BTreeSet<_> = shared(&theirs, own).collect();
        sharing.extend(common.first().map(|path| (Reverse(common.len()), index, (*path).clone())));
    }
    sharing.into_iter().min().map(|(_, index, path)| (index, path))
}

/// The files and folders that a note is about.
pub fn paths_of(context: &Context, note: &Note) -> Vec<RepoPath> {
    let mut paths = note.relevant_paths();
    match note.record() {
        Some(record) if record.touched.is_empty() && note.origin.machine.is_none() => {
            let dirty = record.paths.iter().filter(|(_, saved)| saved.dirty);
            paths.extend(dirty.map(|(path, _)| path.clone()));
        }
        Some(record) => paths.extend_from_slice(&record.touched),
        None => paths.extend(working_set::named_in(context, note.sections.get(Role::WorkingSet))),
    }
    paths
}

pub fn shared<'a>(
    theirs: &'a [RepoPath],
    own: &'a [RepoPath],
) -> impl Iterator<Item = &'a RepoPath> {
    theirs.iter().filter(move |path| {
        let name = path.as_str().to_lowercase();
        let says_little =
            own.len() > 1 && CHANGED_BY_ALL.iter().any(|ending| name.ends_with(ending));
        !says_little
            && own
                .iter()
                .any(|it| it == *path || it.is_under(path.as_str()) || path.is_under(it.as_str()))
    })
}
