//! Makes a keep of the work tree as it is.

use std::collections::BTreeMap;

use super::gather::read_files;
use super::ledger::{Cause, Ledger};
use super::watch::{Holder, KeptIn, Version};
use super::{Base, Blobs, Digest, Keep, KeepStore, KeptFile, Kind, NoteMark, Occasion, files};
use crate::git::{Repo, SYMLINK};
use crate::model::text::fingerprint;
use crate::model::{RepoPath, Result, SessionId, Time};

pub struct KeepRequest<'a> {
    pub occasion: Occasion,
    /// The note that the keep belongs to, if it belongs to one.
    pub note: Option<NoteMark>,
    /// The command line that is about to run.
    pub before: Option<&'a str>,
    /// The session that made a file's latest change, if one did.
    pub author: &'a dyn Fn(&RepoPath) -> Option<SessionId>,
    /// The files that come first where not all fit.
    pub first: &'a dyn Fn() -> Vec<RepoPath>,
}

/// Records what has gone since the last keep, and keeps the uncommitted files. Returns what it had
/// to leave out. If the first fails, the second is still done.
pub fn take(repo: &Repo, request: &KeepRequest, cause: Cause) -> Result<Vec<String>> {
    let keeps = KeepStore::new(repo);
    if !keeps.folder.is_dir() && repo.status()?.changes.is_empty() {
        return Ok(Vec::new());
    }
    keeps.create()?;
    let mut ledger = Ledger::open(repo)?;
    let caught_up = repo.with_status_ahead(|| ledger.record_changes(cause));
    if caught_up.is_err() || !ledger.unwritten.is_empty() {
        // What could not be traced is traced the next time, though its file has a later version by then.
        let changed = ledger.watch.here.iter().filter(|it| it.is_work && !it.is_untouched(repo));
        let unwritten = ledger.unwritten.iter().flat_map(|loss| &loss.versions).map(|(it, _)| it);
        let doubtful: Vec<_> = changed.chain(unwritten).cloned().collect();
        ledger.watch.put_away(doubtful, None);
    }
    let left_out = ledger.keep(request, cause)?;
    caught_up.map(|()| left_out)
}

impl Ledger<'_> {
    fn keep(&mut self, request: &KeepRequest, cause: Cause) -> Result<Vec<String>> {
        let stored = self.watch.clone();
        let last = stored.by_path();
        let (mut keep, blobs) = read_files(
            self.repo,
            request.occasion,
            cause.now,
            Some((&last, &self.keeps)),
            request.first,
        )?;
        keep.note = request.note.as_ref().and_then(|note| note.name.clone());
        let origin = match self.origin_if_unchanged(&keep, &last) {
            _ if keep.files.is_empty() => None,
            Some(origin) if request.note.is_none() => {
                self.keeps.add_blobs(&keep, &blobs, false)?;
                Some(origin)
            }
            _ => {
                let label = self.keeps.add_while_locked(&keep, &blobs, request.note.as_ref())?;
                self.watch.list = label.path.file_name().map(|name| name.to_string_lossy().into());
                self.watch.at = Some(cause.now);
                Some(KeptIn::new(&label.id, &keep))
            }
        };
        let is_mid_merge = origin.is_some() && self.repo.operation()?.is_some();
        self.watch.here.clear();
        for (origin, (path, file)) in origin.iter().cycle().zip(&keep.files) {
            let earlier = last.get(path).copied();
            let mut version = Version {
                path: path.clone(),
                file: file.clone(),
                origin: origin.clone(),
                since: earlier.map_or(cause.now, |it| it.since),
                by: earlier.and_then(|it| it.by.clone()),
                is_work: earlier.is_some_and(|it| it.is_work),
            };
            if earlier.is_none_or(|earlier| earlier.file.kind != file.kind) {
                let author = (request.author)(path);
                version.by = author
                    .filter(|it| earlier.is_none_or(|earlier| earlier.by.as_ref() == Some(it)));
                // A merge that is given up is not work that was lost.
                version.is_work =
                    !path.is_a_swap_file() && !is_mid_merge && !has_conflict_markers(file, &blobs);
                if let Some(earlier) = earlier.filter(|earlier| earlier.is_work && !version.is_work)
                {
                    self.watch.put_away([earlier.clone()], None);
                }
            }
            self.watch.here.push(version);
        }
        self.watch.before = request.before.map(|line| fingerprint(line.as_bytes()));
        if self.watch != stored {
            self.keeps.set_watch(&self.keeps.worktree, &self.watch)?;
        }
        Ok(keep.left_out)
    }

    /// The last keep, if it has this very work and its list is whole.
    fn origin_if_unchanged(
        &self,
        keep: &Keep,
        last: &BTreeMap<&RepoPath, &Version>,
    ) -> Option<KeptIn> {
        let label = self.keeps.label_named(self.watch.list.as_ref()?)?;
        let listed = self.keeps.read(&label).ok()?;
        let is_the_same = listed.has_the_same_work_as(keep)
            && (&listed.head, &listed.branch) == (&keep.head, &keep.branch)
            && last.len() == keep.files.len();
        is_the_same.then(|| KeptIn::new(&label.id, &listed))
    }
}

