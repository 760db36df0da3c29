//! What an agent may do with a command that its host has not asked the user about.
//!
//! Our permission rules and the skill match `handoff VERB *`, with any arguments. So those verbs
//! must give an agent nothing that its host would have refused. Everything else stays possible
//! with [`FLAG`] before the verb, which no rule matches.

use std::path::{Path, PathBuf};

use crate::model::text::shell_word;
use crate::model::{Error, Result};

/// Accepted only before the verb, so that the host asks the user about the command.
pub const FLAG: &str = "--with-approval";

/// A command that an agent may have run without anyone being asked.
#[derive(Clone, Debug)]
pub struct Unasked {
    /// Where its shell is. The host decides where that may be, whereas `-C` goes past it.
    pub shell_folder: PathBuf,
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
