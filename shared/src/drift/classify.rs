//! Compares the repository with one of our own snapshots.
//!
//! A snapshot lists up to 100 paths, and only sums up the *unlisted* rest. A listed path is
//! *watched* if it was uncommitted or its author called it relevant; the others are there because
//! the branch's own commits changed them. A file that is another task's counts for the
//! classification, which other tools share, and for nothing else.

use std::collections::BTreeSet;

use super::arrival::Landing;
use super::built_upon::Foundation;
use super::fate::{Fate, Fates};
use super::landed::landing;
use super::lookups::Restorable;
use super::position::{Ancestry, is_gone, operation, position};
use super::records::{PathRecords, path_records, with_committed};
use super::search::FateSearch;
use super::tree::{WorkTree, in_commit};
use super::{Lookups, reasons, unlisted, unread};
use crate::model::Classification::{Drifted, Exact, Unverifiable};
use crate::model::{
    Advice, Content, ObjectId, PathRecord, Record, RepoPath, Result, Verdict, Work,
};

/// How many changed files of relevant folders are followed one by one.
const FOLLOWED_IN_FOLDERS: usize = 100;

pub(super) fn compare(tree: &WorkTree, whole: &Record, lookups: &Lookups) -> Result<Verdict> {
    let Lookups { journalled, restorable, other_tasks } = *lookups;
    let mut verdict = Verdict::exact();
    // These two come first because they can run while the status is being fetched.
    let landing = landing(tree.repo, &whole.without(&BTreeSet::new()), journalled);
    operation(tree.repo, whole.operation, &mut verdict)?;

    let ancestry = position(tree, whole.branch.as_deref(), whole.head.as_ref(), &mut verdict)?;
    // Nothing else that has been looked at so far can make it unverifiable.
    let lacks_history = verdict.classification == Unverifiable;
    let mut differing = differing(tree, whole, ancestry)?;
    let mut edited = unlisted::edits(tree, whole)?;
    let is_in_doubt = |path: &&RepoPath| !whole.paths[*path].relevant && !whole.paths[*path].beside;
    let has_doubts = !edited.is_empty() || differing.iter().any(is_in_doubt);
    let others = if has_doubts { other_tasks()? } else { BTreeSet::new() };
    let record = &whole.without(&others);
    let moved = differing.len() + edited.len();
    differing.retain(|path| record.paths.contains_key(path));
    edited.retain(|path| !others.contains(path));
    verdict.have_others_files_moved = differing.len() + edited.len() < moved;
    if !differing.is_empty() {
        verdict.classification = Drifted;
    }
    let (unlisted, in_folders) = unlisted::compare(tree, whole, ancestry, &edited)?;
    let default = record.default_branch.as_deref().unwrap_or("the default branch");
    if landing == Ok(Landing::Landed) {
        // How the repository has moved no longer matters, so those reasons go.
        verdict.work = Work::Landed;
        verdict.reasons = vec![format!(
            "all of the work has reached {default}; `handoff close --landed` retires the note"
        )];
    } else {
        let comparison =
            Comparison { tree, record, ancestry, lacks_history, differing: &differing };
        let reported = comparison.find_the_work(&in_folders).and_then(|fates| {
            comparison.report(fates, &in_folders, &landing, restorable, &mut verdict)
        });
        if let Err(error) = reported {
            verdict.work = Work::Unknown;
            verdict.add(Unverifiable, reasons::not_followed(&differing, &error));
        }
        verdict.work = verdict.work.max(unlisted.work);
        verdict.reasons.extend(unlisted.reasons);
        let lost_unlisted = unlisted.work == Work::Unknown
            && record.rest.as_ref().is_some_and(|rest| rest.dirty > 0);
        if lost_unlisted {
            let mut kept = restorable()?;
            kept.retain(|path, source| {
                *source == super::Source::Kept && !record.paths.contains_key(path)
            });
            if !kept.is_empty() && !verdict.restorable {
                verdict.restorable = true;
                verdict
                    .reasons
                    .push("some of them are lost, and `handoff restore` brings them back".into());
            }
            verdict.lost.extend(kept.into_keys());
        }
    }
    verdict.classification = verdict.classification.max(unlisted.classification);
    match landing {
        Ok(Landing::Reverted(commit)) => {
            let by = commit.map_or("a later commit".into(), |id| format!("commit {}", id.short()));
            verdict
                .reasons
                .insert(0, format!("the work reached {default}, but {by} took it out again"));
            verdict.advice = Advice::Ask;
        }
        // A partial clone may lack the history, and what is here can still be compared.
        Err(error) => {
            verdict.add(Exact, format!("cannot tell whether it has landed: {}", error.cause))
        }
        Ok(Landing::Landed | Landing::NotYet) => {}
    }
    unread::compare(tree, record, &mut verdict)?;
    reasons::not_compared(tree, record, &mut verdict)?;
    Ok(verdict)
}

