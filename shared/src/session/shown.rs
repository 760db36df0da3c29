//! The notes that a session has been shown, so that it amends the note that it has read.

use serde::{Deserialize, Serialize};

use super::{Memory, Participant};
use crate::Project;
use crate::model::{Result, SessionId, Time, Track};

const REMEMBERED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shown {
    pub track: Track,
    /// Changes with the round, and with any edit to its next actions.
    pub version: String,
    pub at: Time,
}

/// Whoever has no session id, as someone at a terminal has not, shares one list for the worktree.
fn file_name(session: Option<&SessionId>) -> String {
    match session {
        Some(session) => format!("shown-to-{session}.json"),
        None => "shown.json".into(),
    }
}

impl Shown {
    /// The running session's, the latest first.
    pub fn all(project: &Project) -> Vec<Self> {
        Self::under(project, &file_name(Participant::running(project).as_ref()))
    }

    fn under(project: &Project, name: &str) -> Vec<Self> {
        let lists = Memory::read_past_a_sandbox::<Vec<Self>>(project, name);
        let mut all: Vec<_> = lists.into_iter().flatten().collect();
        all.sort_by_key(|shown| std::cmp::Reverse(shown.at));
        all
    }

    /// Whether the session that a hook is called for has been shown any note.
    pub fn is_any_to(project: &Project, session: &SessionId) -> bool {
        !Self::under(project, &file_name(Some(session))).is_empty()
    }

    pub fn record(project: &Project, mut latest: Vec<Self>) -> Result<()> {
        let name = file_name(Participant::running(project).as_ref());
        for earlier in Self::under(project, &name) {
            if latest.len() < REMEMBERED && latest.iter().all(|it| it.track != earlier.track) {
                latest.push(earlier);
            }
        }
        Memory::write_past_a_sandbox(project, &name, &latest)
    }
}
