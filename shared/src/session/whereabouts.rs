//! When a session's turn began, and which other repositories it has worked in.

use std::path::Path;
use std::time::SystemTime;

use super::StateDir;
use super::state::{ELSEWHERE, PROMPTED, STARTED};
use crate::model::Result;

/// Each costs a `git status` at every stop.
const MAX_ELSEWHERE: usize = 6;

impl StateDir {
    pub fn begin_turn(&self) -> Result<()> {
        self.touch(PROMPTED, "1")
    }

    /// With no prompt seen, the whole session counts as one turn.
    pub fn turn_began(&self) -> Option<SystemTime> {
        self.modified(PROMPTED).or_else(|| self.modified(STARTED))
    }

    pub fn note_elsewhere(&self, root: &Path) -> Result<()> {
        let mut roots = self.get_or_empty(ELSEWHERE);
        if roots.iter().any(|known| known == root) || root.to_str().is_none() {
            return Ok(());
        }
        roots.insert(0, root.into());
        roots.truncate(MAX_ELSEWHERE);
        self.set(ELSEWHERE, &roots)
    }
}
