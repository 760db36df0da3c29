//! Each hook's decision. None of this reads the environment or prints.

mod above;
pub mod commit;
pub mod context;
pub mod guard_work;
pub mod input;
mod listen;
mod moved;
mod own_commits;
pub mod reader;
pub mod record;
mod record_checks;
mod reply;
pub mod session_start;
mod significance;
pub mod stop;
pub mod wrap_up;

use std::path::Path;

pub use reply::{Listener, Reply};

use crate::Project;
use crate::git::Repo;
use crate::host::Payload;
use crate::model::{Result, SessionId};
use crate::session::Memory;
use crate::session::state::once_for;

/// One call of a hook, in a git work tree where the hooks are on.
pub struct Call<'a> {
    pub project: &'a Project,
    pub repo: &'a Repo,
    pub payload: &'a Payload<'a>,
    pub session: &'a SessionId,
    pub memory: Memory,
}

impl<'a> Call<'a> {
    /// `None` outside git, and where the hooks are off.
    pub fn new(project: &'a Project, payload: &'a Payload<'a>) -> Result<Option<Self>> {
        let (Some(repo), Some(session)) = (&project.repo, &project.env.session) else {
            return Ok(None);
        };
        if !project.config.hooks_active(&project.root) {
            return Ok(None);
        }
        let memory = Memory::of_session(project, session)?;
        Ok(Some(Self { project, repo, payload, session, memory }))
    }

    /// True once for each branch that the session is on.
    fn is_new_to_the_branch(&self) -> Result<bool> {
        match self.repo.branch() {
            Some(branch) => self.memory.claim(&once_for("branch", &branch)),
            None => Ok(false),
        }
    }

    /// Whether another copy of `hook` has already been given this very event.
    fn is_a_repeat(&self, hook: &str) -> Result<bool> {
        let Some(mark) = self.payload.mark_if_it_may_repeat() else { return Ok(false) };
        Ok(!self.memory.claim(&once_for(hook, mark))?)
    }

    /// For the hooks that have nothing to do anywhere else.
    pub fn answer<T: Default>(
        project: &Project,
        payload: &Payload,
        decide: impl FnOnce(&Call) -> Result<T>,
    ) -> Result<T> {
        match Call::new(project, payload)? {
            Some(call) => decide(&call),
            None => Ok(T::default()),
        }
    }

    /// The same in the repository at `root`, which is usually the session's own, if it is still there.
    fn within<T: Default>(
        own: &Project,
        payload: &Payload,
        root: &Path,
        decide: impl FnOnce(&Call) -> Result<T>,
    ) -> Result<T> {
        if root == own.root {
            Call::answer(own, payload, decide)
        } else if root.join(".git").exists() {
            Call::answer(&own.at(root)?, payload, decide)
        } else {
            Ok(T::default())
        }
    }
}
