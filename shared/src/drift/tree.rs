//! What a path holds, in a commit or in the work tree.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::text::sha256;

use crate::disk;
use crate::git::{Blob, Change, GITLINK, Repo, SYMLINK, Status, Step};
use crate::model::{Content, ObjectId, PathRecord, RepoPath, Result, TreeState};

/// Larger files are recorded by size.
pub(super) const MAX_HASHED_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Version {
    pub content: Content,
    pub source: Source,
}

/// Where a version's bytes can be read.
#[derive(Clone, Debug, Default)]
pub(super) enum Source {
    #[default]
    Nowhere,
    Object(ObjectId),
    File(PathBuf),
}

pub(super) type Versions = BTreeMap<RepoPath, Version>;

impl Version {
    pub fn of(blob: Option<&Blob>) -> Self {
        blob.map_or_else(Self::default, |blob| Self {
            content: Content::blob(blob.mode, &blob.id),
            source: Source::Object(blob.id.clone()),
        })
    }

    /// Whether this is the saved content, which may be known only by its size.
    pub fn is(&self, saved: &PathRecord, repo: &Repo) -> Result<bool> {
        Ok(match (&saved.content, &self.source) {
            (Content::Size(size), Source::Object(id)) => {
                !saved.earlier.contains(&self.content) && repo.size_of(id)? == Some(*size)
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
) -> Result<Versions> {
    let blobs = commit.map(|commit| repo.blobs_in(commit, paths)).transpose()?.unwrap_or_default();
    Ok(paths.iter().map(|path| ((*path).clone(), Version::of(blobs.get(path)))).collect())
}

/// The versions that some changes leave behind.
pub(super) fn after(changes: impl IntoIterator<Item = (RepoPath, Step)>) -> Versions {
    changes.into_iter().map(|(path, step)| (path, Version::of(step.new.as_ref()))).collect()
}

/// The metadata of a path, unless it is missing or a link on the way leads out of `root`.
pub(super) fn on_disk(root: &Path, path: &RepoPath) -> Option<(PathBuf, fs::Metadata)> {
    let file = root.join(path.as_str());
    let metadata = file.symlink_metadata().ok()?;
    disk::confine(root, file.parent()?).ok().map(|()| (file, metadata))
}

/// A work tree at one moment. Each file is hashed at most once.
pub(crate) struct WorkTree<'r> {
    pub repo: &'r Repo,
    known: RefCell<Versions>,
}

impl<'r> WorkTree<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, known: RefCell::default() }
    }

    pub(super) fn status(&self) -> Result<&'r Status> {
        self.repo.status()
    }

    /// Settles a changed file without a process, if its plain bytes are the expected blob.
    pub(super) fn expect(&self, path: &RepoPath, expected: &Content) -> Result<()> {
        if let Some(change) = self.status()?.changes.get(path).filter(|change| change.unstaged)
            && let Found::File(mode, file) = self.look(path, Some(change))?
            && let Ok(bytes) = fs::read(&file)
            && self.repo.hash_bytes(&bytes)?.is_some_and(|id| Content::blob(mode, &id) == *expected)
        {
            let version = Version { content: expected.clone(), source: Source::File(file) };
            self.known.borrow_mut().insert(path.clone(), version);
        }
        Ok(())
    }

    /// What `git add` would store for each of `paths`.
    pub(super) fn versions(&self, paths: &[&RepoPath]) -> Result<Versions> {
        let status = self.status()?;
        let mut known = self.known.borrow_mut();
        let wanted: BTreeSet<_> =
            paths.iter().copied().filter(|path| !known.contains_key(path)).collect();
        let unlisted: Vec<_> =
            wanted.iter().copied().filter(|p| !status.changes.contains_key(p)).collect();
        let committed = in_commit(self.repo, status.head.as_ref(), &unlisted)?;
        let mut files = Vec::new();
        for path in wanted {
            let change = status.changes.get(path);
            let found = match (change, committed.get(path)) {
                (Some(change), _) if !change.unstaged && self.opaque_size(path).is_none() => {
                    Found::Known(Version::of(change.in_index.as_ref()))
                }
                (None, Some(clean)) if clean.content != Content::Absent => {
                    Found::Known(clean.clone())
                }
                // What is neither listed nor committed may still be there, ignored.
                _ => self.look(path, change)?,
            };
            match found {
                Found::Known(version) => drop(known.insert(path.clone(), version)),
                Found::File(mode, file) => files.push((path, mode, file)),
            }
        }
        let ids = self.hash(&files.iter().map(|(path, ..)| *path).collect::<Vec<_>>())?;
        for ((path, mode, file), id) in files.into_iter().zip(ids) {
            known.insert(
                path.clone(),
                Version { content: Content::blob(mode, &id), source: Source::File(file) },
            );
        }
        Ok(paths
            .iter()
            .map(|path| ((*path).clone(), known.get(path).cloned().unwrap_or_default()))
            .collect())
    }

