//! Writes the journal of the repository in which the work happens, hands what is said to
//! `listen`, and keeps the work at a stop.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::record_checks::{record_awaited, record_checks};
use super::{Call, Reply, guard_work, listen, moved};
use crate::Project;
use crate::checks::ScriptChecks;
use crate::git::Repo;
use crate::host::{Answered, Event, Payload};
use crate::model::Result;
use crate::model::local_path::native;
use crate::model::text::clip;
use crate::note::secrets;
use crate::ops::keeping::keep_for_a_sandboxed_save;
use crate::session::state::{PLAN, RECORDER};
use crate::session::{Deed, Failure, LastTurn, Memory};
use crate::shell::Script;

/// Something that a host has reported, and that is worth recording.
#[derive(Debug, PartialEq, Eq)]
enum Happening<'a> {
    Prompted,
    QuestionsAnswered(Vec<Answered>),
    TurnEnded,
    SessionEnded,
    PlanApproved(String),
    FilesEdited(Vec<String>),
    CommandRun(&'a str),
    /// With the host's name for a line that had outlasted its tool call.
    CommandAwaited(String),
}

fn happening<'a>(payload: &'a Payload) -> Option<Happening<'a>> {
    match payload.event() {
        Some(Event::Prompt) => return Some(Happening::Prompted),
        Some(Event::Stop | Event::Failure) => return Some(Happening::TurnEnded),
        Some(Event::End) => return Some(Happening::SessionEnded),
        _ => {}
    }
    if let Some(line) = payload.command() {
        return Some(Happening::CommandRun(line));
    }
    if let Some(name) = payload.awaited_line() {
        return Some(Happening::CommandAwaited(name));
    }
    if let Some(plan) = payload.approved_plan() {
        return Some(Happening::PlanApproved(plan));
    }
    let answers = payload.answers();
    if !answers.is_empty() {
        return Some(Happening::QuestionsAnswered(answers));
    }
    let edited = payload.edited();
    (!edited.is_empty()).then_some(Happening::FilesEdited(edited))
}

pub fn decide(project: &Project, payload: &Payload) -> Result<Reply> {
    let is_off_here = project.repo.is_some() && !project.config.hooks_active(&project.root);
    match happening(payload).filter(|_| !is_off_here) {
        Some(Happening::Prompted) => return record_prompt(project, payload),
        Some(Happening::QuestionsAnswered(answers)) => listen::record_answers(project, answers)?,
        Some(Happening::TurnEnded) => record_and_keep(project, payload)?,
        Some(Happening::SessionEnded) => listen::record_end(project)?,
        Some(Happening::PlanApproved(plan)) => {
            let plan = PathBuf::from(plan);
            Call::answer(project, payload, |call| call.memory.set(PLAN, &plan))?;
        }
        Some(Happening::FilesEdited(paths)) => {
            let files: Vec<_> =
                paths.iter().map(|path| project.env.cwd.join(native(path))).collect();
            let mut reply = Reply::default();
            for file in &files {
                reply = reply.and(record_edit(project, payload, file)?);
            }
            reply.keep_for_the_deadline();
            return Ok(guard_work::after_an_edit(project, files)?.and(reply));
        }
        Some(Happening::CommandRun(line)) => return record_command_line(project, payload, line),
        Some(Happening::CommandAwaited(name)) => {
            Call::answer(project, payload, |call| record_awaited(call, &name))?;
        }
        None => {}
    }
    Ok(Reply::default())
}

fn record_prompt(project: &Project, payload: &Payload) -> Result<Reply> {
    if payload.typed_prompt().is_empty() {
        return Ok(Reply::default());
    }
    let notice = listen::record_prompt(project, payload);
    let moved = Call::answer(project, payload, moved::at_a_prompt);
    let mut reply = moved.clone().unwrap_or_default();
    reply.keep_for_the_deadline();
    reply = guard_work::at_a_prompt(project, payload, reply)?;
    reply.keep_for_the_deadline();
    moved?;
    Ok(reply.and(notice?))
}

/// A failure to record does not stop the keeping.
fn record_and_keep(project: &Project, payload: &Payload) -> Result<()> {
    // A subagent's stop or failure does not end the session's turn.
    let recorded =
        if payload.agent_id.is_none() { record_end_of_turn(project, payload) } else { Ok(()) };
    let owed = keep_for_a_sandboxed_save(project);
    guard_work::at_a_stop(project, payload)?;
    if payload.agent_id.is_none() {
        Call::answer(project, payload, moved::at_a_stop)?;
    }
    recorded.and(owed)
}

/// A failure to record does not stop the telling of a loss, or the reverse.
fn record_command_line(project: &Project, payload: &Payload, text: &str) -> Result<Reply> {
    let line = Script::parse(text, project.env.home.as_deref());
    let mut told = Ok(Reply::default());
    if !line.only_reads() {
        told = guard_work::after_a_command(project, payload, &line);
    }
    if let Ok(reply) = &told {
        reply.keep_for_the_deadline();
    }
    if text.contains("handoff") {
        keep_for_a_sandboxed_save(project)?;
    }
    let checked =
        record_checks(project, payload, &ScriptChecks::find(&line, &project.config.extra_checks));
    let taken = match Call::new(project, payload)? {
        Some(call) => record_command(&call, &line)?,
        None => record_command_above(project, payload, &line)?,
    };
    if line.handoff_calls().any(|words| words.first() == Some(&"resume")) {
        listen::record_resume(project)?;
    }
    Ok(checked.and(told)?.and(taken))
}

