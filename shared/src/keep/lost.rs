//! Finds the newest keep whose work has been wiped.

use std::collections::BTreeSet;

use super::fate::{Fate, fates};
use super::{Base, Keep, Label, Occasion, Shelf, files};
use crate::git::Repo;
use crate::model::{RepoPath, Result, Time};

/// How many of a worktree's latest keeps are searched.
const SEARCHED: usize = 30;
/// The start of the session that did the wiping, and that of the session which is told of it.
const STARTS: usize = 2;

/// Files that were uncommitted, and are now as if they had never been touched.
pub(crate) struct Lost {
    pub label: Label,
    pub kept_at: Time,
    pub paths: Vec<RepoPath>,
}

/// Of the keeps made after `since`, in milliseconds. New files in `discarded` are not missed.
pub(crate) fn lost(repo: &Repo, since: i64, discarded: &[RepoPath]) -> Result<Option<Lost>> {
    let shelf = Shelf::of(repo);
    let mut labels = shelf.labels()?;
    labels.retain(|label| label.is_this_worktrees && label.millis > since);
    let mut seen = BTreeSet::new();
    let mut starts = 0;
    for label in labels.into_iter().take(SEARCHED) {
        let mut keep = shelf.read(&label)?;
        if matches!(keep.occasion, Occasion::Restore | Occasion::Import) {
            continue;
        }
        // An agent replaces its own drafts all day, so only a file's last version counts, and
        // the version that the agent found when it began.
        let is_as_it_was_found = keep.occasion == Occasion::Start && starts < STARTS;
        starts += usize::from(is_as_it_was_found);
        keep.files.retain(|path, _| seen.insert(path.clone()) || is_as_it_was_found);
        let discarded = if is_as_it_was_found { &[] } else { discarded };
        drop_what_is_not_missed(repo, &mut keep, discarded);
        let mut fates = fates(repo, &keep, &shelf.blobs_of(&keep)?)?;
        fates.retain(|_, fate| *fate == Fate::Wiped);
        if !fates.is_empty() {
            return Ok(Some(Lost { label, kept_at: keep.at, paths: fates.into_keys().collect() }));
        }
    }
    Ok(None)
}

fn drop_what_is_not_missed(repo: &Repo, keep: &mut Keep, discarded: &[RepoPath]) {
    keep.files.retain(|path, file| match files::metadata(&repo.root, path) {
        Some(about) => file.stamp != Some(files::stamp(&about)),
        None => matches!(file.base, Base::Committed { .. }) || !discarded.contains(path),
    });
}
