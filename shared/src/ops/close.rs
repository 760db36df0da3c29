use std::path::Path;

use super::{Notes, Progress};
use crate::model::{Error, Header, Location, Note, Origin, Result, Role, Sections, Status};

/// Which notes to retire.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Closing<'a> {
    /// The one named, else the one that `resume` would take.
    One(Option<&'a str>),
    Landed,
    OlderThanDays(u32),
}

impl Notes<'_> {
    fn in_store(&self, name: &str) -> Result<Header> {
        let cause = format!("{name} is not a note of this project's {} store", self.kind);
        self.stored(name)?.ok_or_else(|| {
            Error::declined(cause, "`handoff tracks` and `handoff chain` list the notes.")
        })
    }

    /// Returns the notes as they were before they were closed.
    pub fn close(&self, which: Closing, progress: &mut Progress) -> Result<Vec<Header>> {
        let _lock = self.lock()?;
        let mut notes = match which {
            Closing::One(None) => vec![self.named_or_chosen(None)?],
            Closing::One(Some(name)) => vec![self.store.read(&self.in_store(name)?)?],
            Closing::Landed | Closing::OlderThanDays(_) => {
                self.read_open(|all| all.iter().collect())?.notes
            }
        };
        notes.retain(|note| match which {
            Closing::One(_) => true,
            _ if self.scope.track.as_ref().is_some_and(|track| *track != note.header.track) => {
                false
            }
            Closing::Landed => self.has_landed(note),
            Closing::OlderThanDays(days) => {
                (self.project.now() - note.header.created_at).num_days() >= days.into()
            }
        });
        for note in &notes {
            if !note.header.is_open() {
                let cause = format!(
                    "{} is not open: it is {}",
                    self.name(&note.header),
                    note.header.status_word()
                );
                return Err(Error::declined(cause, "`handoff tracks` lists the open notes."));
            }
            let mut done = self.closing_round(note);
            self.store.close(&note.header, &mut done, progress)?;
            if !progress.dry_run {
                self.remember(&done.header);
            }
        }
        Ok(notes.into_iter().map(|note| note.header).collect())
    }

    /// It keeps the note's branch and snapshot, and so stays with the work it closes.
    fn closing_round(&self, note: &Note) -> Note {
        let mut header = Header {
            track: note.header.track.clone(),
            branch: note.header.branch.clone(),
            status: Status::Done,
            ..Header::new(&format!("Closed: {}", note.header.title), self.project.now())
        };
        header.follow(&note.header);
        let mut sections = Sections::default();
        sections.add(
            Role::Objective,
            "Closed with `handoff close`; the previous round has the details.",
        );
        sections.add(
            Role::Repository,
            note.sections.get(Role::Repository).lines().next().unwrap_or_default(),
        );
        let origin = Origin { source_host: self.project.env.host, ..Origin::default() };
        let mut done =
            Note { origin, snapshot: note.snapshot.clone(), ..Note::new(header, sections) };
        done.snapshot.record.iter_mut().for_each(|record| record.checks.clear());
        done
    }

    /// Deletes a note and its safety copy.
    pub fn forget(&self, name: &str, progress: &mut Progress) -> Result<()> {
        let _lock = self.lock()?;
        let header = self.stored(name).or_else(|error| {
            // A note that cannot be read can still be deleted, by the id that the error gave it.
            let id =
                self.project.inside(Path::new(name)).map_or(name.into(), |path| path.to_string());
            let known = self
                .store
                .list(&[])?
                .unreadable
                .iter()
                .any(|bad| bad.subject.as_ref() == Some(&id));
            let location = Location::Path(name.into());
            if known {
                Ok(Some(Header { id, location, ..Header::new("", self.project.now()) }))
            } else {
                Err(error)
            }
        })?;
        self.store.forget(&header.map_or_else(|| self.in_store(name), Ok)?, progress)
    }
}
