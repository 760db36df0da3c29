//! What has moved since a session last looked.

use std::collections::BTreeSet;

use crate::drift::{Fate, Fates};
use crate::git::Crossing;
use crate::model::RepoPath;
use crate::session::{OwnFilesSnapshot, Position};

pub(super) struct News {
    pub(super) then: Position,
    pub(super) now: Position,
    /// The default branch, if the session's work has reached it.
    pub(super) landed_on: Option<String>,
    /// Its files whose committed content is not as it was, and not as it left them either.
    pub(super) changed: Vec<RepoPath>,
    /// The commits that did that.
    pub(super) commits: Crossing,
    /// What became of its work, for each file that is not as it left it.
    pub(super) fates: Fates,
    /// Its files whose work has gone into a stash.
    pub(super) stashed: BTreeSet<RepoPath>,
    /// The commands that had passed, on content that has changed since.
    pub(super) stale: Vec<String>,
}

impl News {
    pub(super) fn has_switched(&self) -> bool {
        self.then.branch != self.now.branch
    }

    pub(super) fn is_worth_telling(&self) -> bool {
        self.has_switched()
            || self.then.operation != self.now.operation
            || self.landed_on.is_some()
            || !self.commits.gained.is_empty()
            || !self.commits.lost.is_empty()
            || !self.stashed.is_empty()
    }

    /// So that none of it is told again.
    pub(super) fn note_in(&self, own_files: &mut OwnFilesSnapshot) {
        own_files.told.has_landed |= self.landed_on.is_some();
        own_files.told.stashed = stashed_among(&self.fates);
        own_files.passed.retain(|check| !self.stale.contains(&check.command));
        if !self.commits.gained.is_empty() {
            own_files.told.changed.extend(self.changed.iter().cloned());
        }
        for fate in self.fates.values() {
            if let Fate::CarriedBy(_, to) | Fate::RenamedBy(_, to) = fate {
                own_files.add_files(vec![to.clone()]);
                own_files.told.changed.insert(to.clone());
            }
        }
    }
}

pub(super) fn stashed_among(fates: &Fates) -> BTreeSet<RepoPath> {
    let stashed = fates.iter().filter(|(_, fate)| matches!(fate, Fate::Stashed(_)));
    stashed.map(|(path, _)| path.clone()).collect()
}
