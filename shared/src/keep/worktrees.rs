//! Tells which of the watched worktrees are still there.

use std::collections::BTreeMap;
use std::fs;

use super::watch::Watch;
use crate::disk;
use crate::git::{MAIN_WORKTREE, Repo};
use crate::model::text::fingerprint;

/// When each linked worktree whose folder still exists was made, by the name that the store has for it.
pub(super) fn linked_worktrees(repo: &Repo) -> BTreeMap<String, Option<std::time::SystemTime>> {
    let mut found = BTreeMap::new();
    for entry in disk::entries(&repo.common_dir().join("worktrees")) {
        let git_dir = entry.path();
        let link = fs::read_to_string(git_dir.join("gitdir"));
        let is_deleted = link.is_ok_and(|link| !git_dir.join(link.trim()).exists());
        // A locked one may be on a disk that is not mounted, and this one may have been moved by hand.
        let is_this_one =
            repo.git_dir().file_name() == Some(&entry.file_name()) && repo.is_linked_worktree();
        if !is_deleted || is_this_one || git_dir.join("locked").exists() {
            let made_at = disk::modified(&git_dir.join("commondir"));
            found.insert(fingerprint(entry.file_name().as_encoded_bytes()), made_at);
        }
    }
    found
}

/// A worktree that is newer than its watch only has the name of the one that was watched.
pub(super) fn is_removed(
    worktree: &str,
    watch: &Watch,
    existing: &BTreeMap<String, Option<std::time::SystemTime>>,
) -> bool {
    let Some(kept_at) = watch.at.filter(|_| worktree != MAIN_WORKTREE) else { return false };
    existing.get(worktree).is_none_or(|made_at| made_at.is_some_and(|time| time > kept_at.into()))
}
