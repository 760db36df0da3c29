//! Looks for secrets in the commits that an export would carry. A file can be left out of an export,
//! but not out of a commit, and a later commit that deletes it does not take it out of the earlier.

use std::collections::{BTreeMap, BTreeSet};

use crate::format::secrets;
use crate::git::Repo;
use crate::model::{ObjectId, Privacy, RepoPath, Result};

const LARGEST_SCANNED: u64 = 64 << 20;
const READ_AT_ONCE: usize = 32;

/// A commit, or a version of a file, that no remote has.
struct Object {
    id: ObjectId,
    path: Option<RepoPath>,
}

/// Each file or message that should not leave, with why. `pushed` are the commits that the others build on.
pub fn secrets_in_unpushed(
    repo: &Repo,
    head: &ObjectId,
    pushed: &[ObjectId],
) -> Result<BTreeSet<String>> {
    let mut found = private_files(repo, head)?;
    for objects in unpushed_objects(repo, head)?.chunks(READ_AT_ONCE) {
        let ids: Vec<_> = objects.iter().map(|object| &object.id).collect();
        let contents = repo.read_blobs(&ids, LARGEST_SCANNED)?;
        for Object { id, path } in objects {
            let text = contents.get(id).map(|bytes| String::from_utf8_lossy(bytes));
            let suspect = text.filter(|text| secrets::holds_one(text));
            found.extend(match (path, suspect) {
                (Some(path), Some(text)) if adds_a_secret(repo, path, &text, pushed)? => {
                    Some(format!("{path} (holds a likely secret)"))
                }
                (None, Some(_)) => {
                    Some(format!("the message of {} (holds a likely secret)", id.short()))
                }
                _ => None,
            });
        }
    }
    Ok(found)
}

/// A blob is listed under only one of its names, so the names are asked for apart.
fn private_files(repo: &Repo, head: &ObjectId) -> Result<BTreeSet<String>> {
    let log = [
        "log",
        "-z",
        "--format=",
        "--name-status",
        "--no-renames",
        "--diff-merges=first-parent",
        "--root",
    ];
    let unpushed = [head.as_str(), "--not", "--remotes", "--"];
    let listed = repo.run_for_kept_work(&[&log[..], &unpushed].concat(), b"")?;
    let listed = String::from_utf8_lossy(&listed);
    let mut found = BTreeSet::new();
    for fields in Vec::from_iter(listed.split('\0')).chunks(2) {
        if let [change @ ("A" | "M"), path] = fields
            && let Ok(path) = path.parse::<RepoPath>()
            && !path.is_source()
            // Whoever pushed a file that only sounds private knew better.
            && (path.privacy() == Privacy::Private || (path.may_be_private() && *change == "A"))
        {
            found.insert(format!("{path} (private)"));
        }
    }
    Ok(found)
}

fn unpushed_objects(repo: &Repo, head: &ObjectId) -> Result<Vec<Object>> {
    let list = ["rev-list", "--objects", head.as_str(), "--not", "--remotes", "--"];
    let describe = ["cat-file", "--batch-check=%(objecttype) %(objectname) %(rest)"];
    let described = repo.run_for_kept_work(&describe, &repo.run_for_kept_work(&list, b"")?)?;
    let mut objects = Vec::new();
    for line in String::from_utf8_lossy(&described).lines() {
        if let ["blob" | "commit", id, path] = line.splitn(3, ' ').collect::<Vec<_>>()[..]
            && let Some(id) = ObjectId::from_git(id)
        {
            objects.push(Object { id, path: path.parse().ok() });
        }
    }
    Ok(objects)
}

/// A line that has been pushed, as a test's made-up key may have been, is no news to the other clone.
fn adds_a_secret(repo: &Repo, path: &RepoPath, text: &str, pushed: &[ObjectId]) -> Result<bool> {
    let mut versions = BTreeMap::new();
    for commit in pushed {
        if let Some(blob) = repo.blobs_in(commit, &[path])?.get(path) {
            versions.extend(repo.read_blobs(&[&blob.id], LARGEST_SCANNED)?);
        }
    }
    let versions: Vec<_> = versions.values().map(|bytes| String::from_utf8_lossy(bytes)).collect();
    let known: BTreeSet<_> = versions.iter().flat_map(|version| version.lines()).collect();
    let added: Vec<_> = text.lines().filter(|line| !known.contains(line)).collect();
    Ok(secrets::holds_one(&added.join("\n")))
}
