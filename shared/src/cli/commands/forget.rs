use std::collections::BTreeSet;
use std::path::Path;

use clap::Args;
use serde_json::json;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::context::{Context, Search};
use crate::keep::{KeepStore, NoteMark};
use crate::model::text::{clip, count};
use crate::model::{ErrorKind, Header, Location, Result, Status, StoreKind, Track};
use crate::notes::Notes;
use crate::notes::named::{find_stored, not_in_store, refuse_a_shifted_number};
use crate::session;
use crate::session::WorktreeState;
use crate::store::Progress;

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
                true => forget_closed(notes, self.older_than.unwrap_or(0), progress)?,
                false => forget_each(notes, &self.files, progress)?,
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
            (session::forget_everywhere(&global.environment(), self.dry_run)?, "on this machine")
        } else {
            // Settings that cannot be understood are no reason to refuse this.
            let context = Context::open_leniently(global.environment(), Search::Nearest, None)?;
            session::migrate(&context)?;
            (session::forget_project(&context, self.dry_run)?, "in this project")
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

/// Deletes notes and every copy of them. If any name is wrong, none is deleted.
fn forget_each(notes: &Notes, names: &[String], progress: &mut Progress) -> Result<()> {
    let _lock = notes.lock()?;
    let mut headers: Vec<Header> = Vec::new();
    for name in names {
        refuse_a_shifted_number(notes, name)?;
        let header = match find_stored(notes, name) {
            Ok(Some(header)) => header,
            Ok(None) => return Err(not_in_store(notes, name)),
            Err(error) => unreadable_note(notes, name)?.ok_or(error)?,
        };
        if headers.iter().all(|other| other.id != header.id) {
            headers.push(header);
        }
    }
    headers.sort_by_key(|header| (header.created_at, header.round));
    headers.into_iter().try_for_each(|header| forget_one(notes, header, progress))
}

/// Deletes the rounds of each task that was finished at least this many days ago. The earlier
/// rounds of a note that is open stay.
fn forget_closed(notes: &Notes, days: u32, progress: &mut Progress) -> Result<()> {
    let _lock = notes.lock()?;
    let mut finished = BTreeSet::new();
    let mut doomed = notes.store.every_round()?;
    doomed.retain(|header| {
        let age = notes.context.now() - header.created_at;
        if header.status == Status::Done && (days == 0 || age.num_days() >= days.into()) {
            finished.insert(header.track.clone());
        }
        finished.contains(&header.track) && !header.is_open() && notes.scope.takes_in(&header.track)
    });
    for header in doomed.into_iter().rev() {
        match forget_one(notes, header, progress) {
            // A next-session file's committed versions cannot be deleted, and the others still can.
            Err(error) if error.kind == ErrorKind::Declined && notes.kind == StoreKind::Next => {
                notes.context.warn(error.cause)
            }
            other => other?,
        }
    }
    Ok(())
}

/// Of several, the oldest must come first, so that stopping halfway opens no note again.
fn forget_one(notes: &Notes, header: Header, progress: &mut Progress) -> Result<()> {
    if notes.kind == StoreKind::Log {
        // An earlier deletion has moved its entries.
        notes.store.list(&[])?;
    }
    let later_notes = notes.store.renumbered_by_forgetting(&header)?;
    let first_step = progress.steps.len();
    // A listing may give a note's time only to the minute.
    let mark = NoteMark::of(&notes.store.read(&header).map_or(header.clone(), |note| note.header));
    notes.store.forget(&header, progress)?;
    if let Some(keeps) = notes.context.repo.as_ref().map(KeepStore::new)
        && !keeps.of_note(&mark)?.is_empty()
        && progress.allows("delete its kept work")
    {
        keeps.forget(&mark)?;
        progress.steps.push("deleted its kept work".into());
    }
    if !progress.dry_run {
        let rounds = notes.store.list(&[])?.headers;
        let is_the_last = rounds.iter().all(|it| it.track != header.track);
        let is_named = header.track != Track::default();
        session::forget_note(
            notes.context,
            &header.title,
            (is_the_last && is_named).then_some(&header.track),
        )?;
    }
    let verb = if progress.dry_run { "Would forget" } else { "Forgot" };
    progress.steps.insert(first_step, format!("{verb} \"{}\"", clip(&header.title, 80)));
    if let Some(number) = later_notes
        && !progress.dry_run
    {
        WorktreeState::update(notes.context, |it| {
            it.renumbered = Some(it.renumbered.map_or(number, |known| known.min(number)))
        })?;
    }
    Ok(())
}

/// A note that cannot be read can still be deleted, by the id that the error gave it.
fn unreadable_note(notes: &Notes, name: &str) -> Result<Option<Header>> {
    let wanted = notes.context.inside(Path::new(name)).map_or(name.into(), |path| path.to_string());
    let errors = notes.store.list(&[])?.unreadable;
    let mut ids = errors.into_iter().filter_map(|error| error.subject);
    let id = ids.find(|id| *id == wanted || id.starts_with(&format!("{wanted}-")));
    Ok(id.map(|id| Header {
        id,
        location: Location::Path(name.into()),
        ..Header::new("a note that cannot be read", notes.context.now())
    }))
}
