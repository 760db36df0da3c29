//! Deletes the sessions that have expired.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::past_session::Session;
use super::rules::History;
use crate::context::Context;
use crate::disk;
use crate::model::{Result, SessionId};
use crate::session::{SessionDir, StateDir, WorktreeState};

const DAY: Duration = Duration::from_secs(86_400);
const KEPT_DAYS: u32 = 30;
const PRUNED: &str = "pruned";

/// Looks at every project, once a day.
pub fn prune(context: &Context) -> Result<()> {
    let all = StateDir { folder: context.env.all_sessions_folder()? };
    if disk::age(&all.folder.join(PRUNED)).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    all.touch(PRUNED)?;
    for project in all.folders()? {
        let mut expired = SessionDir::all_in(&project, "")?;
        expired.retain(|dir| disk::entries(&dir.files.folder).all(|file| is_old(&file.path())));
        if !expired.is_empty() {
            // If git cannot say, it is asked again tomorrow.
            let Ok(needed) = with_uncommitted_work(context, &project) else { continue };
            for dir in expired.iter().filter(|dir| !needed.contains(&dir.id)) {
                let _ = fs::remove_dir_all(&dir.files.folder);
            }
        }
        if project.folders()?.is_empty()
            && disk::entries(&project.folder).all(|file| is_old(&file.path()))
        {
            let _ = fs::remove_dir_all(&project.folder);
        }
    }
    Ok(())
}

/// The sessions of those tasks whose work is still uncommitted, in any worktree of theirs that is still there.
fn with_uncommitted_work(context: &Context, project: &StateDir) -> Result<Vec<SessionId>> {
    let mut needed = Vec::new();
    for root in WorktreeState::roots_in(project)?.iter().filter(|root| root.join(".git").exists()) {
        let there = context.at(root)?;
        if StateDir::of_the_project(&there)?.folder != project.folder {
            continue;
        }
        let sessions = Session::nearby(&there);
        if sessions.iter().any(|it| {
            it.bookmarks.owes_a_look || it.files.values().any(|left| left.cleaned.is_none())
        }) {
            there.check_git()?;
            let tasks = History::new(&there, sessions)
                .tasks
                .into_iter()
                .filter(|task| !task.uncommitted.is_empty());
            needed.extend(tasks.flat_map(|task| task.sessions).map(|session| session.id));
        }
    }
    Ok(needed)
}

fn is_old(path: &Path) -> bool {
    disk::age(path).is_some_and(|age| age > DAY * KEPT_DAYS)
}
