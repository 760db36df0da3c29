//! Finds the checks in a command line, and what its exit status and output prove about each.

mod closing;
mod cutting;
mod invocation;
mod outcome;
mod pattern;
#[cfg(test)]
mod property;
mod runners;
mod scope;
mod status;
#[cfg(test)]
mod tests;
mod view;

pub use outcome::Settled;
pub use scope::outdates;

use self::invocation::Program;
pub use self::invocation::{core, program_name};
use self::outcome::Run;
use crate::host::Ending;
use crate::model::text::clip;
use crate::note::secrets;
use crate::shell::effects::{could_commit, leaves_files_alone, moves_head, puts_files_back};
use crate::shell::masking;
use crate::shell::masking::masked;
use crate::shell::syntax::{Simple, split};

const MAX_CHECKS: usize = 8;
/// Working out what each command proves takes time that grows with the square of their number.
const MAX_COMMANDS: usize = 200;
const MAX_SUMMARY_CHARS: usize = 140;

#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    /// Without assignments, redirections or secrets.
    pub command: String,
    /// The arguments of the `cd` commands before it.
    pub folders: Vec<String>,
    /// The folder or manifest that one of its own options points it at.
    pub aimed_at: Option<String>,
    pub result: Settled,
    /// Whether nothing after it in the line could have changed a file.
    pub tree_is_as_it_ran: bool,
    /// Whether it ran on files that were only put there for it, as after `git stash`.
    pub ran_on_other_files: bool,
}

/// What an agent gave its shell tool.
pub struct CommandLine<'a> {
    commands: Vec<Simple<'a>>,
    /// Each check, by its index among the commands.
    checks: Vec<(usize, Program)>,
}

impl<'a> CommandLine<'a> {
    pub fn parse(line: &'a str, extra_checks: &[String]) -> Self {
        let commands = split(line);
        let mut checks = Vec::new();
        if commands.len() <= MAX_COMMANDS {
            for (index, command) in commands.iter().enumerate() {
                checks.extend(
                    invocation::program(&command.words, extra_checks).map(|it| (index, it)),
                );
            }
        }
        checks.truncate(MAX_CHECKS);
        Self { commands, checks }
    }

    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    pub fn could_commit(&self) -> bool {
        (0..self.commands.len()).any(|index| {
            !matches!(self.program_at(index), Some(Program::Runner(_)))
                && could_commit(&self.commands[index])
        })
    }

    pub fn moves_head(&self) -> bool {
        self.commands.iter().any(moves_head)
    }

    pub fn runs_resume(&self) -> bool {
        self.commands.iter().any(|command| match core(&command.words) {
            [program, "resume", ..] => invocation::program_name(program) == "handoff",
            _ => false,
        })
    }

    pub fn could_change_files(&self) -> bool {
        !self.commands.iter().all(leaves_files_alone)
    }

    /// Every word after a program's name, any of which may be a path.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        let arguments = self.commands.iter().flat_map(|command| &command.words[1..]);
        let files = self.commands.iter().filter_map(|command| command.output_file.as_ref());
        arguments.chain(files).map(|word| word.trim_matches(['"', '\'']))
    }

    pub fn checks(&self, ending: &Ending) -> Vec<Found> {
        let run = Run::new(&self.commands, &self.checks, ending);
        let mut found = Vec::new();
        for (index, program) in self.checks.iter().copied() {
            let words = core(&self.commands[index].words);
            let mut result = run.settle(index, program);
            result.summary =
                result.summary.map(|line| clip(&secrets::mask(&line), MAX_SUMMARY_CHARS));
            log::debug!("check `{}`: {}", masked(words), run.explain(index, program, &result));
            let mut later = index + 1..self.commands.len();
            found.push(Found {
                command: masking::masked(words),
                folders: folders_entered(&self.commands[..=index]),
                aimed_at: invocation::aimed_at(words).map(Into::into),
                result,
                tree_is_as_it_ran: later.all(|at| {
                    self.program_at(at).is_some()
                        || self.logs_a_check(at)
                        || leaves_files_alone(&self.commands[at])
                }),
                ran_on_other_files: puts_files_back(
                    &self.commands[..index],
                    &self.commands[index + 1..],
                ),
            });
        }
        found
    }

    /// As the `tee` of `pytest | tee log` does.
    fn logs_a_check(&self, index: usize) -> bool {
        let mut checks = self.checks.iter().map(|(at, _)| *at);
        core(&self.commands[index].words).first() == Some(&"tee")
            && checks.any(|at| (at..=status::pipeline_end(&self.commands, at)).contains(&index))
    }

    fn program_at(&self, index: usize) -> Option<Program> {
        self.checks.iter().find(|(at, _)| *at == index).map(|(_, program)| *program)
    }
}

/// After a branch with a `cd` in it has ended, the folder is unknown, which is given as `-`.
fn folders_entered(commands: &[Simple]) -> Vec<String> {
    let mut folders = Vec::new();
    let mut before_the_branch = usize::MAX;
    for command in commands {
        if matches!(command.words[0], "fi" | "else" | "elif" | "esac")
            && folders.len() > before_the_branch
        {
            folders.push("-".into());
        }
        if matches!(core(&command.words), ["if" | "case", ..]) {
            before_the_branch = before_the_branch.min(folders.len());
        }
        if let ["cd" | "pushd", arguments @ ..] = core(&command.words) {
            let typed = arguments.last().unwrap_or(&"~");
            folders.push(shlex::split(typed).map_or(typed.to_string(), |words| words.concat()));
        }
    }
    folders
}
