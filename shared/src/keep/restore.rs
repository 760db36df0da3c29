//! Works out what a restore would do to each file, and then does it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::files::{self, MAX_FILE_BYTES};
use super::watch::Version;
use super::{Base, Blobs, Digest, Keep, KeepStore, KeptFile, Kind, Occasion};
use crate::drift;
use crate::git::{self, Repo};
use crate::model::{Error, RepoPath, Result, Time};

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    /// The file has the kept work already.
    Nothing,
    /// Put this at the path. `merged` says that it has later edits in it too.
    Write { kind: Kind, bytes: Vec<u8>, merged: bool },
    /// Leave the file alone, for this reason.
    Conflict(&'static str),
}

pub const DAMAGED: &str = "its kept copy is damaged";

const QUICKLY_MERGED_BYTES: u64 = 1 << 20;

/// What is there could not be kept first, so nothing writes over it.
const TOO_LARGE: &str = "it is now over 8 MiB";

pub type RestorePlan = BTreeMap<RepoPath, Action>;

/// `older` has the versions that earlier keeps hold, which the kept work has grown out of.
/// With `overwrites`, the kept version is taken where the two cannot be merged.
pub fn plan(
    repo: &Repo,
    keep: &Keep,
    blobs: &Blobs,
    older: &BTreeSet<(RepoPath, Digest)>,
    overwrites: bool,
) -> Result<RestorePlan> {
    let mut base_ids = Vec::new();
    for (path, file) in &keep.files {
        if let Base::Committed { id, .. } = &file.base {
            base_ids.push((path, id));
        }
    }
    let status = repo.status()?;
    let planner = Planner {
        repo,
        blobs,
        older,
        bases: repo.texts_as_checked_out(&base_ids, MAX_FILE_BYTES)?,
        in_head: match &status.head {
            Some(head) => repo.blobs_in(head, &keep.files.keys().collect::<Vec<_>>())?,
            None => BTreeMap::new(),
        },
    };
    let mut plan = RestorePlan::new();
    // What is deleted goes first, since a file may be to take the place of a folder, or the reverse.
    for deleting in [true, false] {
        for (path, file) in
            keep.files.iter().filter(|(_, file)| (file.kind == Kind::Absent) == deleting)
        {
            let action = match blocked(repo, keep, path, &plan) {
                _ if file.digests().any(|digest| !blobs.contains_key(digest)) => {
                    Action::Conflict(DAMAGED)
                }
                Some(why) if !deleting => Action::Conflict(why),
                _ if !deleting && is_deleted_under_another_case(repo, &plan, path) => {
                    planner.writing(file)
                }
                _ => match planner.action(path, file)? {
                    Action::Conflict(why) if overwrites && why != TOO_LARGE => {
                        planner.writing(file)
                    }
                    action => action,
                },
            };
            plan.insert(path.clone(), action);
        }
    }
    Ok(plan)
}

/// The versions that a restore may bring back only if it is told to overwrite. Merging a large
/// file could cost a hook its deadline, and overwriting does nothing where there is no conflict.
pub(super) fn in_conflict(repo: &Repo, versions: &[&Version]) -> Result<BTreeSet<RepoPath>> {
    let status = repo.status()?;
    let mut keep = Keep::new(Occasion::Restore, Time::default(), None, None);
    let mut large = BTreeSet::new();
    for Version { path, file, origin, .. } in versions {
        let may_be_another_text = status.changes.contains_key(path) || origin.head != status.head;
        match files::metadata(&repo.root, path).filter(|_| may_be_another_text) {
            Some(it) if it.len() > QUICKLY_MERGED_BYTES => _ = large.insert(path.clone()),
            Some(_) => _ = keep.files.insert(path.clone(), file.clone()),
            None => {}
        }
    }
    if keep.files.is_empty() {
        return Ok(large);
    }
    let plan = plan(repo, &keep, &KeepStore::new(repo).blobs_of(&keep), &BTreeSet::new(), false)?;
    let conflicts = plan
        .into_iter()
        .filter(|(_, action)| matches!(action, Action::Conflict(why) if *why != DAMAGED));
    Ok(conflicts.map(|(path, _)| path).chain(large).collect())
}

fn is_deleted_by(plan: &RestorePlan, root: &Path, file: &Path) -> bool {
    let action = RepoPath::below(root, file).and_then(|path| plan.get(&path));
    matches!(action, Some(Action::Write { kind: Kind::Absent, .. }))
}

