//! Writes the journal of the repository in which the work happens.

use std::collections::BTreeSet;
use std::path::{Component, PathBuf};

use super::call::{Call, root_around};
use super::own_commits::{has_moved, own_commits};
use super::{moved, record_words};
use crate::format::secrets;
use crate::host::{ShellCall, TurnEnd};
use crate::lost_work::keeping::keep_for_a_sandboxed_save;
use crate::model::Result;
use crate::model::local_path::native;
use crate::model::text::clip;
use crate::session::state::RECORDER;
use crate::session::{Failure, JournalEvent, LastTurn};

pub(super) fn record_turn_end(call: &Call, end: &TurnEnd) -> Result<()> {
    let context = call.context;
    let mut turn = LastTurn { at: context.now(), failure: None, reply: None };
    if end.has_failed {
        call.state_dir.mark_active(context.env.host)?;
        let transcript = call.event.transcript().map(Into::into);
        turn.failure = Some(Failure { is_a_usage_limit: end.is_a_usage_limit, transcript });
    }
    call.state_dir.end_turn(&turn)?;
    if end.has_background_tasks {
        return Ok(());
    }
    call.state_dir.note_what_is_dirty(call.repo()?, context.now())
}

pub(super) fn record_edits(call: &Call, files: &[PathBuf]) -> Result<()> {
    let context = call.context;
    for file in files.iter().map(|file| context.env.cwd.join(file)) {
        let Some(root) = file.parent().and_then(root_around) else { continue };
        // To the project around it, a changed submodule is one changed path.
        if context.repo.is_some() && root != context.root && root.starts_with(&context.root) {
            call.state_dir.mark_active(context.env.host)?;
        }
        call.record_in(&root, |there| match there.context.inside(&file) {
            Some(path) if !path.is_handoff_file() => {
                there.state_dir.append(there.context, vec![JournalEvent::Edit(path.clone())])?;
                moved::after_an_edit(there, &path)
            }
            _ => Ok(()),
        })?;
    }
    Ok(())
}

/// Does for a `handoff` command what the agent's sandbox may have kept it from doing.
pub(super) fn finish_handoff_calls(call: &Call, shell: &ShellCall) -> Result<()> {
    for arguments in shell.script.handoff_calls() {
        match arguments {
            ["resume", ..] => record_words::record_resume(call)?,
            _ => keep_for_a_sandboxed_save(call.context)?,
        }
    }
    Ok(())
}

/// Run in a folder of repositories, a command is taken to be work in each that it names.
pub(super) fn record_command(call: &Call, shell: &ShellCall) -> Result<()> {
    let folder = &call.context.root;
    if call.context.repo.is_some() {
        return record_commits(call, shell);
    }
    let mut roots = BTreeSet::new();
    for path in shell.script.arguments().take(64).map(native) {
        let mut parts = path.strip_prefix(folder).unwrap_or(&path).components();
        if let Some(Component::Normal(name)) = parts.find(|part| *part != Component::CurDir) {
            roots.insert(folder.join(name));
        }
    }
    roots.iter().try_for_each(|root| call.record_in(root, |there| record_commits(there, shell)))
}

fn record_commits(call: &Call, shell: &ShellCall) -> Result<()> {
    if shell.script.may_change_files() {
        call.state_dir.mark_active(call.context.env.host)?;
    }
    let has_moved = has_moved(call, shell, RECORDER)?;
    let followed = moved::after_a_command(call, shell, has_moved);
    if !has_moved {
        return followed;
    }
    let commits = own_commits(call, shell, RECORDER)?;
    let mut events = Vec::new();
    for commit in commits.iter().filter(|commit| !commit.only_saves_a_note()) {
        let subject = clip(&secrets::mask(commit.subject()), 120);
        events.push(JournalEvent::Commit { id: commit.id.clone(), subject });
    }
    call.state_dir.append(call.context, events)?;
    followed?;
    moved::after_commits(call, &commits)
}
