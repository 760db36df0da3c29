//! Looks for work that is not simply where it was left: here, on its branch, or in a stash.

use super::built_upon::Foundation;
use super::fate::{Fate, Fates};
use super::lines::Texts;
use super::position::is_on;
use super::records::PathRecords;
use super::tree::{FileVersions, Hashes, WorkTree, after, in_commit};
use crate::git::Repo;
use crate::model::{Content, ObjectId, Operation, Record, RepoPath, Result};

/// How many stashes are compared by their lines, which takes some git calls for each.
const STASHES_BY_LINES: usize = 3;

/// Somewhere that the work might be.
struct Site {
    versions: FileVersions,
    /// The commit that it is, or that it sits on.
    commit: Option<ObjectId>,
}

pub(super) struct FateSearch<'a> {
    tree: &'a WorkTree<'a>,
    repo: &'a Repo,
    record: &'a Record,
    /// Where the branch's own commits begin, if this clone has them.
    own_base: Option<&'a ObjectId>,
    /// Every path of the note, whether it is sought or not.
    saved: &'a PathRecords,
    sought: PathRecords,
    found: Fates,
}

impl<'a> FateSearch<'a> {
    pub fn new(
        tree: &'a WorkTree<'a>,
        record: &'a Record,
        own_base: Option<&'a ObjectId>,
        saved: &'a PathRecords,
    ) -> Self {
        let (sought, found) = Default::default();
        Self { tree, repo: tree.repo, record, own_base, saved, sought, found }
    }

    pub fn fates_of(mut self, sought: PathRecords) -> Result<Fates> {
        if sought.is_empty() {
            return Ok(Fates::new());
        }
        self.sought = sought;
        let here = self.in_work_tree(self.tree)?;
        self.visit(&here, &Fate::Here, &Fate::SameLines)?;
        let operation = self.repo.operation()?;
        let is_at_home = is_on(self.repo, self.record.branch.as_deref());
        // A rebase moves its branch only when it finishes, so until then the branch is another place.
        if let Some(branch) = &self.record.branch
            && (!is_at_home || operation == Some(Operation::Rebase))
        {
            self.visit_branch(branch)?;
        }
        let mut losses = super::loss::losses(self.tree, self.record, self.own_base, &self.sought)?;
        // In the middle of a merge, a file can have the work's lines and conflict markers too.
        if is_at_home && operation == self.record.operation {
            self.visit_as_built_upon(here, &losses)?;
        }
        self.visit_stashes()?;
        losses.retain(|path, _| self.sought.contains_key(path));
        self.found.extend(losses);
        Ok(self.found)
    }

    fn in_work_tree(&self, tree: &WorkTree) -> Result<Site> {
        let versions = tree.versions(&self.saved.keys().collect::<Vec<_>>())?;
        Ok(Site { versions, commit: tree.status()?.head.clone() })
    }

    fn paths(&self) -> Vec<&RepoPath> {
        self.sought.keys().collect()
    }

    fn settle(&mut self, path: &RepoPath, fate: &Fate) {
        if self.sought.remove(path).is_some() {
            self.found.insert(path.clone(), fate.clone());
        }
    }

    fn descends_from_the_note(&self, place: &Site) -> Result<bool> {
        match (&self.record.head, &place.commit) {
            (Some(head), Some(commit)) => self.repo.is_ancestor(head, commit),
            (head, _) => Ok(head.is_none()),
        }
    }

    /// What a place's own changes are measured against. Empty if that cannot be told.
    fn base_of(&self, place: &Site) -> Result<FileVersions> {
        let Some(commit) = &place.commit else { return Ok(FileVersions::new()) };
        let base = if self.record.on_side_branch() {
            let mut known = self.repo.tips(self.record.default_branch.as_deref())?;
            if let Some(base) = &self.record.base
                && known.is_empty()
                && self.repo.has(base)?
            {
                known.push(base.clone());
            }
            self.repo.merge_base(commit, &known)?
        } else {
            let pushed = match &self.record.branch {
                Some(branch) => self.repo.origin_tip(branch)?,
                None => None,
            };
            self.repo.merge_base(commit, pushed.as_slice())?.or(Some(commit.clone()))
        };
        match base {
            Some(base) => in_commit(self.repo, Some(&base), &self.paths()),
            None => Ok(FileVersions::new()),
        }
    }

    /// Settles every path that `place` holds.
    fn visit(&mut self, place: &Site, exactly: &Fate, by_lines: &Fate) -> Result<()> {
        self.visit_exactly(place, exactly)?;
        self.visit_by_lines(place, by_lines)
    }

    fn visit_exactly(&mut self, place: &Site, fate: &Fate) -> Result<()> {
        for (path, version) in &place.versions {
            if let Some(saved) = self.sought.get(path)
                && version.is(saved, self.repo)?
            {
                self.settle(path, fate);
            }
        }
        Ok(())
    }

