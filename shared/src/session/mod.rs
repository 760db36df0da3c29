//! What the hooks remember, in a private folder for each worktree and session.
//!
//! None of it is precious: a file that is missing or damaged reads as "not known".

mod baseline;
pub(crate) mod checks;
mod journal;
mod shell;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use baseline::Baseline;
pub(crate) use journal::{Activity, Event, JournalRecord};

use crate::model::text::fingerprint;
use crate::model::{Error, Result, SessionId};
use crate::{Project, disk};

const DAY: Duration = Duration::from_secs(86_400);
const KEPT_DAYS: u32 = 30;

/// A folder of small JSON files: a session's, or its worktree's.
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    folder: PathBuf,
}

impl Memory {
    pub fn of_worktree(project: &Project) -> Result<Self> {
        let state = project
            .env
            .state_dir
            .as_ref()
            .ok_or_else(|| Error::failed("there is no home folder", "Set HOME."))?;
        let key = fingerprint(project.root.as_os_str().as_encoded_bytes());
        Ok(Self { folder: state.join("handoff").join("sessions-v1").join(key) })
    }

    pub fn of_session(project: &Project, id: &SessionId) -> Result<Self> {
        Ok(Self { folder: Self::of_worktree(project)?.folder.join(id.as_str()) })
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(name)).ok()?).ok()
    }

    /// Atomic but not synced: it is not worth a hook's wait for the disk.
    pub fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        disk::create_private_folder(&self.folder)?;
        let (path, staged) =
            (self.folder.join(name), self.folder.join(format!("{name}.{}", std::process::id())));
        let written =
            serde_json::to_vec(value).map_err(Into::into).and_then(|json| fs::write(&staged, json));
        written.and_then(|()| fs::rename(&staged, &path)).map_err(|error| {
            let _ = fs::remove_file(&staged);
            Error::io("write", &path)(error)
        })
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

    /// Deletes, in every worktree, what has not been written for 30 days. It looks once a day.
    pub fn prune(project: &Project) -> Result<()> {
        let mut all = Self::of_worktree(project)?;
        all.folder.pop();
        if disk::age(&all.folder.join("pruned")).is_some_and(|age| age < DAY) {
            return Ok(());
        }
        all.set("pruned", &())?;
        let is_old = |path: &Path| disk::age(path).is_some_and(|age| age > DAY * KEPT_DAYS);
        for worktree in disk::entries(&all.folder).map(|entry| entry.path()) {
            for path in disk::entries(&worktree).map(|entry| entry.path()) {
                if is_old(&path) && disk::entries(&path).all(|file| is_old(&file.path())) {
                    let _ = if path.is_dir() {
                        fs::remove_dir_all(path)
                    } else {
                        fs::remove_file(path)
                    };
                }
            }
            // This fails, as it should, unless the folder is now empty.
            let _ = fs::remove_dir(worktree);
        }
        Ok(())
    }
}
