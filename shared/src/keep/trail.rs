//! The copies made in mid-turn that a later one has replaced, a line for each. They are no loss, and are
//! the first to go when room is short, but `restore --path` can reach them.

use std::path::PathBuf;

use super::manifest::Kind;
use super::store::KeepStore;
use super::store::write;
use super::watch::Version;
use crate::disk;
use crate::model::Result;

/// Only this much of its end is read, and stays when the store is cut back.
const MAX_BYTES: u64 = 4 << 20;

impl KeepStore {
    fn trail_path(&self) -> PathBuf {
        self.folder.join("trail")
    }

    /// Adds those of the versions that no list has.
    pub(super) fn add_to_trail<'v>(
        &self,
        versions: impl Iterator<Item = &'v Version>,
    ) -> Result<()> {
        let unlisted = Vec::from_iter(versions.filter(|it| !it.origin.has_a_list() && it.is_work));
        if unlisted.is_empty() {
            return Ok(());
        }
        disk::append_lines(&self.trail_path(), &unlisted).map(drop)
    }

    /// Newest first.
    pub fn trail(&self) -> Result<Vec<Version>> {
        let mut versions: Vec<Version> = disk::read_lines(&self.trail_path(), MAX_BYTES)?;
        versions.reverse();
        versions.retain(|version| version.file.kind != Kind::Absent);
        Ok(versions)
    }

    pub(super) fn rewrite_trail(&self, newest_first: &[Version]) -> Result<()> {
        let lines =
            newest_first.iter().rev().map(|version| format!("{}\n", serde_json::json!(version)));
        let text: String = lines.collect();
        write(&self.trail_path(), text.as_bytes(), false)
    }
}
