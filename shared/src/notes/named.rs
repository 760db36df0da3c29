//! A note that the user names, which may be in the store or in any file.

use std::path::Path;

use super::Notes;
use crate::context::Context;
use crate::format::{draft, formats, validate};
use crate::model::{Error, ErrorKind, Header, Note, Place, RepoPath, Result, Time};
use crate::session::WorktreeState;
use crate::{disk, store};

/// The store's own note of this name, if it has one.
pub fn find_stored(notes: &Notes, name: &str) -> Result<Option<Header>> {
    // The name may be a path from here, and the store knows its notes by their paths from the root.
    if notes.store.comes_with_the_checkout()
        && let Some(path) = notes.context.inside(Path::new(name))
        && path.as_str() != name
        && let Some(header) = notes.store.find(path.as_str())?
    {
        return Ok(Some(header));
    }
    notes.store.find(name)
}

/// The text of a file that the user named. One in the project may not be a link out of it.
pub fn read_named(context: &Context, name: &Path) -> Result<String> {
    let path = context.env.cwd.join(name);
    let in_project = RepoPath::below(&context.root, &path).is_some();
    let text = if in_project { context.read(&path) } else { disk::read(&path) };
    let text = text.map_err(|error| Error { kind: ErrorKind::Declined, ..error })?;
    text.ok_or_else(|| {
        Error::declined(
            format!("there is no file {}", name.display()),
            "Check the path. If you mean a saved note, `handoff tracks` lists them.",
        )
    })
}

/// Reads a file in whichever format it is in.
pub fn read_any(context: &Context, name: &Path) -> Result<Note> {
    const WHAT: &str = "reading a file that is not one of this project's notes";
    let real_name = context.name_of_a_possible_note(name);
    context.require_approval(WHAT, || real_name.is_some())?;
    let text = read_named(context, name)?;
    let path = context.env.cwd.join(name);
    let modified = store::modified(context, &path);
    let note = match parse_known_format(&text, modified).map_err(|it| it.within(name.display()))? {
        Some(note) => note,
        None => {
            context.require_approval(WHAT, || {
                real_name.is_some_and(|it| is_named_like_a_note(Path::new(it.as_str())))
            })?;
            parse_hand_written(&text, name, modified)?
        }
    };
    Ok(note.at(Place::file(name.display().to_string(), path)))
}

fn parse_known_format(text: &str, modified: Time) -> Result<Option<Note>> {
    validate::no_conflict(text)?;
    formats::detect(text).map_or(Ok(None), |format| (format.read)(text, modified))
}

fn parse_hand_written(text: &str, name: &Path, modified: Time) -> Result<Note> {
    if !text.contains(char::is_alphanumeric) {
        let error = Error::declined("it is empty", "Name a file that holds a note.");
        return Err(error.within(name.display()));
    }
    Ok(draft::hand_written(text, &name.to_string_lossy(), modified))
}

/// Whether a file has one of the names that people give to notes that they write by hand.
pub fn is_named_like_a_note(path: &Path) -> bool {
    let names =
        ["HANDOFF.md", "HANDOVER.md", "NEXT_SESSION.md", "SESSION_HANDOFF.md", "NEXT_STEPS.md"];
    path.file_name().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

pub fn in_store(notes: &Notes, name: &str) -> Result<Header> {
    refuse_a_shifted_number(notes, name)?;
    find_stored(notes, name)?.ok_or_else(|| not_in_store(notes, name))
}

pub fn not_in_store(notes: &Notes, name: &str) -> Error {
    Error::declined(
        format!("{name} is not a note of this project's {} store", notes.kind),
        "`handoff tracks` and `handoff chain` list the notes, and `handoff status` the tasks.",
    )
}

/// A name with a number and no mark may come from a listing that is out of date.
pub fn refuse_a_shifted_number(notes: &Notes, name: &str) -> Result<()> {
    let Some(number) = notes.store.bare_number(name) else { return Ok(()) };
    match WorktreeState::load(notes.context).renumbered {
        Some(lowest) if number >= lowest => Err(Error::declined(
            format!(
                "{name} may no longer be the note that you mean, since forgetting one has renumbered the rest"
            ),
            "Give its whole name, as `handoff chain` or `handoff tracks` prints it.",
        )),
        _ => Ok(()),
    }
}
