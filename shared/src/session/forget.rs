//! Deletes what the hooks have recorded of sessions, on request.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::state::{self, LAST_COPY};
use super::{Exchange, StateDir, projects};
use crate::context::Context;
use crate::disk;
use crate::environment::Environment;
use crate::git::Repo;
use crate::model::{Error, Result, Track};

/// The state folders of this repository's worktrees, this one's first.
fn own_worktrees(context: &Context) -> Result<Vec<PathBuf>> {
    let mut worktrees = vec![StateDir::of_worktree(context)?.folder];
    if let Some(repo) = &context.repo {
        for worktree in all_worktrees(&context.env)? {
            let key = worktree.file_name().unwrap_or_default().to_string_lossy();
            let other =
                projects::root_of(&context.env, &key).and_then(|it| Repo::discover(&it, None));
            if other.is_some_and(|it| it.root != repo.root && it.common_dir() == repo.common_dir())
            {
                worktrees.push(worktree);
            }
        }
    }
    Ok(worktrees)
}

/// Deletes the words of a note that the hooks remember: its title, and the name of a track that has
/// gone with it, since that may have been made from the title.
pub fn forget_note(context: &Context, title: &str, track: Option<&Track>) -> Result<()> {
    for folder in own_worktrees(context)?.into_iter().chain([context.drafts_folder()]) {
        let state_dir = StateDir { folder };
        if state_dir.get(LAST_COPY).is_some_and(|copy| copy.title == title) {
            state_dir.release(LAST_COPY);
        }
        let Some(track) = track else { continue };
        for name in disk::names(&state_dir.folder)? {
            let file = state::one_of_many::<Vec<Value>>(name);
            let Some(mut records) = state_dir.get(&file) else { continue };
            let before = records.clone();
            // The record stays, so that its session is still known to have had another note in hand.
            for record in records.iter_mut().filter(|record| record["track"] == track.as_str()) {
                record["track"] = "forgotten".into();
            }
            if records != before {
                state_dir.set(&file, &records)?;
            }
        }
    }
    Ok(())
}

/// Of every worktree of this project's repository. Returns how many sessions there were.
pub fn forget_project(context: &Context, dry_run: bool) -> Result<usize> {
    let worktrees = own_worktrees(context)?;
    // A session that began in the folder above has its words there.
    for session in folders_in(&worktrees[0])? {
        if let Some(Ok(id)) = session.file_name().and_then(|name| name.to_str()).map(str::parse) {
            let exchange = Exchange::locate(context, &id)?;
            if exchange.exists() && !dry_run {
                exchange.delete()?;
            }
        }
    }
    forget(&worktrees, dry_run)
}

pub fn forget_everywhere(env: &Environment, dry_run: bool) -> Result<usize> {
    forget(&all_worktrees(env)?, dry_run)
}

fn all_worktrees(env: &Environment) -> Result<Vec<PathBuf>> {
    folders_in(&env.all_sessions_folder()?)
}

fn folders_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = disk::list(folder)?.into_iter().map(|entry| entry.path());
    Ok(paths.filter(|path| path.is_dir()).collect())
}

/// A worktree's own files stay. Without the record of its last save, saved work would seem unsaved.
fn forget(worktrees: &[PathBuf], dry_run: bool) -> Result<usize> {
    let mut number = 0;
    for worktree in worktrees {
        for session in folders_in(worktree)? {
            if !dry_run {
                fs::remove_dir_all(&session).map_err(Error::io("delete", &session))?;
            }
            number += 1;
        }
    }
    Ok(number)
}
