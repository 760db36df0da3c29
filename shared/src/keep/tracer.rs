//! Reads what is needed in order to tell what has become of kept versions.

use std::collections::BTreeMap;

use super::files;
use super::files::MAX_FILE_BYTES;
use super::manifest::{Base, Blobs, Kind};
use super::store::KeepStore;
use super::watch::Version;
use crate::drift::Share;
use crate::git::Repo;
use crate::model::{ObjectId, RepoPath, Result};

pub struct Tracer<'a> {
    pub repo: &'a Repo,
    pub keeps: &'a KeepStore,
    pub share: Share,
    /// Whether the versions are of a worktree that has been removed, and not of this one.
    pub is_removed: bool,
    /// Whether they were seen to go, so that other work in their places was not made out of them.
    pub were_lost: bool,
    /// Whether one tool call is all that has happened to them, so that nothing was reworked by degrees.
    pub is_after_a_call: bool,
    /// Bytes that are in no keep store.
    pub blobs: &'a Blobs,
}

impl<'a> Tracer<'a> {
    /// For versions of this worktree whose bytes are in the store.
    pub fn new(repo: &'a Repo, keeps: &'a KeepStore, share: Share) -> Self {
        static NONE: Blobs = Blobs::new();
        Self {
            repo,
            keeps,
            share,
            is_removed: false,
            were_lost: false,
            is_after_a_call: false,
            blobs: &NONE,
        }
    }

    /// `None` if the file has grown too large to read.
    pub(super) fn present(&self, path: &RepoPath) -> Result<Option<(Kind, Vec<u8>)>> {
        if self.is_removed {
            return Ok(Some((Kind::Absent, Vec::new())));
        }
        if files::metadata(&self.repo.root, path).is_some_and(|it| it.len() > MAX_FILE_BYTES) {
            return Ok(None);
        }
        files::read(&self.repo.root, path).map(Some)
    }

    /// `None` for a deletion, and if the copy is damaged.
    pub(super) fn bytes_of(&self, version: &Version) -> Option<Vec<u8>> {
        let digest = version.file.kind.digest()?;
        self.blobs.get(digest).cloned().or_else(|| self.keeps.blob(digest))
    }

    /// The text that each version is a change to. One that git no longer has is left out.
    pub(super) fn bases_of(&self, versions: &[&Version]) -> Result<BTreeMap<RepoPath, Vec<u8>>> {
        let mut committed: Vec<(&RepoPath, &ObjectId)> = Vec::new();
        let mut bases = BTreeMap::new();
        for version in versions {
            match &version.file.base {
                Base::Committed { id, .. } => committed.push((&version.path, id)),
                Base::Kept(_) => drop(bases.insert(version.path.clone(), Vec::new())),
            }
        }
        bases.extend(self.repo.texts_as_checked_out(&committed, MAX_FILE_BYTES)?);
        Ok(bases)
    }

    /// Runs of items whose versions come to no more than one large file, so that memory does not grow with their number.
    pub(super) fn batches<'i, T>(
        &self,
        mut items: &'i [T],
        version: impl Fn(&T) -> &Version,
    ) -> Vec<&'i [T]> {
        let mut batches = Vec::new();
        while !items.is_empty() {
            let mut bytes = 0;
            let fitting = items.iter().take_while(|item| {
                bytes += self.keeps.size_of(&version(item).file.kind);
                bytes <= MAX_FILE_BYTES
            });
            let (batch, rest) = items.split_at(fitting.count().max(1));
            batches.push(batch);
            items = rest;
        }
        batches
    }

    /// Whether the lines that the user typed into a version have all but gone from its file.
    pub(super) fn is_written_over(&self, version: &Version) -> Result<bool> {
        let Some(bytes) =
            Some(version).filter(|it| !it.typed.is_empty()).and_then(|it| self.bytes_of(it))
        else {
            return Ok(false);
        };
        Ok(self
            .present(&version.path)?
            .is_some_and(|(_, now)| version.typed.are_written_over(&bytes, &now)))
    }
}
