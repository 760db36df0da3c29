use std::path::PathBuf;

use crate::model::Result;
use crate::model::text::{count, shell_word};
use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, GOOD, PLAIN};

/// Write one file with a note, its unpushed commits and its uncommitted work, for another machine
#[derive(Args)]
#[command(after_help = "Example:\n  handoff export --output ~/lexer.handoff")]
pub struct Export {
    /// A note [default: this branch's open note]
    file: Option<String>,
    /// The new file to write
    #[arg(long, value_name = "OUT")]
    output: PathBuf,
    /// Export the commits even if they add a private file or a likely secret
    #[arg(long)]
    allow_secrets: bool,
    /// Say what it would hold, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        let exported = global.write(self.dry_run, |notes, progress| {
            notes.export_to(self.file.as_deref(), &self.output, self.allow_secrets, progress)
        })?;
        let name = self.output.display().to_string();
        if global.json {
            let more = json!({ "output": name, "commits": exported.commits, "files": exported.files, "left_out": exported.left_out, "dry_run": self.dry_run });
            output::json(&report::note_json(&exported.header, more));
            return Ok(());
        }
        output::labelled("Note:", PLAIN, &report::summary(&exported.header));
        let with = format!(
            "{}, {}",
            count(exported.commits, "unpushed commit"),
            count(exported.files, "uncommitted file")
        );
        output::labelled("With:", PLAIN, &with);
        for left_out in &exported.left_out {
            output::labelled("Left out:", PLAIN, left_out);
        }
        if !self.dry_run {
            output::labelled("Wrote:", GOOD, &name);
            output::text(&format!(
                "In a clone on the other machine: handoff import {}",
                shell_word(&name)
            ));
        }
        Ok(())
    }
}
