//! One task as it is told: what was measured of it, and what was said. Every reader gets it from here.

use std::collections::BTreeMap;

use super::check_lines::{check_lines, told};
use super::dialogue::Dialogue;
use super::quoting::{Budget, defused_line};
use crate::context::Context;
use crate::history::{Activity, FileState, Task, TaskEnd, states_of};
use crate::model::short_prompts::is_a_nudge;
use crate::model::text::{clip, some_of};
use crate::model::{Check, RepoPath, SessionId};
use crate::session::Entry;

/// In less room than this, the facts are few, so that the words are not crowded out.
const ROOMY: usize = 1400;
const SAID: &str = "What was said:\n";

pub struct TaskReport {
    /// The session in which to go on.
    pub session: SessionId,
    pub branch: Option<String>,
    pub is_unfinished: bool,
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// The results that it tells.
    pub checks: Vec<Check>,
    age: String,
    /// When and where it was, and how it ended.
    heading: String,
    /// What it left, in a few words. It is empty if it left nothing.
    pub left: String,
    files: BTreeMap<FileState, Vec<RepoPath>>,
    commits: Vec<String>,
    /// On its checks, and on what could not be found out.
    remarks: Vec<String>,
    /// How to reach the host's own record.
    pointers: Vec<String>,
    pub(super) dialogue: Dialogue,
}

pub fn in_words(end: TaskEnd) -> Option<&'static str> {
    Some(match end {
        TaskEnd::Replied => return None,
        TaskEnd::NotYet => "has not answered the last request, and may still be running",
        TaskEnd::AtAPlan => "stopped at a plan, with no answer to it recorded",
        TaskEnd::Unanswered => "was cut off before it had answered the last request",
        TaskEnd::Interrupted => "was interrupted by the user",
        TaskEnd::AtALimit => "was stopped by a usage limit",
        TaskEnd::Failed => "was stopped by an error",
    })
}

/// What a task's sessions have said that is to be told, oldest first, each with whether it was in a side chat.
pub fn words_of_a_task(context: &Context, task: &Task) -> Vec<(Entry, bool)> {
    let mut words = Vec::new();
    for session in &task.sessions {
        let entries = session.words.exchange(&context.config);
        let is_a_side_chat = task.sessions.len() > 1 && session.is_a_side_chat();
        words.extend(
            task.untold(session, &entries).iter().map(|entry| (entry.clone(), is_a_side_chat)),
        );
    }
    words.sort_by_key(|(entry, _)| entry.at);
    words
}

impl TaskReport {
    /// It has only what `line` needs.
    pub fn in_outline(context: &Context, task: &Task) -> Self {
        let (now, latest, words) = (context.now(), task.latest(), words_of_a_task(context, task));
        let (age, end) = (context.ago(task.last_active()), in_words(task.end(now)));
        let mut heading = format!("{age} in {}", latest.conversation.host.product_name());
        if let Some(branch) =
            task.branch().filter(|it| Some(*it) != context.branch_hint().as_deref())
        {
            heading += &format!(", on branch {}", clip(branch, 40));
        }
        heading.extend(latest.conversation.is_imported.then_some(", on another machine"));
        heading.extend(task.is_unattended().then_some(", unattended"));
        heading.extend(end.map(|end| format!("; it {end}")));
        let in_short = match task.end(now) {
            TaskEnd::NotYet => Some("may still be running"),
            TaskEnd::Unanswered => Some("was cut off"),
            TaskEnd::AtAPlan => Some("stopped at a plan"),
            _ => end,
        };
        let unsaved = some_of(task.unsaved().map(|path| clip(path.as_str(), 50)), 2);
        let left = (!unsaved.is_empty()).then(|| format!("left {unsaved} uncommitted"));
        Self {
            session: latest.id.clone(),
            branch: task.branch().map(Into::into),
            is_unfinished: task.is_unfinished(now),
            dialogue: Dialogue::new(
                words.iter().map(|(entry, is_a_side_chat)| (entry, *is_a_side_chat)),
            ),
            entries: words
                .into_iter()
                .filter(|(_, is_a_side_chat)| !is_a_side_chat)
                .map(|(entry, _)| entry)
                .collect(),
            left: Vec::from_iter(left.into_iter().chain(in_short.map(Into::into))).join(" and "),
            age,
            heading,
            checks: Vec::new(),
            files: BTreeMap::from_iter(
                (!task.uncommitted.is_empty())
                    .then(|| (FileState::Uncommitted, Vec::from_iter(task.uncommitted.clone()))),
            ),
            commits: Vec::new(),
            remarks: Vec::new(),
            pointers: Vec::new(),
        }
    }

