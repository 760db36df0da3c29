//! Writes the journal of the repository in which the work happens.

use std::collections::BTreeSet;
use std::path::{Component, PathBuf};

use super::call::{Call, root_around};
use super::own_commits::own_commits;
use super::{moved, record_words};
use crate::format::secrets;
use crate::history::look;
use crate::history::look::Since;
use crate::host::ShellCall;
use crate::lost_work::keeping::keep_for_a_sandboxed_save;
use crate::model::Result;
use crate::model::local_path::native;
use crate::model::text::clip;
use crate::session::{Effect, JournalEvent, marks};

/// A command may have gone on writing after its call, or have ended with no hook.
pub(super) fn look_at_a_turns_end(call: &Call) -> Result<()> {
    if call.dir.bookmarks().owes_a_look || call.dir.open_command(Effect::Writes).is_some() {
        look::take(call.context, &call.dir, Since::Writing)?;
        call.dir.update_bookmarks(|it| it.owes_a_look = false)?;
    }
    Ok(())
}

/// What the user has changed since the last turn is not the session's work.
pub(super) fn look_at_a_prompt(call: &Call, _: &str) -> Result<()> {
    look::take(call.context, &call.dir, Since::Idle)?;
    call.dir.update_bookmarks(|it| it.owes_a_look = false)
}

/// Where keeping has done without a whole status, as it is slow or turned off, so does this until the turn ends.
fn look_after_a_call(call: &Call, since: Since) -> Result<()> {
    if since == Since::Writing {
        call.dir.update_bookmarks(|it| {
            (it.last_command, it.owes_a_look) = (Some(call.context.now()), true)
        })?;
        call.list()?;
    }
    match call.repo()?.status_took() {
        Some(_) => look::take(call.context, &call.dir, since),
        None => Ok(()),
    }
}

pub(super) fn record_another_writer(call: &Call) -> Result<()> {
    moved::follow_own_move(call).and(look_after_a_call(call, Since::Writing))
}

pub(super) fn record_edits(call: &Call, files: &[PathBuf]) -> Result<()> {
    let context = call.context;
    for file in files.iter().map(|file| context.env.cwd.join(file)) {
        let Some(root) = file.parent().and_then(root_around) else { continue };
        // To the project around it, a changed submodule is one changed path.
        if context.repo.is_some() && root != context.root && root.starts_with(&context.root) {
            look_after_a_call(call, Since::Writing)?;
        }
        call.record_in(&root, |there| match there.context.inside(&file) {
            Some(path) if !path.is_handoff_file() => {
                there.journal([JournalEvent::Edit(path.clone())])?;
                if !there.dir.files.claim(&marks::once_for("edited", path.as_str()))? {
                    return Ok(());
                }
                there.list()?;
                moved::after_a_first_edit(there, &path)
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
            ["resume", options @ ..] => record_words::record_resume(call, options)?,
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
    let followed = moved::after_a_command(call, shell);
    let commits = own_commits(call, shell, |it| &mut it.recorder)?;
    let of_work = commits.iter().filter(|commit| !commit.only_saves_a_note());
    call.journal(of_work.map(|commit| JournalEvent::Commit {
        id: commit.id.clone(),
        subject: clip(&secrets::mask(commit.subject()), 120),
    }))?;
    if !commits.is_empty() {
        call.list()?;
    }
    moved::after_commits(call, &commits)?;
    if !shell.script.only_reads() {
        look_after_a_call(
            call,
            if shell.script.may_change_files() { Since::Writing } else { Since::Bookkeeping },
        )?;
    }
    followed
}
