//! Keeps the journal. It never says anything.

use std::path::{Path, PathBuf};

use super::payload::Ran;
use super::{Call, RECORDER_CURSOR, Reply};
use crate::drift::WorkTree;
use crate::model::text::{clip, shell_word};
use crate::model::{Check, Host, Outcome, RepoPath, Result};
use crate::note::secrets;
use crate::session::Event;
use crate::session::checks::{self, Found};

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    let project = call.project;
    let edited =
        call.payload.edited().into_iter().filter_map(|path| project.inside(Path::new(path)));
    call.memory.append(
        project,
        edited.filter(|path| !path.is_handoff_file()).map(Event::Edit).collect(),
    )?;
    if let Some(line) = call.payload.command() {
        let checked = record_checks(call, line);
        let commits = call
            .new_commits(RECORDER_CURSOR)?
            .into_iter()
            .filter(|commit| !commit.only_saves_a_note());
        let events = commits.map(|commit| Event::Commit {
            subject: clip(&secrets::mask(commit.subject()), 120),
            id: commit.id,
        });
        call.memory.append(project, events.collect())?;
        checked?;
    }
    Ok(Reply::default())
}

fn record_checks(call: &Call, line: &str) -> Result<()> {
    let (project, extra) = (call.project, &call.project.config.extra_checks);
    if checks::find(line, None, extra).is_empty() {
        return Ok(());
    }
    let ran = call.payload.ran(project.env.host);
    // From 124 up, the status is a timeout's, a signal's, or the shell's "no such command".
    let succeeded =
        ran.exit_code.filter(|code| (0..124).contains(code) || *code == 255).map(|code| code == 0);
    let found = checks::find(&project.without_local_paths(line), succeeded, extra);
    let typed = checks::find(line, succeeded, extra);
    // The output is the whole line's, so its summary can be put down only to the last check.
    let mut summary = checks::summary(&ran.output).map(|line| project.without_local_paths(&line));
    // If git is too slow the check is still recorded, and will read as stale.
    let tree = WorkTree::new(call.repo).state().ok();
    let mut events = Vec::new();
    for (Found { command, outcome, tree_is_as_it_ran, .. }, typed) in
        found.into_iter().zip(typed).rev()
    {
        let summary = summary.take();
        let Some(folder) = folder(call, &typed, &ran) else { continue };
        let prefix = RepoPath::below(&project.root, &folder)
            .map(|path| format!("cd {} && ", shell_word(path.as_str())));
        events.push(Event::Check(Check {
            command: prefix.unwrap_or_default() + &command,
            // Where the folder does not exist, what failed was the `cd`.
            outcome: if outcome == Outcome::Failed && !folder.is_dir() {
                Outcome::Unknown
            } else {
                outcome
            },
            summary,
            ran_at: project.now(),
            tree: tree.clone().filter(|_| tree_is_as_it_ran),
        }));
    }
    events.reverse();
    call.memory.append(project, events)
}

/// Where a check ran, unless it was aimed outside the project.
fn folder(call: &Call, check: &Found, ran: &Ran) -> Option<PathBuf> {
    let project = call.project;
    let start = project.env.cwd.join(call.payload.start_folder().unwrap_or_default());
    let moved: PathBuf = check.folders.iter().collect();
    let is_unknown = |folder: &String| folder.starts_with(['~', '$', '-']);
    if ran.left_the_project || check.folders.iter().chain(&check.aimed_at).any(is_unknown) {
        return None;
    }
    // Claude Code reports the folder that the shell ended up in, and the others where it began.
    let climbed = ran.exit_code == Some(0) && moved.iter().all(|part| part == "..");
    let already_there = project.env.host == Host::Claude && (climbed || start.ends_with(&moved));
    let real = |path: PathBuf| dunce::canonicalize(&path).unwrap_or(path);
    let folder = real(if already_there { start } else { start.join(moved) });
    let aim = real(folder.join(check.aimed_at.as_deref().unwrap_or_default()));
    (aim == project.root || RepoPath::below(&project.root, &aim).is_some()).then_some(folder)
}
