//! Reads objects without starting git. An object never changes, so no setting of git's bears on it.
//!
//! Whatever is not found here is asked of git, which alone can say whether it is missing or
//! damaged, and which can read a SHA-256 repository.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::path::Path;

use git2::{ObjectType, Odb, Oid};

use super::blob::Blob;
use crate::model::{ObjectId, RepoPath};

pub(super) struct Database(Odb<'static>);

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Database")
    }
}

/// Each name in a tree, with its mode and id.
type Tree = BTreeMap<Vec<u8>, (&'static str, Oid)>;

fn sha1(id: &str) -> Option<Oid> {
    id.parse().ok().filter(|_| id.len() == 40)
}

impl Database {
    pub fn open(objects: &Path) -> Option<Self> {
        let database = Odb::new().ok()?;
        database.add_disk_alternate(objects.to_str()?).ok()?;
        Some(Self(database))
    }

    pub fn size(&self, id: &str) -> Option<u64> {
        Some(self.0.read_header(sha1(id)?).ok()?.0 as u64)
    }

    pub fn bytes(&self, id: &ObjectId) -> Option<Vec<u8>> {
        Some(self.0.read(sha1(id.as_str())?).ok()?.data().into())
    }

    /// Those of `paths` that are files in `commit`.
    pub fn blobs_in(
        &self,
        commit: &ObjectId,
        paths: &[&RepoPath],
    ) -> Option<BTreeMap<RepoPath, Blob>> {
        let commit = self.bytes(commit)?;
        let root = sha1(str::from_utf8(commit.strip_prefix(b"tree ")?.get(..40)?).ok()?)?;
        let mut trees = BTreeMap::new();
        let mut blobs = BTreeMap::new();
        for &path in paths {
            let mut entry = Some(("40000", root));
            for name in path.as_str().split('/') {
                entry = match entry {
                    Some(("40000", id)) => {
                        let tree = match trees.entry(id) {
                            Entry::Occupied(known) => known.into_mut(),
                            Entry::Vacant(place) => place.insert(self.tree(id)?),
                        };
                        tree.get(name.as_bytes()).copied()
                    }
                    _ => None,
                };
            }
            let blob = entry.and_then(|(mode, id)| Blob::parse(mode, &id.to_string()));
            blobs.extend(blob.map(|blob| (path.clone(), blob)));
        }
        Some(blobs)
    }

    /// An entry is a mode, a space, a name, a zero and the id's bytes.
    fn tree(&self, id: Oid) -> Option<Tree> {
        let object = self.0.read(id).ok().filter(|it| it.kind() == ObjectType::Tree)?;
        let (mut tree, mut rest) = (Tree::new(), object.data());
        while !rest.is_empty() {
            let (about, after) = rest.split_at(rest.iter().position(|byte| *byte == 0)?);
            let (mode, name) = about.split_at(about.iter().position(|byte| *byte == b' ')?);
            // Very old trees have other spellings of a mode, which git puts right.
            let modes = ["40000", "100644", "100755", "120000", "160000"];
            let mode = modes.into_iter().find(|known| known.as_bytes() == mode)?;
            tree.insert(name[1..].into(), (mode, Oid::from_bytes(after.get(1..21)?).ok()?));
            rest = &after[21..];
        }
        Some(tree)
    }
}
