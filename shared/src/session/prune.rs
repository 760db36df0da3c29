//! Deletes what the hooks no longer need to remember.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::state::{INHERITANCE, PRUNED};
use super::{StateDir, past, projects};
use crate::context::Context;
use crate::disk;
use crate::model::Result;

const DAY: Duration = Duration::from_secs(86_400);
const KEPT_DAYS: u32 = 30;
/// While its folder exists, a worktree keeps this many sessions however old they are, because
/// their work may still be uncommitted.
const ALWAYS_KEPT: usize = 3;

/// Looks at every worktree, once a day.
pub fn prune(context: &Context) -> Result<()> {
    let all = StateDir { folder: context.env.all_sessions_folder()? };
    if disk::age(&all.path(PRUNED)).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    all.set(PRUNED, &())?;
    for worktree in disk::entries(&all.folder) {
        let mut kept = Vec::new();
        if projects::root_of(&context.env, &worktree.file_name().to_string_lossy()).is_some() {
            let workers =
                past::sessions_in(&worktree.path()).filter(|(_, state_dir)| state_dir.has_worked());
            for (_, state_dir) in workers.take(ALWAYS_KEPT) {
                // The request for that work may be in any session of its line.
                if let Some(inheritance) = state_dir.get(INHERITANCE) {
                    let earlier = inheritance.sessions_with_unsaved_files();
                    kept.extend(earlier.map(|id| worktree.path().join(id.as_str())));
                }
                kept.push(state_dir.folder);
            }
        }
        for path in disk::entries(&worktree.path()).map(|entry| entry.path()) {
            // Without the record of the last save, the kept sessions' work would seem unsaved.
            let is_needed = kept.contains(&path) || (!kept.is_empty() && path.is_file());
            if !is_needed && is_old(&path) && disk::entries(&path).all(|file| is_old(&file.path()))
            {
                // What cannot be deleted today is tried again tomorrow.
                let _ =
                    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
            }
        }
        // This fails, as it should, unless the folder is now empty.
        let _ = fs::remove_dir(worktree.path());
    }
    Ok(())
}

fn is_old(path: &Path) -> bool {
    disk::age(path).is_some_and(|age| age > DAY * KEPT_DAYS)
}
