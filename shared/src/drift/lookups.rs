//! What a comparison asks of the rest of the library.

use std::collections::{BTreeMap, BTreeSet};

use super::last_tip::Journalled;
use crate::model::{RepoPath, Result};

/// Where a note's uncommitted version of a path can be had, now that it is not in the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Kept,
    /// Words such as "on branch lexer".
    Elsewhere(String),
    /// In the stash of this name, perhaps with later edits.
    Stashed(String),
    Damaged,
    /// With the note's author, who has this name. It has never been here.
    WithItsAuthor(String),
}

/// Gives the source of each path that has one. It is called only if some work is lost.
pub type Restorable<'a> = &'a dyn Fn() -> Result<BTreeMap<RepoPath, Source>>;

/// What a comparison may need to know from outside the repository. Each is asked only if it matters.
pub struct Lookups<'a, 'j> {
    pub journalled: &'a Journalled<'j>,
    pub restorable: Restorable<'a>,
    /// Gives the files that are known to be other tasks'.
    pub other_tasks: &'a dyn Fn() -> Result<BTreeSet<RepoPath>>,
}
