//! Makes a keep of the work tree as it is.

use std::collections::BTreeMap;

use super::edits::is_work;
use super::gather::read_files;
use super::ledger::{Cause, Ledger};
use super::manifest::MAX_FILES;
use super::watch::{Away, Holder, KeptIn, Version, Watch};
use super::{Blobs, Keep, KeepStore, NoteMark, Occasion};
use crate::drift::{Share, TypedLines};
use crate::git::Repo;
use crate::logging::log_and_ignore;
use crate::model::text::fingerprint;
use crate::model::{Error, RepoPath, Result, SessionId};

/// Nobody types into more files than this between two looks, or into larger ones.
const TYPED_FILES: usize = 100;
const TYPED_BYTES: usize = 256 << 10;
/// How many of the user's latest committed files stay watched.
const COMMITTED_FILES: usize = 50;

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

/// What a look at the tree came to.
#[derive(Default)]
pub struct Taken {
    /// What the keep does not hold, and why.
    pub left_out: Vec<String>,
    /// Files that have just been discarded with no copy, if nothing else was.
    pub gone_unkept: Vec<String>,
    /// Why the copies could not be written, as on a full disk.
    pub failure: Option<Error>,
}

/// Records what has gone since the last keep, and keeps the uncommitted files. If the first fails,
/// the second is still done.
pub fn take(repo: &Repo, request: &KeepRequest, cause: Cause) -> Result<Taken> {
    let keeps = KeepStore::new(repo);
    // Even a clean linked worktree is watched, since its commits can go with it.
    if !keeps.folder.is_dir() && !repo.is_linked_worktree() && repo.status()?.changes.is_empty() {
        return Ok(Taken::default());
    }
    if let Err(error) = keeps.create() {
        return Ok(Taken { failure: Some(error), ..Taken::default() });
    }
    let mut ledger = Ledger::open(repo)?;
    let caught_up = repo.with_status_ahead(|| ledger.record_changes(cause));
    if caught_up.is_err() || !ledger.unwritten.is_empty() {
        // What could not be traced is traced the next time, though its file has a later version by then.
        let changed = ledger.watch.here.iter().filter(|it| it.is_work && !it.is_untouched(repo));
        let unwritten = ledger.unwritten.iter().flat_map(|loss| &loss.versions).map(|(it, _)| it);
        let doubtful: Vec<_> = changed.chain(unwritten).cloned().collect();
        ledger.watch.put_away(doubtful, None);
    }
    repo.status()?;
    let mut taken =
        Taken { gone_unkept: std::mem::take(&mut ledger.gone_unkept), ..Taken::default() };
    match ledger.keep(request, cause) {
        Ok(left_out) => taken.left_out = left_out,
        Err(error) => taken.failure = Some(error),
    }
    caught_up.map(|()| taken)
}

