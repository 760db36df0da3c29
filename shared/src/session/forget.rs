//! Deletes what the hooks have recorded of sessions, on request.

use std::fs;

use super::index::Index;
use super::session_dir::SessionDir;
use super::state_dir::StateDir;
use super::worktree::{IN_THE_DRAFTS, WorktreeState};
use crate::context::Context;
use crate::environment::Environment;
use crate::model::{Error, Result, Track};

/// Deletes the words of a note that the hooks remember: its title, and the name of a track that has
/// gone with it, since that may have been made from the title.
pub fn forget_note(context: &Context, title: &str, track: Option<&Track>) -> Result<()> {
    let forget = |state: &mut WorktreeState| {
        state.last_copy.take_if(|copy| copy.title == title);
        // The records stay, so that their sessions are still known to have had another note in hand.
        let held = state.holds.iter_mut().map(|hold| &mut hold.track);
        for name in held.chain(state.shown.iter_mut().map(|shown| &mut shown.track)) {
            if Some(&*name) == track {
                *name = Track::from_words("forgotten");
            }
        }
    };
    let (project, drafts) =
        (StateDir::of_the_project(context)?, StateDir { folder: context.drafts_folder() });
    for name in super::worktree::files_in(&project)? {
        WorktreeState::update_in(&project, &name, forget)?;
    }
    if drafts.has(IN_THE_DRAFTS) {
        WorktreeState::update_in(&drafts, IN_THE_DRAFTS, forget)?;
    }
    Ok(())
}

/// Of every worktree of this repository, and of any repository that was here before it. Returns how many sessions there were.
pub fn forget_project(context: &Context, dry_run: bool) -> Result<usize> {
    let own = StateDir::of_the_project(context)?;
    for session in SessionDir::all_in(&own, "")?.iter().filter(|_| !dry_run) {
        let above = session.of_its_conversation(context)?.files;
        if above.folder != session.files.folder {
            delete(&above)?;
        }
    }
    let mut number = 0;
    for project in all_projects(&context.env)? {
        if project.folder == own.folder
            || WorktreeState::roots_in(&project)?.contains(&context.root)
        {
            number += forget_sessions(&project, dry_run)?;
        }
    }
    Ok(number)
}

pub fn forget_everywhere(env: &Environment, dry_run: bool) -> Result<usize> {
    all_projects(env)?.iter().map(|project| forget_sessions(project, dry_run)).sum()
}

fn all_projects(env: &Environment) -> Result<Vec<StateDir>> {
    StateDir { folder: env.all_sessions_folder()? }.folders()
}

/// The worktrees' own files stay. Without the record of the last save, saved work would seem unsaved.
fn forget_sessions(project: &StateDir, dry_run: bool) -> Result<usize> {
    let sessions = project.folders()?;
    if !dry_run {
        sessions.iter().try_for_each(delete)?;
        Index::discard(project);
    }
    Ok(sessions.len())
}

fn delete(session: &StateDir) -> Result<()> {
    fs::remove_dir_all(&session.folder).map_err(Error::io("delete", &session.folder))
}
