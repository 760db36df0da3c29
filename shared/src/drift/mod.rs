//! Snapshots, and what has become of them. docs/drift.md states the rule.

mod arrival;
mod built_upon;
mod capture;
mod classify;
mod fate;
mod foreign;
mod landed;
mod last_tip;
mod lines;
mod loss;
mod position;
mod reasons;
mod records;
mod telling;
mod tree;
mod unlisted;

use std::path::Path;

use arrival::Landing;
pub(crate) use capture::outside_git;
pub(crate) use last_tip::Journalled;
pub(crate) use tree::WorkTree;

use crate::git::Repo;
use crate::model::{Classification, Error, RepoPath, Result, Snapshot, Verdict};

/// How many paths a reason names.
const NAMED: usize = 5;

pub(crate) fn capture(tree: &WorkTree, relevant: &[RepoPath]) -> Result<Snapshot> {
    let mut snapshot = capture::capture(tree, relevant)?;
    if let Some(record) = &mut snapshot.record {
        // The tips say that nothing had landed by then, so work that already has must not name them.
        let tips = std::mem::take(&mut record.default_tips);
        let no_journal = Journalled::new(Box::new(Vec::new));
        if landed::landing(tree.repo, record, &no_journal) == Ok(Landing::NotYet) {
            record.default_tips = tips;
        }
    }
    Ok(snapshot)
}

/// Never fails: whatever cannot be found out makes the note unverifiable.
pub(crate) fn compare(
    root: &Path,
    tree: Option<&WorkTree>,
    snapshot: &Snapshot,
    journalled: &Journalled,
) -> Verdict {
    let unverifiable = |reason: &str| Verdict::unknown(Classification::Unverifiable, reason);
    let verdict = match (tree, &snapshot.record, &snapshot.common) {
        (_, None, None) => Ok(unverifiable(
            "the note has no snapshot to compare; check its claims against the files",
        )),
        (_, None, Some(common)) if common.git.is_none() => Ok(foreign::without_git(root, common)),
        (None, ..) => Ok(unverifiable("this folder is not a git repository")),
        (Some(tree), ..) if is_of_another_project(tree.repo, snapshot) => Ok(Verdict::unknown(
            Classification::Drifted,
            match snapshot.remote() {
                Some(remote) => format!("the note belongs to another project, {remote}"),
                None => {
                    "the note belongs to another project: none of its commits is in this repository"
                        .into()
                }
            },
        )),
        (Some(tree), Some(record), _) => classify::compare(tree, record, journalled),
        (Some(tree), None, Some(common)) => foreign::compare(tree, common),
    };
    verdict.unwrap_or_else(|error: Error| unverifiable(&error.cause)).advised()
}

/// Where a note's branch stands, as far as that is told without a whole comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Open,
    Landed,
    /// The branch no longer exists, and its work cannot be shown to have landed.
    BranchGone,
}

pub(crate) fn standing(
    repo: &Repo,
    snapshot: &Snapshot,
    journalled: &Journalled,
) -> Result<Standing> {
    let Some(record) = &snapshot.record else { return Ok(Standing::Open) };
    Ok(match landed::landing(repo, record, journalled)? {
        Landing::Landed => Standing::Landed,
        _ if position::is_gone(repo, record)? => Standing::BranchGone,
        _ => Standing::Open,
    })
}

/// True only when it is proven.
pub(crate) fn is_of_another_project(repo: &Repo, snapshot: &Snapshot) -> bool {
    let proven = || -> Result<bool> {
        if let Some(recorded) = snapshot.remote()
            && repo.origin()?.is_some()
        {
            // Any remote will do, so that a fork reads the notes of the project it came from.
            return Ok(!repo.remotes()?.any(|remote| remote.eq_ignore_ascii_case(recorded)));
        }
        let commits = snapshot.commits();
        for commit in &commits {
            if repo.has(commit)? {
                return Ok(false);
            }
        }
        Ok(!commits.is_empty() && !repo.is_shallow())
    };
    proven().unwrap_or(false)
}
