//! Files that sessions left uncommitted and with no note. Git is believed about which those are,
//! because an agent edits with `sed` and with scripts as readily as with its own tools.

use std::collections::{BTreeMap, BTreeSet};

use super::authorship::Whose;
use super::state::{AT_THE_STOP, BASELINE};
use super::{Baseline, PastSession, Session, StateDir};
use crate::context::Context;
use crate::git::Repo;
use crate::model::{RepoPath, SessionId, Time};

/// How many of the latest sessions' baselines are compared with the work tree.
const SESSIONS: usize = 10;

/// Each such file of these sessions, with the one that changed it last. The latest session is last.
pub(super) fn owners(
    context: &Context,
    sessions: &[Session],
    save: Option<&Baseline>,
) -> BTreeMap<RepoPath, SessionId> {
    let Some(repo) = &context.repo else { return BTreeMap::new() };
    let workers: Vec<_> = sessions.iter().rev().filter(|session| session.work.is_some()).collect();
    // However much other work has come since, what was unsaved at one start is looked for at the next.
    let inheritances = workers.iter().take(SESSIONS).filter_map(|it| it.inheritance.as_ref());
    let inherited: BTreeSet<_> =
        inheritances.flat_map(|inheritance| inheritance.sessions_with_unsaved_files()).collect();

    let mut claims = Vec::new();
    // What later sessions found and left, and what the last save did.
    let mut later = Vec::from_iter(save.cloned());
    for (index, session) in workers.iter().enumerate() {
        if let Some(work) = &session.work
            && (index < SESSIONS || inherited.contains(&session.id))
        {
            let [start, stop] = [work.state_dir.get(BASELINE), work.state_dir.get(AT_THE_STOP)];
            let stop = stop.filter(|stop| stop.taken_at >= session.last_active);
            let mut files = changed_by(repo, work, start.as_ref());
            files.retain(|(path, _)| match &stop {
                Some(stop) => is_still_its_work(repo, path, stop, work.last_active, save, &later),
                None => save.is_none_or(|save| is_uncovered(repo, path, work.last_active, save)),
            });
            later.extend(start.into_iter().chain(stop));
            claims.extend(files.into_iter().map(|(path, time)| (time, path, &session.id)));
        }
    }
    claims.sort();
    claims.into_iter().map(|(_, path, id)| (path, id.clone())).collect()
}

/// The other sessions' unsaved files that a note saved now, about `relevant`, says nothing of.
pub(super) fn beside(context: &Context, relevant: &[RepoPath]) -> BTreeSet<RepoPath> {
    let (Some(repo), Some(id)) = (&context.repo, &context.env.session) else {
        return BTreeSet::new();
    };
    let mut others = Session::all(context);
    others.retain(|session| session.id != *id);
    let sessions = PastSession::all(context);
    let save = Baseline::of_last_save(context);
    let start =
        StateDir::of_session(context, id).ok().and_then(|state_dir| state_dir.get(BASELINE));
    let mut files: BTreeSet<_> = owners(context, &others, save.as_ref()).into_keys().collect();
    files.retain(|path| {
        let is_named = relevant.iter().any(|named| path.is_at_or_under(named));
        !is_named && Whose::of(repo, path, id, start.as_ref(), &sessions).is_someone_elses()
    });
    files
}

/// Each file that may be this session's, with a time by which to choose among several sessions. An
/// edit tool shows that it is. Otherwise all that is known is that it changed after the session began.
fn changed_by(
    repo: &Repo,
    session: &PastSession,
    start: Option<&Baseline>,
) -> Vec<(RepoPath, Time)> {
    // If git cannot say what is uncommitted, the journal is all there is to go by.
    let dirty: Vec<_> = match repo.status() {
        Ok(status) => status.changes.keys().collect(),
        Err(_) => session.last_edits.keys().collect(),
    };
    let mut files = Vec::new();
    for path in dirty {
        match (Whose::of(repo, path, &session.id, start, std::slice::from_ref(session)), start) {
            (Whose::EditedByIt, _) => files.push((path.clone(), session.last_active)),
            (Whose::ChangedSinceItBegan, Some(start)) => files.push((path.clone(), start.taken_at)),
            _ => {}
        }
    }
    files
}

fn is_uncovered(repo: &Repo, path: &RepoPath, worked_until: Time, save: &Baseline) -> bool {
    save.left_out.contains(path) || (worked_until > save.taken_at && !save.had(repo, path))
}

/// For a session that finished its last turn. A file that has been clean since, and is not as the
/// session left it, is someone else's work. One that is as it left it was only stashed.
fn is_still_its_work(
    repo: &Repo,
    path: &RepoPath,
    stop: &Baseline,
    worked_until: Time,
    save: Option<&Baseline>,
    later: &[Baseline],
) -> bool {
    let has_been_clean = stop.has_been_committed(repo, path)
        || later.iter().any(|seen| seen.taken_at > stop.taken_at && seen.was_clean(path));
    let is_in_no_note = save
        .is_none_or(|save| save.was_clean(path) || is_uncovered(repo, path, worked_until, save));
    !stop.was_clean(path) && (!has_been_clean || stop.had(repo, path)) && is_in_no_note
}
