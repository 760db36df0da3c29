//! What a write has done so far.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::disk;
use crate::model::{Error, Result};

/// It outlives a failure, so that the user can be told.
#[derive(Debug, Default)]
pub struct Progress {
    /// Change nothing, and only list the steps.
    pub dry_run: bool,
    /// What was done, or in a dry run would be, in order.
    pub steps: Vec<String>,
    /// The whole text of a note that was not written.
    pub unwritten: Option<String>,
    /// Whether the store has the note, even though a later step has failed.
    pub holds_the_note: bool,
    /// The safety copy, if it is one that the store will not read by itself.
    pub unread_copy: Option<PathBuf>,
}

impl Progress {
    /// Whether to carry out a step. In a dry run it is listed instead.
    pub fn allows(&mut self, step: impl std::fmt::Display) -> bool {
        if self.dry_run {
            self.steps.push(format!("would {step}"));
        }
        !self.dry_run
    }

    /// Writes the new file that `--output` names, from the folder `cwd`.
    pub fn write_output(
        &mut self,
        cwd: &Path,
        name: &Path,
        bytes: &[u8],
        mode: Option<u32>,
    ) -> Result<()> {
        let path = cwd.join(name);
        let is_taken = path.symlink_metadata().is_ok()
            || (self.allows(format_args!("write {}", name.display()))
                && !disk::create_bytes(&path, bytes, mode.and_then(disk::permissions))?);
        if is_taken {
            let hint = "Give --output a new file's name; nothing is overwritten.";
            return Err(Error::declined(format!("{} already exists", name.display()), hint));
        }
        Ok(())
    }
}

/// A safety copy is a second copy, so failing to write one is only a warning.
pub fn keep_copy(
    context: &Context,
    folder: Option<&Path>,
    name: &str,
    text: &str,
) -> Option<PathBuf> {
    let path = folder?.join(name);
    if let Err(error) = disk::create(&path, text, None) {
        context.warn(format!("no safety copy was kept ({})", error.cause));
        return None;
    }
    Some(path)
}

/// Deletes those of `paths` that exist.
pub(super) fn delete(
    paths: impl IntoIterator<Item = PathBuf>,
    progress: &mut Progress,
) -> Result<()> {
    for path in paths.into_iter().filter(|path| path.symlink_metadata().is_ok()) {
        if progress.allows(format_args!("delete {}", path.display())) {
            std::fs::remove_file(&path).map_err(Error::io("delete", &path))?;
            progress.steps.push(format!("deleted {}", path.display()));
        }
    }
    Ok(())
}
