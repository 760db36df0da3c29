//! What the journal adds to a briefing.

use super::fit::Block;
use crate::context::Context;
use crate::history::{Activity, recent_records};
use crate::model::text::{clip, count, some_of};
use crate::model::{Check, Outcome, RepoPath};
use crate::notes::results::Freshness;

fn check_line(context: &Context, check: &Check) -> String {
    format!(
        "`{}`: {}; {}",
        clip(&check.command, 100),
        check.result(),
        Freshness::of(context, check)
    )
}

fn lines<'a>(
    files: impl IntoIterator<Item = &'a RepoPath>,
    commits: &[String],
    checks: Vec<&Check>,
    context: &Context,
) -> Vec<String> {
    let mut lines = Vec::new();
    let files = some_of(files.into_iter().map(|path| clip(path.as_str(), 60)), 6);
    if !files.is_empty() {
        lines.push(format!("Edited: {files}"));
    }
    if !commits.is_empty() {
        let commits = commits.iter().map(|commit| clip(commit, 60));
        lines.push(format!("Committed: {}", some_of(commits, 3)));
    }
    lines.extend(check_lines(checks, context));
    lines
}

/// Failures come first, as they are what the next session most needs. A result that is neither a
/// failure nor a current pass only needs running again, so it is just counted.
pub(super) fn check_lines(mut checks: Vec<&Check>, context: &Context) -> Vec<String> {
    let all = checks.len();
    checks.retain(|check| is_worth_telling(check, context));
    checks.sort_by_key(|check| check.outcome != Outcome::Failed);
    let mut lines: Vec<_> =
        checks.iter().take(12).map(|check| check_line(context, check)).collect();
    if let others @ 1.. = all - checks.len() {
        lines.push(format!("{} stale or with no known outcome", count(others, "check")));
    }
    lines
}

fn is_worth_telling(check: &Check, context: &Context) -> bool {
    match check.outcome {
        Outcome::Failed => true,
        Outcome::Passed => Freshness::of(context, check) == Freshness::Current,
        Outcome::Unknown => false,
    }
}

/// Those of `checks` that get a line of their own.
pub(super) fn told(checks: &[Check], context: &Context) -> Vec<Check> {
    checks.iter().filter(|check| is_worth_telling(check, context)).cloned().collect()
}

pub(super) fn this_session(context: &Context) -> Block {
    let records = recent_records(context);
    let own =
        Activity::sum_up(records.iter().filter(|record| record.session == context.env.session));
    let checks = own.checks.iter().map(|(_, check)| *check).collect();
    let lines = lines(own.files.iter().copied(), &own.commits, checks, context);
    Block::new("This session so far, recorded automatically", "record", lines).share(5)
}
