//! Compares the repository with one of our own snapshots, and puts the findings into words.

use std::collections::BTreeMap;

use super::capture::with_committed;
use super::fate::{Fate, fates};
use super::landed::has_landed;
use super::tree::WorkTree;
use crate::git::Repo;
use crate::model::Classification::{Advanced, Drifted, Exact, Unverifiable};
use crate::model::text::{clip, count, shell_word, some_of};
use crate::model::{Content, ObjectId, Record, RepoPath, Result, Verdict, Work};

const NAMED: usize = 5;

/// How HEAD relates to the recorded one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ancestry {
    Same,
    Ahead,
    /// The recorded commit is here, but HEAD does not descend from it.
    Apart,
    /// This clone does not have the recorded commit, or cannot tell.
    Unknown,
}

pub(super) fn compare(tree: &WorkTree, record: &Record) -> Result<Verdict> {
    let repo = tree.repo;
    // These calls come first because they can run while the status is being fetched.
    let landed = has_landed(repo, record)?;
    let operation = repo.operation()?;

    let mut verdict = Verdict::exact();
    let ancestry = position(tree, record.branch.as_deref(), record.head.as_ref(), &mut verdict)?;
    if let Some(operation) = operation.filter(|operation| Some(*operation) != record.operation) {
        let remedy = format!("finish it, or run `git {operation} --abort`");
        verdict.find(Drifted, format!("a {operation} is in progress; {remedy}"));
    }
    let differing = differing(tree, record, ancestry)?;
    if !differing.is_empty() {
        verdict.classification = Drifted;
    }
    let mut findings = Verdict::exact();
    let rest_is_known = unlisted(tree, record, ancestry, &mut findings)?;

    if landed {
        verdict.work = Work::Landed;
        let default = record.default_branch.as_deref().unwrap_or_default();
        verdict.reasons.insert(
            0,
            format!(
                "all of the work has reached {default}; `handoff close --landed` retires the note"
            ),
        );
        if !differing.is_empty() {
            verdict.reasons.push(format!(
                "differs here from the saved version: {}",
                some_of(&differing, NAMED)
            ));
        }
    } else {
        let mut sought = match ancestry {
            Ancestry::Same | Ancestry::Ahead => record
                .paths
                .iter()
                .filter(|(path, _)| differing.contains(path))
                .map(|(p, r)| (p.clone(), r.clone()))
                .collect(),
            Ancestry::Apart => {
                with_committed(repo, record, own_commits_base(tree, record)?.as_ref())?
            }
            Ancestry::Unknown => record.paths.clone(),
        };
        // In a shallow clone, later commits may well have changed what the branch had committed.
        sought.retain(|_, saved| {
            saved.dirty || saved.relevant || verdict.classification != Unverifiable
        });
        let nothing_to_go_on = ancestry == Ancestry::Unknown && sought.is_empty();
        explain(&fates(tree, record, sought)?, record, &differing, &mut verdict);
        if nothing_to_go_on || !rest_is_known {
            verdict.work = verdict.work.max(Work::Unknown);
        }
    }
    verdict.classification = verdict.classification.max(findings.classification);
    verdict.work = if landed { Work::Landed } else { verdict.work.max(findings.work) };
    verdict.reasons.extend(findings.reasons);
    not_compared(tree, record, &mut verdict)?;
    Ok(verdict)
}

/// Where the commits that HEAD no longer has begin.
fn own_commits_base(tree: &WorkTree, record: &Record) -> Result<Option<ObjectId>> {
    let (Some(saved), Some(head)) = (&record.head, &tree.status()?.head) else {
        return Ok(record.base.clone());
    };
    let fork = tree.repo.merge_base(saved, std::slice::from_ref(head))?;
    Ok(if record.on_side_branch() { record.base.clone() } else { fork.or(record.base.clone()) })
}

