//! A note that the user names, which may be in the store or in any file.

use std::path::Path;

use super::Notes;
use crate::format::{self, draft, formats, reading, validate};
use crate::model::{Error, ErrorKind, Header, Note, Place, RepoPath, Result, Time};
use crate::project::Project;
use crate::{disk, store};

impl Notes<'_> {
    /// The store's own note of this name, if it has one.
    pub fn stored(&self, name: &str) -> Result<Option<Header>> {
        // The name may be a path from here, and the store knows its notes by their paths from the root.
        if self.store.comes_with_the_checkout()
            && let Some(path) = self.project.inside(Path::new(name))
            && path.as_str() != name
            && let Some(header) = self.store.find(path.as_str())?
        {
            return Ok(Some(header));
        }
        self.store.find(name)
    }

    /// The note that was named, whether or not it is in the store, else the chosen one.
    pub fn named_or_chosen(&self, name: Option<&str>) -> Result<Note> {
        let Some(name) = name else { return self.choose()?.ok_or_else(|| self.no_note()) };
        match self.stored(name)? {
            Some(header) => self.store.read(&header),
            None => read_any(self.project, Path::new(name)),
        }
    }

    /// The note that `resume` would take.
    pub fn current(&self) -> Result<Header> {
        Ok(self.named_or_chosen(None)?.header)
    }

    /// A note's text without its snapshot.
    pub fn show(&self, name: Option<&str>) -> Result<(Header, String)> {
        self.named_or_chosen(name).map(|note| (note.header, note.body))
    }

    /// A note's text, fit to paste into a pull request.
    pub fn show_plain(&self, name: Option<&str>) -> Result<(Header, String)> {
        let note = self.named_or_chosen(name)?;
        let text = reading::to_share(&note.header.title, &note.sections);
        Ok((note.header, text))
    }
}

/// The text of a file that the user named. One in the project may not be a link out of it.
pub fn read_named(project: &Project, name: &Path) -> Result<String> {
    let path = project.env.cwd.join(name);
    let in_project = RepoPath::below(&project.root, &path).is_some();
    let text = if in_project { project.read(&path) } else { disk::read(&path) };
    let text = text.map_err(|error| Error { kind: ErrorKind::Declined, ..error })?;
    text.ok_or_else(|| {
        Error::declined(
            format!("there is no file {}", name.display()),
            "Check the path. If you mean a saved note, `handoff tracks` lists them.",
        )
    })
}

/// Reads a file in whichever format it is in.
fn read_any(project: &Project, name: &Path) -> Result<Note> {
    const WHAT: &str = "reading a file that is not one of this project's notes";
    let real_name = project.name_of_a_possible_note(name);
    project.require_approval(WHAT, || real_name.is_some())?;
    let text = read_named(project, name)?;
    let path = project.env.cwd.join(name);
    let modified = store::modified(project, &path);
    let note = match parse_known_format(&text, modified).map_err(|it| it.within(name.display()))? {
        Some(note) => note,
        None => {
            project.require_approval(WHAT, || {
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
