//! The journal: paths edited, commits and checks, as one JSON object a line.

use std::fs::{self, OpenOptions};
use std::io::Write;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::model::{Check, Error, Host, ObjectId, RepoPath, Result, SessionId, Time};
use crate::{Project, disk};

const FILE: &str = "journal.jsonl";
const VERSION: u32 = 1;
/// Older records are not shown anywhere.
const RECENT: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Event {
    Edit(RepoPath),
    Commit { id: ObjectId, subject: String },
    Check(Check),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JournalRecord {
    v: u32,
    pub at: Time,
    pub host: Host,
    pub branch: Option<String>,
    pub event: Event,
    #[serde(skip)]
    pub session: Option<SessionId>,
}

impl Memory {
    pub fn append(&self, project: &Project, events: Vec<Event>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let (at, host) = (project.now(), project.env.host);
        let branch = project.repo.as_ref().and_then(|repo| repo.branch_hint());
        let record = |event| JournalRecord {
            v: VERSION,
            at,
            host,
            branch: branch.clone(),
            event,
            session: None,
        };
        // One appending write is not interleaved with another's. Starting with a line feed
        // keeps this record apart from one that a crash or a full disk cut short.
        let mut lines = vec![b'\n'];
        for event in events {
            lines.extend(serde_json::to_vec(&record(event)).unwrap_or_default());
            lines.push(b'\n');
        }
        disk::create_private_folder(&self.folder)?;
        let path = self.folder.join(FILE);
        let file = OpenOptions::new().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(&lines)).map_err(Error::io("write", &path))
    }
}

impl JournalRecord {
    /// The commits that sessions made on a branch, newest first.
    pub fn commits_on(project: &Project, branch: &str) -> Vec<ObjectId> {
        let mut commits = Vec::new();
        for record in Self::recent(project).into_iter().rev() {
            if let Event::Commit { id, .. } = record.event
                && record.branch.as_deref() == Some(branch)
            {
                commits.push(id);
            }
        }
        commits
    }
    /// The last week's records of all of this worktree's sessions, oldest first.
    pub fn recent(project: &Project) -> Vec<Self> {
        let Ok(worktree) = Memory::of_worktree(project) else { return Vec::new() };
        let cutoff = project.now() - RECENT;
        let mut records = Vec::new();
        for entry in disk::entries(&worktree.folder) {
            let path = entry.path().join(FILE);
            if disk::age(&path)
                .is_some_and(|age| age.as_secs() <= RECENT.num_seconds().unsigned_abs())
            {
                let session =
                    entry.file_name().to_str().and_then(|id| id.parse::<SessionId>().ok());
                let bytes = fs::read(&path).unwrap_or_default();
                let lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
                let read = lines.filter_map(|line| serde_json::from_slice::<Self>(line).ok());
                let usable = read.filter(|record| record.v == VERSION && record.at > cutoff);
                records.extend(usable.map(|record| Self { session: session.clone(), ..record }));
            }
        }
        records.sort_by_key(|record| record.at);
        records
    }
}

/// What some records add up to. Everything is newest first, and nothing is repeated.
#[derive(Debug, Default)]
pub(crate) struct Activity<'a> {
    pub last: Option<&'a JournalRecord>,
    pub files: Vec<&'a RepoPath>,
    pub commits: Vec<String>,
    /// The latest result of each command.
    pub checks: Vec<(&'a JournalRecord, &'a Check)>,
}

impl<'a> Activity<'a> {
    pub fn of(oldest_first: impl DoubleEndedIterator<Item = &'a JournalRecord>) -> Self {
        let mut activity = Self::default();
        let mut seen = std::collections::HashSet::new();
        for record in oldest_first.rev() {
            activity.last.get_or_insert(record);
            match &record.event {
                Event::Edit(path) if seen.insert((0, path.as_str())) => activity.files.push(path),
                Event::Commit { id, subject } if seen.insert((1, id.as_str())) => {
                    activity.commits.push(format!("{} {subject}", id.short()));
                }
                Event::Check(check) if seen.insert((2, &check.command)) => {
                    activity.checks.push((record, check))
                }
                _ => {}
            }
        }
        activity
    }
}
