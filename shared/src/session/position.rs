//! Where a session believes HEAD to be.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::git::Repo;
use crate::git::reflog::Cursor;
use crate::model::{ObjectId, Operation, Result, Time};

/// Work can land without HEAD moving, as by a fetch, so a look is taken this often in any case.
const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(30);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub cursor: Cursor,
    pub head: Option<ObjectId>,
    pub branch: Option<String>,
    pub operation: Option<Operation>,
    pub looked_at: Time,
    /// When a look began that git did not let finish.
    pub owed_since: Option<Time>,
}

impl Position {
    pub fn read(repo: &Repo, now: Time) -> Result<Self> {
        Ok(Self {
            cursor: repo.cursor(now.timestamp())?,
            head: repo.head()?,
            branch: repo.branch(),
            operation: repo.merge_or_rebase(),
            looked_at: now,
            owed_since: None,
        })
    }

    /// It starts no process.
    pub fn has_been_left(&self, repo: &Repo) -> bool {
        repo.moved_since(&self.cursor) || repo.merge_or_rebase() != self.operation
    }

    pub fn needs_a_look(&self, repo: &Repo, now: Time) -> bool {
        self.owed_since.is_some()
            || now - self.looked_at >= BETWEEN_LOOKS
            || self.has_been_left(repo)
    }
}
