//! What a session is told when another has gone on with its task meanwhile.

use super::fit::framed;
use super::quoting::Budget;
use super::task_report::TaskReport;
use crate::context::Context;
use crate::history::{History, Session, Task};
use crate::model::Result;
use crate::model::text::DATA;
use crate::session::SessionDir;

const INSTRUCTION: &str = "Since your last turn, another session has gone on with this task. Re-read the files before you rely on them, \
and where the user has said otherwise there, follow that. `handoff resume` prints more.";

/// The other sessions' turns that this one has not heard of. They are given once.
pub fn turns_of_others(context: &Context, dir: &SessionDir) -> Result<Option<String>> {
    let words = dir.of_its_conversation(context)?;
    let state = words.state();
    let (task, heard_until) =
        (state.conversation.continues.unwrap_or(dir.id.clone()), state.conversation.heard_until);
    let mut others = Session::chosen(context, |listed| {
        listed
            .iter()
            .filter(|it| it.task == task && it.id != dir.id)
            .take(10)
            .map(|it| &it.id)
            .collect()
    });
    // A fork was made in order to go its own way.
    let is_its_parent =
        |other: &Session| state.conversation.is_a_fork && Some(other.began) < state.started;
    others.retain(|other| {
        Some(other.last_active) > heard_until && !other.is_a_side_chat() && !is_its_parent(other)
    });
    let Some(latest) = others.iter().map(|other| other.last_active).max() else { return Ok(None) };
    let Some(task) = History::new(context, others).tasks.into_iter().next() else {
        return Ok(None);
    };
    let report = TaskReport::new(context, &Task { since: heard_until, ..task });
    // Some hosts run the hooks for a session's start and for its prompt at the same moment.
    let is_the_first_to_tell =
        words.update(|state| state.conversation.heard_until.replace(latest) == heard_until)?;
    let instruction = format!("{INSTRUCTION} {DATA}");
    let room = Budget::in_a_hook(context.config.briefing_chars)
        .less(Budget::taken_by(&framed(&instruction, "")));
    let has_news = !report.dialogue.is_empty() || report.has_changed_files();
    Ok((is_the_first_to_tell && has_news)
        .then(|| framed(&instruction, &report.text("That session", room))))
}
