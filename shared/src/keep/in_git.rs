//! Keeps work that only git holds, and that git can drop: in a stash, the index, or the commits of a
//! worktree that has been removed.

use std::collections::BTreeMap;

use super::files;
use super::ledger::Ledger;
use super::manifest::{Base, Blobs, Digest, Keep, KeptFile, Kind, Occasion};
use super::store::KeepStore;
use super::trace::Trace;
use super::watch::{Holder, KeptIn, Version, Watch};
use crate::drift::Share;
use crate::git::{GITLINK, Repo, SYMLINK, Step};
use crate::model::{RepoPath, Result, Time};

const MAX_STASHES: usize = 20;
const MAX_FILES_OF_EACH: usize = 100;
const MAX_BYTES_OF_A_FILE: u64 = 1 << 20;

/// Keeps the files of a stash that is about to be dropped, or of all of them, and watches them.
pub fn take_stashes(repo: &Repo, name: Option<&str>, now: Time) -> Result<()> {
    let mut stashes = repo.stashes()?.to_vec();
    stashes.retain(|stash| name.is_none_or(|name| stash.name == name));
    if stashes.is_empty() {
        return Ok(());
    }
    KeepStore::new(repo).create()?;
    let mut ledger = Ledger::open(repo)?;
    for stash in stashes.iter().take(MAX_STASHES) {
        let holder = Some(Holder::Stash(stash.commit.clone()));
        let mut changes = repo.all_stashed_changes(stash)?;
        let is_watched = |path: &RepoPath| {
            ledger.watch.away.iter().any(|it| it.holder == holder && it.version.path == *path)
        };
        changes.retain(|path, _| !is_watched(path));
        let keep = Keep::new(Occasion::AfterCall, now, repo.branch(), Some(stash.parent.clone()));
        let versions = ledger.copy_from_git(changes, keep)?;
        ledger.watch.put_away(versions, holder);
    }
    ledger.keeps.set_watch(&ledger.keeps.worktree, &ledger.watch)
}

impl Ledger<'_> {
    /// Watches what is staged and is not in its file, unless an earlier look has seen it.
    pub(super) fn watch_the_index(&mut self, now: Time) -> Result<()> {
        let status = self.repo.status()?;
        let seen = std::mem::take(&mut self.watch.staged);
        let mut unseen = BTreeMap::new();
        for (path, change) in status.changes.iter().filter(|(_, it)| it.in_index != it.in_head) {
            let Some(blob) = &change.in_index else { continue };
            self.watch.staged.insert(blob.id.clone());
            if change.unstaged && !seen.contains(&blob.id) {
                let step =
                    Step { commit: None, old: change.in_head.clone(), new: Some(blob.clone()) };
                unseen.insert(path.clone(), step);
            }
        }
        let keep = Keep::new(Occasion::AfterCall, now, self.repo.branch(), status.head.clone());
        let versions = self.copy_from_git(unseen, keep)?;
        let traces = self.tracer(Share::Half).traces(&Vec::from_iter(&versions))?;
        for (version, trace) in versions.into_iter().zip(traces) {
            let staged = status.changes[&version.path].in_index.as_ref();
            if let Some(blob) = staged.filter(|_| trace == Trace::Gone) {
                self.watch.put_away([version], Some(Holder::Index(blob.id.clone())));
            }
        }
        Ok(())
    }

    /// Watches what a removed worktree had committed, and this one has not.
    pub(super) fn watch_commits_of(&mut self, removed: &Watch) -> Result<()> {
        let (Some(tip), Some(at), Some(head)) = (&removed.head, removed.at, self.repo.head()?)
        else {
            return Ok(());
        };
        if !self.repo.has(tip)? {
            return Ok(());
        }
        let fork = self.repo.merge_base(tip, &[head])?;
        let changes = self.repo.changes(fork.as_ref(), Some(tip))?;
        let keep = Keep::new(Occasion::AfterCall, at, removed.branch.clone(), fork);
        let versions = self.copy_from_git(changes, keep)?;
        self.watch.put_away(versions, Some(Holder::Commit(tip.clone())));
        Ok(())
    }

    /// Copies the versions that these changes lead to, as the files of `keep`, which has none yet.
    fn copy_from_git(
        &self,
        mut changes: BTreeMap<RepoPath, Step>,
        mut keep: Keep,
    ) -> Result<Vec<Version>> {
        changes.retain(|path, step| {
            let is_new_and_private = step.old.is_none() && path.may_be_private();
            !is_new_and_private
                && !files::may_reach_git(path)
                && step.new.as_ref().is_some_and(|it| it.mode != GITLINK)
        });
        let new = changes.iter().filter_map(|(path, step)| Some((path, &step.new.as_ref()?.id)));
        let mut texts = self.repo.texts_as_checked_out(
            &Vec::from_iter(new.take(MAX_FILES_OF_EACH)),
            MAX_BYTES_OF_A_FILE,
        )?;
        let mut blobs = Blobs::new();
        for (path, step) in changes {
            let (Some(bytes), Some(blob)) = (texts.remove(&path), step.new) else { continue };
            let digest = Digest::of(&bytes);
            let kind = match blob.mode {
                SYMLINK => Kind::Link { bytes: digest.clone() },
                mode => Kind::File { bytes: digest.clone(), permissions: mode & 0o755 },
            };
            keep.files.insert(path, KeptFile::new(kind, Base::of(step.old.as_ref())));
            blobs.insert(digest, bytes);
        }
        self.keeps.add_blobs(&keep, &blobs, false)?;
        Ok(Version::all_in(KeptIn::NO_LIST, &keep))
    }
}
