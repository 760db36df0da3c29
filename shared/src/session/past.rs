//! The sessions that have done something in a worktree.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use chrono::{DateTime, Local};

use super::journal::{self, JournalEvent, JournalRecord};
use super::state::{ACTIVE, File, Mark};
use super::{StateDir, exchange};
use crate::context::Context;
use crate::disk;
use crate::model::{Error, Host, RepoPath, Result, SessionId, Time};

/// Only this many are read, so that hundreds of old ones cost next to nothing.
const NEWEST: usize = 30;

#[derive(Clone, Debug)]
pub struct PastSession {
    pub id: SessionId,
    pub state_dir: StateDir,
    pub host: Host,
    pub last_active: Time,
    /// Its journal, oldest first.
    pub records: Vec<JournalRecord>,
    /// When an edit tool last wrote each file for it.
    pub last_edits: BTreeMap<RepoPath, Time>,
}

impl StateDir {
    pub(super) fn has_worked(&self) -> bool {
        self.has(ACTIVE) || self.folder.join(journal::FILE).exists()
    }

    pub(super) fn has_worked_since(&self, time: Time) -> bool {
        self.last_worked().is_some_and(|worked| worked > SystemTime::from(time))
    }

    /// When it last made an edit, a commit or a check, or ran a command that could change a file.
    pub(super) fn last_worked(&self) -> Option<SystemTime> {
        self.modified(ACTIVE).max(disk::modified(&self.folder.join(journal::FILE)))
    }

    /// When it last worked, was spoken to or replied.
    fn last_busy(&self) -> Option<SystemTime> {
        self.last_worked().max(disk::modified(&self.folder.join(exchange::FILE)))
    }

    pub(super) fn was_busy_since(&self, time: Time) -> bool {
        self.last_busy().is_some_and(|busy| busy > SystemTime::from(time))
    }

    pub(super) fn modified<T>(&self, file: &File<T>) -> Option<SystemTime> {
        disk::modified(&self.path(file))
    }

    /// Notes that the session ran a command, without keeping the command.
    pub fn mark_active(&self, host: Host) -> Result<()> {
        self.touch(ACTIVE, host.as_str())
    }

    /// Gives a file the present time. Its text must never get shorter.
    pub(super) fn touch(&self, mark: &File<Mark>, text: &str) -> Result<()> {
        let path = self.path(mark);
        // Truncating would make some file systems flush, so the same bytes are written over.
        let mut options = OpenOptions::new();
        options.write(true).create(true).truncate(false);
        let mut file = options.open(&path);
        if file.is_err() {
            disk::create_private_folder(&self.folder)?;
            file = options.open(&path);
        }
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::io("write", &path))
    }
}

/// The sessions that have worked or been spoken to in a worktree, the latest first.
pub(super) fn sessions_in(worktree: &Path) -> impl Iterator<Item = (SessionId, StateDir)> + use<> {
    let mut found = Vec::new();
    for entry in disk::entries(worktree) {
        if let Some(Ok(id)) = entry.file_name().to_str().map(str::parse)
            && let Some(time) = (StateDir { folder: entry.path() }).last_busy()
        {
            found.push((Reverse(time), id));
        }
    }
    found.sort();
    let worktree = worktree.to_owned();
    found.into_iter().map(move |(_, id): (_, SessionId)| {
        let folder = worktree.join(id.as_str());
        (id, StateDir { folder })
    })
}

impl PastSession {
    /// The latest first. The running session is among them.
    pub fn all(context: &Context) -> Vec<Self> {
        let Ok(worktree) = StateDir::of_worktree(context) else { return Vec::new() };
        let workers =
            sessions_in(&worktree.folder).filter_map(|(id, state_dir)| Self::read(id, state_dir));
        let mut sessions: Vec<_> = workers.take(NEWEST).collect();
        sessions.sort_by_key(|session| Reverse(session.last_active));
        sessions
    }

    pub fn edited(&self) -> impl Iterator<Item = (Time, &RepoPath)> {
        self.records.iter().filter_map(|record| match &record.event {
            JournalEvent::Edit(path) => Some((record.at, path)),
            _ => None,
        })
    }

    pub fn has_edited_since(&self, path: &RepoPath, since: Option<Time>) -> bool {
        self.last_edits.get(path).copied() > since
    }

    /// `None` if it did nothing.
    pub(super) fn read(id: SessionId, state_dir: StateDir) -> Option<Self> {
        let records = state_dir.journal(&id);
        let active = state_dir.path(ACTIVE);
        let marked =
            disk::modified(&active).map(|time| DateTime::<Local>::from(time).fixed_offset());
        let last_active = records.last().map(|record| record.at).max(marked)?;
        let host = match records.last() {
            Some(record) => record.host(),
            None => Host::from_stored(&fs::read_to_string(active).ok()?),
        };
        let mut session =
            Self { id, state_dir, host, last_active, records, last_edits: BTreeMap::new() };
        let mut edits = Vec::from_iter(session.edited());
        edits.sort();
        session.last_edits = edits.into_iter().map(|(at, path)| (path.clone(), at)).collect();
        Some(session)
    }
}
