//! Markdown that no store wrote: a draft, or any hand-written file.

use crate::format::markdown::{frontmatter, normalise};
use crate::format::split::{Headings, Labels, Spelling, Split, split};
use crate::model::{Header, Note, Role, Sections, Time};

pub struct Parsed {
    /// Empty if there is none.
    pub title: String,
    pub sections: Sections,
    /// The headings that name no role.
    pub unplaced: Vec<String>,
}

fn read(text: &str, headings: Headings) -> Split {
    let dialect = Spelling { titled: true, headings, labels: Labels::First, layout: None };
    let by_headings = split(text, dialect);
    // Beside real headings, a bold "Next:" is only emphasis.
    if by_headings.sections.get(Role::Next).is_empty() {
        split(text, Spelling { labels: Labels::Always, ..dialect })
    } else {
        by_headings
    }
}

pub fn parse(text: &str) -> Parsed {
    let text = normalise(text);
    // A draft may be an earlier note, edited. Other text between two rules is the author's.
    let body = match frontmatter(&text) {
        Some((_, body)) if super::formats::detect(&text).is_some() => body,
        _ => &text,
    };
    let Split { title, sections, unplaced, .. } = read(body, Headings::OutermostByMeaning);
    let title = super::checkpoint::bare_title(title.as_deref().unwrap_or("")).into();
    Parsed { title, sections, unplaced }
}

pub fn hand_written(text: &str, name: &str, modified: Time) -> Note {
    let body = normalise(text);
    let read = read(frontmatter(&body).map_or(&body, |(_, rest)| rest), Headings::ByMeaning);
    let title = read.title.filter(|title| !title.is_empty());
    let header = Header::new(title.as_deref().unwrap_or(name), modified);
    Note { body, ..Note::new(header, read.sections) }
}

/// What `hand_written` did not dare to take for steps, questions, rules or blockers.
pub fn doubtful_lines(text: &str) -> Vec<String> {
    let doubtful = read(text, Headings::ByMeaning).doubtful;
    doubtful.lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect()
}
