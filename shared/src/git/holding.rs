//! Where in a repository some content is held, and how git would store it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::changes::Steps;
use super::{Repo, Stash, Step};
use crate::model::{ObjectId, RepoPath, Result};

/// Every commit that a ref or a worktree reaches. Stashes are looked at on their own.
const ANY_REF: [&str; 3] = ["--ignore-missing", "--exclude=refs/stash", "--all"];
const NEWEST_COMMITS: &str = "--max-count=200";

fn not_in(commit: Option<&ObjectId>) -> Option<String> {
    commit.map(|commit| format!("^{commit}"))
}

impl Repo {
    /// The changes to `paths` in the newest commits that `head` lacks, newest first.
    pub fn steps_on_any_ref(&self, head: Option<&ObjectId>, paths: &[&RepoPath]) -> Result<Steps> {
        let excluded = not_in(head);
        let mut selection = [&["--full-history", "--max-count=1000"][..], &ANY_REF].concat();
        selection.extend(excluded.as_deref());
        self.steps_in_one_call(&selection, paths)
    }

    /// Where the paths are too many for a command line, git lists all, and the others are dropped.
    fn steps_in_one_call(&self, selection: &[&str], paths: &[&RepoPath]) -> Result<Steps> {
        if paths.len() <= super::PATHS_A_CALL {
            return self.logged_steps(selection, paths);
        }
        let wanted = BTreeSet::from_iter(paths.iter().copied());
        let mut steps = self.all_logged_steps(selection)?;
        steps.retain(|path, _| wanted.contains(path));
        Ok(steps)
    }

    /// The last few changes to `paths`, up to `head`.
    pub fn latest_steps(&self, head: &ObjectId, paths: &[&RepoPath]) -> Result<Steps> {
        self.steps_in_one_call(&["--max-count=50", "--ignore-missing", head.as_str()], paths)
    }

    /// The changes to `paths` in HEAD's commits that were made from `time` on, and that `head` lacks.
    pub fn steps_since(
        &self,
        head: Option<&ObjectId>,
        time: i64,
        paths: &[&RepoPath],
    ) -> Result<Steps> {
        let (since, excluded) = (format!("--max-age={time}"), not_in(head));
        let mut selection = vec![NEWEST_COMMITS, "--ignore-missing", "HEAD", &since];
        selection.extend(excluded.as_deref());
        self.steps_in_one_call(&selection, paths)
    }

    /// Those of `commits` that no ref and no worktree reaches, with their ancestors that none does.
    pub fn unreached(&self, commits: BTreeSet<&ObjectId>) -> Result<BTreeSet<ObjectId>> {
        if commits.is_empty() {
            return Ok(BTreeSet::new());
        }
        let input: String = commits.iter().flat_map(|id| [id.as_str(), "\n"]).collect();
        let listed = self.bytes(
            &["rev-list", "--ignore-missing", "--stdin", "--not", "--all", "--"],
            input.as_bytes(),
        )?;
        Ok(String::from_utf8_lossy(&listed).lines().filter_map(ObjectId::from_git).collect())
    }

    /// The objects of the newest commits and stashes, less those that `head` has.
    pub fn objects_beyond(&self, head: Option<&ObjectId>) -> Result<BTreeSet<ObjectId>> {
        let stashes = self.stashes_and_autostash()?;
        let excluded = not_in(head);
        let mut args =
            [&["rev-list", "--objects", "--no-object-names", NEWEST_COMMITS][..], &ANY_REF]
                .concat();
        args.extend(stashes.iter().take(20).map(|stash| stash.commit.as_str()));
        args.extend(excluded.as_deref());
        args.push("--");
        Ok(self.text(&args)?.lines().filter_map(ObjectId::from_git).collect())
    }

    /// One of those commits that has `blob`, and whether it is a stash.
    pub fn commit_that_brought(
        &self,
        blob: &ObjectId,
        head: Option<&ObjectId>,
    ) -> Result<Option<(ObjectId, bool)>> {
        let (wanted, excluded) = (format!("--find-object={blob}"), not_in(head));
        let mut args = [&["log", "-1", "-s", "--format=%H", &wanted][..], &ANY_REF].concat();
        args.extend(excluded.as_deref());
        args.push("--");
        if let Some(commit) = self.text(&args)?.lines().next().and_then(ObjectId::from_git) {
            return Ok(Some((commit, false)));
        }
        for stash in self.stashes_and_autostash()?.into_iter().take(20) {
            let changes = self.all_stashed_changes(&stash)?;
            if changes.values().any(|step| step.new.as_ref().is_some_and(|new| new.id == *blob)) {
                return Ok(Some((stash.commit, true)));
            }
        }
        Ok(None)
    }

    pub fn all_stashed_changes(&self, stash: &Stash) -> Result<BTreeMap<RepoPath, Step>> {
        let mut changes = self.changes(Some(&stash.parent), Some(&stash.commit))?;
        if let Some(untracked) = &stash.untracked {
            changes.extend(self.changes(None, Some(untracked))?);
        }
        Ok(changes)
    }

