use super::close::CLOSED;
use super::round::NextRound;
use super::{Notes, Progress, Request, Saved};
use crate::keep::{NoteMark, Shelf};
use crate::model::{Error, Note, Result, Role, Status};

impl Notes<'_> {
    /// Opens a closed or replaced note again, as a new round with its text and its snapshot.
    pub fn reopen(&self, name: &str, progress: &mut Progress) -> Result<Saved> {
        let _lock = self.lock()?;
        let old = self.before_it_was_closed(self.store.read(&self.in_store(name)?)?)?;
        if old.header.is_open() {
            return Err(Error::declined(
                format!("{} is open already", old.header.name()),
                format!("`handoff resume --track {}` takes it up.", old.header.track),
            ));
        }
        let title = &old.header.title;
        let wanted = self.scope.track.clone().unwrap_or(old.header.track.clone());
        let track = if self.open_on(&wanted)?.is_some() { self.new_track(title)? } else { wanted };
        let status =
            if old.header.status == Status::Done { Status::InProgress } else { old.header.status };
        let NextRound { mut note, .. } =
            self.next_round(title, track, &Request { status, ..Request::default() })?;
        if let Some(repo) = &self.project.repo
            && !progress.dry_run
        {
            let shelf = Shelf::of(repo);
            let passed_on =
                self.kept_for(&old).and_then(|kept| match kept.map(|it| it.loaded(&shelf)) {
                    Some(kept) => shelf
                        .add(&kept.keep, &kept.blobs, Some(&NoteMark::of(&note.header)))
                        .map(drop),
                    None => Ok(()),
                });
            if let Err(error) = passed_on {
                self.project.warn(format!("its kept work does not come with it: {}", error.cause));
            }
        }
        note.header.branch = old.header.branch;
        note.snapshot = old.snapshot;
        note.sections = old.sections;
        note.sections.take(Role::Bootstrap);
        let place = self.store.append(&note, None, progress)?;
        Ok(self.report(note.at(place), None, progress))
    }

    /// `close` adds a round that says only that, and what is wanted is the one before it.
    fn before_it_was_closed(&self, note: Note) -> Result<Note> {
        if note.sections.get(Role::Objective) != CLOSED {
            return Ok(note);
        }
        match self.store.previous(&note.header)? {
            Some(previous) => self.store.read(&previous),
            None => Ok(note),
        }
    }
}
