//! The private folder that holds a repository's keeps: `blobs/` by content, and `keeps/` with a
//! list of files for each. A list's name says enough to choose among them without reading any.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::{Blobs, Digest, Keep, Kind, NoteMark, Occasion};
use crate::disk;
use crate::git::Repo;
use crate::model::text::sha256;
use crate::model::{Error, Result};

/// A time that is further ahead than this is from a clock that was wrong, and not one that has been set back.
pub(super) const CLOCK_SLIP: TimeDelta = TimeDelta::hours(15);
pub const ID_DIGITS: usize = 10;
/// What a line of the trail takes at most.
pub(super) const LINE_BYTES: u64 = 1024;
/// Holds the time at which a note was closed or replaced, and so its keep began to age.
pub(super) const RELEASED: &str = "released";
pub(super) const STAGED: &str = "staged";

pub struct KeepStore {
    pub(super) folder: PathBuf,
    /// Tells this worktree's keeps from the others'.
    pub(super) worktree: String,
}

/// A keep as its name describes it: `TIME-WORKTREE-NOTE-ID.json`.
#[derive(Clone, Debug)]
pub struct KeepName {
    /// The start of the hash of the list, so that damage shows.
    pub id: String,
    pub millis: i64,
    pub(super) worktree: String,
    /// When the note that it belongs to was saved, in milliseconds.
    pub(super) note: Option<i64>,
    pub(super) path: PathBuf,
}

impl KeepStore {
    pub fn new(repo: &Repo) -> Self {
        let worktree = repo.worktree_key();
        Self { folder: repo.common_dir().join("handoff").join("kept-v1"), worktree }
    }

    /// Newest first.
    pub fn labels(&self) -> Result<Vec<KeepName>> {
        let entries = disk::list(&self.folder.join("keeps"))?;
        let mut labels: Vec<_> =
            entries.iter().filter_map(|entry| self.label(entry.path())).collect();
        // A keep that was made while the clock was ahead is no newer than its file.
        let now = millis(std::time::SystemTime::now());
        for label in
            labels.iter_mut().filter(|label| label.millis > now + CLOCK_SLIP.num_milliseconds())
        {
            label.millis = disk::modified(&label.path).map_or(now, millis).min(now);
        }
        labels.sort_by_key(|label| Reverse(label.millis));
        Ok(labels)
    }

    pub fn is_this_worktrees(&self, label: &KeepName) -> bool {
        label.worktree == self.worktree
    }

    pub(super) fn label_named(&self, name: &str) -> Option<KeepName> {
        self.label(self.folder.join("keeps").join(name))
    }

    fn label(&self, path: PathBuf) -> Option<KeepName> {
        let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
        let [millis, worktree, note, id] = name.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(KeepName {
            id: id.into(),
            millis: millis.parse().ok()?,
            worktree: worktree.into(),
            note: note.parse().ok(),
            path: path.clone(),
        })
    }

    /// A note's keeps, newest first.
    pub fn of_note(&self, note: &NoteMark) -> Result<Vec<KeepName>> {
        let mut labels = self.of_any_note_at(note.saved_at)?;
        labels.retain(|label| {
            let name = self.read(label).ok().and_then(|keep| keep.note);
            name.is_none() || name == note.name
        });
        Ok(labels)
    }

    pub fn of_any_note_at(&self, saved_at: crate::model::Time) -> Result<Vec<KeepName>> {
        let mut labels = self.labels()?;
        labels.retain(|label| label.note == Some(saved_at.timestamp_millis()));
        Ok(labels)
    }

    pub fn read(&self, label: &KeepName) -> Result<Keep> {
        let json = fs::read(&label.path).map_err(Error::io("read", &label.path))?;
        match serde_json::from_slice(&json) {
            Ok(keep) if sha256(&json)[..ID_DIGITS] == label.id => Ok(keep),
            _ => Err(Error::failed(
                format!("the list of keep {} is damaged", label.id),
                "`handoff restore --list` shows the others.",
            )),
        }
    }

    pub(super) fn blob_path(&self, digest: &Digest) -> PathBuf {
        self.folder.join("blobs").join(digest.as_str())
    }

    /// The bytes that these files have and are changes to, less any that are damaged.
    pub fn blobs_of(&self, keep: &Keep) -> Blobs {
        keep.digests().filter_map(|digest| Some((digest.clone(), self.blob(digest)?))).collect()
    }

