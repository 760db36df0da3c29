//! Gives each branch's unmerged and unpushed commits to one of its rows.

use std::collections::BTreeSet;

use super::row::Row;
use crate::drift;
use crate::git::Repo;
use crate::history::Task;
use crate::model::{ObjectId, Result};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The rows are the latest first.
pub fn add_to(repo: &Repo, rows: &mut [Row]) -> Result<()> {
    let default = repo.default_branch()?;
    let has_changed_files = |row: &Row| row.tasks.iter().any(Task::has_changed_files);
    let mut seen = BTreeSet::new();
    for row in rows.iter_mut() {
        let Some(branch) = row.branch.clone() else { continue };
        // Everyone commits to the default branch, so there a question that was only asked does not stand for them.
        if (Some(branch.as_str()) != default || has_changed_files(row)) && !seen.contains(&branch) {
            row.tip = repo.local_tip(&branch)?.cloned();
            seen.insert(branch);
        }
    }
    let is_on_a_side = |row: &Row| default.is_some() && row.branch.as_deref() != default;
    let tips = |rows: &[Row], all: bool| {
        Vec::from_iter(
            rows.iter().filter(|row| all || is_on_a_side(row)).filter_map(|row| row.tip.clone()),
        )
    };
    let default_tips = repo.tips(default)?;
    let unpushed = repo.unpushed_commits(&Vec::from_iter(&tips(rows, true)))?;
    let unmerged = repo.commits_not_in(&Vec::from_iter(&tips(rows, false)), &default_tips)?;
    for row in rows {
        let Some(tip) = row.tip.clone() else { continue };
        row.unpushed = unpushed.behind(&tip).0.len();
        let (own, bases) = unmerged.behind(&tip);
        // With no commit of its own, it has either been merged or is as it was made.
        if own.is_empty() {
            row.is_merged = is_on_a_side(row)
                && row.branch.as_ref().is_some_and(|it| repo.has_been_committed_to(it));
            continue;
        }
        for default_tip in default_tips.iter().filter(|it| !bases.contains(it)) {
            row.is_merged = row.is_merged || has_the_changes(repo, default_tip, &tip, &bases)?;
        }
        row.is_unmerged = !row.is_merged;
    }
    Ok(())
}

/// Whether `default` has had all that a branch changed, as it has after a squash or a rebase.
fn has_the_changes(
    repo: &Repo,
    default: &ObjectId,
    tip: &ObjectId,
    bases: &[&ObjectId],
) -> Result<bool> {
    let base = match bases {
        [only] => Some((*only).clone()),
        _ => repo.merge_base(tip, std::slice::from_ref(default))?,
    };
    let mut changes = repo.changes(base.as_ref(), Some(tip))?;
    let present = repo.blobs_in(default, &Vec::from_iter(changes.keys()))?;
    if changes.is_empty()
        || changes.iter().any(|(path, step)| present.get(path) == step.old.as_ref())
    {
        return Ok(false);
    }
    changes.retain(|path, step| present.get(path) != step.new.as_ref());
    if changes.is_empty() {
        return Ok(true);
    }
    let steps =
        repo.steps_between(base.as_ref(), Some(default), &Vec::from_iter(changes.keys()))?;
    changes.retain(|path, change| {
        steps.get(path).into_iter().flatten().all(|step| step.new != change.new)
    });
    for (path, change) in &changes {
        let blobs = [change.old.as_ref(), change.new.as_ref(), present.get(path)];
        let texts = repo.read_blobs(
            &Vec::from_iter(blobs.iter().flatten().map(|blob| &blob.id)),
            MAX_FILE_BYTES,
        )?;
        match blobs
            .map(|blob| blob.map_or(Some(&[][..]), |it| texts.get(&it.id).map(Vec::as_slice)))
        {
            [Some(old), Some(new), Some(now)] if drift::has_whole_edit(old, new, now) => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}
