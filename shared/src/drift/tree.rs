//! What a path holds, in a commit or in the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::disk;
use crate::git::{Blob, Change, GITLINK, GitStatus, Repo, SYMLINK, Step};
use crate::model::text::sha256;
use crate::model::{Content, Error, ObjectId, PathRecord, RepoPath, Result, TreeState};

/// Larger files are recorded by size.
pub(super) const MAX_HASHED_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct FileVersion {
    pub content: Content,
    pub source: BytesAt,
}

/// Where a version's bytes can be read.
#[derive(Clone, Debug, Default)]
pub(super) enum BytesAt {
    #[default]
    Nowhere,
    Object(ObjectId),
    File(PathBuf),
    /// A private file, of which nothing but the size may be written down.
    Private(PathBuf),
}

pub(super) type FileVersions = BTreeMap<RepoPath, FileVersion>;

impl FileVersion {
    /// No blob is a path that is absent.
    pub fn of(blob: Option<&Blob>) -> Self {
        let Some(blob) = blob else { return Self::default() };
        Self {
            content: Content::blob(blob.mode, &blob.id),
            source: BytesAt::Object(blob.id.clone()),
        }
    }

    pub fn after(step: &Step) -> Self {
        Self::of(step.new.as_ref())
    }

    /// Whether this is the saved content, which may be known only by its size.
    pub fn is(&self, saved: &PathRecord, repo: &Repo) -> Result<bool> {
        Ok(match (&saved.content, &self.source) {
            (Content::Size(size), BytesAt::Object(id)) => {
                !saved.earlier.contains(&self.content) && repo.size_of(id)? == Some(*size)
            }
            // A file may have been private when the note was saved and not be now, or the reverse.
            (Content::Size(size), BytesAt::File(file)) => {
                file.metadata().map_err(Error::io("read", file))?.len() == *size
            }
            (Content::Blob { mode, .. }, BytesAt::Private(file)) => {
                let bytes = fs::read(file).map_err(Error::io("read", file))?;
                Content::blob(*mode, &repo.hash_bytes(&bytes)?) == saved.content
            }
            (content, _) => self.content == *content,
        })
    }
}

/// A version for every one of `paths`. No commit is the empty tree.
pub(super) fn in_commit(
    repo: &Repo,
    commit: Option<&ObjectId>,
    paths: &[&RepoPath],
) -> Result<FileVersions> {
    let blobs = match commit {
        Some(commit) => repo.blobs_in(commit, paths)?,
        None => BTreeMap::new(),
    };
    Ok(paths.iter().map(|path| ((*path).clone(), FileVersion::of(blobs.get(path)))).collect())
}

/// The versions that some changes leave behind.
pub(super) fn after(changes: impl IntoIterator<Item = (RepoPath, Step)>) -> FileVersions {
    changes.into_iter().map(|(path, step)| (path, FileVersion::after(&step))).collect()
}

/// The metadata of a path, unless it is missing or a link on the way leads out of `root`.
pub(super) fn on_disk(root: &Path, path: &RepoPath) -> Option<(PathBuf, fs::Metadata)> {
    let file = root.join(path.as_str());
    let metadata = file.symlink_metadata().ok()?;
    disk::confine(root, file.parent()?).ok().map(|()| (file, metadata))
}

/// What is known of a work tree's files, so that each is hashed at most once in a run.
#[derive(Debug, Default)]
pub struct Hashes(Mutex<FileVersions>);

/// A work tree at one moment.
#[derive(Clone, Copy)]
pub struct WorkTree<'r> {
    pub repo: &'r Repo,
    hashes: &'r Hashes,
}

impl<'r> WorkTree<'r> {
    pub fn new(repo: &'r Repo, hashes: &'r Hashes) -> Self {
        Self { repo, hashes }
    }