/// What has become of each recorded path that is not as it was. It is what `compare` puts into words.
pub fn fates(tree: &WorkTree, record: &Record) -> Result<Fates> {
    let mut verdict = Verdict::exact();
    let ancestry = position(tree, record.branch.as_deref(), record.head.as_ref(), &mut verdict)?;
    let lacks_history = verdict.classification == Unverifiable;
    let differing = &differing(tree, record, ancestry)?;
    // On its own branch, a file with new content has changed. A search would only say how much.
    let here = tree.versions(differing)?;
    let is_new = |path: &&RepoPath| {
        let content = &here[*path].content;
        *content != Content::Absent && !record.paths[*path].earlier.contains(content)
    };
    if tree.repo.branch() == record.branch
        && differing.iter().all(is_new)
        && tree.repo.stashes()?.is_empty()
    {
        return Ok(differing.iter().map(|&path| (path.clone(), Fate::Changed)).collect());
    }
    let mut fates =
        Comparison { tree, record, ancestry, lacks_history, differing }.find_the_work(&[])?;
    fates.retain(|path, _| differing.contains(&path));
    Ok(fates)
}

struct Comparison<'a> {
    tree: &'a WorkTree<'a>,
    record: &'a Record,
    ancestry: Ancestry,
    /// Whether this is a shallow clone that cannot tell how HEAD relates to the saved commit.
    lacks_history: bool,
    /// The watched paths whose content here is not the recorded one.
    differing: &'a [&'a RepoPath],
}

