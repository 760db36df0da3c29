//! Notices work going, and records it when it is first seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use chrono::TimeDelta;

use super::gather::by_reason;
use super::loss::{Loss, Severity};
use super::manifest::{Blobs, Keep, Occasion};
use super::trace::Trace;
use super::tracer::Tracer;
use super::watch::{Away, Holder, KeptIn, Version, Watch};
use super::worktrees::{is_removed, linked_worktrees};
use super::{Base, Digest, KeepStore, Kind};
use crate::disk;
use crate::drift::Share;
use crate::git::{MAIN_WORKTREE, Repo};
use crate::logging::log_and_ignore;
use crate::model::text::fingerprint;
use crate::model::{RepoPath, Result, SessionId, Time};

/// For how long, and for how many versions, it is remembered where work was committed.
const COMMITS_REMEMBERED: TimeDelta = TimeDelta::days(14);
const MAX_AWAY: usize = 1000;

/// What is known of why work may have gone since it was last looked at.
#[derive(Clone, Copy)]
pub struct Cause<'a> {
    pub now: Time,
    pub command: Option<&'a RanCommand<'a>>,
    /// Whether whoever made a version has asked for it to go.
    pub is_meant: &'a dyn Fn(&Version) -> bool,
    /// Whether the user knows of it already, as they do of what `restore` has written over.
    pub is_known: bool,
    /// Whether to ask git if the watched commits are still reached, even though HEAD has not moved.
    pub checks_commits: bool,
}

/// A tool call of the agent's that has just run.
pub struct RanCommand<'a> {
    pub line: &'a str,
    /// The part that discards, fit to be stored.
    pub shown: Option<String>,
    /// Whether nothing in it edits files.
    pub only_discards: bool,
    /// Whether all that it does is delete files, as `rm` does and git or a script may not.
    pub only_removes: bool,
    /// Whether it is an edit tool's, and so has no line.
    pub is_an_edit: bool,
    pub session: &'a SessionId,
    /// The files and folders that it names.
    pub aimed_at: &'a [PathBuf],
}

/// A repository's keeps and losses, locked, and up to date with the tree.
pub(super) struct Ledger<'a> {
    pub repo: &'a Repo,
    pub keeps: KeepStore,
    /// This worktree's.
    pub watch: Watch,
    /// The losses that could not be written, as in a sandbox.
    pub unwritten: Vec<Loss>,
    /// The paths that have just lost their work.
    pub emptied: BTreeSet<RepoPath>,
    /// Whether tracked files may have been deleted by a wipe, and not as work.
    pub has_seen_a_wipe: bool,
    /// Files with no copy that a command has discarded, if no loss has them.
    pub gone_unkept: Vec<String>,
    _lock: disk::Lock,
}

impl<'a> Ledger<'a> {
    /// The store's folder must exist.
    pub fn open(repo: &'a Repo) -> Result<Self> {
        let keeps = KeepStore::new(repo);
        let _lock = disk::lock(&keeps.folder)?;
        let watch = keeps.watch_with_edits(repo, &keeps.worktree)?;
        let (unwritten, emptied, gone_unkept) = Default::default();
        Ok(Self {
            repo,
            keeps,
            watch,
            unwritten,
            emptied,
            has_seen_a_wipe: false,
            gone_unkept,
            _lock,
        })
    }

