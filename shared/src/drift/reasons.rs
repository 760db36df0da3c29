//! Puts into words where the work is, and what could not be compared.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::Source;
use super::fate::{Fate, Fates};
use super::lookups::Restorable;
use super::position::NAMED;
use super::tree::WorkTree;
use crate::git::Change;
use crate::model::Classification::{Drifted, Exact, Unverifiable};
use crate::model::text::{shell_word, some_of};
use crate::model::{Content, Error, NeverHere, ObjectId, Record, RepoPath, Result, Verdict, Work};

/// Where the saved version of a path can be had.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum SavedWork {
    Committed,
    Uncommitted(Source),
    Nowhere,
    /// The kept work could not be looked at, for this reason.
    Unknown(String),
}

/// The reasons about the work go first, the worst of them at the top.
pub(super) fn explain(
    fates: &Fates,
    record: &Record,
    differing: &[&RepoPath],
    has_its_commits: bool,
    restorable: Restorable,
    verdict: &mut Verdict,
) {
    let restorable = LazyCell::new(restorable);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (path, fate) in fates {
        let saved = record.paths.get(path);
        // The classification, which other tools share, looks only at relevant and uncommitted paths.
        if fate.work() != Work::Intact && saved.is_none_or(|saved| saved.relevant || saved.dirty) {
            verdict.classification = Drifted;
        }
        if *fate != Fate::SameLines || differing.contains(&path) {
            let is_lost = matches!(fate, Fate::Absent | Fate::Reverted | Fate::Changed);
            let was_dirty = saved.is_some_and(|saved| saved.dirty);
            let version = if !is_lost || (!was_dirty && has_its_commits) {
                SavedWork::Committed
            } else {
                match restorable.as_ref().map(|sources| sources.get(path)) {
                    Ok(Some(source)) => SavedWork::Uncommitted(source.clone()),
                    _ if !was_dirty => SavedWork::Committed,
                    Ok(None) => SavedWork::Nowhere,
                    Err(error) => SavedWork::Unknown(error.cause.clone()),
                }
            };
            if let SavedWork::Uncommitted(Source::WithItsAuthor(_)) = version {
                verdict.never_here = Some(NeverHere::WithItsAuthor);
                groups.entry((Fate::Absent, version)).or_default().push(path);
                continue;
            }
            let (fate, version) = match version {
                SavedWork::Uncommitted(Source::Stashed(name)) => {
                    (Fate::Stashed(name), SavedWork::Committed)
                }
                SavedWork::Uncommitted(Source::Elsewhere(place)) if *fate != Fate::Changed => {
                    (Fate::Elsewhere(place), SavedWork::Committed)
                }
                other => (fate.clone(), other),
            };
            verdict.work = verdict.work.max(fate.work());
            verdict.restorable |= version == SavedWork::Uncommitted(Source::Kept);
            if matches!(version, SavedWork::Uncommitted(Source::Kept | Source::Damaged)) {
                verdict.lost.push(path.clone());
            }
            groups.entry((fate, version)).or_default().push(path);
        }
    }
    if verdict.is_with_its_author() {
        verdict.work = verdict.work.max(Work::Unknown);
    }
    let saved_at = record.head.as_ref().map_or("HEAD", ObjectId::short);
    let reasons =
        groups.iter().filter_map(|((fate, version), paths)| reason(fate, paths, version, saved_at));
    verdict.reasons.splice(..0, reasons);
}

