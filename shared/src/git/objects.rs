//! Blobs: those in commits, and those that files would become.

use std::collections::BTreeMap;
use std::time::Instant;

use sha2::{Digest, Sha256};

use super::Repo;
use super::blob::Blob;
use super::database::Database;
use crate::model::{Error, ObjectId, RepoPath, Result};

/// Reads a line of `ls-tree`: `MODE TYPE ID`, a tab, and the path.
fn tree_entry(line: &str) -> Option<(RepoPath, Blob)> {
    let (about, path) = line.split_once('\t')?;
    let [mode, _, id] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
    Some((path.parse().ok()?, Blob::parse(mode, id)?))
}

/// A path in the C-style quotes that git reads, so that it may hold any character.
fn quoted(path: &RepoPath) -> String {
    let escaped = path.as_str().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("\"{escaped}\"")
}

impl Repo {
    /// `None` once time is up, so that the call to git says so.
    pub(super) fn database(&self) -> Option<&Database> {
        crate::watchdog::wake();
        let open = || Database::open(&self.common_dir().join("objects"));
        let has_time = self.deadline.get().is_none_or(|deadline| Instant::now() < *deadline);
        self.known.database.get_or_init(open).as_ref().filter(|_| has_time)
    }

    /// Those of `paths` that are files in `commit`.
    pub fn blobs_in(
        &self,
        commit: &ObjectId,
        paths: &[&RepoPath],
    ) -> Result<BTreeMap<RepoPath, Blob>> {
        if paths.is_empty() {
            return Ok(BTreeMap::new());
        }
        if let Some(blobs) = self.database().and_then(|it| it.blobs_in(commit, paths)) {
            return Ok(blobs);
        }
        let text = self.text_for_paths(&["ls-tree", "-z", commit.as_str()], paths)?;
        Ok(text.split('\0').filter_map(tree_entry).collect())
    }

    /// The size of each named object, or `None` where this clone lacks it.
    pub fn sizes(&self, names: &[&str]) -> Result<Vec<Option<u64>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let sizes: Vec<_> = names.iter().map(|name| self.database()?.size(name)).collect();
        if !sizes.contains(&None) {
            return Ok(sizes);
        }
        let input = names.join("\n") + "\n";
        let args = ["cat-file", "--batch-check=%(objectsize)"];
        let answer = self.run(&args, input.as_bytes())?;
        // Git calls an object missing if it is damaged too, and says why only on stderr.
        if !answer.status.success() || answer.stderr.starts_with(b"error: ") {
            return Err(super::failure(&args, &answer));
        }
        Ok(String::from_utf8_lossy(&answer.stdout).lines().map(|line| line.parse().ok()).collect())
    }

    pub fn size_of(&self, id: &ObjectId) -> Result<Option<u64>> {
        Ok(self.sizes(&[id.as_str()])?.pop().flatten())
    }

    pub fn has(&self, id: &ObjectId) -> Result<bool> {
        Ok(self.size_of(id)?.is_some())
    }

    /// The bytes of each object that this clone has and that is within `max_bytes`.
    pub fn read_blobs(
        &self,
        ids: &[&ObjectId],
        max_bytes: u64,
    ) -> Result<BTreeMap<ObjectId, Vec<u8>>> {
        let sizes = self.sizes(&ids.iter().map(|id| id.as_str()).collect::<Vec<_>>())?;
        let wanted: BTreeMap<_, _> = std::iter::zip(ids, sizes)
            .filter_map(|(id, size)| Some((*id, size.filter(|size| *size <= max_bytes)? as usize)))
            .collect();
        let read = wanted.keys().map(|&id| Some((id.clone(), self.database()?.bytes(id)?)));
        if let Some(blobs) = read.collect() {
            return Ok(blobs);
        }
        let input: String = wanted.keys().flat_map(|id| [id.as_str(), "\n"]).collect();
        // With an empty format, each object comes between two line feeds.
        let stream = self.bytes(&["cat-file", "--batch="], input.as_bytes())?;
        let mut blobs = BTreeMap::new();
        let mut start = 1;
        for (id, size) in wanted {
            let Some(bytes) = stream.get(start..start + size) else { break };
            blobs.insert(id.clone(), bytes.to_vec());
            start += size + 2;
        }
        Ok(blobs)
    }

    /// The ids that `git add` would give these files, with the repository's filters applied.
    pub fn hash_files(&self, paths: &[&RepoPath]) -> Result<Vec<ObjectId>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = paths.iter().map(|path| quoted(path) + "\n").collect();
        let ids = self.bytes(&["hash-object", "--stdin-paths"], input.as_bytes())?;
        let ids: Vec<_> =
            String::from_utf8_lossy(&ids).lines().filter_map(ObjectId::from_git).collect();
        if ids.len() == paths.len() { Ok(ids) } else { Err(super::unexpected("hash-object")) }
    }

    /// The id of a blob with exactly these bytes.
    pub fn hash_bytes(&self, bytes: &[u8]) -> Result<ObjectId> {
        let sha256 = match &self.status()?.head {
            Some(head) => head.as_str().len() == 64,
            None => self.text(&["rev-parse", "--show-object-format"])?.trim() == "sha256",
        };
        let id = if sha256 {
            let hash =
                Sha256::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes);
            Some(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
        } else {
            git2::Oid::hash_object(git2::ObjectType::Blob, bytes).ok().map(|id| id.to_string())
        };
        let id = id.and_then(|id: String| ObjectId::from_git(&id));
        id.ok_or_else(|| Error::failed("libgit2 could not hash a file", "Try again."))
    }

    /// Those of `paths` that were committed with CRLF. Under `autocrlf`, `git add` leaves their
    /// line endings alone, whereas `hash-object` converts them.
    pub fn kept_with_crlf(&self, paths: &[&RepoPath]) -> Result<Vec<RepoPath>> {
        let text = self.text_for_paths(&["ls-files", "--eol", "-z"], paths)?;
        let mut kept = Vec::new();
        for (about, path) in text.split('\0').filter_map(|line| line.split_once('\t')) {
            let is_stored_with_crlf = about.starts_with("i/crlf") || about.starts_with("i/mixed");
            let is_always_converted = about.contains("attr/text") && !about.contains("text=auto");
            if is_stored_with_crlf && !is_always_converted {
                kept.extend(path.parse().ok());
            }
        }
        Ok(kept)
    }

    /// A patch from `from` to `to`, or to the work tree, limited to `paths` unless that is empty.
    /// Unlike `git diff`, it neither refreshes the index nor follows the user's settings.
    pub fn patch(&self, from: &ObjectId, to: Option<&ObjectId>, paths: &[&str]) -> Result<Vec<u8>> {
        let mut args = vec![if to.is_some() { "diff-tree" } else { "diff-index" }];
        args.extend(["-p", "-M", "--binary", from.as_str()]);
        args.extend(to.map(ObjectId::as_str));
        self.bytes(&[&args[..], &["--"], paths].concat(), b"")
    }
}
