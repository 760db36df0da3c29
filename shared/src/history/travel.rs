//! A task as an export carries it to another machine.

use serde::{Deserialize, Serialize};

use super::task::{Task, TaskEnd};
use crate::context::Context;
use crate::model::{Host, Result, SessionId, Time};
use crate::session;
use crate::session::{
    Conversation, Entry, JournalEvent, JournalRecord, SessionDir, StateDir, TurnState,
};

/// It has no path of the machine that it is from.
#[derive(Serialize, Deserialize)]
pub struct TravellingTask {
    #[serde(deserialize_with = "crate::model::stored_host::deserialize")]
    host: Host,
    branch: Option<String>,
    turn: TurnState,
    last_active: Time,
    records: Vec<JournalRecord>,
    /// Empty unless the user has asked for them to go.
    entries: Vec<Entry>,
}

impl TravellingTask {
    /// What no note has taken in.
    pub fn new(context: &Context, task: &Task, entries: Vec<Entry>) -> Self {
        let mut records = Vec::from_iter(task.records().into_iter().cloned());
        // The files that no look has found are in no journal yet.
        let unseen = task
            .unsaved()
            .filter(|path| records.iter().all(|it| it.event.changed_path() != Some(path)));
        records.extend(Vec::from_iter(
            unseen.map(|path| JournalRecord::new(context, JournalEvent::Write(path.clone()))),
        ));
        let conversation = &task.latest().conversation;
        let turn = if task.end(context.now()) == TaskEnd::Replied {
            TurnState::Ended
        } else {
            conversation.turn
        };
        Self {
            host: conversation.host,
            branch: context.branch(),
            turn,
            last_active: task.last_active(),
            records,
            entries,
        }
    }

    /// Records it as this worktree's latest session, which has ended. Doing so again changes nothing.
    pub fn arrive(mut self, context: &Context) -> Result<()> {
        let id = SessionId::from_host(&format!("imported-{}", self.last_active.timestamp_millis()));
        let dir = SessionDir::new(&StateDir::to_write_in(context)?, &id, &context.worktree_key());
        if dir.state().conversation.at.is_some() {
            return Ok(());
        }
        self.entries.retain(|entry| entry.said.is_allowed_by(&context.config));
        for record in &mut self.records {
            record.worktree = Some(dir.worktree.clone());
        }
        dir.add_to_journal(&self.records)?;
        dir.add_to_exchange(&self.entries)?;
        let conversation = Conversation {
            at: Some(context.now()),
            host: self.host,
            worktree: dir.worktree.clone(),
            root: context.root.display().to_string(),
            branch: self.branch.clone(),
            turn: self.turn,
            has_words: !self.entries.is_empty(),
            has_ended: true,
            is_imported: true,
            ..Conversation::default()
        };
        dir.update(|state| state.conversation = conversation)?;
        dir.list(None, self.branch).and(session::check_in(context))
    }
}
