//! A command line, parsed once for everyone who asks about it.

use std::path::Path;

use super::effects::{leaves_files_alone, only_reads};
use super::folders::{Folder, folders_of};
use super::program::{innermost_words, program_name};
use super::syntax::{SimpleCommand, split};

/// A longer line is asked only what it may change, since the rest takes time for each command.
pub const MAX_COMMANDS: usize = 200;

#[derive(Debug)]
pub struct Script<'a> {
    pub line: &'a str,
    pub commands: Vec<SimpleCommand<'a>>,
    /// Each command's, for the first `MAX_COMMANDS`.
    pub folders: Vec<Folder>,
    pub home: Option<&'a Path>,
}

impl<'a> Script<'a> {
    pub fn parse(line: &'a str, home: Option<&'a Path>) -> Self {
        Self::parse_in(Folder::start(), line, home)
    }

    pub(super) fn parse_in(start: Folder, line: &'a str, home: Option<&'a Path>) -> Self {
        let commands = split(line);
        let folders = folders_of(&commands[..commands.len().min(MAX_COMMANDS)], start, home);
        Self { line, commands, folders, home }
    }

    pub fn only_reads(&self) -> bool {
        self.commands.iter().all(only_reads)
    }

    /// Whether it is work on the project's files, as a commit or a push is not.
    pub fn may_change_files(&self) -> bool {
        !self.commands.iter().all(leaves_files_alone)
    }

    /// The words after `handoff`, for each command that runs it.
    pub fn handoff_calls(&self) -> impl Iterator<Item = &[&str]> {
        self.commands.iter().filter_map(|command| match innermost_words(&command.words) {
            [program, arguments @ ..] if program_name(program) == "handoff" => Some(arguments),
            _ => None,
        })
    }

    /// Every word after a program's name, any of which may be a path.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        let arguments = self.commands.iter().flat_map(|command| &command.words[1..]);
        let files = self.commands.iter().filter_map(|command| command.output_file.as_ref());
        arguments.chain(files).map(|word| word.trim_matches(['"', '\'']))
    }
}
