//! The private folder that holds a repository's keeps: `blobs/` by content, and `keeps/` with a
//! list of files for each. A list's name says enough to choose among them without reading any.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Blobs, Digest, Keep, Occasion};
use crate::disk;
use crate::git::Repo;
use crate::model::text::{fingerprint, sha256};
use crate::model::{Error, Result, Time};

const ID_DIGITS: usize = 10;
/// Holds the time at which a note was closed or replaced, and so its keep began to age.
pub(super) const RELEASED: &str = "released";

pub(crate) struct Shelf {
    pub(super) folder: PathBuf,
    /// Tells this worktree's keeps from the others'.
    worktree: String,
}

/// A keep as its name describes it: `TIME-WORKTREE-NOTE-ID.json`.
#[derive(Clone, Debug)]
pub(crate) struct Label {
    /// The start of the hash of the list, so that damage shows.
    pub id: String,
    pub millis: i64,
    pub is_this_worktrees: bool,
    /// When the note that it belongs to was saved, in milliseconds.
    pub(super) note: Option<i64>,
    pub(super) path: PathBuf,
}

impl Shelf {
    pub fn of(repo: &Repo) -> Self {
        let worktree = match repo.git_dir().file_name() {
            Some(name) if repo.is_linked_worktree() => fingerprint(name.as_encoded_bytes()),
            _ => "main".into(),
        };
        Self { folder: repo.common_dir().join("handoff").join("kept-v1"), worktree }
    }

    /// Newest first.
    pub fn labels(&self) -> Result<Vec<Label>> {
        let entries = disk::list(&self.folder.join("keeps"))?;
        let mut labels: Vec<_> =
            entries.iter().filter_map(|entry| self.label(entry.path())).collect();
        labels.sort_by_key(|label| Reverse(label.millis));
        Ok(labels)
    }

    fn label(&self, path: PathBuf) -> Option<Label> {
        let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
        let [millis, worktree, note, id] = name.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Label {
            id: id.into(),
            millis: millis.parse().ok()?,
            is_this_worktrees: worktree == self.worktree,
            note: note.parse().ok(),
            path: path.clone(),
        })
    }

    /// The keeps of the note that was saved at this time, newest first.
    pub fn of_note(&self, saved_at: Time) -> Result<Vec<Label>> {
        let mut labels = self.labels()?;
        labels.retain(|label| label.note == Some(saved_at.timestamp_millis()));
        Ok(labels)
    }

    pub fn read(&self, label: &Label) -> Result<Keep> {
        let json = fs::read(&label.path).map_err(Error::io("read", &label.path))?;
        match serde_json::from_slice(&json) {
            Ok(keep) if sha256(&json)[..ID_DIGITS] == label.id => Ok(keep),
            _ => Err(damaged(&format!("keep {}", label.id))),
        }
    }

    pub(super) fn blob_path(&self, digest: &Digest) -> PathBuf {
        self.folder.join("blobs").join(digest.as_str())
    }

    /// All the bytes of a keep, or an error if any is not what it was.
    pub fn blobs_of(&self, keep: &Keep) -> Result<Blobs> {
        let mut blobs = Blobs::new();
        for digest in keep.digests() {
            let Some(bytes) = self.blob(digest) else {
                let holder = keep.files.iter().find(|(_, file)| file.kind.digest() == Some(digest));
                return Err(damaged(
                    &holder.map_or("a kept file".into(), |(path, _)| format!("the kept {path}")),
                ));
            };
            blobs.insert(digest.clone(), bytes);
        }
        Ok(blobs)
    }

    /// `None` if it is missing or damaged.
    pub(super) fn blob(&self, digest: &Digest) -> Option<Vec<u8>> {
        fs::read(self.blob_path(digest)).ok().filter(|bytes| Digest::of(bytes) == *digest)
    }

    /// Held while writing or deleting, so that no blob goes while a list that names it is on its way.
    pub(super) fn lock(&self) -> Result<disk::Lock> {
        for part in ["blobs", "keeps"] {
            disk::create_private_folder(&self.folder.join(part))?;
        }
        disk::lock(&self.folder)
    }

    /// Stores a keep, with those of its bytes that are not here yet, and returns its id.
    pub fn add(&self, keep: &Keep, blobs: &Blobs, note: Option<Time>) -> Result<String> {
        let _lock = self.lock()?;
        self.add_while_locked(keep, blobs, note)
    }

    pub(super) fn add_while_locked(
        &self,
        keep: &Keep,
        blobs: &Blobs,
        note: Option<Time>,
    ) -> Result<String> {
        // A hook cannot wait for the disk. What a crash then damages is found by its hash.
        let sync = !matches!(keep.occasion, Occasion::Start | Occasion::Stop);
        let json = serde_json::json!(keep).to_string().into_bytes();
        let mut new: Vec<_> =
            blobs.iter().filter(|(digest, _)| self.blob(digest).is_none()).collect();
        let sizes = new.iter().map(|(_, bytes)| bytes.len()).chain([json.len()]);
        self.make_room(
            sizes.map(|size| super::prune::on_disk(size as u64)).sum(),
            keep,
            note.is_some(),
        )?;
        for (digest, bytes) in new.drain(..) {
            write(&self.blob_path(digest), bytes, sync)?;
        }
        let id = sha256(&json)[..ID_DIGITS].to_owned();
        let note = note.map_or("none".into(), |time| time.timestamp_millis().to_string());
        let name = format!("{}-{}-{note}-{id}.json", keep.at.timestamp_millis(), self.worktree);
        write(&self.folder.join("keeps").join(name), &json, sync)?;
        Ok(id)
    }

    /// Lets a note's keeps begin to age, now that it is closed or replaced.
    pub fn release(&self, saved_at: Time) -> Result<()> {
        for label in self.of_note(saved_at)? {
            write(&label.path.with_extension(RELEASED), b"", false)?;
        }
        Ok(())
    }
}

fn damaged(what: &str) -> Error {
    Error::failed(
        format!("{what} is damaged, so nothing was taken from that keep"),
        "`handoff restore --list` shows the others, and --path takes single files.",
    )
}

/// The shelf's lock is held, so one name will do for what is being written.
pub(super) fn write(path: &Path, bytes: &[u8], sync: bool) -> Result<()> {
    let staged = path.with_file_name("staged");
    let written = File::create(&staged).and_then(|mut file| {
        file.write_all(bytes)?;
        if sync { disk::sync(&file) } else { Ok(()) }
    });
    written.and_then(|()| fs::rename(&staged, path)).map_err(|error| {
        // On a full disk, the part that was written is only in the way.
        let _ = fs::remove_file(&staged);
        Error::io("write", path)(error)
    })
}
