//! Uncommitted work that a snapshot's hashes do not show. Nothing that rests on it is called intact
//! once there is a sign that it has changed.

use super::tree::{FileVersion, WorkTree};
use crate::model::Classification::{Drifted, Unverifiable};
use crate::model::{Content, Error, ObjectId, Record, RepoPath, Result, Unread, Verdict, Work};

const MAX_PATHS: usize = 20;

pub(super) fn record(tree: &WorkTree, record: &mut Record) -> Result<()> {
    for (path, change) in &tree.status()?.changes {
        let is_only_staged = || {
            let committed = FileVersion::of(change.in_head.as_ref()).content;
            Ok::<_, Error>(
                change.unstaged
                    && change.in_index != change.in_head
                    && tree.versions(&[path])?[path].content == committed,
            )
        };
        let unread = match (record.paths.get(path).map(|saved| &saved.content), &change.in_index) {
            _ if record.unread.len() == MAX_PATHS => break,
            _ if change.dirty_inside => {
                tree.of_submodule(path, |inner| inner.state())?.map(Unread::Submodule)
            }
            (Some(Content::Size(_)), _) => tree.written_at(path).map(Unread::Written),
            (_, Some(staged)) if is_only_staged()? => Some(Unread::Staged(staged.id.clone())),
            _ => None,
        };
        record.unread.extend(unread.map(|unread| (path.clone(), unread)));
    }
    Ok(())
}

pub(super) fn compare(tree: &WorkTree, record: &Record, verdict: &mut Verdict) -> Result<()> {
    if verdict.work != Work::Intact {
        return Ok(());
    }
    let status = tree.status()?;
    for (path, unread) in &record.unread {
        let change = status.changes.get(path);
        let (work, classification, words) = match unread {
            Unread::Written(then) if change.is_some() && tree.written_at(path) != Some(*then) => (
                Work::Unknown,
                Unverifiable,
                format!("{path} has been written since the note, and its content is not compared"),
            ),
            Unread::Submodule(then)
                if tree.of_submodule(path, |inner| inner.is_still(then))? != Some(true) =>
            {
                (
                    Work::Changed,
                    Drifted,
                    format!("the uncommitted work in the submodule {path} is not as it was saved"),
                )
            }
            Unread::Staged(id) if !has_blob(tree, path, id)? => (
                Work::Changed,
                Drifted,
                format!(
                    "what was staged of {path} no longer is; `handoff restore` has it if it was lost"
                ),
            ),
            _ => continue,
        };
        verdict.work = verdict.work.max(work);
        verdict.add(classification, words);
    }
    Ok(())
}

/// Whether it is still staged, or has been committed or put in the file.
fn has_blob(tree: &WorkTree, path: &RepoPath, id: &ObjectId) -> Result<bool> {
    let staged = tree.status()?.changes.get(path).and_then(|change| change.in_index.as_ref());
    let is_it = |mode| Content::blob(mode, id);
    Ok(staged.is_some_and(|blob| blob.id == *id)
        || matches!(&tree.versions(&[path])?[path].content, here @ Content::Blob { mode, .. } if *here == is_it(*mode)))
}