    /// Compares the tree with what was last kept, and the removed worktrees' last keeps with nothing.
    /// What it finds counts even where it cannot be written, and is then found again the next time.
    pub fn record_changes(&mut self, mut cause: Cause) -> Result<()> {
        let stored = self.watch.clone();
        let is_migrating = self.keeps.needs_migration();
        let mut others =
            if is_migrating { self.keeps.migrated_watches()? } else { BTreeMap::new() };
        if let Some(watch) = others.remove(&self.keeps.worktree) {
            self.watch = watch;
        }
        let mut is_written = true;
        for (worktree, watch) in &others {
            is_written &= self.keeps.set_watch(worktree, watch).is_ok();
        }
        for worktree in self.keeps.watched_worktrees()? {
            if worktree != self.keeps.worktree
                && worktree != MAIN_WORKTREE
                && !others.contains_key(&worktree)
            {
                others.insert(worktree.clone(), self.keeps.watch_with_edits(self.repo, &worktree)?);
            }
        }
        let existing = linked_worktrees(self.repo);
        if is_removed(&self.keeps.worktree, &self.watch, &existing) {
            others.insert(self.keeps.worktree.clone(), std::mem::take(&mut self.watch));
        }
        for (worktree, watch) in others {
            if is_removed(&worktree, &watch, &existing) {
                self.record_removed_worktree(&worktree, watch, cause)?;
                cause.checks_commits = true;
            }
        }
        let compared = self.compare(cause);
        if self.watch != stored && self.unwritten.is_empty() {
            is_written &= self.keeps.set_watch(&self.keeps.worktree, &self.watch).is_ok();
        }
        if is_migrating && is_written && self.unwritten.is_empty() {
            // At worst, the same keeps are read in again.
            let _ = self.keeps.mark_as_migrated();
        }
        compared
    }

