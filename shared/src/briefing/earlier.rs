//! Earlier sessions' work at more length than a briefing has room for: for `resume` and `draft`.

use std::path::Path;

use super::quoting::Budget;
use super::recap::{Recap, facts_of, lines_on};
use super::task_report::TaskReport;
use crate::context::Context;
use crate::history::{History, Session, Task, take_up};
use crate::logging::log_and_ignore;
use crate::model::{Note, Result};
use crate::session::{SessionDir, marks};

/// Less what `resume` prints around it, this comes to 9,000.
const RESUME_CHARS: usize = 8800;
const UNCUT: usize = 1 << 26;
/// How many finished tasks `resume` names, in case the latest is not the one that is meant.
const FINISHED: usize = 3;
/// An author who still has the whole conversation needs only reminding.
const REMINDER_CHARS: usize = 500;

/// What `resume` is asked for.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// A session's id, or the start of one.
    pub session: Option<&'a str>,
    pub is_full: bool,
    pub note: Option<&'a Note>,
    /// Whether the note was named, so that no other work is wanted.
    pub is_only_the_notes: bool,
}

pub struct EarlierWork {
    pub recap: Recap,
    pub text: String,
}

/// The running session takes up the task that it is shown, so that what it does next continues that.
pub fn resume_earlier_work(context: &Context, wanted: Wanted) -> Result<EarlierWork> {
    let mut history = History::to_resume(context, wanted.session, wanted.is_full)?;
    // A task in another worktree has its files there.
    let named = wanted.session.and(history.to_take_up()).map(|task| &task.latest().conversation);
    let there = named.filter(|it| it.worktree != history.worktree).map(|it| Path::new(&it.root));
    let there =
        there.filter(|root| root.join(".git").exists()).map(|root| context.at(root)).transpose()?;
    if let Some(there) = &there {
        history = History::to_resume(there, wanted.session, wanted.is_full)?;
    }
    let place = there.as_ref().unwrap_or(context);
    let note = wanted.note.map(facts_of);
    let outline = match &note {
        Some(note) if wanted.is_only_the_notes => history.outline_of_only(note),
        Some(note) => history.outline(Some(note)),
        None => history.outline_around(Vec::from_iter(history.to_take_up()), history.to_take_up()),
    };
    let mut recap = Recap::new(place, &outline, note.is_some());
    if let (Some(_), Some((title, _))) = (wanted.session, recap.told.first_mut()) {
        *title = "That task";
    }
    if let Some(id) = Session::running(context).filter(|_| outline.lead.is_some() || note.is_some())
    {
        // A sandbox may forbid this. The hook that sees the command then records it.
        let linked = SessionDir::open(context, &id)
            .and_then(|dir| take_up(context, &dir, recap.lead.as_ref(), Some(context.now())));
        log_and_ignore("the link to earlier sessions", linked);
    }
    let is_shown =
        |task: &Task| outline.told.iter().chain(&outline.listed).any(|it| it.id == task.id);
    let others = history
        .real_tasks()
        .filter(|task| !is_shown(task) && !wanted.is_only_the_notes && wanted.session.is_none());
    let others = others.filter(|task| {
        wanted.is_full
            || (note.is_none()
                && history.is_on_this_branch(task)
                && !task.is_unfinished(history.now))
    });
    let others =
        others.map(|task| TaskReport::in_outline(place, task)).filter(|report| !report.is_empty());
    let others = Vec::from_iter(others.take(if wanted.is_full { usize::MAX } else { FINISHED }));
    let room = Budget::on_a_terminal(if wanted.is_full { UNCUT } else { RESUME_CHARS });
    let lines = lines_on("Other tasks", &others, room.percent(7));
    let text = recap.text(room.less(Budget::taken_by(&lines))) + &lines;
    Ok(EarlierWork { recap, text })
}

/// What the user has said in the running session's task since its last save, so that a
/// rule which was lost to a summary, or was set in an earlier session, still reaches the note.
pub fn asked_in_this_task(context: &Context) -> Vec<String> {
    let history = History::new(context, Session::nearby(context));
    let Some(task) = Session::running(context).and_then(|id| history.task_of(&id)) else {
        return Vec::new();
    };
    let has_forgotten = task.sessions.len() > 1 || task.latest().words.files.has(marks::COMPACTED);
    let room = Budget::on_a_terminal(if has_forgotten { RESUME_CHARS } else { REMINDER_CHARS });
    let list = TaskReport::in_outline(context, task).dialogue.of_the_user().fitted(room);
    let items = list.strip_prefix("- ").into_iter().flat_map(|list| list.split("\n- "));
    items.map(Into::into).collect()
}
