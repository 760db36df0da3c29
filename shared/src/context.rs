//! Where the work happens: a folder, its repository if it has one, and its settings.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::config::Config;
use crate::drift::{Hashes, WorkTree};
use crate::environment::Environment;
use crate::git::{MAIN_WORKTREE, Repo};
use crate::model::local_path::{self, replace_folder};
use crate::model::{Error, Header, RepoPath, Result, Time, Track, text};
use crate::{disk, links};

/// Which repository a folder belongs to, where one lies inside another.
#[derive(Clone, Copy)]
pub enum Search {
    Nearest,
    /// The one in which the running session began, if that lies around the nearest.
    ForTheSession,
}

/// A folder that has been opened, with its repository if it has one, and its settings.
#[derive(Debug)]
pub struct Context {
    pub env: Environment,
    /// Canonical. Outside git it is the working directory.
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub config: Config,
    /// When a hook must stop waiting for git.
    deadline: Option<Instant>,
    hashes: Hashes,
    warnings: Mutex<Vec<String>>,
}

impl Context {
    /// Refuses settings that cannot be read, since they decide where notes go.
    pub fn open(env: Environment) -> Result<Self> {
        // A folder that was named with `-C` is meant as it is.
        let search =
            if env.cwd == Path::new(".") { Search::ForTheSession } else { Search::Nearest };
        let context = Self::open_leniently(env, search, None)?;
        context.require_approval("working in another project", || context.is_within_reach())?;
        match context.config.problems.first() {
            Some(problem) => Err(problem.clone()),
            None => Ok(context),
        }
    }

    pub fn open_leniently(
        mut env: Environment,
        search: Search,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        env.cwd = dunce::canonicalize(&env.cwd).map_err(Error::io("enter", &env.cwd))?;
        let mut repo = Repo::discover(&env.cwd, deadline);
        if let (Search::ForTheSession, Some(nearest)) = (search, &repo)
            && let Some(home) = env.home_around(nearest, deadline)
        {
            repo = Some(home);
        }
        let root = repo.as_ref().map_or(&env.cwd, |repo| &repo.root).clone();
        // A file that git does not track is only in the main checkout, and holds for its worktrees.
        let main_checkout = repo.as_ref().and_then(Repo::main_checkout);
        let roots = main_checkout.iter().chain([&root]).map(PathBuf::as_path);
        let config = Config::load(env.config_dir.as_deref(), roots);
        let kind = if repo.is_some() { "a git work tree" } else { "not in a git work tree" };
        log::debug!("the project is {}, which is {kind}", root.display());
        Ok(Self {
            env,
            root,
            repo,
            config,
            deadline,
            hashes: Hashes::default(),
            warnings: Mutex::default(),
        })
    }

    /// The project that another folder is in, for the same session and under the same deadline.
    pub fn at(&self, folder: &Path) -> Result<Self> {
        let env = Environment { cwd: folder.into(), ..self.env.clone() };
        Self::open_leniently(env, Search::Nearest, self.deadline)
    }

    /// The project that `folder` is in, for a command that has no project of its own.
    pub fn of_folder(env: &Environment, folder: &Path) -> Result<Self> {
        let env = Environment { cwd: folder.into(), ..env.clone() };
        Self::open_leniently(env, Search::Nearest, None)
    }

    /// The root of the project that `folder` is in, whatever state its settings are in.
    pub fn root_around(folder: &Path) -> Result<PathBuf> {
        let folder = dunce::canonicalize(folder).map_err(Error::io("enter", folder))?;
        Ok(Repo::discover(&folder, None).map_or(folder, |repo| repo.root))
    }

    /// The present time, to the millisecond.
    pub fn now(&self) -> Time {
        (self.env.clock)()
    }

    /// "just now", "3 hours ago".
    pub fn ago(&self, time: Time) -> String {
        text::ago(self.now() - time)
    }

    /// Fails, with git's own words, if git cannot read this repository.
    pub fn check_git(&self) -> Result<()> {
        match &self.repo {
            Some(repo) => repo.status().map(drop),
            None => Ok(()),
        }
    }

    /// A note from a machine whose clock was wrong must not count as the latest word for ever.
    pub fn is_in_the_future(&self, time: Time) -> bool {
        text::is_in_the_future(self.now() - time)
    }

    /// Whether a note is older than the `stale_days` setting.
    pub fn is_stale(&self, header: &Header) -> bool {
        (self.now() - header.created_at).num_seconds() > i64::from(self.config.stale_days) * 86_400
    }

    pub fn branch(&self) -> Option<String> {
        self.repo.as_ref()?.branch()
    }

    /// The same, where that can be told without starting a process.
    pub fn branch_hint(&self) -> Option<String> {
        self.repo.as_ref()?.branch_hint()
    }

    pub fn worktree_key(&self) -> String {
        self.repo.as_ref().map_or(MAIN_WORKTREE.into(), Repo::worktree_key)
    }

    pub fn repository(&self) -> Result<&Repo> {
        self.repo.as_ref().ok_or_else(|| {
            Error::declined("this folder is not a git repository", "Run this in the project.")
        })
    }

    pub fn tree(&self) -> Result<WorkTree<'_>> {
        Ok(WorkTree::new(self.repository()?, &self.hashes))
    }

    /// Notes what was passed over, or went wrong without stopping the work. A command prints
    /// these as it ends.
    pub fn warn(&self, words: String) {
        let mut warnings = self.warnings();
        if !warnings.contains(&words) {
            warnings.push(words);
        }
    }

    pub fn warnings(&self) -> MutexGuard<'_, Vec<String>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The track that a branch's notes go on unless they are told otherwise.
    pub fn track_of(&self, branch: Option<&str>) -> Track {
        let Some(branch) = branch else { return Track::default() };
        let is_the_default = match self.repo.as_ref().map(Repo::default_branch) {
            Some(Ok(Some(default))) => branch == default,
            _ => matches!(branch, "main" | "master"),
        };
        if is_the_default { Track::default() } else { Track::from_words(branch) }
    }

    /// Where safety copies of this kind are kept, out of reach of `git clean`.
    pub fn safe_folder(&self, kind: &str) -> Option<PathBuf> {
        Some(self.repo.as_ref()?.common_dir().join("handoff").join(kind))
    }

    pub fn drafts_folder(&self) -> PathBuf {
        self.root.join(".handoffs").join("drafts")
    }

    pub fn create_drafts_folder(&self) -> Result<PathBuf> {
        let folder = self.drafts_folder();
        links::guard(&self.root, &folder)?;
        disk::create_ignored_folder(&folder)?;
        Ok(folder)
    }

    /// Reads a file of the project's, unless it is a link to somewhere else.
    pub fn read(&self, path: &Path) -> Result<Option<String>> {
        links::read(&self.root, path)
    }

    /// A path as the user or a host gave it, if it lies in the project.
    pub fn inside(&self, path: &Path) -> Option<RepoPath> {
        let path = self.env.cwd.join(path);
        RepoPath::below(&self.root, &path).or_else(|| {
            let folder = dunce::canonicalize(path.parent()?).ok()?;
            RepoPath::below(&self.root, &folder.join(path.file_name()?))
        })
    }

    /// `text` with paths in the project made relative, and the home folder written `~`.
    pub fn without_local_paths(&self, text: &str) -> String {
        let text = replace_folder(text, &self.root.to_string_lossy(), local_path::PROJECT);
        match &self.env.home {
            Some(home) => replace_folder(&text, &home.to_string_lossy(), local_path::HOME),
            None => text,
        }
    }
}