/// On a disk that ignores case, deleting `A.rs` deletes `a.rs`, which is the same file there.
fn is_deleted_under_another_case(repo: &Repo, plan: &RestorePlan, path: &RepoPath) -> bool {
    let lower = path.as_str().to_lowercase();
    let mut deleted =
        plan.iter().filter(|(_, it)| matches!(it, Action::Write { kind: Kind::Absent, .. }));
    deleted.any(|(other, _)| {
        other.as_str().to_lowercase() == lower
            && files::metadata(&repo.root, other).map(|it| files::stamp(&it))
                == files::metadata(&repo.root, path).map(|it| files::stamp(&it))
    })
}

/// Why nothing can be written at a path, even after the deletions that are planned.
fn blocked(repo: &Repo, keep: &Keep, path: &RepoPath, plan: &RestorePlan) -> Option<&'static str> {
    let root = &repo.root;
    if files::may_reach_git(path) || keep.has_a_file_above(path) {
        return Some("its path leads through a link or into .git");
    }
    match files::obstacle(root, path) {
        Some(obstacle) if is_deleted_by(plan, root, &obstacle) => None,
        Some(_) => Some("a file or a link stands where its folder was"),
        None => {
            let file = root.join(path.as_str());
            let is_a_folder =
                file.symlink_metadata().is_ok_and(|about| !about.is_file() && !about.is_symlink());
            (is_a_folder && !will_be_emptied(plan, root, &file))
                .then_some("a folder stands in its place")
        }
    }
}

fn will_be_emptied(plan: &RestorePlan, root: &Path, folder: &Path) -> bool {
    crate::disk::list(folder).is_ok_and(|entries| {
        entries.iter().all(|entry| match entry.file_type() {
            Ok(kind) if kind.is_dir() => will_be_emptied(plan, root, &entry.path()),
            _ => is_deleted_by(plan, root, &entry.path()),
        })
    })
}

struct Planner<'a> {
    repo: &'a Repo,
    blobs: &'a Blobs,
    older: &'a BTreeSet<(RepoPath, Digest)>,
    bases: BTreeMap<RepoPath, Vec<u8>>,
    in_head: BTreeMap<RepoPath, git::Blob>,
}

impl Planner<'_> {
    fn bytes(&self, kind: &Kind) -> &[u8] {
        kind.digest().map_or(&[], |digest| &self.blobs[digest])
    }

    fn action(&self, path: &RepoPath, file: &KeptFile) -> Result<Action> {
        if files::metadata(&self.repo.root, path).is_some_and(|about| about.len() > MAX_FILE_BYTES)
        {
            return Ok(Action::Conflict(TOO_LARGE));
        }
        let (now, bytes_now) = files::read(&self.repo.root, path)?;
        if now.is_like(&file.kind) {
            return Ok(Action::Nothing);
        }
        let is_outgrown = now.digest().is_some_and(|digest| {
            Some(digest) != file.kind.digest()
                && self.older.contains(&(path.clone(), digest.clone()))
        });
        let is_emptied = bytes_now.is_empty() && file.kind != Kind::Absent;
        let is_as_staged =
            file.staged.is_some() && Some(self.repo.hash_bytes(&bytes_now)?) == file.staged;
        if now == Kind::Absent
            || is_emptied
            || is_outgrown
            || is_as_staged
            || self.is_at_its_base(path, file, &now)?
        {
            return Ok(self.writing(file));
        }
        Ok(self.merged(path, file, &now, &bytes_now))
    }

    fn writing(&self, file: &KeptFile) -> Action {
        Action::Write {
            kind: file.kind.clone(),
            bytes: self.bytes(&file.kind).into(),
            merged: false,
        }
    }

    fn is_at_its_base(&self, path: &RepoPath, file: &KeptFile, now: &Kind) -> Result<bool> {
        Ok(match &file.base {
            Base::Kept(kind) => now.is_like(kind),
            Base::Committed { mode, id } => {
                let is_clean = !self.repo.status()?.changes.contains_key(path);
                let base = self.bases.get(path).map(|bytes| Digest::of(bytes));
                let is_the_blob = now.git_mode() == Some(*mode) && base.as_ref() == now.digest();
                // A filter makes a clean file differ from its blob, and git is then believed.
                is_the_blob
                    || (is_clean
                        && self.in_head.get(path)
                            == Some(&git::Blob { mode: *mode, id: id.clone() })
                        && self.repo.hash_files(&[path]).is_ok_and(|ids| ids == [id.clone()]))
            }
        })
    }

    fn merged(&self, path: &RepoPath, file: &KeptFile, now: &Kind, bytes_now: &[u8]) -> Action {
        let (Kind::File { permissions: kept_permissions, .. }, Kind::File { permissions, .. }) =
            (&file.kind, now)
        else {
            return Action::Conflict("it has been changed since");
        };
        let (base_mode, base) = match &file.base {
            Base::Kept(kind) => (kind.git_mode(), Some(self.bytes(kind))),
            Base::Committed { mode, .. } => (Some(*mode), self.bases.get(path).map(Vec::as_slice)),
        };
        let Some(base) = base else {
            return Action::Conflict("the version that it was a change to is gone");
        };
        // All three get the file's present line endings, or every line would conflict.
        let kept = &with_endings_of(bytes_now, self.bytes(&file.kind))[..];
        let base = with_endings_of(bytes_now, base);
        let bytes = if kept == bytes_now || kept == base {
            bytes_now.into()
        } else if base == bytes_now {
            kept.into()
        } else {
            match git::merge(&base, bytes_now, kept) {
                Some(merged) => merged,
                None if drift::has_whole_edit(&base, kept, bytes_now) => return Action::Nothing,
                None => return Action::Conflict("later edits conflict with it"),
            }
        };
        let permissions =
            if now.git_mode() == base_mode { *kept_permissions } else { *permissions };
        let kind = Kind::File { bytes: Digest::of(&bytes), permissions };
        if kind.is_like(now) {
            Action::Nothing
        } else {
            Action::Write { kind, bytes, merged: true }
        }
    }
}

