//! What a session is told of earlier sessions' work that no note covers. It is in proportion,
//! because most sessions start something new.

use super::dialogue::{Dialogue, Replies};
use super::fit::{Block, framed};
use super::quoting::{Budget, defused_line};
use super::{DATA, journal};
use crate::context::Context;
use crate::model::text::{clip, count};
use crate::model::{Check, Header};
use crate::session::excerpt::{end_of, without_its_middle};
use crate::session::{Activity, BriefedWork, CutOff, LineOfWork, Session};

/// How many unfinished lines are told in full, and how many finished ones `resume` adds.
pub(super) const LINES: usize = 3;
/// The whole of a briefing on finished work.
const SHORT_FORM_CHARS: usize = 700;
/// The lines on finished work, where a briefing has more to say besides.
const GLIMPSE_CHARS: usize = 420;

const ON_FINISHED_WORK: &str = "Do not mention this unasked. If the user refers to earlier work or \
    says to go on, run `handoff resume`.";

/// One line of work as it is told.
struct WorkSummary {
    facts: Vec<String>,
    dialogue: Dialogue,
    /// Whether it is other work than the note's, which the note was saved beside.
    predates_the_note: bool,
}

#[derive(Default)]
pub struct Recovery {
    /// The lines that are told in full: unfinished work, then what has been done since the note.
    accounts: Vec<WorkSummary>,
    /// One line on each unfinished line of work past those.
    further: Vec<String>,
    /// The latest finished line that is not told in full.
    glimpsed: Option<LineOfWork>,
    unfinished: usize,
    has_a_note: bool,
    /// A few words for the user, if there is anything that they may have forgotten.
    pub for_user: Option<String>,
    pub inheritance: BriefedWork,
    /// The results that the accounts tell.
    pub checks: Vec<Check>,
}

impl Recovery {
    /// `note` is the one that is briefed with these lines of work.
    pub fn gather(context: &Context, lines: Vec<LineOfWork>, note: Option<&Header>) -> Self {
        for line in &lines {
            log::debug!(
                "the work of session {} is {}: {}, {}, its last turn {}",
                line.latest().id,
                if line.is_unfinished() { "unfinished" } else { "finished" },
                count(line.files.len(), "uncommitted file"),
                count(line.failing(), "failing check"),
                if line.latest().cut_off().is_some() { "cut off" } else { "ended" },
            );
        }
        let inheritance = BriefedWork::of(&lines, LINES);
        let (mut told, finished): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(LineOfWork::is_unfinished);
        let unfinished = told.len();
        let further = told.split_off(unfinished.min(LINES));
        let (since_the_note, mut others): (Vec<_>, Vec<_>) =
            finished.into_iter().partition(|line| note.is_some() && outdates_a_note(context, line));
        told.extend(LineOfWork::merged(since_the_note));
        // A script has no user who could refer to earlier work, and its own runs are no one's news.
        others.retain(|line| context.env.attended && line.was_attended() && line.has_words());
        let first = told.first().filter(|line| line.is_unfinished() || line.has_commits());
        Self {
            for_user: first.map(|line| in_short(context, line, unfinished.saturating_sub(1))),
            accounts: told.iter().map(|line| WorkSummary::new(context, line, note)).collect(),
            checks: told.iter().flat_map(|line| journal::told(&line.checks, context)).collect(),
            further: further.iter().map(|line| in_short(context, line, 0)).collect(),
            glimpsed: others
                .into_iter()
                .next()
                .filter(|line| told.iter().all(|it| it.last_active() < line.last_active())),
            unfinished,
            has_a_note: note.is_some(),
            inheritance,
        }
    }

