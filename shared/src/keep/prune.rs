//! Holds the keeps to their ages and their size.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::shelf::{RELEASED, write};
use super::{Keep, Label, Shelf};
use crate::disk;
use crate::model::{Error, Result, Time};

/// The limit of 256 MiB, less room for the folders themselves.
const MAX_BYTES: u64 = 255 << 20;
/// Once full, it is cut back to this, so that the next stops have room.
const AFTER_A_CUT: u64 = MAX_BYTES / 4 * 3;
const DAY: Duration = Duration::from_secs(86_400);
const AUTOMATIC_DAYS: u32 = 14;
const DAYS_AFTER_A_NOTE_CLOSES: u32 = 30;
/// A count of the bytes in use, which saves measuring them at every stop. It errs on the high side.
const USED: &str = "used";
const PRUNED: &str = "pruned";

/// Even a small file takes a whole block.
pub(super) fn on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(4096)
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |about| on_disk(about.len()))
}

fn delete(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::io("delete", path)(error))
        }
        _ => Ok(()),
    }
}

impl Label {
    fn belongs_to_an_open_note(&self) -> bool {
        self.note.is_some() && !self.path.with_extension(RELEASED).exists()
    }

    fn has_expired(&self) -> bool {
        match self.note {
            None => disk::age(&self.path) > Some(DAY * AUTOMATIC_DAYS),
            Some(_) => {
                disk::age(&self.path.with_extension(RELEASED))
                    > Some(DAY * DAYS_AFTER_A_NOTE_CLOSES)
            }
        }
    }

    pub(super) fn delete(&self) -> Result<()> {
        delete(&self.path)?;
        delete(&self.path.with_extension(RELEASED))
    }
}

impl Shelf {
    /// Deletes what has expired, once a day.
    pub fn prune(&self) -> Result<()> {
        if !self.folder.exists()
            || disk::age(&self.folder.join(PRUNED)).is_some_and(|age| age < DAY)
        {
            return Ok(());
        }
        let _lock = self.lock()?;
        write(&self.folder.join(PRUNED), b"", false)?;
        self.cut_back(MAX_BYTES, None, false).map(drop)
    }

    /// Deletes a note's keeps, and the bytes that no other keep has.
    pub fn forget(&self, saved_at: Time) -> Result<()> {
        let _lock = self.lock()?;
        for label in self.of_note(saved_at)? {
            label.delete()?;
        }
        self.cut_back(MAX_BYTES, None, false).map(drop)
    }

    /// Only another note's keep may take the place of an open note's.
    pub(super) fn make_room(&self, bytes: u64, coming: &Keep, is_a_notes: bool) -> Result<()> {
        let counted =
            fs::read_to_string(self.folder.join(USED)).ok().and_then(|text| text.parse().ok());
        let used = match counted {
            Some(used) if bytes.saturating_add(used) <= MAX_BYTES => used,
            _ => self.cut_back(AFTER_A_CUT.saturating_sub(bytes), Some(coming), is_a_notes)?,
        };
        if used + bytes > MAX_BYTES {
            return Err(Error::failed(
                "the open notes' kept work takes all of the 256 MiB that keeps may",
                "Close a note, or commit its files.",
            ));
        }
        write(&self.folder.join(USED), (used + bytes).to_string().as_bytes(), false)
    }

    /// Deletes the expired keeps, then the oldest until `limit` bytes are in use. Returns how many are.
    fn cut_back(&self, limit: u64, coming: Option<&Keep>, may_take_notes: bool) -> Result<u64> {
        let mut labels = self.labels()?;
        labels.sort_by_cached_key(|label| !label.belongs_to_an_open_note());
        let mut needed = HashMap::new();
        for digest in coming.iter().flat_map(|keep| keep.digests()) {
            needed.insert(self.blob_path(digest), size_of(&self.blob_path(digest)));
        }
        let mut used: u64 = needed.values().sum();
        for label in labels {
            // A list that is damaged holds no bytes, and stays until it expires so that it is reported.
            let keep = self.read(&label).ok();
            let paths = keep.iter().flat_map(Keep::digests).map(|digest| self.blob_path(digest));
            let own: HashMap<_, _> = paths
                .filter(|path| !needed.contains_key(path))
                .map(|path| (path.clone(), size_of(&path)))
                .collect();
            let cost = size_of(&label.path) + own.values().sum::<u64>();
            let is_safe = label.belongs_to_an_open_note() && !may_take_notes;
            if label.has_expired() || (used + cost > limit && !is_safe) {
                label.delete()?;
            } else {
                used += cost;
                needed.extend(own);
            }
        }
        for entry in disk::list(&self.folder.join("blobs"))? {
            if !needed.contains_key(&entry.path()) {
                delete(&entry.path())?;
            }
        }
        write(&self.folder.join(USED), used.to_string().as_bytes(), false)?;
        Ok(used)
    }
}
