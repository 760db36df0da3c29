//! One session, as its folder has it.

use std::collections::BTreeMap;
use std::time::SystemTime;

use chrono::{DateTime, Local, TimeDelta};

use crate::context::Context;
use crate::disk;
use crate::model::{ObjectId, RepoPath, SessionId, Time};
use crate::session::{
    Bookmarks, Conversation, Effect, JournalEvent, JournalRecord, SessionDir, Stamp, TurnState,
    marks,
};

/// A session that did something this lately may be open in another terminal.
pub const STILL_RUNNING: TimeDelta = TimeDelta::minutes(10);
/// Past this, a command whose end no hook has seen was killed with its host.
const LONGEST_COMMAND: TimeDelta = TimeDelta::hours(2);

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub dir: SessionDir,
    /// The folder that has its words, which are read only if they are to be shown.
    pub words: SessionDir,
    pub conversation: Conversation,
    pub bookmarks: Bookmarks,
    /// Its journal, oldest first.
    pub records: Vec<JournalRecord>,
    /// The files that it has changed in this worktree.
    pub files: BTreeMap<RepoPath, LeftFile>,
    pub began: Time,
    pub last_active: Time,
}

/// A file as a session last left it.
#[derive(Clone, Debug, Default)]
pub struct LeftFile {
    pub at: Time,
    pub stamp: Option<Stamp>,
    /// The commit that it was a change to.
    pub head: Option<ObjectId>,
    /// When an edit tool last wrote it.
    pub edited_at: Option<Time>,
    /// When it was since seen to have no uncommitted change, and whether the session had done that.
    pub cleaned: Option<(Time, bool)>,
}

pub fn as_a_time(time: SystemTime) -> Time {
    DateTime::<Local>::from(time).fixed_offset()
}

/// The last that some records say of each file.
pub fn files_left_by<'a>(
    records: impl Iterator<Item = &'a JournalRecord>,
) -> BTreeMap<RepoPath, LeftFile> {
    let mut files = BTreeMap::<RepoPath, LeftFile>::new();
    for record in records {
        if let Some(path) = record.event.changed_path() {
            let left = files.entry(path.clone()).or_default();
            let edited_at = matches!(record.event, JournalEvent::Edit(_))
                .then_some(record.at)
                .or(left.edited_at);
            *left = LeftFile {
                at: record.at,
                stamp: record.stamp.clone(),
                head: record.head.clone(),
                edited_at,
                cleaned: None,
            };
        } else if let JournalEvent::Clean { path, by_itself } = &record.event
            && let Some(left) = files.get_mut(path)
        {
            left.cleaned.get_or_insert((record.at, *by_itself));
        }
    }
    files
}

impl Session {
    /// `None` if it has neither been spoken to nor done anything.
    pub fn read(context: &Context, dir: SessionDir) -> Option<Self> {
        let mut state = dir.state();
        let records = dir.journal();
        let bookmarks = state.worktrees.remove(&dir.worktree).unwrap_or_default();
        let (mut words, mut conversation) = (dir.clone(), state.conversation);
        let last_record = records.iter().rfind(|record| record.event.is_the_sessions_doing());
        // Its conversation is elsewhere, if it has one.
        if conversation.at.is_none() {
            words = dir.of_its_conversation(context).ok()?;
            conversation = Conversation {
                host: last_record.map_or(conversation.host, JournalRecord::host),
                worktree: last_record
                    .and_then(|it| it.worktree.clone())
                    .unwrap_or(dir.worktree.clone()),
                branch: last_record.map_or(context.branch_hint(), |it| it.branch.clone()),
                root: context.root.display().to_string(),
                ..words.state().conversation
            };
        }
        let last_active = [conversation.at, last_record.map(|it| it.at), bookmarks.last_command]
            .into_iter()
            .flatten()
            .max()?;
        let mut session = Self {
            id: dir.id.clone(),
            began: state.started.unwrap_or(last_active),
            files: BTreeMap::new(),
            dir,
            words,
            conversation,
            bookmarks,
            records,
            last_active,
        };
        session.files = files_left_by(session.records_here());
        Some(session)
    }

    /// Those from the worktree that it was read for.
    pub fn records_here(&self) -> impl DoubleEndedIterator<Item = &JournalRecord> {
        self.records
            .iter()
            .filter(|record| record.worktree.as_ref().is_none_or(|it| *it == self.dir.worktree))
    }

    /// When it last changed, committed or checked something here, or ran a command that could have.
    pub fn last_worked(&self) -> Option<Time> {
        let last_record = self.records_here().rfind(|record| record.event.is_the_sessions_doing());
        last_record.map(|record| record.at).max(self.bookmarks.last_command)
    }

    pub fn has_changed_files(&self) -> bool {
        self.records.iter().any(|it| {
            it.event.changed_path().is_some() || matches!(it.event, JournalEvent::Commit { .. })
        })
    }

    pub fn has_edited_since(&self, path: &RepoPath, since: Option<Time>) -> bool {
        self.files.get(path).and_then(|left| left.edited_at) > since
    }

    /// A host does not say which of its forks are only a chat on the side, so it is one that changed nothing.
    pub fn is_a_side_chat(&self) -> bool {
        self.conversation.is_a_fork
            && self.conversation.host.dialect().has_side_chats
            && !self.has_changed_files()
    }

    pub fn may_be_running(&self, now: Time) -> bool {
        let has_failed = matches!(self.conversation.turn, TurnState::AtALimit | TurnState::Failed);
        let is_within =
            |time: Option<SystemTime>, span| time.is_some_and(|time| now - as_a_time(time) < span);
        // In mid-turn it may only be reading, thinking, or waiting for a long command.
        let shows_life = || {
            is_within(self.dir.files.modified(marks::ACTIVE), STILL_RUNNING)
                || is_within(
                    self.conversation.transcript.as_deref().and_then(disk::modified),
                    STILL_RUNNING,
                )
                || is_within(self.dir.open_command(Effect::Reads), LONGEST_COMMAND)
        };
        let is_in_a_turn = self.conversation.turn.is_open();
        !self.conversation.has_ended
            && !has_failed
            && (now - self.last_active < STILL_RUNNING || (is_in_a_turn && shows_life()))
    }
}
