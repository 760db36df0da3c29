//! Where notes are kept. A store lists, reads and appends; it never chooses between notes.

mod files;
pub(crate) mod github;
mod lineage;
mod log;
mod next;

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};

use crate::config::{PROJECT_FILE, has_opt_in_line};
use crate::model::{Error, Header, Note, Result, StoreKind, Time, Track};
use crate::{Project, disk};

/// What a write has done so far. It outlives a failure, so that the user can be told.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// Change nothing, and only list the steps.
    pub dry_run: bool,
    pub steps: Vec<String>,
    pub warnings: Vec<String>,
    /// The whole text of a note that was not written.
    pub unwritten: Option<String>,
    /// The safety copy, if it is one that the store will not read by itself.
    pub(crate) unread_copy: Option<PathBuf>,
}

impl Progress {
    /// Whether to carry out a step. In a dry run it is listed instead.
    pub(crate) fn allows(&mut self, step: impl std::fmt::Display) -> bool {
        if self.dry_run {
            self.steps.push(format!("would {step}"));
        }
        !self.dry_run
    }

    /// A safety copy is a second copy, so failing to write one is only a warning.
    pub(crate) fn keep_copy(
        &mut self,
        folder: Option<&Path>,
        name: &str,
        text: &str,
    ) -> Option<PathBuf> {
        let path = folder?.join(name);
        let kept = disk::create(&path, text, None);
        kept.inspect_err(|error| {
            self.warnings.push(format!("no safety copy was kept ({})", error.cause))
        })
        .ok()
        .map(|_| path)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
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
pub(crate) enum Tracks {
    ByBranch,
    /// The track is `default` unless another is named.
    ByName,
    OnlyDefault,
}

pub(crate) trait Store {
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
        let gone = |id| {
            Error::declined(
                format!("{id} no longer exists"),
                "The rounds before it cannot be reached.",
            )
        };
        header.previous.as_ref().map(|id| self.find(id)?.ok_or_else(|| gone(id))).transpose()
    }

    /// The last round of a track that has no open note.
    fn last_closed(&self, track: &Track) -> Result<Option<Header>> {
        let rounds = self.list(&[])?.headers.into_iter().filter(|header| header.track == *track);
        // Rounds are counted, whereas a date is only as good as the clock that gave it.
        Ok(rounds.rev().max_by_key(|header| header.round))
    }

    fn render(&self, note: &Note) -> String;

    /// Writes `note` and gives it its id and location. `open` is the note that it supersedes.
    fn append(&self, note: &mut Note, open: Option<&Header>, progress: &mut Progress)
    -> Result<()>;

    /// Retires `open`, by adding the round `done` unless the store has a better way.
    fn close(&self, open: &Header, done: &mut Note, progress: &mut Progress) -> Result<()> {
        self.append(done, Some(open), progress)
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

impl StoreKind {
    /// Hooks never open a remote store.
    pub(crate) fn is_remote(self) -> bool {
        self == Self::Github
    }
}

pub(crate) fn open<'p>(
    project: &'p Project,
    kind: StoreKind,
    repo: Option<&str>,
) -> Result<Box<dyn Store + 'p>> {
    Ok(match kind {
        StoreKind::Files => Box::new(files::Files::new(project)),
        StoreKind::Log => Box::new(log::Log::new(project)),
        StoreKind::Next => Box::new(next::Next::new(project)),
        StoreKind::Github => Box::new(github::Github::new(project, repo)?),
    })
}

/// The store that the settings name, else the one that the project shows signs of using.
pub(crate) fn in_use(project: &Project) -> Result<Option<StoreKind>> {
    if project.config.store.is_some() {
        return Ok(project.config.store);
    }
    let signs = [
        (StoreKind::Files, "notes in .handoffs/", files::Files::new(project).has_notes()?),
        (StoreKind::Log, log::FILE, log::path(project).exists()),
        (StoreKind::Next, next::FILE, next::path(project).exists()),
    ];
    match signs.iter().filter(|(.., present)| *present).collect::<Vec<_>>()[..] {
        [] => Ok(has_opt_in_line(&project.root).then_some(StoreKind::Next)),
        [(kind, ..)] => Ok(Some(*kind)),
        [(first, one, _), (second, other, _), ..] => Err(Error::declined(
            format!("this project shows signs of two stores: {one} and {other}"),
            format!(
                "Choose one with `store = \"{first}\"` or `store = \"{second}\"` in {PROJECT_FILE}."
            ),
        )),
    }
}

/// Whether the project's notes can be read with no network, as a hook must.
pub(crate) fn is_offline(project: &Project) -> Result<bool> {
    Ok(!in_use(project)?.is_some_and(StoreKind::is_remote))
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
pub(crate) fn modified(project: &Project, path: &Path) -> Time {
    let time = path.metadata().and_then(|metadata| metadata.modified());
    time.map_or_else(|_| project.now(), |time| DateTime::<Local>::from(time).fixed_offset())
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
