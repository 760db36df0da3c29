use std::path::PathBuf;

use crate::model::Result;
use clap::Args;

use super::report;
use super::save::piped;
use crate::cli::flags::Global;

/// Post a body, as it is written, as a track's next issue in the github store
#[derive(Args)]
#[command(
    after_help = "Example:\n  handoff new --title 'Lexer' --body-file round.md --repo OWNER/NAME"
)]
pub struct New {
    /// The subject of the issue's title
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// A Markdown file, or - for standard input
    #[arg(long, value_name = "FILE")]
    body_file: PathBuf,
    /// Replace a note that another session saved meanwhile
    #[arg(long)]
    supersede: bool,
    /// List the calls, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl New {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved = global.write(self.dry_run, |notes, progress| {
            let body =
                piped(&self.body_file).unwrap_or_else(|| notes.read_file(&self.body_file))?;
            notes.new_issue(&self.title, &body, self.supersede, progress)
        })?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}
