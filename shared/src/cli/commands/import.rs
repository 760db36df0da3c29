use std::path::PathBuf;

use crate::model::Result;
use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, GOOD, PLAIN};

/// Take in what `export` wrote; it changes none of your files and moves no branch
#[derive(Args)]
#[command(after_help = "Example:\n  handoff import ~/lexer.handoff")]
pub struct Import {
    /// The exported file
    #[arg(value_name = "OUT")]
    file: PathBuf,
    /// Check the file and list the steps, and store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub fn run(self, global: &Global) -> Result<()> {
        let imported =
            global.write(self.dry_run, |notes, progress| notes.import(&self.file, progress))?;
        let header = &imported.saved.header;
        let replaces = imported.saved.replaces.as_ref();
        if global.json {
            let replaces = replaces.map(|old| report::note_json(old, json!({})));
            output::json(&report::note_json(
                header,
                json!({ "then": imported.then, "replaces": replaces, "dry_run": self.dry_run }),
            ));
        } else if self.dry_run {
            output::text("Nothing was changed.");
        } else {
            output::labelled("Imported:", GOOD, &report::summary(header));
            if let Some(old) = replaces {
                output::labelled("Replaces:", PLAIN, &report::summary(old));
            }
            if !imported.then.is_empty() {
                output::text(&format!(
                    "To go on from where it stopped, run:\n  {}",
                    imported.then.join("\n  ")
                ));
            }
        }
        Ok(())
    }
}
