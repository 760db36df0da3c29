//! What the journal adds to a briefing.

use chrono::TimeDelta;

use super::fit::Block;
use crate::Project;
use crate::drift::WorkTree;
use crate::model::text::{ago, clip, count, some_of};
use crate::model::{Check, Header, Outcome, RepoPath, Time};
use crate::ops::resume::Freshness;
use crate::session::{Activity, Failure, JournalRecord, PastSession, Unsaved};

/// A session that did something this lately may be open in another terminal.
const STILL_RUNNING: TimeDelta = TimeDelta::minutes(10);
/// With nothing uncommitted, a failure or a commit is news only for this long.
const NEWS: TimeDelta = TimeDelta::days(7);

pub(super) fn check_line(tree: Option<&WorkTree>, check: &Check) -> String {
    format!("`{}`: {}; {}", clip(&check.command, 100), check.result(), Freshness::of(tree, check))
}

fn lines<'a>(
    files: impl IntoIterator<Item = &'a RepoPath>,
    activity: &Activity,
    tree: Option<&WorkTree>,
) -> Vec<String> {
    let mut lines = Vec::new();
    let files = some_of(files.into_iter().map(|path| clip(path.as_str(), 60)), 6);
    if !files.is_empty() {
        lines.push(format!("Edited: {files}"));
    }
    if !activity.commits.is_empty() {
        let commits = activity.commits.iter().map(|commit| clip(commit, 60));
        lines.push(format!("Committed: {}", some_of(commits, 3)));
    }
    // Failing checks come first, as they are what the next session most needs.
    let mut checks: Vec<_> = activity.checks.iter().map(|(_, check)| *check).collect();
    checks.sort_by_key(|check| check.outcome != Outcome::Failed);
    lines.extend(checks.iter().take(12).map(|check| check_line(tree, check)));
    lines
}

pub(super) fn this_session(project: &Project, tree: Option<&WorkTree>) -> Block {
    let records = JournalRecord::recent(project);
    let own = Activity::of(records.iter().filter(|record| record.session == project.env.session));
    let lines = lines(own.files.iter().copied(), &own, tree);
    Block::new("This session so far, recorded automatically", "record", lines).share(5)
}

/// Work of earlier sessions that no note covers.
pub(crate) struct Recovery {
    pub lines: Vec<String>,
    /// Such as "2 uncommitted files, 1 failing check".
    pub left: String,
    pub last_active: Time,
    may_be_running: bool,
}

impl Recovery {
    /// A few words on it for the user.
    pub(super) fn in_short(&self, project: &Project) -> String {
        let age = project.now() - self.last_active;
        let running = if self.may_be_running { ", and may still be running" } else { "" };
        format!("a session {} left work with no note ({}){running}", ago(age), self.left)
    }
    pub(super) fn block(&self) -> Block {
        let heading = "Since the last handoff, recorded automatically";
        Block::new(heading, "record", self.lines.clone()).share(6)
    }
}

pub(crate) fn recovery(
    project: &Project,
    tree: Option<&WorkTree>,
    note: Option<&Header>,
) -> Option<Recovery> {
    let unsaved = Unsaved::find(project, note.map(|note| note.created_at))?;
    let branch = project.repo.as_ref()?.branch_hint();
    let activity = Activity::of(unsaved.records.iter().filter(|record| {
        (note.is_none() || record.branch == branch)
            && (!unsaved.files.is_empty() || project.now() - record.at < NEWS)
    }));
    let failing =
        activity.checks.iter().filter(|(_, check)| check.outcome == Outcome::Failed).count();
    // Finished work needs no note, but it does outdate one.
    let outdates_the_note = note.is_some() && !activity.commits.is_empty();
    let age = project.now() - unsaved.session.last_active;
    let (failure, reply) =
        unsaved.session.last_turn().map_or((None, None), |turn| (turn.failure, turn.reply));
    let was_cut_short = failure.is_some() && age < NEWS;
    if unsaved.files.is_empty() && failing == 0 && !outdates_the_note && !was_cut_short {
        return None;
    }

    let may_be_running = age < STILL_RUNNING && failure.is_none();
    let mut all = vec![last_activity(&unsaved.session, age, may_be_running)];
    if let Some(failure) = &failure {
        let transcript =
            failure.transcript.iter().map(|path| format!("; its transcript is {}", path.display()));
        all.push(format!("It was {}{}", why_it_stopped(failure), transcript.collect::<String>()));
    }
    all.extend(
        unsaved.session.plan().map(|path| format!("Its approved plan is {}", path.display())),
    );
    all.extend(lines(&unsaved.files, &activity, tree));
    all.extend(reply.map(|end| format!("Its last reply ended: {end}")));
    let mut left = Vec::from_iter(failure.iter().map(|failure| why_it_stopped(failure).into()));
    for (number, noun) in [
        (unsaved.files.len(), "uncommitted file"),
        (failing, "failing check"),
        (activity.commits.len(), "commit"),
    ] {
        if number > 0 {
            left.push(count(number, noun));
        }
    }
    Some(Recovery {
        lines: all,
        left: left.join(", "),
        last_active: unsaved.session.last_active,
        may_be_running,
    })
}

fn why_it_stopped(failure: &Failure) -> &'static str {
    if failure.is_a_usage_limit { "stopped by a usage limit" } else { "stopped by an error" }
}

fn last_activity(session: &PastSession, age: TimeDelta, may_be_running: bool) -> String {
    let mut line = format!("Last activity {}", ago(age));
    if may_be_running {
        line += ", so it may still be running";
    }
    if let Some(command) = session.host.dialect().reopen {
        line += &format!("; `{command} {}` reopens that session", session.id);
    }
    line
}
