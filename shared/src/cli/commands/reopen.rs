use clap::Args;

use super::report;
use crate::cli::flags::Global;
use crate::format::state::CLOSED;
use crate::keep::{KeepStore, NoteMark};
use crate::model::{Error, Note, Result, Role, Status};
use crate::notes::Notes;
use crate::notes::kept_work::kept_for;
use crate::notes::named::in_store;
use crate::notes::request::Request;
use crate::notes::round::{NextRound, next_round};
use crate::notes::tracks::new_track;
use crate::notes::write::{Saved, finish_round};
use crate::store::Progress;

/// Open a closed or replaced note again, on a new track if its own is taken
#[derive(Args)]
#[command(after_help = "Example:\n  handoff reopen .handoffs/20261103-091500-lexer.md")]
pub struct Reopen {
    /// A note, as `chain` and `save` name it
    file: String,
    /// List the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Reopen {
    pub fn run(self, global: &Global) -> Result<()> {
        let saved =
            global.write(self.dry_run, |notes, progress| reopen(notes, &self.file, progress))?;
        report::saved(global, &saved, self.dry_run);
        Ok(())
    }
}

/// Opens a closed or replaced note again, as a new round with its text and its snapshot.
fn reopen(notes: &Notes, name: &str, progress: &mut Progress) -> Result<Saved> {
    let _lock = notes.lock()?;
    let old = before_it_was_closed(notes, notes.store.read(&in_store(notes, name)?)?)?;
    if old.header.is_open() {
        return Err(Error::declined(
            format!("{} is open already", old.header.name()),
            format!("`handoff resume --track {}` takes it up.", old.header.track),
        ));
    }
    let title = &old.header.title;
    let wanted = notes.scope.track.clone().unwrap_or(old.header.track.clone());
    let track = if notes.open_on(&wanted)?.is_some() { new_track(notes, title)? } else { wanted };
    let status =
        if old.header.status == Status::Done { Status::InProgress } else { old.header.status };
    let NextRound { mut note, .. } =
        next_round(notes, title, track, &Request { status: Some(status), ..Request::default() })?;
    if let Some(repo) = &notes.context.repo
        && !progress.dry_run
    {
        let keeps = KeepStore::new(repo);
        let passed_on =
            kept_for(notes.context, &old).and_then(|kept| match kept.map(|it| it.loaded(&keeps)) {
                Some(kept) => {
                    keeps.add(&kept.keep, &kept.blobs, Some(&NoteMark::of(&note.header))).map(drop)
                }
                None => Ok(()),
            });
        if let Err(error) = passed_on {
            notes.context.warn(format!("its kept work does not come with it: {}", error.cause));
        }
    }
    note.header.branch = old.header.branch;
    note.snapshot = old.snapshot;
    note.sections = old.sections;
    note.sections.take(Role::Bootstrap);
    let place = notes.store.append(&note, None, progress)?;
    Ok(finish_round(notes.context, note.at(place), None, progress))
}

/// `close` adds a round that says only that, and what is wanted is the one before it.
fn before_it_was_closed(notes: &Notes, note: Note) -> Result<Note> {
    if note.sections.get(Role::Objective) != CLOSED {
        return Ok(note);
    }
    match notes.store.previous(&note.header)? {
        Some(previous) => notes.store.read(&previous),
        None => Ok(note),
    }
}
