//! Takes a snapshot. It stays small whatever the size of the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::foreign::file_record;
use super::landed::has_landed;
use super::lines::Texts;
use super::tree::{Version, Versions, WorkTree, after, in_commit, on_disk, sha256};
use crate::git::Repo;
use crate::model::{
    Common, Content, GitKeys, ObjectId, PathRecord, Record, RepoPath, Rest, Result, Snapshot,
};

const MAX_PATHS: usize = 100;
/// The base, and this many of the latest versions after it.
const MAX_EARLIER: usize = 4;

pub(crate) fn outside_git(root: &Path, relevant: &[RepoPath]) -> Snapshot {
    Snapshot { common: Some(common(root, relevant, None, |_| false)), record: None }
}

pub(crate) fn capture(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Snapshot> {
    let mut record = record(tree, relevant)?;
    // The tips say that nothing had landed by then, so work that already has must not name them.
    let tips = std::mem::take(&mut record.default_tips);
    if !has_landed(tree.repo, &record)? {
        record.default_tips = tips;
    }
    let keys = git_keys(tree.repo, &record)?;
    let changes = &tree.status()?.changes;
    let committed =
        in_commit(tree.repo, record.head.as_ref(), &record.paths.keys().collect::<Vec<_>>())?;
    let tracked = |path: &RepoPath| match changes.get(path) {
        Some(change) => change.in_index.is_some(),
        None => committed.get(path).is_some_and(|version| version.content != Content::Absent),
    };
    Ok(Snapshot {
        common: Some(common(&tree.repo.root, relevant, Some(keys), tracked)),
        record: Some(record),
    })
}

fn common(
    root: &Path,
    relevant: &[RepoPath],
    git: Option<GitKeys>,
    tracked: impl Fn(&RepoPath) -> bool,
) -> Common {
    let root_name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let remote = git.as_ref().and_then(|git| git.remote.clone());
    let file = |path: &RepoPath| (path.clone(), file_record(root, path, tracked(path)));
    Common {
        project_identity: remote.unwrap_or_else(|| format!("local:{root_name}")),
        root_name,
        relevant_files: relevant.iter().take(MAX_PATHS).map(file).collect(),
        git,
    }
}

fn git_keys(repo: &Repo, record: &Record) -> Result<GitKeys> {
    let mut status = repo.status_lines()?;
    let path_of = |text: &str| text.parse::<RepoPath>().ok();
    status.sort_by_cached_key(|line| {
        !path_of(&line.path).is_some_and(|p| record.paths.contains_key(&p))
    });
    status.truncate(MAX_PATHS);
    status.sort_by(|a, b| a.path.cmp(&b.path));
    let is_sensitive = |path: &String| path_of(path).is_some_and(|path| path.is_sensitive());
    let patch = record.head.as_ref().map(|head| repo.patch(head, None, &[])).transpose()?;
    Ok(GitKeys {
        remote: record.remote.clone(),
        branch: record.branch.clone(),
        head: record.head.clone(),
        dirty_patch_sha256: Some(sha256(&patch.unwrap_or_default())),
        sensitive_paths: status.iter().map(|line| line.path.clone()).filter(is_sensitive).collect(),
        status,
    })
}

fn record(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Record> {
    let repo = tree.repo;
    let status = tree.status()?;
    let head = status.head.as_ref();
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
    let base =
        head.map(|head| repo.merge_base(head, &upstream)).transpose()?.flatten().or(head.cloned());

    let is_folder = |path: &&RepoPath| {
        on_disk(&repo.root, path)
            .is_some_and(|(file, about)| about.is_dir() && repo.other(&file).is_none())
    };
    let (folders, relevant): (Vec<_>, Vec<_>) =
        relevant.iter().filter(|p| !p.is_handoff_file()).partition(is_folder);
    let dirty = tree.delta(head, true)?;
    let committed = repo.changes(base.as_ref(), head)?;
    let (new, edited): (Vec<_>, Vec<_>) = dirty
        .keys()
        .partition(|path| status.changes.get(path).is_some_and(|change| change.is_new()));
    let mut listed = BTreeSet::new();
    for path in relevant.iter().copied().chain(edited).chain(new).chain(committed.keys()) {
        if listed.len() < MAX_PATHS {
            listed.insert(path);
        }
    }

    let paths: Vec<_> = listed.iter().copied().collect();
    let mut records = path_records(repo, base.as_ref(), head, &tree.versions(&paths)?)?;
    let at_head = in_commit(repo, head, &paths)?;
    for (path, record) in &mut records {
        record.relevant =
            relevant.contains(&path) || folders.iter().any(|folder| path.is_under(folder.as_str()));
        record.dirty = at_head.get(path).is_some_and(|version| version.content != record.content);
    }
    let unlisted_dirty = || dirty.iter().filter(|(path, _)| !listed.contains(path));
    let rest = Rest {
        relevant: relevant.iter().filter(|path| !listed.contains(**path)).count(),
        committed: committed.keys().filter(|path| !listed.contains(path)).count(),
        dirty: unlisted_dirty().count(),
        digest: tree.digest(unlisted_dirty()),
    };
    Ok(Record {
        v: Record::VERSION,
        remote: repo.origin()?.map(Into::into),
        branch,
        head: head.cloned(),
        base,
        default_branch: default_branch.map(Into::into),
        default_tips,
        operation: repo.operation()?,
        paths: records,
        folders: folders.into_iter().take(MAX_PATHS).cloned().collect(),
        rest: Some(rest).filter(|rest| rest.relevant + rest.committed + rest.dirty > 0),
        checks: Vec::new(),
    })
}

/// Describes each of `saved` against the commits from `base` to `head`.
pub(super) fn path_records(
    repo: &Repo,
    base: Option<&ObjectId>,
    head: Option<&ObjectId>,
    saved: &Versions,
) -> Result<BTreeMap<RepoPath, PathRecord>> {
    let paths: Vec<_> = saved.keys().collect();
    let at_base = in_commit(repo, base, &paths)?;
    let steps = match base.zip(head).filter(|(base, head)| base != head) {
        Some((base, head)) => repo.steps_between(base, head, &paths)?,
        None => BTreeMap::new(),
    };
    let changed =
        || saved.values().zip(at_base.values()).filter(|(new, old)| new.content != old.content);
    let texts = Texts::load(repo, changed().flat_map(|(new, old)| [new, old]))?;
    let describe = |((path, version), old): ((&RepoPath, &Version), &Version)| {
        let between = steps
            .get(path)
            .into_iter()
            .flatten()
            .map(|step| Version::of(step.new.as_ref()).content);
        let mut earlier: Vec<_> = between.filter(|content| *content != version.content).collect();
        earlier.drain(..earlier.len().saturating_sub(MAX_EARLIER));
        let unchanged = old.content == version.content;
        if !(unchanged && earlier.is_empty()) {
            earlier.insert(0, old.content.clone());
        }
        let lines =
            (!unchanged && !path.is_sensitive()).then(|| texts.change(old, version)).flatten();
        (
            path.clone(),
            PathRecord {
                content: version.content.clone(),
                earlier,
                lines,
                ..PathRecord::default()
            },
        )
    };
    Ok(saved.iter().zip(at_base.values()).map(describe).collect())
}

/// The recorded paths, and those that the commits after `base` changed but that were not listed.
pub(super) fn with_committed(
    repo: &Repo,
    record: &Record,
    base: Option<&ObjectId>,
) -> Result<BTreeMap<RepoPath, PathRecord>> {
    let changes = repo.changes(base, record.head.as_ref())?;
    let unlisted = changes.into_iter().filter(|(path, _)| !record.paths.contains_key(path));
    let saved = after(unlisted);
    let mut paths = path_records(repo, base, record.head.as_ref(), &saved)?;
    paths.extend(record.paths.clone());
    Ok(paths)
}