impl Ledger<'_> {
    fn keep(&mut self, request: &KeepRequest, cause: Cause) -> Result<Vec<String>> {
        let stored = self.watch.clone();
        let last = stored.by_path();
        let now = stored.next_time(cause.now);
        let (mut keep, blobs, unkept) = read_files(
            self.repo,
            request.occasion,
            now,
            Some((&last, &self.keeps)),
            request.first,
        )?;
        keep.note = request.note.as_ref().and_then(|note| note.name.clone());
        let origin = self.store(&keep, &blobs, request, &last)?;
        let is_mid_merge = !keep.files.is_empty() && self.repo.operation()?.is_some();
        let mut typed_in = Vec::new();
        self.watch.here.clear();
        for (path, file) in &keep.files {
            let earlier = last.get(path).copied();
            let mut version = Version {
                path: path.clone(),
                file: file.clone(),
                origin: origin.clone(),
                since: earlier.map_or(now, |it| it.since),
                by: earlier.and_then(|it| it.by.clone()),
                is_work: earlier.is_some_and(|it| it.is_work),
                typed: earlier
                    .filter(|it| it.file.base == file.base)
                    .map_or_else(TypedLines::default, |it| it.typed.clone()),
            };
            match earlier {
                Some(earlier) if earlier.file.kind == file.kind => {
                    if !origin.has_a_list()
                        && (&earlier.origin.head, &earlier.origin.branch)
                            == (&keep.head, &keep.branch)
                    {
                        version.origin = earlier.origin.clone();
                    }
                }
                _ => {
                    let bytes = file
                        .kind
                        .digest()
                        .and_then(|it| blobs.get(it))
                        .map_or(&[][..], Vec::as_slice);
                    let author = (request.author)(path);
                    typed_in.extend(author.is_none().then_some(self.watch.here.len()));
                    version.by = author
                        .filter(|it| earlier.is_none_or(|earlier| earlier.by.as_ref() == Some(it)));
                    version.typed = version.typed.left_in(bytes);
                    // A merge that is given up is not work that was lost.
                    version.is_work = is_work(path, bytes) && !is_mid_merge;
                    if let Some(earlier) =
                        earlier.filter(|earlier| earlier.is_work && !version.is_work)
                    {
                        self.watch.put_away([earlier.clone()], None);
                    }
                }
            }
            self.watch.here.push(version);
        }
        log_and_ignore(
            "knowing which lines the user typed",
            self.find_typed_lines(typed_in, &last, &blobs),
        );
        let is_replaced =
            |it: &&Version| keep.files.get(&it.path).is_none_or(|file| file.kind != it.file.kind);
        self.keeps.add_to_trail(stored.here.iter().filter(is_replaced))?;
        if !is_mid_merge {
            log_and_ignore("watching the index", self.watch_the_index(now));
        }
        self.watch_what_was_committed(&stored, &keep);
        (self.watch.head, self.watch.branch) = (keep.head.clone(), keep.branch.clone());
        self.watch.unkept = unkept.into_iter().take(MAX_FILES).collect();
        self.watch.before = request.before.map(|line| fingerprint(line.as_bytes()));
        if self.watch != stored {
            self.watch.at = Some(now);
            self.keeps.set_watch(&self.keeps.worktree, &self.watch)?;
        }
        Ok(keep.left_out)
    }

    /// A session's own commits are left to git's reflog. The user did not see theirs being made.
    fn watch_what_was_committed(&mut self, before: &Watch, keep: &Keep) {
        let Some(head) = &keep.head else { return };
        let committed = before.here.iter().filter(|it| {
            it.is_work
                && it.by.is_none()
                && it.origin.head != keep.head
                && !keep.files.contains_key(&it.path)
        });
        for version in committed.take(COMMITTED_FILES).cloned() {
            let holder = Some(Holder::Commit(head.clone()));
            self.watch.away.push(Away { version, holder, was_committed_in_place: true });
        }
        let mut in_place = self.watch.away.iter().filter(|it| it.was_committed_in_place).count();
        self.watch.away.retain(|away| {
            let is_too_old = away.was_committed_in_place && in_place > COMMITTED_FILES;
            in_place -= usize::from(is_too_old);
            !is_too_old
        });
    }

    /// Writes the keep's bytes, and its list if it needs one.
    fn store(
        &mut self,
        keep: &Keep,
        blobs: &Blobs,
        request: &KeepRequest,
        last: &BTreeMap<&RepoPath, &Version>,
    ) -> Result<KeptIn> {
        let origin = match request.occasion {
            _ if keep.files.is_empty() => Some(KeptIn::new(KeptIn::NO_LIST, keep)),
            Occasion::AfterCall => Some(KeptIn::new(KeptIn::NO_LIST, keep)),
            _ if request.note.is_none() => self.origin_if_unchanged(keep, last),
            _ => None,
        };
        if let Some(origin) = origin {
            return self.keeps.add_blobs(keep, blobs, false).map(|()| origin);
        }
        let label = self.keeps.add_while_locked(keep, blobs, request.note.as_ref())?;
        self.watch.list = label.path.file_name().map(|name| name.to_string_lossy().into());
        Ok(KeptIn::new(&label.id, keep))
    }

    /// `indexes` are of the watched versions that no session has made.
    fn find_typed_lines(
        &mut self,
        mut indexes: Vec<usize>,
        last: &BTreeMap<&RepoPath, &Version>,
        blobs: &Blobs,
    ) -> Result<()> {
        let text_of = |version: &Version| {
            blobs.get(version.file.kind.digest()?).filter(|it| it.len() <= TYPED_BYTES)
        };
        indexes.retain(|at| text_of(&self.watch.here[*at]).is_some());
        indexes.truncate(TYPED_FILES);
        let versions = Vec::from_iter(indexes.iter().map(|at| &self.watch.here[*at]));
        let bases = self.tracer(Share::Half).bases_of(&versions)?;
        for at in indexes {
            let version = &mut self.watch.here[at];
            let earlier =
                last.get(&version.path).and_then(|it| self.keeps.blob(it.file.kind.digest()?));
            if let (Some(text), Some(base)) = (text_of(version), bases.get(&version.path)) {
                let earlier = earlier.as_ref().unwrap_or(base);
                version.typed = version.typed.clone().with_new_in(text, base, earlier);
            }
        }
        Ok(())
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
