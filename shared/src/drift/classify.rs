//! Compares the repository with one of our own snapshots.

use super::capture::with_committed;
use super::fate::fates;
use super::landed::has_landed;
use super::position::{Ancestry, operation, position};
use super::tree::WorkTree;
use super::{NAMED, reasons, unlisted};
use crate::model::Classification::{Drifted, Unverifiable};
use crate::model::text::some_of;
use crate::model::{Content, ObjectId, Record, RepoPath, Result, Verdict, Work};

pub(super) fn compare(tree: &WorkTree, record: &Record) -> Result<Verdict> {
    let mut verdict = Verdict::exact();
    // These two come first because they can run while the status is being fetched.
    let landed = has_landed(tree.repo, record)?;
    operation(tree.repo, record.operation, &mut verdict)?;

    let ancestry = position(tree, record.branch.as_deref(), record.head.as_ref(), &mut verdict)?;
    let differing = differing(tree, record, ancestry)?;
    if !differing.is_empty() {
        verdict.classification = Drifted;
    }
    if !landed {
        find_the_work(tree, record, ancestry, &differing, &mut verdict)?;
    } else if !differing.is_empty() {
        verdict.find(
            Drifted,
            format!("differs here from the saved version: {}", some_of(&differing, NAMED)),
        );
    }
    let unlisted = unlisted::compare(tree, record, ancestry)?;
    verdict.classification = verdict.classification.max(unlisted.classification);
    verdict.work = if landed { Work::Landed } else { verdict.work.max(unlisted.work) };
    verdict.reasons.extend(unlisted.reasons);
    if let Some(default) = record.default_branch.as_ref().filter(|_| landed) {
        let reason = format!(
            "all of the work has reached {default}; `handoff close --landed` retires the note"
        );
        verdict.reasons.insert(0, reason);
    }
    reasons::not_compared(tree, record, &mut verdict)?;
    Ok(verdict)
}

fn find_the_work(
    tree: &WorkTree,
    record: &Record,
    ancestry: Ancestry,
    differing: &[&RepoPath],
    verdict: &mut Verdict,
) -> Result<()> {
    let own_base = match ancestry {
        Ancestry::Same | Ancestry::Ahead => record.base.clone().filter(|_| !tree.repo.is_shallow()),
        Ancestry::Apart => own_commits_base(tree, record)?,
        Ancestry::Unknown => None,
    };
    let mut sought = match ancestry {
        Ancestry::Apart => with_committed(tree.repo, record, own_base.as_ref())?,
        _ => record.paths.clone(),
    };
    sought.retain(|path, saved| match ancestry {
        Ancestry::Same | Ancestry::Ahead => differing.contains(&path),
        // In a shallow clone, later commits may well have changed what the branch had committed.
        _ => saved.dirty || saved.relevant || verdict.classification != Unverifiable,
    });
    if ancestry == Ancestry::Unknown && sought.is_empty() {
        verdict.work = Work::Unknown;
    }
    reasons::explain(&fates(tree, record, own_base.as_ref(), sought)?, record, differing, verdict);
    Ok(())
}

/// Where the commits that HEAD no longer has begin.
fn own_commits_base(tree: &WorkTree, record: &Record) -> Result<Option<ObjectId>> {
    let (Some(saved), Some(head)) = (&record.head, &tree.status()?.head) else {
        return Ok(record.base.clone());
    };
    let fork = tree.repo.merge_base(saved, std::slice::from_ref(head))?;
    Ok(if record.on_side_branch() { record.base.clone() } else { fork.or(record.base.clone()) })
}

/// The relevant and uncommitted paths whose content here is not the recorded one.
fn differing<'a>(
    tree: &WorkTree,
    record: &'a Record,
    ancestry: Ancestry,
) -> Result<Vec<&'a RepoPath>> {
    let changes = &tree.status()?.changes;
    let mut watched = Vec::new();
    for (path, saved) in record.paths.iter().filter(|(_, saved)| saved.relevant || saved.dirty) {
        let untouched = ancestry == Ancestry::Same && !saved.dirty && !changes.contains_key(path);
        if !(untouched && saved.content != Content::Absent) {
            tree.expect(path, &saved.content)?;
            watched.push(path);
        }
    }
    let versions = tree.versions(&watched)?;
    let mut differing = Vec::new();
    for path in watched {
        if !versions[path].is(&record.paths[path], tree.repo)? {
            differing.push(path);
        }
    }
    Ok(differing)
}
