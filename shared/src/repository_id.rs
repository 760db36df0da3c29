//! A name for a repository that follows it through a rename, and that neither a copy of it nor a
//! later repository at the same path has. Its sessions are filed under that.

use crate::model::text::fingerprint;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use crate::disk;
use crate::git::Repo;
use crate::model::Result;

/// Has the id on its first line, and then where the git directory was last seen.
fn file_in(common_dir: &Path) -> PathBuf {
    common_dir.join("handoff").join("id")
}

fn stored_in(common_dir: &Path) -> Option<(String, String)> {
    let text = fs::read_to_string(file_in(common_dir)).ok()?;
    let (id, place) = text.split_once('\n')?;
    (id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| (id.into(), place.into()))
}

/// `None` until one has been assigned.
pub fn of(repo: &Repo) -> Option<String> {
    let here = repo.common_dir();
    let (id, place) = stored_in(&here)?;
    let is_a_copy = place != here.to_string_lossy()
        && stored_in(Path::new(&place)).is_some_and(|(theirs, _)| theirs == id)
        && dunce::canonicalize(&place).ok() != dunce::canonicalize(&here).ok();
    (!is_a_copy).then_some(id)
}

/// Gives the repository an id if it has none, and notes where it now is.
pub fn assign(repo: &Repo) -> Result<()> {
    let here = repo.common_dir();
    if stored_in(&here).is_some_and(|(_, place)| place == here.to_string_lossy()) {
        return Ok(());
    }
    // Of the hooks that get here at once, one makes the file, and the others work out the same id from it.
    let (file, with_the_place) = (file_in(&here), |id: String| format!("{id}\n{}", here.display()));
    if disk::create(
        &file,
        &with_the_place(format!("{:016x}", RandomState::new().hash_one(()))),
        None,
    )? {
        return Ok(());
    }
    let of_a_copy =
        || fingerprint(with_the_place(stored_in(&here).unwrap_or_default().0).as_bytes());
    disk::replace(&file, &with_the_place(of(repo).unwrap_or_else(of_a_copy)))
}
