//! Reads the open notes, passing over those that are malformed or another project's.

use super::Notes;
use crate::drift::{self, Kinship};
use crate::model::text::{count, some_of};
use crate::model::{Error, Header, Note, Result, Track};
use crate::store::Listing;

/// After this many malformed notes, every note is read once, rather than listing again for each.
const MALFORMED_ONE_BY_ONE: usize = 3;
const WARNINGS_SHOWN: usize = 5;

pub struct Open {
    /// The notes that were picked, read whole.
    pub notes: Vec<Note>,
    /// Every open note that is not known to be malformed or another project's.
    pub listing: Listing,
}

/// The notes that looked sound in a listing, and turned out not to be.
#[derive(Default)]
struct Malformed {
    ids: Vec<String>,
    errors: Vec<Error>,
}

impl Notes<'_> {
    /// Reads the open notes that `pick` asks for. Should one turn out to be malformed or another
    /// project's, it is passed over and `pick` is asked again.
    pub fn read_open(&self, pick: impl Fn(&[Header]) -> Vec<&Header>) -> Result<Open> {
        let mut malformed = Malformed::default();
        let mut listing = self.list_open(&malformed)?;
        loop {
            let picked = match self.read_all(pick(&listing.headers)) {
                Ok(notes) => notes,
                Err((id, error)) => {
                    self.set_aside(id, error, &mut malformed)?;
                    // A malformed note supersedes nothing, so the one before it may be open again.
                    listing = self.list_open(&malformed)?;
                    continue;
                }
            };
            let (foreign, notes): (Vec<_>, Vec<_>) =
                picked.into_iter().partition(|note| self.is_foreign(note));
            if foreign.is_empty() {
                listing.newest_is_unreadable |= !malformed.errors.is_empty();
                listing.unreadable.extend(malformed.errors);
                self.warn_of(&listing.unreadable);
                return Ok(Open { notes, listing });
            }
            let ids: Vec<_> = foreign.into_iter().map(|note| note.header.id).collect();
            self.context
                .warn(format!("passed over {}, saved in another project", some_of(&ids, 3)));
            listing.headers.retain(|header| !ids.contains(&header.id));
        }
    }

    fn list_open(&self, malformed: &Malformed) -> Result<Listing> {
        let mut listing = self.store.list(&malformed.ids)?;
        listing.headers.retain(|header| header.is_open() && !malformed.ids.contains(&header.id));
        log::debug!("the {} store has {} open", self.kind, count(listing.headers.len(), "note"));
        let misdated = listing
            .headers
            .iter()
            .filter(|header| self.context.is_in_the_future(header.created_at));
        for header in misdated.take(WARNINGS_SHOWN) {
            listing.cautions.push(format!(
                "{} is dated {}, which is in the future",
                header.id,
                header.date()
            ));
        }
        // Such a note is of an unknown age, and so comes after those that are not.
        listing.headers.sort_by_key(|header| self.context.is_in_the_future(header.created_at));
        for caution in &listing.cautions {
            self.context.warn(caution.clone());
        }
        Ok(listing)
    }

    /// Stops at the first that cannot be read, with its id.
    fn read_all(&self, headers: Vec<&Header>) -> Result<Vec<Note>, (String, Error)> {
        let mut notes = Vec::new();
        for header in headers {
            notes.push(self.store.read(header).map_err(|error| (header.id.clone(), error))?);
        }
        Ok(notes)
    }

    fn set_aside(&self, id: String, error: Error, malformed: &mut Malformed) -> Result<()> {
        malformed.ids.push(id);
        malformed.errors.push(error);
        if malformed.ids.len() == MALFORMED_ONE_BY_ONE {
            for header in self.store.list(&malformed.ids)?.headers {
                if let Err(error) = self.store.read(&header) {
                    malformed.ids.push(header.id);
                    malformed.errors.insert(0, error);
                }
            }
        }
        Ok(())
    }

    fn warn_of(&self, unreadable: &[Error]) {
        for error in unreadable.iter().rev().take(WARNINGS_SHOWN) {
            log::debug!("a note cannot be read, and is passed over; `handoff tracks` says why");
            self.context.warn(format!("passed over {error}"));
        }
        if let more @ 1.. = unreadable.len().saturating_sub(WARNINGS_SHOWN) {
            self.context.warn(format!("passed over {more} more that cannot be read"));
        }
    }

    /// If git cannot say, the note is kept, and comparing it will report the failure.
    pub fn is_foreign(&self, note: &Note) -> bool {
        let repo = self.context.repo.as_ref().filter(|_| self.store.comes_with_the_checkout());
        repo.is_some_and(|repo| drift::kinship(repo, &note.snapshot) == Ok(Kinship::Another))
    }

    pub fn read_open_on(&self, track: &Track) -> Result<Open> {
        self.read_open(|headers| headers.iter().filter(|it| it.track == *track).collect())
    }

    /// The one open note of `track`, if it has one.
    pub fn open_on(&self, track: &Track) -> Result<Option<Note>> {
        let mut open = self.read_open_on(track)?;
        if let [newer, older, ..] = &open.notes[..] {
            let names: Vec<_> = open.notes.iter().map(|note| note.header.name()).collect();
            return Err(Error::declined(
                format!("track {track} has {} open notes: {}", names.len(), names.join(" and ")),
                self.store.fork_remedy(&newer.header, &older.header),
            ));
        }
        Ok(open.notes.pop())
    }
}