impl Comparison<'_> {
    /// Looks for each part of the note's work that is not simply here.
    /// `in_folders` are the changed files of the folders that the author called relevant.
    fn find_the_work(&self, in_folders: &[RepoPath]) -> Result<Fates> {
        let own_base = self.own_base()?;
        // All of the work, and the part of it to look for.
        let mut work = match self.ancestry {
            Ancestry::Apart => with_committed(self.tree.repo, self.record, own_base.as_ref())?,
            _ => self.record.paths.clone(),
        };
        let mut sought = work.clone();
        if matches!(self.ancestry, Ancestry::Same | Ancestry::Ahead) {
            // HEAD has the branch's own commits, so their files need no search unless they were undone.
            if own_base.is_none() || !self.are_its_commits_undone()? {
                sought.retain(|path, _| self.differing.contains(&path));
            }
            let members = self.folder_members(in_folders)?;
            work.extend(members.clone());
            sought.extend(members);
        } else if self.lacks_history {
            // Later commits may well have changed what the branch had committed.
            sought.retain(|_, saved| is_watched(saved));
        }
        FateSearch::new(self.tree, self.record, own_base.as_ref(), &work).fates_of(sought)
    }

    /// The commit after which the note's own commits begin, if this clone has it.
    fn own_base(&self) -> Result<Option<ObjectId>> {
        let repo = self.tree.repo;
        let base = match self.ancestry {
            Ancestry::Same | Ancestry::Ahead => self.record.base.clone(),
            Ancestry::Apart => start_of_the_lost_commits(self.tree, self.record)?,
            Ancestry::Unknown => None,
        };
        match base {
            Some(base) if repo.is_shallow() && !repo.has(&base)? => Ok(None),
            other => Ok(other),
        }
    }

    /// Turns the fate of each path into the verdict's `work` and reasons.
    fn report(
        &self,
        mut fates: Fates,
        in_folders: &[RepoPath],
        landing: &Result<Landing>,
        restorable: Restorable,
        verdict: &mut Verdict,
    ) -> Result<()> {
        if self.ancestry == Ancestry::Unknown && fates.is_empty() {
            verdict.work = Work::Unknown;
        }
        // A folder's files come and go, so one that a commit removed is not lost work.
        fates.retain(|path, fate| {
            !in_folders.contains(path) || !matches!(fate, Fate::RemovedBy(_) | Fate::RenamedBy(..))
        });
        if let Some(branch) = &self.record.branch
            && is_gone(self.tree.repo, self.record)?
        {
            match landing {
                // The reason, which names the revert, is added by `compare`.
                Ok(Landing::Reverted(_)) => {
                    verdict.work = Work::Missing;
                    return Ok(());
                }
                // With the branch gone, a file may differ because the work was merged and then edited.
                _ if fates.values().any(|fate| *fate == Fate::Changed) => {
                    verdict.work = Work::Unknown;
                    verdict.reasons = vec![reasons::branch_gone(branch, self.record)];
                    return Ok(());
                }
                _ => {}
            }
        }
        let has_its_commits = self.ancestry != Ancestry::Unknown;
        let Self { record, differing, .. } = *self;
        reasons::explain(&fates, record, differing, has_its_commits, restorable, verdict);
        Ok(())
    }

    /// Whether later commits left nothing of the branch's own commits. Where every path of the
    /// work is watched, that shows anyway, and is not looked into.
    fn are_its_commits_undone(&self) -> Result<bool> {
        let mut work = self.record.paths.clone();
        work.retain(|_, saved| saved.is_work());
        if self.ancestry != Ancestry::Ahead || work.values().all(is_watched) {
            return Ok(false);
        }
        let here = self.tree.versions(&Vec::from_iter(work.keys()))?;
        let committed: PathRecords = work.into_iter().filter(|(_, saved)| !saved.dirty).collect();
        if committed.iter().any(|(path, saved)| here[path].content == saved.content) {
            return Ok(false);
        }
        // Every one of their files has changed, so it takes their lines to tell an undoing from more work.
        Foundation::of(self.tree.repo, self.record, &committed, None)?.is_undone_in(&here)
    }

    /// The changed files of relevant folders, as if the note had named each.
    fn folder_members(&self, changed: &[RepoPath]) -> Result<PathRecords> {
        if changed.is_empty() {
            return Ok(PathRecords::new());
        }
        let head = self.record.head.as_ref();
        let paths: Vec<_> = changed.iter().take(FOLLOWED_IN_FOLDERS).collect();
        let mut saved = in_commit(self.tree.repo, head, &paths)?;
        saved.retain(|_, version| version.content != Content::Absent);
        path_records(self.tree.repo, head, head, &saved)
    }
}

fn is_watched(saved: &PathRecord) -> bool {
    saved.relevant || saved.dirty
}

/// Where the note's commits begin, now that HEAD no longer has them all.
fn start_of_the_lost_commits(tree: &WorkTree, record: &Record) -> Result<Option<ObjectId>> {
    // All of a side branch's commits are the note's work. Of the default branch's, only the lost ones are.
    if !record.on_side_branch()
        && let (Some(saved), Some(head)) = (&record.head, &tree.status()?.head)
        && let Some(fork) = tree.repo.merge_base(saved, std::slice::from_ref(head))?
    {
        return Ok(Some(fork));
    }
    Ok(record.base.clone())
}

/// The watched paths whose content here is not the recorded one.
fn differing<'a>(
    tree: &WorkTree,
    record: &'a Record,
    ancestry: Ancestry,
) -> Result<Vec<&'a RepoPath>> {
    let changes = &tree.status()?.changes;
    let mut watched = Vec::new();
    for (path, saved) in record.paths.iter().filter(|(_, saved)| is_watched(saved)) {
        // Git vouches for a clean file at the same commit. One that was absent may be there now, ignored.
        let is_known_to_be_the_same = ancestry == Ancestry::Same
            && !saved.dirty
            && !changes.contains_key(path)
            && saved.content != Content::Absent;
        if !is_known_to_be_the_same {
            tree.settle_if_it_has(path, &saved.content)?;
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
