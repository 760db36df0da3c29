//! Whether the default branch has held all of a note's work, and has not reverted it.

use std::collections::BTreeSet;

use super::arrival::{Landing, arrival};
use super::built_upon::Foundation;
use super::last_tip::{Journalled, last_tips};
use super::records::{PathRecords, path_records, with_committed};
use super::tree::{Hashes, WorkTree, after, in_commit};
use crate::git::Repo;
use crate::model::{ObjectId, PathRecord, Record, Result};

/// How many of the default branch's commits are tried as the one that brought in unlisted paths.
const MAX_CANDIDATES: usize = 12;

pub(super) fn landing(repo: &Repo, record: &Record, journalled: &Journalled) -> Result<Landing> {
    let is_as_it_was = |default: &String| repo.has_only_these_tips(default, &record.default_tips);
    if !record.on_side_branch() || record.default_branch.as_ref().is_some_and(is_as_it_was) {
        return Ok(Landing::NotYet);
    }
    let mut defaults = repo.tips(record.default_branch.as_deref())?;
    defaults.retain(|tip| !record.default_tips.contains(tip));
    landing_at(repo, record, &defaults, journalled)
}

/// `defaults` are commits of the default branch.
pub(super) fn landing_at(
    repo: &Repo,
    record: &Record,
    defaults: &[ObjectId],
    journalled: &Journalled,
) -> Result<Landing> {
    let (Some(base), Some(head)) = (&record.base, &record.head) else { return Ok(Landing::NotYet) };
    if defaults.is_empty() || !repo.has(base)? {
        return Ok(Landing::NotYet);
    }

    let last = last_tips(repo, record, head, journalled)?;
    let mut later_tips = Vec::new();
    for tip in &last.commits {
        if tip != head && holds_the_work(repo, record, tip)? {
            later_tips.push(tip);
        }
    }
    let mut best = Landing::NotYet;
    for default in defaults {
        let mut outcomes = Vec::new();
        for tip in &later_tips {
            outcomes.push(tip_landing(repo, record, base, tip, default)?);
        }
        // A branch that goes on is not finished. One that is gone may have ended in a stray commit.
        if later_tips.is_empty() || !last.branch_exists {
            outcomes.push(saved_landing(repo, record, base, head, default)?);
        }
        for outcome in outcomes {
            match outcome {
                Landing::NotYet => {}
                // The local branch may lag behind a revert on the remote, or the other way round.
                Landing::Reverted(_) => return Ok(outcome),
                Landing::Landed => {
                    best = outcome;
                    break;
                }
            }
        }
    }
    Ok(best)
}

fn holds_the_work(repo: &Repo, record: &Record, tip: &ObjectId) -> Result<bool> {
    // Uncommitted paths that the snapshot has only a digest of cannot be followed one by one.
    if record.rest.as_ref().is_some_and(|rest| rest.dirty > 0) {
        return Ok(false);
    }
    let mut work = record.paths.clone();
    work.retain(|_, saved| saved.is_work());
    let at_tip = in_commit(repo, Some(tip), &work.keys().collect::<Vec<_>>())?;
    Foundation::of(repo, record, &work, Some(tip))?.is_held_at(&at_tip)
}

/// What became of all that the branch had changed by `tip`.
fn tip_landing(
    repo: &Repo,
    record: &Record,
    saved_base: &ObjectId,
    tip: &ObjectId,
    default: &ObjectId,
) -> Result<Landing> {
    let fork = repo.fork_point(tip, default)?;
    let base = fork.as_ref().unwrap_or(saved_base);
    let mut changes = repo.changes(Some(base), Some(tip))?;
    // After a fast-forward, the branch's commits cannot be told from those it only caught up with.
    if fork.is_none() {
        changes.retain(|path, _| record.paths.get(path).is_some_and(PathRecord::is_work));
    }
    let work = path_records(repo, Some(base), Some(tip), &after(changes))?;
    arrival(repo, &work, base, tip, default)
}

/// What became of the work just as the note saved it.
fn saved_landing(
    repo: &Repo,
    record: &Record,
    base: &ObjectId,
    head: &ObjectId,
    default: &ObjectId,
) -> Result<Landing> {
    let rest = record.rest.clone().unwrap_or_default();
    if rest.committed + rest.dirty > 0 && !repo.has(head)? {
        return Ok(Landing::NotYet);
    }
    let mut work = match rest.committed {
        0 => record.paths.clone(),
        _ => with_committed(repo, record, Some(base))?,
    };
    work.retain(|_, saved| saved.is_work());
    if rest.dirty > 0 {
        match unlisted_work(repo, record, base, default, &rest.digest)? {
            Some(unlisted) => work.extend(unlisted),
            None => return Ok(Landing::NotYet),
        }
    }
    arrival(repo, &work, base, head, default)
}

/// The uncommitted paths that the snapshot has only a digest of, if one of the default branch's
/// commits brought in exactly those, or all of its commits together did.
fn unlisted_work(
    repo: &Repo,
    record: &Record,
    base: &ObjectId,
    default: &ObjectId,
    digest: &str,
) -> Result<Option<PathRecords>> {
    let committed = repo.changes(Some(base), record.head.as_ref())?;
    let steps =
        repo.steps_between(Some(base), Some(default), &record.paths.keys().collect::<Vec<_>>())?;
    let commits: BTreeSet<_> =
        steps.values().flatten().filter_map(|step| step.commit.as_ref()).collect();
    let mut ranges = vec![(Some(base.clone()), default)];
    for commit in commits.into_iter().take(MAX_CANDIDATES) {
        ranges.push((repo.parent(commit)?, commit));
    }
    for (from, to) in ranges {
        let mut changes = repo.changes(from.as_ref(), Some(to))?;
        changes.retain(|path, step| {
            !record.paths.contains_key(path)
                && committed.get(path).is_none_or(|own| own.new != step.new)
        });
        let saved = after(changes);
        let contents = saved.iter().map(|(path, version)| (path, &version.content));
        if WorkTree::new(repo, &Hashes::default()).digest(contents)? == digest {
            return path_records(repo, Some(base), record.head.as_ref(), &saved).map(Some);
        }
    }
    Ok(None)
}
