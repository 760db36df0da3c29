//! Tells a session of uncommitted work that has gone from the work tree, and that is kept.

use serde::{Deserialize, Serialize};

use super::fit::Block;
use crate::Project;
use crate::keep;
use crate::model::text::{ago, clip, count, some_of};
use crate::model::{Result, SessionId};
use crate::session::{Memory, PastSession, discarded};

const TOLD: &str = "wiped-told.json";

/// Work is often discarded on purpose, so it is news only until a session has gone on without it.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    /// The time of the last keep that is no longer news, in milliseconds.
    settled: i64,
    /// The keep that was last told of, and to whom.
    pending: Option<(i64, SessionId)>,
}

pub(super) struct Wiped {
    line: String,
    pub in_short: String,
}

impl Wiped {
    /// With `is_a_start`, it remembers that this session has been told.
    pub fn find(project: &Project, is_a_start: bool) -> Result<Option<Self>> {
        let Some(repo) = &project.repo else { return Ok(None) };
        let memory = Memory::of_worktree(project)?;
        let mut told: Told = memory.get_or_empty(TOLD);
        if let Some((millis, listener)) = &told.pending
            && PastSession::all(project).iter().any(|session| session.id == *listener)
        {
            told.settled = *millis;
        }
        let Some(lost) = keep::lost(repo, told.settled, &discarded(project)?)? else {
            return Ok(None);
        };
        if let (true, Some(session)) = (is_a_start, &project.env.session) {
            told.pending = Some((lost.label.millis, session.clone()));
            // At worst, the next session is told again.
            let _ = memory.set(TOLD, &told);
        }
        let files = some_of(lost.paths.iter().map(|path| clip(path.as_str(), 60)), 6);

        Ok(Some(Self {
            line: format!(
                "Changes to {files}, kept {}, are now in no file, commit or stash; `handoff restore` brings them back",
                ago(project.now() - lost.kept_at)
            ),
            in_short: format!(
                "uncommitted changes to {} are gone; `handoff restore` brings them back",
                count(lost.paths.len(), "file")
            ),
        }))
    }

    pub fn block(&self) -> Block {
        Block::new("Lost work", "line on lost work", [self.line.clone()]).essential()
    }
}

pub(super) const ASK_FIRST: &str =
    "Uncommitted work has gone: tell the user, and restore it only if they say so.";
