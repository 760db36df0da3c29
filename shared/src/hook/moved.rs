//! The moments at which a session is told what has moved under it, and those at which it moves things itself.

use std::collections::BTreeSet;

use super::call::Call;
use super::reply::Reply;
use crate::briefing;
use crate::briefing::moved;
use crate::checks::ScriptChecks;
use crate::git::Commit;
use crate::history::{Neighbour, Session, own_files};
use crate::host::{ShellCall, TurnEnd};
use crate::model::{RepoPath, Result, Time};
use crate::session::{Effect, Position, marks};

fn say(to_agent: Option<String>) {
    Reply { to_agent, to_user: None }.say();
}

pub(super) fn at_a_prompt(call: &Call, _: &str) -> Result<()> {
    let (repo, now) = (call.repo()?, call.context.now());
    let heard = briefing::turns_of_others(call.context, &call.dir).map(say);
    // This starts no process, and is all that most prompts cost.
    if call.dir.bookmarks().position.is_none_or(|known| known.needs_a_look(repo, now)) {
        tell(call, None)?;
    }
    call.dir.end_all_commands();
    heard
}

pub(super) fn at_a_resume(call: &Call) -> Result<()> {
    briefing::turns_of_others(call.context, &call.dir).map(say).and(tell(call, None))
}

/// Has the next prompt look, whether or not HEAD has moved.
pub(super) fn put_off_a_resume(call: &Call) -> Result<()> {
    call.dir.update_bookmarks(|it| {
        if let Some(known) = &mut it.position {
            known.looked_at = Time::default();
        }
    })
}

pub(super) fn at_a_fork(call: &Call, parent: Option<&Session>) -> Result<()> {
    let from = parent.map_or(&call.dir, |parent| &parent.dir);
    moved::since_the_last_turn(call.context, from, &call.dir, None).map(say)
}

fn tell(call: &Call, until: Option<&Position>) -> Result<()> {
    moved::since_the_last_turn(call.context, &call.dir, &call.dir, until).map(say)
}

/// A move that none of the session's commands can have made waits for its next prompt, and so does the snapshot of its files.
pub(super) fn at_a_stop(call: &Call, _: &TurnEnd) -> Result<()> {
    if call.dir.open_command(Effect::MovesHead).is_some() {
        follow_own_move(call)?;
    }
    call.dir.end_all_commands();
    let (repo, bookmarks) = (call.repo()?, call.dir.bookmarks());
    match bookmarks.position {
        Some(known) if known.owed_since.is_some() || known.has_been_left(repo) => return Ok(()),
        Some(_) => {}
        None => tell(call, None)?,
    }
    own_files::take(call.context, &call.dir)
}

fn effect_of(shell: &ShellCall) -> Effect {
    match shell.script.only_reads() {
        true => Effect::Reads,
        false if ScriptChecks::find(&shell.script, &[]).could_commit() => Effect::MovesHead,
        false => Effect::Writes,
    }
}

/// Once a command that can move HEAD has run, an earlier move could no longer be told from its own.
pub(super) fn before_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    let (repo, effect) = (call.repo()?, effect_of(shell));
    if effect == Effect::MovesHead
        && call.dir.bookmarks().position.is_some_and(|known| known.has_been_left(repo))
        && call.dir.open_command(Effect::MovesHead).is_none()
        && !call.dir.files.release(marks::IN_THE_BACKGROUND)
    {
        let present = Position::read(repo, call.context.now())?;
        call.dir.update_bookmarks(|it| _ = it.reached_by_others.get_or_insert(present))?;
    }
    call.dir.begin_command(effect, shell.script.line)
}

pub(super) fn after_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    let (repo, effect, bookmarks) = (call.repo()?, effect_of(shell), call.dir.bookmarks());
    let mut result = Ok(());
    if bookmarks.position.is_some_and(|known| known.has_been_left(repo)) {
        result = match (effect, &bookmarks.reached_by_others) {
            (Effect::MovesHead, None) => follow_own_move(call),
            // A subagent must not take news that is for its session, nor this command the end of one beside it.
            _ if call.event.is_in_a_subagent => Ok(()),
            (_, None) if call.dir.open_command(Effect::MovesHead).is_some() => Ok(()),
            (_, until) => tell(call, until.as_ref()),
        };
    }
    if effect == Effect::MovesHead && shell.is_in_the_background {
        call.dir.files.touch(marks::IN_THE_BACKGROUND)?;
    }
    // Until the move is recorded, the mark is what keeps another hook from taking it for someone else's.
    result.and(call.dir.end_command(effect, shell.script.line))
}

pub(super) fn follow_own_move(call: &Call) -> Result<()> {
    let (repo, bookmarks) = (call.repo()?, call.dir.bookmarks());
    let Some(known) = bookmarks
        .position
        .filter(|known| known.has_been_left(repo) && bookmarks.reached_by_others.is_none())
    else {
        return Ok(());
    };
    let present = Position::read(repo, known.looked_at)?;
    let position = match known.owed_since {
        // The commits that it has yet to be told of are those after the old HEAD.
        Some(_) => Position { branch: present.branch, operation: present.operation, ..known },
        None => present,
    };
    call.dir.update_bookmarks(|it| it.position = Some(position))
}

pub(super) fn after_a_first_edit(call: &Call, path: &RepoPath) -> Result<()> {
    let neighbours =
        Neighbour::untold(call.context, &call.dir, &[path], call.repo()?.head_hint().as_ref())?;
    say(moved::after_an_edit(&neighbours, call.context.now()));
    Ok(())
}

/// `commits` are the session's own, oldest first.
pub(super) fn after_commits(call: &Call, commits: &[Commit]) -> Result<()> {
    let Some(first) = commits.first() else { return Ok(()) };
    let files = Vec::from_iter(BTreeSet::from_iter(commits.iter().flat_map(Commit::work_files)));
    let neighbours = Neighbour::untold(call.context, &call.dir, &files, first.parents.first())?;
    say(moved::after_a_commit(&neighbours, call.context.now()));
    Ok(())
}
