//! Finds where a note's branch got to, which is what a merge takes.

use std::cell::LazyCell;

use crate::git::Repo;
use crate::model::{ObjectId, Record, Result};

/// The commits that sessions made on the note's branch, newest first. Looking them up is slow.
pub type Journalled<'a> = LazyCell<Vec<ObjectId>, Box<dyn FnOnce() -> Vec<ObjectId> + 'a>>;

/// How many of the commits remembered for a deleted branch are tried.
const REMEMBERED: usize = 3;

pub(super) struct LastTips {
    /// Those that descend from the saved HEAD, less any that another of them descends from.
    pub commits: Vec<ObjectId>,
    pub branch_exists: bool,
}

pub(super) fn last_tips(
    repo: &Repo,
    record: &Record,
    head: &ObjectId,
    journalled: &Journalled,
) -> Result<LastTips> {
    let Some(branch) = &record.branch else {
        return Ok(LastTips { commits: Vec::new(), branch_exists: false });
    };
    let mut candidates = repo.tips(Some(branch))?;
    let branch_exists = repo.local_tip(branch)?.is_some();
    if !branch_exists {
        candidates.extend(repo.left_at(branch)?.into_iter().take(REMEMBERED));
        candidates.extend(journalled.iter().take(REMEMBERED).cloned());
    }

    let mut commits: Vec<ObjectId> = Vec::new();
    'candidates: for candidate in candidates {
        if commits.contains(&candidate) || !repo.is_ancestor(head, &candidate)? {
            continue;
        }
        for known in &mut commits {
            if repo.is_ancestor(&candidate, known)? {
                continue 'candidates;
            }
            if repo.is_ancestor(known, &candidate)? {
                *known = candidate;
                continue 'candidates;
            }
        }
        commits.push(candidate);
    }
    Ok(LastTips { commits, branch_exists })
}
