//! The state from which work is measured: a session's start, or the last save.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::state::{AT_THE_STOP, BASELINE, LAST_SAVE, STARTED};
use super::{Session, StateDir, unsaved};
use crate::context::Context;
use crate::git::Repo;
use crate::git::reflog::Cursor;
use crate::model::text::fingerprint;
use crate::model::{ObjectId, RepoPath, Result, SessionId, Time};

/// Beyond these, a file that was only touched counts as changed.
const HASHED_FILES: usize = 100;
const HASHED_BYTES: u64 = 256 << 10;
/// How many sessions' last saves are remembered.
const SAVERS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    pub taken_at: Time,
    pub cursor: Cursor,
    /// The files that were already dirty, unless git was too slow to say.
    dirty: Option<BTreeMap<RepoPath, Stamp>>,
    /// At a save: other sessions' uncommitted files, which the note is not about.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<RepoPath>,
    /// At a save: when each session last saved, the latest first. `None` is someone at a terminal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    saves: Vec<(Option<SessionId>, Time)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stamp {
    /// Size and time of the last change; `None` for a deleted file.
    stat: Option<(u64, u64)>,
    hash: Option<String>,
    /// The committed version that it was a change to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<ObjectId>,
}

fn size_and_time(about: fs::Metadata) -> Option<(u64, u64)> {
    let since_1970 = about.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some((about.len(), since_1970.as_nanos() as u64))
}

fn stamps_of_dirty_files(repo: &Repo) -> Result<BTreeMap<RepoPath, Stamp>> {
    let mut stamps = BTreeMap::new();
    for (index, (path, change)) in repo.status()?.changes.iter().enumerate() {
        let base = change.in_head.as_ref().map(|blob| blob.id.clone());
        stamps.insert(path.clone(), Stamp { base, ..Stamp::of(repo, path, index < HASHED_FILES) });
    }
    Ok(stamps)
}

impl Stamp {
    fn of(repo: &Repo, path: &RepoPath, hashed: bool) -> Self {
        let file = repo.root.join(path.as_str());
        let metadata = file.symlink_metadata().ok();
        let small =
            metadata.as_ref().is_some_and(|about| about.is_file() && about.len() <= HASHED_BYTES);
        let mut hash = None;
        if hashed && small && !path.may_be_private() {
            hash = fs::read(file).ok().map(|bytes| fingerprint(&bytes));
        }
        Self { stat: metadata.and_then(size_and_time), hash, base: None }
    }

    fn still_holds(&self, repo: &Repo, path: &RepoPath) -> bool {
        Self::of(repo, path, false).stat == self.stat
            || (self.hash.is_some() && Self::of(repo, path, true).hash == self.hash)
    }
}

impl Baseline {
    pub fn take(repo: &Repo, cursor: Cursor, taken_at: Time) -> Self {
        let dirty = stamps_of_dirty_files(repo);
        Self {
            taken_at,
            cursor,
            dirty: dirty
                .inspect_err(|it| log::debug!("what is uncommitted is not known: {}", it.cause))
                .ok(),
            left_out: BTreeSet::new(),
            saves: Vec::new(),
        }
    }

    /// Whether `path` was already dirty, and just as it is now.
    pub fn had(&self, repo: &Repo, path: &RepoPath) -> bool {
        let stamp = self.dirty.as_ref().and_then(|dirty| dirty.get(path));
        stamp.is_some_and(|stamp| stamp.still_holds(repo, path))
    }

    /// Whether `path`, which is dirty now, is known to have changed since.
    pub fn lacks(&self, repo: &Repo, path: &RepoPath) -> bool {
        self.dirty.is_some() && !self.had(repo, path)
    }

    /// Whether `path` is known to have had no uncommitted change.
    pub fn was_clean(&self, path: &RepoPath) -> bool {
        self.dirty.as_ref().is_some_and(|dirty| !dirty.contains_key(path))
    }

