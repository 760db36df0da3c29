//! Which note is meant. When several fit, they are listed and none is taken.

use std::path::{Path, PathBuf};

use super::Notes;
use super::held::held_among;
use super::named::{find_stored, is_named_like_a_note, read_any};
use super::open::Open;
use super::reminders::{misplaced_note, remember_issue};
use crate::context::Context;
use crate::disk;
use crate::model::text::{clip, shell_word};
use crate::model::{Error, Header, Note, Result};
use crate::store::TrackRule;

/// How many of a branch's open notes are read. A log can have hundreds that nobody marked done.
const READ_ON_A_BRANCH: usize = 20;
const LISTED: usize = 5;

/// The open notes of the track that was named, else of the current branch, newest first.
pub fn notes_here(notes: &Notes) -> Result<Open> {
    if notes.scope.track.is_none() && notes.store.tracks() == TrackRule::ByBranch {
        return on_this_branch(notes);
    }
    notes.read_open_on(&notes.scope.track_or_default())
}

fn on_this_branch(notes: &Notes) -> Result<Open> {
    let branch = notes.context.branch();
    let mut open = notes.read_open(|headers| {
        let name = branch.as_ref().map(|branch| name_in_notes(notes.context, branch, headers));
        let fitting =
            headers.iter().filter(|header| header.branch.is_none() || header.branch == name);
        fitting.take(READ_ON_A_BRANCH).collect()
    })?;
    open.notes
        .retain(|note| note.header.branch.is_some() || fits_without_a_branch(notes.context, note));
    for header in &open.listing.headers {
        let is_here = open.notes.iter().any(|note| note.header.id == header.id);
        log::debug!(
            "{} is open on track {}, for branch {}; the current branch is {}, so it {}",
            header.id,
            header.track,
            header.branch.as_deref().unwrap_or("(none)"),
            branch.as_deref().unwrap_or("a detached HEAD"),
            if is_here { "fits" } else { "does not fit" },
        );
    }
    Ok(open)
}

/// A note follows its branch through `git branch -m`.
fn name_in_notes(context: &Context, branch: &str, open: &[Header]) -> String {
    let mut names = vec![branch.to_owned()];
    if let Some(repo) = &context.repo {
        names.extend(repo.former_names(branch));
    }
    names.retain(|name| open.iter().any(|header| header.branch.as_ref() == Some(name)));
    names.into_iter().next().unwrap_or_else(|| branch.into())
}

/// A note that records nothing of git fits anywhere. One from a detached HEAD fits its worktree.
fn fits_without_a_branch(context: &Context, note: &Note) -> bool {
    let Some(repo) = &context.repo else { return true };
    if !note.snapshot.is_of_git() {
        return true;
    }
    match repo.branch() {
        Some(branch) => note.header.track == context.track_of(Some(&branch)),
        None => {
            note.record().and_then(|record| record.worktree.clone()) == repo.detached_worktree()
        }
    }
}

/// Drops the stale notes, unless all are. Then only the newest track's stay.
pub fn keep_the_current(context: &Context, notes: &mut Vec<Note>) {
    for note in notes.iter().filter(|note| context.is_stale(&note.header)) {
        log::debug!(
            "{} is older than `stale_days`, so any fresher note comes first",
            note.header.id
        );
    }
    if notes.iter().any(|note| !context.is_stale(&note.header)) {
        notes.retain(|note| !context.is_stale(&note.header));
    } else if let Some(newest) = notes.first().map(|note| note.header.track.clone()) {
        notes.retain(|note| note.header.track == newest);
    }
}

/// The note that this session holds, else this branch's or track's, else the project's only one.
pub fn choose_note(notes: &Notes) -> Result<Option<Note>> {
    let mut open = notes_here(notes)?;
    if let Some(warning) = misplaced_note(notes, &open.notes) {
        notes.context.warn(warning);
    }
    if notes.scope.track.is_none() {
        narrow(notes, &mut open)?;
    }
    let Some(first) = open.notes.first() else { return nothing_readable(notes.context, open) };
    let track = first.header.track.clone();
    if open.notes.iter().any(|note| note.header.track != track) {
        return Err(several_could_be_meant(notes.context, &open.notes));
    }
    let is_forked = open.listing.headers.iter().filter(|h| h.track == track).count() > 1;
    let note = if is_forked { notes.open_on(&track)? } else { open.notes.pop() };
    if let Some(note) = &note {
        remember_issue(notes.context, &note.header);
    }
    Ok(note)
}

