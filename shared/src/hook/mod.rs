//! Each hook's decision. None of this reads stdin or the environment, or prints.

pub(crate) mod commit;
mod payload;
pub(crate) mod record;
mod reply;
pub(crate) mod session_start;
pub(crate) mod stop;
pub(crate) mod wrap_up;

pub(crate) use payload::Payload;
pub(crate) use reply::Reply;

use crate::Project;
use crate::git::reflog::Cursor;
use crate::git::{Commit, Repo};
use crate::model::Result;
use crate::session::Memory;

/// One call of a hook, in a git work tree where the hooks are on.
pub(crate) struct Call<'a> {
    pub project: &'a Project,
    pub repo: &'a Repo,
    pub payload: &'a Payload<'a>,
    pub memory: Memory,
}

/// Two hooks follow the reflog, each from its own cursor.
const DETECTOR_CURSOR: &str = "detector.json";
const RECORDER_CURSOR: &str = "recorder.json";

impl Call<'_> {
    /// The commits made since this cursor last moved. Each is returned once, however many copies
    /// of the hook run at the same moment.
    fn new_commits(&self, cursor_name: &str) -> Result<Vec<Commit>> {
        let cursor = || self.memory.get::<Cursor>(cursor_name);
        let mentions_commit = || self.payload.command().is_some_and(|line| line.contains("commit"));
        if !cursor().map_or_else(mentions_commit, |cursor| self.repo.moved_since(&cursor)) {
            return Ok(Vec::new());
        }
        let _lock = self.memory.lock()?;
        let now = self.project.now().timestamp();
        // Wired alone, a hook has no baseline, and goes by the last minute.
        let (commits, moved) =
            self.repo.commits_since(&cursor().unwrap_or(Cursor::at(now - 60)), now, None)?;
        self.memory.set(cursor_name, &moved)?;
        Ok(commits)
    }
}
