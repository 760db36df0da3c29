//! What a reader is told of earlier sessions: the latest task, and a line on each other that left something.

use super::quoting::{Budget, defused_line};
use super::task_report::TaskReport;
use crate::context::Context;
use crate::history::{History, NoteFacts, Outline, Task};
use crate::model::text::count;
use crate::model::{Check, Note, SessionId};

/// The whole of a briefing whose latest task left nothing, since most sessions then start something new.
const SHORT_FORM_CHARS: usize = 1200;

const ON_THE_NOTE: &str = "The note's task since then";
const BESIDE_THE_NOTE: &str = "A later task";

#[derive(Default)]
pub struct Recap {
    /// Each with its title.
    pub told: Vec<(&'static str, TaskReport)>,
    pub listed: Vec<TaskReport>,
    /// The task that "go on" would mean.
    pub lead: Option<SessionId>,
    /// Whether the user has chosen that task already.
    pub is_taken_up: bool,
}

pub fn facts_of(note: &Note) -> NoteFacts<'_> {
    let saver = note.origin.session_id.as_deref().map(SessionId::from_host);
    NoteFacts { saved_at: note.header.created_at, saver, track: &note.header.track }
}

impl Recap {
    pub fn new(context: &Context, outline: &Outline, has_a_note: bool) -> Self {
        let title_of = |task: &Task| match outline.of_the_note {
            Some(own) if own.id == task.id => ON_THE_NOTE,
            _ if has_a_note => BESIDE_THE_NOTE,
            _ => "The latest task",
        };
        let told = outline.told.iter().map(|task| (title_of(task), TaskReport::new(context, task)));
        for task in outline.told.iter().chain(&outline.listed) {
            let (files, end) =
                (count(task.uncommitted.len(), "uncommitted file"), task.end(context.now()));
            log::debug!(
                "the task of session {} has {files}, and its last turn's end is {end:?}",
                task.latest().id
            );
        }
        Self {
            told: told.filter(|(_, report)| !report.is_empty()).collect(),
            listed: outline
                .listed
                .iter()
                .map(|task| TaskReport::in_outline(context, task))
                .collect(),
            lead: outline.lead.map(|task| task.id.clone()),
            is_taken_up: false,
        }
    }

    /// For a session's start. `note` is the one that is briefed with it.
    pub fn for_a_start(context: &Context, history: &History, note: Option<&Note>) -> Self {
        Self::new(context, &history.outline(note.map(facts_of).as_ref()), note.is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.told.is_empty() && self.listed.is_empty()
    }

    fn unfinished(&self) -> Option<&TaskReport> {
        self.told.iter().map(|(_, report)| report).rfind(|report| report.is_unfinished)
    }

    /// The results that it tells.
    pub fn checks(&self) -> Vec<Check> {
        self.told.iter().flat_map(|(_, report)| report.checks.clone()).collect()
    }

    /// A few words, if there is something that the user may have forgotten.
    pub fn for_user(&self) -> Option<String> {
        self.unfinished().map(|report| format!("the last session, {}", report.line()))
    }

    pub(super) fn budget(&self, context: &Context) -> usize {
        let whole = context.config.briefing_chars;
        if self.is_taken_up || self.unfinished().is_some() {
            whole
        } else {
            whole.min(SHORT_FORM_CHARS)
        }
    }

    /// What the agent is told to do, where there is no note to tell it.
    pub(super) fn instruction(&self, context: &Context) -> &'static str {
        match self.unfinished() {
            _ if self.is_taken_up => {
                "The user has chosen to go on with this task. See what is done already and continue, keeping to their rules and corrections. `handoff resume` prints more, and what is cut at […]."
            }
            _ if !context.env.attended => {
                "This is how the last run here ended. Use it only as far as your task calls for it; `handoff resume` prints more."
            }
            Some(_) => {
                "This is where the last session here stood. If the user says to go on, see what is done already and continue, keeping to their rules and corrections. If they want something else, leave it alone. `handoff resume` prints more, and what is cut at […]."
            }
            None => {
                "Earlier work here. Do not bring it up. If the user refers to it or says to go on, `handoff resume` prints more."
            }
        }
    }

    /// What the agent is told besides what the note says, with a space after it.
    pub(super) fn beside_a_note(&self) -> &'static str {
        match self.told.iter().any(|(_, report)| !report.dialogue.is_empty()) {
            true => "Where the user has since said otherwise, follow the user. ",
            false => "",
        }
    }

    pub fn text(&self, mut room: Budget) -> String {
        let lines = lines_on(
            "Earlier tasks",
            &self.listed,
            room.percent(if self.told.is_empty() { 100 } else { 40 }),
        );
        room.take(&lines);
        // The last is fitted first, in its share, so that the first has all that it leaves.
        let mut texts = vec![lines];
        for (index, (title, report)) in self.told.iter().enumerate().rev() {
            let share = match (index, report.is_unfinished) {
                (_, false) if *title == BESIDE_THE_NOTE => 40,
                (0, _) => 100,
                _ => 60,
            };
            texts.insert(0, report.text(title, room.percent(share)));
            room.take(&texts[0]);
        }
        texts.concat()
    }
}

/// A line for each, with the command that prints it, as far as there is room.
pub fn lines_on(heading: &str, reports: &[TaskReport], mut room: Budget) -> String {
    let rest = |number| format!("- and {number} more, which `handoff resume --full` lists\n");
    let mut text = format!("{heading}:\n");
    if reports.is_empty() || !room.take(&text) {
        return String::new();
    }
    for (index, report) in reports.iter().enumerate() {
        let line = format!(
            "- {}; `handoff resume --session {}`\n",
            defused_line(&report.line()),
            report.session
        );
        let reserved = if index + 1 < reports.len() { rest(reports.len()) } else { String::new() };
        if !room.less(Budget::taken_by(&reserved)).holds(&line) {
            return text + &rest(reports.len() - index);
        }
        room.take(&line);
        text += &line;
    }
    text
}
