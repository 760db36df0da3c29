//! One file for each shape that a note's text can have.

use super::log;
use super::{checkpoint, next};
use crate::model::{Note, Result, Time};

/// A format in which a store keeps a whole file. Each is declared in its own module.
pub struct Format {
    /// What `lint` calls it.
    pub name: &'static str,
    pub recognises: fn(&str) -> bool,
    /// The file's note, or its newest. The time stands in for one that the text lacks.
    /// `None` if the file is better read as plain Markdown.
    pub read: fn(&str, Time) -> Result<Option<Note>>,
    /// Holds the file to the exact format, which `read` does not.
    pub lint: fn(&str, Time) -> Result<()>,
}

/// The format that `text` is in, going by its content alone.
pub fn detect(text: &str) -> Option<&'static Format> {
    [&checkpoint::FORMAT, &next::FORMAT, &log::FORMAT]
        .into_iter()
        .find(|format| (format.recognises)(text))
}

/// The same, or the format that it seems to be a faulty attempt at.
pub fn attempted_by(text: &str) -> Option<&'static Format> {
    match detect(text) {
        None if !log::entries(text).is_empty() => Some(&log::FORMAT),
        detected => detected,
    }
}
