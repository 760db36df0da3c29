//! What this machine remembers of notes that the store cannot show at the moment.
//! Losing any of it costs only a remark, so a failure to write it is not reported.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Notes;
use crate::Project;
use crate::model::text::{ago, clip, shell_word};
use crate::model::{Header, Location, Note, Time};
use crate::session::Memory;

const LAST_ISSUE: &str = "last-issue.json";
const LAST_COPY: &str = "last-copy.json";

/// The last note saved in this worktree, and its safety copy.
#[derive(Serialize, Deserialize)]
struct LastCopy {
    title: String,
    created_at: Time,
    branch: Option<String>,
    path: PathBuf,
}

impl LastCopy {
    /// Whether `header` is of this note, or of a later one.
    fn is_covered_by(&self, header: &Header) -> bool {
        let earlier_by = (self.created_at - header.created_at).num_milliseconds();
        // A log's headings give the time only to the minute.
        earlier_by <= 0 || (earlier_by < 60_000 && header.title == self.title)
    }
}

/// Hooks never use the network, so they go by the open issue that a command last saw.
pub(super) fn last_issue(project: &Project) -> Option<String> {
    Memory::of_worktree(project).ok()?.get(LAST_ISSUE)?
}

impl Notes<'_> {
    fn keep(&self, name: &str, value: &impl Serialize) {
        let _ = Memory::of_worktree(self.project).and_then(|memory| memory.set(name, value));
    }

    pub(super) fn remember(&self, header: &Header) {
        if let Location::Url(_) = header.location {
            let seen = format!(
                "#{}, \"{}\", on track {}",
                header.id,
                clip(&header.title, 80),
                header.track
            );
            self.keep(LAST_ISSUE, &header.is_open().then_some(seen));
        }
    }

    pub(super) fn remember_copy(&self, header: &Header, path: &Path) {
        let Header { title, created_at, branch, .. } = header.clone();
        self.keep(LAST_COPY, &LastCopy { title, created_at, branch, path: path.into() });
    }

    /// A log or a next file is part of the work tree, so git can take its newest note away.
    pub(super) fn misplaced(&self, here: &[Note]) -> Option<String> {
        let copy: LastCopy = Memory::of_worktree(self.project).ok()?.get(LAST_COPY)?;
        let age = self.project.now() - copy.created_at;
        let is_misplaced = !here.iter().any(|note| copy.is_covered_by(&note.header))
            && age.num_days() < self.project.config.stale_days.into()
            && copy.branch == self.project.branch()
            && copy.path.exists()
            && !self.store.list(&[]).ok()?.headers.iter().any(|header| copy.is_covered_by(header));
        is_misplaced.then(|| {
            format!(
                "\"{}\", saved {}, is no longer in the work tree, perhaps stashed or discarded; `handoff resume {}` reads its safety copy",
                clip(&copy.title, 60),
                ago(age),
                shell_word(&copy.path.to_string_lossy()),
            )
        })
    }
}
