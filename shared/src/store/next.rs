//! The next store: one file, replaced at each save. Its history is git's, plus safety copies.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::DateTime;

use super::{
    Listing, Progress, Store, Tracks, delete, modified, no_longer_there, number_and_mark, worktrees,
};
use crate::model::text::{fingerprint, mark};
use crate::model::{Error, Header, Location, Note, RepoPath, Result, Time};
use crate::note::format::next;
use crate::note::markdown::normalise;
use crate::{Project, disk, links};

pub(super) const FILE: &str = ".tasks/NEXT_SESSION.md";

const HISTORY: &str = ".handoffs/history";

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

/// How many versions back a name is, and the mark of the version that it was given to.
fn place(name: &str) -> Option<(usize, Option<&str>)> {
    let (file, ending) = name.split_once('~').unwrap_or((name, "0"));
    if file.eq_ignore_ascii_case(FILE) { number_and_mark(ending) } else { None }
}

/// For an id that was given out just now, and so is still in its place.
fn steps_back(header: &Header) -> usize {
    place(&header.id).map_or(0, |(steps, _)| steps)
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
            .filter(|folder| links::guard(&self.project.root, folder).is_ok());
        self.project.safe_folder("next").into_iter().chain(fallback)
    }

    fn fallback_folder(&self) -> PathBuf {
        self.project.root.join(HISTORY)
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
            current.as_ref().is_none_or(|now| {
                note.header.date() <= now.date() || note.header.created_at <= now.created_at
            })
        });
        notes.sort_by_key(|(note, time, order)| {
            std::cmp::Reverse((note.header.created_at, *time, *order))
        });
        let mut successor = current.map(|header| header.date());
        let number = |(index, (mut note, ..)): (usize, (Note, Time, usize))| {
            note.header.id = format!(
                "{FILE}~{}-{}",
                index + 1,
                mark(&format!("{}{}", note.header.title, note.body))
            );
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
        links::guard(&self.project.root, &self.fallback_folder())?;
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
        match place(name) {
            None => Ok(None),
            Some((steps, None)) => Ok(self.version(steps)?.map(|note| note.header)),
            Some((steps, Some(mark))) => {
                let headers = self.history()?.iter().map(|note| &note.header);
                let fitting = headers.filter(|header| header.id.ends_with(&format!("-{mark}")));
                let nearest = fitting.min_by_key(|header| steps_back(header).abs_diff(steps));
                nearest.cloned().map(Some).ok_or_else(|| no_longer_there(name))
            }
        }
    }

    fn every_round(&self) -> Result<Vec<Header>> {
        let mut rounds = self.list(&[])?.headers;
        rounds.extend(self.history()?.iter().map(|note| note.header.clone()));
        Ok(rounds)
    }

    fn bare_number(&self, name: &str) -> Option<usize> {
        name.rsplit_once('~')?.1.parse().ok()
    }

    fn renumbered_by_forgetting(&self, header: &Header) -> Result<Option<usize>> {
        let number = steps_back(header);
        Ok((number > 0 && number < self.history()?.len()).then_some(number))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let note = self.version(steps_back(header))?;
        note.ok_or_else(|| {
            Error::declined(format!("{} has just been deleted", header.id), "Try again.")
        })
    }

    fn previous(&self, header: &Header) -> Result<Option<Header>> {
        Ok(self.version(steps_back(header) + 1)?.map(|note| note.header))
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
        let body = self.read(header)?.body;
        let mut files = Vec::new();
        let mut folders = Vec::from_iter(self.project.safe_folder("next"));
        for root in worktrees(self.project)? {
            let places =
                [disk::any_case(&root.join(".tasks"), "NEXT_SESSION.md"), root.join(HISTORY)];
            let [file, folder] =
                places.map(|path| links::guard(&root, &path).is_ok().then_some(path));
            files.extend(file);
            folders.extend(folder);
        }
        files.extend(
            folders.iter().flat_map(|folder| disk::entries(folder)).map(|entry| entry.path()),
        );
        let mut doomed = Vec::new();
        for path in files {
            if let Ok(Some(text)) = disk::read(&path)
                && let Ok(copy) = next::parse(&text, header.created_at)
                && copy.body == body
                && copy.header.created_at == header.created_at
            {
                doomed.push(path);
            }
        }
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
