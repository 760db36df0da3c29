//! Branches, stashes, worktrees and operations in progress.

use std::fs;
use std::path::{Path, PathBuf};

use super::answers::{Refs, Stash};
use super::{Repo, cached};
use crate::disk;
use crate::model::{ObjectId, Operation, Result};

/// What HEAD holds in a reftable repository, where the real value is in the tables.
const REFTABLE_STUB: &str = "refs/heads/.invalid";

impl Refs {
    /// Each line has a ref's name, its commit, and the ref that it stands for if it is symbolic.
    fn parse(text: &str) -> Self {
        let mut refs = Self::default();
        for line in text.lines() {
            let [name, id, target] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let Some(id) = ObjectId::from_git(id) else { continue };
            if let Some(branch) = name.strip_prefix("refs/heads/") {
                refs.local.insert(branch.into(), id);
            } else if let Some(branch) = target.strip_prefix("refs/remotes/origin/") {
                refs.origin.insert(branch.into(), id);
                refs.default = Some(branch.into());
            } else if let Some(branch) = name.strip_prefix("refs/remotes/origin/") {
                refs.origin.insert(branch.into(), id);
            }
        }
        for usual in ["main", "master"] {
            if refs.local.contains_key(usual) || refs.origin.contains_key(usual) {
                refs.default.get_or_insert(usual.into());
            }
        }
        refs
    }
}

impl Stash {
    /// `line` has the stash's commit and its parents: HEAD, the index, and perhaps
    /// the untracked files.
    fn parse(number: usize, line: &str) -> Option<Self> {
        let ids: Vec<_> = line.split(' ').filter_map(ObjectId::from_git).collect();
        Some(Self {
            name: format!("stash@{{{number}}}"),
            commit: ids.first()?.clone(),
            parent: ids.get(1)?.clone(),
            untracked: ids.get(3).cloned(),
        })
    }
}

impl Repo {
    /// The ref that the HEAD file names, if it names one.
    pub(super) fn head_ref(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        Some(head.strip_prefix("ref:")?.trim().into())
    }

    /// The current branch, where that can be told without starting a process.
    /// During a rebase it is the branch being rebased.
    pub fn branch_hint(&self) -> Option<String> {
        let name = match self.head_ref() {
            Some(name) if name != REFTABLE_STUB => name,
            _ => fs::read_to_string(self.rebase_folder()?.join("head-name")).ok()?,
        };
        name.trim().strip_prefix("refs/heads/").map(Into::into)
    }

    /// HEAD's commit, where that can be told without starting a process.
    pub fn head_hint(&self) -> Option<ObjectId> {
        let mut text = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        if let Some(name) = text.strip_prefix("ref:") {
            text = fs::read_to_string(self.common_dir().join(name.trim())).ok()?;
        }
        ObjectId::from_git(text.trim())
    }

    pub fn branch(&self) -> Option<String> {
        self.branch_hint().or_else(|| {
            self.head_ref()?;
            let name = self.answer(&["symbolic-ref", "-q", "HEAD"]).ok()??;
            name.trim().strip_prefix("refs/heads/").map(Into::into)
        })
    }

    /// What a branch was called before it was renamed, latest first, less any name in use again.
    pub fn former_names(&self, branch: &str) -> Vec<String> {
        let Ok(log) = fs::read(self.common_dir().join("logs/refs/heads").join(branch)) else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for line in String::from_utf8_lossy(&log).lines().rev() {
            if let Some((_, renaming)) = line.split_once("\tBranch: renamed refs/heads/")
                && let Some((name, _)) = renaming.split_once(' ')
                && self.local_tip(name) == Ok(None)
            {
                names.push(name.into());
            }
        }
        names
    }

