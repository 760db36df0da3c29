//! Looks at the paths that a snapshot does not watch singly.

use std::collections::{BTreeMap, BTreeSet};

use super::position::{Ancestry, NAMED};
use super::tree::{WorkTree, on_disk};
use crate::git::Change;
use crate::model::Classification::{Drifted, Unverifiable};
use crate::model::text::{count, some_of};
use crate::model::{Content, Record, RepoPath, Result, UnlistedPaths, Verdict, Work};

type Changes = BTreeMap<RepoPath, Content>;

/// The tracked files that have uncommitted changes now, and had none at the save.
pub(super) fn edits(tree: &WorkTree, record: &Record) -> Result<Vec<RepoPath>> {
    let has_a_digest = record.rest.as_ref().is_some_and(|rest| rest.dirty > 0);
    let mut edited = tree.delta(tree.status()?.head.as_ref(), false)?;
    // With a digest in place of names, an unlisted path may be one that the note does know.
    edited.retain(|path, _| {
        record.paths.get(path).map_or(!has_a_digest, |saved| !saved.dirty && !saved.relevant)
    });
    Ok(edited.into_keys().collect())
}

/// A verdict on those paths alone, and the files of relevant folders that have changed.
pub(super) fn compare(
    tree: &WorkTree,
    record: &Record,
    ancestry: Ancestry,
    edited: &[RepoPath],
) -> Result<(Verdict, Vec<RepoPath>)> {
    let mut verdict = Verdict::exact();
    let rest = record.rest.clone().unwrap_or_default();
    report_edits(edited.iter().collect(), &mut verdict);
    if ancestry == Ancestry::Unknown && rest.dirty + rest.committed > 0 {
        verdict.work = Work::Unknown;
    }
    if ancestry == Ancestry::Unknown || (record.rest.is_none() && record.folders.is_empty()) {
        return Ok((verdict, Vec::new()));
    }

    let mut since = tree.delta(record.head.as_ref(), rest.dirty > 0)?;
    since.retain(|path, _| !record.paths.contains_key(path));
    let Some(since) = without_recorded(tree, since, &rest)? else {
        let files = count(rest.dirty, "more uncommitted file");
        verdict.add(Unverifiable, format!("the note has only a digest of {files}, and it no longer matches; check `git status`"));
        return Ok((Verdict { work: Work::Unknown, ..verdict }, Vec::new()));
    };
    if rest.dirty > 0 {
        let status = &tree.status()?.changes;
        report_edits(since.keys().filter(|path| status.contains_key(path)).collect(), &mut verdict);
    }
    let mut relevant: Vec<_> = since.keys().cloned().collect();
    relevant.retain(|path| record.folders.iter().any(|folder| path.is_under(folder.as_str())));
    if !relevant.is_empty() {
        verdict
            .add(Drifted, format!("changed in a relevant folder: {}", some_of(&relevant, NAMED)));
    } else if rest.relevant > 0 && !since.is_empty() {
        let files = count(rest.relevant, "relevant file");
        verdict
            .add(Unverifiable, format!("{files} did not fit in the snapshot and may have changed"));
    }
    Ok((verdict, relevant))
}

fn report_edits(paths: Vec<&RepoPath>, verdict: &mut Verdict) {
    if !paths.is_empty() {
        let paths = some_of(paths, NAMED);
        verdict.add(Drifted, format!("uncommitted changes that the note does not know: {paths}; `git diff HEAD` shows them"));
    }
}

/// What is left of `changes` without those that the digest stands for, or `None` if it matches
/// none. They may have been committed since, or joined by new files or by other commits.
fn without_recorded(
    tree: &WorkTree,
    mut changes: Changes,
    rest: &UnlistedPaths,
) -> Result<Option<Changes>> {
    if rest.dirty == 0 {
        return Ok(Some(changes));
    }
    let status = &tree.status()?.changes;
    let (new, known_to_git): (BTreeSet<_>, BTreeSet<_>) =
        changes.keys().cloned().partition(|path| status.get(path).is_some_and(Change::is_new));
    let dirty: BTreeSet<_> =
        changes.keys().filter(|path| status.contains_key(path)).cloned().collect();
    let edited = &dirty & &known_to_git;
    // Each is a guess at the files that were uncommitted at the save. The digest confirms it.
    for guess in [oldest(tree, &changes, rest.dirty), known_to_git, dirty, edited] {
        if tree.digest(changes.iter().filter(|(path, _)| guess.contains(path)))? == rest.digest {
            changes.retain(|path, _| !guess.contains(path) && !new.contains(path));
            return Ok(Some(changes));
        }
    }
    Ok(None)
}

/// The `count` paths that were last changed the longest ago.
fn oldest(tree: &WorkTree, changes: &Changes, count: usize) -> BTreeSet<RepoPath> {
    let mut by_age: Vec<_> = changes.keys().cloned().collect();
    by_age.sort_by_cached_key(|path| {
        on_disk(&tree.repo.root, path).and_then(|(_, about)| about.modified().ok())
    });
    by_age.into_iter().take(count).collect()
}
