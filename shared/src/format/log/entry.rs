//! Finds a log's entries, reads one, and adds one.

use std::ops::Range;

use crate::format::dates;
use crate::format::layout::{self, LOG, NONE_RECORDED};
use crate::format::markdown::{self, LineKind, MarkdownLine, field, normalise, with_endings_of};
use crate::format::meta::{self, Meta};
use crate::format::split::{Headings, Labels, Spelling, split};
use crate::model::text::{self, clip, one_line};
use crate::model::{Error, Header, Note, Result, Role, Status, Track};

const SEPARATORS: &[&str] = &["·", "•", " | ", " — ", " – ", " - "];

/// An entry's place in the log. It is parsed only as far as it is needed.
#[derive(Debug)]
pub struct LogEntry {
    pub range: Range<usize>,
    status_line: Option<Range<usize>>,
    branch_line: Option<Range<usize>>,
    meta_line: Option<Range<usize>>,
    /// Where the opening lines end.
    content: usize,
}

fn span(line: &MarkdownLine) -> Range<usize> {
    line.offset..line.offset + line.text.len()
}

/// A `##` heading opens an entry if a status follows it or it starts with a date.
pub fn entries(log: &str) -> Vec<LogEntry> {
    let mut found: Vec<LogEntry> = Vec::new();
    let mut lines = markdown::lines(log).filter(|line| line.kind == LineKind::Text).peekable();
    while let Some(line) = lines.next() {
        if let Some((2, heading)) = line.heading() {
            let range = line.offset..log.len();
            let content = span(&line).end;
            let mut entry =
                LogEntry { range, status_line: None, branch_line: None, meta_line: None, content };
            while let Some(next) = lines.peek() {
                if entry.status_line.is_none() && field(next.text, "status").is_some() {
                    entry.status_line = Some(span(next));
                } else if entry.branch_line.is_none() && field(next.text, "branch").is_some() {
                    entry.branch_line = Some(span(next));
                } else if !next.text.trim().is_empty()
                    || !log[entry.content..next.offset].trim().is_empty()
                {
                    break;
                }
                entry.content = span(next).end;
                lines.next();
            }
            if entry.has_status() || dates::leading(heading).is_some() {
                if let Some(above) = found.last_mut() {
                    above.range.end = line.offset;
                }
                found.push(entry);
            }
        } else if let (Some(entry), Some(_)) = (found.last_mut(), meta::in_comment(line.text)) {
            entry.meta_line = Some(span(&line));
        }
    }
    found
}

pub(super) fn unreadable(cause: impl Into<String>) -> Error {
    Error::declined(
        cause,
        "An entry opens with `## YYYY-MM-DD HH:MM · track · title`, `status: …` and `branch: …`.",
    )
}

/// The status, and the date by which the entry was superseded if it was.
fn status(value: &str) -> Option<(Status, Option<String>)> {
    let value = value.split('#').next()?.to_lowercase();
    let value = value.trim_matches(|c: char| !c.is_alphanumeric());
    if let Some(rest) = value.strip_prefix("superseded") {
        let date = rest.trim_start_matches([' ', '-', '_']).trim_start_matches("by");
        return Some((Status::InProgress, Some(date.trim_start_matches([':', ' ']).into())));
    }
    let words: Vec<_> =
        value.split(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).take(2).collect();
    let status = match *words.first()? {
        "wip" => Status::InProgress,
        // "done except for the tests" must not close a note.
        "done"
            if value.trim_start_matches("done").trim_start().starts_with(char::is_alphabetic) =>
        {
            return None;
        }
        word => word.parse().or_else(|_| words.join("-").parse()).ok()?,
    };
    Some((status, None))
}

/// The branch in free text such as `lexer @ 4c1d07be (clean)`, if it plainly names one.
fn branch(value: &str) -> Option<String> {
    let mut words = value.split_whitespace();
    let name = words.next()?.trim_matches(['`', ',']);
    let named = words.next().is_none_or(|next| next.starts_with(['@', '(', '#']));
    let is_name =
        name.starts_with(char::is_alphanumeric) && !["none", "n/a", "unknown"].contains(&name);
    (named && is_name).then(|| name.into())
}

/// Splits ` · track · title` at whichever separator comes first. With only one, there is no track.
fn track_and_title(text: &str) -> (&str, &str) {
    let first =
        SEPARATORS.iter().filter_map(|separator| Some((text.find(separator)?, *separator))).min();
    let Some((start, separator)) = first else { return ("", text) };
    let rest = &text[start + separator.len()..];
    rest.split_once(separator).unwrap_or(("", rest))
}

impl LogEntry {
    pub fn has_status(&self) -> bool {
        self.status_line.is_some()
    }

    pub fn is_ours(&self) -> bool {
        self.meta_line.is_some()
    }

    /// Tells this entry from the others, wherever it moves and whatever its status becomes.
    pub fn mark(&self, log: &str) -> String {
        let metadata = self.meta_line.clone().map_or("", |line| &log[line]);
        text::mark(&[self.heading(log), metadata].concat())
    }

