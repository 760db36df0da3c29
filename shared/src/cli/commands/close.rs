use crate::model::Result;
use crate::model::text::clip;
use crate::notes::{Closed, Closing};
use clap::{ArgGroup, Args};
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;

/// Retire open notes, so that no session is briefed on them; `chain` still lists them
#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["file", "landed", "older_than"])))]
#[command(after_help = "Example:\n  handoff close --landed")]
pub struct Close {
    /// A note, or an issue's number [default: this branch's open note]
    file: Option<String>,
    /// Every note whose work has reached the default branch
    #[arg(long)]
    landed: bool,
    /// Every note that is at least this old
    #[arg(long, value_name = "DAYS")]
    older_than: Option<u32>,
    /// List the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Close {
    pub fn run(self, global: &Global) -> Result<()> {
        let which = match self.older_than {
            Some(days) => Closing::OlderThanDays(days),
            None if self.landed => Closing::Landed,
            None => Closing::One(self.file.as_deref()),
        };
        let closed = global.write(self.dry_run, |notes, progress| notes.retire(which, progress))?;
        if global.json {
            let objects = closed.iter().map(|closed| {
                    let more = json!({ "status": "done", "state": "closed", "next_actions": closed.next, "dry_run": self.dry_run });
                    report::note_json(&closed.header, more)
                });
            output::json(&objects.collect());
        } else if closed.is_empty() {
            output::text(if self.landed {
                "No open note has landed."
            } else {
                "No open note is that old."
            });
        } else {
            let verb = if self.dry_run { "Would close" } else { "Closed" };
            for Closed { header, next, .. } in &closed {
                let name = header.name();
                output::text(&format!("{verb} {name} on track {}: {}", header.track, header.title));
                for action in next {
                    output::text(&format!("  It still had to do: {}", clip(action, 300)));
                }
            }
        }
        Ok(())
    }
}
