//! Where several branches stand, asked of git once for all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::Repo;
use crate::model::{ObjectId, Result};

/// Some commits, each with its parents.
#[derive(Default)]
pub struct CommitGraph(BTreeMap<ObjectId, Vec<ObjectId>>);

impl CommitGraph {
    /// Those of the commits that lead to `tip`, and the commits outside the graph that they build on.
    pub fn behind<'a>(&'a self, tip: &'a ObjectId) -> (BTreeSet<&'a ObjectId>, Vec<&'a ObjectId>) {
        let (mut inside, mut outside, mut waiting) = (BTreeSet::new(), Vec::new(), vec![tip]);
        while let Some(commit) = waiting.pop() {
            match self.0.get(commit) {
                Some(parents) if inside.insert(commit) => waiting.extend(parents),
                Some(_) => {}
                None => outside.push(commit),
            }
        }
        (inside, outside)
    }
}

impl Repo {
    /// The commits that lead to `tips` and not to `others`.
    pub fn commits_not_in(&self, tips: &[&ObjectId], others: &[ObjectId]) -> Result<CommitGraph> {
        self.graph(tips, &Vec::from_iter(others.iter().map(ObjectId::as_str)))
    }

    /// Those that no remote is known to have. With no remote, there is nowhere that they have yet to go.
    pub fn unpushed_commits(&self, tips: &[&ObjectId]) -> Result<CommitGraph> {
        if tips.is_empty() || self.text(&["remote"])?.is_empty() {
            return Ok(CommitGraph::default());
        }
        self.graph(tips, &["--remotes"])
    }

    fn graph(&self, tips: &[&ObjectId], not: &[&str]) -> Result<CommitGraph> {
        if tips.is_empty() {
            return Ok(CommitGraph::default());
        }
        let tips = Vec::from_iter(tips.iter().map(|tip| tip.as_str()));
        let text =
            self.text(&[&["rev-list", "--parents"], &tips[..], &["--not"], not, &["--"]].concat())?;
        let commits = text.lines().filter_map(|line| {
            let mut ids = line.split(' ').filter_map(ObjectId::from_git);
            Some((ids.next()?, ids.collect()))
        });
        Ok(CommitGraph(commits.collect()))
    }

    /// As far as its reflog says.
    pub fn has_been_committed_to(&self, branch: &str) -> bool {
        let log = std::fs::read(self.common_dir().join("logs/refs/heads").join(branch));
        log.is_ok_and(|log| memchr::memmem::find(&log, b"\tcommit").is_some())
    }

    /// Those of the branches that have been pushed to origin, even if they have been deleted there since.
    pub fn pushed_among<'b>(&self, branches: &[&'b str]) -> Result<Vec<&'b str>> {
        let names = Vec::from_iter(
            branches
                .iter()
                .flat_map(|it| [format!("refs/heads/{it}"), format!("refs/remotes/origin/{it}")]),
        );
        let arguments = ["for-each-ref", "--format=%(refname) %(upstream)"]
            .into_iter()
            .chain(names.iter().map(String::as_str));
        let text = self.text(&Vec::from_iter(arguments))?;
        let is_pushed = |branch: &&str| {
            text.split_whitespace()
                .any(|it| it.strip_prefix("refs/remotes/origin/") == Some(branch))
        };
        Ok(branches.iter().copied().filter(is_pushed).collect())
    }
}
