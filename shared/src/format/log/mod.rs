//! The log store's format: entries, newest first, each opening with three fixed lines.

mod entry;
mod flaws;

pub use self::entry::{LogEntry, entries, prepend, render};
pub use self::flaws::flaw_of_the_whole;
use super::file_format::Format;
use crate::model::Note;

pub(super) const FORMAT: Format = Format {
    name: "log",
    recognises: |log| entries(log).iter().any(LogEntry::has_status),
    read: |log, _| Ok(newest_note(log)),
    lint: |log, _| flaws::lint(log),
};

fn newest_note(log: &str) -> Option<Note> {
    let entries = entries(log);
    let newest = entries.first()?;
    newest.note(log, newest.header(log).ok()?).ok()
}
