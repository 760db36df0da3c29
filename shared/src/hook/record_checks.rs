//! Journals the checks of a command line, each in the repository where it ran.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Call;
use super::record::{in_project, root_around};
use crate::Project;
use crate::checks::{Found, ScriptChecks};
use crate::drift::WorkTree;
use crate::git::Repo;
use crate::host::{Ending, Payload};
use crate::model::text::shell_word;
use crate::model::{Check, Outcome, RepoPath, Result};
use crate::session::Deed;
use crate::session::state::{self, Awaited};

pub(super) fn record_checks(
    project: &Project,
    payload: &Payload,
    line: &ScriptChecks,
) -> Result<()> {
    if line.is_empty() {
        log::debug!("the command runs no known check; `extra_checks` adds one");
        return Ok(());
    }
    let ending = payload.ending();
    for (root, found) in by_root(project, payload, line, &ending) {
        in_project(project, payload, &root, |call| {
            call.memory
                .append(call.project, as_checks(call, found).into_iter().map(Deed::Check).collect())
        })?;
    }
    let Some(name) = &ending.still_running_as else { return Ok(()) };
    Call::answer(project, payload, |call| {
        let [on_success, on_failure] = [true, false].map(|succeeded| {
            let ending =
                Ending { succeeded: Some(succeeded), lacks_its_end: true, ..payload.ending() };
            let found = by_root(project, payload, line, &ending).remove(&project.root);
            as_checks(call, found.unwrap_or_default())
        });
        call.memory.set(&state::awaited(name), &Awaited { on_success, on_failure })
    })
}

/// The host has reported again on a line that outlasted its tool call.
pub(super) fn record_awaited(call: &Call, name: &str) -> Result<()> {
    let ending = call.payload.ending();
    let Some(awaited) = call.memory.get(&state::awaited(name)) else { return Ok(()) };
    if ending.still_running_as.is_some() || !call.memory.release(&state::awaited(name)) {
        return Ok(());
    }
    let checks = match ending.succeeded {
        Some(true) => awaited.on_success,
        Some(false) => awaited.on_failure,
        None => Vec::new(),
    };
    call.memory.append(call.project, checks.into_iter().map(Deed::Check).collect())
}

/// Each check with the folder that it ran in, by the root of that folder's repository.
fn by_root(
    project: &Project,
    payload: &Payload,
    line: &ScriptChecks,
    ending: &Ending,
) -> BTreeMap<PathBuf, Vec<(Found, PathBuf)>> {
    let mut by_root = BTreeMap::<_, Vec<_>>::new();
    for found in line.settle(ending) {
        let Some(folder) = folder_of(project, payload, &found, ending) else {
            log::debug!("`{}` is not recorded: its folder cannot be told", found.command);
            continue;
        };
        let aim = real(folder.join(&found.aimed_at.path));
        let root = match RepoPath::below(&project.root, &aim) {
            Some(_) if project.repo.is_some() && !is_in_a_linked_worktree(project, &aim) => {
                Some(project.root.clone())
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

fn is_in_a_linked_worktree(project: &Project, path: &Path) -> bool {
    Repo::discover(path, None)
        .is_some_and(|repo| repo.root != project.root && repo.is_linked_worktree())
}

fn as_checks(call: &Call, found: Vec<(Found, PathBuf)>) -> Vec<Check> {
    let project = call.project;
    // If git is too slow the check is still recorded, and will read as stale.
    let tree = WorkTree::new(call.repo).state().ok();
    let mut checks = Vec::new();
    for (found, folder) in found {
        let mut command = project.without_local_paths(&found.command);
        if let Some(path) = RepoPath::below(&project.root, &folder) {
            command = format!("cd {} && {command}", shell_word(path.as_str()));
        }
        // Where the folder does not exist, what failed was the `cd`.
        let never_ran = !found.result.from_output
            && found.result.outcome == Outcome::Failed
            && !folder.is_dir();
        checks.push(Check {
            command,
            outcome: if never_ran { Outcome::Unknown } else { found.result.outcome },
            summary: found.result.summary.map(|line| project.without_local_paths(&line)),
            ran_at: project.now(),
            tree: if found.tree_is_as_it_ran { tree.clone() } else { None },
            from_output: found.result.from_output,
            tree_moved: found.ran_on_other_files,
        });
    }
    checks
}

fn real(path: PathBuf) -> PathBuf {
    dunce::canonicalize(&path).unwrap_or(path)
}

/// The folder that a check ran in, if that can be told.
fn folder_of(
    project: &Project,
    payload: &Payload,
    check: &Found,
    ending: &Ending,
) -> Option<PathBuf> {
    let moved = check.folder.clone().filter(|_| check.aimed_at.is_certain)?;
    if moved.is_absolute() {
        return Some(real(moved));
    }
    if ending.left_the_project {
        return None;
    }
    let mut start = project.env.cwd.clone();
    start.extend(payload.start_folder());
    let climbed = ending.succeeded == Some(true) && moved.iter().all(|part| part == "..");
    let is_there_already =
        project.env.host.dialect().reports_the_final_folder && (climbed || start.ends_with(&moved));
    Some(real(if is_there_already { start } else { start.join(moved) }))
}
