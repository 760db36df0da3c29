//! Files that sessions left uncommitted and with no note. Git is believed about which those are,
//! because an agent edits with `sed` and with scripts as readily as with its own tools.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Baseline, Memory, Participant, PastSession};
use crate::Project;
use crate::git::Repo;
use crate::model::{RepoPath, Result, SessionId, Time};

/// How many of the latest sessions' baselines are compared with the work tree.
const SESSIONS: usize = 10;
const AT_THE_STOP: &str = "dirty-at-stop.json";
const MAX_PATHS_AT_A_STOP: usize = 1000;

/// What was uncommitted when a session finished a turn. A file that changes afterwards is not its work.
#[derive(Serialize, Deserialize)]
struct AtTheStop {
    at: Time,
    dirty: BTreeSet<RepoPath>,
}

impl Memory {
    /// If git cannot say, an earlier stop's list stays, and is known by its time to be out of date.
    pub fn note_what_is_dirty(&self, repo: &Repo, at: Time) -> Result<()> {
        if self.has_worked()
            && let Ok(status) = repo.status()
            && status.changes.len() <= MAX_PATHS_AT_A_STOP
        {
            let dirty = status.changes.keys().cloned().collect();
            self.set(AT_THE_STOP, &AtTheStop { at, dirty })?;
        }
        Ok(())
    }
}

/// Each such file of these sessions, with the one that changed it last. The latest session is last.
pub(super) fn owners(
    project: &Project,
    sessions: &[Participant],
    save: Option<&Baseline>,
) -> BTreeMap<RepoPath, SessionId> {
    let Some(repo) = &project.repo else { return BTreeMap::new() };
    let workers: Vec<_> = sessions.iter().rev().filter(|session| session.work.is_some()).collect();
    // However much other work has come since, what was unsaved at one start is looked for at the next.
    let inheritances = workers.iter().take(SESSIONS).filter_map(|it| it.inheritance.as_ref());
    let inherited: BTreeSet<_> =
        inheritances.flat_map(|inheritance| inheritance.sessions_with_unsaved_files()).collect();

    let mut claims = Vec::new();
    for (index, session) in workers.iter().enumerate() {
        if let Some(work) = &session.work
            && (index < SESSIONS || inherited.contains(&session.id))
        {
            let files = left_by(repo, work, session.last_active, save);
            claims.extend(files.into_iter().map(|(path, time)| (time, path, &session.id)));
        }
    }
    claims.sort();
    claims.into_iter().map(|(_, path, id)| (path, id.clone())).collect()
}

/// The other sessions' unsaved files that a note saved now, about `relevant`, says nothing of.
pub(super) fn beside(project: &Project, relevant: &[RepoPath]) -> BTreeSet<RepoPath> {
    let (Some(repo), Some(id)) = (&project.repo, &project.env.session) else {
        return BTreeSet::new();
    };
    let (own, others): (Vec<_>, Vec<_>) =
        Participant::all(project).into_iter().partition(|session| session.id == *id);
    let save = Baseline::of_last_save(project);
    let start = Memory::of_session(project, id).ok().and_then(|memory| memory.baseline());
    let mut files: BTreeSet<_> = owners(project, &others, save.as_ref()).into_keys().collect();
    files.retain(|path| {
        let is_named = relevant.iter().any(|named| path.is_at_or_under(named));
        let is_theirs = start.as_ref().is_some_and(|start| start.had(repo, path))
            || others.iter().flat_map(Participant::edited).any(|edited| edited == path);
        is_theirs && !is_named && !own.iter().flat_map(Participant::edited).any(|it| it == path)
    });
    files
}

/// Each file that may be this session's, with a time by which to choose among several sessions. An
/// edit tool shows that it is. Otherwise all that is known is that it changed after the session began.
fn left_by(
    repo: &Repo,
    session: &PastSession,
    last_heard_of: Time,
    save: Option<&Baseline>,
) -> Vec<(RepoPath, Time)> {
    let is_after_the_save = save.is_none_or(|save| session.last_active > save.taken_at);
    if !is_after_the_save && save.is_some_and(|save| save.left_out.is_empty()) {
        return Vec::new();
    }
    let edited: BTreeSet<_> = session.edited().map(|(_, path)| path).collect();
    // If git cannot say what is uncommitted, the journal is all there is to go by.
    let mut dirty: Vec<_> = match repo.status() {
        Ok(status) => status.changes.keys().collect(),
        Err(_) => edited.iter().copied().collect(),
    };
    if let Some(stop) = session.memory.get::<AtTheStop>(AT_THE_STOP)
        && stop.at >= last_heard_of
    {
        dirty.retain(|path| stop.dirty.contains(*path));
    }
    dirty.retain(|path| {
        save.is_none_or(|save| {
            save.left_out.contains(*path) || (is_after_the_save && !save.had(repo, path))
        })
    });
    let start = session.memory.baseline();
    let mut files = Vec::new();
    for path in dirty {
        if edited.contains(path) {
            files.push((path.clone(), session.last_active));
        } else if let Some(start) = start.as_ref().filter(|start| start.lacks(repo, path)) {
            files.push((path.clone(), start.taken_at));
        }
    }
    files
}