    /// Whether a commit has changed `path` since it was dirty here.
    pub fn has_been_committed(&self, repo: &Repo, path: &RepoPath) -> bool {
        let then = self.dirty.as_ref().and_then(|dirty| dirty.get(path));
        let now = repo.status().ok().and_then(|status| status.changes.get(path));
        then.zip(now)
            .is_some_and(|(then, now)| then.base.as_ref() != now.in_head.as_ref().map(|it| &it.id))
    }

    pub fn has_changed_files(&self, repo: &Repo) -> Result<bool> {
        Ok(repo.status()?.changes.keys().any(|path| self.lacks(repo, path)))
    }

    pub fn of_last_save(context: &Context) -> Option<Self> {
        let saves = StateDir::read_past_a_sandbox(context, LAST_SAVE);
        saves.into_iter().max_by_key(|save| save.taken_at)
    }

    /// An earlier release does not record who saved.
    fn into_saves(self) -> Vec<(Option<SessionId>, Time)> {
        if self.saves.is_empty() { vec![(None, self.taken_at)] } else { self.saves }
    }

    pub fn last_save_of(&self, session: &SessionId) -> Option<Time> {
        self.saves.iter().find(|(saver, _)| saver.as_ref() == Some(session)).map(|(_, time)| *time)
    }

    /// When one of some sessions last saved. A save from a terminal counts for all of them.
    pub fn last_save_by(&self, is_one: impl Fn(&SessionId) -> bool) -> Option<Time> {
        if self.saves.is_empty() {
            return Some(self.taken_at);
        }
        let own = self.saves.iter().find(|(saver, _)| saver.as_ref().is_none_or(&is_one));
        own.map(|(_, time)| *time)
    }

    /// Records that a note about `relevant` now covers this session's work.
    pub fn record_save(context: &Context, relevant: &[RepoPath]) -> Result<()> {
        let Some(repo) = &context.repo else { return Ok(()) };
        let now = context.now();
        let mut baseline = Self::take(repo, repo.cursor(now.timestamp())?, now);
        baseline.left_out = unsaved::beside(context, relevant);
        let saver = Session::running(context);
        baseline.saves = Self::of_last_save(context).map_or(Vec::new(), Self::into_saves);
        baseline.saves.retain(|(earlier, _)| *earlier != saver);
        baseline.saves.insert(0, (saver, now));
        baseline.saves.truncate(SAVERS);
        StateDir::write_past_a_sandbox(context, LAST_SAVE, &baseline)
    }
}

const MAX_PATHS_AT_A_STOP: usize = 1000;

impl StateDir {
    pub fn set_baseline(&self, baseline: &Baseline) -> Result<()> {
        if self.get(STARTED).is_none() {
            self.set(STARTED, &baseline.taken_at)?;
        }
        self.set(BASELINE, baseline)
    }

    /// If git cannot say, an earlier stop's record stays, and is known by its time to be out of date.
    pub fn note_what_is_dirty(&self, repo: &Repo, at: Time) -> Result<()> {
        if self.has_worked() && repo.status()?.changes.len() <= MAX_PATHS_AT_A_STOP {
            self.set(AT_THE_STOP, &Baseline::take(repo, Cursor::at(at.timestamp()), at))?;
        }
        Ok(())
    }

    /// The files that the session found dirty, and left clean.
    pub(super) fn committed_or_discarded(&self) -> Vec<RepoPath> {
        let found = self.get(BASELINE).and_then(|start| start.dirty);
        let (Some(found), Some(stop)) = (found, self.get(AT_THE_STOP)) else { return Vec::new() };
        found.into_keys().filter(|path| stop.was_clean(path)).collect()
    }

    /// For a session that is resumed: what has become dirty since its last stop is not its work.
    pub fn skip_what_changed_while_away(&self, repo: &Repo) -> Result<()> {
        let Some((mut start, stop)) = self.get(BASELINE).zip(self.get(AT_THE_STOP)) else {
            return Ok(());
        };
        let Some(dirty) = &mut start.dirty else { return Ok(()) };
        if self.has_worked_since(stop.taken_at) {
            return Ok(());
        }
        dirty.extend(
            stamps_of_dirty_files(repo)?.into_iter().filter(|(path, _)| stop.was_clean(path)),
        );
        self.set(BASELINE, &start)
    }
}
