//! What has become of the files that sessions changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::past_session::{LeftFile, Session, files_left_by};
use super::task::Task;
use crate::context::Context;
use crate::git::Repo;
use crate::model::{ObjectId, RepoPath, Result, SessionId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileState {
    Uncommitted,
    /// The change is in no file, no commit of the branch and not the newest stash.
    Gone,
    /// With the stash's name.
    Stashed(String),
    Committed,
}

impl LeftFile {
    pub fn is_as_left(&self, repo: &Repo, path: &RepoPath) -> bool {
        self.stamp.as_ref().is_some_and(|stamp| stamp.still_holds(repo, path))
    }

    /// Whether a commit up to `tip` has changed the file since. `None` if the commit that it was a change to is not known.
    pub fn is_committed(
        &self,
        repo: &Repo,
        path: &RepoPath,
        tip: Option<&ObjectId>,
    ) -> Result<Option<bool>> {
        let Some((then, tip)) = self.head.as_ref().zip(tip) else { return Ok(None) };
        Ok(Some(then != tip && repo.blobs_in(then, &[path])? != repo.blobs_in(tip, &[path])?))
    }

    /// Whether a file that is uncommitted now still has this session's work in it, as far as is known.
    fn still_stands(&self, repo: &Repo, path: &RepoPath) -> bool {
        let head = repo.status().ok().and_then(|status| status.head.as_ref());
        self.is_as_left(repo, path)
            || (self.cleaned.is_none() && self.is_committed(repo, path, head) != Ok(Some(true)))
    }
}

/// If git cannot say, what the journal last had of a file is believed.
fn is_dirty(repo: &Repo, path: &RepoPath, left: &LeftFile) -> bool {
    repo.status().map_or(left.cleaned.is_none(), |status| status.changes.contains_key(path))
}

/// For each uncommitted file, the session that was the last to change it. One that the user has changed
/// after that work was committed or discarded has none.
pub fn owners(repo: &Repo, sessions: &[Session]) -> BTreeMap<RepoPath, SessionId> {
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for session in sessions {
        for (path, left) in session.files.iter().filter(|(path, left)| is_dirty(repo, path, left)) {
            claims.entry(path).or_default().push((left, &session.id));
        }
    }
    let mut owners = BTreeMap::new();
    for (path, mut claims) in claims {
        claims.sort_by_key(|(left, _)| Reverse(left.at));
        let last = claims.first().filter(|(left, _)| left.still_stands(repo, path));
        // What has come back from a stash is as an earlier session left it.
        let owner = last.or(claims.iter().find(|(left, _)| left.is_as_left(repo, path)));
        owners.extend(owner.map(|(_, id)| (path.clone(), (*id).clone())));
    }
    owners
}

/// A task's files as they are now, less those whose change it took back itself.
pub fn states_of(context: &Context, task: &Task) -> Result<BTreeMap<RepoPath, FileState>> {
    let mut states = BTreeMap::from_iter(
        task.uncommitted.iter().map(|path| (path.clone(), FileState::Uncommitted)),
    );
    let Some(repo) = &context.repo else { return Ok(states) };
    let mut files = BTreeMap::new();
    for session in &task.sessions {
        let conversation = &session.conversation;
        let has_lost_its_worktree = conversation.worktree != session.dir.worktree
            && repo.other(Path::new(&conversation.root)).is_none();
        files.extend(if has_lost_its_worktree {
            files_left_by(session.records.iter())
        } else {
            session.files.clone()
        });
    }
    files.retain(|path, left| Some(left.at) > task.since && !states.contains_key(path));
    if files.is_empty() {
        return Ok(states);
    }
    let elsewhere = task.branch().filter(|branch| Some(*branch) != repo.branch().as_deref());
    let tip = elsewhere
        .map(|branch| repo.local_tip(branch))
        .transpose()?
        .flatten()
        .or(repo.status()?.head.as_ref());
    for (path, left) in files {
        let is_dirty = is_dirty(repo, &path, &left);
        let state = match left.is_committed(repo, &path, tip)? {
            _ if is_dirty && left.still_stands(repo, &path) => FileState::Uncommitted,
            Some(true) => FileState::Committed,
            None => continue,
            // That takes in a file which git ignores.
            Some(false) if left.is_as_left(repo, &path) => continue,
            Some(false) => match newest_stash_with(repo, &path)? {
                Some(name) => FileState::Stashed(name),
                None if left.cleaned.is_some_and(|(_, by_itself)| by_itself) => continue,
                None => FileState::Gone,
            },
        };
        states.insert(path, state);
    }
    Ok(states)
}

fn newest_stash_with(repo: &Repo, path: &RepoPath) -> Result<Option<String>> {
    let Some(stash) = repo.stashes()?.first() else { return Ok(None) };
    Ok(repo.all_stashed_changes(stash)?.contains_key(path).then(|| stash.name.clone()))
}
