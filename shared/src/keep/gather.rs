//! Reads the work tree's uncommitted files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::time::Duration;

use super::files::{self, MAX_FILE_BYTES};
use super::manifest::MAX_FILES;
use super::{Base, Blobs, Keep, KeepStore, KeptFile, Kind, Occasion, Version};
use crate::git::{Change, GITLINK, Repo};
use crate::model::text::{clip, some_of};
use crate::model::{RepoPath, Result, Time};

const MAX_BYTES: u64 = 64 << 20;
/// A file this new could change again without its time moving on, so it gets no stamp.
const SETTLED: Duration = Duration::from_millis(50);

/// The versions that were last kept, and where their bytes are.
type Last<'a> = Option<(&'a BTreeMap<&'a RepoPath, &'a Version>, &'a KeepStore)>;

/// A keep with all of its bytes, in memory only.
pub fn gather(repo: &Repo, now: Time) -> Result<(Keep, Blobs)> {
    read_files(repo, Occasion::Save, now, None, &Vec::new).map(|(keep, blobs, _)| (keep, blobs))
}

/// The bytes are those of the files that have changed since `last`. With them come the files
/// that were left out, and why.
pub(super) fn read_files(
    repo: &Repo,
    occasion: Occasion,
    now: Time,
    last: Last,
    first: &dyn Fn() -> Vec<RepoPath>,
) -> Result<(Keep, Blobs, BTreeMap<RepoPath, String>)> {
    let status = repo.status()?;
    let mut unkept = BTreeMap::new();
    let mut files = BTreeMap::new();
    let mut blobs = Blobs::new();
    let mut bytes = 0;
    for (path, change, about) in in_order(repo, &status.changes, first) {
        // A submodule has a store of its own.
        if change.in_head.as_ref().is_some_and(|blob| blob.mode == GITLINK) {
            continue;
        }
        let size = about.as_ref().map_or(0, Metadata::len);
        let is_full = files.len() == MAX_FILES || bytes + size > MAX_BYTES;
        let why_not =
            why_not(repo, path, change, size).or(is_full.then_some("past 1,000 files or 64 MiB"));
        if let Some(why) = why_not {
            unkept.insert(path.clone(), why.to_owned());
            continue;
        }
        let stamp = about.as_ref().filter(|about| is_settled(about)).map(files::stamp);
        let kind = match unchanged(path, stamp.as_ref(), size, last) {
            Some(kind) => kind,
            None => {
                let Ok((kind, content)) = files::read(&repo.root, path) else {
                    unkept.insert(path.clone(), "cannot be read".into());
                    continue;
                };
                blobs.extend(kind.digest().map(|digest| (digest.clone(), content)));
                kind
            }
        };
        if kind == Kind::Absent && change.in_head.is_none() {
            continue;
        }
        bytes += size;
        let staged = change
            .in_index
            .as_ref()
            .filter(|_| change.unstaged && change.in_index != change.in_head);
        let file = KeptFile::new(kind, Base::of(change.in_head.as_ref()));
        files.insert(
            path.clone(),
            KeptFile { stamp, staged: staged.map(|blob| blob.id.clone()), ..file },
        );
    }
    let mut left_out = by_reason(&unkept);
    left_out.extend(
        status.bulk.iter().map(|(folder, files)| format!("{files} untracked files in ./{folder}")),
    );
    let keep =
        Keep { files, left_out, ..Keep::new(occasion, now, repo.branch(), status.head.clone()) };
    Ok((keep, blobs, unkept))
}

/// Such as ".env, id_rsa (private)".
pub(super) fn by_reason(unkept: &BTreeMap<RepoPath, String>) -> Vec<String> {
    let mut paths = BTreeMap::<_, Vec<_>>::new();
    for (path, why) in unkept {
        paths.entry(why).or_default().push(clip(path.as_str(), 80));
    }
    paths.iter().map(|(why, paths)| format!("{} ({why})", some_of(paths, 5))).collect()
}

/// Where not all fit, the session's own files come first, then those that git knows.
fn in_order<'a>(
    repo: &Repo,
    changes: &'a BTreeMap<RepoPath, Change>,
    first: &dyn Fn() -> Vec<RepoPath>,
) -> Vec<(&'a RepoPath, &'a Change, Option<Metadata>)> {
    let mut all: Vec<_> = changes
        .iter()
        .map(|(path, change)| (path, change, files::metadata(&repo.root, path)))
        .collect();
    let bytes: u64 = all.iter().filter_map(|(.., about)| about.as_ref()).map(Metadata::len).sum();
    if all.len() > MAX_FILES || bytes > MAX_BYTES {
        let first = BTreeSet::from_iter(first());
        all.sort_by_cached_key(|(path, change, _)| (!first.contains(*path), change.is_new()));
    }
    all
}

fn why_not(repo: &Repo, path: &RepoPath, change: &Change, size: u64) -> Option<&'static str> {
    let is_a_repository = change.in_head.is_none()
        && repo.root.join(path.as_str()).symlink_metadata().is_ok_and(|it| it.is_dir());
    if change.is_new() && path.may_be_private() {
        Some("private")
    } else if size > MAX_FILE_BYTES {
        Some("over 8 MiB")
    } else if is_a_repository {
        Some("another repository")
    } else if path.as_str().contains('\u{fffd}') || files::may_reach_git(path) {
        Some("a name that cannot be written back")
    } else {
        None
    }
}

fn is_settled(about: &Metadata) -> bool {
    about.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SETTLED))
}

/// A copy that has been damaged since it was made is made again.
fn unchanged(path: &RepoPath, stamp: Option<&String>, size: u64, last: Last) -> Option<Kind> {
    let (versions, keeps) = last?;
    let version =
        versions.get(path).filter(|it| stamp.is_some() && it.file.stamp.as_ref() == stamp)?;
    let copy = keeps.blob_path(version.file.kind.digest()?).metadata().ok()?;
    let is_as_written = copy.len() == size && copy.modified().ok()? <= keeps.watch_written_at()?;
    is_as_written.then(|| version.file.kind.clone())
}
