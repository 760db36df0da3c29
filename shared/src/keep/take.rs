//! Makes a keep of the work tree as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::time::Duration;

use super::files::{self, MAX_FILE_BYTES};
use super::manifest::MAX_FILES;
use super::{Base, Blobs, Keep, KeptFile, Kind, Occasion, Shelf};
use crate::git::{Change, GITLINK, Repo};
use crate::model::text::{clip, some_of};
use crate::model::{RepoPath, Result, Time};

const MAX_BYTES: u64 = 64 << 20;
/// A file this new could change again without its time moving on, so it gets no stamp.
const SETTLED: Duration = Duration::from_millis(50);
const DAY_IN_MILLIS: i64 = 86_400_000;

/// Keeps the uncommitted files, `first` before any others. Returns what it had to leave out.
/// `note` is the time of the note that the keep belongs to, if it belongs to one.
pub(crate) fn take(
    repo: &Repo,
    occasion: Occasion,
    now: Time,
    note: Option<Time>,
    first: &dyn Fn() -> Vec<RepoPath>,
) -> Result<Vec<String>> {
    if repo.status()?.changes.is_empty() {
        return Ok(Vec::new());
    }
    let shelf = Shelf::of(repo);
    let _lock = shelf.lock()?;
    let label = shelf.labels()?.into_iter().find(|label| label.is_this_worktrees);
    // If the last keep is damaged, every file is simply read again.
    let last = label.as_ref().and_then(|label| shelf.read(label).ok());
    let (mut keep, blobs) =
        read_files(repo, occasion, now, last.as_ref().map(|keep| (keep, &shelf)), first)?;
    if keep.files.is_empty() {
        return Ok(keep.left_out);
    }
    let mut outdated = None;
    if let (Some(label), Some(last), None) = (label, last, note)
        && last.has_the_same_work_as(&keep)
    {
        let is_recent = now.timestamp_millis() - label.millis < DAY_IN_MILLIS;
        // What a session found at its start is watched more closely, so a keep gains that mark and never loses it.
        if last.occasion == Occasion::Start {
            keep.occasion = Occasion::Start;
        }
        let gains_the_mark = keep.occasion == Occasion::Start && last.occasion != Occasion::Start;
        if is_recent && last.files == keep.files && !gains_the_mark {
            return Ok(keep.left_out);
        }
        outdated = Some(label).filter(|label| label.note.is_none());
    }
    shelf.add_while_locked(&keep, &blobs, note)?;
    if let Some(label) = outdated {
        label.delete()?;
    }
    Ok(keep.left_out)
}

/// The same keep, with all of its bytes, in memory only.
pub(crate) fn gather(repo: &Repo, now: Time) -> Result<(Keep, Blobs)> {
    read_files(repo, Occasion::Save, now, None, &Vec::new)
}

/// The bytes are those of the files that have changed since `last`.
fn read_files(
    repo: &Repo,
    occasion: Occasion,
    now: Time,
    last: Option<(&Keep, &Shelf)>,
    first: &dyn Fn() -> Vec<RepoPath>,
) -> Result<(Keep, Blobs)> {
    let status = repo.status()?;
    let mut left_out = BTreeMap::<_, Vec<_>>::new();
    let mut files = BTreeMap::new();
    let mut blobs = Blobs::new();
    let mut bytes = 0;
    for (path, change, about) in in_order(repo, &status.changes, first) {
        let size = about.as_ref().map_or(0, Metadata::len);
        let is_full = files.len() == MAX_FILES || bytes + size > MAX_BYTES;
        let why_not =
            why_not(repo, path, change, size).or(is_full.then_some("past 1,000 files or 64 MiB"));
        if let Some(why) = why_not {
            left_out.entry(why).or_default().push(clip(path.as_str(), 80));
            continue;
        }
        let stamp = about.as_ref().filter(|about| is_settled(about)).map(files::stamp);
        let kind = match unchanged(path, stamp.as_ref(), last) {
            Some(kind) => kind,
            None => {
                let Ok((kind, content)) = files::read(&repo.root, path) else {
                    left_out.entry("cannot be read").or_default().push(clip(path.as_str(), 80));
                    continue;
                };
                blobs.extend(kind.digest().map(|digest| (digest.clone(), content)));
                kind
            }
        };
        let base = match &change.in_head {
            Some(blob) => Base::Committed { mode: blob.mode, id: blob.id.clone() },
            None if kind == Kind::Absent => continue,
            None => Base::Kept(Kind::Absent),
        };
        bytes += size;
        files.insert(path.clone(), KeptFile { kind, base, stamp });
    }
    let mut left_out: Vec<_> =
        left_out.iter().map(|(why, paths)| format!("{} ({why})", some_of(paths, 5))).collect();
    left_out.extend(
        status.bulk.iter().map(|(folder, files)| format!("{files} untracked files in ./{folder}")),
    );
    let keep = Keep {
        at: now,
        occasion,
        branch: repo.branch(),
        head: status.head.clone(),
        files,
        left_out,
        follows: None,
    };
    Ok((keep, blobs))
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
    let is_a_repository = change.in_head.as_ref().is_some_and(|blob| blob.mode == GITLINK)
        || (change.in_head.is_none()
            && repo.root.join(path.as_str()).symlink_metadata().is_ok_and(|it| it.is_dir()));
    if path.is_sensitive() {
        Some("sensitive")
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

fn unchanged(
    path: &RepoPath,
    stamp: Option<&String>,
    last: Option<(&Keep, &Shelf)>,
) -> Option<Kind> {
    let (keep, shelf) = last?;
    let file =
        keep.files.get(path).filter(|file| stamp.is_some() && file.stamp.as_ref() == stamp)?;
    shelf.blob_path(file.kind.digest()?).exists().then(|| file.kind.clone())
}
