//! Compares the repository with one of our own snapshots.

use super::arrival::Landing;
use super::built_upon::Foundation;
use super::fate::{Fate, Fates, Search};
use super::landed::landing;
use super::last_tip::Journalled;
use super::position::{Ancestry, is_gone, operation, position};
use super::records::{PathRecords, path_records, with_committed};
use super::tree::{WorkTree, in_commit};
use super::{Restorable, reasons, unlisted};
use crate::model::Classification::{Drifted, Exact, Unverifiable};
use crate::model::{Advice, Content, ObjectId, Record, RepoPath, Result, Verdict, Work};

/// How many changed files of relevant folders are followed one by one.
const FOLLOWED_IN_FOLDERS: usize = 100;

pub(super) fn compare(
    tree: &WorkTree,
    record: &Record,
    journalled: &Journalled,
    restorable: Restorable,
) -> Result<Verdict> {
    let mut verdict = Verdict::exact();
    // These two come first because they can run while the status is being fetched.
    let landing = landing(tree.repo, record, journalled);
    operation(tree.repo, record.operation, &mut verdict)?;

    let ancestry = position(tree, record.branch.as_deref(), record.head.as_ref(), &mut verdict)?;
    let differing = differing(tree, record, ancestry)?;
    if !differing.is_empty() {
        verdict.classification = Drifted;
    }
    let (unlisted, in_folders) = unlisted::compare(tree, record, ancestry)?;
    let default = record.default_branch.as_deref().unwrap_or("the default branch");
    if landing == Ok(Landing::Landed) {
        verdict.work = Work::Landed;
        verdict.reasons = vec![format!(
            "all of the work has reached {default}; `handoff close --landed` retires the note"
        )];
    } else {
        let comparison = Comparison { tree, record, ancestry, differing: &differing, restorable };
        if let Err(error) = comparison.find_the_work(&in_folders, &landing, &mut verdict) {
            verdict.work = Work::Unknown;
            verdict.find(Unverifiable, reasons::not_followed(&differing, &error));
        }
        verdict.work = verdict.work.max(unlisted.work);
        verdict.reasons.extend(unlisted.reasons);
        let lost_unlisted = unlisted.work == Work::Unknown
            && record.rest.as_ref().is_some_and(|rest| rest.dirty > 0);
        if lost_unlisted && !verdict.restorable && !restorable().is_empty() {
            verdict.restorable = true;
            verdict.reasons.push(
                "they are kept, and `handoff restore --dry-run` shows any that are lost".into(),
            );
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
            verdict.find(Exact, format!("cannot tell whether it has landed: {}", error.cause))
        }
        Ok(Landing::Landed | Landing::NotYet) => {}
    }
    reasons::not_compared(tree, record, &mut verdict)?;
    Ok(verdict)
}

struct Comparison<'a> {
    tree: &'a WorkTree<'a>,
    record: &'a Record,
    ancestry: Ancestry,
    /// The relevant and uncommitted paths whose content here is not the recorded one.
    differing: &'a [&'a RepoPath],
    restorable: Restorable<'a>,
}

impl Comparison<'_> {
    fn find_the_work(
        &self,
        in_folders: &[RepoPath],
        landing: &Result<Landing>,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let repo = self.tree.repo;
        let own_base = match self.ancestry {
            Ancestry::Same | Ancestry::Ahead => self.record.base.clone(),
            Ancestry::Apart => own_commits_base(self.tree, self.record)?,
            Ancestry::Unknown => None,
        };
        let own_base = match own_base {
            Some(base) if repo.is_shallow() && !repo.has(&base)? => None,
            other => other,
        };
        let mut saved = match self.ancestry {
            Ancestry::Apart => with_committed(repo, self.record, own_base.as_ref())?,
            _ => self.record.paths.clone(),
        };
        let mut sought = saved.clone();
        match self.ancestry {
            Ancestry::Same | Ancestry::Ahead => {
                let members = self.folder_members(in_folders)?;
                saved.extend(members.clone());
                if !self.is_undone(own_base.as_ref())? {
                    sought.retain(|path, _| self.differing.contains(&path));
                }
                sought.extend(members);
            }
            // In a shallow clone, later commits may well have changed what the branch had committed.
            _ if verdict.classification == Unverifiable => {
                sought.retain(|_, saved| saved.dirty || saved.relevant);
            }
            Ancestry::Apart | Ancestry::Unknown => {}
        }
        if self.ancestry == Ancestry::Unknown && sought.is_empty() {
            verdict.work = Work::Unknown;
        }
        let fates = Search::new(self.tree, self.record, own_base.as_ref(), &saved).fates_of(sought);
        self.report(fates?, in_folders, landing, verdict)
    }

    fn report(
        &self,
        mut fates: Fates,
        in_folders: &[RepoPath],
        landing: &Result<Landing>,
        verdict: &mut Verdict,
    ) -> Result<()> {
        // A folder's files come and go, so one that a commit removed is not lost work.
        fates.retain(|path, fate| {
            !in_folders.contains(path) || !matches!(fate, Fate::RemovedBy(_) | Fate::RenamedBy(..))
        });
        if let Some(branch) = &self.record.branch
            && is_gone(self.tree.repo, self.record)?
        {
            match landing {
                Ok(Landing::Reverted(_)) => {
                    verdict.work = Work::Missing;
                    return Ok(());
                }
                _ if fates.values().any(|fate| *fate == Fate::Changed) => {
                    verdict.work = Work::Unknown;
                    verdict.reasons = vec![reasons::branch_gone(branch, self.record)];
                    return Ok(());
                }
                _ => {}
            }
        }
        reasons::explain(&fates, self.record, self.differing, self.restorable, verdict);
        Ok(())
    }

    /// Whether later commits left nothing of the branch's own, in files that nobody called relevant.
    fn is_undone(&self, own_base: Option<&ObjectId>) -> Result<bool> {
        let mut work = self.record.paths.clone();
        work.retain(|_, saved| saved.is_work());
        let is_watched = work.values().all(|saved| saved.relevant || saved.dirty);
        if self.ancestry != Ancestry::Ahead || is_watched || own_base.is_none() {
            return Ok(false);
        }
        let here = self.tree.versions(&work.keys().collect::<Vec<_>>())?;
        work.retain(|_, saved| !saved.dirty);
        if work.iter().any(|(path, saved)| here[path].content == saved.content) {
            return Ok(false);
        }
        Foundation::of(self.tree.repo, self.record, &work, None)?.is_undone_in(&here)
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
