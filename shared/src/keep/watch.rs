//! The versions of a worktree's files that were last kept, which the tree is compared with. With
//! this one file, nothing that runs often has to look at the keeps themselves.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::store::{CLOCK_SLIP, ID_DIGITS, STAGED, delete, write};
use super::{Keep, KeepName, KeepStore, KeptFile, Occasion, files};
use crate::disk;
use crate::drift::TypedLines;
use crate::git::Repo;
use crate::model::{Error, ObjectId, RepoPath, Result, SessionId, Time};

/// Its being there says that the keeps from before there was a ledger have been read in.
const MIGRATED: &str = "lists-seen";
/// How many of a worktree's keeps from an earlier release are read in.
const EARLIER_KEEPS: usize = 30;

/// The keep that a version is from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptIn {
    pub id: String,
    pub at: Time,
    pub branch: Option<String>,
    pub head: Option<ObjectId>,
}

impl KeptIn {
    /// The id of a version that was copied in mid-turn, and so is in no keep's list.
    pub(super) const NO_LIST: &str = "-";

    pub(super) fn has_a_list(&self) -> bool {
        self.id != Self::NO_LIST
    }

    pub fn new(id: &str, keep: &Keep) -> Self {
        Self { id: id.into(), at: keep.at, branch: keep.branch.clone(), head: keep.head.clone() }
    }
}

/// One version of one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub path: RepoPath,
    pub file: KeptFile,
    pub origin: KeptIn,
    /// When the path was first kept, since it was last clean.
    pub since: Time,
    /// The session that made all of its changes, if one did.
    pub by: Option<SessionId>,
    /// False for what nobody would miss: a swap file, half a merge, or the hole that a wipe left.
    pub is_work: bool,
    #[serde(default, skip_serializing_if = "TypedLines::is_empty")]
    pub typed: TypedLines,
}

impl Version {
    /// Each file of a keep, with nothing known of who made it.
    pub fn all_in(id: &str, keep: &Keep) -> Vec<Self> {
        let origin = KeptIn::new(id, keep);
        let versions = keep.files.iter().map(|(path, file)| Self {
            path: path.clone(),
            file: file.clone(),
            origin: origin.clone(),
            since: keep.at,
            by: None,
            is_work: !path.is_a_swap_file(),
            typed: TypedLines::default(),
        });
        versions.collect()
    }

    /// What `restore --at` takes for a version that is in no list.
    pub fn id_of_its_copy(&self) -> &str {
        self.file.kind.digest().map_or("", |digest| &digest.as_str()[..ID_DIGITS])
    }

    /// Whether the file is as it was, as far as its size and times show.
    pub(super) fn is_untouched(&self, repo: &Repo) -> bool {
        match files::metadata(&repo.root, &self.path) {
            Some(about) => self.file.stamp == Some(files::stamp(&about)),
            None => self.file.kind.digest().is_none(),
        }
    }
}

/// Where work that has left the tree is held.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    /// A stash can be dropped, so this one is looked at again each time.
    Stash(ObjectId),
    Commit(ObjectId),
    Worktree(PathBuf),
    Path(RepoPath),
    /// Git's index, which has this blob for the path.
    Index(ObjectId),
}

/// A version that is no longer the file's latest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Away {
    pub version: Version,
    /// `None` until it has been found out.
    pub holder: Option<Holder>,
    /// Whether it was committed where it stood, and so is of interest only if that commit is dropped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_committed_in_place: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Watch {
    /// When it was last given a keep.
    pub at: Option<Time>,
    /// The name of that keep's list.
    pub list: Option<String>,
    /// A hash of the command line that the keep was made just before.
    pub before: Option<String>,
    pub here: Vec<Version>,
    pub away: Vec<Away>,
    /// The commit and the branch that the worktree was on.
    #[serde(default)]
    pub head: Option<ObjectId>,
    #[serde(default)]
    pub branch: Option<String>,
    /// The blobs that were staged.
    #[serde(default)]
    pub staged: BTreeSet<ObjectId>,
    /// The uncommitted files that have no copy, and why.
    #[serde(default)]
    pub unkept: BTreeMap<RepoPath, String>,
}

#[derive(Serialize, Deserialize)]
struct Stored<W> {
    v: u32,
    watch: W,
}

