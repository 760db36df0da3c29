//! The journal: paths edited, commits and checks, as one JSON object a line.

use std::collections::HashSet;
use std::io::ErrorKind;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::{PastSession, StateDir};
use crate::checks::outdates;
use crate::context::Context;
use crate::disk;
use crate::git::Repo;
use crate::model::{Check, Host, ObjectId, RepoPath, Result, SessionId, Time};

pub(super) const FILE: &str = "journal.jsonl";
/// Of a longer journal only the end is read, which holds some thousands of records.
const READ_BYTES: u64 = 1 << 20;
const VERSION: u32 = 1;
/// How far back a draft looks for what was done in its round.
const RECENT: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JournalEvent {
    Edit(RepoPath),
    Commit { id: ObjectId, subject: String },
    Check(Check),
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
    pub event: JournalEvent,
    #[serde(skip)]
    pub session: Option<SessionId>,
}

impl StateDir {
    /// Oldest first. A line that was torn, or that a later release wrote, is passed over.
    pub(super) fn journal(&self, session: &SessionId) -> Vec<JournalRecord> {
        let path = self.folder.join(FILE);
        let text = match disk::read_end(&path, READ_BYTES) {
            Ok((_, text)) => text,
            Err(error) => {
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                    log::warn!(
                        "cannot read {}, so that session's work is not told: {error}",
                        path.display()
                    );
                }
                return Vec::new();
            }
        };
        let mut records = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty()) {
            if let Ok(record @ JournalRecord { v: VERSION, .. }) = serde_json::from_str(line) {
                records.push(JournalRecord { session: Some(session.clone()), ..record });
            }
        }
        records
    }
    pub fn append(&self, context: &Context, events: Vec<JournalEvent>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let at = context.now();
        let host = context.env.host;
        let branch = context.branch_hint();
        let record = |event| JournalRecord {
            v: VERSION,
            at,
            host,
            host_name: host.later_name(),
            branch: branch.clone(),
            event,
            session: None,
        };
        disk::create_private_folder(&self.folder)?;
        self.add_lines(FILE, &Vec::from_iter(events.into_iter().map(record))).map(drop)
    }
}

impl JournalRecord {
    pub fn host(&self) -> Host {
        self.host.or_named(self.host_name.as_deref())
    }

    /// The files that some records' edits and commits changed, the latest edit first.
    pub(super) fn files_in<'a>(
        repo: &Repo,
        oldest_first: impl DoubleEndedIterator<Item = &'a Self>,
    ) -> Result<Vec<RepoPath>> {
        let (mut files, mut commits) = (Vec::new(), Vec::new());
        for record in oldest_first.rev() {
            match &record.event {
                JournalEvent::Edit(path) => files.push(path.clone()),
                JournalEvent::Commit { id, .. } => commits.push(id),
                JournalEvent::Check(_) => {}
            }
        }
        files.extend(repo.files_of(&commits)?);
        Ok(files)
    }

    /// The commits that sessions made on a branch, newest first.
    pub fn commits_on(context: &Context, branch: &str) -> Vec<ObjectId> {
        let mut commits = Vec::new();
        for record in Self::all(context).into_iter().rev() {
            if let JournalEvent::Commit { id, .. } = record.event
                && record.branch.as_deref() == Some(branch)
            {
                commits.push(id);
            }
        }
        commits
    }
    /// The last week's records of all of this worktree's sessions, oldest first.
    pub fn recent(context: &Context) -> Vec<Self> {
        let mut records = Self::all(context);
        let cutoff = context.now() - RECENT;
        records.retain(|record| record.at > cutoff);
        records
    }

    fn all(context: &Context) -> Vec<Self> {
        let sessions = PastSession::all(context).into_iter();
        let mut records: Vec<_> = sessions.flat_map(|session| session.records).collect();
        records.sort_by_key(|record| record.at);
        records
    }
}

/// What some records add up to. Everything is newest first, and nothing is repeated.
#[derive(Debug, Default)]
pub struct Activity<'a> {
    pub files: Vec<&'a RepoPath>,
    pub commits: Vec<String>,
    /// The result that stands for each command: the latest, unless that says less than the one
    /// before. A failure that a wider run has since passed is not among them.
    pub checks: Vec<(&'a JournalRecord, &'a Check)>,
}

impl<'a> Activity<'a> {
    pub fn sum_up(oldest_first: impl Iterator<Item = &'a JournalRecord>) -> Self {
        let mut activity = Self::default();
        for record in oldest_first {
            match &record.event {
                JournalEvent::Edit(path) => activity.files.push(path),
                JournalEvent::Commit { id, subject } => {
                    activity.commits.push(format!("{} {subject}", id.short()));
                }
                JournalEvent::Check(check) => activity.add_check(record, check),
            }
        }
        let mut seen = HashSet::new();
        activity.files.reverse();
        activity.files.retain(|path| seen.insert(*path));
        activity.commits.reverse();
        activity.commits.dedup();
        activity.checks.reverse();
        activity
    }

    fn add_check(&mut self, record: &'a JournalRecord, check: &'a Check) {
        self.checks.retain(|(_, earlier)| !outdates(check, earlier));
        if self.checks.iter().any(|(_, standing)| standing.command == check.command) {
            return;
        }
        self.checks.push((record, check));
    }
}
