//! Follows a line's `cd` commands.

use std::path::{Path, PathBuf};

use super::program::{plain_words, unquoted};
use super::syntax::SimpleCommand;
use crate::model::local_path::native;

/// Where a command runs. A relative path is from the folder that the line began in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    pub path: PathBuf,
    /// False after `cd "$dir"`, or after a branch that may have entered a folder.
    pub is_certain: bool,
}

impl Folder {
    pub fn start() -> Self {
        Self { path: PathBuf::new(), is_certain: true }
    }

    /// Where an argument leads from here. It must have no quotes.
    pub fn join(&self, word: &str, home: Option<&Path>) -> Self {
        let (first, below) = word.split_once('/').unwrap_or((word, ""));
        let (start, rest) = match (first, home) {
            ("~" | "$HOME", Some(home)) => (home, below),
            ("." | "$PWD", _) if !below.is_empty() => (self.path.as_path(), below),
            _ => (self.path.as_path(), word),
        };
        let rest = native(rest);
        let is_spelled_out = !rest.to_string_lossy().starts_with(['~', '$', '-']);
        let is_anchored = self.is_certain || rest.is_absolute() || start != self.path;
        Self { path: start.join(rest), is_certain: is_spelled_out && is_anchored }
    }
}

/// The folder of each command, and then the one that the line ends in.
pub fn folders_of(commands: &[SimpleCommand], start: Folder, home: Option<&Path>) -> Vec<Folder> {
    let mut folders: Vec<Folder> = Vec::new();
    let mut folder = start;
    let mut before_the_branch = None;
    for command in commands {
        let words = plain_words(&command.words);
        if matches!(command.words[0], "fi" | "else" | "elif" | "esac") {
            folder.is_certain &= before_the_branch.as_ref().is_none_or(|it| *it == folder);
        }
        if matches!(words, ["if" | "case", ..]) {
            before_the_branch.get_or_insert(folder.clone());
        }
        folders.push(folder.clone());
        match words {
            ["cd" | "pushd"] => folder = folder.join("~", home),
            ["cd" | "pushd", .., to] => folder = folder.join(&unquoted(to), home),
            ["popd", ..] => folder.is_certain = false,
            _ => {}
        }
        if let Some(outside) = command.ends_subshell.and_then(|first| folders.get(first)) {
            folder = outside.clone();
        }
    }
    folders.push(folder);
    folders
}
