//! Chooses the keep that has lost work, and brings that work back.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Notes;
use super::keeping::Kept;
use crate::git::Repo;
use crate::keep::restore::{self, Action, Plan};
use crate::keep::{self, Digest, Fate, Kind, Occasion, Shelf};
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, RepoPath, Result, Time};
use crate::session::discarded;

/// How many keeps are searched for what an earlier restore wrote.
const SEARCHED: usize = 50;

/// What `restore` is asked for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Restoring {
    /// The note whose work is wanted.
    pub note: Option<String>,
    /// The id of a keep, or its start.
    pub at: Option<String>,
    /// Only these files and folders, unless there are none.
    pub paths: Vec<PathBuf>,
    /// A folder to write the kept versions to, in place of the work tree.
    pub to: Option<PathBuf>,
    /// Say what would be done, and write nothing.
    pub dry_run: bool,
}

/// What `restore` did, or in a dry run would do.
#[derive(Debug, Default)]
#[non_exhaustive]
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
    /// A later keep that has other lost work.
    pub later: Option<String>,
}

/// A keep, as `restore --list` shows it.
#[derive(Debug)]
#[non_exhaustive]
pub struct KeepSummary {
    /// What `restore --at` takes.
    pub id: String,
    /// When it was made.
    pub at: Time,
    /// `start`, `stop`, `save`, `restore` or `import`.
    pub occasion: &'static str,
    /// The branch that it was made on, if any.
    pub branch: Option<String>,
    /// The files that it holds.
    pub paths: Vec<String>,
    /// The uncommitted files that it does not hold, and why.
    pub left_out: Vec<String>,
}

impl Notes<'_> {
    pub(super) fn repository(&self) -> Result<&Repo> {
        let repo = self.project.repo.as_ref();
        repo.ok_or_else(|| {
            Error::declined("this folder is not a git repository", "Run this in the project.")
        })
    }

    /// The keeps of every worktree, newest first. A damaged one is a warning.
    pub fn keeps(&self) -> Result<Vec<KeepSummary>> {
        let shelf = Shelf::of(self.repository()?);
        let mut all = Vec::new();
        for label in shelf.labels()? {
            match shelf.read(&label) {
                Ok(keep) => all.push(KeepSummary {
                    id: label.id,
                    at: keep.at,
                    occasion: keep.occasion.as_str(),
                    branch: keep.branch,
                    paths: keep.files.keys().map(ToString::to_string).collect(),
                    left_out: keep.left_out,
                }),
                Err(error) => self.warn(error.cause),
            }
        }
        Ok(all)
    }

    /// Brings back uncommitted work that has been lost, and keeps what it changes first.
    pub fn restore(&self, request: &Restoring) -> Result<Restored> {
        let repo = self.repository()?;
        let _lock = self.lock()?;
        let mut paths = Vec::new();
        for path in &request.paths {
            let Some(inside) = self.project.inside(path) else {
                return Err(Error::declined(
                    format!("{} is outside the project", path.display()),
                    "Name a path in it.",
                ));
            };
            paths.push(inside);
        }
        let Some((kept, mut plan)) = self.source(repo, request, &paths)? else {
            return Ok(Restored::default());
        };
        let mut restored =
            Restored { source: Some((kept.name, kept.keep.at)), ..Restored::default() };
        match &request.to {
            Some(folder) => {
                plan = restore::copy_to(
                    &self.project.env.cwd.join(folder),
                    &kept.keep,
                    &kept.blobs,
                    request.dry_run,
                )?
            }
            None if request.dry_run => {}
            None => restored.undo = restore::carry_out(repo, &plan, self.project.now())?,
        }
        for (path, action) in plan {
            match action {
                Action::Nothing => {}
                Action::Write { kind: Kind::Absent, .. } => {
                    restored.changed.push((path.to_string(), "deleted"))
                }
                Action::Write { merged, .. } => restored
                    .changed
                    .push((path.to_string(), if merged { "merged" } else { "written" })),
                Action::Conflict(why) => restored.conflicts.push((path.to_string(), why)),
            }
        }
        // The status is still that from before anything was written.
        if let Ok(Some(later)) =
            keep::lost(repo, kept.keep.at.timestamp_millis(), &discarded(self.project)?)
            && later.paths.iter().any(|path| !kept.keep.files.contains_key(path))
            && paths.is_empty()
        {
            restored.later = Some(later.label.id);
        }
        restored.left_out = kept.keep.left_out;
        Ok(restored)
    }

    /// The keep to restore from, and what to do with each of its files. `None` if nothing is lost.
    fn source(
        &self,
        repo: &Repo,
        request: &Restoring,
        paths: &[RepoPath],
    ) -> Result<Option<(Kept, Plan)>> {
        let shelf = Shelf::of(repo);
        if let Some(id) = &request.at {
            let mut labels = shelf.labels()?;
            labels.retain(|label| !id.is_empty() && label.id.starts_with(id));
            labels.dedup_by(|a, b| a.id == b.id);
            let [label] = &labels[..] else {
                let cause = format!("`{}` is not the id of one keep", clip(id, 40));
                return Err(Error::declined(cause, "`handoff restore --list` shows them."));
            };
            let kept = Kept::read(&shelf, label, paths)?;
            let plan = plan_for(repo, &kept)?;
            return Ok(Some((kept, plan)));
        }
        if request.note.is_some() || self.scope.track.is_some() {
            let note = self.named_or_chosen(request.note.as_deref())?;
            let kept = self.kept_for(&note, paths)?.ok_or_else(|| {
                let cause = format!("no uncommitted work of {} is kept here", self.name(&note.header));
                Error::declined(cause, "`handoff restore --list` shows what is, and `handoff export` brings it from another machine.")
            })?;
            if request.to.is_some() {
                return Ok(Some((kept, Plan::new())));
            }
            return if_lost(repo, kept, Fate::Outgrown);
        }
        match self.choose() {
            Ok(Some(note)) => {
                let is_lost = self.verdict(self.tree().as_ref(), &note).restorable;

                if let Some(kept) = self.kept_for(&note, paths)?
                    && (is_lost || kept.keep.occasion == Occasion::Import)
                    && let Some(found) = if_lost(repo, kept, Fate::Outgrown)?
                {
                    return Ok(Some(found));
                }
            }
            // Where several notes fit, the newest keep has the work of them all.
            Ok(None) | Err(Error { kind: ErrorKind::Declined, .. }) => {}
            Err(error) => self.warn(format!("the notes were not looked at: {}", error.cause)),
        }
        self.newest_with_lost_work(repo, paths)
    }

    /// Without `paths`, that is the keep that a briefing tells of, or else the very newest.
    fn newest_with_lost_work(
        &self,
        repo: &Repo,
        paths: &[RepoPath],
    ) -> Result<Option<(Kept, Plan)>> {
        let shelf = Shelf::of(repo);
        let wiped = keep::lost(repo, 0, &discarded(self.project)?)?.map(|lost| lost.label);
        if let Some(label) = wiped
            && let Some(found) = if_lost(repo, Kept::read(&shelf, &label, paths)?, Fate::Replaced)?
        {
            return Ok(Some(found));
        }
        for label in shelf.labels()?.iter().filter(|label| label.is_this_worktrees) {
            let kept = Kept::read(&shelf, label, paths)?;
            if kept.keep.occasion != Occasion::Restore && !kept.keep.files.is_empty() {
                return if_lost(repo, kept, Fate::Replaced);
            }
        }
        match paths.first() {
            Some(path) => Err(Error::declined(
                format!("no keep of this worktree has {path}"),
                "`handoff restore --list` shows what they have.",
            )),
            None => Ok(None),
        }
    }
}

