//! A briefing, and what it is made from.

use std::cell::OnceCell;

use super::lost::{ASK_FIRST, Untold};
use super::note_text::NoteText;
use super::recap::Recap;
use super::surroundings::Surroundings;
use crate::context::Context;
use crate::history::{History, Session};
use crate::model::{SessionId, Verdict};
use crate::notes::Notes;

/// What has been found out about the notes that are briefed.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) verdicts: Vec<Verdict>,
    pub(super) checks: Vec<String>,
    pub(super) recap: Recap,
    pub(super) lost: Untold,
    pub(super) surroundings: Surroundings,
}

impl Findings {
    /// What the user is told besides the notes themselves.
    pub(super) fn for_user(&self) -> impl Iterator<Item = String> {
        self.lost.for_user.clone().into_iter().chain(self.recap.for_user())
    }

    /// What the agent is told to do about lost work, if there is any.
    pub(super) fn on_lost_work(&self) -> String {
        let is_lost =
            !self.lost.is_empty() || self.verdicts.iter().any(Verdict::has_restorable_loss);
        if is_lost { format!("{ASK_FIRST} ") } else { String::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Briefing {
    pub for_agent: Option<String>,
    /// Parts of the one line that the user sees.
    pub for_user: Vec<String>,
    /// The task that "go on" would mean.
    pub lead: Option<SessionId>,
}

impl Briefing {
    pub(super) fn new(for_agent: String, for_user: Vec<String>) -> Self {
        Self { for_agent: Some(for_agent), for_user, lead: None }
    }
}

/// Makes one briefing.
pub(super) struct Briefer<'a> {
    pub(super) notes: &'a Notes<'a>,
    pub(super) context: &'a Context,
    pub(super) history: &'a LazyHistory<'a>,
    /// A briefing is put together several times as more is found out, and its note is read once.
    pub(super) text: OnceCell<NoteText>,
}

impl<'a> Briefer<'a> {
    pub(super) fn new(notes: &'a Notes<'a>, history: &'a LazyHistory<'a>) -> Self {
        Self { notes, history, context: notes.context, text: OnceCell::new() }
    }
}

/// The history, read at most once. Its sessions can be read while git's status is still on its way.
pub struct LazyHistory<'a> {
    context: &'a Context,
    sessions: OnceCell<Vec<Session>>,
    history: OnceCell<History>,
}

impl<'a> LazyHistory<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, sessions: OnceCell::new(), history: OnceCell::new() }
    }

    pub(super) fn read_ahead(&self) -> &[Session] {
        self.sessions.get_or_init(|| Session::nearby(self.context))
    }

    pub fn get(&self) -> &History {
        self.history
            .get_or_init(|| History::for_the_reader(self.context, self.read_ahead().to_vec()))
    }
}
