//! What the hooks remember, in a private folder for each worktree and session.
//!
//! None of it is precious: a file that is missing or damaged reads as "not known".

mod authorship;
mod baseline;
mod bearings;
mod claims;
mod consent;
mod context_usage;
pub mod excerpt;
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
pub mod short_prompts;
mod shown;
pub mod state;
mod touched;
mod unsaved;
mod whereabouts;

use std::path::PathBuf;
use std::{fs, io};

pub use authorship::Authorship;
pub use baseline::Baseline;
pub use bearings::OwnFilesSnapshot;
pub use claims::Claims;
pub use consent::{notice, tell_once};
pub use context_usage::ContextUsage;
pub use exchange::{Entry, Exchange, Said};
pub use forget::{forget_everywhere, forget_note, forget_project};
pub use held::Hold;
pub use inheritance::BriefedWork;
pub use journal::{Activity, JournalEvent, JournalRecord};
pub use last_turn::{Failure, LastTurn};
pub use line::LineOfWork;
pub use neighbours::Neighbour;
pub use participant::{CutOff, Session};
pub use past::PastSession;
pub use position::Position;
pub use projects::{check_in, known_projects, machine};
pub use prune::prune;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use shown::Shown;
pub use touched::{left_alone, touched};

use self::state::{File, Mark};
use crate::context::Context;
use crate::disk;
use crate::model::{Error, Result, SessionId};

/// A folder of small JSON files: a session's, or its worktree's.
#[derive(Clone, Debug)]
pub struct StateDir {
    folder: PathBuf,
}

impl StateDir {
    pub fn of_worktree(context: &Context) -> Result<Self> {
        Ok(Self { folder: context.env.sessions_folder(&context.root)? })
    }

    pub fn of_session(context: &Context, id: &SessionId) -> Result<Self> {
        Ok(Self { folder: Self::of_worktree(context)?.folder.join(id.as_str()) })
    }

    fn path<T>(&self, file: &File<T>) -> PathBuf {
        self.folder.join(&*file.name)
    }

    pub fn get<T: DeserializeOwned>(&self, file: &File<T>) -> Option<T> {
        let parsed = fs::read(self.path(file)).and_then(|json| Ok(serde_json::from_slice(&json)?));
        if let Some(error) = parsed.as_ref().err().filter(|it| it.kind() != io::ErrorKind::NotFound)
        {
            log::debug!(
                "{} cannot be read ({}), so what it held is not known",
                self.path(file).display(),
                error.kind()
            );
        }
        parsed.ok()
    }

    /// For a list or a count that starts empty.
    pub fn get_or_empty<T: DeserializeOwned + Default>(&self, file: &File<T>) -> T {
        self.get(file).unwrap_or_default()
    }

    /// Atomic but not synced: it is not worth a hook's wait for the disk.
    pub fn set<T: Serialize>(&self, file: &File<T>, value: &T) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(io::Error::from);
        self.set_bytes(&file.name, &json.map_err(Error::io("write", &self.path(file)))?)
    }

    fn set_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        disk::create_private_folder(&self.folder)?;
        let path = self.folder.join(name);
        let place = self.folder.join(format!("{name}.{}", std::process::id()));
        let staged = disk::stage(place, bytes, None, disk::Wait::No);
        staged
            .and_then(|it| disk::rename_without_flushing(it, &path))
            .map_err(Error::io("write", &path))
    }

    fn add_lines<T: Serialize>(&self, name: &str, records: &[T]) -> Result<u64> {
        disk::append_lines(&self.folder.join(name), records)
    }

    /// For what a command writes: a sandbox that forbids the home folder still allows the drafts folder.
    pub fn write_past_a_sandbox<T: Serialize>(
        context: &Context,
        name: &File<T>,
        value: &T,
    ) -> Result<()> {
        if Self::of_worktree(context).and_then(|state_dir| state_dir.set(name, value)).is_ok() {
            return Ok(());
        }
        Self::in_the_drafts(context)?.set(name, value)
    }

    pub fn in_the_drafts(context: &Context) -> Result<Self> {
        Ok(Self { folder: context.create_drafts_folder()? })
    }

    /// What is under that name in either place.
    pub fn read_past_a_sandbox<T: DeserializeOwned>(context: &Context, name: &File<T>) -> Vec<T> {
        let mut found = Vec::from_iter(
            Self::of_worktree(context).ok().and_then(|state_dir| state_dir.get(name)),
        );
        let path = context.drafts_folder().join(&*name.name);
        if path.exists()
            && let Ok(Some(json)) = context.read(&path)
        {
            found.extend(serde_json::from_str(&json).ok());
        }
        found
    }

    pub fn has(&self, sentinel: &File<Mark>) -> bool {
        self.path(sentinel).exists()
    }

    /// Creates a sentinel. Of any number of callers, exactly one gets true.
    pub fn claim(&self, sentinel: &File<Mark>) -> Result<bool> {
        disk::create_private_folder(&self.folder)?;
        let path = self.path(sentinel);
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|_| true).map_err(Error::io("write", &path)),
        }
    }

    /// Removes a sentinel. Of any number of callers, at most one gets true.
    pub fn release<T>(&self, sentinel: &File<T>) -> bool {
        fs::remove_file(self.path(sentinel)).is_ok()
    }

    pub fn lock(&self) -> Result<disk::Lock> {
        disk::create_private_folder(&self.folder)?;
        disk::lock(&self.folder)
    }
}

/// Starting with a line feed keeps these apart from a line that a crash or a full disk cut short.
fn as_lines<T: Serialize>(records: &[T]) -> io::Result<Vec<u8>> {
    let mut lines = vec![b'\n'];
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    Ok(lines)
}
