//! The one answer to "what was lost". The briefing, the hooks and every command read it here.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::{Cause, Ledger};
use super::loss::{self, Hearer, Loss, Severity};
use super::trace::Trace;
use super::tracer::Tracer;
use super::watch::{Holder, Version};
use super::worktrees::linked_worktrees;
use super::{Blobs, KeepStore, restore};
use crate::drift::Share;
use crate::git::{MAIN_WORKTREE, Repo};
use crate::model::{ObjectId, RepoPath, Result};

/// How a lost version stands now.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    Kept,
    Elsewhere(Holder),
    Damaged,
}

#[derive(Clone, Debug)]
pub struct Lost {
    pub version: Version,
    pub state: Availability,
    pub severity: Severity,
    /// The name of the loss that it is part of.
    pub loss: String,
    pub command: Option<String>,
    /// Whether it went with its worktree.
    pub is_removed: bool,
    /// Whether the file now has other work, which this cannot be merged with.
    pub is_in_conflict: bool,
    /// The files that went with it and had no copy, in words.
    pub not_kept: Vec<String>,
    /// The dropped commit that had it.
    pub commit: Option<ObjectId>,
}

impl Lost {
    /// Whether someone would want to hear of it.
    pub fn is_missed(&self) -> bool {
        self.severity == Severity::Missed && !matches!(self.state, Availability::Elsewhere(_))
    }
}