    fn known(&self) -> MutexGuard<'r, FileVersions> {
        self.hashes.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn status(&self) -> Result<&'r GitStatus> {
        self.repo.status()
    }

    /// Settles a changed file without a process, if its plain bytes are the expected blob.
    pub(super) fn settle_if_it_has(&self, path: &RepoPath, expected: &Content) -> Result<()> {
        if let Some(change) = self.status()?.changes.get(path).filter(|change| change.unstaged)
            && let OnDisk::File(mode, file) = self.look(path, Some(change))?
            && let Ok(bytes) = fs::read(&file)
            && Content::blob(mode, &self.repo.hash_bytes(&bytes)?) == *expected
        {
            let version = FileVersion { content: expected.clone(), source: BytesAt::File(file) };
            self.known().insert(path.clone(), version);
        }
        Ok(())
    }

    /// What `git add` would store for each of `paths`.
    pub(super) fn versions(&self, paths: &[&RepoPath]) -> Result<FileVersions> {
        let mut known = self.known();
        let unknown = paths.iter().copied().filter(|path| !known.contains_key(path)).collect();
        known.extend(self.find_out(unknown)?);
        Ok(paths.iter().map(|path| ((*path).clone(), known[*path].clone())).collect())
    }

    /// A version for every one of `paths`. Only the files that git's status cannot vouch for are hashed.
    fn find_out(&self, paths: BTreeSet<&RepoPath>) -> Result<FileVersions> {
        let status = self.status()?;
        let unlisted: Vec<_> =
            paths.iter().copied().filter(|path| !status.changes.contains_key(path)).collect();
        let committed = in_commit(self.repo, status.head.as_ref(), &unlisted)?;
        let mut versions = FileVersions::new();
        let mut to_hash = Vec::new();
        for path in paths {
            let change = status.changes.get(path);
            let found = match (change, committed.get(path)) {
                (Some(change), _) if !change.unstaged && self.opaque_size(path)?.is_none() => {
                    OnDisk::Known(FileVersion::of(change.in_index.as_ref()))
                }
                (None, Some(clean)) if clean.content != Content::Absent => {
                    OnDisk::Known(clean.clone())
                }
                // What is neither listed nor committed may still be there, ignored.
                _ => self.look(path, change)?,
            };
            match found {
                OnDisk::Known(version) => drop(versions.insert(path.clone(), version)),
                OnDisk::File(mode, file) => to_hash.push((path, mode, file)),
            }
        }
        let ids = self.hash(&to_hash.iter().map(|(path, ..)| *path).collect::<Vec<_>>())?;
        for ((path, mode, file), id) in to_hash.into_iter().zip(ids) {
            let version =
                FileVersion { content: Content::blob(mode, &id), source: BytesAt::File(file) };
            versions.insert(path.clone(), version);
        }
        Ok(versions)
    }

    /// The id that `git add` would give each of these files, in order.
    fn hash(&self, paths: &[&RepoPath]) -> Result<Vec<ObjectId>> {
        let mut ids = self.repo.hash_files(paths)?;
        // `hash-object` converts line endings even in a file where `git add` would leave them.
        let mut unconverted = BTreeMap::new();
        for (index, path) in paths.iter().enumerate() {
            if let Some(id) = self.id_with_its_carriage_returns(path)?
                && id != ids[index]
            {
                unconverted.insert(*path, (index, id));
            }
        }
        for path in self.repo.kept_with_crlf(&Vec::from_iter(unconverted.keys().copied()))? {
            if let Some((index, id)) = unconverted.remove(&path) {
                ids[index] = id;
            }
        }
        Ok(ids)
    }

    /// The id of a tracked file's plain bytes. `None` if it has no carriage return to convert.
    fn id_with_its_carriage_returns(&self, path: &RepoPath) -> Result<Option<ObjectId>> {
        if self.status()?.changes.get(path).is_none_or(|change| change.in_index.is_none()) {
            return Ok(None);
        }
        match fs::read(self.repo.root.join(path.as_str())) {
            Ok(bytes) if bytes.contains(&b'\r') => self.repo.hash_bytes(&bytes).map(Some),
            _ => Ok(None),
        }
    }

    /// What is on the disk at `path`. `change` is what git's status says of it, if anything.
    fn look(&self, path: &RepoPath, change: Option<&Change>) -> Result<OnDisk> {
        let Some((file, metadata)) = on_disk(&self.repo.root, path) else {
            return Ok(OnDisk::without_bytes(Content::Absent));
        };
        if let Ok(target) = fs::read_link(&file) {
            let id = self.repo.hash_bytes(target.as_os_str().as_encoded_bytes())?;
            return Ok(OnDisk::pointer(SYMLINK, Some(id)));
        }
        if !metadata.is_file() {
            let submodules_head = self.repo.other(&file).and_then(|inner| inner.head().ok()?);
            return Ok(OnDisk::pointer(GITLINK, submodules_head));
        }
        let size = Content::Size(metadata.len());
        if metadata.len() > MAX_HASHED_BYTES || fs::File::open(&file).is_err() {
            return Ok(OnDisk::without_bytes(size));
        }
        if is_opaque(path, &metadata, self.repo.is_private(path)?) {
            return Ok(OnDisk::Known(FileVersion {
                content: size,
                source: BytesAt::Private(file),
            }));
        }
        let mode = match change.and_then(|change| change.mode) {
            Some(mode) => mode,
            None if is_executable(&metadata) && self.repo.tracks_modes()? => 0o100_755,
            None => 0o100_644,
        };
        Ok(OnDisk::File(mode, file))
    }

    /// The paths whose content here is not what it is in `commit`, with their content here.
    /// Files that git has never been told of count only `with_new`.
    pub(super) fn delta(
        &self,
        commit: Option<&ObjectId>,
        with_new: bool,
    ) -> Result<BTreeMap<RepoPath, Content>> {
        let status = self.status()?;
        let committed = self.repo.changes(commit, status.head.as_ref())?;
        let listed = status
            .changes
            .iter()
            .filter(|(path, change)| with_new || !change.is_new() || committed.contains_key(path));
        let mut here = self.versions(&listed.map(|(path, _)| path).collect::<Vec<_>>())?;
        for (path, step) in &committed {
            here.entry(path.clone()).or_insert_with(|| FileVersion::after(step));
        }
        let mut delta = BTreeMap::new();
        for (path, version) in here {
            let in_the_commit = match committed.get(&path) {
                Some(step) => step.old.as_ref(),
                None => status.changes.get(&path).and_then(|change| change.in_head.as_ref()),
            };
            if version.content != FileVersion::of(in_the_commit).content {
                delta.insert(path, version.content);
            }
        }
        Ok(delta)
    }

    /// What stands for a private or huge file, whether it is staged or not.
    fn opaque_size(&self, path: &RepoPath) -> Result<Option<Content>> {
        let is_private = self.repo.is_private(path)?;
        let metadata = self.repo.root.join(path.as_str()).symlink_metadata().ok();
        let opaque = metadata.filter(|metadata| is_opaque(path, metadata, is_private));
        Ok(opaque.map(|metadata| Content::Size(metadata.len())))
    }

    /// A digest that stays the same when these changes are staged or committed.
    pub(super) fn digest<'a>(
        &self,
        delta: impl IntoIterator<Item = (&'a RepoPath, &'a Content)>,
    ) -> Result<String> {
        let mut text = String::new();
        for (path, content) in delta {
            text += &format!("{path}\0{}\0", self.opaque_size(path)?.as_ref().unwrap_or(content));
        }
        Ok(sha256(text.as_bytes())[..16].into())
    }

    /// Of all that differs from a commit. A file that is not read counts by its time too.
    fn digest_since(&self, commit: Option<&ObjectId>) -> Result<String> {
        let delta = self.delta(commit, true)?;
        let mut unread = String::new();
        for path in delta.keys() {
            if self.opaque_size(path)?.is_some() {
                unread += &format!("{:?}\0", self.written_at(path));
            }
        }
        for (path, _) in self.status()?.changes.iter().filter(|(_, change)| change.dirty_inside) {
            unread.extend(self.of_submodule(path, |inner| inner.state())?.map(|state| state.delta));
        }
        let digest = self.digest(&delta)?;
        Ok(if unread.is_empty() {
            digest
        } else {
            sha256((digest + &unread).as_bytes())[..16].into()
        })
    }

    /// In milliseconds.
    pub(super) fn written_at(&self, path: &RepoPath) -> Option<i64> {
        let time = disk::modified(&self.repo.root.join(path.as_str()))?;
        Some(chrono::DateTime::<chrono::Utc>::from(time).timestamp_millis())
    }

    /// `None` if no submodule is checked out there.
    pub(super) fn of_submodule<T>(
        &self,
        path: &RepoPath,
        ask: impl FnOnce(WorkTree) -> Result<T>,
    ) -> Result<Option<T>> {
        let inner = self.repo.other(&self.repo.root.join(path.as_str()));
        inner.map(|repo| ask(WorkTree::new(&repo, &Hashes::default()))).transpose()
    }

    /// What a check records of the tree that it ran on.
    pub fn state(&self) -> Result<TreeState> {
        let head = self.status()?.head.clone();
        Ok(TreeState { delta: self.digest_since(head.as_ref())?, head })
    }

    /// Whether the tree has the content that it had, whatever has been committed since.
    pub fn is_still(&self, state: &TreeState) -> Result<bool> {
        Ok(self.digest_since(state.head.as_ref())? == state.delta)
    }
}

enum OnDisk {
    Known(FileVersion),
    /// A plain file, with the mode that it would be given, that has yet to be hashed.
    File(u32, PathBuf),
}

impl OnDisk {
    fn without_bytes(content: Content) -> Self {
        Self::Known(FileVersion { content, source: BytesAt::Nowhere })
    }

    /// A link or a submodule. With no id, as for a plain folder, git would store nothing.
    fn pointer(mode: u32, id: Option<ObjectId>) -> Self {
        Self::without_bytes(id.map_or(Content::Absent, |id| Content::blob(mode, &id)))
    }
}

/// Whether a file's size stands for it in a snapshot. A huge one is slow to hash, and a bare secret
/// could be guessed from its hash.
pub(super) fn is_opaque(path: &RepoPath, metadata: &fs::Metadata, is_private: bool) -> bool {
    metadata.is_file() && ((is_private && !path.is_source()) || metadata.len() > MAX_HASHED_BYTES)
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
