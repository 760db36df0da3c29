//! A session that starts in a folder of repositories, and not in one of them.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::session_start::record_start;
use super::{Call, Reply};
use crate::host::{Payload, Start};
use crate::model::Result;
use crate::ops::briefing::{self, Child};
use crate::session::state::{ABOVE_REPOSITORIES, INHERITANCE};
use crate::session::{self, Memory};
use crate::{Project, disk, process};

/// Each costs a `git status`, so only those in which git was last at work are looked at.
const MAX_CHILDREN: usize = 16;

pub(super) fn start(folder: &Project, payload: &Payload) -> Result<Reply> {
    let is_fresh = matches!(payload.start(), Start::New | Start::Cleared);
    if !is_fresh || !folder.config.enabled {
        return Ok(Reply::default());
    }
    let visits = process::on_threads(&repositories_in(folder), |root| visit(folder, root, payload));
    let visits = visits.into_iter().collect::<Result<Vec<_>>>()?;
    // A prompt that is typed here may be about any of them, so each has a say.
    let keeps_prompts = !visits.is_empty() && visits.iter().all(|visit| visit.keeps_prompts);
    let children: Vec<_> = visits.into_iter().filter_map(|visit| visit.child).collect();
    if children.is_empty() && !keeps_prompts {
        return Ok(Reply::default());
    }
    let briefing = briefing::of_children(folder, &children);
    if keeps_prompts && let Some(id) = &folder.env.session {
        let memory = Memory::of_session(folder, id)?;
        memory.claim(ABOVE_REPOSITORIES)?;
        memory.set(INHERITANCE, &briefing.inheritance.clone().unwrap_or_default())?;
    }
    Ok(briefing.into())
}

#[derive(Default)]
struct Visit {
    child: Option<Child>,
    keeps_prompts: bool,
}

fn repositories_in(folder: &Project) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in disk::entries(&folder.root) {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && let Ok(git_dir) = entry.path().join(".git").metadata() {
            found.push((Reverse(git_dir.modified().ok()), entry.path()));
        }
    }
    found.sort();
    found.into_iter().take(MAX_CHILDREN).map(|(_, root)| root).collect()
}

fn visit(folder: &Project, root: &std::path::Path, payload: &Payload) -> Result<Visit> {
    let project = folder.at(root)?;
    let Some(call) = Call::new(&project, payload)? else { return Ok(Visit::default()) };
    session::check_in(&project)?;
    // A command may yet change files there, and only a baseline tells which.
    record_start(&call)?;
    let (child, inheritance) = Child::of(&project);
    call.memory.set(INHERITANCE, &inheritance)?;
    let keeps_prompts = project.config.keep_prompts
        && project.config.keeps_replies() == folder.config.keeps_replies();
    Ok(Visit { child, keeps_prompts })
}
