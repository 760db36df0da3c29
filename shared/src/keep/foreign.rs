//! Kept work that is leaving this machine, or has come from another.

use super::{Blobs, Digest, Keep, Kind};
use crate::drift::with_line_feeds_alone;
use crate::format::secrets;
use crate::git::Repo;
use crate::model::{Content, Record, RepoPath, Result};

/// Why a path's content must not travel, or be written from a keep that has travelled.
pub fn unfit_to_travel(repo: &Repo, paths: &[&RepoPath]) -> Result<Vec<(RepoPath, &'static str)>> {
    let ignored = repo.ignored(paths)?;
    let mut unfit = Vec::new();
    for &path in paths {
        if repo.is_private(path)? {
            unfit.push((path.clone(), "private"));
        } else if ignored.contains(path) {
            unfit.push((path.clone(), "ignored"));
        }
    }
    Ok(unfit)
}

/// Takes out of a keep, and names in it, the files that must not leave this machine.
pub fn leave_out_what_is_private(repo: &Repo, keep: &mut Keep, blobs: &mut Blobs) -> Result<()> {
    let mut unfit = unfit_to_travel(repo, &keep.files.keys().collect::<Vec<_>>())?;
    for (path, file) in &keep.files {
        match file.kind.digest().map(|digest| blobs.get(digest)) {
            Some(None) => unfit.push((path.clone(), "its kept copy is damaged")),
            Some(Some(bytes)) if secrets::holds_one(&String::from_utf8_lossy(bytes)) => {
                unfit.push((path.clone(), "holds a likely secret"));
            }
            _ => {}
        }
    }
    for (path, why) in unfit {
        if keep.files.remove(&path).is_some() {
            keep.left_out.push(format!("{path} ({why})"));
        }
    }
    blobs.retain(|digest, _| keep.digests().any(|needed| needed == digest));
    Ok(())
}

/// Gives an imported keep's files the line endings and modes that this checkout would have. The
/// note's snapshot says what git would have stored of them where they were made.
pub fn fit_to_this_checkout(
    repo: &Repo,
    keep: &mut Keep,
    blobs: &mut Blobs,
    record: &Record,
) -> Result<()> {
    let paths: Vec<_> = keep.files.keys().collect();
    let (endings, texts) = (repo.attribute("eol", &paths)?, repo.attribute("text", &paths)?);
    for (path, file) in &mut keep.files {
        let (Kind::File { bytes: digest, permissions }, Some(saved)) =
            (&mut file.kind, record.paths.get(path))
        else {
            continue;
        };
        let Content::Blob { mode, .. } = saved.content else { continue };
        if (mode ^ *permissions) & 0o100 != 0 {
            *permissions = mode & 0o755;
        }
        let mut bytes = with_line_feeds_alone(&blobs[digest]);
        let is_stored_so = Content::blob(mode, &repo.hash_bytes(&bytes)?) == saved.content;
        if !is_stored_so || bytes.contains(&0) || bytes.contains(&b'\r') {
            continue;
        }
        let has_crlf_here = match endings.get(path) {
            _ if texts.get(path).is_some_and(|text| text == "unset") => false,
            Some(ending) => ending == "crlf",
            None => repo.checks_out_crlf()?,
        };
        if has_crlf_here {
            bytes = bytes.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        }
        *digest = Digest::of(&bytes);
        blobs.insert(digest.clone(), bytes);
    }
    blobs.retain(|digest, _| keep.digests().any(|needed| needed == digest));
    Ok(())
}
