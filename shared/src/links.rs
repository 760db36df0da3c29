//! Which symbolic links in a project may be followed. A repository's files are untrusted: a
//! committed link could send `.env` to the model, or have a save overwrite `.git/config`.

use std::path::{Path, PathBuf};

use crate::disk;
use crate::git::Repo;
use crate::model::{Error, RepoPath, Result, StoreKind};

/// Refuses a path below `root` that leads through a link, with two exceptions: to a Markdown file
/// of the project that git does not ignore, and from `.handoffs` to a folder that holds notes.
pub fn guard(root: &Path, path: &Path) -> Result<()> {
    let Some(link) = first_link(root, path) else { return disk::confine(root, path) };
    disk::confine(root, path)?;
    if link == root.join(StoreKind::FILES_FOLDER)
        && let Some((folder, _)) = target(root, &link)
        && holds_notes(&folder)
        && let Ok(below) = path.strip_prefix(&link)
    {
        return guard(root, &folder.join(below));
    }
    if let Some((file, name)) = target(root, path)
        && file.is_file()
        && is_markdown(&file)
        && !name.may_be_private()
        && !is_ignored(root, &name)?
    {
        return Ok(());
    }
    Err(Error::declined(
        format!("{} is a link, and not to a note of this project's", link.display()),
        "Remove the link, or put the file itself there.",
    ))
}

fn first_link(root: &Path, path: &Path) -> Option<PathBuf> {
    let below_the_root =
        path.ancestors().take_while(|part| *part != root && part.starts_with(root));
    below_the_root.filter(|part| part.is_symlink()).last().map(Into::into)
}

/// Where a path really leads, if that exists, in the project and outside `.git`.
fn target(root: &Path, path: &Path) -> Option<(PathBuf, RepoPath)> {
    let real = dunce::canonicalize(path).ok()?;
    let name = RepoPath::below(root, &real)?;
    Some((real, name))
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("md") || it.eq_ignore_ascii_case("markdown"))
}

/// A note's name starts with the date and the time, as in `20261103-091500`.
pub fn stamp_of(name: &str) -> Option<&str> {
    let stamp = name.get(.."YYYYMMDD-HHMMSS".len())?;
    let (date, time) = stamp.split_once('-')?;
    (date.len() == 8 && date.bytes().chain(time.bytes()).all(|byte| byte.is_ascii_digit()))
        .then_some(stamp)
}

fn holds_notes(folder: &Path) -> bool {
    disk::entries(folder).any(|entry| {
        is_markdown(&entry.path()) && stamp_of(&entry.file_name().to_string_lossy()).is_some()
    })
}

fn is_ignored(root: &Path, path: &RepoPath) -> Result<bool> {
    match Repo::discover(root, None) {
        Some(repo) => repo.ignores(path),
        None => Ok(false),
    }
}

/// Reads a file below `root`, if `guard` allows it.
pub fn read(root: &Path, path: &Path) -> Result<Option<String>> {
    guard(root, path)?;
    disk::read(path)
}
