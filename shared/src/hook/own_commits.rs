//! Finds the commits that a session has made, among all that appear in the reflog.

use chrono::TimeDelta;

use super::call::Call;
use crate::checks::ScriptChecks;
use crate::git::Commit;
use crate::git::reflog::Cursor;
use crate::host::ShellCall;
use crate::model::{Result, Time};
use crate::session::{Bookmarks, WorktreeState};

/// The time that may pass between a command's end and its hook's start.
const HOOK_DELAY: TimeDelta = TimeDelta::milliseconds(1500);
/// Wired without the session-start hook, a hook has no cursor, and looks this far back.
const SECONDS_WITHOUT_A_CURSOR: i64 = 60;

const MAX_DISOWNED: usize = 100;

/// Picks one hook's cursor in the reflog.
pub(super) type CursorOf = fn(&mut Bookmarks) -> &mut Option<Cursor>;

/// The earliest that the tool call can have begun, if the host says how long it took.
pub(super) fn began(call: &Call, shell: &ShellCall) -> Option<Time> {
    call.context.now().checked_sub_signed(shell.duration? + HOOK_DELAY)
}

/// Whether HEAD may have moved since this cursor did. It starts no process.
pub(super) fn has_moved(call: &Call, shell: &ShellCall, cursor_of: CursorOf) -> Result<bool> {
    Ok(match cursor_of(&mut call.dir.bookmarks()) {
        Some(cursor) => call.repo()?.moved_since(cursor),
        None => shell.script.line.contains("commit"),
    })
}

/// The session's commits since this cursor last moved. Each is returned once, however many
/// copies of the hook run at the same moment.
pub(super) fn own_commits(
    call: &Call,
    shell: &ShellCall,
    cursor_of: CursorOf,
) -> Result<Vec<Commit>> {
    if !has_moved(call, shell, cursor_of)? {
        return Ok(Vec::new());
    }
    let now = call.context.now();
    let stored = cursor_of(&mut call.dir.bookmarks()).take();
    let cursor = stored.clone().unwrap_or(Cursor::at(now.timestamp() - SECONDS_WITHOUT_A_CURSOR));
    let (commits, moved) = call.repo()?.commits_since(&cursor, now.timestamp())?;
    let is_the_first = call.dir.update_bookmarks(|it| {
        let is_the_first = *cursor_of(it) == stored;
        if is_the_first {
            *cursor_of(it) = Some(moved);
        }
        is_the_first
    })?;
    // The other copy may have seen fewer commits than this one.
    if !is_the_first {
        return own_commits(call, shell, cursor_of);
    }
    if commits.is_empty() {
        return Ok(commits);
    }

    let call_began = began(call, shell);
    let mut made = Vec::new();
    if ScriptChecks::find(&shell.script, &[]).could_commit() {
        for commit in &commits {
            if call_began.is_none_or(|began| commit.time >= began.timestamp()) {
                made.push(commit.id.clone());
            }
        }
    }
    let (own, others): (Vec<_>, Vec<_>) = WorktreeState::update(call.context, |shared| {
        for commit in made {
            if shared.maker_of(&commit).is_none() {
                shared.claims.insert(0, (commit, call.session.clone()));
            }
        }
        commits.into_iter().partition(|commit| shared.maker_of(&commit.id) == Some(call.session))
    })?;
    for commit in &others {
        log::debug!(
            "commit {} is not this session's: it was not made in this tool call, or another has it",
            commit.id.short()
        );
    }
    if !others.is_empty() {
        call.dir.update_bookmarks(|it| {
            it.disowned.splice(..0, others.into_iter().map(|commit| commit.id));
            it.disowned.truncate(MAX_DISOWNED);
        })?;
    }
    Ok(own)
}
