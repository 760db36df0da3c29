//! One file for each shape that a note's text can have.

pub(crate) mod checkpoint;
pub(crate) mod draft;
pub(crate) mod issue;
pub(crate) mod log;
mod meta;
pub(crate) mod next;
#[cfg(test)]
mod round_trip;

use super::markdown;
use crate::model::StoreKind;

/// The store whose format `text` is in, going by its content alone.
pub(crate) fn detect(text: &str) -> Option<StoreKind> {
    let has_key =
        |lines: &str, key| lines.lines().take(40).any(|line| markdown::field(line, key).is_some());
    if markdown::frontmatter(text).is_some_and(|(front, _)| has_key(front, "schema_version")) {
        Some(StoreKind::Files)
    } else if next::is_one(text) {
        Some(StoreKind::Next)
    } else {
        log::entries(text).iter().any(log::Entry::has_status).then_some(StoreKind::Log)
    }
}
