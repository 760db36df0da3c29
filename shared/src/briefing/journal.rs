//! What the journal adds to a briefing.

use super::check_lines::check_lines;
use super::fit::Block;
use crate::context::Context;
use crate::history::{Activity, recent_records};
use crate::model::text::{clip, some_of};
use crate::model::{Check, RepoPath};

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

pub(super) fn this_session(context: &Context) -> Block {
    let records = recent_records(context);
    let own =
        Activity::sum_up(records.iter().filter(|record| record.session == context.env.session));
    let checks = own.checks.iter().map(|(_, check)| *check).collect();
    let lines = lines(own.files.iter().copied(), &own.commits, checks, context);
    Block::new("This session so far, recorded automatically", "record", lines).share(5)
}
