//! The next store: one file, replaced at each save. Its history is git's, plus safety copies.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::DateTime;

use super::{Listing, Progress, Store, Tracks, delete, modified};
use crate::model::text::fingerprint;
use crate::model::{Error, Header, Location, Note, RepoPath, Result, Time};
use crate::note::format::next;
use crate::note::markdown::normalise;
use crate::{Project, disk};

pub(super) const FILE: &str = ".tasks/NEXT_SESSION.md";

pub(super) fn path(project: &Project) -> PathBuf {
    disk::any_case(&project.root.join(".tasks"), "NEXT_SESSION.md")
}

pub(super) struct Next<'p> {
    project: &'p Project,
    path: PathBuf,
    /// The earlier versions, newest first. `FILE~1` is the first of them.
    history: OnceCell<Vec<Note>>,
}

/// Named by content, so that a version is kept once.
fn copy_name(text: &str) -> String {
    format!("{}.md", fingerprint(normalise(text).as_bytes()))
}

/// How many versions back an id is.
fn steps_back(id: &str) -> Option<usize> {
    let (file, steps) = id.split_once('~').unwrap_or((id, "0"));
    file.eq_ignore_ascii_case(FILE).then(|| steps.parse().ok())?
}

impl<'p> Next<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, path: path(project), history: OnceCell::new() }
    }

    fn text(&self) -> Result<String> {
        Ok(self.project.read(&self.path)?.unwrap_or_default())
    }

    /// The second is for when there is no git directory, or a sandbox forbids writing it.
    fn copy_folders(&self) -> impl Iterator<Item = PathBuf> {
        let fallback = Some(self.fallback_folder())
            .filter(|folder| disk::confine(&self.project.root, folder).is_ok());
        self.project.safe_folder("next").into_iter().chain(fallback)
    }

    fn fallback_folder(&self) -> PathBuf {
        self.project.root.join(".handoffs").join("history")
    }

    fn parse(&self, text: &str, id: String, fallback: Time) -> Result<Note> {
        let mut note = next::parse(text, fallback).map_err(|error| error.within(&id))?;
        (note.header.id, note.header.location) = (id, Location::Path(self.path.clone()));
        Ok(note)
    }

    fn current(&self) -> Result<Option<Note>> {
        let text = self.text()?;
        let has_content = text.contains(char::is_alphanumeric);
        has_content
            .then(|| self.parse(&text, FILE.into(), modified(self.project, &self.path)))
            .transpose()
    }

    fn history(&self) -> Result<&[Note]> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let mut versions = Vec::new();
        if let Some((repo, path)) =
            self.project.repo.as_ref().zip(RepoPath::below(&self.project.root, &self.path))
        {
            let committed = repo.texts_of(&path, disk::MAX_FILE_BYTES)?.into_iter().rev();
            versions.extend(committed.filter_map(|(time, text)| {
                Some((DateTime::from_timestamp(time, 0)?.into(), text))
            }));
        }
        let copies =
            self.copy_folders().flat_map(|folder| disk::entries(&folder)).map(|entry| entry.path());
        let copies =
            copies.filter(|path| !path.is_symlink() && path.extension().is_some_and(|e| e == "md"));
        versions
            .extend(copies.filter_map(|path| {
                Some((modified(self.project, &path), disk::read(&path).ok()??))
            }));

        let mut distinct = BTreeMap::new();
        for (order, (time, text)) in versions.into_iter().enumerate() {
            distinct.entry(copy_name(&text)).or_insert((time, order, text));
        }
        distinct.remove(&copy_name(&self.text()?));
        let read = |(time, order, text): (Time, usize, String)| {
            Some((self.parse(&text, String::new(), time).ok()?, time, order))
        };
        let mut notes: Vec<_> = distinct.into_values().filter_map(read).collect();
        // A copy that is newer than the file was saved in another worktree or on another branch.
        let current = self.current()?.map(|note| note.header);
        notes.retain(|(note, ..)| {
            current.as_ref().is_none_or(|now| note.header.date() <= now.date())
        });
        notes.sort_by_key(|(note, time, order)| {
            std::cmp::Reverse((note.header.created_at, *time, *order))
        });
        let mut successor = current.map(|header| header.date());
        let number = |(index, (mut note, ..)): (usize, (Note, Time, usize))| {
            note.header.id = format!("{FILE}~{}", index + 1);
            note.header.superseded_by = successor.replace(note.header.date());
            note
        };
        let notes = notes.into_iter().enumerate().map(number).collect();
        Ok(self.history.get_or_init(|| notes))
    }

    fn version(&self, steps_back: usize) -> Result<Option<Note>> {
        match steps_back.checked_sub(1) {
            None => self.current(),
            Some(index) => Ok(self.history()?.get(index).cloned()),
        }
    }

    fn preserve(&self, text: &str) -> Result<()> {
        let keep = |folder: PathBuf| disk::create(&folder.join(copy_name(text)), text, None);
        if self.project.safe_folder("next").is_some_and(|folder| keep(folder).is_ok()) {
            return Ok(());
        }
        disk::confine(&self.project.root, &self.fallback_folder())?;
        disk::create_ignored_folder(&self.fallback_folder())?;
        keep(self.fallback_folder()).map(drop)
    }
}

