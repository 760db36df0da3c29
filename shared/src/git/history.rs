//! How commits relate, and what they changed.

use std::collections::BTreeMap;

use super::{Blob, Repo};
use crate::model::{ObjectId, RepoPath, Result};

const RAW: [&str; 4] = ["--raw", "-z", "--no-abbrev", "--no-renames"];

/// One change of one path.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub commit: Option<ObjectId>,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

impl Repo {
    /// The number of commits that only `a` has, and that only `b` has. `None` if `a` is not here.
    pub fn divergence(&self, a: &ObjectId, b: &ObjectId) -> Result<Option<(usize, usize)>> {
        let counts =
            self.run(&["rev-list", "--count", "--left-right", &format!("{a}...{b}"), "--"], b"")?;
        let counts = String::from_utf8_lossy(&counts.stdout);
        Ok(counts.trim().split_once('\t').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok())))
    }

    pub fn parent(&self, commit: &ObjectId) -> Result<Option<ObjectId>> {
        self.resolve(&format!("{commit}^"))
    }

    pub fn is_ancestor(&self, ancestor: &ObjectId, of: &ObjectId) -> Result<bool> {
        Ok(ancestor == of || matches!(self.divergence(ancestor, of)?, Some((0, _))))
    }

    /// The newest commit that `commit` shares with any of `others`.
    pub fn merge_base(&self, commit: &ObjectId, others: &[ObjectId]) -> Result<Option<ObjectId>> {
        if others.is_empty() || others.contains(commit) {
            return Ok(others.first().map(|_| commit.clone()));
        }
        let args =
            ["merge-base", commit.as_str()].into_iter().chain(others.iter().map(ObjectId::as_str));
        Ok(self.answer(&args.collect::<Vec<_>>())?.and_then(|id| ObjectId::from_git(&id)))
    }

    /// What differs between two commits, less the handoff files. `None` is the empty tree.
    pub fn changes(
        &self,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
    ) -> Result<BTreeMap<RepoPath, Step>> {
        if from == to {
            return Ok(BTreeMap::new());
        }
        let name = |commit: Option<&ObjectId>| match commit {
            Some(commit) => Ok(commit.to_string()),
            None => self.text(&["hash-object", "-t", "tree", "--stdin"]).map(|id| id.trim().into()),
        };
        let text = self
            .text(&[&["diff-tree", "-r"], &RAW[..], &[&name(from)?, &name(to)?, "--"]].concat())?;
        Ok(steps(&text).filter(|(path, _)| !path.is_handoff_file()).collect())
    }

    /// Each path's changes along the first parents of `base..tip`, oldest first.
    pub fn steps_between(
        &self,
        base: &ObjectId,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Vec<Step>>> {
        let range = format!("{base}..{tip}");
        let log = [
            "log",
            "--first-parent",
            "--diff-merges=first-parent",
            "--reverse",
            "--format=%H",
            &range,
        ];
        let paths: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (path, step) in steps(&self.text_for_paths(&[&log[..], &RAW].concat(), &paths)?) {
            by_path.entry(path).or_default().push(step);
        }
        Ok(by_path)
    }

    /// Where `commit` moved `path` to, if it renamed it.
    pub fn renamed_to(&self, commit: &ObjectId, path: &RepoPath) -> Result<Option<String>> {
        let flags = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status"];
        let text =
            self.text(&[&flags[..], &[&format!("{commit}^"), commit.as_str(), "--"]].concat())?;
        let fields: Vec<_> = text.split('\0').collect();
        Ok(fields
            .chunks_exact(3)
            .find(|rename| rename[1] == path.as_str())
            .map(|rename| rename[2].into()))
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
        Ok(count.trim().parse().unwrap_or_default())
    }

    /// The committed texts of a file, newest first, each with its commit's time.
    pub fn texts_of(&self, path: &RepoPath, max_bytes: u64) -> Result<Vec<(i64, String)>> {
        let log = ["log", "-n1000", "--format=%ct", "--ignore-missing", "HEAD"];
        let text = self.text_for_paths(&[&log[..], &RAW].concat(), &[path.as_str()])?;
        // Read as a commit's id, the decimal time comes through `steps` unchanged.
        let versions: Vec<_> = steps(&text)
            .filter_map(|(_, step)| Some((step.commit?.as_str().parse().ok()?, step.new?.id)))
            .collect();
        let blobs =
            self.read_blobs(&versions.iter().map(|(_, id)| id).collect::<Vec<_>>(), max_bytes)?;
        let text =
            |(time, id): &(i64, _)| Some((*time, String::from_utf8_lossy(blobs.get(id)?).into()));
        Ok(versions.iter().filter_map(text).collect())
    }
}

/// Reads `--raw -z` output, with or without a commit's id before each group.
fn steps(text: &str) -> impl Iterator<Item = (RepoPath, Step)> {
    let mut fields = text.split('\0');
    let mut commit = None;
    std::iter::from_fn(move || {
        loop {
            let field = fields.next()?.trim_start();
            let Some(raw) = field.strip_prefix(':') else {
                commit = ObjectId::from_git(field);
                continue;
            };
            let path = fields.next()?.parse::<RepoPath>().ok();
            if let (Some(path), [old_mode, new_mode, old, new, _]) =
                (path, &raw.split(' ').collect::<Vec<_>>()[..])
            {
                let (old, new) = (Blob::parse(old_mode, old), Blob::parse(new_mode, new));
                return Some((path, Step { commit: commit.clone(), old, new }));
            }
        }
    })
}
