//! What every handler is given.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::git::Repo;
use crate::host::Event;
use crate::model::{Result, SessionId};
use crate::session::StateDir;
use crate::session::state::once_for;

/// One call of a hook, in a project where the hooks are on.
pub struct Call<'a> {
    pub context: &'a Context,
    pub event: &'a Event<'a>,
    pub session: &'a SessionId,
    pub state_dir: StateDir,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context, event: &'a Event, session: &'a SessionId) -> Result<Self> {
        Ok(Self { context, event, session, state_dir: StateDir::of_session(context, session)? })
    }

    pub fn repo(&self) -> Result<&'a Repo> {
        self.context.repository()
    }

    /// True once for each branch that the session is on.
    pub fn is_new_to_the_branch(&self) -> Result<bool> {
        match self.repo()?.branch() {
            Some(branch) => self.state_dir.claim(&once_for("branch", &branch)),
            None => Ok(false),
        }
    }

    /// Whether another copy of `hook` has already been given this very event.
    pub fn is_a_repeat(&self, hook: &str) -> Result<bool> {
        let Some(mark) = self.event.repeat_mark else { return Ok(false) };
        Ok(!self.state_dir.claim(&once_for(hook, mark))?)
    }

    /// Does `work` in the repository at `root`, which is usually the session's own, if that is
    /// still there and has the hooks on.
    pub fn within<T: Default>(
        &self,
        root: &Path,
        work: impl FnOnce(&Call) -> Result<T>,
    ) -> Result<T> {
        if root == self.context.root && self.context.repo.is_some() {
            return work(self);
        }
        if root.join(".git").exists() {
            let other = self.context.at(root)?;
            if other.repo.is_some() && other.config.hooks_active(&other.root) {
                return work(&Call::new(&other, self.event, self.session)?);
            }
        }
        Ok(T::default())
    }

    /// Records work in the repository at `root`, which from then on is kept at the session's stops.
    pub fn record_in(&self, root: &Path, work: impl FnOnce(&Call) -> Result<()>) -> Result<()> {
        self.within(root, |there| {
            if root != self.context.root {
                self.state_dir.note_elsewhere(root)?;
            }
            work(there)
        })
    }
}

/// The root of the repository that holds `path`, which need not exist.
pub(super) fn root_around(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find_map(|folder| dunce::canonicalize(folder).ok())?;
    let folder = if existing.is_dir() { &existing } else { existing.parent()? };
    Some(Repo::discover(folder, None)?.root)
}
