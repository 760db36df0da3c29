//! What commits and stashes did to files.

use std::collections::BTreeMap;

use super::{Blob, PATHS_A_CALL, Repo, Stash};
use crate::model::{ObjectId, RepoPath, Result};

/// The options that make git print changes as `steps` reads them.
const RAW: [&str; 4] = ["--raw", "-z", "--no-abbrev", "--no-renames"];

/// How many distinct commits `last_changes` looks for, since each takes a call.
const LAST_CHANGES_SOUGHT: usize = 8;

/// One change of one path. No blob means that the path was absent.
#[derive(Clone, Debug)]
pub struct Step {
    /// `None` where two trees were compared, and no commit was looked at.
    pub commit: Option<ObjectId>,
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

/// Each path's changes.
pub(super) type Steps = BTreeMap<RepoPath, Vec<Step>>;

const LOG: [&str; 4] = ["log", "--root", "--diff-merges=first-parent", "--format=%H"];

fn by_path(log: &str) -> Steps {
    let mut by_path = Steps::new();
    for (path, step) in steps(log) {
        by_path.entry(path).or_default().push(step);
    }
    by_path
}

impl Repo {
    /// What differs between two commits, less the handoff files. `None` is the empty tree.
    pub fn changes(
        &self,
        from: Option<&ObjectId>,
        to: Option<&ObjectId>,
    ) -> Result<BTreeMap<RepoPath, Step>> {
        if from == to {
            return Ok(BTreeMap::new());
        }
        let from = self.or_the_empty_tree(from)?;
        let to = self.or_the_empty_tree(to)?;
        let text = self.text(&[&["diff-tree", "-r"], &RAW[..], &[&from, &to, "--"]].concat())?;
        Ok(steps(&text).into_iter().filter(|(path, _)| !path.is_handoff_file()).collect())
    }

    /// The empty tree's id depends on the repository's hash, so git is asked for it.
    fn or_the_empty_tree(&self, commit: Option<&ObjectId>) -> Result<String> {
        match commit {
            Some(commit) => Ok(commit.to_string()),
            None => Ok(self.text(&["hash-object", "-t", "tree", "--stdin"])?.trim().into()),
        }
    }

    /// Each path's changes along the first parents of `base..tip`, oldest first.
    pub fn steps_between(
        &self,
        base: Option<&ObjectId>,
        tip: Option<&ObjectId>,
        paths: &[&RepoPath],
    ) -> Result<Steps> {
        match base.zip(tip) {
            Some((base, tip)) if base != tip => self
                .logged_steps(&["--first-parent", "--reverse", &format!("{base}..{tip}")], paths),
            _ => Ok(Steps::new()),
        }
    }

    /// The same along every parent, so that a version on a merged branch is seen too.
    pub fn steps_of_all_parents(
        &self,
        base: Option<&ObjectId>,
        tip: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<Steps> {
        if base == Some(tip) {
            return Ok(BTreeMap::new());
        }
        let range = base.map_or(tip.to_string(), |base| format!("{base}..{tip}"));
        self.logged_steps(&["--full-history", "--reverse", &range], paths)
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
            let newest = self.logged_steps(&["--first-parent", "-n1", commit.as_str()], &sought)?;
            let sought_before = sought.len();
            sought.retain(|path| !newest.contains_key(*path));
            for (path, mut steps) in newest {
                found.insert(path, steps.swap_remove(0));
            }
            if sought.len() == sought_before {
                break;
            }
        }
        Ok(found)
    }

    /// The changes to `paths` in the commits that `git log` selects, in the order of the log.
    /// A path that has none is left out.
    pub(super) fn logged_steps(&self, selection: &[&str], paths: &[&RepoPath]) -> Result<Steps> {
        Ok(by_path(&self.text_for_paths(&[&LOG[..], &RAW, selection].concat(), paths)?))
    }

    pub(super) fn all_logged_steps(&self, selection: &[&str]) -> Result<Steps> {
        Ok(by_path(&self.text(&[&LOG[..], &RAW, selection, &["--"]].concat())?))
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
        let parent = format!("{commit}^");
        let flags = ["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status"];
        let text = self.text(&[&flags[..], &[&parent, commit.as_str(), "--"]].concat())?;
        for rename in text.split('\0').collect::<Vec<_>>().chunks(3) {
            if let [_similarity, from, to] = rename
                && *from == path.as_str()
            {
                return Ok(to.parse().ok());
            }
        }
        Ok(None)
    }

    /// The committed texts of a file, newest first, each with its commit's time.
    pub fn texts_of(&self, path: &RepoPath, max_bytes: u64) -> Result<Vec<(i64, String)>> {
        let log = ["log", "-n1000", "--format=%ct", "--ignore-missing", "HEAD"];
        let text = self.text_for_paths(&[&log[..], &RAW].concat(), &[path])?;
        let mut versions = Vec::new();
        for change in raw_changes(&text) {
            if let (Ok(time), Some(blob)) = (change.heading.parse(), change.new) {
                versions.push((time, blob.id));
            }
        }
        let blobs =
            self.read_blobs(&versions.iter().map(|(_, id)| id).collect::<Vec<_>>(), max_bytes)?;
        let mut texts = Vec::new();
        for (time, id) in versions {
            if let Some(bytes) = blobs.get(&id) {
                texts.push((time, String::from_utf8_lossy(bytes).into()));
            }
        }
        Ok(texts)
    }
}

/// One line of `--raw` output.
struct RawChange<'a> {
    /// What `--format` printed for its commit, or nothing.
    heading: &'a str,
    path: RepoPath,
    old: Option<Blob>,
    new: Option<Blob>,
}

/// Each change is two fields: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then the path.
fn raw_changes(text: &str) -> Vec<RawChange<'_>> {
    let mut changes = Vec::new();
    let mut heading = "";
    let mut fields = text.split('\0');
    while let Some(field) = fields.next().map(str::trim_start) {
        let Some(about) = field.strip_prefix(':') else {
            heading = field;
            continue;
        };
        if let Some(Ok(path)) = fields.next().map(str::parse)
            && let [old_mode, new_mode, old, new, _] = about.split(' ').collect::<Vec<_>>()[..]
        {
            changes.push(RawChange {
                heading,
                path,
                old: Blob::parse(old_mode, old),
                new: Blob::parse(new_mode, new),
            });
        }
    }
    changes
}

/// The same, where any heading is a commit's id.
fn steps(text: &str) -> Vec<(RepoPath, Step)> {
    let mut steps = Vec::new();
    for RawChange { heading, path, old, new } in raw_changes(text) {
        steps.push((path, Step { commit: ObjectId::from_git(heading), old, new }));
    }
    steps
}
