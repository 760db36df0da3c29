//! The lines of work that a session was told of. It is written down when the session starts,
//! because by the time that it is known which of them it took up, the files have moved on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::state::{INHERITANCE, RESUMED};
use super::{Exchange, StateDir};
use crate::context::Context;
use crate::model::{RepoPath, Result, SessionId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BriefedWork {
    /// In the order of the briefing.
    pub(super) lines: Vec<Inherited>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Inherited {
    pub sessions: Vec<SessionId>,
    /// The files that it had left uncommitted.
    pub unsaved: BTreeSet<RepoPath>,
    /// The files that it had edited, committed or not.
    pub edited: BTreeSet<RepoPath>,
    pub follows_a_note: bool,
}

impl BriefedWork {
    /// The session has run `resume`, and was shown these lines.
    pub fn take_up(&self, context: &Context, session: &SessionId) -> Result<()> {
        StateDir::of_session(context, session)?.set(INHERITANCE, self)?;
        Exchange::locate(context, session)?.state_dir.claim(RESUMED).map(drop)
    }

    /// The sessions whose work was uncommitted then, and may be still.
    pub(super) fn sessions_with_unsaved_files(&self) -> impl Iterator<Item = &SessionId> {
        let lines = self.lines.iter().filter(|line| !line.unsaved.is_empty());
        lines.flat_map(|line| &line.sessions)
    }
}