/// Compares the branch and HEAD.
pub(super) fn position(
    tree: &WorkTree,
    branch: Option<&str>,
    saved: Option<&ObjectId>,
    verdict: &mut Verdict,
) -> Result<Ancestry> {
    let repo = tree.repo;
    let (current, head) = (repo.branch(), tree.status()?.head.as_ref());
    let moved_away = current.as_deref() != branch;
    if moved_away {
        let name = |branch: Option<&str>| branch.unwrap_or("a detached HEAD").to_owned();
        let remedy = match branch {
            Some(branch) if !repo.tips(Some(branch))?.is_empty() => {
                format!("`git switch {}` goes back", shell_word(branch))
            }
            Some(branch) if head == saved => format!("{branch} was renamed, or deleted"),
            Some(branch) => format!("there is no {branch} here"),
            None => format!("it was at {}", saved.map_or("no commit", ObjectId::short)),
        };
        verdict.find(
            Drifted,
            format!(
                "saved on {}, but this is {}; {remedy}",
                name(branch),
                name(current.as_deref())
            ),
        );
    }
    let (saved, head) = match (saved, head) {
        _ if saved == head => return Ok(Ancestry::Same),
        (Some(saved), Some(head)) => (saved, head),
        (None, _) => {
            verdict.find(Advanced, "the first commits have been made since");
            return Ok(Ancestry::Ahead);
        }
        (Some(_), None) => {
            verdict.find(Drifted, "this branch has no commits");
            return Ok(Ancestry::Unknown);
        }
    };
    let short = saved.short();
    let divergence = repo.divergence(saved, head)?;
    if let Some((0, ahead)) = divergence {
        verdict.find(
            Advanced,
            format!(
                "HEAD is {} ahead; `git log {short}..` shows what is new",
                count(ahead, "commit")
            ),
        );
        return Ok(Ancestry::Ahead);
    }
    // A shallow clone can prove that HEAD went back, or that both sides share a commit it has.
    let proven = !repo.is_shallow()
        || (divergence.is_some() && repo.merge_base(saved, std::slice::from_ref(head))?.is_some());
    match divergence {
        _ if !proven => verdict.find(Unverifiable, format!("this shallow clone has too little history to place {short}; `git fetch --unshallow` gets it")),
        None => verdict.find(Drifted, format!("the saved commit {short} is not in this clone; push it from where it was made, then fetch")),
        Some(_) if moved_away => return Ok(Ancestry::Apart),
        Some((_, gained)) => {
            verdict.find(Drifted, rewritten(repo, saved, head, gained)?);
            return Ok(Ancestry::Apart);
        }
    }
    Ok(Ancestry::Unknown)
}

fn rewritten(repo: &Repo, saved: &ObjectId, head: &ObjectId, gained: usize) -> Result<String> {
    let lost = repo.subjects(saved, Some(head), 100)?;
    let new = repo.subjects(head, Some(saved), 1000)?;
    let subject = |line: &'_ String| line.split_once(' ').map(|(_, subject)| subject.to_owned());
    let replayed = lost.iter().all(|old| new.iter().any(|new| subject(new) == subject(old)));
    let how = match (lost.len(), gained) {
        (_, 0) => "HEAD was moved back",
        (1, 1) => "the last commit was amended",
        _ if replayed => "the branch was rebased",
        _ => "the branch's history was rewritten",
    };
    let lost = some_of(lost.iter().map(|line| clip(line, 60)), 2);
    Ok(format!(
        "{how} and no longer has {lost}; `git log {}` shows the saved history",
        saved.short()
    ))
}