fn reason(fate: &Fate, paths: &[&RepoPath], version: &SavedWork, saved_at: &str) -> Option<String> {
    let is = if paths.len() == 1 { "is" } else { "are" };
    let has = if paths.len() == 1 { "has" } else { "have" };
    let paths = some_of(paths, NAMED);
    let remedy = match version {
        SavedWork::Uncommitted(Source::WithItsAuthor(name)) => {
            return Some(format!(
                "{name}'s work on {paths} has not come to this clone; run `handoff export` where the note was written, then `handoff import` here"
            ));
        }
        SavedWork::Committed => format!("`git restore --source {saved_at} PATH` brings the saved version back"),
        SavedWork::Uncommitted(Source::Kept) => "the saved version is kept, and `handoff restore` brings it back".into(),
        SavedWork::Uncommitted(Source::Stashed(name)) => format!("the saved version is in {name}"),
        SavedWork::Uncommitted(Source::Elsewhere(place)) => format!("the saved version is {place}"),
        SavedWork::Uncommitted(Source::Damaged) => "the saved version was kept, but the copy is damaged".into(),
        SavedWork::Unknown(cause) => format!("whether the saved version is kept could not be told: {cause}"),
        SavedWork::Nowhere => {
            "the saved version was uncommitted, and no copy is kept here; if the note was written elsewhere, run `handoff export` there, then `handoff import` here".into()
        }
    };
    Some(match fate {
        Fate::Here => return None,
        Fate::Absent => format!("{paths} {is} missing; {remedy}"),
        Fate::Moved(to) => {
            format!("the work on {paths} is in {to}; if it was renamed, save a new note")
        }
        Fate::Reverted => {
            format!("{paths} {is} back at an earlier version, so the work is missing; {remedy}")
        }
        Fate::RemovedBy(commit) => {
            format!("commit {0} removed {paths}; `git show {0}` says why", commit.short())
        }
        Fate::RenamedBy(commit, to) => format!(
            "commit {} renamed {paths} to {to}, where the note's own lines are not found",
            commit.short()
        ),
        Fate::UndoneBy(commit) => {
            format!("commit {0} undid the work on {paths}; `git show {0}` says why", commit.short())
        }
        Fate::Changed if *version == SavedWork::Uncommitted(Source::Kept) => format!(
            "{paths} {has} changed since the note; its uncommitted version is kept, and `handoff restore` merges that back in unless the two conflict"
        ),
        Fate::Changed if *version == SavedWork::Nowhere => format!(
            "{paths} {has} changed since the note, which recorded an uncommitted version; read what is there now"
        ),
        Fate::Changed if *version != SavedWork::Committed => {
            format!("{paths} {has} changed since the note; {remedy}")
        }
        Fate::Changed => {
            format!("{paths} {has} changed since the note; `git diff {saved_at}` shows how")
        }
        Fate::Stashed(stash) => format!(
            "the work on {paths} is in {stash}; `git stash apply {}` brings it back",
            shell_word(stash)
        ),
        Fate::Elsewhere(place) => format!("the work on {paths} is {place}"),
        Fate::InWorktree(folder) => format!("the work on {paths} is in the worktree at {folder}"),
        Fate::OnBranch(branch) => format!("the work on {paths} is on {branch}"),
        Fate::CarriedBy(commit, to) => {
            format!("commit {} renamed {paths} to {to}, and the work is there", commit.short())
        }
        Fate::BuiltUpon => format!(
            "{paths} {has} been built upon since the note, so some of its next actions may be done"
        ),
        Fate::SameLines => {
            format!("{paths} also {has} others' changes now; the note's own lines are there")
        }
    })
}

/// For when git fails, or a partial clone lacks the history, after the difference has been seen.
pub(super) fn not_followed(differing: &[&RepoPath], error: &Error) -> String {
    match differing {
        [] => format!("the work could not be followed: {}", error.cause),
        _ => format!(
            "the work on {} is not as it was saved, and could not be followed: {}",
            some_of(differing, NAMED),
            error.cause
        ),
    }
}

pub(super) fn branch_gone(branch: &str, record: &Record) -> String {
    let default = record.default_branch.as_deref().unwrap_or("the default branch");
    format!("{branch} no longer exists, and its work cannot be shown to have reached {default}")
}

fn paths_where(changes: &BTreeMap<RepoPath, Change>, test: fn(&Change) -> bool) -> Vec<&RepoPath> {
    changes.iter().filter(|(_, change)| test(change)).map(|(path, _)| path).collect()
}

fn is_staged_and_edited_since(change: &Change) -> bool {
    change.unstaged && change.in_index.is_some() && change.in_index != change.in_head
}

pub(super) fn not_compared(tree: &WorkTree, record: &Record, verdict: &mut Verdict) -> Result<()> {
    let changes = &tree.status()?.changes;

    let by_size =
        record.paths.iter().filter(|(_, saved)| matches!(saved.content, Content::Size(_)));
    let limits = [
        (
            "not compared: what is staged but not on disk in",
            paths_where(changes, is_staged_and_edited_since),
        ),
        (
            "not compared: uncommitted changes inside the submodule",
            changes
                .iter()
                .filter(|(path, change)| change.dirty_inside && !record.unread.contains_key(path))
                .map(|(path, _)| path)
                .collect(),
        ),
        (
            "not compared: the content of files whose names are not UTF-8,",
            changes.keys().filter(|path| path.as_str().contains('\u{fffd}')).collect(),
        ),
        (
            "compared by size only, being private or over 8 MiB:",
            by_size.map(|(path, _)| path).collect(),
        ),
    ];
    for (limit, paths) in limits.into_iter().filter(|(_, paths)| !paths.is_empty()) {
        verdict.add(Exact, format!("{limit} {}", some_of(paths, NAMED)));
    }
    for (folder, files) in &record.bulk {
        let name = if folder.is_empty() { "the project's root" } else { folder };
        let files_now = tree.status()?.bulk.get(folder);
        if files_now < Some(files) && tree.delta(record.head.as_ref(), true)?.len() < *files {
            let reason = format!(
                "{name} had {files} untracked files, too many to record, and has fewer now"
            );
            verdict.add(Unverifiable, reason);
        } else {
            verdict.add(Exact, format!("not compared: the {files} untracked files in {name}"));
        }
    }
    Ok(())
}
