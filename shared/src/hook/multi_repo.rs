//! A session that starts in a folder of repositories, and not in one of them.

use std::cmp::Reverse;
use std::path::PathBuf;

use super::baseline::record_start;
use super::call::Call;
use super::reply::Reply;
use crate::briefing::{self, Child};
use crate::context::Context;
use crate::host::{SessionStart, StartKind};
use crate::model::Result;
use crate::session::marks;
use crate::{disk, process, watchdog};

/// Each costs a `git status`, so only those in which git was last at work are looked at.
const MAX_CHILDREN: usize = 16;

pub(super) fn start(call: &Call, start: &SessionStart) -> Result<()> {
    let folder = call.context;
    let is_fresh = matches!(start.kind, StartKind::New | StartKind::Cleared);
    if folder.repo.is_some() || !is_fresh || !folder.config.enabled {
        return Ok(());
    }
    watchdog::wake();
    let visits = process::on_threads(&repositories_in(folder), |root| {
        call.within(root, |there| visit(folder, there))
    });
    let visits = visits.into_iter().collect::<Result<Vec<_>>>()?;
    // A prompt that is typed here may be about any of them, so each has a say.
    let keeps_prompts = !visits.is_empty() && visits.iter().all(|visit| visit.keeps_prompts);
    let children: Vec<_> = visits.into_iter().filter_map(|visit| visit.child).collect();
    if children.is_empty() && !keeps_prompts {
        return Ok(());
    }
    let briefing = briefing::of_children(folder, &children);
    Reply::of_parts(briefing.for_agent, &briefing.for_user).say();
    if keeps_prompts {
        call.dir.files.claim(marks::ABOVE_REPOSITORIES)?;
        call.dir.update(|state| {
            (state.started, state.conversation.briefed_on) = (Some(folder.now()), briefing.lead)
        })?;
    }
    Ok(())
}

#[derive(Default)]
struct Visit {
    child: Option<Child>,
    keeps_prompts: bool,
}

fn repositories_in(folder: &Context) -> Vec<PathBuf> {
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

fn visit(folder: &Context, call: &Call) -> Result<Visit> {
    let context = call.context;

    // A command may yet change files there, and only a baseline tells which.
    record_start(call)?;
    let child = Child::find(context);
    let keeps_prompts = context.config.keep_prompts
        && context.config.keeps_replies() == folder.config.keeps_replies();
    Ok(Visit { child, keeps_prompts })
}
