//! Names what happened to a path whose saved content is not here.

use super::fate::{Fate, Fates};
use super::records::PathRecords;
use super::tree::{FileVersion, WorkTree};
use crate::git::Step;
use crate::model::{Content, ObjectId, PathRecord, Record, Result};

/// How many removals are checked for being renames, which takes a git call for each.
const RENAMES_SOUGHT: usize = 10;

pub(super) fn losses(
    tree: &WorkTree,
    record: &Record,
    own_base: Option<&ObjectId>,
    sought: &PathRecords,
) -> Result<Fates> {
    let repo = tree.repo;
    let paths: Vec<_> = sought.keys().collect();
    let here = tree.versions(&paths)?;
    let head = tree.status()?.head.as_ref();
    // The snapshot lists only the latest few of a path's earlier versions.
    let own_steps = repo.steps_between(own_base, record.head.as_ref(), &paths)?;

    let mut fates = Fates::new();
    for (path, saved) in sought {
        let now = &here[path].content;
        let fate = match now {
            Content::Absent => Fate::Absent,
            _ if was_earlier(now, saved, own_steps.get(path)) => Fate::Reverted,
            _ => Fate::Changed,
        };
        fates.insert(path.clone(), fate);
    }
    let lost: Vec<_> = paths.into_iter().filter(|path| fates[*path] != Fate::Changed).collect();
    let Some(saved_head) = &record.head else { return Ok(fates) };
    if lost.is_empty() || !repo.has(saved_head)? {
        return Ok(fates);
    }

    let later_steps = repo.steps_between(Some(saved_head), head, &lost)?;
    let since = tree.delta(Some(saved_head), true)?;
    for (index, path) in lost.into_iter().enumerate() {
        let now = &here[path].content;
        let last_step = later_steps.get(path).and_then(|steps| steps.last());
        let by_commit = last_step
            .filter(|step| FileVersion::after(step).content == *now)
            .and_then(|step| step.commit.clone());
        let fate = match (by_commit, now) {
            (Some(commit), Content::Absent) if index < RENAMES_SOUGHT => {
                match repo.renamed_to(&commit, path)? {
                    Some(to) => Fate::RenamedBy(commit, to),
                    None => Fate::RemovedBy(commit),
                }
            }
            (Some(commit), Content::Absent) => Fate::RemovedBy(commit),
            (Some(commit), _) => Fate::UndoneBy(commit),
            (None, Content::Absent) => {
                let copy = since.iter().find(|(other, content)| {
                    **content == sought[path].content && !record.paths.contains_key(*other)
                });
                copy.map_or(Fate::Absent, |(other, _)| Fate::Moved(other.clone()))
            }
            (None, _) => Fate::Reverted,
        };
        fates.insert(path.clone(), fate);
    }
    Ok(fates)
}

fn was_earlier(content: &Content, saved: &PathRecord, steps: Option<&Vec<Step>>) -> bool {
    let mut replaced = steps.into_iter().flatten().map(|step| FileVersion::of(step.old.as_ref()));
    saved.earlier.contains(content) || replaced.any(|old| old.content == *content)
}
