//! What some of the journal's records add up to.

use std::collections::HashSet;

use crate::checks::outdates;
use crate::git::Repo;
use crate::model::{Check, RepoPath, Result};
use crate::session::{JournalEvent, JournalRecord};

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
                JournalEvent::Edit(path) | JournalEvent::Write(path) => activity.files.push(path),
                JournalEvent::Clean { .. } => {}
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

/// The files that some records' edits and commits changed, the latest edit first.
pub fn files_in<'a>(
    repo: &Repo,
    oldest_first: impl DoubleEndedIterator<Item = &'a JournalRecord>,
) -> Result<Vec<RepoPath>> {
    let (mut files, mut commits) = (Vec::new(), Vec::new());
    for record in oldest_first.rev() {
        files.extend(record.event.changed_path().cloned());
        if let JournalEvent::Commit { id, .. } = &record.event {
            commits.push(id);
        }
    }
    files.extend(repo.files_of(&commits)?);
    Ok(files)
}