    pub fn tracer(&self, share: Share) -> Tracer<'_> {
        Tracer::new(self.repo, &self.keeps, share)
    }

    /// Records the work of a worktree that has been removed. Its stashed work becomes this one's to watch.
    fn record_removed_worktree(
        &mut self,
        worktree: &str,
        watch: Watch,
        cause: Cause,
    ) -> Result<()> {
        self.watch_commits_of(&watch)?;
        let mut versions = watch.here;
        versions.retain(|version| version.is_work);
        let tracer = Tracer { is_removed: true, ..self.tracer(Share::Half) };
        let traces = tracer.traces(&Vec::from_iter(&versions))?;
        let gone = versions.into_iter().zip(traces).filter(|(_, trace)| *trace == Trace::Gone);
        let lost = gone.map(|(version, _)| (severity_of(&version), version)).collect();
        self.record(
            lost,
            Loss { is_removed: true, not_kept: by_reason(&watch.unkept), ..Loss::seen(cause) },
            cause,
        )?;
        self.watch.away.extend(
            watch.away.into_iter().filter(|it| matches!(it.holder, Some(Holder::Stash(_)))),
        );
        if self.unwritten.is_empty() {
            // If this fails, the same loss is seen again, and is not recorded twice.
            let _ = self.keeps.set_watch(worktree, &Watch::default());
        }
        Ok(())
    }

    fn compare(&mut self, cause: Cause) -> Result<()> {
        let is_exact = cause.command.is_some_and(|command| {
            command.only_discards && self.watch.before == Some(fingerprint(command.line.as_bytes()))
        });
        let here: Vec<_> = self.watch.here.iter().filter(|version| version.is_work).collect();
        let share = if is_exact { Share::All } else { Share::Half };
        let is_after_a_call = cause.command.is_some();
        let traces = Tracer { is_after_a_call, ..self.tracer(share) }.traces(&here)?;
        let mut found: Vec<_> = here.into_iter().cloned().zip(traces).collect();
        let (settled, doubtful) = self.sort_what_is_away(cause)?;
        let dropped_commits = Vec::from_iter(doubtful.iter().filter_map(|it| match &it.holder {
            Some(Holder::Commit(id)) => Some((it.version.path.clone(), id.clone())),
            _ => None,
        }));
        let traces = self
            .tracer(Share::Half)
            .traces(&Vec::from_iter(doubtful.iter().map(|it| &it.version)))?;

        found.retain(|(_, trace)| *trace != Trace::Here);
        self.watch.away = settled;
        for (away, trace) in doubtful.into_iter().zip(traces) {
            match trace {
                // Its commit was amended or rebased.
                Trace::Here
                    if away.was_committed_in_place
                        && !self.repo.status()?.changes.contains_key(&away.version.path) =>
                {
                    let holder = self.repo.status()?.head.clone().map(Holder::Commit);
                    self.watch.away.push(Away { holder, ..away });
                }
                // One that is back in its file is covered by that file's own version.
                Trace::Here | Trace::Reworked => {}
                // The file's own version has gone too, and that is the one to bring back.
                Trace::Gone
                    if found.iter().any(|(it, _)| overlap(&it.path, &away.version.path))
                        && matches!(away.holder, Some(Holder::Index(_))) =>
                {
                    log_and_ignore(
                        "the trail",
                        self.keeps.add_to_trail([&away.version].into_iter()),
                    );
                }
                trace => found.push((away.version, trace)),
            }
        }

        let gone = Vec::from_iter(
            found.iter().filter(|(_, trace)| *trace == Trace::Gone).map(|(it, _)| it),
        );
        let is_tidying = self.took_only_its_own_new_files(cause.command, &gone)?;
        let mut lost = Vec::new();
        let mut reworked = Vec::new();
        for (version, trace) in found {
            match trace {
                Trace::Gone if is_tidying || self.is_meant(&version, cause)? => {
                    lost.push((Severity::Meant, version))
                }
                Trace::Gone if self.was_only_moved(&version)? => {
                    lost.push((Severity::Slight, version))
                }
                Trace::Gone => lost.push((severity_of(&version), version)),
                Trace::Reworked => reworked.push((Severity::Slight, version)),
                // A renamed file is watched under its old name until it is kept under its new one.
                Trace::Held(holder @ Holder::Path(_)) => {
                    if self.watch.away.iter().all(|away| away.version != version) {
                        self.watch.put_away([version], Some(holder));
                    }
                }
                Trace::Here => {}
                Trace::Held(holder) => {
                    log::debug!(
                        "the work on {} has left its file, and is held by {holder:?}",
                        version.path
                    );
                    self.watch.here.retain(|watched| *watched != version);
                    self.watch.put_away([version], Some(holder));
                }
            }
        }
        for (severity, version) in &lost {
            let why = match severity {
                Severity::Meant => {
                    "its author named it in order to discard it, so there is no alarm"
                }
                Severity::Slight => {
                    "it was only a move, a deletion or a small change, so there is no alarm"
                }
                Severity::Missed => "no command of its author's named it, so it counts as lost",
            };
            log::debug!(
                "the version of {} in keep {} is in no file, commit or stash: {why}",
                version.path,
                version.origin.id
            );
        }
        self.has_seen_a_wipe = lost.iter().any(|(severity, _)| *severity == Severity::Missed);
        if self.has_seen_a_wipe {
            lost.extend(reworked);
        }
        for (_, version) in &lost {
            self.watch.here.retain(|watched| watched != version);
            self.emptied.insert(version.path.clone());
        }
        self.mark_wiped_paths(&lost)?;
        let is_lost = |path: &RepoPath| lost.iter().any(|(_, it)| it.path == *path);
        let commit = dropped_commits.into_iter().rfind(|(path, _)| is_lost(path)).map(|(_, id)| id);
        let mut not_kept = self.take_vanished_unkept(cause)?;
        if !self.has_seen_a_wipe {
            let is_a_discard = cause.command.is_some_and(|command| command.shown.is_some());
            self.gone_unkept.extend(not_kept.drain(..).filter(|_| is_a_discard));
        }
        self.record(lost, Loss { is_exact, not_kept, commit, ..Loss::seen(cause) }, cause)
    }

    /// An edit tool takes out lines in order to be rid of them, but the user's are never its to take.
    fn is_meant(&self, version: &Version, cause: Cause) -> Result<bool> {
        let is_edited = cause.command.is_some_and(|command| {
            let file = self.repo.root.join(version.path.as_str());
            command.is_an_edit && command.aimed_at.contains(&file) && file.exists()
        });
        Ok((cause.is_meant)(version)
            || (is_edited && !self.tracer(Share::Half).is_written_over(version)?))
    }

    /// As when a session deletes its scratch files, however it spells their names.
    fn took_only_its_own_new_files(
        &self,
        command: Option<&RanCommand>,
        gone: &[&Version],
    ) -> Result<bool> {
        let Some(command) = command.filter(|it| it.only_removes && !gone.is_empty()) else {
            return Ok(false);
        };
        let watched = self.watch.by_path();
        let mut changes = self.repo.status()?.changes.iter();
        let took_a_tracked_file = changes.any(|(path, change)| {
            change.in_head.is_some()
                && !watched.contains_key(path)
                && super::files::metadata(&self.repo.root, path).is_none()
        });
        let is_its_own_new = |it: &&Version| {
            it.by.as_ref() == Some(command.session) && it.file.base == Base::Kept(Kind::Absent)
        };
        Ok(!took_a_tracked_file && gone.iter().all(is_its_own_new))
    }

    /// The files with no copy that are no longer there, in words, less those that the command named.
    fn take_vanished_unkept(&mut self, cause: Cause) -> Result<Vec<String>> {
        let root = &self.repo.root;
        let (mut vanished, present): (BTreeMap<_, _>, _) = std::mem::take(&mut self.watch.unkept)
            .into_iter()
            .partition(|(path, _)| root.join(path.as_str()).symlink_metadata().is_err());
        self.watch.unkept = present;
        let named = cause.command.map_or(&[][..], |command| command.aimed_at);
        vanished.retain(|path, _| !named.contains(&root.join(path.as_str())));
        if !vanished.is_empty()
            && let Some(stash) = self.repo.stashes()?.first()
        {
            let stashed = self.repo.all_stashed_changes(stash)?;
            vanished.retain(|path, _| !stashed.contains_key(path));
        }
        Ok(by_reason(&vanished))
    }

    /// Whether it is, byte for byte, what a commit has under the name of another changed file.
    fn was_only_moved(&self, version: &Version) -> Result<bool> {
        let bytes = version.file.kind.digest().and_then(|digest| self.keeps.blob(digest));
        let Some(bytes) = bytes else { return Ok(false) };
        let own = self.repo.hash_bytes(&bytes)?;
        let mut bases = self.watch.here.iter().map(|it| &it.file.base);
        Ok(bases.any(|base| matches!(base, Base::Committed { id, .. } if *id == own)))
    }

    /// Those whose holder needs no second look, and those that must be traced again.
    fn sort_what_is_away(&self, cause: Cause) -> Result<(Vec<Away>, Vec<Away>)> {
        let mut away = self.watch.away[self.watch.away.len().saturating_sub(MAX_AWAY)..].to_vec();
        away.retain(|it| {
            matches!(it.holder, None | Some(Holder::Stash(_) | Holder::Index(_)))
                || cause.now - it.version.origin.at < COMMITS_REMEMBERED
        });
        let has_stashed = away.iter().any(|it| matches!(it.holder, Some(Holder::Stash(_))));
        let stashes = if has_stashed { self.repo.stashes_and_autostash()? } else { Vec::new() };
        let mut commits = BTreeSet::new();
        for it in away.iter().filter(|it| it.version.by.is_none()) {
            if let Some(Holder::Commit(id)) = &it.holder
                && Some(id) != self.repo.status()?.head.as_ref()
                && (cause.checks_commits || self.watch.head != self.repo.status()?.head)
            {
                commits.insert(id);
            }
        }
        let dropped = self.repo.unreached(commits)?;
        let (mut settled, mut doubtful) = (Vec::new(), Vec::new());
        for it in away {
            let is_still_held = match &it.holder {
                None => false,
                Some(Holder::Stash(id)) => stashes.iter().any(|stash| stash.commit == *id),
                Some(Holder::Commit(id)) => it.version.by.is_some() || !dropped.contains(id),
                Some(Holder::Index(id)) => {
                    let change = self.repo.status()?.changes.get(&it.version.path);
                    change
                        .and_then(|change| change.in_index.as_ref())
                        .is_some_and(|blob| blob.id == *id)
                }
                Some(Holder::Worktree(_) | Holder::Path(_)) => true,
            };
            if is_still_held { &mut settled } else { &mut doubtful }.push(it);
        }
        Ok((settled, doubtful))
    }

    /// The files that a wipe deleted or emptied are no work. Otherwise putting them back would be
    /// a loss, and `restore` would delete them again.
    fn mark_wiped_paths(&mut self, lost: &[(Severity, Version)]) -> Result<()> {
        let Some((_, example)) = lost.first() else { return Ok(()) };
        let watched: BTreeSet<_> = self.watch.here.iter().map(|it| it.path.clone()).collect();
        for path in self.repo.status()?.changes.keys().filter(|path| !watched.contains(*path)) {
            let size = super::files::metadata(&self.repo.root, path).map(|about| about.len());
            let is_wiped = self.emptied.contains(path) || (self.has_seen_a_wipe && size.is_none());
            if is_wiped && size.is_none_or(|size| size == 0) {
                let mut hole = Version { path: path.clone(), is_work: false, ..example.clone() };
                hole.file.kind = super::files::read(&self.repo.root, path)?.0;
                hole.file.stamp = None;
                self.watch.here.push(hole);
            }
        }
        Ok(())
    }

    /// Copies that were made in mid-turn have none, and a loss is listed and restored by its keep.
    fn give_a_list(&self, lost: &mut [(Severity, Version)]) -> Result<()> {
        let origins = || lost.iter().map(|(_, version)| &version.origin);
        let Some(newest) =
            origins().max_by_key(|it| it.at).filter(|_| !origins().all(KeptIn::has_a_list))
        else {
            return Ok(());
        };
        let mut keep =
            Keep::new(Occasion::AfterCall, newest.at, newest.branch.clone(), newest.head.clone());
        keep.files.extend(lost.iter().map(|(_, it)| (it.path.clone(), it.file.clone())));
        let id = self.keeps.add_while_locked(&keep, &Blobs::new(), None)?.id;
        for (_, version) in lost {
            version.origin.id.clone_from(&id);
        }
        Ok(())
    }

    /// `about` has all of the loss but its versions and its name.
    fn record(
        &mut self,
        mut lost: Vec<(Severity, Version)>,
        about: Loss,
        cause: Cause,
    ) -> Result<()> {
        if lost.is_empty() {
            return Ok(());
        }
        // A kill may have come between recording a loss and taking it off the watch.
        if let Some(last) = self.keeps.loss_names()?.first().and_then(|name| self.keeps.loss(name))
        {
            lost.retain(|(_, version)| {
                last.versions.iter().all(|(it, _)| {
                    (&it.path, &it.file, it.origin.at)
                        != (&version.path, &version.file, version.origin.at)
                })
            });
        }
        log_and_ignore("a list of the lost versions", self.give_a_list(&mut lost));
        let is_to_be_told =
            !cause.is_known && lost.iter().any(|(severity, _)| *severity == Severity::Missed);
        // A new worktree of the same name has lost nothing.
        let worktree = if about.is_removed { MAIN_WORKTREE } else { &self.keeps.worktree };
        let loss = Loss {
            versions: lost.into_iter().map(|(severity, version)| (version, severity)).collect(),
            name: self.keeps.next_loss_name(cause.now, worktree)?,
            ..about
        };
        if self.keeps.add_loss(&loss, is_to_be_told).is_err() {
            self.unwritten.push(loss);
        }
        Ok(())
    }
}

impl Loss {
    fn seen(cause: Cause) -> Self {
        let command = cause.command.and_then(|command| command.shown.clone());
        Self { v: 1, seen_at: cause.now, command, ..Self::default() }
    }
}

fn overlap(one: &RepoPath, other: &RepoPath) -> bool {
    one.is_at_or_under(other) || other.is_at_or_under(one)
}

fn severity_of(version: &Version) -> Severity {
    let is_empty = version.file.kind.digest() == Some(&Digest::of(b""));
    if version.file.kind == Kind::Absent || is_empty { Severity::Slight } else { Severity::Missed }
}
