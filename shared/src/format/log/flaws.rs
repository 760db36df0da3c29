//! What is wrong with a log whose entries can be read all the same.

use chrono::NaiveDate;
use chrono::format::{Parsed, StrftimeItems};

use super::entry::{LogEntry, entries, unreadable};
use crate::format::dates;
use crate::format::markdown::{self, LineKind, MarkdownLine};
use crate::model::text::clip;
use crate::model::{Error, Result, Status, Track};

/// A reason to think that the top entry may not be the latest.
pub fn flaw_of_the_whole(log: &str, entries: &[LogEntry]) -> Option<Error> {
    if entries.is_empty() && log.lines().filter(|line| !line.trim().is_empty()).count() > 3 {
        return Some(unreadable("it has text but no entry"));
    }
    if is_upside_down(log, entries) {
        return Some(Error::declined(
            "its top entry is older than its bottom one",
            "Put the newest entry first.",
        ));
    }
    let entry = entries.iter().take(50).find(|entry| hides_the_next(log, entry))?;
    let cause = format!(
        "a code fence left open in `{}` may hide the entry below it",
        clip(entry.heading(log), 60)
    );
    Some(Error::declined(cause, "Close the fence."))
}

/// Our own entries are not compared: one is on top because it is the latest, even if it was
/// adopted with its age.
fn is_upside_down(log: &str, entries: &[LogEntry]) -> bool {
    let top = entries.iter().find(|entry| !entry.is_ours()).and_then(|entry| date(log, entry));
    let bottom = entries.last().filter(|entry| !entry.is_ours()).and_then(|entry| date(log, entry));
    top.is_some() && top < bottom
}

fn date(log: &str, entry: &LogEntry) -> Option<NaiveDate> {
    Some(entry.header(log).ok()?.created_at.date_naive())
}

/// A fence that was left open pairs with the next entry's, and leaves the last one over.
fn hides_the_next(log: &str, entry: &LogEntry) -> bool {
    let text = &log[entry.range.clone()];
    !entry.is_ours()
        && text.contains("\n## ")
        && markdown::lines(text)
            .any(|line| line.kind == LineKind::Quoted && is_a_dated_heading(&line))
        && markdown::lines(&log[entry.range.start..])
            .any(|line| matches!(line.kind, LineKind::Unclosed(_)))
}

fn is_a_dated_heading(line: &MarkdownLine) -> bool {
    line.text.strip_prefix("## ").and_then(dates::leading).is_some()
}

/// A test of one line, and the form that it asks for.
type LintRule = (fn(&str) -> bool, &'static str);

const OPENING_LINES: [LintRule; 3] = [
    (is_an_exact_heading, "`## YYYY-MM-DD HH:MM · kebab-case-track · title`"),
    (is_an_exact_status, "`status: ` and in-progress, blocked, done or superseded-by:YYYY-MM-DD"),
    (|line| line.starts_with("branch: "), "`branch: ` and some text"),
];

/// Holds the newest entry's three opening lines to the exact format.
pub(super) fn lint(log: &str) -> Result<()> {
    let entries = entries(log);
    let newest = entries.first().ok_or_else(|| unreadable("it has no entry"))?;
    let first_number = log[..newest.range.start].matches('\n').count() + 1;
    let mut lines = log[newest.range.clone()].lines();
    for (number, (holds, form)) in (first_number..).zip(OPENING_LINES) {
        if !lines.next().is_some_and(|line| holds(line.trim_end())) {
            return Err(Error::declined(
                format!("line {number} is not {form}"),
                "Correct that line.",
            ));
        }
    }
    newest.note(log, newest.header(log)?).map(drop)
}

fn is_an_exact_heading(line: &str) -> bool {
    let Some(heading) = line.strip_prefix("## ") else { return false };
    let [time, track, title] = heading.splitn(3, " · ").collect::<Vec<_>>()[..] else {
        return false;
    };
    is_an_exact_time(time, "%Y-%m-%d %H:%M") && track.parse::<Track>().is_ok() && !title.is_empty()
}

fn is_an_exact_status(line: &str) -> bool {
    match line.strip_prefix("status: superseded-by:") {
        Some(date) => is_an_exact_time(date, "%Y-%m-%d"),
        None => line.strip_prefix("status: ").is_some_and(|word| Status::WORDS.contains(&word)),
    }
}

fn is_an_exact_time(text: &str, format: &str) -> bool {
    // chrono forgives a missing zero. With none missing, only `%Y` is shorter than what it stands for.
    let has_every_digit = text.len() == format.len() + 2;
    let mut parsed = Parsed::new();
    has_every_digit
        && chrono::format::parse(&mut parsed, text, StrftimeItems::new(format)).is_ok()
        && parsed.to_naive_date().is_ok()
}
