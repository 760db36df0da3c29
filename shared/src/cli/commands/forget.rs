use clap::Args;
use serde_json::json;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::model::text::count;
use crate::notes;

/// Delete notes and every copy of them, or what the hooks have recorded of sessions
#[derive(Args)]
#[command(
    override_usage = "handoff forget [OPTIONS] <FILE>...\n       handoff forget [OPTIONS] --closed [--older-than <DAYS>]\n       handoff forget [OPTIONS] --sessions [--all]",
    after_help = "Examples:\n  handoff forget .handoffs/20261103-091500-lexer.md\n  handoff forget --closed --older-than 30\n  handoff forget --sessions"
)]
pub struct Forget {
    /// Notes, as `tracks` and `chain` name them
    #[arg(value_name = "FILE", required_unless_present_any = ["sessions", "closed", "all", "older_than"])]
    files: Vec<String>,
    /// Every round of the tasks that are finished
    #[arg(long, conflicts_with_all = ["files", "sessions"])]
    closed: bool,
    /// With --closed, only those finished at least this long ago
    #[arg(long, value_name = "DAYS", requires = "closed", conflicts_with_all = ["files", "sessions"])]
    older_than: Option<u32>,
    /// Delete this project's journals, with the prompts and replies that were kept
    #[arg(long, conflicts_with = "files")]
    sessions: bool,
    /// With --sessions, delete every project's
    #[arg(long, requires = "sessions", conflicts_with_all = ["files", "closed"])]
    all: bool,
    /// List what would be deleted, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Forget {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.sessions {
            return self.forget_sessions(global);
        }
        let steps = global.write(self.dry_run, |notes, progress| {
            match self.closed {
                true => notes.forget_closed(self.older_than.unwrap_or(0), progress)?,
                false => notes.forget_each(&self.files, progress)?,
            }
            Ok(progress.steps.clone())
        })?;
        if global.json {
            output::json(&json!({ "steps": steps, "dry_run": self.dry_run }));
        } else if steps.is_empty() {
            output::text("There is no such closed note to forget.");
        }
        Ok(())
    }

    fn forget_sessions(&self, global: &Global) -> Result<()> {
        let (number, place) = if self.all {
            (notes::forget_all_sessions(&global.environment(), self.dry_run)?, "on this machine")
        } else {
            (notes::forget_sessions(global.environment(), self.dry_run)?, "in this project")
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
