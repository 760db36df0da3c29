//! Which kept files are no longer anywhere else.

use std::collections::{BTreeMap, BTreeSet};

use super::{Base, Blobs, Keep, Kind, Label, Occasion, Shelf};
use crate::git::{Repo, Step};
use crate::model::{RepoPath, Result};

/// How many of a worktree's latest keeps are searched.
const SEARCHED: usize = 30;

/// Files that were uncommitted, and are now as if they had never been touched.
pub(crate) struct Lost {
    pub label: Label,
    pub keep: Keep,
    pub paths: Vec<RepoPath>,
}

/// The newest keep that has such files, of those made after `since`, in milliseconds.
pub(crate) fn lost(repo: &Repo, since: i64) -> Result<Option<Lost>> {
    let shelf = Shelf::of(repo);
    let labels =
        shelf.labels()?.into_iter().filter(|label| label.is_this_worktrees && label.millis > since);
    let mut seen = BTreeSet::new();
    for label in labels.take(SEARCHED) {
        let keep = shelf.read(&label)?;
        if matches!(keep.occasion, Occasion::Restore | Occasion::Import) {
            continue;
        }
        // Only a file's last kept version counts, and only if it is no longer being worked on.
        let changes = &repo.status()?.changes;
        let mut paths: Vec<_> = keep
            .files
            .keys()
            .filter(|path| seen.insert((*path).clone()) && !changes.contains_key(path))
            .collect();
        if paths.is_empty() {
            continue;
        }
        let taken_in = changes_since(repo, &keep, &paths)?;
        paths.retain(|path| !taken_in.contains_key(path) && is_at_its_base(repo, &keep, path));
        if !paths.is_empty() {
            let paths = paths.into_iter().cloned().collect();
            return Ok(Some(Lost { label, keep, paths }));
        }
    }
    Ok(None)
}

/// A new file that git no longer lists may still be there, ignored. One that was moved is not lost.
fn is_at_its_base(repo: &Repo, keep: &Keep, path: &RepoPath) -> bool {
    matches!(keep.files[path].base, Base::Committed { .. })
        || repo.root.join(path.as_str()).symlink_metadata().is_err()
}

/// What the branches and the stashes have done to some paths since a keep was made.
fn changes_since(
    repo: &Repo,
    keep: &Keep,
    paths: &[&RepoPath],
) -> Result<BTreeMap<RepoPath, Vec<Step>>> {
    let mut steps = repo.steps_on_any_branch(keep.head.as_ref(), keep.at.timestamp(), paths)?;
    let mut stashes = repo.stashes()?;
    stashes.retain(|stash| stash.time >= keep.at.timestamp());
    if !stashes.is_empty() {
        for (path, step) in repo.stashed_changes(&stashes, paths)?.into_iter().flatten() {
            steps.entry(path).or_default().push(step);
        }
    }
    Ok(steps)
}

/// The paths whose kept version is in no commit of a branch and in no stash.
pub(crate) fn not_in_git(repo: &Repo, keep: &Keep, blobs: &Blobs) -> Result<BTreeSet<RepoPath>> {
    let steps = changes_since(repo, keep, &keep.files.keys().collect::<Vec<_>>())?;
    let mut paths = BTreeSet::new();
    for (path, file) in &keep.files {
        let id = match file.kind.digest() {
            Some(digest) if steps.contains_key(path) => repo.hash_bytes(&blobs[digest])?,
            _ => None,
        };
        let is_in_git = steps.get(path).into_iter().flatten().any(|step| match &step.new {
            Some(blob) => Some(&blob.id) == id.as_ref() && Some(blob.mode) == file.kind.git_mode(),
            None => file.kind == Kind::Absent,
        });
        if !is_in_git {
            paths.insert(path.clone());
        }
    }
    Ok(paths)
}
