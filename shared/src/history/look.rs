//! Finds the files that a session's commands have written, by comparing what is uncommitted with what it last saw.
//! An agent edits with `sed` and with scripts as readily as with its own tools.

use chrono::TimeDelta;

use super::past_session::{LeftFile, Session, as_a_time};
use crate::context::Context;
use crate::disk;
use crate::git::Repo;
use crate::model::{RepoPath, Result, Time};
use crate::session::{
    A_COMMAND_MAY_RUN, Baseline, Effect, JournalEvent, JournalRecord, SessionDir, TurnState,
};

/// A command that writes more is a generator or a formatter, and these stand for the rest.
const MAX_FILES: usize = 200;

/// What has happened since the last look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Since {
    /// Only the user and others can have changed files.
    Idle,
    /// A call of the session's that is no work on files, such as a commit.
    Bookkeeping,
    /// A call that may have written. What the user typed meanwhile cannot be told from that.
    Writing,
}

/// Journals what the session has written and what is clean by now, and remembers the rest for the next look.
pub fn take(context: &Context, dir: &SessionDir, since: Since) -> Result<()> {
    let repo = context.repository()?;
    repo.status()?;
    let (before, look) = (dir.snapshots().last_look, Baseline::without_hashes(repo, context.now()));
    let own = Session::read(context, dir.clone());
    if let Some(own) = &own {
        mark_clean_files(context, own, since != Since::Idle)?;
    }
    if let (Some(before), Some(own)) = (&before, &own) {
        let until = if since == Since::Writing { Some(None) } else { unseen_until(own).map(Some) };
        let mut paths = until.map_or(Vec::new(), |until| changed_since(repo, before, own, until));
        if !paths.is_empty() {
            let others = Session::others_at_work(context, dir, before.taken_at);
            paths.retain(|path| !is_as_one_left_it(repo, path, &others));
            let records = paths
                .into_iter()
                .map(|path| JournalRecord::new(context, JournalEvent::Write(path)));
            dir.add_to_journal(&Vec::from_iter(records))?;
        }
    }
    dir.update_snapshots(|it| it.last_look = Some(look))
}

/// Without this, the user's next change to such a file would be taken for the session's work.
pub fn mark_clean_files(context: &Context, session: &Session, by_itself: bool) -> Result<()> {
    let Some(repo) = &context.repo else { return Ok(()) };
    let dirty = &repo.status()?.changes;
    let clean = session
        .files
        .iter()
        .filter(|(path, left)| left.cleaned.is_none() && !dirty.contains_key(*path));
    let records = clean.map(|(path, _)| {
        JournalRecord::new(context, JournalEvent::Clean { path: path.clone(), by_itself })
    });
    session.dir.add_to_journal(&Vec::from_iter(records))
}

pub fn is_as_one_left_it(repo: &Repo, path: &RepoPath, sessions: &[Session]) -> bool {
    let mut left = sessions.iter().filter_map(|session| session.files.get(path));
    left.any(|left| left.cleaned.is_none() && left.is_as_left(repo, path))
}

/// The uncommitted files that have changed since `look`, by `until`, and that the session's journal does not have so.
pub fn changed_since(
    repo: &Repo,
    look: &Baseline,
    session: &Session,
    until: Option<Time>,
) -> Vec<RepoPath> {
    let is_in_time = |path: &RepoPath| {
        let written = disk::modified(&repo.root.join(path.as_str()));
        // The journal's times are cut to the millisecond.
        written
            .zip(until)
            .is_none_or(|(written, until)| as_a_time(written) <= until + TimeDelta::milliseconds(1))
    };
    let dirty = repo.status().into_iter().flat_map(|status| status.changes.keys());
    let changed = dirty.filter(|path| {
        look.lacks(repo, path)
            && is_in_time(path)
            && !is_as_one_left_it(repo, path, std::slice::from_ref(session))
    });
    changed.take(MAX_FILES).cloned().collect()
}

/// Up to when a session may have written files with no look after it, as it has if it was killed.
fn unseen_until(session: &Session) -> Option<Time> {
    let is_in_a_turn = session.conversation.turn != TurnState::Ended;
    let open = is_in_a_turn.then(|| session.dir.open_command(Effect::Writes)).flatten();
    let ended = session.bookmarks.last_command.filter(|_| session.bookmarks.owes_a_look);
    ended.max(open.map(|began| as_a_time(began) + A_COMMAND_MAY_RUN))
}

/// Gives sessions the files that no look of theirs has found, for this run only.
pub(super) fn add_unseen_writes(repo: &Repo, sessions: &mut [Session]) {
    for index in 0..sessions.len() {
        let session = &sessions[index];
        let Some(until) = unseen_until(session) else { continue };
        let Some(look) = session.dir.snapshots().last_look else { continue };
        let mut paths = changed_since(repo, &look, session, Some(until));
        paths.retain(|path| !is_as_one_left_it(repo, path, sessions));
        let left = LeftFile { at: session.last_active, ..LeftFile::default() };
        sessions[index].files.extend(paths.into_iter().map(|path| (path, left.clone())));
    }
}
