//! When work is kept, and for which note.

use serde::{Deserialize, Serialize};

use super::{Notes, Progress};
use crate::Project;
use crate::keep::{self, Blobs, Keep, Occasion, Shelf, appendix};
use crate::model::{Note, RepoPath, Result, Time};
use crate::session;

/// Left in the drafts folder by a save that a sandbox stopped from keeping.
const OWED: &str = "keep-owed.json";

#[derive(Serialize, Deserialize)]
struct Owed {
    note: Time,
}

/// Keeps the uncommitted files, unless that is turned off. Returns what it had to leave out.
pub(crate) fn keep_work(
    project: &Project,
    occasion: Occasion,
    note: Option<Time>,
) -> Result<Vec<String>> {
    match &project.repo {
        // The order matters only when not all fit, so there is none if the session's files are unknown.
        Some(repo) if project.config.keep => {
            keep::take(repo, occasion, project.now(), note, &|| {
                session::touched(project).unwrap_or_default()
            })
        }
        _ => Ok(Vec::new()),
    }
}

/// Does for a note what its save could not. Hooks run outside the sandbox.
pub(crate) fn keep_what_is_owed(project: &Project) -> Result<()> {
    let path = project.drafts_folder().join(OWED);
    if !path.exists() {
        return Ok(());
    }
    if let Some(Ok(Owed { note })) = project.read(&path)?.map(|json| serde_json::from_str(&json)) {
        keep_work(project, Occasion::Save, Some(note))?;
    }
    std::fs::remove_file(&path).map_err(crate::model::Error::io("delete", &path))
}

impl Notes<'_> {
    /// A failure costs the keep, and never the note.
    pub(super) fn keep_for(&self, note: &Note, progress: &mut Progress) {
        let time = note.header.created_at;
        match keep_work(self.project, Occasion::Save, Some(time)) {
            Ok(left_out) if left_out.is_empty() => {}
            Ok(left_out) => progress
                .warnings
                .push(format!("not kept for `handoff restore`: {}", left_out.join("; "))),
            Err(error) => {
                let is_owed = session::Memory::in_the_drafts(self.project)
                    .and_then(|drafts| drafts.set(OWED, &Owed { note: time }))
                    .is_ok();
                let then = if is_owed { "; the next hook will try" } else { "" };
                progress
                    .warnings
                    .push(format!("the uncommitted files were not kept ({}){then}", error.cause));
            }
        }
    }

    /// If this fails, the keep of a closed note only stays longer than it need.
    pub(super) fn release_keep(&self, note: &Note) {
        if let Some(repo) = &self.project.repo {
            let _ = Shelf::of(repo).release(note.header.created_at);
        }
    }

    /// A note's uncommitted work: from its keep, with that keep's id, or else from its Diff Appendix.
    pub(super) fn kept_for(&self, note: &Note, paths: &[RepoPath]) -> Result<Option<Kept>> {
        let Some(repo) = &self.project.repo else { return Ok(None) };
        let shelf = Shelf::of(repo);
        if let Some(label) = shelf.of_note(note.header.created_at)?.first() {
            return Kept::read(&shelf, label, paths).map(Some);
        }
        Ok(appendix::keep_of(repo, note)?.map(|(mut keep, blobs)| {
            narrow(&mut keep, paths);
            Kept { name: "the note's Diff Appendix".into(), keep, blobs }
        }))
    }

    /// The paths of a note that `restore` has. A keep that cannot be read has none.
    pub(super) fn restorable(&self, note: &Note) -> Vec<RepoPath> {
        let (Some(repo), Ok(Some(kept))) = (&self.project.repo, self.kept_for(note, &[])) else {
            return Vec::new();
        };
        keep::fates(repo, &kept.keep, &kept.blobs)
            .map_or_else(|_| Vec::new(), |fates| fates.into_keys().collect())
    }
}

/// A keep with its bytes, all of which have been checked.
pub(super) struct Kept {
    /// What to call it in a sentence.
    pub name: String,
    pub keep: Keep,
    pub blobs: Blobs,
}

impl Kept {
    /// Only the files at or below `paths`, unless there are none.
    pub fn read(shelf: &Shelf, label: &keep::Label, paths: &[RepoPath]) -> Result<Self> {
        let mut keep = shelf.read(label)?;
        narrow(&mut keep, paths);
        let mut name = format!("keep {}", label.id);
        if let Some(branch) = &keep.branch {
            name += &format!(" on {branch}");
        }
        Ok(Self { name, blobs: shelf.blobs_of(&keep)?, keep })
    }
}

fn narrow(keep: &mut Keep, paths: &[RepoPath]) {
    keep.files
        .retain(|file, _| paths.is_empty() || paths.iter().any(|path| file.is_at_or_under(path)));
}
