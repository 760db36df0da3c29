//! How a session's last turn ended, and the plan that it was following.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::state::{LAST_TURN, PLAN};
use super::{PastSession, StateDir};
use crate::model::{Result, Time};

#[derive(Debug, Serialize, Deserialize)]
pub struct LastTurn {
    pub at: Time,
    pub failure: Option<Failure>,
    /// The end of the agent's reply, masked. Only releases from before the exchange wrote it here.
    pub reply: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub is_a_usage_limit: bool,
    pub transcript: Option<PathBuf>,
}

impl StateDir {
    /// A turn with nothing to tell only takes away what an earlier one left.
    pub fn end_turn(&self, turn: &LastTurn) -> Result<()> {
        if turn.failure.is_none() {
            self.release(LAST_TURN);
            return Ok(());
        }
        self.set(LAST_TURN, turn)
    }
}

impl PastSession {
    /// `None` if the session has gone on since.
    pub fn last_turn(&self) -> Option<LastTurn> {
        let turn: LastTurn = self.state_dir.get(LAST_TURN)?;
        (self.last_active - turn.at < TimeDelta::seconds(2)).then_some(turn)
    }

    /// The file of the last plan that the user approved, if it is still there.
    pub fn plan(&self) -> Option<PathBuf> {
        self.state_dir.get(PLAN).filter(|path| path.is_file())
    }
}
