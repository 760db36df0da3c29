//! The paths that an agent has removed by name. Its scratch files are not lost work.

use super::Memory;
use crate::Project;
use crate::model::{RepoPath, Result};

const FILE: &str = "discarded.json";
const REMEMBERED: usize = 200;

pub(crate) fn discarded(project: &Project) -> Result<Vec<RepoPath>> {
    Ok(Memory::of_worktree(project)?.get_or_empty(FILE))
}

pub(crate) fn note_discarded(project: &Project, mut paths: Vec<RepoPath>) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    paths.extend(discarded(project)?);
    paths.truncate(REMEMBERED);
    Memory::of_worktree(project)?.set(FILE, &paths)
}
