//! Other sessions that are at work in the same folder.
//!
//! Each edit leaves a mark with the commit that HEAD was at. The edit is still uncommitted while
//! the file's committed content is what it was in that commit.

use std::time::SystemTime;

use super::participant::STILL_RUNNING;
use super::short_prompts::is_short;
use super::state::{self, AT_THE_STOP, BASELINE, File, Mark};
use super::{Baseline, Session, StateDir};
use crate::context::Context;
use crate::disk;
use crate::git::Repo;
use crate::model::{Host, ObjectId, RepoPath, Result, SessionId, Time};

/// A session that has uncommitted edits in some files, and may still be running.
pub struct Neighbour {
    pub host: Host,
    pub last_active: Time,
    /// Its latest request that says something, if prompts are kept.
    pub request: Option<String>,
    pub files: Vec<RepoPath>,
}

fn mark_of(path: &RepoPath) -> File<Mark> {
    state::once_for("edited", path.as_str())
}

impl StateDir {
    /// Returns whether this is the session's first edit of the file.
    pub fn mark_edited(&self, repo: &Repo, path: &RepoPath) -> Result<bool> {
        let mark = mark_of(path);
        let is_first = !self.has(&mark);
        // Asking git at every edit would cost too much. The mark is then only too old.
        if !is_first && repo.head_hint().is_none() {
            return Ok(false);
        }
        let head = repo.head()?;
        self.touch(&mark, head.as_ref().map_or("", ObjectId::as_str))?;
        Ok(is_first)
    }

    /// Whether the file has been seen with no uncommitted change after `time`.
    fn saw_it_clean_after(&self, path: &RepoPath, time: SystemTime) -> bool {
        let mut seen = self.get(BASELINE).into_iter().chain(self.get(AT_THE_STOP));
        seen.any(|it| SystemTime::from(it.taken_at) > time && it.was_clean(path))
    }
}

impl Neighbour {
    /// Those whose edits to `files` were uncommitted when HEAD was at `head`, the latest first.
    /// A file is given only once to a session.
    pub fn untold(
        context: &Context,
        repo: &Repo,
        own_id: &SessionId,
        files: &[&RepoPath],
        head: &dyn Fn() -> Result<Option<ObjectId>>,
    ) -> Result<Vec<Self>> {
        let own = StateDir::of_session(context, own_id)?;
        let mut found = Vec::new();
        for (other, state_dir) in running_editors(context, own_id, files)? {
            let saved_at =
                Baseline::of_last_save(context).and_then(|it| it.last_save_of(&other.id));
            let mut theirs = Vec::new();
            for &path in files {
                let Some(edited_at) = state_dir.modified(&mark_of(path)) else { continue };
                // What it did before it saved a note, it has handed on.
                if saved_at.is_none_or(|time| edited_at > time.into())
                    && [&own, &state_dir].iter().all(|it| !it.saw_it_clean_after(path, edited_at))
                    && is_uncommitted(repo, &state_dir, path, head()?)?
                {
                    theirs.push(path.clone());
                }
            }
            let mut requests: Vec<_> = other.requests().collect();
            requests.sort_by_key(|request| !is_short(request));
            let request = requests.last().map(|it| it.to_string());
            found.push(Self {
                host: other.host,
                last_active: other.last_active,
                request,
                files: theirs,
            });
        }
        found.sort_by_key(|neighbour| std::cmp::Reverse(neighbour.last_active));
        for neighbour in &mut found {
            for path in std::mem::take(&mut neighbour.files) {
                if own.claim(&state::once_for("told-of", path.as_str()))? {
                    neighbour.files.push(path);
                }
            }
        }
        found.retain(|neighbour| !neighbour.files.is_empty());
        Ok(found)
    }
}

/// The other sessions that may be running, and have edited any of `files`.
fn running_editors(
    context: &Context,
    own_id: &SessionId,
    files: &[&RepoPath],
) -> Result<Vec<(Session, StateDir)>> {
    let now = context.now();
    let mut found = Vec::new();
    for entry in disk::entries(&StateDir::of_worktree(context)?.folder) {
        let state_dir = StateDir { folder: entry.path() };
        if let Some(Ok(id)) = entry.file_name().to_str().map(str::parse::<SessionId>)
            && id != *own_id
            && state_dir.was_busy_since(now - STILL_RUNNING)
            && files.iter().any(|path| state_dir.has(&mark_of(path)))
            && let Some(other) = Session::read(context, id)
            && other.may_be_running(now)
        {
            found.push((other, state_dir));
        }
    }
    // A terminal that is closed may leave no sign. Whoever is told to go on has taken its place.
    if !found.is_empty()
        && let Some(own) = Session::read(context, own_id.clone())
        && own.was_told_to_go_on()
    {
        found.retain(|(other, _)| other.last_active > own.began());
    }
    Ok(found)
}

fn is_uncommitted(
    repo: &Repo,
    editor: &StateDir,
    path: &RepoPath,
    head: Option<ObjectId>,
) -> Result<bool> {
    let mark = disk::read(&editor.path(&mark_of(path)))?;
    let edited_on = mark.as_deref().and_then(ObjectId::from_git);
    Ok(!repo.changes(edited_on.as_ref(), head.as_ref())?.contains_key(path))
}
