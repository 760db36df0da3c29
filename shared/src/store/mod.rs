//! Where notes are kept. A store lists, reads and appends; it never chooses between notes.

mod choice;
mod files;
mod github;
mod imports;
mod lineage;
mod log;
mod next;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};

pub use self::choice::{issues, meant, open, refuse_a_split, within_reach};
pub use self::github::issue_number;
use crate::disk;
use crate::model::{Error, Header, Note, Place, Result, Time, Track};
use crate::project::Project;

/// What a write has done so far. It outlives a failure, so that the user can be told.
#[derive(Debug, Default)]
pub struct Progress {
    /// Change nothing, and only list the steps.
    pub dry_run: bool,
    /// What was done, or in a dry run would be, in order.
    pub steps: Vec<String>,
    /// The whole text of a note that was not written.
    pub unwritten: Option<String>,
    /// Whether the store has the note, even though a later step has failed.
    pub holds_the_note: bool,
    /// The safety copy, if it is one that the store will not read by itself.
    pub unread_copy: Option<PathBuf>,
}

impl Progress {
    /// Whether to carry out a step. In a dry run it is listed instead.
    pub fn allows(&mut self, step: impl std::fmt::Display) -> bool {
        if self.dry_run {
            self.steps.push(format!("would {step}"));
        }
        !self.dry_run
    }

    /// Writes the new file that `--output` names, from the folder `cwd`.
    pub fn write_output(
        &mut self,
        cwd: &Path,
        name: &Path,
        bytes: &[u8],
        mode: Option<u32>,
    ) -> Result<()> {
        let path = cwd.join(name);
        let is_taken = path.symlink_metadata().is_ok()
            || (self.allows(format_args!("write {}", name.display()))
                && !disk::create_bytes(&path, bytes, mode.and_then(disk::permissions))?);
        if is_taken {
            let hint = "Give --output a new file's name; nothing is overwritten.";
            return Err(Error::declined(format!("{} already exists", name.display()), hint));
        }
        Ok(())
    }
}

/// A safety copy is a second copy, so failing to write one is only a warning.
pub fn keep_copy(
    project: &Project,
    folder: Option<&Path>,
    name: &str,
    text: &str,
) -> Option<PathBuf> {
    let path = folder?.join(name);
    if let Err(error) = disk::create(&path, text, None) {
        project.warn(format!("no safety copy was kept ({})", error.cause));
        return None;
    }
    Some(path)
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Newest first: every open note, and any others that come at no cost.
    pub headers: Vec<Header>,
    pub unreadable: Vec<Error>,
    /// What is odd about notes that could be read all the same.
    pub cautions: Vec<String>,
    /// Whether what could not be read may be the latest news.
    pub newest_is_unreadable: bool,
}

/// How a store's notes are matched to the work in hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracks {
    ByBranch,
    /// The track is `default` unless another is named.
    ByName,
    OnlyDefault,
}

pub trait Store {
    fn tracks(&self) -> Tracks;

    /// Whether its notes are files of the project, which a copy or a merge can bring from elsewhere.
    fn comes_with_the_checkout(&self) -> bool {
        true
    }

    /// The notes named in `malformed` are left out, so that they supersede nothing.
    fn list(&self, malformed: &[String]) -> Result<Listing>;

    /// Every round of every track, newest first.
    fn every_round(&self) -> Result<Vec<Header>> {
        Ok(self.list(&[])?.headers)
    }

    /// The number in a name that gives only a note's place, without the mark that pins it down.
    fn bare_number(&self, _name: &str) -> Option<usize> {
        None
    }

    /// The lowest such number that will mean another note once this one is forgotten.
    fn renumbered_by_forgetting(&self, _header: &Header) -> Result<Option<usize>> {
        Ok(None)
    }

    /// The note that `name` means, or `None` if it is not this store's.
    fn find(&self, name: &str) -> Result<Option<Header>>;

    fn read(&self, header: &Header) -> Result<Note>;

    fn previous(&self, header: &Header) -> Result<Option<Header>> {
        let Some(id) = &header.previous else { return Ok(None) };
        match self.find(id)? {
            Some(previous) => Ok(Some(previous)),
            None => Err(Error::declined(
                format!("{id} no longer exists"),
                "The rounds before it cannot be reached.",
            )),
        }
    }

    /// The last round of a track that has no open note.
    fn last_closed(&self, track: &Track) -> Result<Option<Header>> {
        let rounds = self.list(&[])?.headers.into_iter().filter(|header| header.track == *track);
        // Rounds are counted, whereas a date is only as good as the clock that gave it.
        Ok(rounds.rev().max_by_key(|header| header.round))
    }

    fn render(&self, note: &Note) -> String;

    /// Writes `note`, and says where it now is. `open` is the note that it supersedes.
    fn append(&self, note: &Note, open: Option<&Header>, progress: &mut Progress) -> Result<Place>;

    /// The same for a note from another machine, which a pull may bring too.
    fn take_in(
        &self,
        note: &Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        self.append(note, open, progress)
    }

    /// Keeps the notes out of what git takes in.
    fn keep_private(&self, _: &mut Progress) -> Result<()> {
        Err(Error::declined(
            "--private works only on the files store",
            "Nothing was saved. Drop it.",
        ))
    }

    /// Retires `open`, by adding the round `done` unless the store has a better way. Returns the
    /// track's last round.
    fn close(&self, open: &Header, done: Note, progress: &mut Progress) -> Result<Header> {
        let place = self.append(&done, Some(open), progress)?;
        Ok(done.header.at(place))
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()>;

    /// The decisions that wait for the user outside the notes, as Markdown.
    fn parked(&self) -> Result<String> {
        Ok(String::new())
    }

    /// What to do about two open notes on one track.
    fn fork_remedy(&self, _newer: &Header, older: &Header) -> String {
        format!(
            "Retire one of them, for example with `handoff close {}`.",
            crate::model::text::shell_word(&older.id)
        )
    }

    /// What the user should know after the first save.
    fn introduction(&self) -> &'static str;
}

/// The roots of all of the project's worktrees, this one first.
fn worktrees(project: &Project) -> Result<Vec<PathBuf>> {
    let mut roots = vec![project.root.clone()];
    if let Some(repo) = &project.repo {
        roots.extend(repo.other_worktrees()?);
    }
    Ok(roots)
}

/// A name's number and mark, from the `3-9f2c1a` or `3` that it ends in.
fn number_and_mark(ending: &str) -> Option<(usize, Option<&str>)> {
    match ending.split_once('-') {
        Some((number, mark)) => Some((number.parse().ok()?, Some(mark))),
        None => Some((ending.parse().ok()?, None)),
    }
}

fn no_longer_there(name: &str) -> Error {
    Error::declined(
        format!("the note that was listed as {name} is no longer there"),
        "`handoff tracks` and `handoff chain` list the notes.",
    )
}

/// When a file was last changed, for the notes that carry no date.
pub fn modified(project: &Project, path: &Path) -> Time {
    disk::modified(path).map_or(project.now(), |time| DateTime::<Local>::from(time).fixed_offset())
}

/// Deletes those of `paths` that exist.
fn delete(paths: impl IntoIterator<Item = PathBuf>, progress: &mut Progress) -> Result<()> {
    for path in paths.into_iter().filter(|path| path.symlink_metadata().is_ok()) {
        if progress.allows(format_args!("delete {}", path.display())) {
            std::fs::remove_file(&path).map_err(Error::io("delete", &path))?;
            progress.steps.push(format!("deleted {}", path.display()));
        }
    }
    Ok(())
}
