//! What the library learns from outside. Only the runner reads it from the process.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::approval::Unasked;
use crate::git::Repo;
use crate::model::text::fingerprint;
use crate::model::{Error, Host, Result, SessionId, Time};
use crate::repository_id;

/// The mark in a session's folder which shows that it was started in that repository.
pub const BEGAN_HERE: &str = "began-here";

#[derive(Clone, Debug)]
pub struct Environment {
    /// The folder to work in. Set it to work in another.
    pub cwd: PathBuf,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// Set for a command that an agent's host lets it run without asking.
    pub unasked: Option<Unasked>,
    pub config_dir: Option<PathBuf>,
    pub state_dir: Option<PathBuf>,
    pub host: Host,
    pub session: Option<SessionId>,
    /// False in a run that nobody is watching, such as `claude -p`.
    pub attended: bool,
    /// Tells this hook from another copy of it, which other settings have wired in another way.
    pub wired_as: String,
    /// The host that gh uses when it is told of none.
    pub gh_host: Option<String>,
    pub clock: fn() -> Time,
    /// For the variables that only a host's dialect knows of.
    pub variable: crate::host::Variables,
}

impl Environment {
    /// Where the hooks write down what went wrong.
    pub fn error_log(&self) -> Option<PathBuf> {
        self.state_dir.as_deref().map(Self::error_log_in)
    }

    pub fn error_log_in(state_dir: &Path) -> PathBuf {
        state_dir.join("handoff").join("errors.log")
    }

    /// The present time, to the millisecond.
    pub fn now(&self) -> Time {
        (self.clock)()
    }

    /// Where the hooks keep what they record.
    pub fn state_folder(&self) -> Result<PathBuf> {
        match &self.state_dir {
            Some(state) => Ok(state.join("handoff")),
            None => Err(Error::failed("there is no home folder", "Set HOME.")),
        }
    }

    /// A name for a path, fit for a file.
    pub fn key_of(root: &Path) -> String {
        fingerprint(root.as_os_str().as_encoded_bytes())
    }

    pub fn all_sessions_folder(&self) -> Result<PathBuf> {
        Ok(self.state_folder()?.join("sessions-v1"))
    }

    /// Where a repository's sessions are. One with no id, as its git directory cannot be written, goes by its path.
    pub fn sessions_of(&self, repo: &Repo) -> Result<PathBuf> {
        match repository_id::of(repo) {
            Some(id) => Ok(self.all_sessions_folder()?.join(format!("repository-{id}"))),
            None => self.sessions_in(&repo.common_dir()),
        }
    }

    /// The same for a folder that is no repository.
    pub fn sessions_in(&self, folder: &Path) -> Result<PathBuf> {
        Ok(self.all_sessions_folder()?.join(format!("folder-{}", Self::key_of(folder))))
    }

    /// The repository around `inner` in which the running session began, if it began in one.
    /// A session that has wandered into a submodule is still at work on its own project.
    pub fn home_around(&self, inner: &Repo, deadline: Option<Instant>) -> Option<Repo> {
        if self.session.is_none() || inner.is_linked_worktree() || self.began_in(inner) {
            return None;
        }
        let mut outer = Repo::discover(inner.root.parent()?, deadline)?;
        while !self.began_in(&outer) {
            outer = Repo::discover(outer.root.parent()?, deadline)?;
        }
        Some(outer)
    }

    pub fn began_in(&self, repo: &Repo) -> bool {
        match (&self.session, self.sessions_of(repo)) {
            (Some(session), Ok(folder)) => folder.join(session.as_str()).join(BEGAN_HERE).exists(),
            _ => false,
        }
    }
}
