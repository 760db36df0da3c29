//! What the stores that keep files in the project share.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Local};

use crate::context::Context;
use crate::disk;
use crate::model::{Error, Result, Time};

/// The roots of all of the project's worktrees, this one first.
pub(super) fn worktrees(context: &Context) -> Result<Vec<PathBuf>> {
    let mut roots = vec![context.root.clone()];
    if let Some(repo) = &context.repo {
        roots.extend(repo.other_worktrees()?);
    }
    Ok(roots)
}

/// A name's number and mark, from the `3-9f2c1a` or `3` that it ends in.
pub(super) fn number_and_mark(ending: &str) -> Option<(usize, Option<&str>)> {
    match ending.split_once('-') {
        Some((number, mark)) => Some((number.parse().ok()?, Some(mark))),
        None => Some((ending.parse().ok()?, None)),
    }
}

pub(super) fn no_longer_there(name: &str) -> Error {
    Error::declined(
        format!("the note that was listed as {name} is no longer there"),
        "`handoff tracks` and `handoff chain` list the notes.",
    )
}

/// When a file was last changed, for the notes that carry no date.
pub fn modified(context: &Context, path: &Path) -> Time {
    disk::modified(path).map_or(context.now(), |time| DateTime::<Local>::from(time).fixed_offset())
}
