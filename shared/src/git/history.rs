//! How commits relate to one another.

use super::{Repo, unexpected};
use crate::model::{ObjectId, RepoPath, Result};

/// How many commits were lost and gained on the way from one commit to another.
pub struct Divergence {
    pub lost: usize,
    pub gained: usize,
}

/// The commits on each side of a move of HEAD, newest first, each as its id and subject.
#[derive(Debug, Default)]
pub struct Crossing {
    pub lost: Vec<(ObjectId, String)>,
    pub gained: Vec<(ObjectId, String)>,
}

impl Repo {
    /// The commits to `paths` between two positions of HEAD. One that was only rebased is on neither side.
    pub fn crossing(
        &self,
        from: Option<&ObjectId>,
        to: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<Crossing> {
        let range = from.map_or(to.to_string(), |from| format!("{from}...{to}"));
        let log = [
            "log",
            "-z",
            "--topo-order",
            "--left-right",
            "--cherry-pick",
            "--format=%m%H %s",
            &range,
        ];
        let mut crossing = Crossing::default();
        for line in self.text_for_paths(&log, paths)?.split_terminator('\0') {
            let (side, rest) = match line.strip_prefix('<') {
                Some(rest) => (&mut crossing.lost, rest),
                None => (&mut crossing.gained, line.trim_start_matches('>')),
            };
            let (id, subject) = rest.split_once(' ').ok_or_else(|| unexpected("log"))?;
            side.push((ObjectId::from_git(id).ok_or_else(|| unexpected("log"))?, subject.into()));
        }
        Ok(crossing)
    }

    /// From `a` to `b`. `None` if `a` is not in this clone.
    pub fn divergence(&self, a: &ObjectId, b: &ObjectId) -> Result<Option<Divergence>> {
        let range = format!("{a}...{b}");
        let counts = match self.text(&["rev-list", "--count", "--left-right", &range, "--"]) {
            Err(_) if !self.has(a)? => return Ok(None),
            other => other?,
        };
        let (only_a, only_b) = counts.split_once('\t').ok_or_else(|| unexpected("rev-list"))?;
        Ok(Some(Divergence { lost: number(only_a)?, gained: number(only_b)? }))
    }

    /// Fails if a commit that HEAD leads to is lost. Until that is ruled out, a commit that is
    /// not here may be one that should be.
    pub fn check_history(&self) -> Result<()> {
        if let Some(head) = self.head()? {
            self.text(&["rev-list", "--quiet", "-n1000", head.as_str(), "--"])?;
        }
        Ok(())
    }

    pub fn parent(&self, commit: &ObjectId) -> Result<Option<ObjectId>> {
        self.resolve(&format!("{commit}^"))
    }

    /// A commit that is not here is nobody's ancestor.
    pub fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> Result<bool> {
        if ancestor == of {
            return Ok(true);
        }
        match self.answer(&["merge-base", "--is-ancestor", ancestor.as_str(), of.as_str()]) {
            Err(_) if !self.has(ancestor)? || !self.has(of)? => Ok(false),
            answer => Ok(answer?.is_some()),
        }
    }

    /// Where a branch last had all of `default`, before any merge of it into that.
    /// `None` if `tip` is on the default branch's own line, as after a fast-forward.
    pub fn fork_point(&self, tip: &ObjectId, default: &ObjectId) -> Result<Option<ObjectId>> {
        let shared = self.merge_base(tip, std::slice::from_ref(default))?;
        if shared.as_ref() != Some(tip) {
            return Ok(shared);
        }
        // The branch has been merged. The oldest commit of `default` that has it is that merge.
        let range = format!("{tip}..{default}");
        let commits_with_parents = self.text(&[
            "rev-list",
            "--first-parent",
            "--ancestry-path",
            "--parents",
            &range,
            "--",
        ])?;
        let first_parent =
            commits_with_parents.lines().next_back().and_then(|merge| merge.split(' ').nth(1));
        match first_parent.and_then(ObjectId::from_git) {
            Some(before_the_merge) if before_the_merge != *tip => {
                self.merge_base(tip, &[before_the_merge])
            }
            _ => Ok(None),
        }
    }

    /// The newest commit that `commit` shares with any of `others`.
    pub fn merge_base(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>> {
        if others.is_empty() {
            return Ok(None);
        }
        if others.contains(commit) {
            return Ok(Some(commit.clone()));
        }
        let mut args = vec!["merge-base", commit.as_str()];
        args.extend(others.iter().map(ObjectId::as_str));
        Ok(self.answer(&args)?.and_then(|id| ObjectId::from_git(&id)))
    }

    /// The commits with no parent that lead to `head`.
    pub fn roots(&self, head: &ObjectId) -> Result<Vec<ObjectId>> {
        let roots = self.text(&["rev-list", "--max-parents=0", head.as_str(), "--"])?;
        Ok(roots.lines().filter_map(ObjectId::from_git).collect())
    }

    /// "id subject" for the newest commits of `tip` that `not_in` lacks.
    pub fn subjects(
        &self,
        tip: &ObjectId,
        not_in: Option<&ObjectId>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let range = not_in.map_or(tip.to_string(), |base| format!("{base}..{tip}"));
        let text = self.text(&[
            "log",
            &format!("-n{limit}"),
            "--abbrev=8",
            "--format=%h %s",
            &range,
            "--",
        ])?;
        Ok(text.lines().map(Into::into).collect())
    }

    /// The number of commits that no remote is known to have.
    pub fn unpushed(&self, head: &ObjectId) -> Result<usize> {
        let count =
            self.text(&["rev-list", "--count", head.as_str(), "--not", "--remotes", "--"])?;
        number(&count)
    }
}

fn number(text: &str) -> Result<usize> {
    text.trim().parse().map_err(|_| unexpected("rev-list"))
}
