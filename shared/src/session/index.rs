//! A project's latest sessions. It keeps the cost of a start the same however many there have been.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::session_dir::SessionDir;
use super::state::Conversation;
use super::state_dir::StateDir;
use crate::model::{Result, SessionId};

const FILE: &str = "index.json";
const MAX_LISTED: usize = 200;

/// The latest is first. A session is listed once for each worktree that it has worked in.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Index(pub Vec<Listed>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub id: SessionId,
    /// The first session of its task.
    pub task: SessionId,
    pub worktree: String,
    pub branch: Option<String>,
    /// Whether a later start has found that it left nothing behind.
    pub is_settled: bool,
}

impl Index {
    pub fn load(project: &StateDir) -> Result<Self> {
        project.get(FILE).map_or_else(|| Self::of_every_folder(project), Ok)
    }

    /// Reads each session's state, and so also has those that are no longer listed.
    pub fn of_every_folder(project: &StateDir) -> Result<Self> {
        let mut found = Vec::new();
        for dir in SessionDir::all_in(project, "")? {
            let state = dir.state();
            let Conversation { at, continues, branch, worktree, .. } = state.conversation;
            let worked = dir.files.modified(super::journal::FILE);
            let Some(time) = at.map(SystemTime::from).max(worked) else { continue };
            let worktrees =
                BTreeSet::from_iter(state.worktrees.into_keys().chain(at.map(|_| worktree)));
            for worktree in worktrees {
                let task = continues.clone().unwrap_or(dir.id.clone());
                found.push((
                    Reverse(time),
                    Listed {
                        id: dir.id.clone(),
                        task,
                        worktree,
                        branch: branch.clone(),
                        is_settled: false,
                    },
                ));
            }
        }
        found.sort_by_key(|(time, _)| *time);
        Ok(Self(found.into_iter().map(|(_, listed)| listed).collect()))
    }

    pub fn update(project: &StateDir, change: impl FnOnce(&mut Vec<Listed>)) -> Result<()> {
        project.update(FILE, |stored: &mut Option<Self>| {
            let Self(mut listed) =
                stored.take().map_or_else(|| Self::of_every_folder(project), Ok)?;
            change(&mut listed);
            if listed.len() > MAX_LISTED {
                // Whatever is unsettled outlasts the rest, however old it is.
                let mut room =
                    MAX_LISTED.saturating_sub(listed.iter().filter(|it| !it.is_settled).count());
                listed.retain(|it| {
                    !it.is_settled || room.checked_sub(1).inspect(|left| room = *left).is_some()
                });
                listed.truncate(MAX_LISTED);
            }
            *stored = Some(Self(listed));
            Ok(())
        })?
    }

    /// The next reader makes it anew.
    pub fn discard(project: &StateDir) {
        project.release(FILE);
    }
}

impl SessionDir {
    /// Lists it as the latest, in this worktree. `continues` is as its conversation has it.
    pub fn list(&self, continues: Option<SessionId>, branch: Option<String>) -> Result<()> {
        let task = continues.unwrap_or(self.id.clone());
        Index::update(&self.project(), |listed| {
            listed.retain(|it| it.id != self.id || it.worktree != self.worktree);
            for own in listed.iter_mut().filter(|it| it.id == self.id) {
                own.task = task.clone();
            }
            listed.insert(
                0,
                Listed {
                    id: self.id.clone(),
                    task,
                    worktree: self.worktree.clone(),
                    branch,
                    is_settled: false,
                },
            );
        })
    }
}
