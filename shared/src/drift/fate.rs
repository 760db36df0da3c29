//! Looks for work that is not simply where it was left: here, on its branch, or in a stash.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::lines::Texts;
use super::tree::{Version, Versions, WorkTree, after, in_commit};
use crate::git::Repo;
use crate::model::{Content, ObjectId, Operation, PathRecord, Record, RepoPath, Result, Work};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Absent,
    /// Absent, but another path has its content.
    Moved(RepoPath),
    /// Back at an earlier version.
    Reverted,
    Changed,
    Stashed(String),
    InWorktree(String),
    OnBranch(String),
    /// The file differs, but only by changes that are not the note's.
    SameLines,
    Here,
}

impl Fate {
    pub fn work(&self) -> Work {
        match self {
            Self::Absent | Self::Moved(_) | Self::Reverted => Work::Missing,
            Self::Changed => Work::Changed,
            Self::Stashed(_) => Work::Stashed,
            Self::InWorktree(_) | Self::OnBranch(_) | Self::SameLines | Self::Here => Work::Intact,
        }
    }
}

/// Somewhere that the work might be.
struct Place {
    versions: Versions,
    /// The commit that it is, or that it sits on.
    commit: Option<ObjectId>,
}

struct Search<'a> {
    repo: &'a Repo,
    record: &'a Record,
    default_tips: Vec<ObjectId>,
    sought: BTreeMap<RepoPath, PathRecord>,
    found: BTreeMap<RepoPath, Fate>,
}

impl Search<'_> {
    fn paths(&self) -> Vec<&RepoPath> {
        self.sought.keys().collect()
    }

    /// What a place's own changes are measured against. Empty if that cannot be told.
    fn base_of(&self, place: &Place) -> Result<Versions> {
        let (repo, record) = (self.repo, self.record);
        let Some(commit) = &place.commit else { return Ok(Versions::new()) };
        let base = if record.on_side_branch() {
            let mut known = self.default_tips.clone();
            if let Some(base) = &record.base
                && known.is_empty()
                && repo.has(base)?
            {
                known.push(base.clone());
            }
            repo.merge_base(commit, &known)?
        } else {
            let pushed = record.branch.as_deref().map(|branch| repo.origin_tip(branch));
            repo.merge_base(commit, pushed.transpose()?.flatten().as_slice())?
                .or(Some(commit.clone()))
        };
        base.map_or(Ok(Versions::new()), |base| in_commit(repo, Some(&base), &self.paths()))
    }

    /// Settles every path that `place` holds.
    fn visit(&mut self, place: &Place, exactly: &Fate, by_lines: &Fate) -> Result<()> {
        let keeps_commits = match (&self.record.head, &place.commit) {
            (Some(head), Some(commit)) if !matches!(exactly, Fate::Stashed(_)) => {
                self.repo.is_ancestor(head, commit)?
            }
            _ => false,
        };
        let mut held = BTreeMap::new();
        for (path, version) in &place.versions {
            let Some(saved) = self.sought.get(path) else { continue };
            if version.is(saved, self.repo)? || (keeps_commits && !saved.dirty && !saved.relevant) {
                held.insert(path.clone(), exactly.clone());
            }
        }
        self.settle(held);
        if self.sought.is_empty() {
            return Ok(());
        }

        let base = self.base_of(place)?;
        let pairs =
            || base.iter().filter_map(|(path, old)| Some((path, old, place.versions.get(path)?)));
        let with_lines = pairs().filter(|(path, ..)| self.sought[*path].lines.is_some());
        let texts = Texts::load(self.repo, with_lines.flat_map(|(_, old, new)| [old, new]))?;
        let held = pairs().filter(|(path, old, new)| match &self.sought[*path] {
            saved if saved.lines.is_some() => texts.change(old, new) == saved.lines,
            // A file that the work only relied on may follow the default branch.
            saved => {
                let followed = old.content == new.content && new.content != Content::Absent;
                !saved.is_work() && self.record.on_side_branch() && followed
            }
        });
        self.settle(held.map(|(path, ..)| (path.clone(), by_lines.clone())).collect());
        Ok(())
    }

    fn settle(&mut self, held: BTreeMap<RepoPath, Fate>) {
        self.sought.retain(|path, _| !held.contains_key(path));
        self.found.extend(held);
    }

    fn visit_branch(&mut self, branch: &str) -> Result<()> {
        let tip = self.repo.tips(Some(branch))?.into_iter().next();
        if tip.is_some() {
            let place =
                Place { versions: in_commit(self.repo, tip.as_ref(), &self.paths())?, commit: tip };
            let fate = Fate::OnBranch(branch.into());
            self.visit(&place, &fate, &fate)?;
        }
        if !self.sought.is_empty()
            && let Some(other) = self.repo.worktree_of(branch)?
        {
            let versions = WorkTree::new(&other).versions(&self.paths())?;
            let fate = Fate::InWorktree(other.root.display().to_string());
            self.visit(&Place { versions, commit: other.status()?.head.clone() }, &fate, &fate)?;
        }
        Ok(())
    }

    fn visit_stashes(&mut self) -> Result<()> {
        for stash in self.repo.stashes()? {
            if self.sought.is_empty() {
                break;
            }
            // A stash holds only what it changed, not everything that it was made on top of.
            let mut changes = self.repo.changes(Some(&stash.parent), Some(&stash.commit))?;
            changes.extend(self.repo.changes(None, stash.untracked.as_ref())?);
            changes.retain(|path, _| self.sought.contains_key(path));
            if !changes.is_empty() {
                let fate = Fate::Stashed(stash.name);
                self.visit(
                    &Place { versions: after(changes), commit: Some(stash.parent) },
                    &fate,
                    &fate,
                )?;
            }
        }
        Ok(())
    }
}

