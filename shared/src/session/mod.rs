//! What the hooks remember, in a private folder for each worktree and session.
//!
//! None of it is precious: a file that is missing or damaged reads as "not known".

mod authorship;
mod baseline;
mod bearings;
pub(crate) mod brevity;
pub(crate) mod checks;
mod claims;
mod consent;
mod context;
mod discarding;
pub(crate) mod excerpt;
mod exchange;
mod forget;
mod held;
mod inheritance;
mod journal;
mod last_turn;
mod line;
mod neighbours;
mod participant;
mod past;
mod position;
mod projects;
mod prune;
mod shell;
mod shown;
mod touched;
mod unsaved;
mod whereabouts;

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use baseline::Baseline;
pub(crate) use journal::{Activity, Event, JournalRecord};

use crate::model::{Error, Result, SessionId};
use crate::{Project, disk};
pub(crate) use authorship::Authorship;
pub(crate) use bearings::Bearings;
pub(crate) use claims::Claims;
pub(crate) use consent::{notice, tell_once};
pub(crate) use context::Cycle;
pub(crate) use discarding::{Discarding, Dropped};
pub(crate) use exchange::{Entry, Exchange, Said};
pub(crate) use forget::{forget_everywhere, forget_project};
pub(crate) use held::Hold;
pub(crate) use inheritance::Inheritance;
pub(crate) use last_turn::{Failure, LastTurn};
pub(crate) use line::Line;
pub(crate) use neighbours::Neighbour;
pub(crate) use participant::{CutOff, Participant};
pub(crate) use past::PastSession;
pub(crate) use position::Position;
pub(crate) use projects::{check_in, known_projects, machine};
pub(crate) use prune::prune;
pub(crate) use shell::without_inner_shells;
pub(crate) use shown::Shown;
pub(crate) use touched::{left_alone, touched};

/// A folder of small JSON files: a session's, or its worktree's.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    folder: PathBuf,
}

impl Memory {
    pub fn of_worktree(project: &Project) -> Result<Self> {
        Ok(Self { folder: project.env.sessions_folder(&project.root)? })
    }

    pub fn of_session(project: &Project, id: &SessionId) -> Result<Self> {
        Ok(Self { folder: Self::of_worktree(project)?.folder.join(id.as_str()) })
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(name)).ok()?).ok()
    }

    /// For a list or a count that starts empty.
    pub fn get_or_empty<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        self.get(name).unwrap_or_default()
    }

    /// Atomic but not synced: it is not worth a hook's wait for the disk.
    pub fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(std::io::Error::from);
        self.set_bytes(name, &json.map_err(Error::io("write", &self.folder.join(name)))?)
    }

    fn set_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        disk::create_private_folder(&self.folder)?;
        let path = self.folder.join(name);
        let staged = self.folder.join(format!("{name}.{}", std::process::id()));
        // The folder may be the project's, where a link could be waiting under that name.
        if staged.is_symlink() {
            fs::remove_file(&staged).map_err(Error::io("write", &path))?;
        }
        let written = fs::write(&staged, bytes);
        written.and_then(|()| disk::rename_without_flushing(&staged, &path)).map_err(|error| {
            let _ = fs::remove_file(&staged);
            Error::io("write", &path)(error)
        })
    }

    /// For what a command writes: a sandbox that forbids the home folder still allows the drafts folder.
    pub fn write_past_a_sandbox(
        project: &Project,
        name: &str,
        value: &impl Serialize,
    ) -> Result<()> {
        if Self::of_worktree(project).and_then(|memory| memory.set(name, value)).is_ok() {
            return Ok(());
        }
        Self::in_the_drafts(project)?.set(name, value)
    }

    pub fn in_the_drafts(project: &Project) -> Result<Self> {
        Ok(Self { folder: project.create_drafts_folder()? })
    }

    /// What is under that name in either place.
    pub fn read_past_a_sandbox<T: DeserializeOwned>(project: &Project, name: &str) -> Vec<T> {
        let mut found =
            Vec::from_iter(Self::of_worktree(project).ok().and_then(|memory| memory.get(name)));
        let path = project.drafts_folder().join(name);
        if path.exists()
            && let Ok(Some(json)) = project.read(&path)
        {
            found.extend(serde_json::from_str(&json).ok());
        }
        found
    }

    pub fn has(&self, sentinel: &str) -> bool {
        self.folder.join(sentinel).exists()
    }

    /// Creates a sentinel. Of any number of callers, exactly one gets true.
    pub fn claim(&self, sentinel: &str) -> Result<bool> {
        disk::create_private_folder(&self.folder)?;
        let path = self.folder.join(sentinel);
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|_| true).map_err(Error::io("write", &path)),
        }
    }

    /// Removes a sentinel. Of any number of callers, at most one gets true.
    pub fn release(&self, sentinel: &str) -> bool {
        fs::remove_file(self.folder.join(sentinel)).is_ok()
    }

    pub fn lock(&self) -> Result<disk::Lock> {
        disk::create_private_folder(&self.folder)?;
        disk::lock(&self.folder)
    }
}