impl Store for Next<'_> {
    fn tracks(&self) -> Tracks {
        Tracks::OnlyDefault
    }

    fn list(&self, _malformed: &[String]) -> Result<Listing> {
        Ok(Listing {
            headers: self.current()?.map(|note| note.header).into_iter().collect(),
            ..Listing::default()
        })
    }

    fn find(&self, name: &str) -> Result<Option<Header>> {
        Ok(steps_back(name)
            .map(|steps| self.version(steps))
            .transpose()?
            .flatten()
            .map(|note| note.header))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let note = self.version(steps_back(&header.id).unwrap_or_default())?;
        note.ok_or_else(|| {
            Error::declined(format!("{} has just been deleted", header.id), "Try again.")
        })
    }

    fn previous(&self, header: &Header) -> Result<Option<Header>> {
        Ok(self.version(steps_back(&header.id).unwrap_or_default() + 1)?.map(|note| note.header))
    }

    fn render(&self, note: &Note) -> String {
        next::render(note, &self.text().unwrap_or_default())
    }

    fn append(
        &self,
        note: &mut Note,
        _open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<()> {
        let old = self.text()?;
        if progress.allows(format_args!("replace {FILE}")) {
            if !old.is_empty() {
                self.preserve(&old)?;
            }
            let new = next::render(note, &old);
            disk::replace(&self.path, &new)?;
            progress.unread_copy = progress.keep_copy(
                self.project.safe_folder("next").as_deref(),
                &copy_name(&new),
                &new,
            );
        }
        (note.header.id, note.header.location) = (FILE.into(), Location::Path(self.path.clone()));
        Ok(())
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let is_current = steps_back(&header.id) == Some(0);
        let body = self.read(header)?.body;
        let is_copy = |path: &PathBuf| {
            let parsed =
                disk::read(path).ok().flatten().map(|text| next::parse(&text, header.created_at));
            matches!(parsed, Some(Ok(copy)) if copy.body == body && copy.header.created_at == header.created_at)
        };
        let copies =
            self.copy_folders().flat_map(|folder| disk::entries(&folder)).map(|entry| entry.path());
        let doomed: Vec<_> =
            copies.filter(is_copy).chain(is_current.then(|| self.path.clone())).collect();
        if doomed.is_empty() {
            let cause = format!("{} is only in git's history", header.id);
            return Err(Error::declined(cause, "handoff never rewrites history; that takes git."));
        }
        delete(doomed, progress)
    }

    fn introduction(&self) -> &'static str {
        "Commit .tasks/NEXT_SESSION.md with your work: `git log` is its history."
    }
}
