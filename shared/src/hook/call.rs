//! What every handler is given.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use crate::context::Context;
use crate::git::Repo;
use crate::host::Event;
use crate::model::{Result, SessionId};
use crate::session;
use crate::session::marks::once_for;
use crate::session::{JournalEvent, JournalRecord, SessionDir, StateDir};

/// A host may run two copies of a hook one after the other.
const BETWEEN_COPIES: TimeDelta = TimeDelta::seconds(10);

/// One call of a hook, in a project where the hooks are on.
pub struct Call<'a> {
    pub context: &'a Context,
    pub event: &'a Event<'a>,
    pub session: &'a SessionId,
    pub dir: SessionDir,
}

impl<'a> Call<'a> {
    pub fn new(context: &'a Context, event: &'a Event, session: &'a SessionId) -> Result<Self> {
        session::migrate(context)?;
        let dir =
            SessionDir::new(&StateDir::to_write_in(context)?, session, &context.worktree_key());
        Ok(Self { context, event, session, dir })
    }

    pub fn repo(&self) -> Result<&'a Repo> {
        self.context.repository()
    }

    /// Makes it the latest of this worktree's sessions.
    pub fn list(&self) -> Result<()> {
        let continues = self.dir.of_its_conversation(self.context)?.state().conversation.continues;
        self.dir.list(continues, self.context.branch())
    }

    pub fn journal(&self, events: impl IntoIterator<Item = JournalEvent>) -> Result<()> {
        let records =
            Vec::from_iter(events.into_iter().map(|event| JournalRecord::new(self.context, event)));
        self.dir.add_to_journal(&records)
    }

    /// True once for each branch that the session is on.
    pub fn is_new_to_the_branch(&self) -> Result<bool> {
        match self.repo()?.branch() {
            Some(branch) => self.dir.files.claim(&once_for("branch", &branch)),
            None => Ok(false),
        }
    }

    /// Whether another copy of the hook has just given this signal, as when both the user and the project have wired it.
    pub fn is_a_repeat(&self, signal: &str) -> Result<bool> {
        let (own, now) = (&self.context.env.wired_as, self.context.now());
        self.dir.update(|state| {
            let last = state.signals.get(signal);
            let is_a_repeat =
                last.is_some_and(|(copy, at)| copy != own && (now - *at).abs() < BETWEEN_COPIES);
            if !is_a_repeat {
                state.signals.insert(signal.into(), (own.clone(), now));
            }
            is_a_repeat
        })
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
                self.dir.note_elsewhere(root)?;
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