impl Watch {
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.here.iter().chain(self.away.iter().map(|away| &away.version))
    }

    pub fn put_away(
        &mut self,
        versions: impl IntoIterator<Item = Version>,
        holder: Option<Holder>,
    ) {
        self.away.extend(versions.into_iter().map(|version| Away {
            version,
            holder: holder.clone(),
            was_committed_in_place: false,
        }));
    }

    /// `now`, unless the clock has been set back: versions are told apart by their times.
    pub fn next_time(&self, now: Time) -> Time {
        let last = self.at.filter(|last| *last - now < CLOCK_SLIP);
        last.map_or(now, |last| now.max(last + TimeDelta::milliseconds(1)))
    }

    pub fn by_path(&self) -> BTreeMap<&RepoPath, &Version> {
        self.here.iter().map(|version| (&version.path, version)).collect()
    }

    /// Takes in a keep that an earlier release made, and that is later than all that it has.
    fn absorb(&mut self, id: &str, keep: &Keep, starts: &mut BTreeSet<String>) {
        let (replaced, others) =
            self.here.drain(..).partition::<Vec<_>, _>(|old| keep.files.contains_key(&old.path));
        self.here = others;
        // What a session found at its start was the user's, and may have been wiped before the agent's edit.
        let found = replaced.into_iter().filter(|old| {
            starts.contains(&old.origin.id) && keep.files[&old.path].kind != old.file.kind
        });
        self.put_away(found, None);
        self.here.extend(Version::all_in(id, keep));
        (self.at, self.list, self.before) = (Some(keep.at), None, None);
        if keep.occasion == Occasion::Start {
            starts.insert(id.into());
        }
    }
}

impl KeepStore {
    fn watch_path(&self, worktree: &str) -> PathBuf {
        self.folder.join("watched").join(worktree)
    }

    pub(super) fn watch_written_at(&self) -> Option<std::time::SystemTime> {
        disk::modified(&self.watch_path(&self.worktree))
    }

    /// The worktrees that have one.
    pub(super) fn watched_worktrees(&self) -> Result<Vec<String>> {
        let mut names = BTreeSet::from_iter(disk::names(&self.folder.join("watched"))?);
        names.extend(disk::names(&self.folder.join("edits"))?);
        Ok(names.into_iter().filter(|name| name != STAGED).collect())
    }

    /// If it is damaged, it is made again from the worktree's last keep.
    pub(super) fn watch(&self, worktree: &str) -> Result<Watch> {
        let path = self.watch_path(worktree);
        let json = match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Watch::default());
            }
            other => other.map_err(Error::io("read", &path))?,
        };
        if let Ok(Stored { watch, .. }) = serde_json::from_slice(&json) {
            return Ok(watch);
        }
        let mut watch = Watch::default();
        let labels = self.labels()?.into_iter().filter(|label| label.worktree == worktree);
        let mut keeps = labels.filter_map(|label| Some((self.read(&label).ok()?, label.id)));
        if let Some((keep, id)) = keeps.find(|(keep, _)| keep.is_of_the_tree()) {
            watch.absorb(&id, &keep, &mut BTreeSet::new());
        }
        Ok(watch)
    }

    pub(super) fn set_watch(&self, worktree: &str, watch: &Watch) -> Result<()> {
        let path = self.watch_path(worktree);
        if *watch == Watch::default() {
            return delete(&path);
        }
        disk::create_private_folder(&self.folder.join("watched"))?;
        write(&path, serde_json::json!(Stored { v: 1, watch }).to_string().as_bytes(), false)
    }

    pub(super) fn needs_migration(&self) -> bool {
        !self.folder.join(MIGRATED).exists() && self.folder.join("keeps").exists()
    }

    pub(super) fn mark_as_migrated(&self) -> Result<()> {
        write(&self.folder.join(MIGRATED), b"", false)
    }

    /// The watch of each worktree whose keeps are from before there was a ledger.
    pub(super) fn migrated_watches(&self) -> Result<BTreeMap<String, Watch>> {
        let mut by_worktree = BTreeMap::<String, Vec<KeepName>>::new();
        for label in self.labels()? {
            by_worktree.entry(label.worktree.clone()).or_default().push(label);
        }
        let mut watches = BTreeMap::new();
        for (worktree, labels) in by_worktree {
            let mut watch = self.watch(&worktree)?;
            let mut starts = BTreeSet::new();
            for label in labels.iter().take(EARLIER_KEEPS).rev() {
                // A list that is damaged is named by `restore --list`.
                if let Ok(keep) = self.read(label)
                    && keep.is_of_the_tree()
                    && !keep.is_watched
                    && watch.at < Some(keep.at)
                {
                    watch.absorb(&label.id, &keep, &mut starts);
                }
            }
            watches.insert(worktree, watch);
        }
        Ok(watches)
    }
}
