//! A briefing, and what it is made from.

use std::cell::OnceCell;

use super::lost::{ASK_FIRST, Untold};
use super::note_text::NoteText;
use super::recovery::Recovery;
use super::surroundings::Surroundings;
use crate::context::Context;
use crate::model::Verdict;
use crate::notes::Notes;
use crate::session::BriefedWork;

/// What has been found out about the notes that are briefed.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) verdicts: Vec<Verdict>,
    pub(super) checks: Vec<String>,
    pub(super) recovery: Recovery,
    pub(super) lost: Untold,
    pub(super) surroundings: Surroundings,
}

impl Findings {
    /// What the user is told besides the notes themselves.
    pub(super) fn for_user(&self) -> impl Iterator<Item = String> {
        self.lost.for_user.clone().into_iter().chain(self.recovery.for_user.clone())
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
    /// The lines of work that the session may go on with, if they were looked for.
    pub inheritance: Option<BriefedWork>,
}

impl Briefing {
    pub(super) fn new(for_agent: String, for_user: Vec<String>) -> Self {
        Self { for_agent: Some(for_agent), for_user, inheritance: None }
    }
}

/// Makes one briefing.
pub(super) struct Briefer<'a> {
    pub(super) notes: &'a Notes<'a>,
    pub(super) context: &'a Context,
    /// A briefing is put together several times as more is found out, and its note is read once.
    pub(super) text: OnceCell<NoteText>,
}

impl<'a> Briefer<'a> {
    pub(super) fn new(notes: &'a Notes<'a>) -> Self {
        Self { notes, context: notes.context, text: OnceCell::new() }
    }
}