/// `own_base` is where the branch's own commits begin, if this clone has them.
pub(super) fn fates(
    tree: &WorkTree,
    record: &Record,
    own_base: Option<&ObjectId>,
    sought: BTreeMap<RepoPath, PathRecord>,
) -> Result<BTreeMap<RepoPath, Fate>> {
    if sought.is_empty() {
        return Ok(BTreeMap::new());
    }
    let repo = tree.repo;
    let default_tips = repo.tips(record.default_branch.as_deref())?;
    let mut search = Search { repo, record, default_tips, sought, found: BTreeMap::new() };
    let here =
        Place { versions: tree.versions(&search.paths())?, commit: tree.status()?.head.clone() };
    search.visit(&here, &Fate::Here, &Fate::SameLines)?;
    // A rebase moves its branch only when it finishes, so until then the branch is another place.
    if let Some(branch) = &record.branch
        && !search.sought.is_empty()
        && (repo.branch() != record.branch || repo.operation()? == Some(Operation::Rebase))
    {
        search.visit_branch(branch)?;
    }
    if !search.sought.is_empty() {
        search.visit_stashes()?;
    }
    // The recorded commit may not be in this clone, and then no move can be seen.
    let since = LazyCell::new(|| tree.delta(record.head.as_ref(), true).unwrap_or_default());
    let moved_to = |content: &Content| {
        let is_copy = |(path, now): &(&RepoPath, &Content)| {
            *now == content && !record.paths.contains_key(*path)
        };
        since.iter().find(is_copy).map(|(path, _)| path.clone())
    };
    // The snapshot lists only the latest few of a path's earlier versions.
    let history = own_base
        .zip(record.head.as_ref())
        .map(|(base, head)| repo.steps_between(base, head, &search.paths()));
    let history = history.transpose()?.unwrap_or_default();
    for (path, saved) in search.sought {
        let mut replaced = history
            .get(&path)
            .into_iter()
            .flatten()
            .map(|step| Version::of(step.old.as_ref()).content);
        let now = &here.versions[&path].content;
        let fate = match now {
            Content::Absent => moved_to(&saved.content).map_or(Fate::Absent, Fate::Moved),
            _ if saved.earlier.contains(now) || replaced.any(|old| old == *now) => Fate::Reverted,
            _ => Fate::Changed,
        };
        search.found.insert(path, fate);
    }
    Ok(search.found)
}
