use clap::Args;
use handoff_shared::model::Result;

use super::report;
use crate::cli::Global;

/// Delete a note and every copy of it, in other worktrees too
#[derive(Args)]
#[command(after_help = "Example:\n  handoff forget .handoffs/20261103-091500-lexer.md")]
pub struct Forget {
    /// A note, as `tracks` and `chain` name it
    file: String,
    /// List what would be deleted, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Forget {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|_, notes| {
            report::write(global, self.dry_run, |progress| notes.forget(&self.file, progress))
        })
    }
}
