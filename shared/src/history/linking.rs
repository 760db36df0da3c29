//! Records that a session has taken up a task.

use chrono::TimeDelta;

use crate::context::Context;
use crate::model::{Result, SessionId, Time};
use crate::session::{SessionDir, WorktreeState};

/// A time that is further ahead than this is from a clock that was wrong, and not one that has been set back.
const CLOCK_SLIP: TimeDelta = TimeDelta::hours(15);

/// `task` is `None` where it has only a note to go on with. It knows the task's words up to `heard_until`.
pub fn take_up(
    context: &Context,
    dir: &SessionDir,
    task: Option<&SessionId>,
    heard_until: Option<Time>,
) -> Result<()> {
    let continues = dir.of_its_conversation(context)?.update(|state| {
        let conversation = &mut state.conversation;
        conversation.goes_on = true;
        conversation.heard_until = heard_until;
        conversation.continues =
            task.filter(|task| **task != dir.id).cloned().or(conversation.continues.take());
        conversation.continues.clone()
    })?;
    dir.list(continues, context.branch())
}

/// The present, or just after the last save and `earlier` if the clock has been set back since.
pub fn now_in_order(context: &Context, earlier: Option<Time>) -> Time {
    let now = context.now();
    let saved_at = WorktreeState::load(context).last_save.map(|save| save.taken_at);
    let floor = saved_at.max(earlier).filter(|time| *time - now < CLOCK_SLIP);
    floor.map_or(now, |floor| now.max(floor + TimeDelta::milliseconds(1)))
}
