//! Reads objects without starting git. An object never changes, so no setting of git's bears on it.
//!
//! Whatever is not found here is asked of git, which alone can say whether it is missing or
//! damaged, and which can read a SHA-256 repository.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Mutex;

use git2::{ErrorClass, ErrorCode, ObjectType, Odb, Oid, Repository};

use super::Blob;
use crate::model::{ObjectId, RepoPath};

/// A repository that has objects and nothing else.
pub(super) struct Database(Mutex<Repository>);

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Database")
    }
}

fn sha1(id: &str) -> Option<Oid> {
    id.parse().ok().filter(|_| id.len() == 40)
}

impl Database {
    pub fn open(objects: &Path) -> Option<Self> {
        let database = Odb::new().ok()?;
        database.add_disk_alternate(objects.to_str()?).ok()?;
        Some(Self(Repository::from_odb(database).ok()?.into()))
    }

    pub fn size(&self, id: &str) -> Option<u64> {
        Some(self.0.lock().ok()?.odb().ok()?.read_header(sha1(id)?).ok()?.0 as u64)
    }

    pub fn bytes(&self, id: &ObjectId) -> Option<Vec<u8>> {
        Some(self.0.lock().ok()?.odb().ok()?.read(sha1(id.as_str())?).ok()?.data().into())
    }

    /// Those of `paths` that are files in `commit`.
    pub fn blobs_in(
        &self,
        commit: &ObjectId,
        paths: &[&RepoPath],
    ) -> Option<BTreeMap<RepoPath, Blob>> {
        let repository = self.0.lock().ok()?;
        let root = repository.find_commit(sha1(commit.as_str())?).ok()?.tree().ok()?;
        let mut blobs = BTreeMap::new();
        // libgit2 would read a large folder's tree again for each path in it.
        let mut folders = BTreeMap::from([("", Some(root.clone()))]);
        for &path in paths {
            let (folder, name) = path.as_str().rsplit_once('/').unwrap_or(("", path.as_str()));
            if !folders.contains_key(folder) {
                let tree = match root.get_path(Path::new(folder)) {
                    Ok(entry) if entry.kind() == Some(ObjectType::Tree) => {
                        Some(repository.find_tree(entry.id()).ok()?)
                    }
                    // An object that is missing is an error of another class.
                    Err(error)
                        if error.class() != ErrorClass::Tree
                            || error.code() != ErrorCode::NotFound =>
                    {
                        return None;
                    }
                    _ => None,
                };
                folders.insert(folder, tree);
            }
            let entry = folders[folder].as_ref().and_then(|tree| tree.get_name(name));
            let blob = entry
                .and_then(|it| Blob::parse(&format!("{:o}", it.filemode()), &it.id().to_string()));
            blobs.extend(blob.map(|blob| (path.clone(), blob)));
        }
        Some(blobs)
    }
}
