//! Takes a snapshot. It stays small whatever the size of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;

use super::foreign::{file_record, is_marked_sensitive};
use super::lines::Texts;
use super::records::{PathRecords, path_records};
use super::tree::{FileVersions, MAX_HASHED_BYTES, WorkTree, in_commit, on_disk};
use crate::git::{Change, Repo};
use crate::model::text::sha256;
use crate::model::{
    CommonKeys, Content, GitKeys, Record, RepoPath, Result, Snapshot, UnlistedPaths,
};

const MAX_PATHS: usize = 100;
/// How many uncommitted lines are sampled: in all, and of one path at the least and at the most.
const SAMPLED_LINES: usize = 400;
const SAMPLE_OF_A_PATH: RangeInclusive<usize> = 4..=40;

pub fn outside_git(root: &Path, relevant: &[RepoPath]) -> Snapshot {
    Snapshot { common: Some(common(root, relevant, None, &BTreeSet::new())), record: None }
}

pub(super) fn capture(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Snapshot> {
    let record = record(tree, relevant)?;
    let keys = git_keys(tree.repo, &record)?;
    let common =
        common(&tree.repo.root, relevant, Some(keys), &tracked_paths(tree, &record, relevant)?);
    Ok(Snapshot { common: Some(common), record: Some(record) })
}

/// Those of `paths` that are in git's index.
fn tracked_paths<'p>(
    tree: &WorkTree,
    record: &Record,
    paths: &'p [RepoPath],
) -> Result<BTreeSet<&'p RepoPath>> {
    let changes = &tree.status()?.changes;
    let committed =
        in_commit(tree.repo, record.head.as_ref(), &Vec::from_iter(record.paths.keys()))?;
    let mut tracked = BTreeSet::new();
    for path in paths {
        let is_tracked = match changes.get(path) {
            Some(change) => change.in_index.is_some(),
            None => committed.get(path).is_some_and(|version| version.content != Content::Absent),
        };
        if is_tracked {
            tracked.insert(path);
        }
    }
    Ok(tracked)
}

/// The part of a snapshot that other tools write and read too.
fn common(
    root: &Path,
    relevant: &[RepoPath],
    git: Option<GitKeys>,
    tracked: &BTreeSet<&RepoPath>,
) -> CommonKeys {
    let root_name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let remote = git.as_ref().and_then(|git| git.remote.clone());
    let mut relevant_files = BTreeMap::new();
    for path in relevant.iter().take(MAX_PATHS) {
        relevant_files.insert(path.clone(), file_record(root, path, tracked.contains(path)));
    }
    CommonKeys {
        project_identity: remote.unwrap_or_else(|| format!("local:{root_name}")),
        root_name,
        relevant_files,
        git,
    }
}

fn git_keys(repo: &Repo, record: &Record) -> Result<GitKeys> {
    let mut status = repo.status_lines()?;
    // If not all fit, the paths that the snapshot watches come first.
    status.sort_by_cached_key(|line| {
        !line.path.parse().is_ok_and(|path| record.paths.contains_key(&path))
    });
    status.truncate(MAX_PATHS);
    status.sort_by(|a, b| a.path.cmp(&b.path));
    let mut sensitive_paths = Vec::new();
    for line in &status {
        if line.path.parse::<RepoPath>().is_ok_and(|path| is_marked_sensitive(&path)) {
            sensitive_paths.push(line.path.clone());
        }
    }
    // Git would read and compress all of a huge file, only for the patch to be hashed.
    let mut changes = repo.status()?.changes.iter();
    let has_a_huge_change =
        changes.any(|(path, change)| !change.is_new() && is_huge(repo, path, change));
    let dirty_patch_sha256 = match &record.head {
        _ if has_a_huge_change => None,
        Some(head) => Some(sha256(&repo.patch(head, None, &[])?)),
        None => Some(sha256(b"")),
    };
    Ok(GitKeys {
        remote: record.remote.clone(),
        branch: record.branch.clone(),
        head: record.head.clone(),
        dirty_patch_sha256,
        sensitive_paths,
        status,
    })
}

/// Whether a changed file is over the limit for hashing, or was before it was deleted.
pub fn is_huge(repo: &Repo, path: &RepoPath, change: &Change) -> bool {
    let size = match (on_disk(&repo.root, path), &change.in_head) {
        (Some((_, about)), _) => Some(about.len()),
        // If git cannot say, it will fail to make the patch too, and that is reported.
        (None, Some(blob)) => repo.size_of(&blob.id).unwrap_or(None),
        (None, None) => None,
    };
    size > Some(MAX_HASHED_BYTES)
}

