//! A session's own files as it left them, which is what its conversation still believes.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::state::{BEARINGS, POSITION};
use super::{Activity, Authorship, JournalEvent, JournalRecord, Position, StateDir};
use crate::context::Context;
use crate::drift;
use crate::git::Repo;
use crate::model::{Check, Outcome, Record, RepoPath, Result, SessionId, Time};

/// The latest this many of its files are followed, and this many of its passed checks.
const MAX_FILES: usize = 100;
const MAX_CHECKS: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct OwnFilesSnapshot {
    taken_at: Time,
    /// The latest first.
    pub files: Vec<RepoPath>,
    /// Their content at the end of the last turn in which it worked. `None` if that turn had no end.
    pub record: Option<Record>,
    /// The checks that had passed on the files as it left them.
    pub passed: Vec<Check>,
    pub told: Told,
    /// Without a record, a file that was last written between these times is as it left it.
    #[serde(skip)]
    own_time: Option<(SystemTime, SystemTime)>,
}

/// What it has been told since it last worked.
#[derive(Default, Serialize, Deserialize)]
pub struct Told {
    pub has_landed: bool,
    pub stashed: BTreeSet<RepoPath>,
    /// Files that commits have changed. For these, going back to how it left them is news too.
    pub changed: BTreeSet<RepoPath>,
}

/// Deleting a file changes its folder.
fn written_at(root: &Path, path: &RepoPath) -> Option<SystemTime> {
    let file = root.join(path.as_str());
    file.ancestors().find_map(|place| place.symlink_metadata().ok()?.modified().ok())
}

fn passed_among<'a>(records: impl Iterator<Item = &'a JournalRecord>) -> Vec<Check> {
    let checks = Activity::sum_up(records).checks.into_iter().map(|(_, check)| check);
    let passed = checks.filter(|check| check.outcome == Outcome::Passed && check.tree.is_some());
    passed.take(MAX_CHECKS).cloned().collect()
}

impl OwnFilesSnapshot {
    /// What was stored, and what the journal adds to it if the session has worked since.
    pub fn load(context: &Context, repo: &Repo, session: &SessionId) -> Result<Self> {
        let state_dir = StateDir::of_session(context, session)?;
        let mut bearings: Self = state_dir.get_or_empty(BEARINGS);
        let owed_since = state_dir.get(POSITION).and_then(|it| it.owed_since);
        let from = owed_since.map_or(SystemTime::UNIX_EPOCH, Into::into);
        bearings.own_time =
            state_dir.last_worked().max(state_dir.modified(BEARINGS)).map(|until| (from, until));
        if !state_dir.has_worked_since(bearings.taken_at) {
            return Ok(bearings);
        }
        let mut records = state_dir.journal(session);
        records.retain(|record| record.at >= bearings.taken_at);
        bearings.add_files(JournalRecord::files_in(repo, records.iter())?);
        let last_edit =
            records.iter().rposition(|record| matches!(record.event, JournalEvent::Edit(_)));
        bearings.passed = passed_among(records.iter().skip(last_edit.unwrap_or(0)));
        (bearings.record, bearings.told) = (None, Told::default());
        Ok(bearings)
    }

    pub fn add_files(&mut self, latest: Vec<RepoPath>) {
        self.files.splice(..0, latest);
        let mut seen = BTreeSet::new();
        self.files.retain(|path| seen.insert(path.clone()));
        self.files.truncate(MAX_FILES);
    }

    /// For when there is no record to compare with.
    pub fn was_last_written_by_it(&self, repo: &Repo, path: &RepoPath) -> bool {
        let times = self.own_time.zip(written_at(&repo.root, path));
        times.is_some_and(|((from, until), written)| (from..=until).contains(&written))
    }

    pub fn store(mut self, state_dir: &StateDir, now: Time) -> Result<()> {
        self.taken_at = now;
        state_dir.set(BEARINGS, &self)
    }

    /// At the end of a turn. One in which it did nothing starts no process.
    pub fn take(context: &Context, repo: &Repo, session: &SessionId) -> Result<()> {
        let state_dir = StateDir::of_session(context, session)?;
        let known = state_dir.get(POSITION);
        state_dir.end_git_commands();
        if known.as_ref().is_some_and(|known| known.owed_since.is_some()) {
            return state_dir.follow_own_move(repo, context.now(), None);
        }
        let has_moved = known.is_none_or(|known| known.has_been_left(repo));
        let mut bearings = Self::load(context, repo, session)?;
        let is_out_of_date = state_dir.has_worked_since(bearings.taken_at)
            || (!bearings.files.is_empty() && (has_moved || bearings.record.is_none()));
        if has_moved || is_out_of_date {
            state_dir.set(POSITION, &Position::read(repo, context.now())?)?;
        }
        if !is_out_of_date {
            return Ok(());
        }
        bearings.add_files(written_by_commands(context, repo, &state_dir)?);
        if !bearings.files.is_empty() {
            let tree = context.tree()?;
            bearings.record = Some(drift::of_files(&tree, &bearings.files)?);
            (bearings.passed, bearings.told) = (Vec::new(), Told::default());
            for check in passed_among(state_dir.journal(session).iter()) {
                if check.tree.as_ref().map(|it| tree.is_still(it)).transpose()? == Some(true) {
                    bearings.passed.push(check);
                }
            }
        }
        bearings.store(&state_dir, context.now())
    }
}

/// The uncommitted files that changed during this turn's work, and by nobody's edit tool.
fn written_by_commands(
    context: &Context,
    repo: &Repo,
    state_dir: &StateDir,
) -> Result<Vec<RepoPath>> {
    let Some((began, worked)) = state_dir.turn_began().zip(state_dir.last_worked()) else {
        return Ok(Vec::new());
    };
    let authorship = Authorship::new(context);
    let changed = repo.status()?.changes.keys().filter(|path| {
        written_at(&repo.root, path).is_some_and(|time| (began..=worked).contains(&time))
            && authorship.last_editor(path).is_none()
    });
    // They are less surely its own, so they leave room for the others.
    Ok(changed.take(MAX_FILES / 2).cloned().collect())
}
