use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::store;

/// Finish a github round that stopped halfway; safe to repeat
#[derive(Args)]
#[command(after_help = "Example:\n  handoff link --new 14 --previous 12 --repo OWNER/NAME")]
pub struct Link {
    /// The issue that stays open
    #[arg(long, value_name = "N")]
    new: u64,
    /// The issue that gets the forward link and is closed
    #[arg(long, value_name = "N")]
    previous: u64,
    /// List the calls, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Link {
    pub fn run(self, global: &Global) -> Result<()> {
        let header = global.write(self.dry_run, |notes, progress| {
            let issues = store::issues(notes.context, notes.kind, notes.scope.repo.as_deref())?;
            issues.link_issues(self.new, self.previous, progress)
        })?;
        if global.json {
            output::json(&report::note_json(&header, json!({})));
        }
        Ok(())
    }
}
