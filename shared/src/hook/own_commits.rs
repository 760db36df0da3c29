//! Finds the commits that a session has made, among all that appear in the reflog.

use chrono::TimeDelta;

use super::Call;
use crate::checks::ScriptChecks;
use crate::git::Commit;
use crate::git::reflog::Cursor;
use crate::model::{Result, Time};
use crate::session::Claims;
use crate::session::state::File;
use crate::shell::Script;

/// The time that may pass between a command's end and its hook's start.
const HOOK_DELAY: TimeDelta = TimeDelta::milliseconds(1500);
/// Wired without the session-start hook, a hook has no cursor, and looks this far back.
const SECONDS_WITHOUT_A_CURSOR: i64 = 60;

impl Call<'_> {
    /// The earliest that the tool call can have begun, if the host says how long it took.
    pub(super) fn began(&self) -> Option<Time> {
        self.project.now().checked_sub_signed(self.payload.duration()? + HOOK_DELAY)
    }

    /// Whether HEAD may have moved since this cursor did. It starts no process.
    pub(super) fn has_moved(&self, cursor_file: &File<Cursor>) -> bool {
        match self.memory.get(cursor_file) {
            Some(cursor) => self.repo.moved_since(&cursor),
            None => self.payload.command().is_some_and(|line| line.contains("commit")),
        }
    }

    /// The session's commits since this cursor last moved. Each is returned once, however many
    /// copies of the hook run at the same moment.
    pub(super) fn own_commits(&self, cursor_file: &File<Cursor>) -> Result<Vec<Commit>> {
        if !self.has_moved(cursor_file) {
            return Ok(Vec::new());
        }
        let _lock = self.memory.lock()?;
        let now = self.project.now();
        let cursor = self.memory.get(cursor_file);
        let cursor = cursor.unwrap_or(Cursor::at(now.timestamp() - SECONDS_WITHOUT_A_CURSOR));
        let (commits, moved) = self.repo.commits_since(&cursor, now.timestamp())?;
        self.memory.set(cursor_file, &moved)?;
        if commits.is_empty() {
            return Ok(commits);
        }

        let call_began = self.began();
        let mut made = Vec::new();
        if self
            .payload
            .command()
            .is_some_and(|line| ScriptChecks::find(&Script::parse(line, None), &[]).could_commit())
        {
            for commit in &commits {
                if call_began.is_none_or(|began| commit.time >= began.timestamp()) {
                    made.push(&commit.id);
                }
            }
        }
        let claims = Claims::make(self.project, self.session, &made)?;
        let (own, others): (Vec<_>, Vec<_>) =
            commits.into_iter().partition(|commit| claims.owner(&commit.id) == Some(self.session));
        for commit in &others {
            log::debug!(
                "commit {} is not this session's: it was not made in this tool call, or another has it",
                commit.id.short()
            );
        }
        if !others.is_empty() {
            self.memory.disown(others.into_iter().map(|commit| commit.id))?;
        }
        Ok(own)
    }
}
