//! The files that the running session has worked on since it last saved, and those that it has not.

use super::{Baseline, Event, Hold, Line, Memory, PastSession};
use crate::Project;
use crate::model::{RepoPath, Result};

/// For whoever has no session id, that is all that is uncommitted.
pub(crate) fn touched(project: &Project) -> Result<Vec<RepoPath>> {
    let Some(repo) = &project.repo else { return Ok(Vec::new()) };
    let dirty = repo.status()?.changes.keys();
    let Some(id) = &project.env.session else { return Ok(dirty.cloned().collect()) };
    let saved_at =
        Hold::all(project).into_iter().find(|hold| hold.by_saving).map(|hold| hold.since);
    let (own, others): (Vec<_>, Vec<_>) =
        PastSession::all(project).into_iter().partition(|session| session.id == *id);

    let mut paths = Vec::new();
    let mut commits = Vec::new();
    let records = own.iter().flat_map(|session| &session.records);
    for record in records.rev().take_while(|record| Some(record.at) > saved_at) {
        match &record.event {
            Event::Edit(path) => paths.push(path.clone()),
            Event::Commit { id, .. } => commits.push(id),
            Event::Check(_) => {}
        }
    }
    paths.extend(repo.files_of(&commits)?);

    let mut start = Memory::of_session(project, id).ok().and_then(|memory| memory.baseline());
    if saved_at.is_some() {
        start = Baseline::of_last_save(project).or(start);
    }
    let Some(start) = start else {
        paths.extend(dirty.cloned());
        return Ok(paths);
    };
    // Git cannot say which of two sessions changed a file, so then the journal is preferred.
    let had_company = others.iter().any(|session| session.last_active > start.taken_at);
    if paths.is_empty() || !had_company {
        for path in dirty {
            let is_theirs =
                others.iter().any(|session| session.has_edited_since(path, Some(start.taken_at)));
            if start.lacks(repo, path) && !is_theirs {
                paths.push(path.clone());
            }
        }
    }
    Ok(paths)
}

/// The uncommitted files that are known not to be the running session's work, nor its line's: they
/// are as it found them, or another session has edited them.
pub(crate) fn left_alone(project: &Project) -> Result<Vec<RepoPath>> {
    let (Some(repo), Some(id)) = (&project.repo, &project.env.session) else {
        return Ok(Vec::new());
    };
    let Some(start) = Memory::of_session(project, id)?.baseline() else { return Ok(Vec::new()) };
    let (own, others): (Vec<_>, Vec<_>) =
        PastSession::all(project).into_iter().partition(|session| session.id == *id);
    let mut paths: Vec<_> = repo.status()?.changes.keys().cloned().collect();
    paths.retain(|path| {
        let is_theirs = others.iter().any(|it| it.has_edited_since(path, Some(start.taken_at)));
        (is_theirs || start.had(repo, path))
            && !own.iter().any(|it| it.has_edited_since(path, None))
    });
    if !paths.is_empty()
        && let Some(line) = Line::running(project)
    {
        paths.retain(|path| !line.files.contains(path));
    }
    Ok(paths)
}
