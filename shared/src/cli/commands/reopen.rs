use crate::model::Result;
use clap::Args;

use super::report;
use crate::cli::flags::Global;

/// Open a closed or replaced note again, on a new track if its own is taken
#[derive(Args)]
#[command(after_help = "Example:\n  handoff reopen .handoffs/20261103-091500-lexer.md")]
pub struct Reopen {
    /// A note, as `chain` and `save` name it
    file: String,
    /// List the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Reopen {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved =
            global.write(self.dry_run, |notes, progress| notes.reopen(&self.file, progress))?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}
