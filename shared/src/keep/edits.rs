//! Keeps the one file that an edit tool has written, without git. Its record waits in a short queue,
//! which the next look at the tree takes into the watch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files;
use super::files::MAX_FILE_BYTES;
use super::manifest::{Base, Keep, KeptFile, Kind, Occasion};
use super::store::write;
use super::store::{KeepStore, LINE_BYTES, delete, on_disk};
use super::watch::{KeptIn, Version, Watch};
use crate::disk;
use crate::drift::TypedLines;
use crate::git::Repo;
use crate::logging::log_and_ignore;
use crate::model::{RepoPath, Result, SessionId, Time};

/// The queue's copies are not yet counted against the store's size, so it is emptied past this.
const MAX_QUEUED_BYTES: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
pub(super) struct QueuedEdit {
    pub path: RepoPath,
    pub kind: Kind,
    bytes: u64,
    origin: KeptIn,
    by: Option<SessionId>,
    is_work: bool,
    typed: TypedLines,
}

/// Returns false, having kept nothing, if it takes a look at the whole tree to tell what happened.
pub fn keep_edit(repo: &Repo, path: &RepoPath, session: &SessionId, now: Time) -> Result<bool> {
    let is_small = files::metadata(&repo.root, path).is_some_and(|it| it.len() <= MAX_FILE_BYTES);
    let Some(head) = repo.head_hint().filter(|_| is_small && !files::may_reach_git(path)) else {
        return Ok(false);
    };
    let keeps = KeepStore::new(repo);
    let _lock = disk::lock(&keeps.folder).or_else(|_| keeps.lock())?;
    let queue = keeps.queued_edits(&keeps.worktree)?;
    let earlier = match queue.iter().rfind(|edit| edit.path == *path) {
        Some(edit) => Some((edit.kind.clone(), edit.by.clone(), edit.typed.clone())),
        None => {
            let watched =
                keeps.watch(&keeps.worktree)?.here.into_iter().find(|it| it.path == *path);
            watched.map(|it| (it.file.kind, it.by, it.typed))
        }
    };
    if earlier.is_none() && !repo.is_surely_tracked(path) && !is_fit_to_keep(repo, path)? {
        return Ok(true);
    }
    let (kind, bytes) = files::read(&repo.root, path)?;
    let (mut by, mut typed) = (Some(session.clone()), TypedLines::default());
    if let Some((earlier_kind, earlier_by, earlier_typed)) = earlier {
        let before = earlier_kind
            .digest()
            .filter(|_| !earlier_typed.is_empty())
            .and_then(|it| keeps.blob(it));
        if before.is_some_and(|before| earlier_typed.are_written_over(&before, &bytes)) {
            return Ok(false);
        }
        (by, typed) = (earlier_by.filter(|id| id == session), earlier_typed.left_in(&bytes));
    }
    if let Some(digest) = kind.digest().filter(|digest| keeps.blob(digest).is_none()) {
        write(&keeps.blob_path(digest), &bytes, false)?;
    }
    let edit = QueuedEdit {
        path: path.clone(),
        kind,
        bytes: on_disk(bytes.len() as u64),
        origin: KeptIn {
            id: KeptIn::NO_LIST.into(),
            at: now,
            branch: repo.branch_hint(),
            head: Some(head),
        },
        by,
        is_work: is_work(path, &bytes) && repo.merge_or_rebase().is_none(),
        typed,
    };
    if queue.is_empty() {
        disk::create_private_folder(&keeps.folder.join("edits"))?;
    }
    let queued_bytes = edit.bytes + queue.iter().map(|it| it.bytes).sum::<u64>();
    disk::append_lines(&keeps.queue_path(&keeps.worktree), &[edit])?;
    if queued_bytes > MAX_QUEUED_BYTES {
        keeps.watch_with_edits(repo, &keeps.worktree)?;
        keeps.make_room(0, &Keep::new(Occasion::AfterCall, now, None, None), false)?;
    }
    Ok(true)
}

fn is_fit_to_keep(repo: &Repo, path: &RepoPath) -> Result<bool> {
    if path.may_be_private() { repo.tracks(path) } else { Ok(!repo.ignores(path)?) }
}

/// Nobody would miss an editor's swap file, or half a merge.
pub(super) fn is_work(path: &RepoPath, bytes: &[u8]) -> bool {
    let has_conflict_markers = [&b"<<<<<<< "[..], b">>>>>>> "].iter().all(|marker| {
        memchr::memmem::find_iter(bytes, marker).any(|at| at == 0 || bytes[at - 1] == b'\n')
    });
    !path.is_a_swap_file() && !has_conflict_markers
}

impl KeepStore {
    fn queue_path(&self, worktree: &str) -> PathBuf {
        self.folder.join("edits").join(worktree)
    }

    /// Oldest first.
    pub(super) fn queued_edits(&self, worktree: &str) -> Result<Vec<QueuedEdit>> {
        disk::read_lines(&self.queue_path(worktree), disk::MAX_FILE_BYTES)
    }

    /// A worktree's watch, with its queue taken in. The store must be locked.
    pub(super) fn watch_with_edits(&self, repo: &Repo, worktree: &str) -> Result<Watch> {
        let (mut watch, queue) = (self.watch(worktree)?, self.queued_edits(worktree)?);
        if queue.is_empty() {
            return Ok(watch);
        }
        let mut replaced = Vec::new();
        for edits in queue.chunk_by(|one, next| one.origin.head == next.origin.head) {
            let paths = Vec::from_iter(edits.iter().map(|edit| &edit.path));
            let head = edits[0].origin.head.as_ref();
            let committed = head.map_or(Ok(BTreeMap::new()), |head| repo.blobs_in(head, &paths))?;
            for edit in edits {
                let earlier = watch.here.extract_if(.., |it| it.path == edit.path).next();
                let at = watch.next_time(edit.origin.at);
                watch.here.push(Version {
                    path: edit.path.clone(),
                    file: KeptFile::new(edit.kind.clone(), Base::of(committed.get(&edit.path))),
                    origin: KeptIn { at, ..edit.origin.clone() },
                    since: earlier.as_ref().map_or(at, |it| it.since),
                    by: edit.by.clone(),
                    is_work: edit.is_work,
                    typed: edit.typed.clone(),
                });
                (watch.at, watch.before) = (Some(at), None);
                replaced.extend(earlier.filter(|it| it.file.kind != edit.kind));
            }
        }
        // Where this cannot be written, as in a sandbox, the same queue is taken in again.
        let stored = self
            .add_to_trail(replaced.iter())
            .and_then(|()| {
                self.count_as_used(queue.iter().map(|edit| edit.bytes + LINE_BYTES).sum())
            })
            .and_then(|()| self.set_watch(worktree, &watch))
            .and_then(|()| delete(&self.queue_path(worktree)));
        log_and_ignore("emptying the queue of edits", stored);
        Ok(watch)
    }
}