    pub fn new(context: &Context, task: &Task) -> Self {
        let mut report = Self::in_outline(context, task);
        let activity = Activity::sum_up(task.records().into_iter());
        let checks = Vec::from_iter(activity.checks.iter().map(|(_, check)| (*check).clone()));
        report.checks = told(&checks, context);
        report.remarks = check_lines(report.checks.iter().collect(), context);
        report.commits = activity.commits;
        let states = states_of(context, task).unwrap_or_else(|error| {
            report.remarks.push(format!(
                "What became of its files is not known: {}",
                clip(&error.cause, 100)
            ));
            BTreeMap::new()
        });
        report.files.retain(|_, _| states.is_empty());
        for (path, state) in states {
            report.files.entry(state).or_default().push(path);
        }
        let conversation = &task.latest().conversation;
        if let Some(line) =
            conversation.host.dialect().command_line.as_ref().filter(|_| !conversation.is_imported)
        {
            report.pointers.push(format!(
                "`{}` reopens it",
                line.words(Some(&report.session), None).join(" ")
            ));
        }
        if let (TaskEnd::AtALimit | TaskEnd::Failed, Some(path)) =
            (task.end(context.now()), &conversation.transcript)
        {
            report.pointers.push(format!("Its transcript is {}", path.display()));
        }
        report
    }

    /// Whether there is nothing to tell, as when a note has taken it all in.
    pub fn is_empty(&self) -> bool {
        self.dialogue.is_empty() && !self.is_unfinished && self.commits.is_empty()
    }

    pub fn has_changed_files(&self) -> bool {
        !self.files.is_empty() || !self.commits.is_empty()
    }

    /// The first request that says what it was for.
    pub fn purpose(&self) -> Option<&str> {
        let mut requests = self.entries.iter().filter_map(|entry| entry.said.request());
        requests.clone().find(|request| !is_a_nudge(request)).or(requests.next())
    }

    /// With whatever another hook drew out after it.
    pub fn last_reply(&self) -> Option<String> {
        let replies =
            Vec::from_iter(self.entries.iter().filter(|entry| entry.said.reply().is_some()));
        let from = replies.iter().rposition(|entry| !entry.was_forced).unwrap_or(0);
        let texts = Vec::from_iter(replies[from..].iter().filter_map(|entry| entry.said.reply()));
        (!texts.is_empty()).then(|| texts.join("\n\n"))
    }

    /// Such as `2 hours ago, left a.rs uncommitted: "Lex raw strings"`.
    pub fn line(&self) -> String {
        let left = if self.left.is_empty() { String::new() } else { format!(", {}", self.left) };
        let purpose = self.purpose().map_or(String::new(), |it| format!(": \"{}\"", clip(it, 70)));
        format!("{}{left}{purpose}", self.age)
    }

    /// When it was, and then what was measured, a line for each kind of thing. At most `names` files or commits are named on one.
    pub fn facts(&self, names: usize) -> Vec<String> {
        let mut facts = vec![self.heading.clone()];
        // Where there is room for only a few names, the commits say more than their files do.
        let is_worth_a_line = |state: &FileState| {
            *state != FileState::Committed || names > 2 || self.commits.is_empty()
        };
        for (state, paths) in self.files.iter().filter(|(state, _)| is_worth_a_line(state)) {
            let label = match state {
                FileState::Uncommitted => "Uncommitted".into(),
                FileState::Gone => "Its edits are gone from".into(),
                FileState::Stashed(name) => format!("Stashed in {name}"),
                FileState::Committed => "Committed files".into(),
            };
            facts.push(format!(
                "{label}: {}",
                some_of(paths.iter().map(|path| clip(path.as_str(), 30 * names)), names)
            ));
        }
        if !self.commits.is_empty() {
            facts.push(format!(
                "Commits, latest first: {}",
                some_of(self.commits.iter().map(|it| clip(it, 40 * names)), names.div_ceil(2))
            ));
        }
        facts.extend(self.remarks.iter().take(names.div_ceil(2)).cloned());
        facts
    }

    /// Under its own heading, or not at all.
    pub fn text(&self, title: &str, mut room: Budget) -> String {
        let (is_roomy, mut for_facts) =
            (room.chars() >= ROOMY, room.percent(if self.dialogue.is_empty() { 100 } else { 25 }));
        let mut facts = self.facts((room.chars() / 400).max(2));
        let mut text = defused_line(&format!("{title}, {}:", facts.remove(0))) + "\n";
        if !room.take(&text) {
            return String::new();
        }
        facts.extend(self.pointers.iter().filter(|_| is_roomy).cloned());
        let lines = facts.iter().map(|fact| format!("- {}\n", defused_line(fact)));
        text.extend(lines.filter(|line| for_facts.take(line) && room.take(line)));
        let said = self.dialogue.fitted(room.less(Budget::taken_by(SAID)));
        if said.is_empty() { text } else { text + SAID + &said }
    }
}
