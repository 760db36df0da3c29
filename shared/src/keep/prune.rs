//! Holds the keeps and the losses to their ages and their size.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::loss::Severity;
use super::store::{LINE_BYTES, RELEASED, delete, on_disk, write};
use super::watch::Version;
use super::{Digest, Keep, KeepName, KeepStore, NoteMark};
use crate::disk;
use crate::model::{Error, Result};

/// The limit of 256 MiB, less room for the folders themselves and for queued edits.
const MAX_BYTES: u64 = 254 << 20;
/// Once full, it is cut back to this, so that the next stops have room.
const AFTER_A_CUT: u64 = MAX_BYTES / 4 * 3;
/// Cutting back reads every list that stays, and a hook has time for this much of them.
const LIST_BYTES: u64 = 16 << 20;
const DAY: Duration = Duration::from_secs(86_400);
const AUTOMATIC_DAYS: u32 = 14;
const DAYS_AFTER_A_NOTE_CLOSES: u32 = 30;
const DAYS_AFTER_A_LOSS_IS_TOLD: u32 = 30;
const TOLD_LOSSES: usize = 100;
/// A count of the bytes in use, which saves measuring them at every stop. It errs on the high side.
const USED: &str = "used";
const PRUNED: &str = "pruned";

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |about| on_disk(about.len()))
}

impl KeepName {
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

    fn delete(&self) -> Result<()> {
        delete(&self.path)?;
        delete(&self.path.with_extension(RELEASED))
    }
}

/// What is to stay, as it is being chosen.
struct Staying<'a> {
    keeps: &'a KeepStore,
    blobs: HashMap<PathBuf, u64>,
    /// The keeps that watched and lost versions are from.
    origins: BTreeSet<String>,
    bytes: u64,
}

impl Staying<'_> {
    /// Adds these blobs and `more` bytes, if there is no limit or they fit within it.
    fn admit<'d>(
        &mut self,
        digests: impl Iterator<Item = &'d Digest>,
        more: u64,
        limit: Option<u64>,
    ) -> bool {
        let paths = digests.map(|digest| self.keeps.blob_path(digest));
        let new: HashMap<_, _> = paths
            .filter(|path| !self.blobs.contains_key(path))
            .map(|path| (path.clone(), size_of(&path)))
            .collect();
        let bytes = self.bytes + more + new.values().sum::<u64>();
        let fits = limit.is_none_or(|limit| bytes <= limit);
        if fits {
            self.bytes = bytes;
            self.blobs.extend(new);
        }
        fits
    }

    fn admit_versions(&mut self, versions: &[&Version], limit: Option<u64>) -> bool {
        let fits = self.admit(versions.iter().filter_map(|it| it.file.kind.digest()), 4096, limit);
        if fits {
            self.origins.extend(versions.iter().map(|version| version.origin.id.clone()));
        }
        fits
    }

    /// A list that is damaged holds no bytes, and stays until it expires so that it is reported.
    fn admit_keep(&mut self, label: &KeepName, limit: Option<u64>) -> bool {
        let keep = self.keeps.read(label).ok();
        self.admit(keep.iter().flat_map(Keep::digests), size_of(&label.path), limit)
    }
}

impl KeepStore {
    /// Deletes what has expired, once a day.
    pub fn prune(&self) -> Result<()> {
        if !self.folder.exists()
            || disk::age(&self.folder.join(PRUNED)).is_some_and(|age| age < DAY)
        {
            return Ok(());
        }
        let _lock = self.lock()?;
        // An earlier release's keep may have a loss in it that nobody has seen.
        if self.needs_migration() {
            return Ok(());
        }
        write(&self.folder.join(PRUNED), b"", false)?;
        self.cut_back(MAX_BYTES, None, false).map(drop)
    }

    /// Deletes a note's keeps, the ledger's entries from them, and the bytes that nothing else has.
    pub fn forget(&self, note: &NoteMark) -> Result<()> {
        let _lock = self.lock()?;
        let labels = self.of_note(note)?;
        let is_the_notes = |version: &Version| labels.iter().any(|it| it.id == version.origin.id);
        for worktree in self.watched_worktrees()? {
            let mut watch = self.watch(&worktree)?;
            watch.here.retain(|version| !is_the_notes(version));
            watch.away.retain(|away| !is_the_notes(&away.version));
            self.set_watch(&worktree, &watch)?;
        }
        for mut loss in self.loss_names()?.iter().filter_map(|name| self.loss(name)) {
            if loss.versions.iter().any(|(version, _)| is_the_notes(version)) {
                loss.versions.retain(|(version, _)| !is_the_notes(version));
                self.rewrite_loss(&loss)?;
            }
        }
        for label in &labels {
            label.delete()?;
        }
        self.cut_back(MAX_BYTES, None, false).map(drop)
    }

