//! When work is kept, and for which note.

use std::time::SystemTime;

use crate::context::Context;
use crate::keep;
use crate::keep::{Cause, KeepRequest, NoteMark, Occasion};
use crate::model::{Error, RepoPath, Result};
use crate::session::state::{KEEP_OWED_NAME, Owed};
use crate::session::{self, Authorship, StateDir};

/// Why a keep is made.
#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// A session or a turn begins, so what has changed is not the agent's.
    Start,
    Stop,
    BeforeCommand(&'a str),
    Save(&'a NoteMark),
    /// What `restore` has just written over is known to be gone.
    AfterRestore,
}

/// Does `work` with what is known of why work may have gone, when no command has just run.
pub fn with_cause<T>(context: &Context, work: impl FnOnce(Cause) -> T) -> T {
    let authorship = Authorship::new(context);
    work(Cause {
        now: context.now(),
        command: None,
        is_meant: &|version| authorship.is_meant(version, None),
        is_known: false,
    })
}

/// Keeps the uncommitted files, unless that is turned off. Returns what it had to leave out.
pub fn keep_work(context: &Context, reason: Reason) -> Result<Vec<String>> {
    let Some(repo) = context.repo.as_ref().filter(|_| context.config.keep) else {
        return Ok(Vec::new());
    };
    let mut turn = None;
    if let (Some(id), Reason::Stop | Reason::BeforeCommand(_) | Reason::Save(_)) =
        (&context.env.session, reason)
    {
        let began =
            StateDir::of_session(context, id).ok().and_then(|state_dir| state_dir.turn_began());
        turn = Some((id, began.unwrap_or(SystemTime::UNIX_EPOCH)));
    }
    let authorship = Authorship::new(context);
    let mut request = KeepRequest {
        occasion: Occasion::Stop,
        note: None,
        before: None,
        author: &|path| authorship.author(path, turn),
        // The order matters only when not all fit, so there is none if the session's files are unknown.
        first: &|| session::touched(context).unwrap_or_default(),
    };
    match reason {
        Reason::Start => request.occasion = Occasion::Start,
        Reason::Save(note) => {
            (request.occasion, request.note) = (Occasion::Save, Some(note.clone()))
        }
        Reason::BeforeCommand(line) => request.before = Some(line),
        Reason::Stop | Reason::AfterRestore => {}
    }
    with_cause(context, |cause| match reason {
        Reason::AfterRestore => keep::take(repo, &request, Cause { is_known: true, ..cause }),
        _ => keep::take(repo, &request, cause),
    })
}

/// Does for a note what its save could not. Hooks run outside the sandbox.
pub fn keep_for_a_sandboxed_save(context: &Context) -> Result<()> {
    let path = context.drafts_folder().join(KEEP_OWED_NAME);
    let (Some(repo), Ok(true)) = (&context.repo, path.symlink_metadata().map(|it| it.is_file()))
    else {
        return Ok(());
    };
    // What a clone came with is not ours to act on or to delete.
    let Some(Ok(Owed { note, name })) =
        context.read(&path)?.map(|json| serde_json::from_str(&json))
    else {
        return Ok(());
    };
    if RepoPath::below(&context.root, &path).map(|it| repo.tracks(&it)).transpose()? != Some(false)
    {
        return Ok(());
    }
    keep_work(context, Reason::Save(&NoteMark { saved_at: note, name }))?;
    std::fs::remove_file(&path).map_err(Error::io("delete", &path))
}
