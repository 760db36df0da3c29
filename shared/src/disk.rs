//! Reading with a limit, and writing so that a crash leaves either the old file or the new one.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use tempfile::TempPath;

use crate::model::{Error, Result};
use crate::watchdog;

pub const MAX_FILE_BYTES: u64 = 16 << 20;
pub const TEMPORARY_PREFIX: &str = ".handoff-tmp-";

/// The file's exact text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(e) if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(Error::io("read", path))?,
    };
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(Error::declined(format!("{} is not a file", path.display()), "Name a file."));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(too_large(path));
    }
    if metadata.len() > watchdog::SMALL_BYTES {
        watchdog::wake();
    }
    read_from(File::open(path).map_err(Error::io("read", path))?, path).map(Some)
}

/// All of `source` as text; `name` is what errors call it.
pub fn read_from(source: impl Read, name: &Path) -> Result<String> {
    let mut bytes = Vec::with_capacity(8 << 10);
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io("read", name))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large(name));
    }
    String::from_utf8(bytes).map_err(|_| {
        Error::declined(format!("{} is not UTF-8 text", name.display()), "Save it as UTF-8.")
    })
}

/// A file's length, and the text of its last `bytes`.
pub fn read_end(path: &Path, bytes: u64) -> io::Result<(u64, String)> {
    let metadata = path.metadata()?;
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let length = metadata.len();
    if length.min(bytes) > watchdog::SMALL_BYTES {
        watchdog::wake();
    }
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(length.saturating_sub(bytes)))?;
    let mut end = vec![0; length.min(bytes) as usize];
    file.read_exact(&mut end)?;
    Ok((length, String::from_utf8_lossy(&end).into_owned()))
}

fn too_large(path: &Path) -> Error {
    Error::declined(
        format!("{} is over the limit of 16 MiB", path.display()),
        "Move its older or larger parts to another file.",
    )
}

/// Refuses a path that leads out of `root` through a symbolic link.
pub fn confine(root: &Path, path: &Path) -> Result<()> {
    match path.ancestors().find_map(|part| dunce::canonicalize(part).ok()) {
        Some(real) if real.starts_with(root) => Ok(()),
        _ => Err(Error::declined(
            format!("{} is a link that leads outside the project", path.display()),
            "Put the file itself in the project.",
        )),
    }
}

/// Reads a file directly in `root`, unless it is a link to somewhere else.
pub fn read_in(root: &Path, name: &str) -> Result<Option<String>> {
    let path = root.join(name);
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(about) if about.is_symlink() => {
            confine(root, &path)?;
            let real = dunce::canonicalize(&path).map_err(Error::io("read", &path))?;
            // An error about the file's content would quote it, so it must be the kind that is expected.
            if real.extension() != path.extension() {
                let cause = format!("{} is a link to another kind of file", path.display());
                return Err(Error::declined(cause, "Put the file itself in the project."));
            }
            read(&real)
        }
        _ => read(&path),
    }
}

/// The entry of `folder` that has this name in any letter case, else the name as given.
pub fn any_case(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return exact;
    }
    let found = entries(folder).find(|entry| entry.file_name().eq_ignore_ascii_case(name));
    found.map_or(exact, |entry| entry.path())
}

/// A folder's entries, where an answer depends on them. One that is missing has none.
pub fn list(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    match fs::read_dir(folder) {
        Err(e) if matches!(e.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        other => other.and_then(Iterator::collect).map_err(Error::io("read", folder)),
    }
}

/// The names of those entries, less any that is not text, and so is not ours.
pub fn names(folder: &Path) -> Result<Vec<String>> {
    Ok(list(folder)?.iter().filter_map(|it| it.file_name().into_string().ok()).collect())
}

/// The entries for upkeep and for hints, which can do without a folder that cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// When a file was last written, if it is there.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

pub fn age(path: &Path) -> Option<Duration> {
    Some(modified(path)?.elapsed().unwrap_or_default())
}

/// Replaces a file's content in one step. A link stays a link and the mode is kept.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    replace_through_any_link(path, text).map_err(Error::io("write", path))
}

fn replace_through_any_link(path: &Path, text: &str) -> io::Result<()> {
    let target = match dunce::canonicalize(path) {
        Ok(real) => real,
        // The file is new, or it is a link to one that is.
        Err(_) => fs::read_link(path).map_or(path.into(), |to| path.with_file_name("").join(to)),
    };
    let permissions = target.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.is_some() {
        // A rename would get past a file's own write protection, so that is tried first.
        fs::OpenOptions::new().write(true).open(&target)?;
    }
    stage_beside(&target, text.as_bytes(), permissions)?.persist(&target)?;
    Ok(())
}

/// Writes a whole new file in one step. Returns false, and changes nothing, if the name is taken.
pub fn create(path: &Path, text: &str, permissions: Option<fs::Permissions>) -> Result<bool> {
    create_bytes(path, text.as_bytes(), permissions)
}

