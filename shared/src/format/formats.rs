//! Tells which format a text is in.

use super::file_format::Format;
use super::{checkpoint, log, next};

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
