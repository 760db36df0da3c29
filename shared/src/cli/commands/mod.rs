mod adopt;
mod chain;
mod close;
mod compare;
mod completions;
mod current;
mod draft;
mod export;
mod forget;
mod go;
mod import;
mod install;
mod link;
mod lint;
mod man;
mod new;
mod reopen;
mod report;
mod restore;
mod resume;
mod save;
mod show;
mod snapshot;
mod status;
mod tracks;
mod uninstall;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::flags::Global;
use crate::model::Result;

/// See what your coding agents left, and get any of them going again
#[derive(Parser)]
#[command(
    name = "handoff",
    version,
    after_help = "\
Exit status: 0 done; 1 declined, and you can fix why; 2 could not run.

Example:
  handoff status && handoff go lexer"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// For agents, before the command: allow what the host must first ask the user about
    #[arg(long)]
    pub with_approval: bool,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Subcommand)]
pub enum Command {
    Status(status::ShowStatus),
    Go(go::Go),
    Resume(resume::Resume),
    Tracks(tracks::Tracks),
    Save(save::Save),
    Close(close::Close),
    Restore(super::restoring::request::Restore),
    Show(show::Show),
    Chain(chain::Chain),
    Reopen(reopen::Reopen),
    Adopt(adopt::Adopt),
    Export(export::Export),
    Import(import::Import),
    Forget(forget::Forget),
    Draft(draft::Draft),
    Compare(compare::Compare),
    Current(current::Current),
    Lint(lint::Lint),
    Snapshot(snapshot::PrintSnapshot),
    New(new::New),
    Link(link::Link),
    Install(install::Install),
    Uninstall(uninstall::Uninstall),
    Doctor(crate::cli::doctor::Doctor),
    Completions(completions::Completions),
    Man(man::Man),
}

impl Default for Command {
    fn default() -> Self {
        Self::Status(status::ShowStatus::default())
    }
}

impl Command {
    /// Whether our permission rules, or the skills, let an agent run it without asking.
    pub fn is_approved_in_advance(&self) -> bool {
        use Command::{Chain, Compare, Current, Draft, Resume, Save, Show, Tracks};
        matches!(
            self,
            Draft(_)
                | Save(_)
                | Resume(_)
                | Show(_)
                | Current(_)
                | Tracks(_)
                | Chain(_)
                | Compare(_)
        )
    }

    pub fn run(self, global: &Global) -> Result<ExitCode> {
        let done = match self {
            Self::Status(command) => command.run(global),
            Self::Go(command) => return command.run(global),
            Self::Draft(command) => command.run(global),
            Self::Save(command) => command.run(global),
            Self::Resume(command) => return command.run(global),
            Self::Show(command) => command.run(global),
            Self::Current(command) => command.run(global),
            Self::Tracks(command) => command.run(global),
            Self::Chain(command) => command.run(global),
            Self::Close(command) => command.run(global),
            Self::Reopen(command) => command.run(global),
            Self::Restore(command) => command.run(global),
            Self::Export(command) => command.run(global),
            Self::Import(command) => command.run(global),
            Self::Forget(command) => command.run(global),
            Self::Lint(command) => command.run(global),
            Self::Snapshot(command) => command.run(global),
            Self::Compare(command) => command.run(global),
            Self::Adopt(command) => command.run(global),
            Self::New(command) => command.run(global),
            Self::Link(command) => command.run(global),
            Self::Install(command) => command.run(global),
            Self::Uninstall(command) => command.run(global),
            Self::Doctor(command) => command.run(global),
            Self::Completions(command) => command.run(Cli::command()),
            Self::Man(command) => command.run(&Cli::command()),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}
