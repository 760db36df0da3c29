//! The file that `export` writes: a line with its version, a line of JSON, a git bundle, the kept
//! bytes, and the SHA-256 of all that. Whoever made it is not trusted.

use serde::{Deserialize, Serialize};

use super::files::{MAX_FILE_BYTES, may_reach_git};
use super::manifest::MAX_FILES;
use super::{Blobs, Digest, Keep, Kind};
use crate::model::text::{clip, sha256};
use crate::model::{Error, ObjectId, Record, Result};

pub const MAX_BYTES: u64 = 256 << 20;
const MAGIC: &str = "handoff export ";
const VERSION: u32 = 1;
const CHECKSUM_BYTES: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Archive {
    pub contents: Contents,
    pub bundle: Vec<u8>,
    pub blobs: Blobs,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    /// As a checkpoint.
    pub note: Option<String>,
    /// The repository as it was exported. Without it, that is as the note's snapshot has it.
    pub now: Option<Record>,
    /// What was recorded of the work's task, which is `history`'s to read.
    pub task: Option<serde_json::Value>,
    /// The project's first commits, by which a clone with no remote is known.
    pub roots: Vec<ObjectId>,
    /// The commits that the bundle and the kept work build on.
    pub needs: Vec<ObjectId>,
    pub keep: Option<Keep>,
}

#[derive(Serialize, Deserialize)]
struct Table<C> {
    contents: C,
    bundle_bytes: usize,
    blob_bytes: Vec<usize>,
}

fn refusal(cause: impl Into<String>) -> Error {
    Error::declined(cause, "Nothing was stored. Export it again, and copy the file as it is.")
}

impl Archive {
    pub fn to_bytes(&self) -> Vec<u8> {
        let blob_bytes = self.blobs.values().map(Vec::len).collect();
        let table = serde_json::json!(Table {
            contents: &self.contents,
            bundle_bytes: self.bundle.len(),
            blob_bytes
        });
        let mut bytes = format!("{MAGIC}{VERSION}\n{table}\n").into_bytes();
        bytes.extend(&self.bundle);
        for blob in self.blobs.values() {
            bytes.extend(blob);
        }
        bytes.extend(sha256(&bytes).into_bytes());
        bytes
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (table, mut rest) =
            first_line(after_the_version(bytes)?).ok_or_else(|| refusal("it is cut off"))?;
        let (signed, checksum) = bytes.split_at(bytes.len().saturating_sub(CHECKSUM_BYTES));
        let is_as_written = sha256(signed).as_bytes() == checksum;
        let table: Table<Contents> =
            serde_json::from_slice(table).map_err(|error| match is_as_written {
                true => refusal(format!(
                    "its contents are not valid: {}",
                    clip(&error.to_string(), 200)
                )),
                false => refusal("it has been altered"),
            })?;
        let mut parts = Vec::new();
        for length in [table.bundle_bytes].iter().chain(&table.blob_bytes).chain([&CHECKSUM_BYTES])
        {
            let (part, after) =
                rest.split_at_checked(*length).ok_or_else(|| refusal("it is cut off"))?;
            parts.push(part);
            rest = after;
        }
        if !is_as_written || !rest.is_empty() {
            return Err(refusal("it has been altered"));
        }
        let blobs = parts[1..parts.len() - 1]
            .iter()
            .map(|blob| (Digest::of(blob), blob.to_vec()))
            .collect();
        let archive = Self { contents: table.contents, bundle: parts[0].into(), blobs };
        archive.check_the_keep()?;
        Ok(archive)
    }

    fn check_the_keep(&self) -> Result<()> {
        let Some(keep) = &self.contents.keep else { return Ok(()) };
        if keep.files.len() > MAX_FILES
            || self.blobs.values().any(|blob| blob.len() as u64 > MAX_FILE_BYTES)
        {
            return Err(refusal("it has more than 1,000 files, or one over 8 MiB"));
        }
        if keep.digests().any(|digest| !self.blobs.contains_key(digest)) {
            return Err(refusal("it lacks the content of a file that it lists"));
        }
        for (path, file) in &keep.files {
            if may_reach_git(path) || (keep.has_a_file_above(path) && file.kind != Kind::Absent) {
                return Err(refusal(format!(
                    "its path {} leads through a link or into .git",
                    clip(path.as_str(), 80)
                )));
            }
        }
        Ok(())
    }
}

fn first_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|byte| *byte == b'\n')?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

fn after_the_version(bytes: &[u8]) -> Result<&[u8]> {
    let Some(rest) = bytes.strip_prefix(MAGIC.as_bytes()) else {
        return Err(Error::declined(
            "it is not an export",
            "Name a file that `handoff export` wrote.",
        ));
    };
    let (version, rest) = first_line(rest).ok_or_else(|| refusal("it is cut off"))?;
    match String::from_utf8_lossy(version).parse() {
        Ok(VERSION) => Ok(rest),
        Ok(later @ 2..) => Err(Error::declined(
            format!(
                "it is from a later release: its version is {later}, and {VERSION} is supported"
            ),
            "Upgrade handoff.",
        )),
        _ => Err(refusal("it has been altered, perhaps by converting its line endings")),
    }
}

pub fn over_the_limit(what: &str) -> Error {
    Error::declined(
        format!("{what} over the limit of 256 MiB"),
        "Push the commits, so that the export need not carry them.",
    )
}
