//! The only code that runs git or reads `.git`. It never writes the index and never fetches.

mod answers;
mod blob;
mod branches;
mod bulk;
mod changes;
mod commit;
mod database;
mod history;
mod holding;
mod merge;
mod objects;
pub mod reflog;
mod refs;
mod remote;
mod status;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

pub use answers::{Change, GitStatus, Stash};
pub use blob::{Blob, GITLINK, SYMLINK};
pub use changes::Step;
pub use commit::Commit;
pub use history::{Crossing, Divergence};
use log::debug;
pub use merge::merge;

use self::answers::{GitSettings, Refs};
use crate::model::text::{clip, fingerprint};
use crate::model::{Error, RepoPath, Result};
use crate::process;

/// The key of the worktree that is not a linked one.
pub const MAIN_WORKTREE: &str = "main";
/// How long the command line waits for one git call. After one such wait it asks no more.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Few enough for any system's command line.
const PATHS_A_CALL: usize = 128;

/// Variables that would point git at another repository or change how it reads paths.
const UNSET: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
];

/// The commands whose answers are remembered. The others read files that may be changing.
const ASKED_ONCE: &[&str] =
    &["log", "rev-list", "merge-base", "diff-tree", "check-attr", "cat-file", "for-each-ref"];
const LARGEST_REMEMBERED: usize = 1 << 20;

/// By their arguments and input.
type Answers = BTreeMap<(String, Vec<u8>), Output>;

/// A work tree, seen at one moment: git is asked each question about it once.
#[derive(Debug)]
pub struct Repo {
    pub root: PathBuf,
    git_dir: PathBuf,
    deadline: OnceLock<Instant>,
    is_for_a_hook: bool,
    /// The paths that the status is of, unless it is of all.
    only: Vec<RepoPath>,
    known: Known,
}

#[derive(Debug, Default)]
struct Known {
    status: OnceLock<Result<GitStatus>>,
    status_took: OnceLock<Duration>,
    refs: OnceLock<Result<Refs>>,
    settings: OnceLock<Result<GitSettings>>,
    in_the_files: OnceLock<[Option<String>; 2]>,
    stashes: OnceLock<Result<Vec<Stash>>>,
    database: OnceLock<Option<database::Database>>,
    answers: Mutex<Answers>,
}

impl Repo {
    /// Finds the work tree around a canonical path, without starting a process.
    pub fn discover(start: &Path, deadline: Option<Instant>) -> Option<Self> {
        let mut candidates = start.ancestors().take_while(|folder| !folder.ends_with(".git"));
        candidates.find_map(|root| Self::at(root, deadline))
    }

    fn at(root: &Path, deadline: Option<Instant>) -> Option<Self> {
        // An agent writes drafts unasked, and a repository's settings can make git run any command.
        if root.ancestors().any(|folder| folder.ends_with(".handoffs/drafts")) {
            return None;
        }
        let mut git_dir = root.join(".git");
        if git_dir.metadata().ok()?.is_file() {
            git_dir = root.join(path_from_git(
                fs::read(&git_dir).ok()?.strip_prefix(b"gitdir:")?.trim_ascii(),
            ));
            // The top folder of a layout with a bare repository and its worktrees side by side.
            if fs::read_to_string(git_dir.join("config"))
                .is_ok_and(|it| it.contains("\tbare = true"))
            {
                return None;
            }
        }
        git_dir.join("HEAD").exists().then(|| Self {
            root: root.into(),
            git_dir,
            deadline: deadline.map(OnceLock::from).unwrap_or_default(),
            is_for_a_hook: deadline.is_some(),
            only: Vec::new(),
            known: Known::default(),
        })
    }

    /// Another work tree, such as a submodule, under the same deadline.
    pub fn other(&self, root: &Path) -> Option<Self> {
        Self::at(root, self.deadline.get().copied())
    }

