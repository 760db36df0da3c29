//! Finds the commits that a session has made, among all that appear in the reflog.

use chrono::TimeDelta;

use super::call::Call;
use crate::checks::ScriptChecks;
use crate::git::Commit;
use crate::git::reflog::Cursor;
use crate::host::ShellCall;
use crate::model::{Result, Time};
use crate::session::Claims;
use crate::session::state::File;

/// The time that may pass between a command's end and its hook's start.
const HOOK_DELAY: TimeDelta = TimeDelta::milliseconds(1500);
/// Wired without the session-start hook, a hook has no cursor, and looks this far back.
const SECONDS_WITHOUT_A_CURSOR: i64 = 60;

/// The earliest that the tool call can have begun, if the host says how long it took.
pub(super) fn began(call: &Call, shell: &ShellCall) -> Option<Time> {
    call.context.now().checked_sub_signed(shell.duration? + HOOK_DELAY)
}

/// Whether HEAD may have moved since this cursor did. It starts no process.
pub(super) fn has_moved(
    call: &Call,
    shell: &ShellCall,
    cursor_file: &File<Cursor>,
) -> Result<bool> {
    Ok(match call.state_dir.get(cursor_file) {
        Some(cursor) => call.repo()?.moved_since(&cursor),
        None => shell.script.line.contains("commit"),
    })
}

/// The session's commits since this cursor last moved. Each is returned once, however many
/// copies of the hook run at the same moment.
pub(super) fn own_commits(
    call: &Call,
    shell: &ShellCall,
    cursor_file: &File<Cursor>,
) -> Result<Vec<Commit>> {
    if !has_moved(call, shell, cursor_file)? {
        return Ok(Vec::new());
    }
    let _lock = call.state_dir.lock()?;
    let now = call.context.now();
    let cursor = call.state_dir.get(cursor_file);
    let cursor = cursor.unwrap_or(Cursor::at(now.timestamp() - SECONDS_WITHOUT_A_CURSOR));
    let (commits, moved) = call.repo()?.commits_since(&cursor, now.timestamp())?;
    call.state_dir.set(cursor_file, &moved)?;
    if commits.is_empty() {
        return Ok(commits);
    }

    let call_began = began(call, shell);
    let mut made = Vec::new();
    if ScriptChecks::find(&shell.script, &[]).could_commit() {
        for commit in &commits {
            if call_began.is_none_or(|began| commit.time >= began.timestamp()) {
                made.push(&commit.id);
            }
        }
    }
    let claims = Claims::make(call.context, call.session, &made)?;
    let (own, others): (Vec<_>, Vec<_>) =
        commits.into_iter().partition(|commit| claims.owner(&commit.id) == Some(call.session));
    for commit in &others {
        log::debug!(
            "commit {} is not this session's: it was not made in this tool call, or another has it",
            commit.id.short()
        );
    }
    if !others.is_empty() {
        call.state_dir.disown(others.into_iter().map(|commit| commit.id))?;
    }
    Ok(own)
}
