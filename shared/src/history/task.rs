//! A task: a session, and those that took up its work by an act of their own.

use std::collections::BTreeSet;

use super::past_session::Session;
use crate::model::{RepoPath, SessionId, Time};
use crate::session::{Entry, JournalRecord, TurnState};

#[derive(Clone, Debug)]
pub struct Task {
    /// That of its first session.
    pub id: SessionId,
    /// The latest is last. There is at least one.
    pub sessions: Vec<Session>,
    /// The uncommitted files that one of them was the last to change.
    pub uncommitted: BTreeSet<RepoPath>,
    /// What happened up to this time is not told, as a note has taken it in or the reader knows it.
    pub since: Option<Time>,
}

/// How a task's last turn ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskEnd {
    Replied,
    /// It has not ended, and its session may still be at work.
    NotYet,
    AtAPlan,
    /// Its host was killed or closed.
    Unanswered,
    Interrupted,
    AtALimit,
    Failed,
}

impl Task {
    /// The session in which to go on.
    pub fn latest(&self) -> &Session {
        let main = self.sessions.iter().rfind(|session| !session.is_a_side_chat());
        main.or(self.sessions.last()).expect("a task is made of its sessions")
    }

    pub fn last_active(&self) -> Time {
        self.latest().last_active
    }

    pub fn branch(&self) -> Option<&str> {
        self.latest().conversation.branch.as_deref()
    }

    pub fn has(&self, id: &SessionId) -> bool {
        self.id == *id || self.sessions.iter().any(|session| session.id == *id)
    }

    pub fn is_unattended(&self) -> bool {
        self.sessions.iter().all(|session| session.conversation.is_unattended)
    }

    /// The user has closed its row, and there has been no work on it since.
    pub fn is_dismissed(&self) -> bool {
        self.latest().conversation.dismissed_at >= Some(self.last_active())
    }

    pub fn has_changed_files(&self) -> bool {
        self.sessions.iter().any(Session::has_changed_files)
    }

    pub fn end(&self, now: Time) -> TaskEnd {
        let latest = self.latest();
        match latest.conversation.turn {
            _ if Some(latest.last_active) <= self.since => TaskEnd::Replied,
            TurnState::Ended | TurnState::OpenUnasked => TaskEnd::Replied,
            TurnState::Open if latest.may_be_running(now) => TaskEnd::NotYet,
            TurnState::Open => TaskEnd::Unanswered,
            TurnState::AtAPlan => TaskEnd::AtAPlan,
            TurnState::Interrupted => TaskEnd::Interrupted,
            TurnState::AtALimit => TaskEnd::AtALimit,
            TurnState::Failed => TaskEnd::Failed,
        }
    }

    /// Those of its uncommitted files that it has changed since its last note.
    pub fn unsaved(&self) -> impl Iterator<Item = &RepoPath> {
        self.uncommitted.iter().filter(|path| {
            self.sessions
                .iter()
                .any(|session| session.files.get(*path).map(|left| left.at) > self.since)
        })
    }

    /// It has uncommitted files or was cut off. Whether the work is done is for the reader to say.
    pub fn is_unfinished(&self, now: Time) -> bool {
        self.unsaved().next().is_some() || self.end(now) != TaskEnd::Replied
    }

    /// Oldest first.
    pub fn records(&self) -> Vec<&JournalRecord> {
        let all = self.sessions.iter().flat_map(|session| &session.records);
        let mut records = Vec::from_iter(all.filter(|record| Some(record.at) > self.since));
        records.sort_by_key(|record| record.at);
        records
    }

    /// Those of one session's entries that are to be told. The turn in which it saved a note is,
    /// only if it went on changing files: that request is then still being carried out.
    pub fn untold<'e>(&self, session: &Session, entries: &'e [Entry]) -> &'e [Entry] {
        let Some(since) = self.since else { return entries };
        let is_a_reply = |entry: &&Entry| entry.said.reply().is_some();
        let (before, after) = entries.split_at(entries.partition_point(|entry| entry.at <= since));
        let open_turn = before.iter().rev().take_while(|entry| !is_a_reply(entry)).count();
        let went_on = session
            .files
            .values()
            .any(|left| left.at > since && after.first().is_none_or(|next| left.at < next.at));
        match went_on {
            true => &entries[before.len() - open_turn..],
            // The reply that ends that turn only reports the save, unless it is all that a script's next run will get.
            false if session.conversation.is_unattended => after,
            false => &after[after.iter().take_while(is_a_reply).count()..],
        }
    }
}
