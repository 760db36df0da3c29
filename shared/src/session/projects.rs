//! The list of the projects that this machine has seen, as one small file for each.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use super::StateDir;
use super::state::{self, MACHINE, ROOT, Root};
use crate::context::Context;
use crate::disk;
use crate::environment::Environment;
use crate::model::{Error, Result};

fn list(env: &Environment) -> Result<StateDir> {
    Ok(StateDir { folder: env.state_folder()?.join("projects-v1") })
}

/// The root that a worktree's folder of sessions is for, if it is on the list and still exists.
pub(super) fn root_of(env: &Environment, key: &str) -> Option<PathBuf> {
    let Root { root } = list(env).ok()?.get(&state::one_of_many(key.into()))?;
    root.exists().then_some(root)
}

/// The roots on the list, and a warning for each entry that is damaged. Those entries, and the
/// ones whose folder has gone, are dropped.
pub fn known_projects(env: &Environment) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let list = list(env)?;
    if list.folder.exists() {
        fs::read_dir(&list.folder).map_err(Error::io("read", &list.folder))?;
    }
    let mut roots = Vec::new();
    let mut warnings = Vec::new();
    for file in disk::entries(&list.folder) {
        match list.get::<Root>(&state::one_of_many(file.file_name().to_string_lossy().into())) {
            Some(Root { root }) if root.is_dir() => {
                roots.push(root);
                continue;
            }
            Some(_) => {}
            None => warnings.push(format!(
                "dropped the damaged entry {}; its project is listed again after its next session",
                file.path().display()
            )),
        }
        fs::remove_file(file.path()).map_err(Error::io("delete", &file.path()))?;
    }
    // A repository's own folder comes before its linked worktrees.
    roots.sort_by_cached_key(|root| (root.join(".git").is_file(), root.clone()));
    roots.dedup();
    Ok((roots, warnings))
}

/// A random name for this machine, made on first use. `None` if it cannot be kept.
pub fn machine(env: &Environment) -> Option<String> {
    let state = StateDir { folder: env.state_folder().ok()? };
    if let Some(name) = state.get(MACHINE) {
        return Some(name);
    }
    let name = format!("{:08x}", RandomState::new().hash_one(()) as u32);
    state.set(MACHINE, &name).ok()?;
    Some(name)
}

/// Puts the project on the list, and fetches its sessions if its folder has been renamed.
pub fn check_in(context: &Context) -> Result<()> {
    let key = Environment::key_of(&context.root);
    if root_of(&context.env, &key).is_none() && context.root.to_str().is_some() {
        list(&context.env)?.set(&state::one_of_many(key), &Root { root: context.root.clone() })?;
    }
    let Some(repo) = &context.repo else { return Ok(()) };
    // Sessions are filed by the project's path, so the git directory remembers what that was.
    let marker = StateDir { folder: repo.git_dir().join("handoff") };
    let former = marker.get(ROOT).map(|entry| entry.root);
    if former.as_ref() == Some(&context.root) {
        return Ok(());
    }
    // If the old folder is still there, this is a copy, and the sessions are the original's.
    if let Some(former) = former.filter(|former| !former.join(".git").exists()) {
        move_sessions(&context.env, &former, &context.root)?;
    }
    // A git directory that cannot be written costs only this convenience.
    let _ = marker.set(ROOT, &Root { root: context.root.clone() });
    Ok(())
}

fn move_sessions(env: &Environment, from: &Path, to: &Path) -> Result<()> {
    let target = env.sessions_folder(to)?;
    disk::create_private_folder(&target)?;
    for entry in disk::entries(&env.sessions_folder(from)?) {
        let moved = target.join(entry.file_name());
        if !moved.exists() {
            fs::rename(entry.path(), &moved).map_err(Error::io("move", &entry.path()))?;
        }
    }
    Ok(())
}