fn narrow(notes: &Notes, open: &mut Open) -> Result<()> {
    let mut candidates = notes_in_reach(notes, open)?;
    if notes.context.env.session.is_some()
        && let Some(held) = held_among(notes.context, &candidates)
    {
        log::debug!(
            "this session holds the track of {}, having saved, resumed or worked on it",
            candidates[held].header.id
        );
        open.notes = vec![candidates.swap_remove(held)];
    } else if open.notes.is_empty() {
        log::debug!("no note fits this branch, so the others are looked at");
        *open = notes.read_open(|headers| headers.iter().take(LISTED).collect())?;
    } else {
        keep_the_current(notes.context, &mut open.notes);
    }
    Ok(())
}

/// The notes that a session here could be at work on. A store that ignores branches has all.
pub fn notes_in_reach(notes: &Notes, here: &Open) -> Result<Vec<Note>> {
    if notes.store.tracks() != TrackRule::ByName {
        return Ok(here.notes.clone());
    }
    here.listing.headers.iter().map(|header| notes.store.read(header)).collect()
}

/// With nothing else to go on, why a note could not be read is the answer, and not a warning.
fn nothing_readable(context: &Context, mut open: Open) -> Result<Option<Note>> {
    match open.listing.unreadable.pop() {
        Some(error) if open.listing.headers.is_empty() => {
            context.warnings().retain(|it| *it != format!("passed over {error}"));
            Err(error)
        }
        _ => Ok(None),
    }
}

fn several_could_be_meant(context: &Context, notes: &[Note]) -> Error {
    let mut cause = "several open notes could be meant:".to_owned();
    for note in notes.iter().take(LISTED) {
        cause += &format!("\n  {}", describe(context, &note.header));
    }
    Error::declined(cause, "Choose one with --track; `handoff tracks` lists them all.")
}

fn describe(context: &Context, header: &Header) -> String {
    let mut words = format!("{}: \"{}\"", header.track, clip(&header.title, 80));
    if let Some(branch) = &header.branch {
        words += &format!(" on {}", clip(branch, 60));
    }
    format!("{words}, {} ({})", context.ago(header.created_at), header.name())
}

/// A file in the project's root that is named like a note.
pub fn hand_written_file(context: &Context) -> Option<PathBuf> {
    let mut paths = disk::entries(&context.root).map(|entry| entry.path());
    let path = paths.find(|path| is_named_like_a_note(path) && path.is_file())?;
    Some(path.strip_prefix(&context.env.cwd).unwrap_or(&path).into())
}

/// The refusal for when no note is open, with what to do about it.
pub fn no_note(notes: &Notes) -> Error {
    let cause = match (&notes.scope.track, notes.scope.store) {
        (Some(track), _) => {
            let hint = format!(
                "`handoff tracks` lists the open notes, and `handoff save --track {track}` saves one there."
            );
            return Error::declined(format!("there is no open note on track {track}"), hint);
        }
        (None, Some(store)) => format!("there is no open note in this project's {store} store"),
        (None, None) => "there is no open note in this project".into(),
    };
    let Some(file) = hand_written_file(notes.context) else {
        return Error::declined(
            cause,
            "Save one with /handoff, or with `handoff save --title TITLE --next STEP`.",
        );
    };
    let name = shell_word(&file.to_string_lossy());
    let hint = format!(
        "It has {name}: read that with `handoff resume {name}`, or start a chain from it with `handoff adopt {name}`."
    );
    Error::declined(cause, hint)
}

/// The note that was named, whether or not it is in the store, else the chosen one.
pub fn named_or_chosen(notes: &Notes, name: Option<&str>) -> Result<Note> {
    let Some(name) = name else { return choose_note(notes)?.ok_or_else(|| no_note(notes)) };
    match find_stored(notes, name)? {
        Some(header) => notes.store.read(&header),
        None => read_any(notes.context, Path::new(name)),
    }
}
