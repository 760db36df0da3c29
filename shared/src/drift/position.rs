//! Compares the branch and HEAD with the recorded ones.

use super::tree::WorkTree;
use crate::format::secrets;
use crate::git::{Divergence, Repo};
use crate::model::Classification::{Advanced, Drifted, Unverifiable};
use crate::model::text::{clip, count, shell_word, some_of};
use crate::model::{ObjectId, Operation, Record, Result, Verdict};

/// How many paths a reason names.
pub(super) const NAMED: usize = 5;

const DETACHED: &str = "a detached HEAD";

/// How HEAD relates to the recorded one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ancestry {
    Same,
    Ahead,
    /// The recorded commit is here, but HEAD does not descend from it.
    Apart,
    /// This clone does not have the recorded commit, or cannot tell.
    Unknown,
}

/// Adds to `verdict` what has become of the `branch` and the commit that the note was `saved` at.
pub(super) fn position(
    tree: &WorkTree,
    branch: Option<&str>,
    saved: Option<&ObjectId>,
    verdict: &mut Verdict,
) -> Result<Ancestry> {
    let repo = tree.repo;
    let current = repo.branch();
    let head = tree.status()?.head.as_ref();
    let moved_away = current.as_deref() != branch;
    if moved_away {
        let reason = format!(
            "saved on {}, but this is {}; {}",
            branch.unwrap_or(DETACHED),
            current.as_deref().unwrap_or(DETACHED),
            way_back(repo, branch, saved, head)?,
        );
        if is_on(repo, branch) {
            verdict.add(Drifted, reason);
        } else {
            verdict.add_obstacle(reason);
        }
    }
    let (saved, head) = match (saved, head) {
        _ if saved == head => return Ok(Ancestry::Same),
        (Some(saved), Some(head)) => (saved, head),
        (None, _) => {
            verdict.add(Advanced, "the first commits have been made since");
            return Ok(Ancestry::Ahead);
        }
        (Some(_), None) => {
            verdict.add(Drifted, "this branch has no commits");
            return Ok(Ancestry::Unknown);
        }
    };
    let short = saved.short();
    let too_shallow = format!(
        "this shallow clone has too little history to place {short}; `git fetch --unshallow` gets it"
    );
    let Some(divergence) = repo.divergence(saved, head)? else {
        repo.check_history()?;
        if repo.is_shallow() {
            verdict.add(Unverifiable, too_shallow);
        } else {
            verdict.add(Drifted, format!("the saved commit {short} is not in this clone; push it from where it was made, then fetch"));
        }
        return Ok(Ancestry::Unknown);
    };
    if divergence.lost == 0 {
        let ahead = count(divergence.gained, "commit");
        let mut new = Vec::from_iter(
            repo.subjects(head, Some(saved), 3)?.iter().map(|line| clip(&secrets::mask(line), 60)),
        );
        // Only the latest are named, but all are counted.
        new.resize(divergence.gained, String::new());
        verdict.add(
            Advanced,
            format!(
                "HEAD is {ahead} ahead; `git log {short}..` shows what is new: {}",
                some_of(new, 3)
            ),
        );
        return Ok(Ancestry::Ahead);
    }
    // Commits may only seem lost in a shallow clone, unless it has one that both sides share.
    if repo.is_shallow() && repo.merge_base(saved, std::slice::from_ref(head))?.is_none() {
        verdict.add(Unverifiable, too_shallow);
        return Ok(Ancestry::Unknown);
    }
    if !moved_away {
        verdict.add(Drifted, rewritten(repo, saved, head, divergence)?);
    }
    Ok(Ancestry::Apart)
}

/// How to get back to the note's branch, or why there is no way.
fn way_back(
    repo: &Repo,
    branch: Option<&str>,
    saved: Option<&ObjectId>,
    head: Option<&ObjectId>,
) -> Result<String> {
    Ok(match branch {
        Some(branch) if !repo.tips(Some(branch))?.is_empty() => match repo.worktree_of(branch)? {
            Some(other) => format!("it is checked out in {}", other.root.display()),
            None => format!("`git switch {}` goes back", shell_word(branch)),
        },
        Some(branch) if head == saved => format!("{branch} was renamed, or deleted"),
        Some(branch) => format!("there is no {branch} here"),
        None => format!("it was at {}", saved.map_or("no commit", ObjectId::short)),
    })
}

/// Whether this is the recorded branch, under that name or a new one.
pub(super) fn is_on(repo: &Repo, recorded: Option<&str>) -> bool {
    match (repo.branch(), recorded) {
        (Some(current), Some(recorded)) => {
            current == recorded || repo.former_names(&current).iter().any(|name| name == recorded)
        }
        (current, recorded) => current.is_none() && recorded.is_none(),
    }
}

/// Whether the note was saved on a side branch that is neither here nor on `origin`.
pub(super) fn is_gone(repo: &Repo, record: &Record) -> Result<bool> {
    let branch = record.branch.as_deref();
    Ok(record.on_side_branch()
        && branch.is_some()
        && !is_on(repo, branch)
        && repo.tips(branch)?.is_empty())
}

/// The subject in a line of the form "id subject".
fn subject(line: &str) -> Option<&str> {
    Some(line.split_once(' ')?.1)
}

/// Says how the branch lost the `saved` commit.
fn rewritten(
    repo: &Repo,
    saved: &ObjectId,
    head: &ObjectId,
    divergence: Divergence,
) -> Result<String> {
    let lost = repo.subjects(saved, Some(head), 100)?;
    let new = repo.subjects(head, Some(saved), 1000)?;

    let replayed = lost.iter().all(|old| new.iter().any(|new| subject(new) == subject(old)));
    let how = match (divergence.lost, divergence.gained) {
        _ if repo.operation()? == Some(Operation::Rebase) => "HEAD is partway through a rebase",
        (_, 0) => "HEAD was moved back",
        (1, 1) => "the last commit was amended",
        _ if replayed => "the branch was rebased",
        _ => "the branch's history was rewritten",
    };
    let mut shown: Vec<_> = lost.iter().map(|line| clip(&secrets::mask(line), 60)).collect();
    // Only the first two are named, but all are counted, and not all have been read.
    shown.resize(divergence.lost, String::new());
    let lost = some_of(shown, 2);
    Ok(format!(
        "{how} and no longer has {lost}; `git log {}` shows the saved history",
        saved.short()
    ))
}

/// Any operation but the one that was in progress at the save is drift.
pub(super) fn operation(
    repo: &Repo,
    recorded: Option<Operation>,
    verdict: &mut Verdict,
) -> Result<()> {
    if let Some(operation) = repo.operation()?.filter(|operation| Some(*operation) != recorded) {
        let command = if repo.is_applying_patches() { "am" } else { operation.as_str() };
        verdict.add_obstacle(format!(
            "`git {command}` is in progress; finish it, or run `git {command} --abort`"
        ));
    }
    Ok(())
}
