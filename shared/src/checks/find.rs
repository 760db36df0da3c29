//! Finds the checks in a command line.

use std::path::PathBuf;

use super::invocation::Checker;
use super::outcome::{Run, Settled};
use super::{invocation, status};
use crate::format::secrets;
use crate::host::Ending;
use crate::model::text::clip;
use crate::shell::effects::{could_commit, leaves_files_alone, puts_files_back};
use crate::shell::{Folder, MAX_COMMANDS, Script, SimpleCommand, masked, plain_words};

const MAX_CHECKS: usize = 8;
const MAX_SUMMARY_CHARS: usize = 140;
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub struct FoundCheck {
    /// Without assignments, redirections or secrets.
    pub command: String,
    /// Where it ran, from where the line began. `None` if that cannot be told.
    pub folder: Option<PathBuf>,
    /// The folder or manifest that one of its own options points it at, from there.
    pub aimed_at: Folder,
    pub result: Settled,
    /// Whether nothing after it in the line could have changed a file.
    pub tree_is_as_it_ran: bool,
    /// Whether it ran on files that were only put there for it, as after `git stash`.
    pub ran_on_other_files: bool,
}

/// The checks among a line's commands.
pub struct ScriptChecks<'a> {
    script: &'a Script<'a>,
    commands: &'a [SimpleCommand<'a>],
    /// Each check, by its index among the commands.
    checks: Vec<(usize, Checker)>,
}

impl<'a> ScriptChecks<'a> {
    pub fn find(script: &'a Script<'a>, extra_checks: &[String]) -> Self {
        let commands = &script.commands[..];
        let mut checks = Vec::new();
        if commands.len() <= MAX_COMMANDS {
            for (index, command) in commands.iter().enumerate() {
                checks.extend(
                    invocation::program(&command.words, extra_checks).map(|it| (index, it)),
                );
            }
        }
        checks.truncate(MAX_CHECKS);
        Self { script, commands, checks }
    }

    pub fn is_empty(&self) -> bool {
        self.checks.is_empty()
    }

    /// Whether the line could make a commit, which a known runner does not.
    pub fn could_commit(&self) -> bool {
        (0..self.commands.len()).any(|index| {
            !matches!(self.program_at(index), Some(Checker::Runner(_)))
                && could_commit(&self.commands[index])
        })
    }

    pub fn settle(&self, ending: &Ending) -> Vec<FoundCheck> {
        let run = Run::new(self.commands, &self.checks, ending);
        let mut found = Vec::new();
        for (index, program) in self.checks.iter().copied() {
            let words = plain_words(&self.commands[index].words);
            let mut result = run.settle(index, program);
            result.summary =
                result.summary.map(|line| clip(&secrets::mask(&line), MAX_SUMMARY_CHARS));
            for name in &mut result.failing {
                *name = clip(&secrets::mask(name), MAX_NAME_CHARS);
            }
            log::debug!("check `{}`: {}", masked(words), run.explain(index, program, &result));
            let mut later = index + 1..self.commands.len();
            let folder = &self.script.folders[index];
            found.push(FoundCheck {
                command: masked(words),
                folder: folder.is_certain.then(|| folder.path.clone()),
                aimed_at: Folder::start()
                    .join(invocation::aimed_at(words).unwrap_or("."), self.script.home),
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
        plain_words(&self.commands[index].words).first() == Some(&"tee")
            && checks.any(|at| (at..=status::pipeline_end(self.commands, at)).contains(&index))
    }

    fn program_at(&self, index: usize) -> Option<Checker> {
        self.checks.iter().find(|(at, _)| *at == index).map(|(_, program)| *program)
    }
}