    fn counted(&self) -> Option<u64> {
        fs::read_to_string(self.folder.join(USED)).ok()?.parse().ok()
    }

    /// For bytes that have been written already. With no count yet, the next cut measures them.
    pub(super) fn count_as_used(&self, bytes: u64) -> Result<()> {
        let Some(used) = self.counted() else { return Ok(()) };
        write(&self.folder.join(USED), used.saturating_add(bytes).to_string().as_bytes(), false)
    }

    /// Only another note's keep may take the place of an open note's.
    pub(super) fn make_room(&self, bytes: u64, coming: &Keep, is_a_notes: bool) -> Result<()> {
        let used = match self.counted() {
            Some(used) if bytes.saturating_add(used) <= MAX_BYTES => used,
            _ => self.cut_back(AFTER_A_CUT.saturating_sub(bytes), Some(coming), is_a_notes)?,
        };
        if used + bytes > MAX_BYTES {
            return Err(Error::failed(
                "the 256 MiB for kept copies is full of open notes' work, and of lost work that nobody has been told of yet",
                "Close a note, or commit its files.",
            ));
        }
        write(&self.folder.join(USED), (used + bytes).to_string().as_bytes(), false)
    }

    /// Deletes what has expired, then what matters least until `limit` bytes are in use. Returns how many are.
    fn cut_back(&self, limit: u64, coming: Option<&Keep>, may_take_notes: bool) -> Result<u64> {
        let mut staying =
            Staying { keeps: self, blobs: HashMap::new(), origins: BTreeSet::new(), bytes: 0 };
        staying.admit(coming.iter().flat_map(|keep| keep.digests()), 0, None);
        for worktree in self.watched_worktrees()? {
            staying.admit_versions(&self.watch(&worktree)?.versions().collect::<Vec<_>>(), None);
            staying.admit(
                self.queued_edits(&worktree)?.iter().filter_map(|it| it.kind.digest()),
                0,
                None,
            );
        }
        let (untold, told): (Vec<_>, Vec<_>) =
            self.loss_names()?.into_iter().partition(|name| self.is_untold(name));
        for name in &untold {
            self.admit_loss(&mut staying, name, None);
        }
        let (of_open_notes, others): (Vec<_>, Vec<_>) =
            self.labels()?.into_iter().partition(KeepName::belongs_to_an_open_note);
        for label in of_open_notes {
            if !staying.admit_keep(&label, may_take_notes.then_some(limit)) {
                label.delete()?;
            }
        }
        // Files that were removed on purpose are counted apart, so that they push no real loss out.
        let mut numbers = BTreeMap::<bool, usize>::new();
        for name in &told {
            let versions = self.loss(name).map_or(Vec::new(), |loss| loss.versions);
            let number =
                numbers.entry(versions.iter().any(|(_, it)| *it == Severity::Missed)).or_default();
            *number += 1;
            let has_expired =
                disk::age(&self.loss_path(name)) > Some(DAY * DAYS_AFTER_A_LOSS_IS_TOLD);
            if has_expired
                || *number > TOLD_LOSSES
                || !self.admit_loss(&mut staying, name, Some(limit))
            {
                self.delete_loss(name)?;
            }
        }
        let mut list_bytes = 0;
        for label in others {
            list_bytes += size_of(&label.path);
            let is_wanted = staying.origins.contains(&label.id)
                || (!label.has_expired() && list_bytes <= LIST_BYTES);
            if !is_wanted || !staying.admit_keep(&label, Some(limit)) {
                label.delete()?;
            }
        }
        let mut trail = self.trail()?;
        let expiry = SystemTime::now() - DAY * AUTOMATIC_DAYS;
        trail.retain(|version| {
            SystemTime::from(version.origin.at) > expiry
                && staying.admit(version.file.kind.digest().into_iter(), LINE_BYTES, Some(limit))
        });
        self.rewrite_trail(&trail)?;
        for entry in disk::list(&self.folder.join("blobs"))? {
            if !staying.blobs.contains_key(&entry.path()) {
                delete(&entry.path())?;
            }
        }
        write(&self.folder.join(USED), staying.bytes.to_string().as_bytes(), false)?;
        Ok(staying.bytes)
    }

    fn admit_loss(&self, staying: &mut Staying, name: &str, limit: Option<u64>) -> bool {
        let loss = self.loss(name);
        let versions = loss.iter().flat_map(|loss| &loss.versions).map(|(version, _)| version);
        staying.admit_versions(&versions.collect::<Vec<_>>(), limit)
    }
}
