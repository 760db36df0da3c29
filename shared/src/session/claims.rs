//! Whose commit is whose. All of a worktree's sessions, and its user, write to the one reflog.

use serde::{Deserialize, Serialize};

use super::Memory;
use super::state::{CLAIMS, DISOWNED};
use crate::model::{ObjectId, Result, SessionId};
use crate::project::Project;

/// A hook looks only at the commits since it last ran, so older ones need no owner.
const REMEMBERED: usize = 300;

#[derive(Default, Serialize, Deserialize)]
pub struct Claims(Vec<(ObjectId, SessionId)>);

impl Claims {
    pub fn load(project: &Project) -> Result<Self> {
        Ok(Memory::of_worktree(project)?.get_or_empty(CLAIMS))
    }

    /// Gives `session` those of `commits` that nobody has yet, and returns all the claims.
    pub fn make(project: &Project, session: &SessionId, commits: &[&ObjectId]) -> Result<Self> {
        let worktree = Memory::of_worktree(project)?;
        let _lock = worktree.lock()?;
        let mut claims = Self::load(project)?;
        if commits.is_empty() {
            return Ok(claims);
        }
        for commit in commits {
            if claims.owner(commit).is_none() {
                claims.0.push(((*commit).clone(), session.clone()));
            }
        }
        claims.0.drain(..claims.0.len().saturating_sub(REMEMBERED));
        worktree.set(CLAIMS, &claims)?;
        Ok(claims)
    }

    pub fn owner(&self, commit: &ObjectId) -> Option<&SessionId> {
        self.0.iter().find(|(id, _)| id == commit).map(|(_, session)| session)
    }
}

impl Memory {
    pub fn disown(&self, commits: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let mut all = self.get_or_empty(DISOWNED);
        all.extend(commits);
        self.set(DISOWNED, &all.split_off(all.len().saturating_sub(REMEMBERED)))
    }
}
