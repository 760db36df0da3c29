//! Snapshots, and what has become of them. docs/drift.md says what each verdict means.
//!
//! A work tree, commit or stash *holds* a path if it has the saved content, or the same removed and added
//! lines against its own base. Work has landed if the default branch has held all of it. Otherwise each
//! path is the first that fits of intact (held or built upon), stashed, missing and changed, and the worst decides.

mod arrival;
mod blocks;
mod built_upon;
mod capture;
mod classify;
mod fate;
mod foreign;
mod landed;
mod last_tip;
mod lines;
mod lookups;
mod loss;
mod position;
mod reasons;
mod records;
mod search;
mod survival;
mod telling;
mod tree;
mod typed_lines;
mod unlisted;
mod unread;

use std::collections::BTreeSet;
use std::path::Path;

use arrival::Landing;
pub use capture::{is_huge, of_files, outside_git};
pub use classify::fates;
pub use fate::{Fate, Fates};
pub use last_tip::Journalled;
pub use lines::with_line_feeds_alone;
pub use lookups::{Lookups, Source};
pub use survival::{Share, TextChange};
pub use tree::{Hashes, WorkTree};
pub use typed_lines::TypedLines;

use crate::git::Repo;
use crate::model::text::clip;
use crate::model::{Classification, Record, RepoPath, Result, Snapshot, Verdict};

pub fn capture(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Snapshot> {
    let mut snapshot = capture::capture(tree, relevant)?;
    if let Some(record) = &mut snapshot.record {
        unread::record(tree, record)?;
        // The tips say that nothing had landed by then, so work that already has must not name them.
        let tips = std::mem::take(&mut record.default_tips);
        let no_journal = Journalled::new(Box::new(Vec::new));
        if landed::landing(tree.repo, record, &no_journal) == Ok(Landing::NotYet) {
            record.default_tips = tips;
        }
    }
    Ok(snapshot)
}

/// Whether all of the recorded work has reached the default branch since it was recorded.
pub fn has_landed(repo: &Repo, record: &Record) -> Result<bool> {
    let no_journal = Journalled::new(Box::new(Vec::new));
    Ok(landed::landing(repo, record, &no_journal)? == Landing::Landed
        && landed::landing_at(repo, record, &record.default_tips, &no_journal)? != Landing::Landed)
}

/// Whether `now` has every telling line of the change from `old` to `new`.
pub fn has_whole_edit(old: &[u8], new: &[u8], now: &[u8]) -> bool {
    let [old, new, now] = [old, new, now].map(telling::Lines::of);
    now.has_all_of(&old.edit_to(&new))
}

/// Fails only if git could tell nothing at all.
pub fn compare(
    root: &Path,
    tree: Option<&WorkTree>,
    snapshot: &Snapshot,
    lookups: &Lookups,
) -> Result<Verdict> {
    let verdict = match (tree, &snapshot.record, &snapshot.common) {
        (_, None, None) => {
            unverifiable("the note has no snapshot to compare; check its claims against the files")
        }
        (_, None, Some(common)) if common.git.is_none() => foreign::without_git(root, common),
        (None, ..) => unverifiable("this folder is not a git repository"),
        (Some(tree), Some(record), _) => {
            if_ours(tree, snapshot, || classify::compare(tree, record, lookups))?
        }
        (Some(tree), None, Some(common)) => {
            if_ours(tree, snapshot, || foreign::compare(tree, common))?
        }
    };
    Ok(verdict.advised())
}

pub fn unverifiable(reason: &str) -> Verdict {
    Verdict::unknown(Classification::Unverifiable, reason).advised()
}

/// Makes the comparison, unless the note is another project's.
fn if_ours(
    tree: &WorkTree,
    snapshot: &Snapshot,
    compare: impl FnOnce() -> Result<Verdict>,
) -> Result<Verdict> {
    let remote = clip(snapshot.remote().unwrap_or("no remote"), 100);
    match kinship(tree.repo, snapshot)? {
        Kinship::Same => compare(),
        Kinship::RemoteChanged => {
            let mut verdict = compare()?;
            let now = tree.repo.origin()?.unwrap_or("not set");
            let reason = format!("origin was {remote} when the note was saved, and is now {now}");
            verdict.add(Classification::Drifted, reason);
            Ok(verdict)
        }
        Kinship::Another => Ok(Verdict::unknown(
            Classification::Drifted,
            format!("the note belongs to another project ({remote}): none of its commits is here"),
        )),
    }
}

/// Where a note's branch stands, as far as that is told without a whole comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Open,
    Landed,
    /// The branch no longer exists, and its work cannot be shown to have landed.
    BranchGone,
}

pub fn standing(repo: &Repo, snapshot: &Snapshot, journalled: &Journalled) -> Result<Standing> {
    let Some(record) = &snapshot.record else { return Ok(Standing::Open) };
    Ok(match landed::landing(repo, &record.without(&BTreeSet::new()), journalled)? {
        Landing::Landed => Standing::Landed,
        _ if position::is_gone(repo, record)? => Standing::BranchGone,
        _ => Standing::Open,
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    Same,
    /// The note's commits are here, under another remote: a move, a fork or an SSH alias.
    RemoteChanged,
    Another,
}

/// A note is another project's only where that is proven.
pub fn kinship(repo: &Repo, snapshot: &Snapshot) -> Result<Kinship> {
    let mut remotes_differ = false;
    if let Some(recorded) = snapshot.remote() {
        // Any remote will do, so that a fork reads the notes of the project it came from.
        if repo.has_remote(recorded)? {
            return Ok(Kinship::Same);
        }
        remotes_differ = repo.origin()?.is_some();
    }
    let commits = snapshot.commits();
    for commit in &commits {
        if repo.has(commit)? {
            return Ok(if remotes_differ { Kinship::RemoteChanged } else { Kinship::Same });
        }
    }
    repo.check_history()?;
    let would_have_them = !commits.is_empty() && !repo.is_shallow();
    Ok(if remotes_differ || would_have_them { Kinship::Another } else { Kinship::Same })
}
