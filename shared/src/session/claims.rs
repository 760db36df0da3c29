//! Whose commit is whose. All of a worktree's sessions, and its user, write to the one reflog.

use serde::{Deserialize, Serialize};

use super::StateDir;
use super::state::{CLAIMS, DISOWNED};
use crate::context::Context;
use crate::model::{ObjectId, Result, SessionId};

/// A hook looks only at the commits since it last ran, so older ones need no owner.
const REMEMBERED: usize = 300;

#[derive(Default, Serialize, Deserialize)]
pub struct Claims(Vec<(ObjectId, SessionId)>);

impl Claims {
    pub fn load(context: &Context) -> Result<Self> {
        Ok(StateDir::of_worktree(context)?.get_or_empty(CLAIMS))
    }

    /// Gives `session` those of `commits` that nobody has yet, and returns all the claims.
    pub fn make(context: &Context, session: &SessionId, commits: &[&ObjectId]) -> Result<Self> {
        let worktree = StateDir::of_worktree(context)?;
        let _lock = worktree.lock()?;
        let mut claims = Self::load(context)?;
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

impl StateDir {
    pub fn disown(&self, commits: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let mut all = self.get_or_empty(DISOWNED);
        all.extend(commits);
        self.set(DISOWNED, &all.split_off(all.len().saturating_sub(REMEMBERED)))
    }
}
