//! Whether the default branch has held all of a note's work, and has not reverted it.

use std::collections::{BTreeMap, BTreeSet};

use super::capture::{path_records, with_committed};
use super::lines::Texts;
use super::tree::{Version, WorkTree, after};
use crate::git::{Repo, Step};
use crate::model::{Content, ObjectId, PathRecord, Record, RepoPath, Result};

/// How many consecutive commits a change may be spread over, as after a rebase merge.
const MAX_SPAN: usize = 12;

pub(super) fn has_landed(repo: &Repo, record: &Record) -> Result<bool> {
    let (Some(base), Some(head)) = (&record.base, &record.head) else { return Ok(false) };
    let rest = record.rest.clone().unwrap_or_default();
    if !record.on_side_branch() || !record.paths.values().any(PathRecord::is_work) {
        return Ok(false);
    }
    let mut tips = repo.tips(record.default_branch.as_deref())?;
    tips.retain(|tip| !record.default_tips.contains(tip));
    if tips.is_empty()
        || !repo.has(base)?
        || (rest.committed + rest.dirty > 0 && !repo.has(head)?)
    {
        return Ok(false);
    }
    let mut work = if rest.committed > 0 {
        with_committed(repo, record, Some(base))?
    } else {
        record.paths.clone()
    };
    work.retain(|_, saved| saved.is_work());
    'tips: for tip in &tips {
        let mut work = work.clone();
        if rest.dirty > 0 {
            let Some(unlisted) = unlisted_work(repo, record, base, tip, &rest.digest)? else {
                continue;
            };
            work.extend(unlisted);
        }
        let merged = repo.is_ancestor(head, tip)?;
        let steps = repo.steps_between(base, tip, &work.keys().collect::<Vec<_>>())?;
        for (path, saved) in &work {
            let steps = steps.get(path).map_or(&[][..], Vec::as_slice);
            if !is_held(repo, path, saved, steps, merged && !saved.dirty)? {
                continue 'tips;
            }
        }
        return Ok(true);
    }
    Ok(false)
}

/// The uncommitted paths that the snapshot has only a digest of, if one of the default branch's
/// commits brought in exactly those, or all of its commits together did.
fn unlisted_work(
    repo: &Repo,
    record: &Record,
    base: &ObjectId,
    tip: &ObjectId,
    digest: &str,
) -> Result<Option<BTreeMap<RepoPath, PathRecord>>> {
    let committed = repo.changes(Some(base), record.head.as_ref())?;
    let is_unlisted = |(path, step): &(RepoPath, Step)| {
        !record.paths.contains_key(path)
            && committed.get(path).is_none_or(|own| own.new != step.new)
    };
    let steps = repo.steps_between(base, tip, &record.paths.keys().collect::<Vec<_>>())?;
    let commits: BTreeSet<_> =
        steps.values().flatten().filter_map(|step| step.commit.as_ref()).collect();
    let singly = commits.into_iter().take(MAX_SPAN).map(|commit| (repo.parent(commit), commit));
    for (from, to) in std::iter::once((Ok(Some(base.clone())), tip)).chain(singly) {
        let saved = after(repo.changes(from?.as_ref(), Some(to))?.into_iter().filter(is_unlisted));
        if WorkTree::new(repo).digest(saved.iter().map(|(path, version)| (path, &version.content)))
            == digest
        {
            return path_records(repo, Some(base), record.head.as_ref(), &saved).map(Some);
        }
    }
    Ok(None)
}

/// Replays the default branch's changes of one path. With `merged`, its commits are known to be
/// there, even if resolving a conflict changed their lines.
fn is_held(
    repo: &Repo,
    path: &RepoPath,
    saved: &PathRecord,
    steps: &[Step],
    merged: bool,
) -> Result<bool> {
    let versions: Vec<_> = (steps.first().map(|step| &step.old).into_iter())
        .chain(steps.iter().map(|step| &step.new))
        .map(|blob| Version::of(blob.as_ref()))
        .collect();
    let Some(latest) = versions.last() else { return Ok(false) };
    if latest.is(saved, repo)? {
        return Ok(true);
    }
    let texts = Texts::load(repo, versions.iter().filter(|_| saved.lines.is_some()))?;
    let same_lines = |old, new| saved.lines.is_some() && texts.change(old, new) == saved.lines;
    let mut held = None;
    for (index, (step, version)) in steps.iter().zip(&versions[1..]).enumerate() {
        let recent = || versions[..=index].iter().rev().take(MAX_SPAN);
        if held == Some(true) {
            let undone = saved.earlier.contains(&version.content)
                || recent().any(|old| same_lines(version, old));
            held = Some(!undone || was_renamed(repo, path, step.commit.as_ref(), version)?);
        } else if version.is(saved, repo)? || recent().any(|old| same_lines(old, version)) {
            held = Some(true);
        }
    }
    Ok(held.unwrap_or(merged && !saved.earlier.contains(&latest.content)))
}

fn was_renamed(
    repo: &Repo,
    path: &RepoPath,
    commit: Option<&ObjectId>,
    after: &Version,
) -> Result<bool> {
    match commit.filter(|_| after.content == Content::Absent) {
        Some(commit) => Ok(repo.renamed_to(commit, path)?.is_some()),
        None => Ok(false),
    }
}
