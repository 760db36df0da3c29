//! Keeps a session's snapshot of its own files, against which it is told what has moved.

use std::collections::BTreeSet;

use super::activity::{Activity, files_in};
use super::past_session::Session;
use crate::context::Context;
use crate::drift;
use crate::git::Repo;
use crate::model::{Check, Outcome, RepoPath, Result, Time};
use crate::session::{JournalRecord, OwnFilesSnapshot, SessionDir, Told};

/// The latest this many of its files are followed, and this many of its passed checks.
const MAX_FILES: usize = 100;
const MAX_CHECKS: usize = 3;

fn passed_among<'a>(records: impl Iterator<Item = &'a JournalRecord>) -> Vec<Check> {
    let checks = Activity::sum_up(records).checks.into_iter().map(|(_, check)| check);
    let passed = checks.filter(|check| check.outcome == Outcome::Passed && check.tree.is_some());
    passed.take(MAX_CHECKS).cloned().collect()
}

impl OwnFilesSnapshot {
    /// What was stored, and what the journal adds to it if the session has worked since.
    pub fn load(repo: &Repo, session: &Session) -> Result<Self> {
        let mut own = session.dir.snapshots().own_files;
        if session.last_worked() <= Some(own.taken_at) {
            return Ok(own);
        }
        let records =
            Vec::from_iter(session.records_here().filter(|record| record.at >= own.taken_at));
        own.add_files(files_in(repo, records.iter().copied())?);
        let last_change = records.iter().rposition(|record| record.event.changed_path().is_some());
        own.passed = passed_among(records.into_iter().skip(last_change.unwrap_or(0)));
        (own.record, own.told) = (None, Told::default());
        Ok(own)
    }

    pub fn add_files(&mut self, latest: Vec<RepoPath>) {
        self.files.splice(..0, latest);
        let mut seen = BTreeSet::new();
        self.files.retain(|path| seen.insert(path.clone()));
        self.files.truncate(MAX_FILES);
    }

    pub fn store(self, dir: &SessionDir, now: Time) -> Result<()> {
        dir.update_snapshots(|it| it.own_files = Self { taken_at: now, ..self })
    }
}

/// At the end of a turn. One in which the session did nothing starts no process.
pub fn take(context: &Context, dir: &SessionDir) -> Result<()> {
    let (repo, Some(session)) = (context.repository()?, Session::read(context, dir.clone())) else {
        return Ok(());
    };
    let mut own = OwnFilesSnapshot::load(repo, &session)?;
    if own.files.is_empty() || own.record.is_some() {
        return Ok(());
    }
    let tree = context.tree()?;
    own.record = Some(drift::of_files(&tree, &own.files)?);
    (own.passed, own.told) = (Vec::new(), Told::default());
    for check in passed_among(session.records_here()) {
        if check.tree.as_ref().map(|it| tree.is_still(it)).transpose()? == Some(true) {
            own.passed.push(check);
        }
    }
    own.store(dir, context.now())
}
