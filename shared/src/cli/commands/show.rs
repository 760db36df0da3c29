use clap::Args;
use serde_json::json;

use super::report;
use crate::briefing::briefing_text;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::format::reading;
use crate::model::text::printable;
use crate::model::{Note, Result};
use crate::notes::choose::named_or_chosen;

/// Print a note, without comparing it
#[derive(Args)]
#[command(after_help = "Example:\n  handoff show --briefing")]
pub struct Show {
    /// A note, an issue's number, or any Markdown file [default: this branch's open note]
    file: Option<String>,
    /// Print what a new session would be told instead
    #[arg(long)]
    briefing: bool,
    /// Print it in a form that is fit to paste into a pull request
    #[arg(long, conflicts_with = "briefing")]
    plain: bool,
}

impl Show {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|_, notes| {
            let (json, text) = if self.briefing {
                let briefing = briefing_text(notes, self.file.as_deref())?;
                (json!({ "briefing": briefing }), briefing)
            } else {
                let Note { header, sections, mut body, .. } =
                    named_or_chosen(notes, self.file.as_deref())?;
                if self.plain {
                    body = reading::to_share(&header.title, &sections);
                }
                (report::note_json(&header, json!({ "body": body })), body)
            };
            if global.json {
                output::json(&json);
            } else if self.briefing {
                output::verbatim(&printable(&text));
            } else if self.plain {
                output::text(&text);
            } else {
                output::quoted(|| output::text(&text));
            }
            Ok(())
        })
    }
}
