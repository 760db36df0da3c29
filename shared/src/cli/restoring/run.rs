//! Brings lost work back.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::choice::{Choice, is_asked_for};
use super::request::{Restore, Restorer};
use crate::context::Context;
use crate::git::Repo;
use crate::keep::restore::{Action, DAMAGED, RestorePlan};
use crate::keep::{
    self, Account, Availability, Base, Digest, Keep, KeepStore, Kind, Occasion, foreign, restore,
};
use crate::lost_work::keeping::{Reason, keep_work};
use crate::lost_work::losses::{LostWork, whole_account};
use crate::model::{Error, RepoPath, Result, Time};
use crate::notes::Notes;

/// How many keeps are searched for what an earlier restore wrote.
const SEARCHED: usize = 50;

/// What `restore` did, or in a dry run would do.
#[derive(Debug, Default)]
pub struct Restored {
    /// Where the work came from, and when it was kept. `None` if nothing is lost.
    pub source: Option<(String, Time)>,
    /// Each path, with `written`, `merged` or `deleted`.
    pub changed: Vec<(String, &'static str)>,
    /// Each path that was left alone, with why.
    pub conflicts: Vec<(String, &'static str)>,
    /// What the keep does not hold.
    pub left_out: Vec<String>,
    /// The keep that has the files as they were before.
    pub undo: Option<String>,
    /// The keep of the first of `others`.
    pub later: Option<String>,
    /// The losses that it did not take, the newest first.
    pub others: Vec<LostWork>,
    /// Each path whose work needs no restoring, with words such as "on branch lexer".
    pub elsewhere: Vec<(String, String)>,
}

impl Restored {
    /// How many of the paths that were left alone have a damaged copy.
    pub fn damaged(&self) -> usize {
        self.conflicts.iter().filter(|(_, why)| *why == DAMAGED).count()
    }
}

/// A keep, as `restore --list` shows it.
#[derive(Debug)]
pub struct KeepSummary {
    /// What `restore --at` takes.
    pub id: String,
    /// When it was made.
    pub at: Time,
    /// What it was made at, such as `stop`.
    pub occasion: &'static str,
    /// The branch that it was made on, if any.
    pub branch: Option<String>,
    /// The files that it holds.
    pub paths: Vec<String>,
    /// The uncommitted files that it does not hold, and why.
    pub left_out: Vec<String>,
}

/// The keeps of every worktree, newest first. A damaged one is a warning. With `paths`, only
/// those that have them, and the copies of them that were made in mid-turn.
pub fn list_keeps(context: &Context, paths: &[PathBuf]) -> Result<Vec<KeepSummary>> {
    let keeps = KeepStore::new(context.repository()?);
    let mut all = Vec::new();
    for label in keeps.labels()? {
        match keeps.read(&label) {
            Ok(keep) => all.push(KeepSummary {
                id: label.id,
                at: keep.at,
                occasion: keep.occasion.as_str(),
                branch: keep.branch,
                paths: keep.files.keys().map(ToString::to_string).collect(),
                left_out: keep.left_out,
            }),
            Err(error) => context.warn(error.cause),
        }
    }
    let paths = inside_the_project(context, paths)?;
    if !paths.is_empty() {
        all.extend(keeps.trail()?.into_iter().map(|version| KeepSummary {
            id: version.id_of_its_copy().into(),
            at: version.origin.at,
            occasion: Occasion::AfterCall.as_str(),
            branch: version.origin.branch,
            paths: vec![version.path.to_string()],
            left_out: Vec::new(),
        }));
        for keep in &mut all {
            keep.paths.retain(|file| file.parse().is_ok_and(|file| is_asked_for(&file, &paths)));
        }
        all.retain(|keep| !keep.paths.is_empty());
        all.sort_by_key(|keep| Reverse(keep.at));
    }
    Ok(all)
}

fn inside_the_project(context: &Context, paths: &[PathBuf]) -> Result<Vec<RepoPath>> {
    let outside = |path: &Path| {
        Error::declined(format!("{} is outside the project", path.display()), "Name a path in it.")
    };
    paths.iter().map(|path| context.inside(path).ok_or_else(|| outside(path))).collect()
}

/// Brings back uncommitted work that has been lost, and keeps what it changes first.
pub fn restore_work(notes: &Notes, request: &Restore) -> Result<Restored> {
    let repo = notes.context.repository()?;
    let _lock = notes.lock()?;
    let paths = inside_the_project(notes.context, &request.path)?;
    let account = &whole_account(notes.context)?;
    Restorer { notes, repo, account, request, paths: &paths }.restore()
}

impl Restorer<'_> {
    fn restore(&self) -> Result<Restored> {
        let Self { repo, account, paths, .. } = *self;
        let mut choice = self.choose()?;
        let mut restored = what_is_not_taken(repo, account, &choice, paths)?;
        self.name_the_source(&choice, &mut restored)?;
        let foreign: Vec<_> = choice.foreign.iter().filter(|path| !paths.contains(path)).collect();
        for (path, why) in foreign::unfit_to_travel(repo, &foreign)? {
            if choice.versions.remove(&path).is_some() {
                restored.left_out.push(format!(
                    "{path} ({why} here, and from another machine; --path takes it)"
                ));
            }
        }
        for (path, action) in self.write_back(&choice, &mut restored)? {
            match action {
                Action::Nothing => {}
                Action::Write { kind: Kind::Absent, .. } => {
                    restored.changed.push((path.to_string(), "deleted"))
                }
                Action::Write { merged: true, .. } => {
                    restored.changed.push((path.to_string(), "merged"))
                }
                Action::Write { .. } => restored.changed.push((path.to_string(), "written")),
                Action::Conflict(why) => restored.conflicts.push((path.to_string(), why)),
            }
        }
        Ok(restored)
    }

    /// The newest of the keeps that the versions are from. If its list is damaged, the ledger has done without.
    fn name_the_source(&self, choice: &Choice, restored: &mut Restored) -> Result<()> {
        let origins = choice.versions.values().map(|version| &version.origin);
        let Some(origin) = origins.max_by_key(|origin| origin.at) else { return Ok(()) };
        let name = match (origin.id.as_str(), &origin.branch) {
            ("", _) => "the note's Diff Appendix".into(),
            (id, Some(branch)) => format!("keep {id} on {branch}"),
            (id, None) => format!("keep {id}"),
        };
        restored.source = Some((name, origin.at));
        let keeps = KeepStore::new(self.repo);
        match keeps.labels()?.iter().find(|label| label.id == origin.id).map(|it| keeps.read(it)) {
            Some(Ok(keep)) => restored.left_out = keep.left_out,
            Some(Err(error)) => self.notes.context.warn(error.cause),
            None => {}
        }
        Ok(())
    }

    fn write_back(&self, choice: &Choice, restored: &mut Restored) -> Result<RestorePlan> {
        let Self { repo, request, .. } = *self;
        if choice.versions.is_empty() {
            return Ok(RestorePlan::new());
        }
        let now = self.notes.context.now();
        let files =
            choice.versions.iter().map(|(path, version)| (path.clone(), version.file.clone()));
        let keep = Keep { files: files.collect(), ..Keep::new(Occasion::Restore, now, None, None) };
        let mut blobs = KeepStore::new(repo).blobs_of(&keep);
        blobs.extend(choice.blobs.clone());
        if let Some(folder) = &request.to {
            return restore::copy_to(
                &self.notes.context.env.cwd.join(folder),
                &keep,
                &blobs,
                request.dry_run,
            );
        }
        let plan = restore::plan(
            repo,
            &keep,
            &blobs,
            &(&choice.outgrown | &last_restored(repo, choice)?),
            request.overwrite,
        )?;
        if !request.dry_run {
            restored.undo = restore::carry_out(repo, &plan, now)?;
            if let Err(error) = self.settle(choice, &plan) {
                self.notes
                    .context
                    .warn(format!("the restored files were not kept again: {}", error.cause));
            }
        }
        Ok(plan)
    }

    /// What is back is kept again before it leaves the ledger, so that it is never in neither.
    fn settle(&self, choice: &Choice, plan: &RestorePlan) -> Result<()> {
        keep_work(&self.notes.context.at(&self.repo.root)?, Reason::AfterRestore)?;
        let back =
            choice.versions.values().filter(|it| !matches!(plan[&it.path], Action::Conflict(_)));
        keep::settle(self.repo, &back.collect::<Vec<_>>())
    }
}

/// The other losses, and the work that is held somewhere.
fn what_is_not_taken(
    repo: &Repo,
    account: &Account,
    choice: &Choice,
    paths: &[RepoPath],
) -> Result<Restored> {
    let others = LostWork::group(account.lost.iter().filter(|lost| {
        let taken = choice.versions.get(&lost.version.path);
        is_asked_for(&lost.version.path, paths)
            && taken.is_none_or(|it| it.file.kind != lost.version.file.kind)
    }));
    let found = account.lost.iter().filter_map(|lost| match &lost.state {
        Availability::Elsewhere(holder) => Some((&lost.version, holder)),
        _ => None,
    });
    let mut elsewhere = BTreeMap::new();
    for (version, holder) in
        account.held.iter().map(|(version, holder)| (version, holder)).chain(found)
    {
        if is_asked_for(&version.path, paths) && !choice.versions.contains_key(&version.path) {
            elsewhere.entry(version.path.to_string()).or_insert(holder.in_words(repo)?);
        }
    }
    Ok(Restored {
        later: others.iter().find(|loss| !loss.meant).map(|loss| loss.keep.clone()),
        others,
        elsewhere: elsewhere.into_iter().collect(),
        ..Restored::default()
    })
}

/// The versions that the last restores wrote from older keeps than these are from, which these may write over.
fn last_restored(repo: &Repo, choice: &Choice) -> Result<BTreeSet<(RepoPath, Digest)>> {
    let keeps = KeepStore::new(repo);
    let mut written = BTreeSet::new();
    let mut older = BTreeSet::new();
    for label in
        keeps.labels()?.iter().filter(|label| keeps.is_this_worktrees(label)).take(SEARCHED)
    {
        let Ok(keep) = keeps.read(label) else { continue };
        for (path, file) in keep.files {
            let Some(wanted) = choice.versions.get(&path) else { continue };
            match (keep.occasion, file.base) {
                (Occasion::Restore, Base::Kept(kind)) => {
                    written.extend(kind.digest().map(|it| (path, it.clone())))
                }
                _ if keep.at < wanted.origin.at => {
                    older.extend(file.kind.digest().map(|it| (path, it.clone())))
                }
                _ => {}
            }
        }
    }
    Ok(&written & &older)
}
