//! The files that the running session has worked on since it last saved, and those that it has not.

use super::authorship::Whose;
use super::state::BASELINE;
use super::{Baseline, Hold, JournalRecord, LineOfWork, PastSession, StateDir};
use crate::context::Context;
use crate::model::{RepoPath, Result};

/// For whoever has no session id, that is all that is uncommitted.
pub fn touched(context: &Context) -> Result<Vec<RepoPath>> {
    let Some(repo) = &context.repo else { return Ok(Vec::new()) };
    let dirty = repo.status()?.changes.keys();
    let Some(id) = &context.env.session else { return Ok(dirty.cloned().collect()) };
    let saved_at = Hold::last_save(context);
    let sessions = PastSession::all(context);
    let (own, others): (Vec<_>, Vec<_>) = sessions.iter().partition(|it| it.id == *id);
    let records = own.iter().flat_map(|session| &session.records);
    let mut paths = JournalRecord::files_in(repo, records.filter(|it| Some(it.at) > saved_at))?;

    let mut start =
        StateDir::of_session(context, id).ok().and_then(|state_dir| state_dir.get(BASELINE));
    if saved_at.is_some() {
        start = Baseline::of_last_save(context).or(start);
    }
    let Some(start) = start else {
        paths.extend(dirty.cloned());
        return Ok(paths);
    };
    // Git cannot say which of two sessions changed a file, so then the journal is preferred.
    let had_company = others.iter().any(|session| session.last_active > start.taken_at);
    if paths.is_empty() || !had_company {
        let is_its_own = |path: &&RepoPath| {
            start.lacks(repo, path)
                && Whose::of(repo, path, id, Some(&start), &sessions) != Whose::EditedByAnother
        };
        paths.extend(dirty.filter(is_its_own).cloned());
    }
    Ok(paths)
}

/// The uncommitted files that are known not to be the running session's work, nor its line's.
pub fn left_alone(context: &Context) -> Result<Vec<RepoPath>> {
    let (Some(repo), Some(id)) = (&context.repo, &context.env.session) else {
        return Ok(Vec::new());
    };
    let Some(start) = StateDir::of_session(context, id)?.get(BASELINE) else {
        return Ok(Vec::new());
    };
    let sessions = PastSession::all(context);
    let mut paths: Vec<_> = repo.status()?.changes.keys().cloned().collect();
    paths.retain(|path| Whose::of(repo, path, id, Some(&start), &sessions).is_someone_elses());
    if !paths.is_empty()
        && let Some(line) = LineOfWork::running(context)
    {
        paths.retain(|path| !line.files.contains(path));
    }
    Ok(paths)
}
