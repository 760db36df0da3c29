//! A private folder of small JSON files and of marks.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::model::{Error, Result};
use crate::{disk, repository_id};

#[derive(Clone, Debug)]
pub struct StateDir {
    pub folder: PathBuf,
}

impl StateDir {
    /// The one that has this project's sessions.
    pub fn of_the_project(context: &Context) -> Result<Self> {
        let folder = match &context.repo {
            Some(repo) => context.env.sessions_of(repo)?,
            None => context.env.sessions_in(&context.root)?,
        };
        Ok(Self { folder })
    }

    /// The same, for whoever is about to write there.
    pub fn to_write_in(context: &Context) -> Result<Self> {
        if let Some(Err(error)) = context.repo.as_ref().map(repository_id::assign) {
            log::debug!("the sessions here go by the repository's path: {}", error.cause);
        }
        Self::of_the_project(context)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let path = self.folder.join(name);
        let parsed = fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?));
        if let Some(error) = parsed.as_ref().err().filter(|it| it.kind() != io::ErrorKind::NotFound)
        {
            log::debug!(
                "{} cannot be read ({}), so what it held is not known",
                path.display(),
                error.kind()
            );
        }
        parsed.ok()
    }

    pub fn set<T: Serialize>(&self, name: &str, value: &T) -> Result<()> {
        disk::create_private_folder(&self.folder)?;
        self.set_bytes(name, &self.json(name, value)?)
    }

    fn json<T: Serialize>(&self, name: &str, value: &T) -> Result<Vec<u8>> {
        serde_json::to_vec(value)
            .map_err(io::Error::from)
            .map_err(Error::io("write", &self.folder.join(name)))
    }

    /// Atomic but not synced: it is not worth a hook's wait for the disk.
    pub(super) fn set_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        let place = self.folder.join(format!("{name}.{}", std::process::id()));
        let staged = disk::stage(place, bytes, None, disk::Wait::No);
        staged
            .and_then(|it| disk::rename_without_flushing(it, &path))
            .map_err(Error::io("write", &path))
    }

    /// Reads, changes and writes a file under the folder's lock, so that hooks which run at once lose none of
    /// each other's changes. Others wait meanwhile, so `change` must not run git.
    pub fn update<T: Serialize + DeserializeOwned + Default, R>(
        &self,
        name: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let _lock = self.lock()?;
        let mut value: T = self.get(name).unwrap_or_default();
        let before = self.json(name, &value)?;
        let result = change(&mut value);
        let after = self.json(name, &value)?;
        if after != before {
            self.set_bytes(name, &after)?;
        }
        Ok(result)
    }

    pub(super) fn lock(&self) -> Result<disk::Lock> {
        disk::create_private_folder(&self.folder)?;
        disk::lock(&self.folder)
    }

    pub fn has(&self, mark: &str) -> bool {
        self.folder.join(mark).exists()
    }

    /// Makes a mark. Of any number of callers, exactly one gets true.
    pub fn claim(&self, mark: &str) -> Result<bool> {
        disk::create_private_folder(&self.folder)?;
        let path = self.folder.join(mark);
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            other => other.map(|_| true).map_err(Error::io("write", &path)),
        }
    }

    /// Removes a mark. Of any number of callers, at most one gets true.
    pub fn release(&self, mark: &str) -> bool {
        fs::remove_file(self.folder.join(mark)).is_ok()
    }

    /// Gives a mark the present time by the file system's clock, which runs behind the real one.
    pub fn touch(&self, mark: &str) -> Result<()> {
        let path = self.folder.join(mark);
        // Truncating would make some file systems flush, so the same byte is written over.
        let open = || fs::OpenOptions::new().write(true).create(true).truncate(false).open(&path);
        let mut file = open();
        if file.is_err() {
            disk::create_private_folder(&self.folder)?;
            file = open();
        }
        file.and_then(|mut file| file.write_all(b"1")).map_err(Error::io("write", &path))
    }

    pub fn modified(&self, name: &str) -> Option<SystemTime> {
        disk::modified(&self.folder.join(name))
    }

    /// The folders in this one. Those of a project are its sessions'.
    pub fn folders(&self) -> Result<Vec<Self>> {
        let paths = disk::list(&self.folder)?.into_iter().map(|entry| entry.path());
        Ok(paths.filter(|path| path.is_dir()).map(|folder| Self { folder }).collect())
    }
}
