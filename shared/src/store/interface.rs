//! What every store does.

use super::progress::Progress;
use crate::model::{Error, Header, Note, Place, Result, Track};

#[derive(Debug, Default)]
pub struct Listing {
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
pub enum TrackRule {
    ByBranch,
    /// The track is `default` unless another is named.
    ByName,
    OnlyDefault,
}

pub trait Store {
    fn tracks(&self) -> TrackRule;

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
        let Some(id) = &header.previous else { return Ok(None) };
        match self.find(id)? {
            Some(previous) => Ok(Some(previous)),
            None => Err(Error::declined(
                format!("{id} no longer exists"),
                "The rounds before it cannot be reached.",
            )),
        }
    }

    /// The last round of a track that has no open note.
    fn last_closed(&self, track: &Track) -> Result<Option<Header>> {
        let rounds = self.list(&[])?.headers.into_iter().filter(|header| header.track == *track);
        // Rounds are counted, whereas a date is only as good as the clock that gave it.
        Ok(rounds.rev().max_by_key(|header| header.round))
    }

    fn render(&self, note: &Note) -> String;

    /// Writes `note`, and says where it now is. `open` is the note that it supersedes.
    fn append(&self, note: &Note, open: Option<&Header>, progress: &mut Progress) -> Result<Place>;

    /// The same for a note from another machine, which a pull may bring too.
    fn take_in(
        &self,
        note: &Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        self.append(note, open, progress)
    }

    /// Keeps the notes out of what git takes in.
    fn keep_private(&self, _: &mut Progress) -> Result<()> {
        Err(Error::declined(
            "--private works only on the files store",
            "Nothing was saved. Drop it.",
        ))
    }

    /// Retires `open`, by adding the round `done` unless the store has a better way. Returns the
    /// track's last round.
    fn close(&self, open: &Header, done: Note, progress: &mut Progress) -> Result<Header> {
        let place = self.append(&done, Some(open), progress)?;
        Ok(done.header.at(place))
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