    /// What the agent is told to do, where there is no note to tell it.
    pub(super) fn instruction(&self, context: &Context) -> Option<String> {
        let what_to_do = match self.unfinished {
            0 => return None,
            _ if !context.env.attended => {
                "If your task is to go on, finish what was asked, keeping to the rules and corrections in it. Otherwise leave it alone."
            }
            _ if !self.has_words() => {
                "Unless the user has said to go on, tell them briefly and ask whether to pick it up; ignore this if they want something else."
            }
            1 => {
                "If the user says to go on, see what is done already and finish what they asked for, keeping to their rules and corrections. If they want something else, leave this work alone. If you cannot tell, ask."
            }
            _ => {
                "If the user says to go on, take the one that they mean, or else ask which; see what is done already and finish what they asked for, keeping to their rules and corrections. If they want something else, leave this work alone."
            }
        };
        let who = if self.unfinished > 1 { "Earlier sessions" } else { "An earlier session" };
        let cuts = if self.has_words() {
            " `handoff resume` prints more, and what is cut at […]."
        } else {
            ""
        };
        Some(format!("{who} left unfinished work and no note. {what_to_do}{cuts}"))
    }

    /// What the agent is told besides what the note says, with a space after it.
    pub(super) fn beside_a_note(&self) -> &'static str {
        if self.accounts.iter().any(|it| !it.predates_the_note && !it.dialogue.is_empty()) {
            "Where the user has since said otherwise, follow the user. "
        } else {
            ""
        }
    }

    fn has_words(&self) -> bool {
        self.accounts.iter().any(|account| !account.dialogue.is_empty())
    }

    pub(super) fn blocks(&self, context: &Context) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (index, account) in self.accounts.iter().enumerate() {
            // The note comes first if there is one, and otherwise the first line's own words.
            let percent = match (index, self.has_a_note) {
                (0, true) => 30,
                (0, false) if self.accounts.len() == 1 => 65,
                (0, false) => 45,
                _ => 14,
            };
            let heading = match index {
                _ if account.predates_the_note => "Other work, unfinished and not in the note",
                0 => "Since the last handoff, recorded automatically",
                _ => "Another session, on other work",
            };
            blocks.push(Block::new(heading, "record", account.facts.clone()).share(6));
            blocks.push(Block::said(
                "What was said, oldest first",
                account.dialogue.clone(),
                percent,
            ));
        }
        blocks.push(Block::new("Also unfinished", "session", self.further.clone()));
        if let Some(line) = &self.glimpsed {
            blocks.push(glimpse(context, line, Budget::in_a_hook(GLIMPSE_CHARS)));
        }
        blocks
    }

    /// What to add to an instruction that is about something else, with a space after it.
    pub(super) fn on_the_glimpse(&self) -> &'static str {
        if self.accounts.is_empty() && self.glimpsed.is_some() {
            "If they refer to the last session or say to go on, run `handoff resume`; do not bring it up. "
        } else {
            ""
        }
    }

    /// The whole briefing, where the last session finished its turn and left nothing uncommitted.
    pub(super) fn short_form(&self, context: &Context) -> Option<String> {
        let line = self.glimpsed.as_ref()?;
        let instruction = format!("{ON_FINISHED_WORK} {DATA}");
        let room =
            Budget::in_a_hook(SHORT_FORM_CHARS).less(Budget::taken_by(&framed(&instruction, "")));
        Some(framed(&instruction, &glimpse(context, line, room).whole_text()))
    }
}

fn outdates_a_note(context: &Context, line: &LineOfWork) -> bool {
    let branch = context.branch_hint();
    let is_here = line.branch().is_none_or(|there| Some(there) == branch.as_deref());
    line.has_commits() || (is_here && (line.follows_a_note || line.has_changed_something()))
}

impl WorkSummary {
    fn new(context: &Context, line: &LineOfWork, note: Option<&Header>) -> Self {
        let dialogue = Dialogue::new(&line.entries, Replies::AndTheLast);
        let predates_the_note = note.is_some_and(|note| line.last_active() < note.created_at);
        Self { facts: facts(context, line), dialogue, predates_the_note }
    }
}