/// Text with mixed endings is left as it is, and so is any text beside it.
fn with_endings_of(model: &[u8], text: &[u8]) -> Vec<u8> {
    match (has_crlf(model), has_crlf(text)) {
        (Some(true), Some(false)) => {
            text.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..])
        }
        (Some(false), Some(true)) => drift::with_line_feeds_alone(text),
        _ => text.into(),
    }
}

/// `None` unless it is text whose lines all end alike.
fn has_crlf(text: &[u8]) -> Option<bool> {
    let line_feeds = text.iter().filter(|byte| **byte == b'\n').count();
    let pairs = memchr::memmem::find_iter(text, b"\r\n").count();
    (line_feeds > 0 && !text.contains(&0) && (pairs == 0 || pairs == line_feeds))
        .then_some(pairs > 0)
}

/// Keeps the files that are about to change, then changes them. Returns the id of that keep.
pub fn carry_out(repo: &Repo, plan: &RestorePlan, now: Time) -> Result<Option<String>> {
    let mut writes = Vec::new();
    let mut before = BTreeMap::new();
    let mut blobs = Blobs::new();
    for (path, action) in plan {
        let Action::Write { kind, bytes, .. } = action else { continue };
        let (present, bytes_now) = files::read(&repo.root, path)?;
        blobs.extend(present.digest().map(|digest| (digest.clone(), bytes_now)));
        blobs.extend(kind.digest().map(|digest| (digest.clone(), bytes.clone())));
        before.insert(path.clone(), KeptFile::new(present, Base::Kept(kind.clone())));
        writes.push((path, kind, bytes));
    }
    if writes.is_empty() {
        return Ok(None);
    }
    let head = repo.status()?.head.clone();
    let undo = Keep { files: before, ..Keep::new(Occasion::Restore, now, repo.branch(), head) };
    let id = KeepStore::new(repo).add(&undo, &blobs, None)?;
    writes.sort_by_key(|(_, kind, _)| **kind != Kind::Absent);
    let files = Vec::from_iter(writes.iter().map(|(path, ..)| repo.root.join(path.as_str())));
    for folder in BTreeSet::from_iter(files.iter().filter_map(|file| file.parent())) {
        crate::disk::sweep(folder);
    }
    for (path, kind, bytes) in writes {
        files::write(&repo.root, path, kind, bytes).map_err(|mut error| {
            error.hint +=
                &format!(" To undo what was written so far: `handoff restore --at {id}`.");
            error
        })?;
    }
    Ok(Some(id))
}

/// Writes the kept versions below another folder, where nothing is overwritten.
pub fn copy_to(folder: &Path, keep: &Keep, blobs: &Blobs, dry_run: bool) -> Result<RestorePlan> {
    let real = folder.ancestors().find_map(|part| dunce::canonicalize(part).ok());
    if real.iter().flatten().chain(folder).any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err(Error::declined(
            format!("{} is inside .git", folder.display()),
            "Name another folder.",
        ));
    }
    let mut plan = RestorePlan::new();
    for (path, file) in &keep.files {
        let Some(digest) = file.kind.digest() else { continue };
        let is_taken = folder.join(path.as_str()).symlink_metadata().is_ok()
            || files::obstacle(folder, path).is_some();
        let action = if !blobs.contains_key(digest) {
            Action::Conflict(DAMAGED)
        } else if !is_taken {
            if !dry_run {
                files::write(folder, path, &file.kind, &blobs[digest])?;
            }
            Action::Write { kind: file.kind.clone(), bytes: Vec::new(), merged: false }
        } else if files::read(folder, path)?.0.is_like(&file.kind) {
            Action::Nothing
        } else {
            Action::Conflict("something is there already")
        };
        plan.insert(path.clone(), action);
    }
    Ok(plan)
}
