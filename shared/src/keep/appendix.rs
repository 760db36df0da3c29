//! Makes a keep out of a note's Diff Appendix, for a note that has come from another machine.

use std::collections::BTreeMap;

use git2::{Diff, Patch};

use super::files::MAX_FILE_BYTES;
use super::{Base, Blobs, Digest, Keep, KeptFile, Kind, Occasion};
use crate::format::markdown::{self, LineKind};
use crate::git::Repo;
use crate::model::{Content, Note, RepoPath, Result, Role};

/// It has only the files that come out exactly as the note's snapshot recorded them.
pub fn keep_of(repo: &Repo, note: &Note) -> Result<Option<(Keep, Blobs)>> {
    let Some(record) = note.record() else { return Ok(None) };
    let (Some(head), Some(diff)) = (&record.head, diff_in(note.sections.get(Role::Diff))) else {
        return Ok(None);
    };
    if !repo.has(head)? {
        return Ok(None);
    }
    let in_head = repo.blobs_in(head, &record.paths.keys().collect::<Vec<_>>())?;
    let bases = repo
        .read_blobs(&in_head.values().map(|blob| &blob.id).collect::<Vec<_>>(), MAX_FILE_BYTES)?;
    let mut files = BTreeMap::new();
    let mut blobs = Blobs::new();
    for (index, delta) in diff.deltas().enumerate() {
        let path = delta.new_file().path().and_then(|path| path.to_str()?.parse::<RepoPath>().ok());
        let Some((path, saved)) = path.and_then(|path| record.paths.get_key_value(&path)) else {
            continue;
        };
        let old = in_head.get(path);
        let old_bytes = old.and_then(|blob| bases.get(&blob.id)).map_or(&[][..], Vec::as_slice);
        let Some(bytes) = applied(&diff, index, old_bytes) else { continue };
        let kind = match &saved.content {
            Content::Absent => Kind::Absent,
            Content::Blob { mode, .. }
                if *mode != crate::git::SYMLINK
                    && Content::blob(*mode, &repo.hash_bytes(&bytes)?) == saved.content =>
            {
                Kind::File { bytes: Digest::of(&bytes), permissions: mode & 0o755 }
            }
            _ => continue,
        };
        blobs.extend(kind.digest().map(|digest| (digest.clone(), bytes)));
        files.insert(path.clone(), KeptFile::new(kind, Base::of(old)));
    }
    let empty = Keep::new(
        Occasion::Import,
        note.header.created_at,
        record.branch.clone(),
        Some(head.clone()),
    );
    let keep = Keep { files, ..empty };
    Ok((!keep.files.is_empty()).then_some((keep, blobs)))
}

fn diff_in(section: &str) -> Option<Diff<'static>> {
    let fenced: Vec<_> =
        markdown::lines(section).filter(|line| line.kind == LineKind::Quoted).collect();
    let [_, inside @ .., _] = &fenced[..] else { return None };
    let patch: String = inside.iter().flat_map(|line| [line.text, "\n"]).collect();
    Diff::from_buffer(patch.as_bytes()).ok()
}

fn applied(diff: &Diff, index: usize, old: &[u8]) -> Option<Vec<u8>> {
    let patch = Patch::from_diff(diff, index).ok()??;
    let old: Vec<_> = old.split_inclusive(|byte| *byte == b'\n').collect();
    let mut new = Vec::new();
    let mut copied = 0;
    for number in 0..patch.num_hunks() {
        let (hunk, lines) = patch.hunk(number).ok()?;
        let start = (hunk.old_start() as usize).saturating_sub(usize::from(hunk.old_lines() > 0));
        new.extend(old.get(copied..start)?.concat());
        for line in 0..lines {
            let line = patch.line_in_hunk(number, line).ok()?;
            if matches!(line.origin(), ' ' | '+') {
                new.extend(line.content());
            }
        }
        copied = start + hunk.old_lines() as usize;
    }
    new.extend(old.get(copied..)?.concat());
    Some(new)
}
