//! What an agent may do with a command that its host has not asked the user about.
//!
//! Our permission rules and the skill match `handoff VERB *`, with any arguments. So those verbs
//! must give an agent nothing that its host would have refused. Everything else stays possible
//! with [`FLAG`] before the verb, which no rule matches.

use std::path::{Path, PathBuf};

use crate::git::Repo;
use crate::model::text::shell_word;
use crate::model::{Error, RepoPath, Result};
use crate::project::Project;

/// Accepted only before the verb, so that the host asks the user about the command.
pub const FLAG: &str = "--with-approval";

/// A command that an agent may have run without anyone being asked.
#[derive(Clone, Debug)]
pub struct Unasked {
    /// Where its shell is. The host decides where that may be, whereas `-C` goes past it.
    shell_folder: PathBuf,
    /// The same command, in the form that the host asks about.
    with_approval: String,
}

impl Unasked {
    /// `arguments` are all that follows `handoff`.
    pub fn new(arguments: impl Iterator<Item = String>) -> Result<Self> {
        let here = Path::new(".");
        let words: Vec<_> = arguments.map(|word| shell_word(&word)).collect();
        Ok(Self {
            shell_folder: dunce::canonicalize(here).map_err(Error::io("enter", here))?,
            with_approval: format!("handoff {FLAG} {}", words.join(" ")),
        })
    }

    /// `what` is the subject of "needs the user's approval".
    pub fn refusal(&self, what: &str) -> Error {
        Error::declined(
            format!("{what} needs the user's approval"),
            format!(
                "If they want it, run `{}`, which the host asks them about.",
                self.with_approval
            ),
        )
    }
}

impl Project {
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
            || self.env.began_in(&repo.root)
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
