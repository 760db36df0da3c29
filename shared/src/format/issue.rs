//! The github store's format: an issue's title, and a body that ends in a marker.

use std::collections::HashMap;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::meta::{self, Meta};
use crate::format::layout::GITHUB;
use crate::format::markdown::{self, LineKind, normalise};
use crate::format::split::{Headings, Spelling, split};
use crate::model::text::clip;
use crate::model::{Error, Header, Note, Result, Status, Time, Track};

/// GitHub's limit on a body.
pub const MAX_CHARS: usize = 65_536;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    pub track: Track,
    pub round: u32,
    pub previous: Option<u64>,
}

impl Marker {
    pub fn of(header: &Header) -> Self {
        let previous = header.previous.as_deref().and_then(|id| id.parse().ok());
        Self { track: header.track.clone(), round: header.round, previous }
    }

    /// `None` if the line is no marker at all.
    fn parse(line: &str) -> Option<Result<Self>> {
        let line = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.to_lowercase();
        let mut words = line.trim().strip_prefix("handoff:")?.split_whitespace();
        let version = words.next()?;
        let has_a_version =
            version.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        if !has_a_version && !line.contains("track=") {
            // It is someone's remark, which happens to start with our name.
            return None;
        }
        let pairs: Vec<_> = words.filter_map(|word| word.split_once('=')).collect();
        Some(match version {
            "v1" => Self::from_pairs(&pairs).ok_or_else(|| {
                let form = "Edit it to read `<!-- handoff: v1 track=NAME round=N previous=N -->`.";
                Error::declined("its marker is damaged", form)
            }),
            _ => Err(Error::declined(
                format!("its marker is `{}`, and v1 is supported", clip(version, 20)),
                "Upgrade handoff.",
            )),
        })
    }

    fn from_pairs(pairs: &[(&str, &str)]) -> Option<Self> {
        // Reversed, so that of two values for one key the first counts.
        let values: HashMap<_, _> = pairs.iter().rev().copied().collect();
        let previous = match *values.get("previous")? {
            "none" => None,
            number => Some(number.trim_start_matches('#').parse().ok()?),
        };
        Some(Self {
            track: Track::from_words(values.get("track")?),
            round: values.get("round")?.parse().ok()?,
            previous,
        })
    }

    /// The last marker counts, since an earlier one can only have been quoted.
    pub fn find(body: &str) -> Option<Result<Self>> {
        let outside_code = markdown::lines(body).filter(|line| line.kind == LineKind::Text);
        outside_code.filter_map(|line| Self::parse(line.text)).last()
    }

    /// `text` with this marker as its last line.
    pub fn after(&self, text: &str) -> String {
        let Self { track, round, previous } = self;
        let previous = previous.map_or("none".into(), |number| number.to_string());
        let marker =
            format!("<!-- handoff: v1 track={track} round={round} previous={previous} -->");
        format!("{}\n\n{marker}", text.trim_end())
    }
}

pub fn title(header: &Header) -> String {
    clip(&format!("Session Handoff [{}]: {}", header.track, subject(&header.title)), 256)
}

fn subject(title: &str) -> &str {
    let prefixed = title.strip_prefix("Session Handoff [").and_then(|rest| rest.split_once("]: "));
    prefixed.map_or(title, |(_, subject)| subject)
}

/// The sections, or else the body as it was written, then our metadata and the marker.
/// If that is too long for GitHub, the snapshot is thinned.
pub fn render(note: &Note) -> String {
    let text = if note.body.is_empty() { &GITHUB.render(&note.sections) } else { &note.body };
    let mut note = note.clone();
    let mut body = String::new();
    for kept in [usize::MAX, 30, 10, 0] {
        if let Some(record) = &mut note.snapshot.record {
            record.thin(kept);
        }
        body = Marker::of(&note.header).after(&format!(
            "{}\n\n{}",
            text.trim_end(),
            Meta::comment(&note)
        ));
        if body.chars().count() <= MAX_CHARS {
            break;
        }
    }
    body
}

pub fn parse(title: &str, body: &str, marker: Marker, created_at: Time) -> Note {
    let text = normalise(body);
    let mut meta = None;
    let mut visible = String::new();
    for line in markdown::lines(&text) {
        match (line.kind, meta::in_comment(line.text)) {
            (LineKind::Text, Some(json)) => meta = Some(json),
            (LineKind::Text, None) if Marker::parse(line.text).is_some() => {}
            _ => visible.extend([line.text, "\n"]),
        }
    }
    // Anyone can edit an issue, and the chain must outlive that: damage costs only the snapshot.
    let meta = meta.and_then(|json| Meta::parse(json).ok());
    let is_hand_written = !GITHUB.missing_from(&visible).is_empty();
    let headings = if is_hand_written { Headings::ByMeaning } else { Headings::Exact };
    let dialect = Spelling { layout: Some(&GITHUB), headings, ..Spelling::default() };
    let sections = split(&visible, dialect).sections;
    let header = Header {
        track: marker.track,
        round: marker.round,
        previous: marker.previous.map(|number| number.to_string()),
        status: meta.as_ref().map_or(Status::InProgress, |meta| meta.status),
        ..Header::new(subject(title), created_at)
    };
    let mut note = Note { body: visible.trim().into(), ..Note::new(header, sections) };
    let _ = meta.map(|meta| meta.apply(&mut note));
    note
}

/// Puts each `@name` in a code span, so that a package such as `@types/node` notifies nobody.
pub fn without_mentions(body: &str) -> String {
    let mut quiet = String::new();
    let mut copied = 0;
    let mut is_in_code = false;
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(_) if !is_in_code => {
                for (at, _) in body[range.clone()].match_indices('@') {
                    let start = range.start + at;
                    let length = mention_length(&body[..start], &body[start + 1..]);
                    if length > 0 && start >= copied {
                        // A backslash would escape the span's first backtick, and a backtick would join it.
                        let before = &body[copied..start];
                        let gap = if body[..start].ends_with(['\\', '`']) { " " } else { "" };
                        quiet.extend([before, gap, "`", &body[start..=start + length], "`"]);
                        copied = start + length + 1;
                    }
                }
            }
            _ => {}
        }
    }
    quiet + &body[copied..]
}

/// The length of the name after an `@`, or 0 where GitHub sees none, as in an address.
fn mention_length(before: &str, after: &str) -> usize {
    if before.ends_with(|c: char| c.is_alphanumeric() || c == '/')
        || !after.starts_with(char::is_alphanumeric)
    {
        return 0;
    }
    let name = after.split(|c: char| !c.is_ascii_alphanumeric() && !"-_/".contains(c)).next();
    // An underscore at its end closes emphasis.
    name.map_or(0, |name| name.trim_end_matches('_').len())
}

/// A body less its final marker, if it ends in one.
pub fn without_last_marker(body: &str) -> &str {
    let (text, last) = body.trim_end().rsplit_once('\n').unwrap_or(("", body));
    if Marker::parse(last).is_some() { text } else { body }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("_@ada_ and \\@bob", "_`@ada`_ and \\ `@bob`")]
    #[case("`x`@ada", "`x` `@ada`")]
    fn a_mention_is_quieted_beside_other_markup(#[case] body: &str, #[case] expected: &str) {
        assert_eq!(without_mentions(body), expected);
    }

    #[test]
    fn a_remark_is_no_marker() {
        let body =
            "<!-- handoff: v1 track=a round=2 previous=none -->\n<!-- handoff: remember this -->";
        assert_eq!(Marker::find(body).unwrap().unwrap().round, 2);
    }
}
