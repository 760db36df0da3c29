//! Our metadata as one line of JSON, for the formats that have no place of their own for it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Error, Note, Origin, Record, Result, Status, Time, Track};

const VERSION: u32 = 1;
const COMMENT: &str = "<!-- handoff-meta:";

#[derive(Serialize, Deserialize)]
pub(super) struct Meta {
    v: u32,
    pub title: String,
    pub created_at: Time,
    pub track: Track,
    pub round: u32,
    pub status: Status,
    #[serde(flatten)]
    origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_host_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_host_name: Option<String>,
    #[serde(default)]
    snapshot: Value,
}

/// JSON on one line that is also valid YAML, and that cannot end an HTML comment.
pub(super) fn json_line(value: &Value) -> String {
    let mut line = String::new();
    for c in value.to_string().chars() {
        match c {
            '<'
            | '>'
            | '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                line += &format!("\\u{:04x}", u32::from(c));
            }
            c => line.push(c),
        }
    }
    line
}

pub(super) fn in_comment(line: &str) -> Option<&str> {
    let (start, rest) = line.trim().split_at_checked(COMMENT.len())?;
    start.eq_ignore_ascii_case(COMMENT).then(|| rest.trim_end_matches("-->"))
}

impl Meta {
    pub fn line(note: &Note) -> String {
        let header = &note.header;
        json_line(&serde_json::json!(Self {
            v: VERSION,
            title: header.title.clone(),
            created_at: header.created_at,
            track: header.track.clone(),
            round: header.round,
            status: header.status,
            origin: note.origin.clone(),
            source_host_name: note.origin.source_host.later_name(),
            target_host_name: note.origin.target_host.later_name(),
            snapshot: serde_json::json!(note.record()),
        }))
    }

    pub fn comment(note: &Note) -> String {
        format!("{COMMENT} {} -->", Self::line(note))
    }

    pub fn parse(json: &str) -> Result<Self> {
        let value: Value = serde_json::from_str(json).map_err(damaged)?;
        if value["v"].as_u64().is_some_and(|v| v > VERSION.into()) {
            return Err(Error::declined(
                format!("its metadata is version {}, and {VERSION} is supported", value["v"]),
                "Upgrade handoff.",
            ));
        }
        Self::deserialize(&value).map_err(damaged)
    }

    /// Fills in what the visible text does not say.
    pub fn apply(self, note: &mut Note) -> Result<()> {
        note.snapshot.record = Record::from_json(&self.snapshot).map_err(damaged)?;
        if let Some(record) = &note.snapshot.record {
            note.header.branch.clone_from(&record.branch);
        }
        note.header.created_at = self.created_at;
        note.origin = Origin {
            source_host: self.origin.source_host.or_named(self.source_host_name.as_deref()),
            target_host: self.origin.target_host.or_named(self.target_host_name.as_deref()),
            ..self.origin
        };
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::declined(
        format!("its line of handoff metadata is damaged ({cause})"),
        "Restore that line, or delete it to read the note without its snapshot.",
    )
}
