//! The rows of one worktree's tasks, before anything is known of their branches.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::row::{Row, RowState, ends_in_a_question};
use crate::briefing::{TaskReport, in_words};
use crate::context::Context;
use crate::history::{Activity, History, Session, Task, TaskEnd, with_their_tasks};
use crate::model::{Outcome, Result};
use crate::session::Said;

/// For how long a question waits for its answer, and a series of unattended runs is news.
const RECENT: TimeDelta = TimeDelta::days(3);
/// How many of a worktree's latest sessions are read, and of how many branches the latest.
const LATEST: usize = 40;

pub struct WorktreeRows {
    pub context: Context,
    pub history: History,
    pub rows: Vec<Row>,
}

/// `is_homeless` says of a worktree's key whether that has gone, and its tasks are to be listed here.
pub fn rows_in(context: Context, is_homeless: &dyn Fn(&str) -> bool) -> Result<WorktreeRows> {
    let key = context.worktree_key();
    let sessions = Session::chosen(&context, |listed| {
        let here = listed.iter().filter(|it| it.worktree == key || is_homeless(&it.worktree));
        let mut branches = BTreeSet::new();
        let of_each_branch = here.clone().filter(|it| branches.insert(&it.branch)).take(LATEST);
        let unsettled = here.clone().filter(|it| !it.is_settled).take(LATEST);
        with_their_tasks(listed, here.take(LATEST).chain(unsettled).chain(of_each_branch))
    });
    if !sessions.is_empty() {
        context.check_git()?;
    }
    let history = History::new(&context, sessions);
    let is_here = |task: &&Task| {
        history.is_in_this_worktree(task) || is_homeless(&task.latest().conversation.worktree)
    };
    let tasks = Vec::from_iter(history.real_tasks().filter(is_here));
    let are_one_series = |one: &&Task, next: &&Task| {
        one.is_unattended() && next.is_unattended() && one.branch() == next.branch()
    };
    let mut rows = Vec::new();
    for (index, series) in tasks.chunk_by(are_one_series).enumerate() {
        rows.push(row_of(&context, &history, series, index == 0));
    }
    Ok(WorktreeRows { context, history, rows })
}

fn row_of(context: &Context, history: &History, series: &[&Task], is_the_latest: bool) -> Row {
    let (task, now) = (series[0], history.now);
    let (conversation, end) = (&task.latest().conversation, task.end(now));
    let is_in_place = history.is_in_this_worktree(task);
    let is_checked_out = is_in_place && history.is_on_this_branch(task);
    let is_recent = now - task.last_active() < RECENT;
    let mut row = Row {
        path: if is_in_place { context.root.clone() } else { conversation.root.clone().into() },
        branch: if is_checked_out { context.branch() } else { task.branch().map(Into::into) },
        is_checked_out,
        tasks: series.iter().map(|task| Task { since: None, ..(*task).clone() }).collect(),
        last_active: task.last_active(),
        is_a_recent_series: task.is_unattended() && is_recent,
        uncommitted: series.iter().map(|task| task.uncommitted.len()).sum(),
        ..Row::default()
    };
    let is_under_way = conversation.turn.is_open() && task.latest().may_be_running(now);
    let may_wait = is_the_latest && is_recent;
    if may_wait {
        row.read_its_words(context);
    }
    let asks = may_wait && row.reply.as_deref().is_some_and(ends_in_a_question);
    row.by_its_turn = match end {
        _ if !is_in_place => None,
        _ if is_under_way => Some(RowState::Running),
        TaskEnd::AtAPlan if may_wait => Some(RowState::Waiting),
        TaskEnd::Replied => asks.then_some(RowState::Waiting),
        _ => (is_the_latest || history.gets_a_line(task)).then_some(RowState::CutOff),
    };
    row.cut_off = in_words(end).filter(|_| row.by_its_turn != Some(RowState::Running));
    row
}

impl Row {
    /// Most tasks get no row, so their words are read only when they may be needed.
    pub(super) fn read_its_words(&mut self, context: &Context) {
        let Some(task) = self.tasks.first() else { return };
        let report = TaskReport::in_outline(context, task);
        let has_replied = report
            .entries
            .iter()
            .rfind(|it| it.said != Said::Tagged)
            .is_some_and(|it| it.said.reply().is_some());
        self.request = report.purpose().map(Into::into);
        self.reply = report.last_reply().filter(|_| has_replied);
        let mut records = Vec::from_iter(self.tasks.iter().flat_map(Task::records));
        records.sort_by_key(|record| record.at);
        let activity = Activity::sum_up(records.into_iter());
        let failed = activity.checks.iter().filter(|(_, check)| check.outcome == Outcome::Failed);
        (self.commits, self.failing) =
            (activity.commits.len(), failed.map(|(_, check)| check.command.clone()).collect());
    }
}
