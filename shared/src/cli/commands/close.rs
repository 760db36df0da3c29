use clap::{ArgGroup, Args};
use serde_json::json;

use super::report;
use super::status::row_named;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::context::Context;
use crate::drift::Standing;
use crate::format::state::CLOSED;
use crate::format::steps;
use crate::model::text::{clip, first_line};
use crate::model::{Error, Header, Note, Result, Role, Sections, Status};
use crate::notes::Notes;
use crate::notes::authors::origin_here;
use crate::notes::choose::named_or_chosen;
use crate::notes::kept_work::{accept_losses_of, release_keep};
use crate::notes::named::{find_stored, in_store};
use crate::notes::reminders::remember_issue;
use crate::notes::verdict::try_standing;
use crate::status::Row;
use crate::store::Progress;

/// Dismiss a row of `status`, or retire open notes, so that no session is briefed on them
#[derive(Args)]
#[command(group(ArgGroup::new("which").args(["file", "landed", "older_than"])))]
#[command(after_help = "Example:\n  handoff close --landed")]
pub struct Close {
    /// A name from `status`, a note, or an issue's number [default: this branch's open note]
    #[arg(value_name = "NAME")]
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
        let is_a_note = |name: &str| {
            global.context().and_then(|context| {
                Ok(find_stored(&Notes::open(&context, global.scope())?, name)?.is_some())
            })
        };
        match &self.file {
            Some(name) if is_a_note(name) == Ok(false) => match row_named(global, name)? {
                Some(row) => self.dismiss(global, &row),
                None => self.close_notes(global),
            },
            _ => self.close_notes(global),
        }
    }

    /// Its files and its record stay as they are.
    fn dismiss(&self, global: &Global, row: &Row) -> Result<()> {
        if let Some(note) = &row.note {
            let there = Global {
                dir: Some(if row.path.exists() { row.path.clone() } else { row.project.clone() }),
                track: Some(note.header.track.to_string()),
                ..global.clone()
            };
            Self { file: None, ..*self }.close_notes(&there)?;
        }
        for task in row.tasks.iter().filter(|_| !self.dry_run) {
            let at = global.environment().now().max(task.last_active());
            task.latest().words.update(|state| state.conversation.dismissed_at = Some(at))?;
        }
        match (&row.note, global.json) {
            (Some(_), _) => {}
            (None, true) => output::json(
                &json!([{ "name": row.name, "state": "dismissed", "dry_run": self.dry_run }]),
            ),
            (None, false) if row.session().is_none() => {
                return Err(Error::declined(
                    format!("{} is only lost work", row.name),
                    "`handoff restore` brings it back, and it leaves the list once a session has told you.",
                ));
            }
            (None, false) => {
                let verb = if self.dry_run { "Would dismiss" } else { "Dismissed" };
                output::text(&format!(
                    "{verb} {} until there is new work on it. No file is changed.",
                    row.name
                ));
            }
        }
        Ok(())
    }

    fn close_notes(&self, global: &Global) -> Result<()> {
        let closed =
            global.write(self.dry_run, |notes, progress| close_meant(notes, self, progress))?;
        if global.json {
            let objects = closed.iter().map(|closed| {
                    let more = json!({ "status": "done", "state": "closed", "next_actions": steps::next_actions(&closed.sections), "dry_run": self.dry_run });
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
            for Note { header, sections, .. } in &closed {
                let name = header.name();
                output::text(&format!("{verb} {name} on track {}: {}", header.track, header.title));
                for action in &steps::next_actions(sections) {
                    output::text(&format!("  It still had to do: {}", clip(action, 300)));
                }
            }
        }
        Ok(())
    }
}

/// Returns the notes as they were before they were closed.
fn close_meant(notes: &Notes, which: &Close, progress: &mut Progress) -> Result<Vec<Note>> {
    let _lock = notes.lock()?;
    let meant = match (which.older_than, &which.file) {
        (Some(days), _) => open_where(notes, |note| {
            Ok((notes.context.now() - note.header.created_at).num_days() >= days.into())
        })?,
        _ if which.landed => {
            open_where(notes, |note| Ok(try_standing(notes.context, note)? == Standing::Landed))?
        }
        (None, Some(name)) => vec![notes.store.read(&in_store(notes, name)?)?],
        (None, None) => vec![named_or_chosen(notes, None)?],
    };
    for note in &meant {
        if !note.header.is_open() {
            let cause =
                format!("{} is not open: it is {}", note.header.name(), note.header.status_word());
            return Err(Error::declined(cause, "`handoff tracks` lists the open notes."));
        }
        let last_round =
            notes.store.close(&note.header, closing_round(notes.context, note), progress)?;
        if !progress.dry_run {
            remember_issue(notes.context, &last_round);
            // Closing by age says nothing of what anyone meant.
            if which.older_than.is_none() {
                accept_losses_of(notes, note, progress);
            }
            release_keep(notes.context, note);
        }
    }
    Ok(meant)
}

fn open_where(notes: &Notes, is_meant: impl Fn(&Note) -> Result<bool>) -> Result<Vec<Note>> {
    let mut meant = Vec::new();
    for note in notes.read_open(|all| all.iter().collect())?.notes {
        if notes.scope.takes_in(&note.header.track) && is_meant(&note)? {
            meant.push(note);
        }
    }
    Ok(meant)
}

/// It keeps the note's branch and snapshot, and so stays with the work it closes.
fn closing_round(context: &Context, note: &Note) -> Note {
    let mut header = Header {
        track: note.header.track.clone(),
        branch: note.header.branch.clone(),
        status: Status::Done,
        ..Header::new(&format!("Closed: {}", note.header.title), context.now())
    };
    header.follow(&note.header);
    let mut sections = Sections::default();
    sections.add(Role::Objective, CLOSED);
    sections.add(Role::Repository, first_line(note.sections.get(Role::Repository)));
    let origin = origin_here(context);
    let mut done = Note { origin, snapshot: note.snapshot.clone(), ..Note::new(header, sections) };
    if let Some(record) = &mut done.snapshot.record {
        record.checks.clear();
    }
    done
}
