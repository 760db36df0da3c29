//! A note's unpushed commits, as a git bundle. It needs no ref, on either side.

use crate::git::Repo;
use crate::model::{Error, ObjectId, Result};

/// The commits that lead to `head` and that no remote has.
pub struct Unpushed {
    /// Empty if there are none.
    pub bundle: Vec<u8>,
    pub commits: usize,
    /// The commits that whoever takes them in must have already.
    pub needs: Vec<ObjectId>,
}

pub fn unpushed(repo: &Repo, head: &ObjectId) -> Result<Unpushed> {
    let commits = repo.unpushed(head)?;
    if commits == 0 {
        return Ok(Unpushed { bundle: Vec::new(), commits, needs: vec![head.clone()] });
    }
    let listed = repo.run_for_kept_work(
        &["rev-list", "--boundary", head.as_str(), "--not", "--remotes", "--"],
        b"",
    )?;
    let listed = String::from_utf8_lossy(&listed);
    let needs: Vec<_> =
        listed.lines().filter_map(|line| ObjectId::from_git(line.strip_prefix('-')?)).collect();
    let is_sha256 = head.as_str().len() == 64;
    let mut header =
        if is_sha256 { "# v3 git bundle\n@object-format=sha256\n" } else { "# v2 git bundle\n" }
            .to_owned();
    let mut revisions = format!("{head}\n");
    for commit in &needs {
        header += &format!("-{commit}\n");
        revisions += &format!("^{commit}\n");
    }
    let mut bundle = format!("{header}{head} HEAD\n\n").into_bytes();
    bundle.extend(
        repo.run_for_kept_work(
            &["pack-objects", "--revs", "--stdout", "-q"],
            revisions.as_bytes(),
        )?,
    );
    Ok(Unpushed { bundle, commits, needs })
}

/// Adds the objects to the repository. Git checks each of them first.
pub fn take_in(repo: &Repo, bundle: &[u8]) -> Result<()> {
    let header_end = bundle.windows(2).position(|pair| pair == b"\n\n");
    let pack = &bundle[header_end.map_or(0, |end| end + 2)..];
    repo.run_for_kept_work(&["index-pack", "--stdin", "--strict"], pack).map(drop).map_err(
        |error| {
            Error { hint: "Nothing was stored. Export it again.".into(), ..error }
                .within("its commits cannot be taken in")
        },
    )
}
