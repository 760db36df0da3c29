//! Records where a session's work is measured from.

use super::call::Call;
use crate::git::reflog::Cursor;
use crate::model::Result;
use crate::session::Baseline;
use crate::session::state::{DETECTOR, DETECTOR_IN_SUBAGENTS, RECORDER};

pub(super) fn record_start(call: &Call) -> Result<()> {
    set_baseline(call, set_cursors(call)?)
}

pub(super) fn set_baseline(call: &Call, cursor: Cursor) -> Result<()> {
    call.state_dir.set_baseline(&Baseline::take(call.repo()?, cursor, call.context.now()))
}

pub(super) fn set_cursors(call: &Call) -> Result<Cursor> {
    let cursor = call.repo()?.cursor(call.context.now().timestamp())?;
    for name in [DETECTOR, DETECTOR_IN_SUBAGENTS, RECORDER] {
        call.state_dir.set(name, &cursor)?;
    }
    call.is_new_to_the_branch()?;
    Ok(cursor)
}
