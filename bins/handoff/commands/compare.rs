use clap::Args;
use handoff_shared::model::Result;
use serde_json::json;

use super::report;
use crate::cli::Global;
use crate::output;

/// Say how the repository differs from a note, and what became of the work
#[derive(Args)]
#[command(after_help = "Example:\n  handoff compare .handoffs/20261103-091500-lexer.md --json")]
pub struct Compare {
    /// A note, or an issue's number [default: this branch's open note]
    file: Option<String>,
}

impl Compare {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|_, notes| {
            let verdict = notes.compare(self.file.as_deref())?;
            if global.json {
                output::json(&json!(verdict));
            } else {
                report::state(&verdict);
                report::reasons(&verdict);
            }
            Ok(())
        })
    }
}
