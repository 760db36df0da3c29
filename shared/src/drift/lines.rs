//! A hash of the lines that a change removes and adds, which survives a rebase.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::num::Wrapping;

use git2::{DiffOptions, Patch};

use super::telling::{Lines, line_sum};
use super::tree::{BytesAt, FileVersion, MAX_HASHED_BYTES};
use crate::git::{Repo, merge};
use crate::model::text::sha256;
use crate::model::{Content, ObjectId, Result};

/// The blobs of some versions, read in one go.
pub(super) struct Texts(BTreeMap<ObjectId, Vec<u8>>);

impl Texts {
    pub fn load<'a>(
        repo: &Repo,
        versions: impl IntoIterator<Item = &'a FileVersion>,
    ) -> Result<Self> {
        let mut ids = Vec::new();
        for version in versions {
            if let BytesAt::Object(id) = &version.source {
                ids.push(id);
            }
        }
        repo.read_blobs(&ids, MAX_HASHED_BYTES).map(Self)
    }

    /// With line feeds alone.
    pub fn bytes(&self, version: &FileVersion) -> Option<Cow<'_, [u8]>> {
        let bytes: Cow<[u8]> = match &version.source {
            BytesAt::Nowhere => (version.content == Content::Absent).then(Cow::default)?,
            BytesAt::Private(_) => return None,
            BytesAt::Object(id) => self.0.get(id)?.into(),
            BytesAt::File(file) => fs::read(file).ok()?.into(),
        };
        // A file on disk may have CRLF where its blob has LF.
        Some(if bytes.contains(&b'\r') { with_line_feeds_alone(&bytes).into() } else { bytes })
    }

    /// `None` if the version cannot be read, being sensitive, huge or not in this clone.
    pub fn lines(&self, version: &FileVersion) -> Option<Lines> {
        Some(Lines::of(&self.bytes(version)?))
    }

    pub fn sum(&self, version: &FileVersion) -> Option<Wrapping<u64>> {
        Some(line_sum(&self.bytes(version)?))
    }

    /// How far a change moves the sum, in the form that a snapshot stores.
    pub fn shift(&self, old: &FileVersion, new: &FileVersion) -> Option<String> {
        let shift = self.sum(new)? - self.sum(old)?;
        (shift.0 != 0).then(|| format!("{shift:x}"))
    }

    /// `other` with the change from `old` to `new`. `None` if they conflict, or cannot be read.
    pub fn merged(
        &self,
        old: &FileVersion,
        new: &FileVersion,
        other: &FileVersion,
    ) -> Option<Vec<u8>> {
        let old = self.bytes(old)?;
        let new = self.bytes(new)?;
        // A change of mode alone would seem to be merged into anything.
        if old == new {
            return None;
        }
        merge(&old, &self.bytes(other)?, &new)
    }

    /// `None` where nothing changed, or where the change has no lines, as in a binary file.
    pub fn change(&self, old: &FileVersion, new: &FileVersion) -> Option<String> {
        let before = self.bytes(old)?;
        let after = self.bytes(new)?;
        let ChangedLines { removed, added } = ChangedLines::between(&before, &after).ok()?;
        let modes = if mode(old) == mode(new) {
            String::new()
        } else {
            format!("{} {}", mode(old), mode(new))
        };
        let only_the_mode_changed = before == after && !modes.is_empty();
        if removed.is_empty() && added.is_empty() && !only_the_mode_changed {
            return None;
        }
        Some(sha256(&[&removed[..], b"\0", &added, b"\0", modes.as_bytes()].concat())[..12].into())
    }
}

/// The lines of a diff, one after another, without their places or their context.
#[derive(Default)]
struct ChangedLines {
    removed: Vec<u8>,
    added: Vec<u8>,
}

impl ChangedLines {
    fn between(before: &[u8], after: &[u8]) -> Result<Self, git2::Error> {
        let mut options = DiffOptions::new();
        let mut patch =
            Patch::from_buffers(before, None, after, None, Some(options.context_lines(0)))?;
        let mut lines = Self::default();
        patch.print(&mut |_, _, line| {
            match line.origin() {
                '-' => lines.removed.extend(line.content()),
                '+' => lines.added.extend(line.content()),
                _ => {}
            }
            true
        })?;
        Ok(lines)
    }
}

pub fn with_line_feeds_alone(bytes: &[u8]) -> Vec<u8> {
    if !bytes.contains(&b'\r') {
        return bytes.into();
    }
    let mut plain = Vec::with_capacity(bytes.len());
    for (index, byte) in bytes.iter().enumerate() {
        if !bytes[index..].starts_with(b"\r\n") {
            plain.push(*byte);
        }
    }
    plain
}

/// Git's mode for the version, or 0 if it is no blob.
fn mode(version: &FileVersion) -> u32 {
    match version.content {
        Content::Blob { mode, .. } => mode,
        _ => 0,
    }
}