fn has_conflict_markers(file: &KeptFile, blobs: &Blobs) -> bool {
    let Some(bytes) = file.kind.digest().and_then(|digest| blobs.get(digest)) else { return false };
    [&b"<<<<<<< "[..], b">>>>>>> "].iter().all(|marker| {
        memchr::memmem::find_iter(bytes, marker).any(|at| at == 0 || bytes[at - 1] == b'\n')
    })
}

/// Keeps the files of a stash that is about to be dropped, or of all of them, and watches them.
pub fn take_stashes(repo: &Repo, name: Option<&str>, now: Time) -> Result<()> {
    let mut stashes = repo.stashes()?.to_vec();
    stashes.retain(|stash| name.is_none_or(|name| stash.name == name));
    if stashes.is_empty() {
        return Ok(());
    }
    KeepStore::new(repo).create()?;
    let mut ledger = Ledger::open(repo)?;
    for stash in stashes.iter().take(20) {
        let holder = Some(Holder::Stash(stash.commit.clone()));
        let mut changes = repo.all_stashed_changes(stash)?;
        changes.retain(|path, step| {
            let is_watched =
                ledger.watch.away.iter().any(|it| it.holder == holder && it.version.path == *path);
            let is_new_and_private = step.old.is_none() && path.may_be_private();
            !is_watched && !is_new_and_private && !files::may_reach_git(path)
        });
        let new = changes.iter().filter_map(|(path, step)| Some((path, &step.new.as_ref()?.id)));
        let mut texts = repo.texts_as_checked_out(&new.take(100).collect::<Vec<_>>(), 1 << 20)?;
        let mut keep = Keep::new(Occasion::Stop, now, repo.branch(), Some(stash.parent.clone()));
        let mut blobs = Blobs::new();
        for (path, step) in changes {
            let (Some(bytes), Some(blob)) = (texts.remove(&path), step.new) else { continue };
            let digest = Digest::of(&bytes);
            let kind = match blob.mode {
                SYMLINK => Kind::Link { bytes: digest.clone() },
                mode => Kind::File { bytes: digest.clone(), permissions: mode & 0o755 },
            };
            keep.files.insert(path, KeptFile::new(kind, Base::of(step.old.as_ref())));
            blobs.insert(digest, bytes);
        }
        if !keep.files.is_empty() {
            let label = ledger.keeps.add_while_locked(&keep, &blobs, None)?;
            ledger.watch.put_away(Version::all_in(&label.id, &keep), holder);
            ledger.keeps.set_watch(&ledger.keeps.worktree, &ledger.watch)?;
        }
    }
    Ok(())
}
