use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::notes::choose::named_or_chosen;

/// Name the note that `resume` would take
#[derive(Args)]
#[command(after_help = "Example:\n  handoff current --json")]
pub struct Current;

impl Current {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|_, notes| {
            let header = named_or_chosen(notes, None)?.header;
            match global.json {
                true => output::json(&report::note_json(&header, json!({}))),
                false => {
                    output::text(&format!("{}\n{}", header.location, report::summary(&header)))
                }
            }
            Ok(())
        })
    }
}
