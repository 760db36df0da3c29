//! The notes that a session has been shown, so that it amends the note that it has read.

use serde::{Deserialize, Serialize};

use super::state::{File, shown_to};
use super::{Session, StateDir};
use crate::context::Context;
use crate::model::{Result, SessionId, Time, Track};

const REMEMBERED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub track: Track,
    /// Changes with the round, and with any edit to its next actions.
    pub version: String,
    pub at: Time,
}

impl Shown {
    /// The running session's, the latest first.
    pub fn all(context: &Context) -> Vec<Self> {
        Self::under(context, &shown_to(Session::running(context).as_ref()))
    }

    fn under(context: &Context, name: &File<Vec<Self>>) -> Vec<Self> {
        let lists = StateDir::read_past_a_sandbox(context, name);
        let mut all: Vec<_> = lists.into_iter().flatten().collect();
        all.sort_by_key(|shown| std::cmp::Reverse(shown.at));
        all
    }

    /// Whether the session that a hook is called for has been shown any note.
    pub fn is_any_to(context: &Context, session: &SessionId) -> bool {
        !Self::under(context, &shown_to(Some(session))).is_empty()
    }

    pub fn record(context: &Context, mut latest: Vec<Self>) -> Result<()> {
        let name = shown_to(Session::running(context).as_ref());
        for earlier in Self::under(context, &name) {
            if latest.len() < REMEMBERED && latest.iter().all(|it| it.track != earlier.track) {
                latest.push(earlier);
            }
        }
        StateDir::write_past_a_sandbox(context, &name, &latest)
    }
}
