//! The journal: paths changed, commits and checks, as one JSON object a line.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::session_dir::SessionDir;
use super::stamps::Stamp;
use crate::context::Context;
use crate::disk;
use crate::model::{Check, Host, ObjectId, RepoPath, Result, SessionId, Time};

pub(super) const FILE: &str = "journal.jsonl";
/// Of a longer journal only the end is read, which holds some thousands of records.
const READ_BYTES: u64 = 1 << 20;
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JournalEvent {
    /// By an edit tool.
    Edit(RepoPath),
    /// While a command or another tool of the session's ran.
    Write(RepoPath),
    /// A file that it had changed was seen to have no uncommitted change.
    Clean {
        path: RepoPath,
        by_itself: bool,
    },
    Commit {
        id: ObjectId,
        subject: String,
    },
    Check(Check),
}

impl JournalEvent {
    pub fn changed_path(&self) -> Option<&RepoPath> {
        match self {
            Self::Edit(path) | Self::Write(path) => Some(path),
            Self::Clean { .. } | Self::Commit { .. } | Self::Check(_) => None,
        }
    }

    pub fn is_the_sessions_doing(&self) -> bool {
        !matches!(self, Self::Clean { by_itself: false, .. })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JournalRecord {
    v: u32,
    pub at: Time,
    #[serde(with = "crate::model::stored_host")]
    host: Host,
    #[serde(skip_serializing_if = "Option::is_none")]
    host_name: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<String>,
    pub event: JournalEvent,
    /// Of a changed file: how it was left, and on which commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<ObjectId>,
    #[serde(skip)]
    pub session: Option<SessionId>,
}

impl JournalRecord {
    pub(super) fn bare(at: Time, host: Host, event: JournalEvent) -> Self {
        let host_name = host.later_name();
        Self {
            v: VERSION,
            at,
            host,
            host_name,
            branch: None,
            worktree: None,
            event,
            stamp: None,
            head: None,
            session: None,
        }
    }

    /// Of something that has just happened here.
    pub fn new(context: &Context, event: JournalEvent) -> Self {
        let changed = context.repo.as_ref().zip(event.changed_path());
        Self {
            branch: context.branch_hint(),
            worktree: Some(context.worktree_key()),
            stamp: changed.map(|(repo, path)| Stamp::take(repo, path)),
            head: changed.and_then(|(repo, _)| repo.head_hint()),
            ..Self::bare(context.now(), context.env.host, event)
        }
    }

    pub fn host(&self) -> Host {
        self.host.or_named(self.host_name.as_deref())
    }
}

impl SessionDir {
    /// Oldest first. A line that was torn, or that a later release wrote, is passed over.
    pub fn journal(&self) -> Vec<JournalRecord> {
        let mut records: Vec<JournalRecord> =
            disk::read_lines(&self.files.folder.join(FILE), READ_BYTES).unwrap_or_else(|error| {
                log::warn!("{}, so that session's work is not told", error.cause);
                Vec::new()
            });
        records.retain(|record| record.v == VERSION);
        for record in &mut records {
            record.session = Some(self.id.clone());
        }
        records
    }

    pub fn journal_written_at(&self) -> Option<SystemTime> {
        self.files.modified(FILE)
    }

    pub fn add_to_journal(&self, records: &[JournalRecord]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        disk::create_private_folder(&self.files.folder)?;
        disk::append_lines(&self.files.folder.join(FILE), records).map(drop)
    }
}