    pub(super) fn heading<'a>(&self, log: &'a str) -> &'a str {
        let first = markdown::lines(&log[self.range.clone()]).next();
        first.and_then(|line| line.heading()).map_or("", |(_, heading)| heading)
    }

    fn value<'a>(log: &'a str, line: &Option<Range<usize>>, key: &str) -> Option<&'a str> {
        field(&log[line.clone()?], key)
    }

    /// What is surely the entry's own: it stops at our metadata, or at the next heading of its rank.
    pub fn own_range(&self, log: &str) -> Range<usize> {
        let start = self.meta_line.as_ref().map_or(self.content, |line| line.end);
        let rest = &log[start..self.range.end];
        let beyond = markdown::lines(rest).find(|line| self.is_ended_by(line));
        self.range.start..start + beyond.map_or(rest.len(), |line| line.offset)
    }

    fn is_ended_by(&self, line: &MarkdownLine) -> bool {
        if self.is_ours() {
            return !line.text.trim().is_empty();
        }
        line.text.starts_with("## ") || line.heading().is_some_and(|(level, _)| level < 3)
    }

    pub fn header(&self, log: &str) -> Result<Header> {
        let heading = self.heading(log);
        let Some(dated) = dates::leading(heading) else {
            return Err(unreadable(format!(
                "the heading `{}` does not start with a date",
                clip(heading, 60)
            )));
        };
        let (time, after_the_date) = dated.map_err(unreadable)?;
        let after_the_date = format!(" {after_the_date}");
        let (track, title) = track_and_title(&after_the_date);
        let value = Self::value(log, &self.status_line, "status")
            .ok_or_else(|| unreadable("it has no `status:` line"))?;
        let (status, superseded_by) = status(value).ok_or_else(|| {
            unreadable(format!(
                "`{}` is not in-progress, blocked, done or superseded-by:DATE",
                clip(value, 40)
            ))
        })?;
        Ok(Header {
            track: Track::from_words(track),
            status,
            superseded_by,
            branch: Self::value(log, &self.branch_line, "branch").and_then(branch),
            ..Header::new(if title.trim().is_empty() { heading } else { title }, time)
        })
    }

    pub fn note(&self, log: &str, header: Header) -> Result<Note> {
        let meta = self.meta_line.clone().unwrap_or(self.range.end..self.range.end);

        let dialect = if self.is_ours() {
            Spelling { labels: Labels::First, ..Spelling::default() }
        } else {
            Spelling {
                labels: Labels::Always,
                headings: Headings::ByMeaning,
                ..Spelling::default()
            }
        };
        let content = self.text_around(log, self.content, &meta);
        // Some logs rule a line between entries.
        let content =
            if self.is_ours() { &content } else { content.trim_end().trim_end_matches("\n---") };
        let mut sections = split(content, dialect).sections;
        if let Some(branch) = Self::value(log, &self.branch_line, "branch") {
            sections.add(Role::Repository, branch);
        }
        let mut note = Note {
            body: self.text_around(log, self.range.start, &meta).trim().into(),
            ..Note::new(header, sections)
        };
        if let Some(json) = meta::in_comment(&log[meta]) {
            Meta::parse(json)?.apply(&mut note)?;
        }
        Ok(note)
    }

    /// The entry's text from `start` on, without the part `left_out`.
    fn text_around(&self, log: &str, start: usize, left_out: &Range<usize>) -> String {
        normalise(&[&log[start..left_out.start], &log[left_out.end..self.range.end]].concat())
    }
}

pub fn render(note: &Note) -> String {
    let Header { created_at, track, title, status, .. } = &note.header;
    let branch = note.sections.get(Role::Repository).lines().next().unwrap_or("(none)");
    let objective = note.sections.get(Role::Objective);
    let state = layout::content(&note.sections, Role::Objective, &[Role::State], LOG.level);
    let state = match objective.chars().next() {
        None => format!(" {NONE_RECORDED}\n\n{state}"),
        Some(c) if c.is_alphabetic() => format!(" {state}"),
        Some(_) => format!("\n\n{state}"),
    };
    format!(
        "## {} · {track} · {title}\nstatus: {status}\nbranch: {}\n\n**State in one line:**{}\n\n{}{}\n",
        created_at.format("%Y-%m-%d %H:%M"),
        one_line(branch),
        state.trim_end(),
        LOG.render(&note.sections),
        Meta::comment(note),
    )
}

/// The log with `note` on top. Of the old bytes, only the superseded entry's status changes.
pub fn prepend(
    log: &str,
    note: &Note,
    top: Option<&LogEntry>,
    superseded: Option<&LogEntry>,
) -> String {
    let (before, after) = log.split_at(top.map_or(log.len(), |entry| entry.range.start));
    let mut after = after.to_owned();
    if let Some(line) = superseded.and_then(|entry| entry.status_line.clone()) {
        let old = &log[line.clone()];
        let (value, comment) = old.split_at(old.find(" #").unwrap_or(old.len()));
        // Anything that the line said besides the status stays, as a comment.
        let remark = match field(value, "status") {
            Some(value) if value.parse::<Status>().is_err() => format!(" # was {value}"),
            _ => String::new(),
        };
        let status = format!("status: superseded-by:{}{remark}{comment}", note.header.date());
        after.replace_range(line.start - before.len()..line.end - before.len(), &status);
    }
    let preamble = normalise(before);
    let gap = if preamble.is_empty() || preamble.ends_with("\n\n") {
        ""
    } else if preamble.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let entry = format!("{gap}{}{}", render(note), if after.is_empty() { "" } else { "\n" });
    [before, &with_endings_of(log, &entry), &after].concat()
}
