//! What has become of each file of a keep. Work is rarely committed exactly as it was kept, so a
//! file is followed by the lines that it added.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{self, MAX_FILE_BYTES};
use super::{Base, Blobs, Keep, KeptFile, Kind};
use crate::git::{Repo, Step};
use crate::model::{ObjectId, RepoPath, Result};

/// How many of a file's later commits are read.
const COMMITS_READ: usize = 20;
/// Fewer added lines than this vanish in the course of ordinary editing.
const TELLING_LINES: usize = 3;

/// From the safest to the most surely lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    /// It is in a file, a commit or a stash, perhaps under another name or reworked.
    Safe,
    /// Most of it is in the file, which is still being edited.
    Outgrown,
    /// It is gone, but the file has other edits that may be meant to replace it. Or it was a deletion.
    Replaced,
    /// The file is as if the work had never been done.
    Wiped,
}

/// The fate of each file that is not safe.
pub(crate) fn fates(repo: &Repo, keep: &Keep, blobs: &Blobs) -> Result<BTreeMap<RepoPath, Fate>> {
    let mut fates = BTreeMap::new();
    let mut differing = Vec::new();
    for (path, file) in &keep.files {
        if files::metadata(&repo.root, path).is_some_and(|about| about.len() > MAX_FILE_BYTES) {
            fates.insert(path.clone(), Fate::Outgrown);
            continue;
        }
        let (kind, bytes) = files::read(&repo.root, path)?;
        if !kind.is_like(&file.kind) {
            differing.push((path, file, kind, bytes));
        }
    }
    if differing.is_empty() {
        return Ok(fates);
    }
    let paths: Vec<_> = differing.iter().map(|(path, ..)| *path).collect();
    let later = changes_since(repo, keep, &paths)?;
    let mut ids: Vec<_> = differing.iter().filter_map(|(_, file, ..)| base_id(file)).collect();
    ids.extend(later.values().flat_map(|steps| versions_in(steps)));
    let objects = repo.read_blobs(&ids, MAX_FILE_BYTES)?;

    for (path, file, kind, bytes) in &differing {
        let steps = later.get(*path).map_or(&[][..], Vec::as_slice);
        let versions = Versions {
            base: base_id(file).and_then(|id| objects.get(id)).map_or(&[], Vec::as_slice),
            kept: file.kind.digest().map(|digest| blobs[digest].as_slice()),
            now: bytes,
            is_untouched: match file.base {
                Base::Committed { .. } => !repo.status()?.changes.contains_key(*path),
                Base::Kept(_) => *kind == Kind::Absent,
            },
            has_later_commits: !steps.is_empty(),
            committed: versions_in(steps)
                .filter_map(|id| objects.get(id))
                .map(Vec::as_slice)
                .collect(),
        };
        fates.insert((*path).clone(), versions.fate());
    }
    fates.retain(|_, fate| *fate != Fate::Safe);
    for path in found_elsewhere(repo, keep, blobs, &fates)? {
        fates.remove(&path);
    }
    Ok(fates)
}

fn base_id(file: &KeptFile) -> Option<&ObjectId> {
    match &file.base {
        Base::Committed { id, .. } => Some(id),
        Base::Kept(_) => None,
    }
}

fn versions_in(steps: &[Step]) -> impl Iterator<Item = &ObjectId> {
    let ends = steps.iter().take(COMMITS_READ).chain(steps.iter().rev().take(COMMITS_READ));
    ends.filter_map(|step| step.new.as_ref()).map(|blob| &blob.id)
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

/// The files whose exact bytes have been moved to another name, or are on another branch or in an old stash.
fn found_elsewhere(
    repo: &Repo,
    keep: &Keep,
    blobs: &Blobs,
    fates: &BTreeMap<RepoPath, Fate>,
) -> Result<Vec<RepoPath>> {
    let mut sought = Vec::new();
    for (path, fate) in fates {
        if let Some(digest) = keep.files[path].kind.digest()
            && *fate >= Fate::Replaced
            && !blobs[digest].is_empty()
        {
            sought.push((path, &blobs[digest]));
        }
    }
    if sought.is_empty() {
        return Ok(Vec::new());
    }
    let mut in_new_files = BTreeSet::new();
    for (path, change) in &repo.status()?.changes {
        if change.is_new()
            && !keep.files.contains_key(path)
            && let Some(about) = files::metadata(&repo.root, path)
            && sought.iter().any(|(_, bytes)| bytes.len() as u64 == about.len())
        {
            in_new_files.insert(files::read(&repo.root, path)?.1);
        }
    }
    let in_git = repo.objects_beyond(keep.head.as_ref())?;
    let mut found = Vec::new();
    for (path, bytes) in sought {
        if in_new_files.contains(bytes)
            || repo.hash_bytes(bytes)?.is_some_and(|id| in_git.contains(&id))
        {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// The versions of one file, of which `now` is not the kept one.
struct Versions<'a> {
    base: &'a [u8],
    /// `None` for a deletion.
    kept: Option<&'a [u8]>,
    now: &'a [u8],
    /// Whether the file has no uncommitted change.
    is_untouched: bool,
    has_later_commits: bool,
    /// What later commits and stashes have.
    committed: Vec<&'a [u8]>,
}

impl Versions<'_> {
    fn fate(&self) -> Fate {
        let Some(kept) = self.kept else {
            return if self.has_later_commits { Fate::Safe } else { Fate::Replaced };
        };
        let base = lines_of(self.base);
        let kept_lines = lines_of(kept);
        let now = lines_of(self.now);
        let added = &kept_lines - &base;
        if self
            .committed
            .iter()
            .any(|version| *version == kept || has_most(&lines_of(version), &added))
        {
            return Fate::Safe;
        }
        // A merge that was given up is not work that was lost.
        let is_mid_merge = added.iter().any(|line| line.starts_with(b"<<<<<<< "));
        if is_mid_merge || has_most(&now, &added) {
            return Fate::Outgrown;
        }
        if self.is_untouched && !self.has_later_commits {
            return Fate::Wiped;
        }
        // Reworking an edit leaves the lines that it removed removed. Wiping it brings them back.
        let removed = &base - &kept_lines;
        let is_reverted =
            if removed.is_empty() { added.len() >= TELLING_LINES } else { removed.is_subset(&now) };
        let has_left_no_trace = added.is_disjoint(&now)
            && self.committed.iter().all(|version| added.is_disjoint(&lines_of(version)));
        match (is_reverted && has_left_no_trace, self.has_later_commits) {
            (true, _) => Fate::Wiped,
            (false, true) => Fate::Safe,
            (false, false) => Fate::Replaced,
        }
    }
}

fn lines_of(bytes: &[u8]) -> BTreeSet<&[u8]> {
    let lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).collect()
}

fn has_most(version: &BTreeSet<&[u8]>, added: &BTreeSet<&[u8]>) -> bool {
    !added.is_empty() && 2 * added.intersection(version).count() >= added.len()
}
