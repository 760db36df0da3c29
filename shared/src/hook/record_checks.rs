//! Journals the checks of a command line, each in the repository where it ran.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::call::{Call, root_around};
use crate::checks::{FoundCheck, ScriptChecks};
use crate::context::Context;
use crate::git::Repo;
use crate::host::{CommandReport, Ending, ShellCall};
use crate::model::text::shell_word;
use crate::model::{Check, Outcome, RepoPath, Result};
use crate::session::Awaited;
use crate::session::JournalEvent;

pub(super) fn record_checks(call: &Call, shell: &ShellCall) -> Result<()> {
    let context = call.context;
    let line = ScriptChecks::find(&shell.script, &context.config.extra_checks);
    if line.is_empty() {
        log::debug!("the command runs no known check; `extra_checks` adds one");
        return Ok(());
    }
    let ending = shell.ending();
    for (root, found) in by_root(context, shell, &line, &ending) {
        call.record_in(&root, |there| {
            let checks = as_checks(there.context, found).into_iter().map(JournalEvent::Check);
            there.journal(checks).and_then(|()| there.list())
        })?;
    }
    let (Some(name), Some(_)) = (&ending.still_running_as, &context.repo) else { return Ok(()) };
    let [on_success, on_failure] = [true, false].map(|succeeded| {
        let ending = Ending { succeeded: Some(succeeded), lacks_its_end: true, ..shell.ending() };
        let found = by_root(context, shell, &line, &ending).remove(&context.root);
        as_checks(context, found.unwrap_or_default())
    });
    call.dir
        .update(|state| _ = state.awaited.insert(name.clone(), Awaited { on_success, on_failure }))
}

pub(super) fn record_awaited(
    call: &Call,
    CommandReport { name, ending }: &CommandReport,
) -> Result<()> {
    if ending.still_running_as.is_some() {
        return Ok(());
    }
    let Some(awaited) = call.dir.update(|state| state.awaited.remove(name))? else { return Ok(()) };
    let checks = match ending.succeeded {
        Some(true) => awaited.on_success,
        Some(false) => awaited.on_failure,
        None => Vec::new(),
    };
    call.journal(checks.into_iter().map(JournalEvent::Check))
}

/// Each check with the folder that it ran in, by the root of that folder's repository.
fn by_root(
    context: &Context,
    shell: &ShellCall,
    line: &ScriptChecks,
    ending: &Ending,
) -> BTreeMap<PathBuf, Vec<(FoundCheck, PathBuf)>> {
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for found in line.settle(ending) {
        let Some(folder) = folder_of(context, shell, &found, ending) else {
            log::debug!("`{}` is not recorded: its folder cannot be told", found.command);
            continue;
        };
        let aim = real(folder.join(&found.aimed_at.path));
        let root = match RepoPath::below(&context.root, &aim) {
            Some(_) if context.repo.is_some() && !is_in_a_linked_worktree(context, &aim) => {
                Some(context.root.clone())
            }
            _ if aim.exists() => root_around(&aim),
            _ => None,
        };
        if let Some(root) = root {
            by_root.entry(root).or_default().push((found, folder));
        }
    }
    by_root
}

fn is_in_a_linked_worktree(context: &Context, path: &Path) -> bool {
    Repo::discover(path, None)
        .is_some_and(|repo| repo.root != context.root && repo.is_linked_worktree())
}

fn as_checks(context: &Context, found: Vec<(FoundCheck, PathBuf)>) -> Vec<Check> {
    // If git is too slow the check is still recorded, and will read as stale.
    let tree = context.tree().and_then(|tree| tree.state()).ok();
    let mut checks = Vec::new();
    for (found, folder) in found {
        let mut command = context.without_local_paths(&found.command);
        if let Some(path) = RepoPath::below(&context.root, &folder) {
            command = format!("cd {} && {command}", shell_word(path.as_str()));
        }
        // Where the folder does not exist, what failed was the `cd`.
        let never_ran = !found.result.from_output
            && found.result.outcome == Outcome::Failed
            && !folder.is_dir();
        checks.push(Check {
            command,
            outcome: if never_ran { Outcome::Unknown } else { found.result.outcome },
            summary: found.result.summary.map(|line| context.without_local_paths(&line)),
            failing: found
                .result
                .failing
                .iter()
                .map(|name| context.without_local_paths(name))
                .collect(),
            ran_at: context.now(),
            tree: if found.tree_is_as_it_ran { tree.clone() } else { None },
            from_output: found.result.from_output,
            tree_moved: found.ran_on_other_files,
            ran_no_tests: found.result.ran_no_tests,
        });
    }
    checks
}

fn real(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or(path)
}

/// The folder that a check ran in, if that can be told.
fn folder_of(
    context: &Context,
    shell: &ShellCall,
    check: &FoundCheck,
    ending: &Ending,
) -> Option<PathBuf> {
    let moved = check.folder.clone().filter(|_| check.aimed_at.is_certain)?;
    if moved.is_absolute() {
        return Some(real(moved));
    }
    if ending.left_the_project {
        return None;
    }
    let start = real(context.env.cwd.join(shell.start_folder));
    let climbed = ending.succeeded == Some(true) && moved.iter().all(|part| part == "..");
    let is_there_already =
        context.env.host.dialect().reports_the_final_folder && (climbed || start.ends_with(&moved));
    Some(real(if is_there_already { start } else { start.join(moved) }))
}
