//! Earlier sessions' work at more length than a briefing has room for: for `resume` and `draft`.

use super::dialogue::{Dialogue, Replies};
use super::journal;
use super::quoting::Budget;
use super::recovery::{LINES, facts};
use crate::context::Context;
use crate::logging::log_and_ignore;
use crate::model::{Check, Header};
use crate::session::{BriefedWork, LineOfWork, Said, Session};

const RESUME_CHARS: usize = 8000;
/// The share of that which each line of work after the first is sure of.
const OTHERS_PERCENT: usize = 10;
/// An author who still has the whole conversation needs only reminding.
const REMINDER_CHARS: usize = 500;

/// A line of work that no note covers, as the hooks recorded it.
#[derive(Debug)]
pub struct EarlierWork {
    /// Whether it left uncommitted files or a failing check, or was cut off.
    pub is_unfinished: bool,
    /// When it was and what it edited, committed and checked, a line for each kind of thing.
    pub facts: Vec<String>,
    /// What the user typed, oldest first.
    pub requests: Vec<String>,
    /// What the user answered to a question tool, each after its question.
    pub answers: Vec<(String, String)>,
    /// The end of the agent's last reply.
    pub last_reply: Option<String>,
    /// All three as a Markdown list, cut to a length that can be read.
    pub exchange: String,
}

/// The lines of work since `note`, or since the last save: the unfinished ones, then the latest
/// few others. The running session takes them up, so what it does next continues one of them.
pub fn resume_earlier_work(context: &Context, note: Option<&Header>) -> Vec<EarlierWork> {
    earlier_work_and_checks(context, note).0
}

/// The same, and the results that they tell.
pub fn earlier_work_and_checks(
    context: &Context,
    note: Option<&Header>,
) -> (Vec<EarlierWork>, Vec<Check>) {
    let mut lines = LineOfWork::all(context, note);
    lines.retain(|line| line.is_unfinished() || line.has_words() || note.is_some());
    if let Some(session) = Session::running(context).filter(|_| !lines.is_empty()) {
        // A sandbox may forbid this. The hook that sees the command then records it.
        log_and_ignore(
            "the link to earlier sessions",
            BriefedWork::of(&lines, LINES).take_up(context, &session),
        );
    }
    let unfinished = lines.iter().filter(|line| line.is_unfinished()).count();
    lines.truncate((unfinished + LINES).min(2 * LINES));

    let dialogues: Vec<_> =
        lines.iter().map(|it| Dialogue::new(&it.entries, Replies::All)).collect();
    let mut room = Budget::on_a_terminal(RESUME_CHARS);
    let share = room.percent(OTHERS_PERCENT);
    let reserved: Vec<_> = dialogues.iter().map(|it| Budget::taken_by(&it.fitted(share))).collect();
    let mut all = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let own = reserved[index + 1..].iter().fold(room, |room, later| room.less(*later));
        let exchange = dialogues[index].fitted(own);
        room.take(&exchange);
        all.push(EarlierWork::new(line, facts(context, line), exchange));
    }
    (all, lines.iter().flat_map(|line| journal::told(&line.checks, context)).collect())
}

impl EarlierWork {
    fn new(line: &LineOfWork, facts: Vec<String>, exchange: String) -> Self {
        let (mut requests, mut answers, mut last_reply) = (Vec::new(), Vec::new(), None);
        for entry in &line.entries {
            match entry.said.clone() {
                Said::Request(text) => requests.push(text),
                Said::Answer { question, answer } => answers.push((question, answer)),
                Said::Reply(Some(text)) => last_reply = Some(text),
                _ => {}
            }
        }
        Self { is_unfinished: line.is_unfinished(), facts, requests, answers, last_reply, exchange }
    }
}

/// What the user has said in the running session's line of work since its last save, so that a
/// rule which was lost to a summary, or was set in an earlier session, still reaches the note.
pub fn asked_in_this_line(context: &Context) -> Vec<String> {
    let Some(line) = LineOfWork::running(context) else { return Vec::new() };
    let has_forgotten = line.sessions.len() > 1 || line.latest().was_compacted();
    let room = Budget::on_a_terminal(if has_forgotten { RESUME_CHARS } else { REMINDER_CHARS });
    let list = Dialogue::new(&line.entries, Replies::Questions).fitted(room);
    let items = list.strip_prefix("- ").into_iter().flat_map(|list| list.split("\n- "));
    items.map(Into::into).collect()
}
