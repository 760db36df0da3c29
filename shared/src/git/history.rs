//! How commits relate, and what they changed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Blob, PATHS_A_CALL, Repo, Stash, unexpected};
use crate::model::{ObjectId, RepoPath, Result};

const RAW: [&str; 4] = ["--raw", "-z", "--no-abbrev", "--no-renames"];

/// How many distinct commits `last_changes` looks for, since each takes a call.
const LAST_CHANGES_SOUGHT: usize = 8;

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
        let range = format!("{a}...{b}");
        let counts = match self.text(&["rev-list", "--count", "--left-right", &range, "--"]) {
            Err(_) if !self.has(a)? => return Ok(None),
            other => other?,
        };
        let (only_a, only_b) = counts.split_once('\t').ok_or_else(|| unexpected("rev-list"))?;
        Ok(Some((number(only_a)?, number(only_b)?)))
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
        let range = format!("{tip}..{default}");
        let since = ["rev-list", "--first-parent", "--ancestry-path", "--parents", &range, "--"];
        let since = self.text(&since)?;
        let oldest = since.lines().next_back().and_then(|line| line.split(' ').nth(1));
        match oldest.and_then(ObjectId::from_git) {
            Some(before_the_merge) if before_the_merge != *tip => {
                self.merge_base(tip, &[before_the_merge])
            }
            _ => Ok(None),
        }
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
        self.logged_steps(&["--first-parent", "--reverse", &range], paths)
    }

    /// The same along every parent, so that a version on a merged branch is seen too.
    pub fn steps_of_all_parents(
        &self,
        base: Option<&ObjectId>,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Vec<Step>>> {
        if base == Some(tip) {
            return Ok(BTreeMap::new());
        }
        let range = base.map_or(tip.to_string(), |base| format!("{base}..{tip}"));
        self.logged_steps(&["--full-history", "--reverse", &range], paths)
    }

    /// The same on every local branch and HEAD, for the commits made from `time` on.
    pub fn steps_on_any_branch(
        &self,
        not_in: Option<&ObjectId>,
        time: i64,
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Vec<Step>>> {
        let since = format!("--max-age={time}");
        let excluded = not_in.map(|commit| format!("^{commit}"));
        let mut selection =
            vec!["--full-history", "--ignore-missing", "--branches", "HEAD", &since];
        selection.extend(excluded.as_deref());
        self.logged_steps(&selection, paths)
    }

    /// The objects of the newest commits of all branches and stashes, less those that `commit` has.
    pub fn objects_beyond(&self, commit: Option<&ObjectId>) -> Result<BTreeSet<ObjectId>> {
        let stashes = self.stashes()?;
        let excluded = commit.map(|commit| format!("^{commit}"));
        let mut args = vec![
            "rev-list",
            "--objects",
            "--no-object-names",
            "--max-count=200",
            "--ignore-missing",
            "--branches",
            "HEAD",
        ];
        args.extend(stashes.iter().take(20).map(|stash| stash.commit.as_str()));
        args.extend(excluded.as_deref());
        args.push("--");
        Ok(self.text(&args)?.lines().filter_map(ObjectId::from_git).collect())
    }

    /// The commits with no parent that lead to `head`.
    pub fn roots(&self, head: &ObjectId) -> Result<Vec<ObjectId>> {
        let roots = self.text(&["rev-list", "--max-parents=0", head.as_str(), "--"])?;
        Ok(roots.lines().filter_map(ObjectId::from_git).collect())
    }

    /// The last change that `commit` or its first parents made to each path. It may miss a path
    /// that was last changed long before all the others.
    pub fn last_changes(
        &self,
        commit: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Step>> {
        let mut found = BTreeMap::new();
        let mut sought = paths.to_vec();
        for _ in 0..LAST_CHANGES_SOUGHT {
            for (path, steps) in
                self.logged_steps(&["--first-parent", "-n1", commit.as_str()], &sought)?
            {
                found.extend(steps.into_iter().next().map(|step| (path, step)));
            }
            let before = sought.len();
            sought.retain(|path| !found.contains_key(*path));
            if sought.len() == before {
                break;
            }
        }
        Ok(found)
    }

    fn logged_steps(
        &self,
        selection: &[&str],
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Vec<Step>>> {
        let log = ["log", "--root", "--diff-merges=first-parent", "--format=%H"];
        let paths: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
        let text = self.text_for_paths(&[&log[..], &RAW, selection].concat(), &paths)?;
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (path, step) in steps(&text) {
            by_path.entry(path).or_default().push(step);
        }
        Ok(by_path)
    }

    /// What each of some stashes changed, untracked files included, in one call for them all.
    pub fn stashed_changes(
        &self,
        stashes: &[Stash],
        paths: &[&RepoPath],
    ) -> Result<Vec<BTreeMap<RepoPath, Step>>> {
        let mut input = String::new();
        for stash in stashes {
            input += &format!("{} {}\n", stash.commit, stash.parent);
            if let Some(untracked) = &stash.untracked {
                input += &format!("{untracked}\n");
            }
        }
        let paths: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
        let mut by_commit = BTreeMap::<_, BTreeMap<_, _>>::new();
        for batch in paths.chunks(PATHS_A_CALL) {
            let args = [&["diff-tree", "--stdin", "-r", "--root"], &RAW[..], &["--"], batch];
            let output = self.bytes(&args.concat(), input.as_bytes())?;
            for (path, step) in steps(&String::from_utf8_lossy(&output)) {
                by_commit.entry(step.commit.clone()).or_default().insert(path, step);
            }
        }
        let mut all = Vec::new();
        for stash in stashes {
            let mut changes = BTreeMap::new();
            for commit in [Some(stash.commit.clone()), stash.untracked.clone()] {
                changes.extend(by_commit.get(&commit).into_iter().flat_map(BTreeMap::clone));
            }
            all.push(changes);
        }
        Ok(all)
    }

    /// Where `commit` moved `path` to, if it renamed it.
    pub fn renamed_to(&self, commit: &ObjectId, path: &RepoPath) -> Result<Option<RepoPath>> {
        let flags = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status"];
        let text =
            self.text(&[&flags[..], &[&format!("{commit}^"), commit.as_str(), "--"]].concat())?;
        let fields: Vec<_> = text.split('\0').collect();
        Ok(fields
            .chunks_exact(3)
            .find(|rename| rename[1] == path.as_str())
            .and_then(|rename| rename[2].parse().ok()))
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

fn number(text: &str) -> Result<usize> {
    text.trim().parse().map_err(|_| unexpected("rev-list"))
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
                let old = Blob::parse(old_mode, old);
                let new = Blob::parse(new_mode, new);
                return Some((path, Step { commit: commit.clone(), old, new }));
            }
        }
    })
}