    pub(super) fn is_reftable(&self) -> bool {
        self.git_dir.join("reftable").is_dir()
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    pub(super) fn rebase_folder(&self) -> Option<PathBuf> {
        let folders = ["rebase-merge", "rebase-apply"].map(|name| self.git_dir.join(name));
        folders.into_iter().find(|folder| folder.is_dir())
    }

    /// Whether `git am` has stopped, which it does in the folder that an old kind of rebase uses.
    pub fn is_applying_patches(&self) -> bool {
        self.git_dir.join("rebase-apply/applying").exists()
    }

    /// The two operations that can always be seen without starting a process.
    pub fn merge_or_rebase(&self) -> Option<Operation> {
        if self.rebase_folder().is_some() {
            return Some(Operation::Rebase);
        }
        self.git_dir.join("MERGE_HEAD").exists().then_some(Operation::Merge)
    }

    pub fn operation(&self) -> Result<Option<Operation>> {
        if let Some(operation) = self.merge_or_rebase() {
            return Ok(Some(operation));
        }
        let names = ["CHERRY_PICK_HEAD", "REVERT_HEAD"];
        let present = if self.is_reftable() {
            self.sizes(&names)?.iter().position(Option::is_some)
        } else {
            names.iter().position(|name| self.git_dir.join(name).exists())
        };
        Ok(present.map(|index| [Operation::CherryPick, Operation::Revert][index]))
    }

    fn refs(&self) -> Result<&Refs> {
        cached(&self.known.refs, || {
            let text = self.text(&[
                "for-each-ref",
                "--format=%(refname) %(objectname) %(symref)",
                "refs/heads",
                "refs/remotes/origin/HEAD",
                "refs/remotes/origin/main",
                "refs/remotes/origin/master",
            ])?;
            Ok(Refs::parse(&text))
        })
    }

    /// What `origin/HEAD` names, else `main`, else `master`.
    pub fn default_branch(&self) -> Result<Option<&str>> {
        Ok(self.refs()?.default.as_deref())
    }

    pub fn local_tip(&self, branch: &str) -> Result<Option<&ObjectId>> {
        Ok(self.refs()?.local.get(branch))
    }

    pub fn origin_tip(&self, branch: &str) -> Result<Option<ObjectId>> {
        let refs = self.refs()?;
        if refs.origin.contains_key(branch) || matches!(branch, "main" | "master") {
            return Ok(refs.origin.get(branch).cloned());
        }
        // `for-each-ref` takes a ref's name, never a revision expression. It may list those below it too.
        let name = format!("refs/remotes/origin/{branch}");
        let found = self.text(&["for-each-ref", "--format=%(refname) %(objectname)", &name])?;
        Ok(found
            .lines()
            .find_map(|line| ObjectId::from_git(line.strip_prefix(&name)?.strip_prefix(' ')?)))
    }

    /// A branch's local and remote tips, without repeats.
    pub fn tips(&self, branch: Option<&str>) -> Result<Vec<ObjectId>> {
        let Some(branch) = branch else { return Ok(Vec::new()) };
        let mut tips: Vec<_> =
            self.local_tip(branch)?.cloned().into_iter().chain(self.origin_tip(branch)?).collect();
        tips.dedup();
        Ok(tips)
    }

    /// Whether a branch's local and remote tips are plainly all among `known`. It starts no process.
    pub fn has_only_these_tips(&self, branch: &str, known: &[ObjectId]) -> bool {
        let common = self.common_dir();
        let is_known =
            |id: &str| ObjectId::from_git(id.trim()).is_some_and(|id| known.contains(&id));
        let names = [format!("refs/heads/{branch}"), format!("refs/remotes/origin/{branch}")];
        !common.join("reftable").is_dir()
            && names.iter().all(|name| match disk::read(&common.join(name)) {
                Ok(Some(id)) => is_known(&id),
                Ok(None) => disk::read(&common.join("packed-refs")).is_ok_and(|packed| {
                    let before =
                        packed.as_deref().and_then(|text| text.split_once(&format!(" {name}\n")));
                    before.and_then(|(before, _)| before.lines().next_back()).is_none_or(is_known)
                }),
                Err(_) => false,
            })
    }

    pub(super) fn resolve(&self, name: &str) -> Result<Option<ObjectId>> {
        Ok(self
            .answer(&["rev-parse", "-q", "--verify", name])?
            .and_then(|id| ObjectId::from_git(&id)))
    }

    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.head_hint().map_or_else(|| self.resolve("HEAD"), |head| Ok(Some(head)))
    }

    /// The newest stashes first.
    pub fn stashes(&self) -> Result<&[Stash]> {
        let stashes = cached(&self.known.stashes, || {
            let text = self.text(&[
                "log",
                "-g",
                "-n1000",
                "--format=%H %P",
                "--ignore-missing",
                "refs/stash",
                "--",
            ])?;
            let lines = text.lines().enumerate();
            Ok(lines.filter_map(|(number, line)| Stash::parse(number, line)).collect())
        });
        stashes.map(Vec::as_slice)
    }

    /// Git's name for this worktree, if it is a linked one that is on no branch.
    pub fn detached_worktree(&self) -> Option<String> {
        let name = self.git_dir.file_name()?.to_string_lossy();
        (self.is_linked_worktree() && self.branch().is_none()).then(|| name.into())
    }

    /// The roots of the repository's other worktrees.
    pub fn other_worktrees(&self) -> Result<Vec<PathBuf>> {
        let text = self.text(&["worktree", "list", "--porcelain"])?;
        let named = text.lines().filter_map(|line| line.strip_prefix("worktree "));
        let existing = named.filter_map(|root| dunce::canonicalize(root).ok());
        Ok(existing.filter(|root| *root != self.root).collect())
    }

    /// The worktree in which a branch is checked out.
    pub fn worktree_of(&self, branch: &str) -> Result<Option<Self>> {
        let text = self.text(&["worktree", "list", "--porcelain"])?;
        let wanted = format!("branch refs/heads/{branch}");
        let block = text.split("\n\n").find(|block| block.lines().any(|line| line == wanted));
        Ok(block.and_then(|block| {
            self.other(Path::new(block.lines().next()?.strip_prefix("worktree ")?))
        }))
    }
}