    /// With the stash that a rebase or a merge has made for itself, which is in no list.
    pub fn stashes_and_autostash(&self) -> Result<Vec<Stash>> {
        let mut stashes = self.stashes()?.to_vec();
        let in_a_file =
            self.rebase_folder().and_then(|it| fs::read_to_string(it.join("autostash")).ok());
        let mut autostash = in_a_file.as_deref().and_then(ObjectId::from_git);
        if self.git_dir.join("MERGE_HEAD").exists() {
            autostash = self.resolve("MERGE_AUTOSTASH")?;
        }
        if let Some(commit) = autostash
            && let Some(parent) = self.resolve(&format!("{commit}^"))?
        {
            stashes.insert(
                0,
                Stash { name: "git's autostash".into(), commit, parent, untracked: None },
            );
        }
        Ok(stashes)
    }

    /// Whether a stash is still listed, as far as that shows without starting git.
    pub fn is_in_the_stash_log(&self, id: &ObjectId) -> bool {
        let log = fs::read(self.common_dir().join("logs/refs/stash"));
        log.is_ok_and(|log| memchr::memmem::find(&log, format!(" {id} ").as_bytes()).is_some())
    }

    /// A branch that has the commit, unless the present one has. A local one comes first.
    pub fn other_branch_with(&self, commit: &ObjectId) -> Result<Option<String>> {
        let args = [
            "for-each-ref",
            "--format=%(HEAD)%(refname:short)",
            "--contains",
            commit.as_str(),
            "refs/heads",
            "refs/remotes",
        ];
        let names = self.text(&args)?;
        if names.lines().any(|line| line.starts_with('*')) {
            return Ok(None);
        }
        Ok(names.lines().next().map(|name| name.trim().into()))
    }

    /// The value of one attribute, for those of `paths` that have it.
    pub fn attribute(&self, name: &str, paths: &[&RepoPath]) -> Result<BTreeMap<RepoPath, String>> {
        if paths.is_empty() {
            return Ok(BTreeMap::new());
        }
        let input: String = paths.iter().flat_map(|path| [path.as_str(), "\0"]).collect();
        let output = self.bytes(&["check-attr", "-z", "--stdin", name], input.as_bytes())?;
        let text = String::from_utf8_lossy(&output);
        let mut values = BTreeMap::new();
        for fields in text.split('\0').collect::<Vec<_>>().chunks(3) {
            if let [path, _, value] = fields
                && *value != "unspecified"
                && let Ok(path) = path.parse()
            {
                values.insert(path, (*value).to_owned());
            }
        }
        Ok(values)
    }

    /// The filter of each of `paths` that has one.
    pub fn filtered(&self, paths: &[&RepoPath]) -> Result<BTreeMap<RepoPath, String>> {
        let mut filters = self.attribute("filter", paths)?;
        filters.retain(|_, filter| filter != "unset");
        Ok(filters)
    }

    /// The id that `git add` would give these bytes at this path.
    pub fn hash_through_filters(&self, path: &RepoPath, bytes: &[u8]) -> Result<ObjectId> {
        let id = self.bytes(&["hash-object", "--stdin", &format!("--path={path}")], bytes)?;
        ObjectId::from_git(&String::from_utf8_lossy(&id))
            .ok_or_else(|| super::unexpected("hash-object"))
    }

    /// Blobs as a checkout would write them, but for their line endings. An LFS pointer stays a
    /// pointer, since following it may take the network.
    pub fn texts_as_checked_out(
        &self,
        blobs: &[(&RepoPath, &ObjectId)],
        max_bytes: u64,
    ) -> Result<BTreeMap<RepoPath, Vec<u8>>> {
        let (paths, ids): (Vec<_>, Vec<_>) = blobs.iter().copied().unzip();
        let (filters, stored) = (self.filtered(&paths)?, self.read_blobs(&ids, max_bytes)?);
        let mut texts = BTreeMap::new();
        for (path, id) in blobs {
            let Some(bytes) = stored.get(id) else { continue };
            let text = match filters.get(path).filter(|filter| *filter != "lfs") {
                Some(_) => self.bytes(
                    &["cat-file", "--filters", &format!("--path={path}"), id.as_str()],
                    b"",
                )?,
                None => bytes.clone(),
            };
            texts.insert((*path).clone(), text);
        }
        Ok(texts)
    }

    /// Those of `paths` that git would ignore.
    pub fn ignored(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        // Git refuses to look beyond a link, and no path there is written anyway.
        let reachable = paths.iter().filter(|path| {
            let file = self.root.join(path.as_str());
            !file.ancestors().skip(1).take_while(|it| *it != self.root).any(|it| it.is_symlink())
        });
        let input: String = reachable.flat_map(|path| ["./", path.as_str(), "\0"]).collect();
        if input.is_empty() {
            return Ok(BTreeSet::new());
        }
        let args = ["check-ignore", "-z", "--stdin"];
        let output = self.run(&args, input.as_bytes())?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(super::failure(&args, &output));
        }
        let listed = String::from_utf8_lossy(&output.stdout);
        Ok(listed.split('\0').filter_map(|path| path.strip_prefix("./")?.parse().ok()).collect())
    }
}
