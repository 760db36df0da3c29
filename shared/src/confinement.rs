//! The checks that hold an unasked agent to its project and its notes. `approval.rs` says why.

use std::path::{Path, PathBuf};

use crate::approval::Unasked;
use crate::context::Context;
use crate::git::Repo;
use crate::model::{RepoPath, Result};

impl Context {
    /// Refuses `what` to an agent whose host has not asked, unless it `is_harmless`.
    pub fn require_approval(&self, what: &str, is_harmless: impl FnOnce() -> bool) -> Result<()> {
        match &self.env.unasked {
            Some(unasked) if !is_harmless() => Err(unasked.refusal(what)),
            _ => Ok(()),
        }
    }

    /// Whether it is the session's own project, or is under the folder that the session works in.
    /// For anyone who is not confined to those, every project is.
    pub fn is_within_reach(&self) -> bool {
        let Some(Unasked { shell_folder, .. }) = &self.env.unasked else { return true };
        let Some(repo) = &self.repo else { return self.root == *shell_folder };
        let own = Repo::discover(shell_folder, None);
        repo.root.starts_with(shell_folder)
            || own.is_some_and(|own| own.common_dir() == repo.common_dir())
            || self.env.began_in(repo)
    }

    /// Where a path really leads, as far as it exists. A link cannot take it past the checks here.
    fn real_path(&self, name: &Path) -> Option<PathBuf> {
        let path = self.env.cwd.join(name);
        path.ancestors().find_map(|existing| {
            let rest = path.strip_prefix(existing).ok()?;
            let real = dunce::canonicalize(existing).ok()?;
            Some(if rest.as_os_str().is_empty() { real } else { real.join(rest) })
        })
    }

    pub fn is_a_draft(&self, name: &Path) -> bool {
        let path = self.real_path(name).and_then(|real| RepoPath::below(&self.root, &real));
        path.is_some_and(|path| path.is_under(".handoffs/drafts"))
    }

    /// The file's real name, if it is where notes can be: in the project, or among its safety copies.
    pub fn name_of_a_possible_note(&self, name: &Path) -> Option<RepoPath> {
        let real = self.real_path(name)?;
        let mut folders = self.safe_folder("").into_iter().chain([self.root.clone()]);
        let path = folders.find_map(|folder| RepoPath::below(&folder, &real))?;
        (crate::links::is_markdown(&real) && !path.may_be_private()).then_some(path)
    }
}