    fn hash(&self, paths: &[&RepoPath]) -> Result<Vec<ObjectId>> {
        let mut ids = self.repo.hash_files(paths)?;
        let mut converted = BTreeMap::new();
        for (index, (path, id)) in paths.iter().zip(&ids).enumerate() {
            let tracked =
                self.status()?.changes.get(path).is_some_and(|change| change.in_index.is_some());
            if tracked
                && let Ok(bytes) = fs::read(self.repo.root.join(path.as_str()))
                && bytes.contains(&b'\r')
                && let Some(plain) = self.repo.hash_bytes(&bytes)?.filter(|plain| plain != id)
            {
                converted.insert(*path, (index, plain));
            }
        }
        for path in self.repo.kept_with_crlf(&converted.keys().copied().collect::<Vec<_>>())? {
            if let Some((index, plain)) = converted.get(&path) {
                ids[*index] = plain.clone();
            }
        }
        Ok(ids)
    }

    fn look(&self, path: &RepoPath, change: Option<&Change>) -> Result<Found> {
        let known = |content| Ok(Found::Known(Version { content, source: Source::Nowhere }));
        let Some((file, metadata)) = on_disk(&self.repo.root, path) else {
            return known(Content::Absent);
        };
        let blob = |mode, id: Option<ObjectId>| {
            known(id.map_or(Content::Absent, |id| Content::blob(mode, &id)))
        };
        if let Ok(target) = fs::read_link(&file) {
            return blob(SYMLINK, self.repo.hash_bytes(target.as_os_str().as_encoded_bytes())?);
        }
        if !metadata.is_file() {
            return blob(GITLINK, self.repo.other(&file).and_then(|inner| inner.head().ok()?));
        }
        if is_opaque(path, &metadata) || fs::File::open(&file).is_err() {
            return known(Content::Size(metadata.len()));
        }
        let mode = match change.and_then(|change| change.mode) {
            Some(mode) => mode,
            None if is_executable(&metadata) && self.repo.tracks_modes()? => 0o100_755,
            None => 0o100_644,
        };
        Ok(Found::File(mode, file))
    }

    /// The paths whose content here is not what it is in `commit`, with their content here.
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
            here.entry(path.clone()).or_insert_with(|| Version::of(step.new.as_ref()));
        }
        let there = |path: &RepoPath| match committed.get(path) {
            Some(step) => step.old.as_ref(),
            None => status.changes.get(path).and_then(|change| change.in_head.as_ref()),
        };
        here.retain(|path, version| version.content != Version::of(there(path)).content);
        Ok(here.into_iter().map(|(path, version)| (path, version.content)).collect())
    }

    /// What stands for a sensitive or huge file, whether it is staged or not.
    fn opaque_size(&self, path: &RepoPath) -> Option<Content> {
        let metadata = self.repo.root.join(path.as_str()).symlink_metadata().ok()?;
        is_opaque(path, &metadata).then_some(Content::Size(metadata.len()))
    }

    /// A digest that stays the same when these changes are staged or committed.
    pub(super) fn digest<'a>(
        &self,
        delta: impl IntoIterator<Item = (&'a RepoPath, &'a Content)>,
    ) -> String {
        let line = |(path, content): (&RepoPath, &Content)| {
            format!("{path}\0{}\0", self.opaque_size(path).as_ref().unwrap_or(content))
        };
        sha256(delta.into_iter().map(line).collect::<String>().as_bytes())[..16].into()
    }

    pub fn state(&self) -> Result<TreeState> {
        let head = self.status()?.head.clone();
        Ok(TreeState { delta: self.digest(&self.delta(head.as_ref(), true)?), head })
    }

    /// Whether the tree has the content that it had, whatever has been committed since.
    pub fn is_still(&self, state: &TreeState) -> Result<bool> {
        Ok(self.digest(&self.delta(state.head.as_ref(), true)?) == state.delta)
    }
}

enum Found {
    Known(Version),
    /// A plain file, with the mode that it would be given, that has yet to be hashed.
    File(u32, PathBuf),
}

pub(super) fn is_opaque(path: &RepoPath, metadata: &fs::Metadata) -> bool {
    metadata.is_file() && (path.is_sensitive() || metadata.len() > MAX_HASHED_BYTES)
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
