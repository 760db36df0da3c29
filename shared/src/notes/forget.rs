use std::collections::BTreeSet;
use std::path::Path;

use super::{Notes, Progress};
use crate::keep::{NoteMark, Shelf};
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, Header, Location, Result, Status, StoreKind, Track};
use crate::project::{Environment, Project};
use crate::session::state::RENUMBERED;
use crate::session::{self, Memory};

/// Deletes the journals and prompts of the sessions of the project that `env` is in, whatever state
/// its settings are in. Returns how many sessions there were.
pub fn forget_sessions(env: Environment, dry_run: bool) -> Result<usize> {
    let project = Project::open_leniently(env, crate::project::Search::Nearest, None)?;
    session::forget_project(&project, dry_run)
}

/// The same for every project on this machine.
pub fn forget_all_sessions(env: &Environment, dry_run: bool) -> Result<usize> {
    session::forget_everywhere(env, dry_run)
}

impl Notes<'_> {
    /// Deletes notes and every copy of them. If any name is wrong, none is deleted.
    pub fn forget_each(&self, names: &[String], progress: &mut Progress) -> Result<()> {
        let _lock = self.lock()?;
        let mut headers: Vec<Header> = Vec::new();
        for name in names {
            self.refuse_a_shifted_number(name)?;
            let header = match self.stored(name) {
                Ok(Some(header)) => header,
                Ok(None) => return Err(self.not_in_store(name)),
                Err(error) => self.unreadable(name)?.ok_or(error)?,
            };
            if headers.iter().all(|other| other.id != header.id) {
                headers.push(header);
            }
        }
        headers.sort_by_key(|header| (header.created_at, header.round));
        headers.into_iter().try_for_each(|header| self.forget_one(header, progress))
    }

    /// Deletes the rounds of each task that was finished at least this many days ago. The earlier
    /// rounds of a note that is open stay.
    pub fn forget_closed(&self, days: u32, progress: &mut Progress) -> Result<()> {
        let _lock = self.lock()?;
        let mut finished = BTreeSet::new();
        let mut doomed = self.store.every_round()?;
        doomed.retain(|header| {
            let age = self.project.now() - header.created_at;
            if header.status == Status::Done && (days == 0 || age.num_days() >= days.into()) {
                finished.insert(header.track.clone());
            }
            finished.contains(&header.track)
                && !header.is_open()
                && self.scope.takes_in(&header.track)
        });
        for header in doomed.into_iter().rev() {
            match self.forget_one(header, progress) {
                // A next-session file's committed versions cannot be deleted, and the others still can.
                Err(error) if error.kind == ErrorKind::Declined && self.kind == StoreKind::Next => {
                    self.project.warn(error.cause)
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// Of several, the oldest must come first, so that stopping halfway opens no note again.
    fn forget_one(&self, header: Header, progress: &mut Progress) -> Result<()> {
        if self.kind == StoreKind::Log {
            // An earlier deletion has moved its entries.
            self.store.list(&[])?;
        }
        let later_notes = self.store.renumbered_by_forgetting(&header)?;
        let first_step = progress.steps.len();
        // A listing may give a note's time only to the minute.
        let mark =
            NoteMark::of(&self.store.read(&header).map_or(header.clone(), |note| note.header));
        self.store.forget(&header, progress)?;
        if let Some(shelf) = self.project.repo.as_ref().map(Shelf::of)
            && !shelf.of_note(&mark)?.is_empty()
            && progress.allows("delete its kept work")
        {
            shelf.forget(&mark)?;
            progress.steps.push("deleted its kept work".into());
        }
        if !progress.dry_run {
            let rounds = self.store.list(&[])?.headers;
            let is_the_last = rounds.iter().all(|it| it.track != header.track);
            let is_named = header.track != Track::default();
            session::forget_note(
                self.project,
                &header.title,
                (is_the_last && is_named).then_some(&header.track),
            )?;
        }
        let verb = if progress.dry_run { "Would forget" } else { "Forgot" };
        progress.steps.insert(first_step, format!("{verb} \"{}\"", clip(&header.title, 80)));
        if let Some(number) = later_notes
            && !progress.dry_run
        {
            let memory = Memory::of_worktree(self.project)?;
            let lowest = memory.get(RENUMBERED).map_or(number, |known: usize| known.min(number));
            memory.set(RENUMBERED, &lowest)?;
        }
        Ok(())
    }

    /// A name with a number and no mark may come from a listing that is out of date.
    pub fn refuse_a_shifted_number(&self, name: &str) -> Result<()> {
        let Some(number) = self.store.bare_number(name) else { return Ok(()) };
        match Memory::of_worktree(self.project).ok().and_then(|memory| memory.get(RENUMBERED)) {
            Some(lowest) if number >= lowest => Err(Error::declined(
                format!(
                    "{name} may no longer be the note that you mean, since forgetting one has renumbered the rest"
                ),
                "Give its whole name, as `handoff chain` or `handoff tracks` prints it.",
            )),
            _ => Ok(()),
        }
    }

    /// A note that cannot be read can still be deleted, by the id that the error gave it.
    fn unreadable(&self, name: &str) -> Result<Option<Header>> {
        let wanted =
            self.project.inside(Path::new(name)).map_or(name.into(), |path| path.to_string());
        let errors = self.store.list(&[])?.unreadable;
        let mut ids = errors.into_iter().filter_map(|error| error.subject);
        let id = ids.find(|id| *id == wanted || id.starts_with(&format!("{wanted}-")));
        Ok(id.map(|id| Header {
            id,
            location: Location::Path(name.into()),
            ..Header::new("a note that cannot be read", self.project.now())
        }))
    }
}
