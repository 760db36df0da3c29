use clap::Args;
use clap_complete::Shell;

use crate::cli::output;
use crate::model::Result;

/// Print a completion script for a shell
#[derive(Args)]
#[command(
    after_help = "Example:\n  handoff completions bash > ~/.local/share/bash-completion/completions/handoff"
)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "handoff", &mut script);
        output::text(String::from_utf8_lossy(&script).trim_end());
        Ok(())
    }
}