/// A record of where HEAD stands, with no paths yet.
fn position(tree: &WorkTree) -> Result<Record> {
    let repo = tree.repo;
    let default_branch = repo.default_branch()?;
    let default_tips = repo.tips(default_branch)?;
    let branch = repo.branch();
    // On the default branch, the branch's own commits are the unpushed ones.
    let upstream = match default_branch {
        Some(default) if branch.as_deref() == Some(default) => {
            Vec::from_iter(repo.origin_tip(default)?)
        }
        _ => default_tips.clone(),
    };
    let head = tree.status()?.head.clone();
    let base = match &head {
        Some(head) => Some(repo.merge_base(head, &upstream)?.unwrap_or(head.clone())),
        None => None,
    };
    Ok(Record {
        v: Record::VERSION,
        branch,
        head,
        base,
        default_branch: default_branch.map(Into::into),
        default_tips,
        operation: repo.operation()?,
        worktree: repo.detached_worktree(),
        ..Record::default()
    })
}

fn describe(tree: &WorkTree, position: &Record, paths: &[&RepoPath]) -> Result<PathRecords> {
    let (repo, head) = (tree.repo, position.head.as_ref());
    let here = tree.versions(paths)?;
    let mut records = path_records(repo, position.base.as_ref(), head, &here)?;
    let at_head = in_commit(repo, head, paths)?;
    for (path, record) in &mut records {
        record.dirty = at_head.get(path).is_some_and(|version| version.content != record.content);
    }
    sample_uncommitted_lines(repo, &mut records, &at_head, &here)?;
    Ok(records)
}

/// A record of the first `MAX_PATHS` of these files, and of nothing else.
pub fn of_files(tree: &WorkTree, files: &[RepoPath]) -> Result<Record> {
    let mut record = position(tree)?;
    record.paths = describe(tree, &record, &Vec::from_iter(files.iter().take(MAX_PATHS)))?;
    for saved in record.paths.values_mut() {
        saved.relevant = true;
    }
    Ok(record)
}

/// Our own part of a snapshot. It names at most `MAX_PATHS` paths, and sums up the rest.
fn record(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Record> {
    let repo = tree.repo;
    let position = position(tree)?;
    let status = tree.status()?;
    let head = status.head.as_ref();
    let (folders, relevant): (Vec<_>, Vec<_>) = relevant
        .iter()
        .filter(|path| !path.is_handoff_file())
        .partition(|path| is_folder(repo, path));
    let dirty = tree.delta(head, true)?;
    let committed = repo.changes(position.base.as_ref(), head)?;
    let (new, edited): (Vec<_>, Vec<_>) = dirty
        .keys()
        .partition(|path| status.changes.get(path).is_some_and(|change| change.is_new()));
    let mut listed = BTreeSet::new();
    for path in relevant.iter().copied().chain(edited).chain(new).chain(committed.keys()) {
        if listed.len() < MAX_PATHS {
            listed.insert(path);
        }
    }

    let mut records = describe(tree, &position, &Vec::from_iter(listed.iter().copied()))?;
    for (path, record) in &mut records {
        record.relevant =
            relevant.contains(&path) || folders.iter().any(|folder| path.is_under(folder.as_str()));
    }
    let unlisted_dirty: Vec<_> = dirty.iter().filter(|(path, _)| !listed.contains(path)).collect();
    let rest = UnlistedPaths {
        relevant: relevant.iter().filter(|path| !listed.contains(**path)).count(),
        committed: committed.keys().filter(|path| !listed.contains(path)).count(),
        dirty: unlisted_dirty.len(),
        digest: tree.digest(unlisted_dirty)?,
    };
    Ok(Record {
        remote: repo.origin()?.map(Into::into),
        paths: records,
        folders: folders.into_iter().take(MAX_PATHS).cloned().collect(),
        rest: Some(rest).filter(|rest| rest.relevant + rest.committed + rest.dirty > 0),
        bulk: status.bulk.clone(),
        ..position
    })
}

/// A submodule is one path, and not a folder of the project's.
fn is_folder(repo: &Repo, path: &RepoPath) -> bool {
    on_disk(&repo.root, path)
        .is_some_and(|(file, about)| about.is_dir() && repo.other(&file).is_none())
}

/// An uncommitted version may never reach git, so the snapshot must be able to recognise it.
fn sample_uncommitted_lines(
    repo: &Repo,
    records: &mut PathRecords,
    at_head: &FileVersions,
    here: &FileVersions,
) -> Result<()> {
    let mut dirty = Vec::new();
    for (path, record) in records {
        if record.dirty && !repo.is_private(path)? {
            dirty.push((path, record));
        }
    }
    let texts =
        Texts::load(repo, dirty.iter().flat_map(|(path, _)| [&at_head[*path], &here[*path]]))?;
    let share = SAMPLED_LINES / dirty.len().max(1);
    let limit = share.clamp(*SAMPLE_OF_A_PATH.start(), *SAMPLE_OF_A_PATH.end());
    for (path, record) in dirty {
        if let (Some(old), Some(new)) = (texts.lines(&at_head[path]), texts.lines(&here[path])) {
            record.uncommitted =
                Some(old.edit_to(&new).sample(limit)).filter(|edit| edit.size() > 0);
        }
    }
    Ok(())
}
