//! What can have become of one file's work.

use std::collections::BTreeMap;

use crate::model::{ObjectId, RepoPath, Work};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Absent,
    /// Absent, but another path has its content.
    Moved(RepoPath),
    /// Back at an earlier version.
    Reverted,
    RemovedBy(ObjectId),
    /// Renamed, and none of its work is found under the new name.
    RenamedBy(ObjectId, RepoPath),
    UndoneBy(ObjectId),
    Changed,
    /// The keep has found it in another file or commit, as in "on branch lexer".
    Elsewhere(String),
    Stashed(String),
    InWorktree(String),
    OnBranch(String),
    /// Renamed, and its work is found under the new name.
    CarriedBy(ObjectId, RepoPath),
    BuiltUpon,
    /// The file differs, but only by changes that are not the note's.
    SameLines,
    Here,
}

impl Fate {
    pub fn work(&self) -> Work {
        match self {
            Self::Absent
            | Self::Reverted
            | Self::RemovedBy(_)
            | Self::RenamedBy(..)
            | Self::UndoneBy(_) => Work::Missing,
            Self::Changed | Self::Moved(_) | Self::Elsewhere(_) => Work::Changed,
            Self::Stashed(_) => Work::Stashed,
            Self::InWorktree(_)
            | Self::OnBranch(_)
            | Self::CarriedBy(..)
            | Self::BuiltUpon
            | Self::SameLines
            | Self::Here => Work::Intact,
        }
    }
}

pub type Fates = BTreeMap<RepoPath, Fate>;
