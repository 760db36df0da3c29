//! What this machine remembers of notes that the store cannot show at the moment.
//! Losing any of it costs only a remark, so a failure to write it is not reported.

use std::path::Path;

use super::Notes;
use crate::context::Context;
use crate::format::state::CLOSED;
use crate::format::steps;
use crate::logging::log_and_ignore;
use crate::model::text::{ago, clip, shell_word};
use crate::model::{Header, Location, Note, Result, Role, Status, StoreKind};
use crate::session::{LastCopy, WorktreeState};

impl LastCopy {
    /// Whether `header` is of this note, or of a later one.
    fn is_covered_by(&self, header: &Header) -> bool {
        let earlier_by = (self.created_at - header.created_at).num_milliseconds();
        // A log's headings give the time only to the minute.
        earlier_by <= 0 || (earlier_by < 60_000 && header.title == self.title)
    }
}

/// Hooks never use the network, so they go by the open issue that a command last saw.
pub fn last_issue(context: &Context) -> Option<String> {
    WorktreeState::load(context).last_issue
}

fn set_reminder(context: &Context, change: impl FnOnce(&mut WorktreeState)) {
    log_and_ignore("a reminder", WorktreeState::update(context, change));
}

pub fn remember_issue(context: &Context, header: &Header) {
    if let Location::Url(_) = header.location {
        let seen =
            format!("#{}, \"{}\", on track {}", header.id, clip(&header.title, 80), header.track);
        set_reminder(context, |it| it.last_issue = header.is_open().then_some(seen));
    }
}

pub fn remember_copy(context: &Context, header: &Header, path: &Path) {
    let Header { title, created_at, branch, .. } = header.clone();
    set_reminder(context, |it| {
        it.last_copy = Some(LastCopy { title, created_at, branch, path: path.into() })
    });
}

pub fn remember_import(context: &Context, header: &Header) {
    set_reminder(context, |it| it.imported.insert(0, header.created_at));
}

pub fn was_imported(context: &Context, header: &Header) -> bool {
    WorktreeState::load(context).imported.contains(&header.created_at)
}

/// A log is read from the top, so whoever wrote its newest entry expects that to be seen, even
/// if it is done. `open` is a note that is shown instead.
pub fn newer_finished_entry(notes: &Notes, open: &Header) -> Result<Option<String>> {
    if notes.kind != StoreKind::Log {
        return Ok(None);
    }
    let newest = notes.store.list(&[])?.headers.into_iter().next();
    let Some(header) = newest.filter(|it| it.status == Status::Done && it.id != open.id) else {
        return Ok(None);
    };
    let note = notes.store.read(&header)?;
    if note.sections.get(Role::Objective) == CLOSED {
        return Ok(None);
    }
    let age = notes.context.ago(header.created_at);
    let mut words = format!(
        "the log's newest entry, \"{}\" ({age}, track {}), is done",
        clip(&header.title, 60),
        header.track
    );
    if let Some(step) = steps::next_actions(&note.sections).first() {
        words += &format!(", and has a next step: {}", clip(step, 160));
    }
    Ok(Some(words))
}

/// A log or a next file is part of the work tree, so git can take its newest note away.
pub fn misplaced_note(notes: &Notes, here: &[Note]) -> Option<String> {
    let copy = WorktreeState::load(notes.context).last_copy?;
    let age = notes.context.now() - copy.created_at;
    let is_misplaced = !here.iter().any(|note| copy.is_covered_by(&note.header))
        && age.num_days() < notes.context.config.stale_days.into()
        && copy.branch == notes.context.branch()
        && copy.path.exists()
        && !notes.store.list(&[]).ok()?.headers.iter().any(|header| copy.is_covered_by(header));
    is_misplaced.then(|| {
        format!(
            "\"{}\", saved {}, is no longer in the work tree, perhaps stashed or discarded; `handoff resume {}` reads its safety copy",
            clip(&copy.title, 60),
            ago(age),
            shell_word(&copy.path.to_string_lossy()),
        )
    })
}