/// Records work in the repository at `root`, which from then on is kept at the session's stops.
pub(super) fn in_project<T: Default>(
    own: &Project,
    payload: &Payload,
    root: &Path,
    work: impl FnOnce(&Call) -> Result<T>,
) -> Result<T> {
    Call::within(own, payload, root, |call| {
        if root != own.root {
            Memory::of_session(own, call.session)?.note_elsewhere(root)?;
        }
        work(call)
    })
}

fn record_end_of_turn(project: &Project, payload: &Payload) -> Result<()> {
    let has_failed = payload.event() == Some(Event::Failure);
    if !has_failed {
        listen::record_reply(project, payload)?;
    }
    let Some(call) = Call::new(project, payload)? else { return Ok(()) };
    let mut turn = LastTurn { at: project.now(), failure: None, reply: None };
    if has_failed {
        call.memory.mark_active(project.env.host)?;
        turn.failure = Some(Failure {
            is_a_usage_limit: payload.is_a_usage_limit(),
            transcript: payload.transcript_path.clone(),
        });
    }
    call.memory.end_turn(&turn)?;
    if payload.has_background_tasks() {
        return Ok(());
    }
    call.memory.note_what_is_dirty(call.repo, project.now())
}

/// The root of the repository that holds `path`, which need not exist.
pub(super) fn root_around(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find_map(|folder| dunce::canonicalize(folder).ok())?;
    let folder = if existing.is_dir() { &existing } else { existing.parent()? };
    Some(Repo::discover(folder, None)?.root)
}

fn record_edit(project: &Project, payload: &Payload, file: &Path) -> Result<Reply> {
    let Some(root) = file.parent().and_then(root_around) else { return Ok(Reply::default()) };
    // To the project around it, a changed submodule is one changed path.
    if root != project.root && root.starts_with(&project.root) {
        Call::answer(project, payload, |call| call.memory.mark_active(project.env.host))?;
    }
    in_project(project, payload, &root, |call| match call.project.inside(file) {
        Some(path) if !path.is_handoff_file() => {
            call.memory.append(call.project, vec![Deed::Edit(path.clone())])?;
            moved::after_an_edit(call, &path)
        }
        _ => Ok(Reply::default()),
    })
}

fn record_command(call: &Call, line: &Script) -> Result<Reply> {
    if !line.only_reads() {
        call.memory.mark_active(call.project.env.host)?;
    }
    let has_moved = call.has_moved(RECORDER);
    let followed = moved::after_a_command(call, line, has_moved);
    if !has_moved {
        return followed.map(|()| Reply::default());
    }
    let commits = call.own_commits(RECORDER)?;
    let mut events = Vec::new();
    for commit in commits.iter().filter(|commit| !commit.only_saves_a_note()) {
        let subject = clip(&secrets::mask(commit.subject()), 120);
        events.push(Deed::Commit { id: commit.id.clone(), subject });
    }
    call.memory.append(call.project, events)?;
    followed?;
    moved::after_commits(call, &commits)
}

/// Run in a folder of repositories, a command is taken to be work in each that it names.
fn record_command_above(folder: &Project, payload: &Payload, line: &Script) -> Result<Reply> {
    let mut roots = BTreeSet::new();
    for argument in line.arguments().take(64) {
        let path = native(argument);
        let relative = path.strip_prefix(&folder.root).unwrap_or(&path);
        if let Some(Component::Normal(name)) =
            relative.components().find(|part| *part != Component::CurDir)
        {
            roots.insert(folder.root.join(name));
        }
    }
    let mut reply = Reply::default();
    for root in &roots {
        reply = reply.and(in_project(folder, payload, root, |call| record_command(call, line))?);
    }
    Ok(reply)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::{Value, json};

    use super::*;
    use crate::model::Host;

    #[rstest]
    #[case(json!({ "hook_event_name": "UserPromptSubmit" }), Some(Happening::Prompted))]
    #[case(json!({ "hook_event_name": "SessionEnd" }), Some(Happening::SessionEnded))]
    #[case(json!({ "hook_event_name": "Stop" }), Some(Happening::TurnEnded))]
    #[case(json!({ "hook_event_name": "StopFailure" }), Some(Happening::TurnEnded))]
    #[case(json!({ "tool_name": "Bash", "tool_input": { "command": "ls" } }), Some(Happening::CommandRun("ls")))]
    #[case(json!({ "tool_name": "ExitPlanMode", "tool_response": { "filePath": "p" } }), Some(Happening::PlanApproved("p".into())))]
    #[case(json!({ "tool_name": "Edit", "tool_input": { "file_path": "a" } }), Some(Happening::FilesEdited(vec!["a".into()])))]
    #[case(json!({ "tool_name": "Edit", "tool_input": { "file_path": "a" }, "error": "no match" }), None)]
    #[case(json!({ "tool_name": "Read", "tool_input": { "file_path": "a" } }), None)]
    fn what_is_worth_recording(#[case] sent: Value, #[case] expected: Option<Happening>) {
        let sent = sent.to_string();
        let payload = Payload::read(sent.as_bytes(), Host::Claude, |_| None).unwrap();
        assert_eq!(happening(&payload), expected);
    }
}
