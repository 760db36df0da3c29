//! Where a session believes HEAD to be. Whatever happens during its turn counts as its own doing.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::StateDir;
use super::state::{POSITION, UNFINISHED};
use crate::git::Repo;
use crate::git::reflog::Cursor;
use crate::model::{ObjectId, Operation, Result, Time};

/// Work can land without HEAD moving, as by a fetch, so a look is taken this often in any case.
const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(30);
/// For how long a command that was interrupted, or runs in the background, may still move HEAD.
const A_COMMAND_MAY_RUN: TimeDelta = TimeDelta::minutes(10);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Position {
    cursor: Cursor,
    pub head: Option<ObjectId>,
    pub branch: Option<String>,
    pub operation: Option<Operation>,
    looked_at: Time,
    /// When a look began that git did not let finish.
    pub(super) owed_since: Option<Time>,
}

/// A git command of the session's has begun, and no hook has seen it end.
#[derive(Serialize, Deserialize)]
pub(super) struct Unfinished {
    began: Time,
    is_in_the_background: bool,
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
    pub(super) fn has_been_left(&self, repo: &Repo) -> bool {
        repo.moved_since(&self.cursor) || repo.merge_or_rebase() != self.operation
    }

    pub fn needs_a_look(&self, repo: &Repo, now: Time) -> bool {
        self.owed_since.is_some()
            || now - self.looked_at >= BETWEEN_LOOKS
            || self.has_been_left(repo)
    }

    /// Without a reflog, any move may have been that late.
    fn was_reached_after(&self, time: Time) -> bool {
        self.cursor.last_move().is_none_or(|moved| moved >= time.timestamp())
    }
}

impl StateDir {
    /// Until the position is set again, every prompt takes another look.
    pub fn mark_check_pending(&self, known: &Position, now: Time) -> Result<()> {
        self.set(
            POSITION,
            &Position { owed_since: known.owed_since.or(Some(now)), ..known.clone() },
        )
    }

    /// Takes the present position for the session's own doing, unless HEAD last moved before `since`.
    pub fn follow_own_move(&self, repo: &Repo, now: Time, since: Option<Time>) -> Result<()> {
        let Some(known) = self.get(POSITION).filter(|known| known.has_been_left(repo)) else {
            return Ok(());
        };
        let present = Position::read(repo, now)?;
        let is_own = since.is_none_or(|time| present.was_reached_after(time));
        if !is_own && present.operation == known.operation {
            return Ok(());
        }
        match known.owed_since {
            // The commits that it has yet to be told of are those after the old HEAD.
            Some(_) => self.set(
                POSITION,
                &Position { branch: present.branch, operation: present.operation, ..known },
            ),
            None => self.set(POSITION, &Position { looked_at: known.looked_at, ..present }),
        }
    }

    pub fn begin_a_git_command(&self, began: Time, is_in_the_background: bool) -> Result<()> {
        if self.get(UNFINISHED).is_some_and(|it| it.is_in_the_background) && !is_in_the_background {
            return Ok(());
        }
        self.set(UNFINISHED, &Unfinished { began, is_in_the_background })
    }

    /// Whatever was running in the foreground has ended.
    pub fn end_git_commands(&self) {
        if self.get(UNFINISHED).is_some_and(|it| !it.is_in_the_background) {
            self.release(UNFINISHED);
        }
    }

    /// Whether a command that no hook saw the end of may be what brought HEAD from `known` to
    /// `present`. One command answers for one move.
    pub fn take_for_an_unfinished_command(&self, known: &Position, present: &Position) -> bool {
        let Some(Unfinished { began, .. }) = self.get(UNFINISHED) else { return false };
        (!present.cursor.is_level_with(&known.cursor) || present.operation != known.operation)
            && self.release(UNFINISHED)
            && present
                .cursor
                .last_move()
                .is_none_or(|moved| moved < (began + A_COMMAND_MAY_RUN).timestamp())
    }
}
