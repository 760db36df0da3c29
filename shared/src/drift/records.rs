//! Describes a path's content against the commits that led to it.

use std::collections::BTreeMap;

use super::lines::Texts;
use super::tree::{FileVersion, FileVersions, after, in_commit};
use crate::git::Repo;
use crate::model::{Content, ObjectId, PathRecord, Record, RepoPath, Result};

/// The base, and this many of the latest versions after it.
const MAX_EARLIER: usize = 4;

pub(super) type PathRecords = BTreeMap<RepoPath, PathRecord>;

/// Describes each of `saved` against the commits from `base` to `head`.
pub(super) fn path_records(
    repo: &Repo,
    base: Option<&ObjectId>,
    head: Option<&ObjectId>,
    saved: &FileVersions,
) -> Result<PathRecords> {
    let paths: Vec<_> = saved.keys().collect();
    let at_base = in_commit(repo, base, &paths)?;
    let steps = repo.steps_between(base, head, &paths)?;
    let mut changed = Vec::new();
    for (path, version) in saved {
        if version.content != at_base[path].content {
            changed.extend([version, &at_base[path]]);
        }
    }
    let texts = Texts::load(repo, changed)?;

    let mut records = PathRecords::new();
    for (path, version) in saved {
        let old = &at_base[path];
        let mut record = PathRecord { content: version.content.clone(), ..PathRecord::default() };
        for step in steps.get(path).into_iter().flatten() {
            let between = FileVersion::after(step).content;
            if between != version.content {
                record.earlier.push(between);
            }
        }
        record.earlier.drain(..record.earlier.len().saturating_sub(MAX_EARLIER));
        let is_changed = old.content != version.content;
        if is_changed || !record.earlier.is_empty() {
            record.earlier.insert(0, old.content.clone());
        }
        if is_changed && !repo.is_private(path)? {
            record.lines = texts.change(old, version);
            // For a committed version, git has what is needed to work this out again.
            let last_step = steps.get(path).and_then(|steps| steps.last());
            let is_committed =
                last_step.is_some_and(|step| FileVersion::after(step).content == version.content);
            if !is_committed && old.content != Content::Absent {
                record.shift = texts.shift(old, version);
            }
        }
        records.insert(path.clone(), record);
    }
    Ok(records)
}

/// The recorded paths, and those that the commits after `base` changed but that were not listed.
pub(super) fn with_committed(
    repo: &Repo,
    record: &Record,
    base: Option<&ObjectId>,
) -> Result<PathRecords> {
    let mut unlisted = repo.changes(base, record.head.as_ref())?;
    unlisted.retain(|path, _| !record.paths.contains_key(path));
    let mut paths = path_records(repo, base, record.head.as_ref(), &after(unlisted))?;
    paths.extend(record.paths.clone());
    Ok(paths)
}
