//! Git's answers that a `Repo` remembers.

use std::collections::BTreeMap;

use super::blob::Blob;
use crate::model::{ObjectId, RepoPath};

#[derive(Debug, Default)]
pub struct GitStatus {
    pub head: Option<ObjectId>,
    /// Every path that git reports, less the handoff files.
    pub changes: BTreeMap<RepoPath, Change>,
    /// The folders whose untracked files are too many to be among `changes`, and how many each has.
    pub bulk: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub in_head: Option<Blob>,
    pub in_index: Option<Blob>,
    /// The mode that `git add` would store; `None` for an untracked or deleted file.
    pub mode: Option<u32>,
    /// Whether the file on disk may differ from the index.
    pub unstaged: bool,
    pub untracked: bool,
    /// Whether this is a submodule with uncommitted changes of its own.
    pub dirty_inside: bool,
}

impl Change {
    /// Whether git has never been told of the file.
    pub fn is_new(&self) -> bool {
        self.untracked && self.in_head.is_none()
    }
}

#[derive(Debug, Default)]
pub(super) struct Refs {
    pub(super) local: BTreeMap<String, ObjectId>,
    /// Only the branches of `origin` that could be its default.
    pub(super) origin: BTreeMap<String, ObjectId>,
    pub(super) default: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Stash {
    pub name: String,
    pub commit: ObjectId,
    pub parent: ObjectId,
    pub untracked: Option<ObjectId>,
}

#[derive(Debug, Default)]
pub(super) struct GitSettings {
    /// Name and normalised address.
    pub(super) remotes: Vec<(String, String)>,
    pub(super) ignores_modes: bool,
    pub(super) checks_out_crlf: bool,
    pub(super) user_name: Option<String>,
}
