//! A file as git stores it.

use crate::model::ObjectId;

pub const SYMLINK: u32 = 0o120_000;

pub const GITLINK: u32 = 0o160_000;

const TREE: u32 = 0o040_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub mode: u32,
    pub id: ObjectId,
}

impl Blob {
    pub(super) fn parse(mode: &str, id: &str) -> Option<Self> {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| ![0, TREE].contains(mode))?;
        Some(Self { mode, id: ObjectId::from_git(id)? })
    }
}
