//! What the journal adds to a briefing.

use super::fit::Block;
use crate::Project;
use crate::drift::WorkTree;
use crate::model::text::{ago, clip, count, some_of};
use crate::model::{Check, Header, Outcome};
use crate::ops::resume::freshness;
use crate::session::{Activity, Baseline, JournalRecord};

pub(super) fn check_line(tree: Option<&WorkTree>, check: &Check) -> String {
    format!("`{}`: {}; {}", clip(&check.command, 100), check.result(), freshness(tree, check))
}

/// Failing checks come first, as they are what the next session most needs.
fn lines(activity: &Activity, tree: Option<&WorkTree>) -> Vec<String> {
    let mut checks: Vec<_> = activity.checks.iter().map(|(_, check)| *check).take(12).collect();
    checks.sort_by_key(|check| check.outcome != Outcome::Failed);
    let files = activity.files.iter().map(|path| clip(path.as_str(), 60));
    let commits = activity.commits.iter().map(|commit| clip(commit, 60));
    let lists = [("Edited", some_of(files, 6)), ("Committed", some_of(commits, 3))];
    let lists = lists
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(what, list)| format!("{what}: {list}"));
    lists.chain(checks.iter().map(|check| check_line(tree, check))).collect()
}

pub(super) fn this_session(project: &Project, tree: Option<&WorkTree>) -> Block {
    let records = JournalRecord::recent(project);
    let own = Activity::of(records.iter().filter(|record| record.session == project.env.session));
    Block::new("This session so far, recorded automatically", "record", lines(&own, tree)).share(5)
}

/// Work of earlier sessions that no note covers, and a few words on it for the user.
pub(super) fn recovery(
    project: &Project,
    tree: Option<&WorkTree>,
    note: Option<&Header>,
) -> Option<(Block, String)> {
    let repo = project.repo.as_ref()?;
    let records = Some(JournalRecord::recent(project)).filter(|records| !records.is_empty())?;
    let covered_until = note
        .map(|note| note.created_at)
        .or_else(|| Some(Baseline::of_last_save(project)?.taken_at));
    let branch = repo.branch_hint();
    let activity = Activity::of(records.iter().filter(|record| {
        record.session != project.env.session
            && covered_until.is_none_or(|time| record.at > time)
            && (note.is_none() || record.branch == branch)
    }));
    let last = activity.last?;
    let failing =
        activity.checks.iter().filter(|(_, check)| check.outcome == Outcome::Failed).count();
    let is_uncommitted = |path: &&&crate::model::RepoPath| {
        repo.status().map_or(true, |status| status.changes.contains_key(path))
    };
    let uncommitted = activity.files.iter().filter(is_uncommitted).count();
    let worked = !activity.files.is_empty() || !activity.commits.is_empty();
    if failing + uncommitted == 0 && !(worked && note.is_some()) {
        return None;
    }

    let when = ago(project.now() - last.at);
    let reopen = last
        .host
        .reopen()
        .zip(last.session.as_ref())
        .map(|(command, id)| format!("; `{command} {id}` reopens that session"));
    let opening = format!("Last activity {when}{}", reopen.unwrap_or_default());
    let heading = "Since the last handoff, recorded automatically";
    let block =
        Block::new(heading, "record", std::iter::once(opening).chain(lines(&activity, tree)))
            .share(5);
    let counts = [
        (uncommitted, "uncommitted file"),
        (failing, "failing check"),
        (activity.commits.len(), "commit"),
    ];
    let left: Vec<_> =
        counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    let left = if left.is_empty() { "edits".into() } else { left.join(", ") };
    Some((block, format!("a session {when} left work with no note ({left})")))
}
