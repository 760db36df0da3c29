//! Markdown that no store wrote: a draft, or any hand-written file.

use crate::model::{Header, Note, Role, Sections, Time};
use crate::note::markdown::{frontmatter, normalise};
use crate::note::split::{Dialect, Labels, split};

fn read(text: &str, dialect: Dialect) -> (Option<String>, Sections) {
    let by_headings = split(text, Dialect { labels: Labels::First, ..dialect });
    // Beside real headings, a bold "Next:" is only emphasis.
    if by_headings.1.get(Role::Next).is_empty() {
        split(text, Dialect { labels: Labels::Always, ..dialect })
    } else {
        by_headings
    }
}

/// The title, which is empty if there is none, and the sections.
pub(crate) fn parse(text: &str) -> (String, Sections) {
    let text = normalise(text);
    // A draft may be an earlier note, edited. Other text between two rules is the author's.
    let metadata = frontmatter(&text).filter(|_| super::detect(&text).is_some());
    let (title, sections) = read(
        metadata.map_or(&text, |(_, body)| body),
        Dialect { titled: true, ..Dialect::default() },
    );
    (super::checkpoint::bare_title(&title.unwrap_or_default()).into(), sections)
}

pub(crate) fn hand_written(text: &str, name: &str, modified: Time) -> Note {
    let body = normalise(text);
    let dialect = Dialect { titled: true, hand_written: true, ..Dialect::default() };
    let (title, sections) = read(frontmatter(&body).map_or(&body, |(_, rest)| rest), dialect);
    let title = title.filter(|title| !title.is_empty());
    Note { body, ..Note::new(Header::new(title.as_deref().unwrap_or(name), modified), sections) }
}