/// The files of a keep that have met `least` or a worse fate, and their plan, if that does anything.
fn if_lost(repo: &Repo, mut kept: Kept, least: Fate) -> Result<Option<(Kept, Plan)>> {
    let fates = keep::fates(repo, &kept.keep, &kept.blobs)?;
    kept.keep.files.retain(|path, _| fates.get(path).is_some_and(|fate| *fate >= least));
    let plan = plan_for(repo, &kept)?;
    Ok(plan.values().any(|action| *action != Action::Nothing).then_some((kept, plan)))
}

fn plan_for(repo: &Repo, kept: &Kept) -> Result<Plan> {
    let shelf = Shelf::of(repo);
    let mut outgrown = last_restored(repo, kept)?;
    if let Some(earlier_round) = kept.keep.follows {
        for label in shelf.of_note(earlier_round)? {
            for (path, file) in shelf.read(&label)?.files {
                outgrown.extend(file.kind.digest().map(|digest| (path, digest.clone())));
            }
        }
    }
    restore::plan(repo, &kept.keep, &kept.blobs, &outgrown)
}

/// The versions that the last restore wrote from an older keep than this, which it may write over.
fn last_restored(repo: &Repo, kept: &Kept) -> Result<BTreeSet<(RepoPath, Digest)>> {
    let shelf = Shelf::of(repo);
    let mut written = BTreeSet::new();
    let mut older = BTreeSet::new();
    for label in shelf.labels()?.iter().filter(|label| label.is_this_worktrees).take(SEARCHED) {
        let Ok(keep) = shelf.read(label) else { continue };
        for (path, file) in keep.files {
            match (keep.occasion, file.base) {
                (Occasion::Restore, keep::Base::Kept(kind)) => {
                    written.extend(kind.digest().map(|it| (path, it.clone())))
                }
                _ if keep.at < kept.keep.at => {
                    older.extend(file.kind.digest().map(|it| (path, it.clone())))
                }
                _ => {}
            }
        }
    }
    Ok(&written & &older)
}
