use clap::Args;
use handoff_shared::model::Result;
use handoff_shared::model::text::count;
use handoff_shared::ops;
use serde_json::json;

use super::report;
use crate::cli::Global;
use crate::output;

/// Delete a note and every copy of it, or what the hooks have recorded of sessions
#[derive(Args)]
#[command(
    after_help = "Example:\n  handoff forget .handoffs/20261103-091500-lexer.md\n  handoff forget --sessions"
)]
pub struct Forget {
    /// A note, as `tracks` and `chain` name it
    #[arg(required_unless_present = "sessions")]
    file: Option<String>,
    /// Delete this project's journals, with the prompts and replies that were kept
    #[arg(long, conflicts_with = "file")]
    sessions: bool,
    /// With --sessions, delete every project's
    #[arg(long, requires = "sessions", conflicts_with = "file")]
    all: bool,
    /// List what would be deleted, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Forget {
    pub fn run(self, global: &Global) -> Result<()> {
        let Some(file) = &self.file else { return self.forget_sessions(global) };
        global.with_notes(|_, notes| {
            report::write(global, self.dry_run, |progress| notes.forget(file, progress))
        })
    }

    fn forget_sessions(&self, global: &Global) -> Result<()> {
        let (number, place) = if self.all {
            (ops::forget_all_sessions(&global.environment(), self.dry_run)?, "on this machine")
        } else {
            (ops::forget_sessions(global.environment(), self.dry_run)?, "in this project")
        };
        if global.json {
            output::json(&json!({ "sessions": number, "dry_run": self.dry_run }));
        } else if number == 0 {
            output::text(&format!("Nothing is recorded of any session {place}."));
        } else {
            let verb = if self.dry_run { "Would forget" } else { "Forgot" };
            let sessions = count(number, "session");
            output::text(&format!(
                "{verb} the journals, prompts and replies of {sessions} {place}."
            ));
        }
        Ok(())
    }
}
