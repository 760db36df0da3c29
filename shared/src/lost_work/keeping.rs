//! When work is kept, and for which note.

use std::time::SystemTime;

use crate::keep;
use crate::keep::{Cause, NoteMark, Occasion, Taking};
use crate::model::{Error, RepoPath, Result};
use crate::project::Project;
use crate::session::state::{KEEP_OWED_NAME, Owed};
use crate::session::{self, Authorship, Memory};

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
pub fn with_cause<T>(project: &Project, work: impl FnOnce(Cause) -> T) -> T {
    let authorship = Authorship::of(project);
    work(Cause {
        now: project.now(),
        command: None,
        is_meant: &|version| authorship.is_meant(version, None),
        is_known: false,
    })
}

/// Keeps the uncommitted files, unless that is turned off. Returns what it had to leave out.
pub fn keep_work(project: &Project, reason: Reason) -> Result<Vec<String>> {
    let Some(repo) = project.repo.as_ref().filter(|_| project.config.keep) else {
        return Ok(Vec::new());
    };
    let mut turn = None;
    if let (Some(id), Reason::Stop | Reason::BeforeCommand(_) | Reason::Save(_)) =
        (&project.env.session, reason)
    {
        let began = Memory::of_session(project, id).ok().and_then(|memory| memory.turn_began());
        turn = Some((id, began.unwrap_or(SystemTime::UNIX_EPOCH)));
    }
    let authorship = Authorship::of(project);
    let mut taking = Taking {
        occasion: Occasion::Stop,
        note: None,
        before: None,
        author: &|path| authorship.author(path, turn),
        // The order matters only when not all fit, so there is none if the session's files are unknown.
        first: &|| session::touched(project).unwrap_or_default(),
    };
    match reason {
        Reason::Start => taking.occasion = Occasion::Start,
        Reason::Save(note) => (taking.occasion, taking.note) = (Occasion::Save, Some(note.clone())),
        Reason::BeforeCommand(line) => taking.before = Some(line),
        Reason::Stop | Reason::AfterRestore => {}
    }
    with_cause(project, |cause| match reason {
        Reason::AfterRestore => keep::take(repo, &taking, Cause { is_known: true, ..cause }),
        _ => keep::take(repo, &taking, cause),
    })
}

/// Does for a note what its save could not. Hooks run outside the sandbox.
pub fn keep_for_a_sandboxed_save(project: &Project) -> Result<()> {
    let path = project.drafts_folder().join(KEEP_OWED_NAME);
    let (Some(repo), Ok(true)) = (&project.repo, path.symlink_metadata().map(|it| it.is_file()))
    else {
        return Ok(());
    };
    // What a clone came with is not ours to act on or to delete.
    let Some(Ok(Owed { note, name })) =
        project.read(&path)?.map(|json| serde_json::from_str(&json))
    else {
        return Ok(());
    };
    if RepoPath::below(&project.root, &path).map(|it| repo.tracks(&it)).transpose()? != Some(false)
    {
        return Ok(());
    }
    keep_work(project, Reason::Save(&NoteMark { saved_at: note, name }))?;
    std::fs::remove_file(&path).map_err(Error::io("delete", &path))
}
