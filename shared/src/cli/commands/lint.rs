use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::notes;

/// Check the form of a draft, a note's file (a checkpoint), a log's newest entry or a next-session file
#[derive(Args)]
#[command(after_help = "Example:\n  handoff lint RepoHandover.md")]
pub struct Lint {
    /// The file; its format is told from its content
    file: PathBuf,
}

impl Lint {
    pub fn run(self, global: &Global) -> Result<()> {
        let format = notes::lint(&global.project()?, &self.file)?;
        match global.json {
            true => output::json(&json!({ "format": format })),
            false => output::text(&format!("{} is a valid {format}.", self.file.display())),
        }
        Ok(())
    }
}