/// On Windows a new file gets its folder's permissions.
pub fn permissions(mode: u32) -> Option<fs::Permissions> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777));
    #[cfg(not(unix))]
    return Some(mode).and(None);
}

pub fn create_bytes(
    path: &Path,
    bytes: &[u8],
    permissions: Option<fs::Permissions>,
) -> Result<bool> {
    let staged = stage_beside(path, bytes, permissions).map_err(Error::io("write", path))?;
    match staged.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(other) => Err(Error::io("write", path)(other.error)),
    }
}

fn stage_beside(path: &Path, bytes: &[u8], mode: Option<fs::Permissions>) -> io::Result<TempPath> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    sweep(folder);
    let name = format!("{TEMPORARY_PREFIX}{:x}", RandomState::new().hash_one(()));
    stage(folder.join(name), bytes, mode, Wait::ForTheDisk)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    ForTheDisk,
    /// For what a hook writes, and can do without after a loss of power.
    No,
}

/// The first half of every write: the whole content goes into a new file at `place`, for the
/// caller to rename. It is deleted if that does not happen. Without a `mode`, the umask decides.
pub fn stage(
    place: PathBuf,
    bytes: &[u8],
    mode: Option<fs::Permissions>,
    wait: Wait,
) -> io::Result<TempPath> {
    let mut file = match File::create_new(&place) {
        // A killed writer has left it, or it is a link, which must not be written through.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            fs::remove_file(&place)?;
            File::create_new(&place)?
        }
        other => other?,
    };
    let staged = TempPath::try_from_path(place)?;
    if let Some(permissions) = mode {
        file.set_permissions(permissions)?;
    }
    file.write_all(bytes)?;
    match (wait == Wait::ForTheDisk).then(|| file.sync_all()) {
        // An SMB share on macOS cannot sync, which is no reason to refuse the write.
        Some(Err(error)) if !is_not_supported(&error) => Err(error),
        _ => Ok(staged),
    }
}

fn is_not_supported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(errno) = rustix::io::Errno::from_io_error(error) {
        use rustix::io::Errno;
        return [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL].contains(&errno);
    }
    error.kind() == io::ErrorKind::Unsupported
}

/// Renames in one step, for a file that need not outlive a loss of power. Asked to rename over a
/// file, ext4 first starts writing the new one out, which takes a tenth of a hook's time.
pub fn rename_without_flushing(from: TempPath, to: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if to.is_file() && renameat_with(CWD, &*from, CWD, to, RenameFlags::EXCHANGE).is_ok() {
            return from.close();
        }
    }
    Ok(from.persist(to)?)
}

/// Removes what killed writers left behind. No live writer takes a minute.
pub fn sweep(folder: &Path) {
    for entry in entries(folder) {
        if entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX)
            && age(&entry.path()).is_some_and(|age| age.as_secs() > 60)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Creates a folder that git ignores by itself, so that no `.gitignore` of the user's is edited.
pub fn create_ignored_folder(folder: &Path) -> Result<()> {
    let ignore = folder.join(".gitignore");
    if ignore.exists() { Ok(()) } else { create(&ignore, "*\n", None).map(drop) }
}

pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Error::io("create", folder))
}

/// Held until dropped, or until the process dies.
#[must_use]
pub struct Lock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

/// Waits for exclusive use of a folder.
///
/// Locking the folder itself needs no write access, which a sandbox may deny, and leaves no
/// file behind. Windows and NFS cannot lock a folder, so there a file in it stands in.
pub fn lock(folder: &Path) -> Result<Lock> {
    File::open(folder)
        .and_then(hold)
        .or_else(|_| File::create(folder.join(".handoff.lock")).and_then(hold))
        .map_err(Error::io("lock", folder))
}

fn hold(file: File) -> io::Result<Lock> {
    if fs2::FileExt::try_lock_exclusive(&file).is_err() {
        watchdog::wake();
        fs2::FileExt::lock_exclusive(&file)?;
    }
    Ok(Lock(file))
}

/// Adds a line of JSON for each record, in one write that is not interleaved with another's.
/// Returns the file's new length.
pub fn append_lines<T: Serialize>(path: &Path, records: &[T]) -> Result<u64> {
    let append = || {
        // Starting with a line feed keeps these apart from a line that a crash or a full disk cut short.
        let mut lines = vec![b'\n'];
        for record in records {
            serde_json::to_writer(&mut lines, record)?;
            lines.push(b'\n');
        }
        let mut file = fs::OpenOptions::new().create(true).append(true).open(path)?;
        file.write_all(&lines)?;
        file.stream_position()
    };
    append().map_err(Error::io("write", path))
}

/// The records in the last `bytes` of such a file, oldest first, less any line that is torn.
pub fn read_lines<T: serde::de::DeserializeOwned>(path: &Path, bytes: u64) -> Result<Vec<T>> {
    match read_end(path, bytes) {
        Ok((_, text)) => {
            Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
        }
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(Vec::new())
        }
        Err(error) => Err(Error::io("read", path)(error)),
    }
}