    pub fn has_whole(&self, kind: &Kind) -> bool {
        kind.digest().is_none_or(|digest| self.blob(digest).is_some())
    }

    pub(super) fn size_of(&self, kind: &Kind) -> u64 {
        let about = kind.digest().and_then(|digest| self.blob_path(digest).metadata().ok());
        about.map_or(0, |about| about.len())
    }

    /// `None` if it is missing or damaged.
    pub(super) fn blob(&self, digest: &Digest) -> Option<Vec<u8>> {
        fs::read(self.blob_path(digest)).ok().filter(|bytes| Digest::of(bytes) == *digest)
    }

    /// Held while writing or deleting, so that no blob goes while a list that names it is on its way.
    pub(super) fn lock(&self) -> Result<disk::Lock> {
        self.create()?;
        disk::lock(&self.folder)
    }

    pub(super) fn create(&self) -> Result<()> {
        disk::create_private_folder(&self.folder.join("blobs"))?;
        disk::create_private_folder(&self.folder.join("keeps"))
    }

    /// Stores a keep that is not of the tree as it is, and returns its id.
    pub fn add(&self, keep: &Keep, blobs: &Blobs, note: Option<&NoteMark>) -> Result<String> {
        let _lock = self.lock()?;
        let keep = Keep {
            note: note.and_then(|note| note.name.clone()),
            is_watched: true,
            ..keep.clone()
        };
        Ok(self.add_while_locked(&keep, blobs, note)?.id)
    }

    pub(super) fn add_while_locked(
        &self,
        keep: &Keep,
        blobs: &Blobs,
        note: Option<&NoteMark>,
    ) -> Result<KeepName> {
        let json = serde_json::json!(keep).to_string().into_bytes();
        self.make_room(on_disk(json.len() as u64), keep, note.is_some())?;
        self.add_blobs(keep, blobs, note.is_some())?;
        let id = sha256(&json)[..ID_DIGITS].to_owned();
        let note = note.map(|note| note.saved_at.timestamp_millis());
        let (millis, worktree) = (keep.at.timestamp_millis(), self.worktree.clone());
        let name = format!(
            "{millis}-{worktree}-{}-{id}.json",
            note.map_or("none".into(), |it| it.to_string())
        );
        let path = self.folder.join("keeps").join(name);
        write(&path, &json, waits_for_the_disk(keep))?;
        Ok(KeepName { id, millis, worktree, note, path })
    }

    /// Stores those that are not here yet, or are damaged here.
    pub(super) fn add_blobs(&self, keep: &Keep, blobs: &Blobs, is_a_notes: bool) -> Result<()> {
        let new: Vec<_> = blobs.iter().filter(|(digest, _)| self.blob(digest).is_none()).collect();
        if !new.is_empty() {
            // Each may come to have a line in the trail too.
            let sizes = new.iter().map(|(_, bytes)| on_disk(bytes.len() as u64) + LINE_BYTES);
            self.make_room(sizes.sum(), keep, is_a_notes)?;
        }
        for (digest, bytes) in new {
            write(&self.blob_path(digest), bytes, waits_for_the_disk(keep))?;
        }
        Ok(())
    }

    /// Lets a note's keeps begin to age, now that it is closed or replaced.
    pub fn release(&self, note: &NoteMark) -> Result<()> {
        for label in self.of_note(note)? {
            write(&label.path.with_extension(RELEASED), b"", false)?;
        }
        Ok(())
    }
}

/// A hook cannot wait for the disk. What a crash then damages is found by its hash.
fn waits_for_the_disk(keep: &Keep) -> bool {
    matches!(keep.occasion, Occasion::Save | Occasion::Restore | Occasion::Import)
}

fn millis(time: std::time::SystemTime) -> i64 {
    chrono::DateTime::<chrono::Utc>::from(time).timestamp_millis()
}

/// The store's lock is held, so one name will do for what is being written.
pub(super) fn write(path: &Path, bytes: &[u8], sync: bool) -> Result<()> {
    let wait = if sync { disk::Wait::ForTheDisk } else { disk::Wait::No };
    let staged = disk::stage(path.with_file_name(STAGED), bytes, None, wait);
    staged.and_then(|staged| Ok(staged.persist(path)?)).map_err(Error::io("write", path))
}

/// Even a small file takes a whole block.
pub(super) fn on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(4096)
}

pub(super) fn delete(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::io("delete", path)(error))
        }
        _ => Ok(()),
    }
}
