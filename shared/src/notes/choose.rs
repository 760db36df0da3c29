//! Which note is meant. When several fit, they are listed and none is taken.

use std::path::PathBuf;

use super::Notes;
use super::named::is_named_like_a_note;
use super::open::Open;
use crate::disk;
use crate::model::text::{clip, shell_word};
use crate::model::{Error, Header, Note, Result};
use crate::session::Hold;
use crate::store::Tracks;

/// How many of a branch's open notes are read. A log can have hundreds that nobody marked done.
const READ_ON_A_BRANCH: usize = 20;
const LISTED: usize = 5;

impl Notes<'_> {
    /// The open notes of the track that was named, else of the current branch, newest first.
    pub fn here(&self) -> Result<Open> {
        if self.scope.track.is_none() && self.store.tracks() == Tracks::ByBranch {
            return self.on_this_branch();
        }
        self.read_open_on(&self.scope.track_or_default())
    }

    fn on_this_branch(&self) -> Result<Open> {
        let branch = self.project.branch();
        let mut open = self.read_open(|headers| {
            let name = branch.as_ref().map(|branch| self.name_in_notes(branch, headers));
            let fitting =
                headers.iter().filter(|header| header.branch.is_none() || header.branch == name);
            fitting.take(READ_ON_A_BRANCH).collect()
        })?;
        open.notes.retain(|note| note.header.branch.is_some() || self.fits_without_a_branch(note));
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
    fn name_in_notes(&self, branch: &str, open: &[Header]) -> String {
        let mut names = vec![branch.to_owned()];
        if let Some(repo) = &self.project.repo {
            names.extend(repo.former_names(branch));
        }
        names.retain(|name| open.iter().any(|header| header.branch.as_ref() == Some(name)));
        names.into_iter().next().unwrap_or_else(|| branch.into())
    }

    /// A note that records nothing of git fits anywhere. One from a detached HEAD fits its worktree.
    fn fits_without_a_branch(&self, note: &Note) -> bool {
        let Some(repo) = &self.project.repo else { return true };
        if !note.snapshot.is_of_git() {
            return true;
        }
        match repo.branch() {
            Some(branch) => note.header.track == self.project.track_of(Some(&branch)),
            None => {
                note.record().and_then(|record| record.worktree.clone()) == repo.detached_worktree()
            }
        }
    }

    /// The index of the note whose track this session took up last, if it holds any of them.
    pub fn held_among(&self, notes: &[Note]) -> Option<usize> {
        let by_working = || self.briefed_and_worked_on(notes).map(|(index, _)| index);
        self.saved_or_resumed_among(notes).or_else(by_working)
    }

    pub fn saved_or_resumed_among(&self, notes: &[Note]) -> Option<usize> {
        let mut holds = Hold::all(self.project);
        if self.project.env.session.is_none() {
            // Anyone may be at a terminal, so there a choice counts only until the next save.
            let newest = notes.iter().map(|note| note.header.created_at).max();
            holds.truncate(1);
            let hold = holds.iter().find(|hold| !hold.by_saving && Some(hold.since) >= newest)?;
            return notes.iter().position(|note| note.header.track == hold.track);
        }
        let held =
            holds.iter().find_map(|it| notes.iter().position(|note| note.header.track == it.track));
        held.or(notes.iter().position(|note| self.is_this_sessions(note)))
    }

    pub fn is_this_sessions(&self, note: &Note) -> bool {
        let session = self.project.env.session.as_ref();
        session.is_some_and(|id| note.origin.session_id.as_deref() == Some(id.as_str()))
    }

    /// Drops the stale notes, unless all are. Then only the newest track's stay.
    pub fn keep_the_current(&self, notes: &mut Vec<Note>) {
        for note in notes.iter().filter(|note| self.project.is_stale(&note.header)) {
            log::debug!(
                "{} is older than `stale_days`, so any fresher note comes first",
                note.header.id
            );
        }
        if notes.iter().any(|note| !self.project.is_stale(&note.header)) {
            notes.retain(|note| !self.project.is_stale(&note.header));
        } else if let Some(newest) = notes.first().map(|note| note.header.track.clone()) {
            notes.retain(|note| note.header.track == newest);
        }
    }

    /// The note that this session holds, else this branch's or track's, else the project's only one.
    pub fn choose(&self) -> Result<Option<Note>> {
        let mut open = self.here()?;
        if let Some(warning) = self.misplaced(&open.notes) {
            self.project.warn(warning);
        }
        if self.scope.track.is_none() {
            self.narrow(&mut open)?;
        }
        let Some(first) = open.notes.first() else { return self.nothing_readable(open) };
        let track = first.header.track.clone();
        if open.notes.iter().any(|note| note.header.track != track) {
            return Err(self.several(&open.notes));
        }
        let is_forked = open.listing.headers.iter().filter(|h| h.track == track).count() > 1;
        let note = if is_forked { self.open_on(&track)? } else { open.notes.pop() };
        if let Some(note) = &note {
            self.remember(&note.header);
        }
        Ok(note)
    }

    fn narrow(&self, open: &mut Open) -> Result<()> {
        let mut candidates = self.in_reach(open)?;
        if self.project.env.session.is_some()
            && let Some(held) = self.held_among(&candidates)
        {
            log::debug!(
                "this session holds the track of {}, having saved, resumed or worked on it",
                candidates[held].header.id
            );
            open.notes = vec![candidates.swap_remove(held)];
        } else if open.notes.is_empty() {
            log::debug!("no note fits this branch, so the others are looked at");
            *open = self.read_open(|headers| headers.iter().take(LISTED).collect())?;
        } else {
            self.keep_the_current(&mut open.notes);
        }
        Ok(())
    }

    /// The notes that a session here could be at work on. A store that ignores branches has all.
    pub fn in_reach(&self, here: &Open) -> Result<Vec<Note>> {
        if self.store.tracks() != Tracks::ByName {
            return Ok(here.notes.clone());
        }
        here.listing.headers.iter().map(|header| self.store.read(header)).collect()
    }

    /// With nothing else to go on, why a note could not be read is the answer, and not a warning.
    fn nothing_readable(&self, mut open: Open) -> Result<Option<Note>> {
        match open.listing.unreadable.pop() {
            Some(error) if open.listing.headers.is_empty() => {
                self.project.warnings().retain(|it| *it != format!("passed over {error}"));
                Err(error)
            }
            _ => Ok(None),
        }
    }

    fn several(&self, notes: &[Note]) -> Error {
        let mut cause = "several open notes could be meant:".to_owned();
        for note in notes.iter().take(LISTED) {
            cause += &format!("\n  {}", self.describe(&note.header));
        }
        Error::declined(cause, "Choose one with --track; `handoff tracks` lists them all.")
    }

    fn describe(&self, header: &Header) -> String {
        let mut words = format!("{}: \"{}\"", header.track, clip(&header.title, 80));
        if let Some(branch) = &header.branch {
            words += &format!(" on {}", clip(branch, 60));
        }
        format!("{words}, {} ({})", self.project.ago(header.created_at), header.name())
    }

    /// A file in the project's root that is named like a note.
    pub fn hand_written_file(&self) -> Option<PathBuf> {
        let mut paths = disk::entries(&self.project.root).map(|entry| entry.path());
        let path = paths.find(|path| is_named_like_a_note(path) && path.is_file())?;
        Some(path.strip_prefix(&self.project.env.cwd).unwrap_or(&path).into())
    }

    /// The refusal for when no note is open, with what to do about it.
    pub fn no_note(&self) -> Error {
        let cause = match (&self.scope.track, self.scope.store) {
            (Some(track), _) => {
                let hint = format!(
                    "`handoff tracks` lists the open notes, and `handoff save --track {track}` saves one there."
                );
                return Error::declined(format!("there is no open note on track {track}"), hint);
            }
            (None, Some(store)) => format!("there is no open note in this project's {store} store"),
            (None, None) => "there is no open note in this project".into(),
        };
        let Some(file) = self.hand_written_file() else {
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
}
