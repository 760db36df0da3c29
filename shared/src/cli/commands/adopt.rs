use crate::model::Result;
use clap::Args;

use super::report;
use crate::cli::flags::Global;

/// Start a track from a hand-written file or issue
#[derive(Args)]
#[command(
    after_help = "Examples:\n  handoff adopt HANDOFF.md\n  handoff adopt 12 --track lexer --repo OWNER/NAME"
)]
pub struct Adopt {
    /// Any Markdown file, which is copied whole and left as it is; or an issue's number
    #[arg(value_name = "FILE|ISSUE")]
    name: String,
    /// Let a file follow the track's open note
    #[arg(long)]
    supersede: bool,
    /// List the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Adopt {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved = global.write(self.dry_run, |notes, progress| {
            notes.adopt(&self.name, self.supersede, progress)
        })?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}
