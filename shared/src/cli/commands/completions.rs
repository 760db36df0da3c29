use crate::model::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::cli::output;

/// Print a completion script for a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  handoff completions bash > ~/.local/share/bash-completion/completions/handoff"
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "handoff", &mut script);
        output::text(String::from_utf8_lossy(&script).trim_end());
        Ok(())
    }
}
