//! One session's folder, as seen from one worktree.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use super::marks;
use super::state::{Bookmarks, SessionState, Snapshots};
use super::state_dir::StateDir;
use crate::context::Context;
use crate::disk;
use crate::git::MAIN_WORKTREE;
use crate::model::{Result, SessionId};

const STATE: &str = "state.json";
const SNAPSHOTS: &str = "snapshots.json";
/// Each costs a `git status` at every stop.
const MAX_ELSEWHERE: usize = 6;

#[derive(Clone, Debug)]
pub struct SessionDir {
    pub id: SessionId,
    pub files: StateDir,
    pub worktree: String,
}

impl SessionDir {
    pub fn new(project: &StateDir, id: &SessionId, worktree: &str) -> Self {
        let files = StateDir { folder: project.folder.join(id.as_str()) };
        Self { id: id.clone(), files, worktree: worktree.into() }
    }

    pub fn open(context: &Context, id: &SessionId) -> Result<Self> {
        Ok(Self::new(&StateDir::of_the_project(context)?, id, &context.worktree_key()))
    }

    /// Every session of a project, in no order.
    pub fn all_in(project: &StateDir, worktree: &str) -> Result<Vec<Self>> {
        let ids = disk::names(&project.folder)?.into_iter().filter_map(|name| name.parse().ok());
        Ok(ids.map(|id| Self::new(project, &id, worktree)).collect())
    }

    pub fn project(&self) -> StateDir {
        StateDir { folder: self.files.folder.with_file_name("") }
    }

    /// The folder that has its conversation. A session that began in a folder of repositories has that there,
    /// and only its journal in each of them.
    pub fn of_its_conversation(&self, context: &Context) -> Result<Self> {
        if let Some(above) = context.root.parent().filter(|_| context.repo.is_some()) {
            let there = Self::new(
                &StateDir { folder: context.env.sessions_in(above)? },
                &self.id,
                MAIN_WORKTREE,
            );
            if there.files.has(marks::ABOVE_REPOSITORIES) {
                return Ok(there);
            }
        }
        Ok(self.clone())
    }

    pub fn state(&self) -> SessionState {
        self.files.get(STATE).unwrap_or_default()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut SessionState) -> R) -> Result<R> {
        self.files.update(STATE, change)
    }

    pub fn bookmarks(&self) -> Bookmarks {
        self.state().worktrees.remove(&self.worktree).unwrap_or_default()
    }

    pub fn update_bookmarks<R>(&self, change: impl FnOnce(&mut Bookmarks) -> R) -> Result<R> {
        self.update(|state| change(state.worktrees.entry(self.worktree.clone()).or_default()))
    }

    pub fn snapshots(&self) -> Snapshots {
        let all = self.files.get::<BTreeMap<String, Snapshots>>(SNAPSHOTS);
        all.and_then(|mut all| all.remove(&self.worktree)).unwrap_or_default()
    }

    pub fn update_snapshots(&self, change: impl FnOnce(&mut Snapshots)) -> Result<()> {
        self.files.update(SNAPSHOTS, |all: &mut BTreeMap<String, Snapshots>| {
            change(all.entry(self.worktree.clone()).or_default())
        })
    }

    /// With no prompt seen, the whole session counts as one turn.
    pub fn turn_began(&self) -> Option<SystemTime> {
        self.files.modified(marks::PROMPTED).or_else(|| self.files.modified(marks::BEGAN_HERE))
    }

    pub fn note_elsewhere(&self, root: &Path) -> Result<()> {
        self.update(|state| {
            if root.to_str().is_some() && state.elsewhere.iter().all(|known| known != root) {
                state.elsewhere.insert(0, root.into());
                state.elsewhere.truncate(MAX_ELSEWHERE);
            }
        })
    }
}
