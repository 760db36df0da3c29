//! Records where a session's work is measured from.

use super::call::Call;
use crate::git::reflog::Cursor;
use crate::model::Result;
use crate::session;
use crate::session::{Baseline, WorktreeState, marks};

pub(super) fn record_start(call: &Call) -> Result<()> {
    set_baseline(call, set_cursors(call)?)
}

pub(super) fn set_baseline(call: &Call, cursor: Cursor) -> Result<()> {
    let baseline = Baseline::take(call.repo()?, cursor, call.context.now());
    call.dir
        .update_snapshots(|it| (it.start, it.last_look) = (Some(baseline.clone()), Some(baseline)))
}

pub(super) fn set_cursors(call: &Call) -> Result<Cursor> {
    let context = call.context;
    let cursor = call.repo()?.cursor(context.now().timestamp())?;
    call.dir.update(|state| {
        state.started.get_or_insert(context.now());
        if context.env.cwd.to_str().is_some() {
            state.conversation.began_in.get_or_insert(context.env.cwd.clone());
        }
        let it = state.worktrees.entry(call.dir.worktree.clone()).or_default();
        [it.detector, it.subagents, it.recorder] = [(); 3].map(|()| Some(cursor.clone()));
    })?;
    call.dir.files.claim(marks::BEGAN_HERE)?;
    call.is_new_to_the_branch()?;
    session::check_in(context)?;
    WorktreeState::update(context, |it| it.root = context.root.display().to_string())?;
    Ok(cursor)
}