#[derive(Debug, Default)]
pub struct Account {
    /// The newest loss first.
    pub lost: Vec<Lost>,
    /// Work that has left the tree for a stash, a commit or another worktree, the newest first.
    pub held: Vec<(Version, Holder)>,
    /// The ledger's own files that could not be read.
    pub damage: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossQuery {
    ForEverything,
    /// For what has not been told, which stays so.
    WhatIsUntold,
    /// For the same, in order to tell it. Nobody else then gets it.
    ToTell(Hearer),
}

/// Brings the ledger up to date with the tree, and checks each entry that is asked for again.
pub fn account(repo: &Repo, cause: Cause, query: LossQuery) -> Result<Account> {
    if !KeepStore::new(repo).folder.is_dir() {
        return Ok(Account::default());
    }
    let mut ledger = Ledger::open(repo)?;
    ledger.record_changes(cause)?;
    let keeps = &ledger.keeps;
    let mut names = match query {
        LossQuery::ForEverything => keeps.loss_names()?,
        LossQuery::WhatIsUntold => keeps.untold_names(Hearer::User)?,
        LossQuery::ToTell(audience) => keeps.untold_names(audience)?,
    };
    names.retain(|name| loss::is_of(name, &keeps.worktree) || loss::is_of(name, MAIN_WORKTREE));

    let mut account = Account::default();
    let mut losses: Vec<_> = ledger.unwritten.iter().rev().cloned().collect();
    for name in &names {
        match keeps.loss(name) {
            Some(loss) => losses.push(loss),
            None if keeps.loss_path(name).exists() => {
                account.damage.push(format!("the record of loss {name}"))
            }
            None => {}
        }
    }
    // The work of a removed worktree is told in the main one, or to the command that removed it.
    losses.retain(|loss| {
        let is_wanted_here = query == LossQuery::ForEverything
            || loss.seen_at == cause.now && cause.command.is_some();
        loss.worktree() == keeps.worktree || (loss.is_removed && is_wanted_here)
    });
    for loss in &mut losses {
        let is_fresh = matches!(query, LossQuery::ToTell(_)) && loss.seen_at == cause.now;
        account.lost.extend(check_again(&ledger, loss, is_fresh)?);
    }
    if let LossQuery::ToTell(audience) = query {
        let own = names.iter().filter(|name| loss::is_of(name, &keeps.worktree));
        for name in own.chain(losses.iter().map(|loss| &loss.name)) {
            keeps.clear_marks(name, audience)?;
        }
        // A loss lasts 30 days from now.
        for loss in losses.iter().filter(|loss| !ledger.unwritten.contains(loss)) {
            keeps.rewrite_loss(loss)?;
        }
    }
    if query == LossQuery::ForEverything {
        account.held = still_away(&ledger)?;
    }
    Ok(account)
}

/// Takes out of the loss what is back in its file and is kept or committed there.
/// One that `is_fresh` was found by this run, and a second search could cost the deadline.
fn check_again(ledger: &Ledger, loss: &mut Loss, is_fresh: bool) -> Result<Vec<Lost>> {
    let share = if loss.is_exact { Share::All } else { Share::Half };
    let versions: Vec<_> = loss.versions.iter().map(|(version, _)| version).collect();
    let tracer = Tracer { were_lost: true, ..ledger.tracer(share) };
    let traces =
        if is_fresh { vec![Trace::Gone; versions.len()] } else { tracer.traces(&versions)? };
    let gone = versions
        .iter()
        .zip(&traces)
        .filter(|(_, trace)| matches!(trace, Trace::Gone | Trace::Reworked));
    let gone = Vec::from_iter(gone.map(|(version, _)| *version).filter(|_| !loss.is_removed));
    let conflicts =
        if gone.is_empty() { BTreeSet::new() } else { restore::in_conflict(ledger.repo, &gone)? };
    let watched = ledger.watch.by_path();
    let mut lost = Vec::new();
    let mut remaining = Vec::new();
    for ((version, severity), trace) in loss.versions.iter().cloned().zip(traces) {
        let is_whole = ledger.keeps.has_whole(&version.file.kind);
        let state = match trace {
            Trace::Here => None,
            Trace::Held(holder) => Some(Availability::Elsewhere(holder)),
            Trace::Gone | Trace::Reworked => {
                Some(if is_whole { Availability::Kept } else { Availability::Damaged })
            }
        };
        let is_safe_again = state.is_none()
            && (watched.get(&version.path).is_some_and(|it| it.is_untouched(ledger.repo))
                || !ledger.repo.status()?.changes.contains_key(&version.path)
                    && version.file.kind.digest().is_some());
        if !is_safe_again {
            remaining.push((version.clone(), severity));
        }
        lost.extend(state.map(|state| Lost {
            is_in_conflict: conflicts.contains(&version.path),
            version,
            state,
            severity,
            loss: loss.name.clone(),
            command: loss.command.clone(),
            is_removed: loss.is_removed,
            not_kept: loss.not_kept.clone(),
            commit: loss.commit.clone(),
        }));
    }
    if remaining.len() < loss.versions.len() {
        loss.versions = remaining;
        // If this cannot be written, the same is found again.
        let _ = ledger.keeps.rewrite_loss(loss);
    }
    Ok(lost)
}

/// The newest held version of each path, unless the file has it again.
fn still_away(ledger: &Ledger) -> Result<Vec<(Version, Holder)>> {
    let mut seen = BTreeSet::new();
    let away = ledger
        .watch
        .away
        .iter()
        .rev()
        .filter(|it| !it.was_committed_in_place)
        .map(|it| &it.version);
    let versions: Vec<_> = away.filter(|version| seen.insert(&version.path)).collect();
    let traces = ledger.tracer(Share::Half).traces(&versions)?;
    let held = versions.into_iter().zip(traces).filter_map(|(version, trace)| match trace {
        Trace::Held(holder) => Some((version.clone(), holder)),
        _ => None,
    });
    Ok(held.collect())
}

/// What has become of versions that the ledger does not have, such as those of a note from elsewhere.
pub fn traces(repo: &Repo, versions: &[&Version], blobs: &Blobs) -> Result<Vec<Trace>> {
    Tracer { blobs, ..Tracer::new(repo, &KeepStore::new(repo), Share::Half) }.traces(versions)
}

/// Takes versions that `restore` has put back out of the ledger.
pub fn settle(repo: &Repo, restored: &[&Version]) -> Result<()> {
    let ledger = Ledger::open(repo)?;
    let restored: BTreeMap<&RepoPath, _> =
        restored.iter().map(|it| (&it.path, &it.file.kind)).collect();
    for mut loss in ledger.keeps.loss_names()?.iter().filter_map(|name| ledger.keeps.loss(name)) {
        let before = loss.versions.len();
        if loss.is_removed || loss.worktree() == ledger.keeps.worktree {
            loss.versions
                .retain(|(version, _)| restored.get(&version.path) != Some(&&version.file.kind));
        }
        if loss.versions.len() < before {
            ledger.keeps.rewrite_loss(&loss)?;
        }
    }
    Ok(())
}

/// Takes the losses that fit as meant, so that nothing tells or offers them. Returns their paths.
pub fn accept(
    repo: &Repo,
    cause: Cause,
    fits: &dyn Fn(&Version) -> bool,
) -> Result<BTreeSet<RepoPath>> {
    let mut lost = account(repo, cause, LossQuery::ForEverything)?.lost;
    lost.retain(|it| it.is_missed() && fits(&it.version));
    if lost.is_empty() {
        return Ok(BTreeSet::new());
    }
    let ledger = Ledger::open(repo)?;
    for entries in lost.chunk_by(|one, next| one.loss == next.loss) {
        let Some(mut loss) = ledger.keeps.loss(&entries[0].loss) else { continue };
        for (_, severity) in loss.versions.iter_mut().filter(|(version, _)| fits(version)) {
            *severity = Severity::Meant;
        }
        ledger.keeps.rewrite_loss(&loss)?;
    }
    Ok(lost.into_iter().map(|it| it.version.path).collect())
}

/// Whether there may be anything to tell. It starts no process, and reads none of the user's files.
pub fn may_have_news(repo: &Repo, audience: Hearer) -> Result<bool> {
    let keeps = KeepStore::new(repo);
    let worktrees = keeps.watched_worktrees()?;
    if keeps.untold_names(audience)?.iter().any(|name| loss::is_of(name, &keeps.worktree)) {
        return Ok(true);
    }
    let mut linked = worktrees.iter().filter(|worktree| *worktree != MAIN_WORKTREE).peekable();
    if linked.peek().is_some() {
        let existing = linked_worktrees(repo);
        if linked.any(|worktree| !existing.contains_key(worktree)) {
            return Ok(true);
        }
    }
    if !worktrees.contains(&keeps.worktree) {
        return Ok(keeps.needs_migration());
    }
    let watch = keeps.watch(&keeps.worktree)?;
    let may_be_dropped = |holder: &Option<Holder>| match holder {
        Some(Holder::Stash(id)) => !repo.is_in_the_stash_log(id),
        other => other.is_none(),
    };
    Ok(!keeps.queued_edits(&keeps.worktree)?.is_empty()
        || watch.here.iter().any(|version| version.is_work && !version.is_untouched(repo))
        || watch.away.iter().any(|away| may_be_dropped(&away.holder)))
}

/// Whether a loss has been recorded that this hearer has yet to be told of.
pub fn has_untold(repo: &Repo, hearer: Hearer) -> Result<bool> {
    Ok(!KeepStore::new(repo).untold_names(hearer)?.is_empty())
}

/// The paths that the last look found uncommitted, and those edited since.
pub fn known_paths(repo: &Repo) -> Result<Vec<RepoPath>> {
    let keeps = KeepStore::new(repo);
    let watch = keeps.watch(&keeps.worktree)?;
    let mut paths = BTreeSet::from_iter(watch.here.into_iter().map(|version| version.path));
    let staged = watch.away.into_iter().filter(|it| matches!(it.holder, Some(Holder::Index(_))));
    paths.extend(staged.map(|it| it.version.path));
    paths.extend(watch.unkept.into_keys());
    paths.extend(keeps.queued_edits(&keeps.worktree)?.into_iter().map(|edit| edit.path));
    Ok(paths.into_iter().collect())
}
