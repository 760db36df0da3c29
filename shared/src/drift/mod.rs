//! Snapshots, and what has become of them. docs/drift.md states the rule.

mod capture;
mod classify;
mod fate;
mod foreign;
mod landed;
mod lines;
mod position;
mod reasons;
mod tree;
mod unlisted;

use std::path::Path;

pub(crate) use capture::{capture, outside_git};
pub(crate) use tree::WorkTree;

use crate::git::Repo;
use crate::model::{Classification, Error, Result, Snapshot, Verdict};

/// How many paths a reason names.
const NAMED: usize = 5;

/// Never fails: whatever cannot be found out makes the note unverifiable.
pub(crate) fn compare(root: &Path, tree: Option<&WorkTree>, snapshot: &Snapshot) -> Verdict {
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
        (Some(tree), Some(record), _) => classify::compare(tree, record),
        (Some(tree), None, Some(common)) => foreign::compare(tree, common),
    };
    verdict.unwrap_or_else(|error: Error| unverifiable(&error.cause))
}

/// Whether the note has landed, without the rest of a comparison.
pub(crate) fn has_landed(repo: &Repo, snapshot: &Snapshot) -> bool {
    snapshot.record.as_ref().is_some_and(|record| landed::has_landed(repo, record).unwrap_or(false))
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
