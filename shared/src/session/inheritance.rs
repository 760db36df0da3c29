//! The lines of work that a session was told of. It is written down when the session starts,
//! because by the time that it is known which of them it took up, the files have moved on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::state::{INHERITANCE, RESUMED};
use super::{Exchange, Memory};
use crate::model::{RepoPath, Result, SessionId};
use crate::project::Project;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inheritance {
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

impl Inheritance {
    /// The session has run `resume`, and was shown these lines.
    pub fn take_up(&self, project: &Project, session: &SessionId) -> Result<()> {
        Memory::of_session(project, session)?.set(INHERITANCE, self)?;
        Exchange::of(project, session)?.memory.claim(RESUMED).map(drop)
    }

    /// The sessions whose work was uncommitted then, and may be still.
    pub(super) fn sessions_with_unsaved_files(&self) -> impl Iterator<Item = &SessionId> {
        let lines = self.lines.iter().filter(|line| !line.unsaved.is_empty());
        lines.flat_map(|line| &line.sessions)
    }
}
