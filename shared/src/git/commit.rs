//! A commit's message and files.

use super::{PATHS_A_CALL, Repo};
use crate::model::text::first_line;
use crate::model::{ObjectId, RepoPath, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: String,
    pub parents: Vec<ObjectId>,
    pub time: i64,
    pub message: String,
    pub files: Vec<RepoPath>,
}

impl Repo {
    /// The files that some commits changed. A commit that is no longer here changed none.
    pub fn files_of(&self, commits: &[&ObjectId]) -> Result<Vec<RepoPath>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let mut selection = vec!["--no-walk"];
        selection.extend(commits.iter().take(PATHS_A_CALL).map(|id| id.as_str()));
        Ok(self.commits(&selection)?.iter().flat_map(Commit::work_files).cloned().collect())
    }

    /// When a file was last committed, if it ever was.
    pub fn committed_at(&self, path: &RepoPath) -> Result<Option<i64>> {
        let log = ["log", "-n1", "--format=%at", "--ignore-missing", "HEAD"];
        Ok(self.text_for_paths(&log, &[path])?.trim().parse().ok())
    }
    /// The commits that `git log` selects with these arguments, in one call.
    pub(super) fn commits(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let log = ["log", "-z", "--root", "-M", "--name-only", "--format=%x00%H %T %ct %P%x00%B"];
        let text = self.text(&[&log[..], &["--ignore-missing"], selection, &["--"]].concat())?;
        // No file's name is empty, so an empty field starts the next commit.
        let mut fields = text.split('\0').skip(1);
        Ok(std::iter::from_fn(|| next_commit(&mut fields)).collect())
    }
}

/// Takes one commit's fields: its ids and time, its message, then its files up to an empty field.
fn next_commit<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<Commit> {
    let mut about = fields.next()?.split(' ');
    let id = ObjectId::from_git(about.next()?)?;
    let tree = about.next()?.into();
    let time = about.next()?.parse().ok()?;
    let parents = about.filter_map(ObjectId::from_git).collect();
    let message = fields.next()?.into();
    let names = fields.take_while(|name| !name.is_empty());
    let files = names.filter_map(|name| name.trim_start_matches('\n').parse().ok()).collect();
    Some(Commit { id, tree, parents, time, message, files })
}

impl Commit {
    pub fn subject(&self) -> &str {
        first_line(&self.message)
    }

    pub fn work_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter().filter(|path| !path.is_handoff_file())
    }

    pub fn only_saves_a_note(&self) -> bool {
        !self.files.is_empty() && self.work_files().next().is_none()
    }
}
