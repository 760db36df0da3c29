//! Work that sessions left with no note. Git is believed about which files that is, because an
//! agent edits with `sed` and with scripts as readily as with its own tools.

use std::collections::BTreeSet;

use super::{Baseline, JournalRecord, Memory, PastSession};
use crate::Project;
use crate::git::Repo;
use crate::model::{RepoPath, Time};

/// How many sessions' baselines are compared with the work tree.
const SESSIONS: usize = 10;

pub(crate) struct Unsaved {
    /// The files that those sessions changed and that are still uncommitted.
    pub files: BTreeSet<RepoPath>,
    /// What they recorded after the last save, oldest first.
    pub records: Vec<JournalRecord>,
    /// The latest of them.
    pub session: PastSession,
}

impl Unsaved {
    /// Of the sessions other than this one. `noted_at` is the time of the note that is briefed.
    pub fn find(project: &Project, noted_at: Option<Time>) -> Option<Self> {
        let repo = project.repo.as_ref()?;
        let mut sessions = PastSession::all(project);
        sessions.retain(|session| Some(&session.id) != project.env.session.as_ref());
        sessions.truncate(SESSIONS);
        if sessions.is_empty() {
            return None;
        }
        let save = Baseline::of_last_save(project);
        let noted_at = noted_at.filter(|time| *time <= project.now());
        let covered_until = noted_at.max(save.as_ref().map(|save| save.taken_at));
        let mut files = BTreeSet::new();
        let mut records = Vec::new();
        let mut latest = None;
        for (index, session) in sessions.into_iter().enumerate() {
            let known = files.len() + records.len();
            files.extend(left_by(repo, &session, save.as_ref()));
            let later = session.records.iter().filter(|record| Some(record.at) > covered_until);
            records.extend(later.cloned());
            let was_cut_short = index == 0
                && session
                    .last_turn()
                    .is_some_and(|turn| turn.failure.is_some() && Some(turn.at) > covered_until);
            if latest.is_none() && (files.len() + records.len() > known || was_cut_short) {
                latest = Some(session);
            }
        }
        records.sort_by_key(|record| record.at);
        Some(Self { files, records, session: latest? })
    }

    /// The other sessions' unsaved files that a note saved now, about `relevant`, says nothing of.
    pub fn beside(project: &Project, relevant: &[RepoPath]) -> BTreeSet<RepoPath> {
        let (Some(repo), Some(id)) = (&project.repo, &project.env.session) else {
            return BTreeSet::new();
        };
        let Some(Self { mut files, .. }) = Self::find(project, None) else {
            return BTreeSet::new();
        };
        let start = Memory::of_session(project, id).ok().and_then(|memory| memory.baseline());
        let (own, others): (Vec<_>, Vec<_>) =
            PastSession::all(project).into_iter().partition(|session| session.id == *id);
        files.retain(|path| {
            let is_named = relevant.iter().any(|named| path.is_at_or_under(named));
            let is_theirs = start.as_ref().is_some_and(|start| start.had(repo, path))
                || others.iter().any(|session| session.has_edited_since(path, None));
            is_theirs
                && !is_named
                && !own.iter().any(|session| session.has_edited_since(path, None))
        });
        files
    }
}

fn left_by(repo: &Repo, session: &PastSession, save: Option<&Baseline>) -> Vec<RepoPath> {
    let is_after_the_save = save.is_none_or(|save| session.last_active > save.taken_at);
    if !is_after_the_save && save.is_some_and(|save| save.left_out.is_empty()) {
        return Vec::new();
    }
    let edited: BTreeSet<_> = session.edited().map(|(_, path)| path).collect();
    // If git cannot say what is uncommitted, the journal is all there is to go by.
    let dirty: Vec<_> = match repo.status() {
        Ok(status) => status.changes.keys().collect(),
        Err(_) => edited.iter().copied().collect(),
    };
    let start = session.memory.baseline();
    let mut files = Vec::new();
    for path in dirty {
        let is_uncovered = save.is_none_or(|save| {
            save.left_out.contains(path) || (is_after_the_save && !save.had(repo, path))
        });
        if is_uncovered
            && (edited.contains(path)
                || start.as_ref().is_some_and(|start| start.lacks(repo, path)))
        {
            files.push(path.clone());
        }
    }
    files
}