/// The relevant and uncommitted paths whose content here is not the recorded one.
fn differing<'a>(
    tree: &WorkTree,
    record: &'a Record,
    ancestry: Ancestry,
) -> Result<Vec<&'a RepoPath>> {
    let changes = &tree.status()?.changes;
    let mut watched = Vec::new();
    for (path, saved) in record.paths.iter().filter(|(_, saved)| saved.relevant || saved.dirty) {
        let untouched = ancestry == Ancestry::Same && !saved.dirty && !changes.contains_key(path);
        if !(untouched && saved.content != Content::Absent) {
            tree.expect(path, &saved.content)?;
            watched.push(path);
        }
    }
    let versions = tree.versions(&watched)?;
    let mut differing = Vec::new();
    for path in watched {
        if !versions[path].is(&record.paths[path].content, tree.repo)? {
            differing.push(path);
        }
    }
    Ok(differing)
}

/// Looks at the paths that the snapshot does not watch singly. Returns false if the uncommitted
/// ones among them can no longer be accounted for.
fn unlisted(
    tree: &WorkTree,
    record: &Record,
    ancestry: Ancestry,
    verdict: &mut Verdict,
) -> Result<bool> {
    let status = tree.status()?;
    let rest = record.rest.clone().unwrap_or_default();
    let unwatched = |path: &RepoPath| {
        record.paths.get(path).is_none_or(|saved| !saved.dirty && !saved.relevant)
    };
    let mut edited = tree.delta(status.head.as_ref(), false)?;
    edited
        .retain(|path, _| unwatched(path) && (rest.dirty == 0 || record.paths.contains_key(path)));
    if !edited.is_empty() {
        verdict.find(
            Drifted,
            format!(
                "uncommitted changes that the note does not know: {}; `git diff HEAD` shows them",
                some_of(edited.keys(), NAMED)
            ),
        );
    }
    if record.rest.is_none() && record.folders.is_empty() {
        return Ok(true);
    }
    if ancestry == Ancestry::Unknown {
        return Ok(rest.dirty + rest.committed == 0);
    }

    let mut since = tree.delta(record.head.as_ref(), rest.dirty > 0)?;
    since.retain(|path, _| !record.paths.contains_key(path));
    let is_new = |path: &RepoPath| status.changes.get(path).is_some_and(|change| change.is_new());
    let is_listed = |path: &RepoPath| status.changes.contains_key(path);
    // The recorded changes may have been committed since, or joined by new files or other commits.
    let readings: [&dyn Fn(&RepoPath) -> bool; 4] =
        [&|_| true, &|p| !is_new(p), &is_listed, &|p| is_listed(p) && !is_new(p)];
    let reading = readings
        .iter()
        .find(|keep| tree.digest(since.iter().filter(|(path, _)| keep(path))) == rest.digest);
    if rest.dirty > 0 {
        let Some(recorded) = reading else {
            let files = count(rest.dirty, "more uncommitted file");
            verdict.find(Unverifiable, format!("the note has only a digest of {files}, and it no longer matches; check `git status`"));
            return Ok(false);
        };
        since.retain(|path, _| !recorded(path) && !is_new(path));
    }
    let in_folders: Vec<_> = since
        .keys()
        .filter(|path| record.folders.iter().any(|folder| path.is_under(folder.as_str())))
        .collect();
    if !in_folders.is_empty() {
        verdict
            .find(Drifted, format!("changed in a relevant folder: {}", some_of(in_folders, NAMED)));
        verdict.work = if ancestry == Ancestry::Apart { verdict.work } else { Work::Changed };
    } else if rest.relevant > 0 && !since.is_empty() {
        verdict.find(
            Unverifiable,
            format!(
                "{} did not fit in the snapshot and may have changed",
                count(rest.relevant, "relevant file")
            ),
        );
    }
    Ok(true)
}

fn explain(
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
                .entry((fate, uncommitted && fate.work() == Work::Missing))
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
            Fate::Reverted => format!(
                "{paths} {is} back at an earlier version, so the work is missing; {restore}"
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

fn not_compared(tree: &WorkTree, record: &Record, verdict: &mut Verdict) -> Result<()> {
    let changes = &tree.status()?.changes;
    let listed = |test: fn(&crate::git::Change) -> bool| -> Vec<_> {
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
