//! The moments at which a session is told what has moved under it, and those at which it moves things itself.

use super::call::Call;
use super::own_commits::began;
use super::reply::Reply;
use crate::briefing::moved;
use crate::git::Commit;
use crate::host::{ShellCall, TurnEnd};
use crate::model::{RepoPath, Result, SessionId, Time};
use crate::session::{Neighbour, OwnFilesSnapshot, Session};

fn say(to_agent: Option<String>) {
    Reply { to_agent, to_user: None }.say();
}

pub(super) fn at_a_prompt(call: &Call, _: &str) -> Result<()> {
    if moved::may_have_news(call.context, call.repo()?, &call.state_dir) {
        return at_a_resume(call);
    }
    call.state_dir.end_git_commands();
    Ok(())
}

pub(super) fn at_a_resume(call: &Call) -> Result<()> {
    moved::since_the_last_turn(call.context, call.repo()?, call.session, call.session).map(say)
}

/// No host says which session was forked, so it is the one that was last active at `last_response`.
pub(super) fn at_a_fork(call: &Call, last_response: Option<Time>) -> Result<()> {
    let mut others = Session::all(call.context);
    others.retain(|other| other.id != *call.session && other.host == call.context.env.host);
    let then = last_response.unwrap_or(call.context.now());
    let parent = others.iter().min_by_key(|other| (other.last_active - then).abs());
    let from: &SessionId = parent.map_or(call.session, |parent| &parent.id);
    moved::since_the_last_turn(call.context, call.repo()?, from, call.session).map(say)
}

pub(super) fn at_a_stop(call: &Call, _: &TurnEnd) -> Result<()> {
    OwnFilesSnapshot::take(call.context, call.repo()?, call.session)
}

/// If the command is interrupted, no hook will see its end.
pub(super) fn before_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    if shell.script.may_move_head() {
        call.state_dir.begin_a_git_command(call.context.now(), false)?;
    }
    Ok(())
}

pub(super) fn after_a_command(call: &Call, shell: &ShellCall, has_moved: bool) -> Result<()> {
    let may_move_head = shell.script.may_move_head();
    if may_move_head && shell.is_in_the_background {
        return call.state_dir.begin_a_git_command(call.context.now(), true);
    }
    if may_move_head {
        call.state_dir.end_git_commands();
    }
    if may_move_head || has_moved {
        call.state_dir.follow_own_move(call.repo()?, call.context.now(), began(call, shell))?;
    }
    Ok(())
}

pub(super) fn after_an_edit(call: &Call, path: &RepoPath) -> Result<()> {
    let repo = call.repo()?;
    if call.state_dir.mark_edited(repo, path)? {
        let neighbours =
            Neighbour::untold(call.context, repo, call.session, &[path], &|| repo.head())?;
        say(moved::after_an_edit(&neighbours, call.context.now()));
    }
    Ok(())
}

/// `commits` are the session's own, oldest first.
pub(super) fn after_commits(call: &Call, commits: &[Commit]) -> Result<()> {
    let Some(first) = commits.first() else { return Ok(()) };
    let mut files: Vec<_> = commits.iter().flat_map(Commit::work_files).collect();
    files.sort();
    files.dedup();
    let before = || Ok(first.parents.first().cloned());
    let neighbours = Neighbour::untold(call.context, call.repo()?, call.session, &files, &before)?;
    say(moved::after_a_commit(&neighbours, call.context.now()));
    Ok(())
}