    fn visit_by_lines(&mut self, place: &Site, fate: &Fate) -> Result<()> {
        if self.sought.is_empty() {
            return Ok(());
        }
        let base = self.base_of(place)?;
        let mut pairs = Vec::new();
        for (path, old) in &base {
            pairs.extend(place.versions.get(path).map(|new| (path, old, new)));
        }
        let texts = Texts::load(self.repo, pairs.iter().flat_map(|(_, old, new)| [*old, *new]))?;
        for (path, old, new) in pairs {
            let saved = &self.sought[path];
            let is_held = if saved.lines.is_some() {
                texts.change(old, new) == saved.lines
            } else {
                // A file that the work only relied on may follow the default branch.
                let followed = old.content == new.content && new.content != Content::Absent;
                !saved.is_work() && self.record.on_side_branch() && followed
            };
            if is_held {
                self.settle(path, fate);
            }
        }
        Ok(())
    }

    /// Settles the paths that were edited further, unless that took them back to an earlier version.
    fn visit_as_built_upon(&mut self, mut here: Site, losses: &Fates) -> Result<()> {
        let mut candidates = Fates::new();
        for (path, loss) in losses {
            match loss {
                Fate::Changed => {
                    candidates.insert(path.clone(), Fate::BuiltUpon);
                }
                // A rename to another of the note's paths is the undoing of the note's own rename.
                Fate::RenamedBy(commit, to) if !self.saved.contains_key(to) => {
                    let renamed = self.tree.versions(&[to])?.into_values();
                    here.versions.extend(renamed.map(|version| (path.clone(), version)));
                    candidates.insert(path.clone(), Fate::CarriedBy(commit.clone(), to.clone()));
                }
                _ => {}
            }
        }
        self.settle_if_built_upon(&here, &candidates)
    }

    fn settle_if_built_upon(&mut self, place: &Site, candidates: &Fates) -> Result<()> {
        let has_the_history = match &self.record.head {
            Some(head) => self.own_base.is_some() && self.repo.has(head)?,
            None => true,
        };
        if candidates.is_empty() || !has_the_history {
            return Ok(());
        }
        let foundation = Foundation::of(self.repo, self.record, self.saved, place.commit.as_ref())?;
        let built_upon = if self.descends_from_the_note(place)? {
            foundation.built_upon(&place.versions)?
        } else {
            foundation.wholly_in(&place.versions)?
        };
        for (path, fate) in candidates {
            if built_upon.contains(path) {
                self.settle(path, fate);
            }
        }
        Ok(())
    }

    fn visit_branch(&mut self, branch: &str) -> Result<()> {
        if self.sought.is_empty() {
            return Ok(());
        }
        if let Some(tip) = self.repo.tips(Some(branch))?.into_iter().next() {
            let versions =
                in_commit(self.repo, Some(&tip), &self.saved.keys().collect::<Vec<_>>())?;
            let place = Site { versions, commit: Some(tip) };
            self.visit_elsewhere(&place, &Fate::OnBranch(branch.into()))?;
        }
        if !self.sought.is_empty()
            && let Some(other) = self.repo.worktree_of(branch)?
        {
            let place = self.in_work_tree(&WorkTree::new(&other, &Hashes::default()))?;
            self.visit_elsewhere(&place, &Fate::InWorktree(other.root.display().to_string()))?;
        }
        Ok(())
    }

    fn visit_elsewhere(&mut self, place: &Site, fate: &Fate) -> Result<()> {
        self.visit(place, fate, fate)?;
        let mut candidates = Fates::new();
        for (path, saved) in &self.sought {
            let there = &place.versions[path].content;
            if *there != Content::Absent && !saved.earlier.contains(there) {
                candidates.insert(path.clone(), fate.clone());
            }
        }
        self.settle_if_built_upon(place, &candidates)
    }

    fn visit_stashes(&mut self) -> Result<()> {
        if self.sought.is_empty() {
            return Ok(());
        }
        let stashes = self.repo.stashes()?;
        if stashes.is_empty() {
            return Ok(());
        }
        // A stash holds only what it changed, not everything that it was made on top of.
        let changes = self.repo.stashed_changes(stashes, &self.paths())?;
        let mut places = Vec::new();
        for (stash, changes) in stashes.iter().cloned().zip(changes) {
            if !changes.is_empty() {
                let place = Site { versions: after(changes), commit: Some(stash.parent) };
                places.push((place, Fate::Stashed(stash.name)));
            }
        }
        for (place, fate) in &places {
            self.visit_exactly(place, fate)?;
        }
        for (place, fate) in places.iter().take(STASHES_BY_LINES) {
            self.visit_by_lines(place, fate)?;
        }
        Ok(())
    }
}