    /// This worktree's own git directory.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir.join("commondir").exists()
    }

    /// What tells this worktree from the repository's others, wherever it is moved to.
    pub fn worktree_key(&self) -> String {
        match self.git_dir.file_name() {
            Some(name) if self.is_linked_worktree() => fingerprint(name.as_encoded_bytes()),
            _ => MAIN_WORKTREE.into(),
        }
    }

    /// For a linked worktree, the folder that the repository was cloned into, unless it is bare.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        if self.git_dir.ends_with(".git") || !self.is_linked_worktree() {
            return None;
        }
        let common_dir = self.common_dir();
        let main = Self::at(common_dir.parent()?, None)?;
        (dunce::canonicalize(&main.git_dir).ok()? == common_dir).then_some(main.root)
    }

    /// The git directory that all of the repository's worktrees share.
    pub fn common_dir(&self) -> PathBuf {
        fs::read_to_string(self.git_dir.join("commondir"))
            .and_then(|relative| dunce::canonicalize(self.git_dir.join(relative.trim())))
            .unwrap_or_else(|_| self.git_dir.clone())
    }

    /// Runs `work` while the status, which is the slowest call, is already being fetched.
    pub fn with_status_ahead<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.known.status.get().is_some() {
            return work();
        }
        thread::scope(|scope| {
            // Without a thread the status is simply fetched when it is first needed.
            let _ = thread::Builder::new().spawn_scoped(scope, || self.status().is_ok());
            // Starting libgit2 takes time too, and nearly all work needs it.
            self.database();
            work()
        })
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.known.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        let question = (args.join("\0"), input.to_vec());
        if let Some(answer) = self.answers().get(&question) {
            return Ok(answer.clone());
        }
        let started = Instant::now();
        let answer = self.start(args, input)?;
        let verb = args.first().unwrap_or(&"");
        debug!("git {verb} took {} ms ({})", started.elapsed().as_millis(), answer.status);
        // The reflog is read with `log -g`, and is what tells that the moment has passed.
        if ASKED_ONCE.contains(verb)
            && !args.contains(&"-g")
            && answer.stdout.len() <= LARGEST_REMEMBERED
        {
            self.answers().insert(question, answer.clone());
        }
        Ok(answer)
    }

    fn start(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        let mut git = process::command("git");
        git.current_dir(&self.root)
            .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
            .args(["-c", "log.showSignature=false", "-c", "log.follow=false"])
            .args(["-c", "i18n.logOutputEncoding=UTF-8"])
            .args(args)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_LAZY_FETCH", "1")
            // `check-ignore` takes plain paths anyway, and refuses to be told so.
            .env(
                "GIT_LITERAL_PATHSPECS",
                if args.first() == Some(&"check-ignore") { "0" } else { "1" },
            )
            .env("LC_ALL", "C");
        for name in UNSET {
            git.env_remove(name);
        }
        let deadline = self.deadline.get().copied().unwrap_or_else(|| Instant::now() + TIMEOUT);
        let run = if self.is_for_a_hook { process::run_as_a_group } else { process::run };
        run(&mut git, input, deadline).map_err(|error| match error.kind() {
            io::ErrorKind::TimedOut => {
                self.deadline.get_or_init(|| deadline);
                Error::failed(
                    "git did not answer in time",
                    "Run `git status` to see what holds it up.",
                )
            }
            _ => {
                Error::failed(format!("cannot run git: {error}"), "Install git and put it on PATH.")
            }
        })
    }

    fn bytes(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        stdout_of(args, self.run(args, input)?)
    }

    /// For `keep`, which is the one part that may have git write: it packs and unpacks commits.
    pub fn run_for_kept_work(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.answers().clear();
        self.start(args, input).and_then(|output| stdout_of(args, output))
    }

    fn text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(args, b"")?).into_owned())
    }

    /// For the commands whose exit status 1 means "no" or "none".
    fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.run(args, b"")?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).into_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(args, &output)),
        }
    }

    /// Runs `args -- paths`, in batches short enough for any system's command line.
    fn text_for_paths(&self, args: &[&str], paths: &[&RepoPath]) -> Result<String> {
        let paths: Vec<_> = paths.iter().map(|path| path.as_str()).collect();
        paths
            .chunks(PATHS_A_CALL)
            .map(|batch| self.text(&[args, &["--"], batch].concat()))
            .collect()
    }
}

fn stdout_of(args: &[&str], output: Output) -> Result<Vec<u8>> {
    if output.status.success() { Ok(output.stdout) } else { Err(failure(args, &output)) }
}

fn failure(args: &[&str], output: &Output) -> Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let said = clip(said.lines().next().unwrap_or("no message"), 200);
    let hint = if said.contains("dubious ownership") || said.contains("unsafe repository") {
        "Another user owns this folder. If you trust them, add it to git's `safe.directory`."
    } else {
        "Run `git status` to check the repository."
    };
    Error::failed(format!("git {} failed: {said}", args.first().unwrap_or(&"")), hint)
}

/// Git writes a path as the bytes that it has, and on Windows as UTF-8.
fn path_from_git(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

fn unexpected(command: &str) -> Error {
    Error::failed(
        format!("git {command} did not answer in the usual form"),
        "Check that `git` on PATH is git itself.",
    )
}

fn cached<T>(cell: &OnceLock<Result<T>>, fetch: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(fetch).as_ref().map_err(Error::clone)
}
