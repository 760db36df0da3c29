use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::lost_work::losses::losses_beside;
use crate::model::Result;
use crate::notes::choose::named_or_chosen;
use crate::notes::verdict::try_verdict;

/// Say how the repository differs from a note, and what became of the work
#[derive(Args)]
#[command(after_help = "Example:\n  handoff compare .handoffs/20261103-091500-lexer.md --json")]
pub struct Compare {
    /// A note, or an issue's number [default: this branch's open note]
    file: Option<String>,
}

impl Compare {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|context, notes| {
            let verdict =
                named_or_chosen(notes, self.file.as_deref()).and_then(|it| try_verdict(notes, &it));
            // With no note to compare, what is lost is still worth saying.
            let lost = losses_beside(notes.context, verdict.as_ref().ok());
            if let (Err(_), Ok(lost), false) = (&verdict, &lost, global.json) {
                report::losses(lost, context.now());
            }
            let (verdict, lost) = (verdict?, lost?);
            if global.json {
                let mut json = json!(verdict);
                json["lost"] = report::losses_json(&lost);
                output::json(&json);
            } else {
                report::state(&verdict, true);
                report::losses(&lost, context.now());
            }
            Ok(())
        })
    }
}
