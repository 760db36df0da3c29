//! Whether a note is still true.

use super::kept_work::sources_of_work;
use super::own_files::files_of_other_tasks;
use super::project_notes::Notes;
use super::reminders::was_imported;
use crate::context::Context;
use crate::drift;
use crate::drift::{Journalled, Lookups, Standing};
use crate::git::Repo;
use crate::history::commits_on;
use crate::model::text::shell_word;
use crate::model::{Advice, NeverHere, Note, ObjectId, Result, Verdict};

pub fn try_verdict(notes: &Notes, note: &Note) -> Result<Verdict> {
    let lookups = Lookups {
        journalled: &journalled_commits(notes.context, note),
        restorable: &|| sources_of_work(notes, note),
        other_tasks: &|| files_of_other_tasks(notes, note),
    };
    let mut verdict = drift::compare(
        &notes.context.root,
        notes.context.tree().ok().as_ref(),
        &note.snapshot,
        &lookups,
    )?;
    if verdict.advice == Advice::Ask
        && let Some(way) = way_to_an_import(notes.context, note)?
    {
        verdict.reasons = vec![format!("it was imported; {way}")];
        verdict.never_here = Some(NeverHere::Imported);
    }
    log::debug!(
        "{}: {}, {}, so the advice is to {}",
        note.header.id,
        verdict.classification,
        verdict.headline(),
        verdict.advice
    );
    for reason in &verdict.reasons {
        log::debug!("because {reason}");
    }
    Ok(verdict)
}

/// For when the note is worth showing even if git fails. The reason then says how it did.
pub fn verdict_of(notes: &Notes, note: &Note) -> Verdict {
    try_verdict(notes, note).unwrap_or_else(|error| drift::unverifiable(&error.cause))
}

pub fn try_standing(context: &Context, note: &Note) -> Result<Standing> {
    let Some(repo) = &context.repo else { return Ok(Standing::Open) };
    match drift::standing(repo, &note.snapshot, &journalled_commits(context, note))? {
        // The branch of an imported note has never been here.
        Standing::BranchGone if was_imported(context, &note.header) => Ok(Standing::Open),
        other => Ok(other),
    }
}

/// If it cannot be told, a warning says why and the note counts as open.
pub fn standing_of(context: &Context, note: &Note) -> Standing {
    try_standing(context, note).unwrap_or_else(|error| {
        let name = note.header.name();
        context.warn(format!("cannot tell whether {name} has landed: {}", error.cause));
        Standing::Open
    })
}

fn journalled_commits<'a>(context: &'a Context, note: &'a Note) -> Journalled<'a> {
    Journalled::new(Box::new(|| match &note.header.branch {
        Some(branch) => commits_on(context, branch),
        None => Vec::new(),
    }))
}

/// Words on how to reach an imported note's commits, if this work tree is not there yet.
pub fn way_to_an_import(context: &Context, note: &Note) -> Result<Option<String>> {
    let (Some(repo), Some(record)) = (&context.repo, note.record()) else {
        return Ok(None);
    };
    let Some(saved) = record.head.as_ref().filter(|_| was_imported(context, &note.header)) else {
        return Ok(None);
    };
    let branch_tip = note.header.branch.as_ref().map(|it| repo.local_tip(it)).transpose()?;
    let has_arrived = match branch_tip.flatten() {
        Some(tip) => repo.has(saved)? && repo.is_ancestor(saved, tip)?,
        None => repo.head()?.as_ref() == Some(saved),
    };
    let way = if has_arrived || !repo.has(saved)? {
        None
    } else {
        way_to(repo, note.head(), note.header.branch.as_ref())?
    };
    let has_files = record.paths.values().any(|saved| saved.dirty);
    let restore = if has_files { ", and then `handoff restore`," } else { "" };
    Ok(way.map(|command| format!("`{command}`{restore} will reach its work")))
}

/// The git command that reaches a commit, on its branch. If both sides have gone on, it merges them.
pub fn way_to(
    repo: &Repo,
    head: Option<&ObjectId>,
    branch: Option<&String>,
) -> Result<Option<String>> {
    let Some(head) = head else { return Ok(None) };
    let Some(branch) = branch.filter(|name| !name.starts_with('-')) else {
        return Ok(Some(format!("git switch --detach {head}")));
    };
    let name = shell_word(branch);
    let is_on_it = repo.branch().as_ref() == Some(branch);
    Ok(match repo.local_tip(branch)? {
        None => Some(format!("git switch -c {name} {head}")),
        Some(tip) if tip == head => (!is_on_it).then(|| format!("git switch {name}")),
        Some(_) if is_on_it => Some(format!("git merge --ff {head}")),
        Some(_) => Some(format!("git switch {name} && git merge --ff {head}")),
    })
}
