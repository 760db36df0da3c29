//! Kept work: the bytes of uncommitted files, held outside git so that they can be brought back.
//! This is the only code that writes the user's files or git's objects. docs/keeping.md has the rules.

pub(crate) mod appendix;
pub(crate) mod archive;
pub(crate) mod bundle;
mod fate;
mod files;
mod lost;
mod manifest;
mod prune;
pub(crate) mod restore;
mod shelf;
mod take;

pub(crate) use fate::{Fate, fates};
pub(crate) use lost::lost;
pub(crate) use manifest::{Base, Blobs, Digest, Keep, KeptFile, Kind, Occasion};
pub(crate) use shelf::{Label, Shelf};
pub(crate) use take::{gather, take};
