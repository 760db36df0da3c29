//! The next store's format: one short file with five sections, in English or in Russian.

use chrono::SecondsFormat;
use serde_json::json;

use super::file_format::Format;
use super::meta::{Meta, json_line};
use crate::format::layout::{NEXT, NEXT_RUSSIAN, SectionLayout};
use crate::format::markdown::{self, field, normalise, table_head, table_row, with_endings_of};
use crate::format::split::{Headings, Spelling, split};
use crate::format::{dates, items, roles, steps, validate};
use crate::model::text::clip;
use crate::model::{Error, Header, Note, Result, Role, Sections, Time};

const TITLE: &str = "Next session handoff";
/// How far down the metadata is looked for; people put a title or a remark above it.
const METADATA_LINES: usize = 20;

/// The layout, and the columns of its table, in the language that `text` uses.
fn language(text: &str) -> (&'static SectionLayout, [&'static str; 3]) {
    if NEXT_RUSSIAN.missing_from(text).len() < NEXT.missing_from(text).len() {
        (&NEXT_RUSSIAN, ["Трек", "Готовность", "Entry-point"])
    } else {
        (&NEXT, ["Track", "Readiness", "Entry point"])
    }
}

pub(super) const FORMAT: Format = Format {
    name: "next-session file",
    recognises: is_one,
    read: |text, modified| parse(text, modified).map(Some),
    lint,
};

fn lint(text: &str, now: Time) -> Result<()> {
    parse(text, now)?;
    match language(text).0.missing_from(text).first() {
        Some(heading) => Err(Error::declined(
            format!("the section `## {heading}` is missing"),
            "Add it; all five are always there.",
        )),
        None => Ok(()),
    }
}

fn is_one(text: &str) -> bool {
    let mut top = markdown::lines(text).take(METADATA_LINES);
    top.any(|line| line.text.trim().to_lowercase().starts_with("_last_updated_"))
        || (text.len() < 1 << 20 && language(text).0.missing_from(text).is_empty())
}

/// `existing` is the file that this will replace, whose language and line endings are kept.
pub fn render(note: &Note, existing: &str) -> String {
    let (layout, columns) = language(existing);
    let mut sections = note.sections.clone();
    let entry_point = steps::next_actions(&sections).into_iter().next().unwrap_or_default();
    let row =
        table_row(&[&note.header.title, note.header.status.as_str(), &clip(&entry_point, 200)]);
    let state = sections.take(Role::State);
    sections.set(Role::State, &format!("{}\n{row}\n\n{state}", table_head(&columns)));
    let text = format!(
        "---\n_last_updated_: {}\nsession_id: {}\nhandoff: {}\n---\n\n# {TITLE}\n\n{}\n",
        note.header.created_at.to_rfc3339_opts(SecondsFormat::Secs, false),
        json_line(&json!(note.origin.session_id)),
        Meta::line(note),
        layout.render(&sections).trim_end(),
    );
    with_endings_of(existing, &text)
}

/// `modified` stands in for a missing `_last_updated_`.
pub fn parse(text: &str, modified: Time) -> Result<Note> {
    let text = normalise(text);
    validate::no_conflict(&text)?;
    let sections_start =
        markdown::lines(&text).find(|line| line.heading().is_some_and(|(level, _)| level > 1));
    let (top, rest) = text.split_at(sections_start.map_or(text.len(), |line| line.offset));
    let visible = markdown::frontmatter(top).map_or(top, |(_, below)| below);
    let body: String =
        visible.split_inclusive('\n').filter(|line| !is_metadata(line)).chain([rest]).collect();

    let updated = metadata(top, "last_updated").map(dates::parse).transpose().map_err(|cause| {
        Error::declined(format!("`_last_updated_`: {cause}"), "Write it as YYYY-MM-DD.")
    })?;
    let dialect = Spelling { titled: true, headings: Headings::ByMeaning, ..Spelling::default() };
    let sections = split(&body, dialect).sections;
    let mut note = Note::new(Header::new(TITLE, updated.unwrap_or(modified)), sections);
    note.origin.session_id = metadata(top, "session_id")
        .map(|id| id.trim_matches(['"', '\'']).into())
        .filter(|id| id != "null");

    let meta = metadata(top, "handoff")
        .filter(|json| json.starts_with('{'))
        .map(Meta::parse)
        .transpose()?;
    // Once another tool has updated the file, our metadata describes an older version of it.
    let meta = meta
        .filter(|meta| updated.is_none_or(|time| time.timestamp() == meta.created_at.timestamp()));
    if let Some(meta) = meta {
        note.sections = without_own_row(
            split(&body, Spelling { titled: true, ..Spelling::default() }).sections,
        );
        note.header =
            Header { round: meta.round, status: meta.status, ..Header::new(&meta.title, modified) };
        meta.apply(&mut note)?;
    } else {
        take_entry_points(&mut note);
    }
    note.body = body.trim().into();
    Ok(note)
}

/// A value from `top`, which is the text above the first section.
fn metadata<'a>(top: &'a str, key: &str) -> Option<&'a str> {
    top.lines().take(METADATA_LINES).find_map(|line| field(line, key))
}

fn is_metadata(line: &str) -> bool {
    line.trim() == "---"
        || ["last_updated", "session_id", "handoff"].iter().any(|key| field(line, key).is_some())
}

/// The table that `render` writes only repeats the title and the first next action.
fn without_own_row(mut sections: Sections) -> Sections {
    let state = sections.take(Role::State);
    let (table, rest) = state.split_once("\n\n").unwrap_or((&state, ""));
    let untouched = table.starts_with('|') && table.lines().count() == 3;
    sections.set(Role::State, if untouched { rest } else { &state });
    sections
}

fn entry_point_column(table: &str) -> Option<usize> {
    let head = table.lines().find(|line| line.contains('|'))?;
    head.trim()
        .trim_start_matches('|')
        .split('|')
        .position(|cell| roles::key(cell) == "entry point")
}

/// In other tools' files, the next actions are the last column of the table of tracks.
fn take_entry_points(note: &mut Note) {
    let state = note.sections.get(Role::State).to_owned();
    let column = entry_point_column(&state);
    let rows = items::items(&state);
    let tracks: Vec<_> =
        rows.iter().filter_map(|row| Some((row.cells.first()?, row.cells.get(column?)?))).collect();
    if let Some((first, _)) = tracks.first() {
        note.header.title = clip(first, 120);
    }
    if note.sections.get(Role::Next).is_empty() {
        let steps: String = match column {
            Some(_) => {
                tracks.iter().map(|(track, entry)| format!("- {track}: {entry}\n")).collect()
            }
            None => rows.iter().map(|row| format!("- {}\n", row.line())).collect(),
        };
        note.sections.set(Role::Next, &steps);
    }
}