/// What was measured of a line of work, as opposed to what was said.
pub(super) fn facts(context: &Context, line: &LineOfWork) -> Vec<String> {
    let latest = line.latest();
    let may_be_running = line.is_unfinished() && latest.may_be_running(context.now());
    let mut first = format!("Last activity {}", when_and_where(context, line));
    if may_be_running {
        first += ", so it may still be running";
    }
    if let Some(command) = latest.host.dialect().reopen {
        first += &format!("; `{command} {}` reopens that session", latest.id);
    }
    let mut facts = vec![first];
    facts.extend(line.cut_off.as_ref().map(|cut_off| match cut_off {
        CutOff::NoStop if may_be_running => "It has not answered the last request".into(),
        CutOff::NoStop => "It was cut off before it had answered the last request".into(),
        CutOff::By(failure) => match &failure.transcript {
            Some(path) => {
                format!("It was {}; its transcript is {}", in_words(cut_off), path.display())
            }
            None => format!("It was {}", in_words(cut_off)),
        },
    }));
    let plan = line.sessions.iter().rev().find_map(plan_of);
    facts.extend(plan.map(|path| format!("Its approved plan is {}", path.display())));
    let commits = Activity::sum_up(line.records.iter()).commits;
    facts.extend(journal::lines(&line.files, &commits, line.checks.iter().collect(), context));
    facts
}

fn plan_of(session: &Session) -> Option<std::path::PathBuf> {
    session.work.as_ref()?.plan()
}

fn when_and_where(context: &Context, line: &LineOfWork) -> String {
    let when = context.ago(line.last_active());
    let here = context.branch_hint();
    match line.branch() {
        Some(branch) if Some(branch) != here.as_deref() => {
            format!("{when}, on branch {}", clip(branch, 40))
        }
        _ => when,
    }
}

fn in_words(cut_off: &CutOff) -> &'static str {
    match cut_off {
        CutOff::NoStop => "an unanswered request",
        CutOff::By(failure) if failure.is_a_usage_limit => "stopped by a usage limit",
        CutOff::By(_) => "stopped by an error",
    }
}

/// Such as "2 uncommitted files, 1 failing check".
pub fn what_is_left(lines: &[LineOfWork]) -> String {
    let cut_off = lines.iter().find_map(|line| line.cut_off.as_ref());
    let mut left = Vec::from_iter(cut_off.map(|cut_off| in_words(cut_off).to_owned()));
    let commits = Activity::sum_up(lines.iter().flat_map(|line| &line.records)).commits;
    for (number, noun) in [
        (lines.iter().map(|line| line.files.len()).sum(), "uncommitted file"),
        (lines.iter().map(LineOfWork::failing).sum(), "failing check"),
        (commits.len(), "commit"),
    ] {
        if number > 0 {
            left.push(count(number, noun));
        }
    }
    left.join(", ")
}

/// `more` is how many other lines are unfinished.
fn in_short(context: &Context, line: &LineOfWork, more: usize) -> String {
    let age = context.ago(line.last_active());
    let left = what_is_left(std::slice::from_ref(line));
    let mut words = format!("a session {age} left work with no note ({left})");
    if line.latest().may_be_running(context.now()) {
        words += ", and may still be running";
    }
    if let Some(purpose) = line.purpose() {
        words += &format!(": \"{}\"", clip(purpose, 70));
    }
    if more > 0 {
        words += &format!("; so did {}", count(more, "other"));
    }
    words
}

/// When a finished line of work was, how it began and how it ended.
fn glimpse(context: &Context, line: &LineOfWork, room: Budget) -> Block {
    let heading = format!("The last session, {}", defused_line(&when_and_where(context, line)));
    let purpose = line.purpose();
    let last = line.entries.iter().rev().find_map(|entry| entry.said.request());
    let reply = line.entries.last().and_then(|entry| entry.said.reply());
    let texts = [purpose, last.filter(|last| Some(*last) != purpose), reply];
    let [purpose, last, reply] = texts.map(|text| text.map(defused_line));
    // All three shrink together until they fit, and the reply keeps the most.
    let block = |chars: usize| {
        let mut items = Vec::new();
        items.extend(
            purpose
                .iter()
                .map(|it| format!("First asked: {}", without_its_middle(it, chars * 2 / 3))),
        );
        items.extend(last.iter().map(|it| format!("Last asked: {}", clip(it, chars / 3))));
        items.extend(reply.iter().map(|it| format!("Its reply ended: {}", end_of(it, chars))));
        Block::new(heading.clone(), "line on the last session", items).whole()
    };
    let lengths = Vec::from_iter((10..=600).step_by(10));
    let fitting = lengths.partition_point(|chars| room.holds(&block(*chars).whole_text()));
    block(lengths[fitting.saturating_sub(1)])
}
