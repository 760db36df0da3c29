//! Other sessions that are at work in the same folder.

use std::cmp::Reverse;

use super::past_session::{STILL_RUNNING, Session};
use crate::context::Context;
use crate::model::short_prompts::is_a_nudge;
use crate::model::{Host, ObjectId, RepoPath, Result, Time};
use crate::session::{SessionDir, WorktreeState, marks};

/// A session that has uncommitted edits in some files, and may still be running.
pub struct Neighbour {
    pub host: Host,
    pub last_active: Time,
    /// Its latest request that says something, if prompts are kept.
    pub request: Option<String>,
    pub files: Vec<RepoPath>,
}

impl Neighbour {
    /// Those whose changes to `files` were uncommitted when HEAD was at `head`, the latest first.
    /// A file is given only once to a session.
    pub fn untold(
        context: &Context,
        own: &SessionDir,
        files: &[&RepoPath],
        head: Option<&ObjectId>,
    ) -> Result<Vec<Self>> {
        let (repo, now) = (context.repository()?, context.now());
        let mut others = Session::others_at_work(context, own, now - STILL_RUNNING);
        others.retain(|other| {
            other.may_be_running(now) && files.iter().any(|path| other.files.contains_key(*path))
        });
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let (state, look, shared) =
            (own.state(), own.snapshots().last_look, WorktreeState::load(context));
        // A terminal that is closed may leave no sign. Whoever is told to go on has taken its place.
        others
            .retain(|other| !state.conversation.goes_on || Some(other.last_active) > state.started);
        others.sort_by_key(|other| Reverse(other.last_active));
        let mut found = Vec::new();
        for other in others {
            let mut theirs = Vec::new();
            for &path in files {
                let Some(left) = other.files.get(path).filter(|left| left.cleaned.is_none()) else {
                    continue;
                };
                // What it did before it saved a note, it has handed on.
                if Some(left.at) > shared.saved_at(&other.id)
                    && !look
                        .as_ref()
                        .is_some_and(|look| look.taken_at > left.at && look.was_clean(path))
                    && left.is_committed(repo, path, head)? != Some(true)
                    && own.files.claim(&marks::once_for("told-of", path.as_str()))?
                {
                    theirs.push(path.clone());
                }
            }
            if !theirs.is_empty() {
                let entries = other.words.exchange(&context.config);
                let mut requests = entries.iter().filter_map(|entry| entry.said.request());
                let request = requests.rfind(|request| !is_a_nudge(request)).map(Into::into);
                found.push(Self {
                    host: other.conversation.host,
                    last_active: other.last_active,
                    request,
                    files: theirs,
                });
            }
        }
        Ok(found)
    }
}
