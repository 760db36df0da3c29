//! Puts into words where the work is, and what could not be compared.

use std::collections::BTreeMap;

use super::NAMED;
use super::fate::Fate;
use super::tree::WorkTree;
use crate::git::Change;
use crate::model::Classification::{Drifted, Exact};
use crate::model::text::{shell_word, some_of};
use crate::model::{Content, ObjectId, Record, RepoPath, Result, Verdict, Work};

pub(super) fn explain(
    fates: &BTreeMap<RepoPath, Fate>,
    record: &Record,
    differing: &[&RepoPath],
    verdict: &mut Verdict,
) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, fate) in fates {
        verdict.work = verdict.work.max(fate.work());
        let uncommitted = record.paths.get(path).is_some_and(|saved| saved.dirty);
        if *fate != Fate::SameLines || differing.contains(&path) {
            groups
                .entry((fate, uncommitted && fate.work() >= Work::Changed))
                .or_default()
                .push(path);
        }
    }
    let saved_at = record.head.as_ref().map_or("HEAD", ObjectId::short);
    for ((fate, uncommitted), paths) in groups {
        let (is, has) = if paths.len() == 1 { ("is", "has") } else { ("are", "have") };
        let restore = match uncommitted {
            true => {
                "the saved version was uncommitted, so look where the note was written or redo it"
                    .into()
            }
            false => {
                format!("`git restore --source {saved_at} PATH` brings the saved version back")
            }
        };
        let paths = some_of(paths, NAMED);
        let reason = match fate {
            Fate::Here => continue,
            Fate::Absent => format!("{paths} {is} missing; {restore}"),
            Fate::Moved(to) => format!(
                "{paths} {is} missing, and {to} has the saved content; if it was renamed, save a new note"
            ),
            Fate::Reverted => format!(
                "{paths} {is} back at an earlier version, so the work is missing; {restore}"
            ),
            Fate::Changed if uncommitted => format!(
                "{paths} {has} changed since the note, which recorded an uncommitted version; read what is there now"
            ),
            Fate::Changed => {
                format!("{paths} {has} changed since the note; `git diff {saved_at}` shows how")
            }
            Fate::Stashed(stash) => format!(
                "the work on {paths} is in {stash}; `git stash apply {}` brings it back",
                shell_word(stash)
            ),
            Fate::InWorktree(folder) => {
                format!("the work on {paths} is in the worktree at {folder}")
            }
            Fate::OnBranch(branch) => format!("the work on {paths} is on {branch}"),
            Fate::SameLines => {
                format!("{paths} also {has} others' changes now; the note's own lines are there")
            }
        };
        verdict.find(if fate.work() == Work::Intact { Exact } else { Drifted }, reason);
    }
}

pub(super) fn not_compared(tree: &WorkTree, record: &Record, verdict: &mut Verdict) -> Result<()> {
    let changes = &tree.status()?.changes;
    let listed = |test: fn(&Change) -> bool| -> Vec<_> {
        changes.iter().filter(|(_, change)| test(change)).map(|(path, _)| path).collect()
    };
    let by_size =
        record.paths.iter().filter(|(_, saved)| matches!(saved.content, Content::Size(_)));
    let limits = [
        (
            "not compared: what is staged but not on disk in",
            listed(|c| c.unstaged && c.in_index.is_some() && c.in_index != c.in_head),
        ),
        (
            "not compared: uncommitted changes inside the submodule",
            listed(|change| change.dirty_inside),
        ),
        (
            "not compared: the content of files whose names are not UTF-8,",
            changes.keys().filter(|path| path.as_str().contains('\u{fffd}')).collect(),
        ),
        (
            "compared by size only, being sensitive or over 8 MiB:",
            by_size.map(|(path, _)| path).collect(),
        ),
    ];
    for (limit, paths) in limits.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        verdict.find(Exact, format!("{limit} {}", some_of(paths, NAMED)));
    }
    Ok(())
}
