//! What a format must be able to do, for a store to keep whole files in it.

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
