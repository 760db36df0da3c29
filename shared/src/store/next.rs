//! The next store: one file, replaced at each save. Its history is git's, plus safety copies.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::DateTime;

use super::TrackRule;
use super::interface::{Listing, Store};
use super::local::{modified, no_longer_there, number_and_mark, worktrees};
use super::progress::{Progress, delete, keep_copy};
use crate::context::Context;
use crate::format::markdown::normalise;
use crate::format::next;
use crate::model::text::{fingerprint, mark};
use crate::model::{Error, Header, Note, Place, RepoPath, Result, StoreKind, Time};
use crate::{disk, links};

const FILE: &str = StoreKind::NEXT_FILE;

const HISTORY: &str = ".handoffs/history";

pub(super) fn sign(context: &Context) -> Result<Option<&'static str>> {
    Ok(path_in(&context.root).exists().then_some(FILE))
}

fn path_in(root: &Path) -> PathBuf {
    let (folder, name) = FILE.split_once('/').expect("it is in a folder");
    disk::any_case(&root.join(folder), name)
}

pub(super) struct Next<'p> {
    context: &'p Context,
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
    pub fn new(context: &'p Context) -> Self {
        Self { context, path: path_in(&context.root), history: OnceCell::new() }
    }

    fn text(&self) -> Result<String> {
        Ok(self.context.read(&self.path)?.unwrap_or_default())
    }

    /// The second is for when there is no git directory, or a sandbox forbids writing it.
    fn copy_folders(&self) -> impl Iterator<Item = PathBuf> {
        let fallback = Some(self.fallback_folder())
            .filter(|folder| links::guard(&self.context.root, folder).is_ok());
        self.context.safe_folder("next").into_iter().chain(fallback)
    }

    fn fallback_folder(&self) -> PathBuf {
        self.context.root.join(HISTORY)
    }

    fn parse(&self, text: &str, id: String, fallback: Time) -> Result<Note> {
        let note = next::parse(text, fallback).map_err(|error| error.within(&id))?;
        Ok(note.at(Place::file(id, &self.path)))
    }

    fn current(&self) -> Result<Option<Note>> {
        let text = self.text()?;
        if !text.contains(char::is_alphanumeric) {
            return Ok(None);
        }
        self.parse(&text, FILE.into(), modified(self.context, &self.path)).map(Some)
    }

    /// The versions before the present one, newest first.
    fn history(&self) -> Result<&[Note]> {
        if let Some(history) = self.history.get() {
            return Ok(history);
        }
        let mut notes = self.other_versions()?;
        let current = self.current()?.map(|note| note.header);
        if let Some(now) = &current {
            // A copy that is newer than the file was saved in another worktree or on another branch.
            notes.retain(|note| {
                note.header.date() <= now.date() || note.header.created_at <= now.created_at
            });
        }
        let mut successors_date = current.map(|header| header.date());
        for (note, steps_back) in notes.iter_mut().zip(1..) {
            let mark = mark(&format!("{}{}", note.header.title, note.body));
            note.header.id = format!("{FILE}~{steps_back}-{mark}");
            note.header.superseded_by = successors_date.replace(note.header.date());
        }
        Ok(self.history.get_or_init(|| notes))
    }

    /// Each readable version that is not the present one, once, newest first. They have no ids yet.
    fn other_versions(&self) -> Result<Vec<Note>> {
        let mut texts = self.committed_texts()?;
        texts.extend(self.copied_texts());
        let mut seen = HashSet::from([copy_name(&self.text()?)]);
        let mut versions = Vec::new();
        for (time, text) in texts {
            if seen.insert(copy_name(&text))
                && let Ok(note) = self.parse(&text, String::new(), time)
            {
                versions.push((note, time));
            }
        }
        versions.sort_by_key(|(note, time)| (note.header.created_at, *time));
        Ok(versions.into_iter().rev().map(|(note, _)| note).collect())
    }

    /// Oldest first, each with its commit's time.
    fn committed_texts(&self) -> Result<Vec<(Time, String)>> {
        let mut texts = Vec::new();
        if let Some(repo) = &self.context.repo
            && let Some(path) = RepoPath::below(&self.context.root, &self.path)
        {
            for (seconds, text) in repo.texts_of(&path, disk::MAX_FILE_BYTES)?.into_iter().rev() {
                texts.extend(DateTime::from_timestamp(seconds, 0).map(|time| (time.into(), text)));
            }
        }
        Ok(texts)
    }

    /// The safety copies, each with its file's time.
    fn copied_texts(&self) -> Vec<(Time, String)> {
        let mut texts = Vec::new();
        for entry in self.copy_folders().flat_map(|folder| disk::entries(&folder)) {
            let path = entry.path();
            if !path.is_symlink()
                && path.extension().is_some_and(|ending| ending == "md")
                && let Ok(Some(text)) = disk::read(&path)
            {
                texts.push((modified(self.context, &path), text));
            }
        }
        texts
    }

    fn version(&self, steps_back: usize) -> Result<Option<Note>> {
        match steps_back.checked_sub(1) {
            None => self.current(),
            Some(index) => Ok(self.history()?.get(index).cloned()),
        }
    }

    /// The version that is about to be replaced may be nowhere else, so a copy must be made.
    fn preserve(&self, text: &str) -> Result<()> {
        let name = copy_name(text);
        if let Some(folder) = self.context.safe_folder("next")
            && disk::create(&folder.join(&name), text, None).is_ok()
        {
            return Ok(());
        }
        let folder = self.fallback_folder();
        links::guard(&self.context.root, &folder)?;
        disk::create_ignored_folder(&folder)?;
        disk::create(&folder.join(name), text, None).map(drop)
    }
}

impl Store for Next<'_> {
    fn tracks(&self) -> TrackRule {
        TrackRule::OnlyDefault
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
        // This shows a note that could not be written, so a file that cannot be read must not stop it.
        next::render(note, &self.text().unwrap_or_default())
    }

    fn append(
        &self,
        note: &Note,
        _open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        let old = self.text()?;
        if progress.allows(format_args!("replace {FILE}")) {
            if !old.is_empty() {
                self.preserve(&old)?;
            }
            let new = next::render(note, &old);
            disk::replace(&self.path, &new)?;
            progress.unread_copy = keep_copy(
                self.context,
                self.context.safe_folder("next").as_deref(),
                &copy_name(&new),
                &new,
            );
        }
        Ok(Place::file(FILE, &self.path))
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let body = self.read(header)?.body;
        let mut files = Vec::new();
        let mut folders = Vec::from_iter(self.context.safe_folder("next"));
        for root in worktrees(self.context)? {
            files.extend(Some(path_in(&root)).filter(|file| links::guard(&root, file).is_ok()));
            folders.extend(
                Some(root.join(HISTORY)).filter(|folder| links::guard(&root, folder).is_ok()),
            );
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
