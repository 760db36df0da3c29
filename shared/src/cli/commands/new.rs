use std::path::PathBuf;

use clap::Args;

use super::report;
use super::save::piped;
use crate::cli::flags::Global;
use crate::format::markdown::normalise;
use crate::format::validate;
use crate::model::Result;
use crate::notes::named::read_named;
use crate::notes::request::Request;
use crate::notes::round::{NextRound, next_round};
use crate::notes::write::{Saved, finish_round, mark_the_work_as_saved};
use crate::notes::{Notes, working_set};
use crate::store;
use crate::store::Progress;

/// Post a body, as it is written, as a track's next issue in the github store
#[derive(Args)]
#[command(
    after_help = "Example:\n  handoff new --title 'Lexer' --body-file round.md --repo OWNER/NAME"
)]
pub struct New {
    /// The subject of the issue's title
    #[arg(long, allow_hyphen_values = true)]
    title: String,
    /// A Markdown file, or - for standard input
    #[arg(long, value_name = "FILE")]
    body_file: PathBuf,
    /// Replace a note that another session saved meanwhile
    #[arg(long)]
    supersede: bool,
    /// List the calls, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl New {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved = global.write(self.dry_run, |notes, progress| {
            let body = piped(&self.body_file)
                .unwrap_or_else(|| read_named(notes.context, &self.body_file))?;
            new_issue(notes, &self.title, &body, self.supersede, progress)
        })?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}

/// Posts `body` as it was written, as the track's next round.
fn new_issue(
    notes: &Notes,
    title: &str,
    body: &str,
    supersede: bool,
    progress: &mut Progress,
) -> Result<Saved> {
    let body = normalise(body);
    let missing = store::issues(notes.context, notes.kind, notes.scope.repo.as_deref())?
        .sections_missing_from(&body);
    notes
        .context
        .warnings()
        .extend(validate::size(body.len()).map_err(|error| error.within("the body"))?);
    validate::adopted(&body).map_err(|error| error.within("the body"))?;
    validate::adopted(title).map_err(|error| error.within("the title"))?;

    if !missing.is_empty() {
        notes.context.warn(format!("the body lacks these sections: {}", missing.join(", ")));
    }
    let _lock = notes.lock()?;
    let track = notes.scope.track_or_default();
    let request = Request { supersede, ..Request::default() };
    let NextRound { mut note, replaces } = next_round(notes, title, track, &request)?;
    match working_set::capture(notes.context, &[]) {
        Ok(snapshot) => note.snapshot = snapshot,
        Err(error) => {
            notes.context.warn(format!("{}; the note is saved as unverifiable", error.cause))
        }
    }
    note.body = body;
    let place = notes.store.append(&note, replaces.as_ref().map(|it| &it.header), progress)?;
    let note = note.at(place);
    mark_the_work_as_saved(notes.context, &note, progress);
    Ok(finish_round(notes.context, note, replaces, progress))
}
