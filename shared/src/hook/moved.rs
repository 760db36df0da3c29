//! The moments at which a session is told what has moved under it, and those at which it moves things itself.

use super::{Call, Reply};
use crate::git::Commit;
use crate::model::{RepoPath, Result, SessionId, Time};
use crate::ops::moved;
use crate::session::{Bearings, Neighbour, Participant};
use crate::shell::Script;

fn reply(to_agent: Option<String>) -> Reply {
    Reply { to_agent, to_user: None }
}

pub(super) fn at_a_prompt(call: &Call) -> Result<Reply> {
    if moved::may_have_news(call.project, call.repo, &call.memory) {
        return at_a_resume(call);
    }
    call.memory.end_git_commands();
    Ok(Reply::default())
}

pub(super) fn at_a_resume(call: &Call) -> Result<Reply> {
    moved::since_the_last_turn(call.project, call.repo, call.session, call.session).map(reply)
}

/// No host says which session was forked, so it is the one that was last active at `last_response`.
pub(super) fn at_a_fork(call: &Call, last_response: Option<Time>) -> Result<Reply> {
    let mut others = Participant::all(call.project);
    others.retain(|other| other.id != *call.session && other.host == call.project.env.host);
    let then = last_response.unwrap_or(call.project.now());
    let parent = others.iter().min_by_key(|other| (other.last_active - then).abs());
    let from: &SessionId = parent.map_or(call.session, |parent| &parent.id);
    moved::since_the_last_turn(call.project, call.repo, from, call.session).map(reply)
}

pub(super) fn at_a_stop(call: &Call) -> Result<()> {
    Bearings::take(call.project, call.repo, call.session)
}

/// If the command is interrupted, no hook will see its end.
pub(super) fn before_a_command(call: &Call, line: &Script) -> Result<()> {
    if line.may_move_head() {
        call.memory.begin_a_git_command(call.project.now(), false)?;
    }
    Ok(())
}

pub(super) fn after_a_command(call: &Call, line: &Script, has_moved: bool) -> Result<()> {
    if line.may_move_head() && call.payload.is_in_the_background() {
        return call.memory.begin_a_git_command(call.project.now(), true);
    }
    if line.may_move_head() {
        call.memory.end_git_commands();
    }
    if line.may_move_head() || has_moved {
        call.memory.follow_own_move(call.repo, call.project.now(), call.began())?;
    }
    Ok(())
}

pub(super) fn after_an_edit(call: &Call, path: &RepoPath) -> Result<Reply> {
    if !call.memory.mark_edited(call.repo, path)? {
        return Ok(Reply::default());
    }
    let head = || call.repo.head();
    let neighbours = Neighbour::untold(call.project, call.repo, call.session, &[path], &head)?;
    Ok(reply(moved::after_an_edit(&neighbours, call.project.now())))
}

/// `commits` are the session's own, oldest first.
pub(super) fn after_commits(call: &Call, commits: &[Commit]) -> Result<Reply> {
    let Some(first) = commits.first() else { return Ok(Reply::default()) };
    let mut files: Vec<_> = commits.iter().flat_map(Commit::work_files).collect();
    files.sort();
    files.dedup();
    let before = || Ok(first.parents.first().cloned());
    let neighbours = Neighbour::untold(call.project, call.repo, call.session, &files, &before)?;
    Ok(reply(moved::after_a_commit(&neighbours, call.project.now())))
}
