//! The list of the projects that this machine has seen, as one small file for each.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::StateDir;
use crate::context::Context;
use crate::disk;
use crate::environment::Environment;
use crate::model::{Error, Result};

const MACHINE: &str = "machine.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Root {
    pub root: PathBuf,
}

fn list(env: &Environment) -> Result<StateDir> {
    Ok(StateDir { folder: env.state_folder()?.join("projects-v1") })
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
        match list.get::<Root>(&file.file_name().to_string_lossy()) {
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

/// Puts the project on the list.
pub fn check_in(context: &Context) -> Result<()> {
    let (list, key) = (list(&context.env)?, Environment::key_of(&context.root));
    if list.get::<Root>(&key).is_none() && context.root.to_str().is_some() {
        list.set(&key, &Root { root: context.root.clone() })?;
    }
    Ok(())
}
