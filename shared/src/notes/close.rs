//! Retires open notes.

use super::{Notes, Progress};
use crate::drift::Standing;
use crate::format::steps;
use crate::model::text::first_line;
use crate::model::{Error, Header, Note, Result, Role, Sections, Status};

/// All that a closing round says.
pub const CLOSED: &str = "Closed with `handoff close`; the previous round has the details.";

/// Which notes to retire.
#[derive(Clone, Copy, Debug)]
pub enum Closing<'a> {
    /// The one named, else the one that `resume` would take.
    One(Option<&'a str>),
    /// Each whose work has reached the default branch.
    Landed,
    /// Each that is at least this many days old.
    OlderThanDays(u32),
}

/// A note that has been retired.
#[derive(Debug)]
pub struct Closed {
    /// As it was before.
    pub header: Header,
    /// The next actions that it still had.
    pub next: Vec<String>,
}

impl Notes<'_> {
    pub fn in_store(&self, name: &str) -> Result<Header> {
        self.refuse_a_shifted_number(name)?;
        self.stored(name)?.ok_or_else(|| self.not_in_store(name))
    }

    pub fn not_in_store(&self, name: &str) -> Error {
        Error::declined(
            format!("{name} is not a note of this project's {} store", self.kind),
            "`handoff tracks` and `handoff chain` list the notes.",
        )
    }

    /// Returns the notes as they were before they were closed.
    pub fn retire(&self, which: Closing, progress: &mut Progress) -> Result<Vec<Closed>> {
        let _lock = self.lock()?;
        let notes = match which {
            Closing::One(None) => vec![self.named_or_chosen(None)?],
            Closing::One(Some(name)) => vec![self.store.read(&self.in_store(name)?)?],
            Closing::Landed => {
                self.open_where(|note| Ok(self.try_standing(note)? == Standing::Landed))?
            }
            Closing::OlderThanDays(days) => self.open_where(|note| {
                Ok((self.project.now() - note.header.created_at).num_days() >= days.into())
            })?,
        };
        for note in &notes {
            if !note.header.is_open() {
                let cause = format!(
                    "{} is not open: it is {}",
                    note.header.name(),
                    note.header.status_word()
                );
                return Err(Error::declined(cause, "`handoff tracks` lists the open notes."));
            }
            let last_round = self.store.close(&note.header, self.closing_round(note), progress)?;
            if !progress.dry_run {
                self.remember(&last_round);
                // Closing by age says nothing of what anyone meant.
                if !matches!(which, Closing::OlderThanDays(_)) {
                    self.accept_losses_of(note, progress);
                }
                self.release_keep(note);
            }
        }
        let closed = notes
            .into_iter()
            .map(|note| Closed { next: steps::next_actions(&note.sections), header: note.header });
        Ok(closed.collect())
    }

    fn open_where(&self, is_meant: impl Fn(&Note) -> Result<bool>) -> Result<Vec<Note>> {
        let mut meant = Vec::new();
        for note in self.read_open(|all| all.iter().collect())?.notes {
            if self.scope.takes_in(&note.header.track) && is_meant(&note)? {
                meant.push(note);
            }
        }
        Ok(meant)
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
        sections.add(Role::Objective, CLOSED);
        sections.add(Role::Repository, first_line(note.sections.get(Role::Repository)));
        let origin = self.origin();
        let mut done =
            Note { origin, snapshot: note.snapshot.clone(), ..Note::new(header, sections) };
        if let Some(record) = &mut done.snapshot.record {
            record.checks.clear();
        }
        done
    }
}
