//! Tells cheaply whether uncommitted files are as they were at some moment.

use std::collections::BTreeMap;
use std::fs;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::git::Repo;
use crate::git::reflog::Cursor;
use crate::model::text::fingerprint;
use crate::model::{RepoPath, Result, Time};

/// Beyond these, a file that was only touched counts as changed.
const HASHED_FILES: usize = 100;
const HASHED_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// Size, and time of the last change in nanoseconds; `None` for a deleted file.
    stat: Option<(u64, u64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
}

impl Stamp {
    fn without_a_hash(repo: &Repo, path: &RepoPath) -> Self {
        let size_and_time = |about: fs::Metadata| {
            let since_1970 = about.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some((about.len(), since_1970.as_nanos() as u64))
        };
        Self {
            stat: repo.root.join(path.as_str()).symlink_metadata().ok().and_then(size_and_time),
            hash: None,
        }
    }

    pub fn take(repo: &Repo, path: &RepoPath) -> Self {
        let file = repo.root.join(path.as_str());
        let is_small =
            file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= HASHED_BYTES);
        let bytes = (is_small && !path.may_be_private()).then(|| fs::read(file).ok()).flatten();
        Self { hash: bytes.map(|it| fingerprint(&it)), ..Self::without_a_hash(repo, path) }
    }

    pub fn still_holds(&self, repo: &Repo, path: &RepoPath) -> bool {
        Self::without_a_hash(repo, path).stat == self.stat
            || (self.hash.is_some() && Self::take(repo, path).hash == self.hash)
    }
}

/// What was uncommitted at a moment from which work is measured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    pub taken_at: Time,
    pub cursor: Cursor,
    /// `None` if git was too slow to say.
    pub dirty: Option<BTreeMap<RepoPath, Stamp>>,
}

impl Baseline {
    pub fn take(repo: &Repo, cursor: Cursor, taken_at: Time) -> Self {
        let mut baseline = Self { cursor, ..Self::without_hashes(repo, taken_at) };
        for (path, stamp) in baseline.dirty.iter_mut().flatten().take(HASHED_FILES) {
            *stamp = Stamp::take(repo, path);
        }
        baseline
    }

    /// It reads no file, and so will do after every command.
    pub fn without_hashes(repo: &Repo, taken_at: Time) -> Self {
        let status = repo
            .status()
            .inspect_err(|it| log::debug!("what is uncommitted is not known: {}", it.cause));
        let stamped = |path: &RepoPath| (path.clone(), Stamp::without_a_hash(repo, path));
        let dirty = status.ok().map(|status| status.changes.keys().map(stamped).collect());
        Self { taken_at, cursor: Cursor::default(), dirty }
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

    pub fn has_changed_files(&self, repo: &Repo) -> Result<bool> {
        Ok(repo.status()?.changes.keys().any(|path| self.lacks(repo, path)))
    }
}
