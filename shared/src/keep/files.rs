//! Reads and writes the user's files byte for byte, through no link and never inside `.git`.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use super::{Digest, Kind};
use crate::disk;
use crate::model::text::fingerprint;
use crate::model::{Error, RepoPath, Result};

pub(super) const MAX_FILE_BYTES: u64 = 8 << 20;

/// Whether some file system would take a part of the path for `.git`, or for two parts.
pub(super) fn may_reach_git(path: &RepoPath) -> bool {
    path.as_str().split(['/', '\\']).any(|part| {
        // macOS ignores some characters of a name; Windows ignores final dots, and has short names.
        let name: String =
            part.split(':').next().unwrap_or(part).chars().filter(char::is_ascii).collect();
        let name = name.trim_end_matches(['.', ' ']).to_lowercase();
        name == ".git" || name == "git~1" || part == ".."
    })
}

/// What stands where one of the path's folders should be, if it is a link or a file.
pub(super) fn obstacle(root: &Path, path: &RepoPath) -> Option<PathBuf> {
    let file = root.join(path.as_str());
    let folders = file.ancestors().skip(1).take_while(|folder| *folder != root);
    folders
        .filter(|it| it.symlink_metadata().is_ok_and(|about| !about.is_dir()))
        .last()
        .map(Into::into)
}

/// `None` if there is no file or link at the path itself.
pub(super) fn metadata(root: &Path, path: &RepoPath) -> Option<Metadata> {
    let about = root.join(path.as_str()).symlink_metadata().ok()?;
    ((about.is_file() || about.is_symlink()) && obstacle(root, path).is_none()).then_some(about)
}

pub(super) fn read(root: &Path, path: &RepoPath) -> Result<(Kind, Vec<u8>)> {
    let file = root.join(path.as_str());
    let Some(about) = metadata(root, path) else { return Ok((Kind::Absent, Vec::new())) };
    if about.is_symlink() {
        let target = fs::read_link(&file).map_err(Error::io("read", &file))?;
        let bytes = target.into_os_string().into_encoded_bytes();
        return Ok((Kind::Link { bytes: Digest::of(&bytes) }, bytes));
    }
    let bytes = fs::read(&file).map_err(Error::io("read", &file))?;
    Ok((Kind::File { bytes: Digest::of(&bytes), permissions: system::permissions(&about) }, bytes))
}

/// Puts `kind` at the path in one step, so that a kill leaves the old file or the new.
pub(super) fn write(root: &Path, path: &RepoPath, kind: &Kind, bytes: &[u8]) -> Result<()> {
    let file = root.join(path.as_str());
    if may_reach_git(path) || obstacle(root, path).is_some() {
        return Err(Error::declined(
            format!("{path} leads through a link or into .git"),
            "Use --to DIR.",
        ));
    }
    put(&file, kind, bytes).map_err(Error::io("write", &file))?;
    if *kind == Kind::Absent {
        // As git does, the folders that this has emptied go too. It fails on any other.
        for folder in file.ancestors().skip(1).take_while(|folder| *folder != root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
    Ok(())
}

fn put(file: &Path, kind: &Kind, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // The name follows from the file's, so that a restore which is run again clears what a killed one left.
    let mark = fingerprint(file.as_os_str().as_encoded_bytes());
    let place = folder.join(format!("{}{mark}", disk::TEMPORARY_PREFIX));
    if place.symlink_metadata().is_ok() {
        fs::remove_file(&place)?;
    }
    let staged = match kind {
        Kind::Absent => return fs::remove_file(file),
        Kind::Link { .. } => {
            fs::create_dir_all(folder)?;
            system::link(bytes, &place)?;
            tempfile::TempPath::try_from_path(place)?
        }
        Kind::File { permissions, .. } => {
            fs::create_dir_all(folder)?;
            disk::stage(place, bytes, disk::permissions(*permissions), disk::Wait::ForTheDisk)?
        }
    };
    if file.is_dir() && !file.is_symlink() {
        remove_empty_folders(file)?;
    }
    Ok(staged.persist(file)?)
}

/// It fails at any file.
fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_empty_folders(&entry.path())?;
        }
    }
    fs::remove_dir(folder)
}

pub(super) use system::stamp;

#[cfg(unix)]
mod system {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{MetadataExt, symlink};

    use super::{Metadata, Path, io};

    pub fn permissions(about: &Metadata) -> u32 {
        about.mode() & 0o777
    }

    pub fn link(target: &[u8], path: &Path) -> io::Result<()> {
        symlink(OsStr::from_bytes(target), path)
    }

    /// The time of the last change to the inode cannot be set back, as the other can.
    pub fn stamp(about: &Metadata) -> String {
        format!("{}:{}:{}.{}", about.len(), about.mtime(), about.ctime(), about.ctime_nsec())
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Metadata, Path, io};

    pub fn permissions(_: &Metadata) -> u32 {
        0o644
    }

    pub fn link(target: &[u8], path: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_file(&*String::from_utf8_lossy(target), path)
    }

    pub fn stamp(about: &Metadata) -> String {
        format!("{}:{:?}", about.len(), about.modified().ok())
    }
}
