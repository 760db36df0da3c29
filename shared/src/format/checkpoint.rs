//! The files store's format: YAML frontmatter, then fixed sections.

use std::str::FromStr;

use chrono::SecondsFormat;
use serde_json::{Map, Value, json};

use super::file_format::Format;
use super::meta::json_line;
use crate::format::layout::FILES;
use crate::format::split::{Spelling, split};
use crate::format::{dates, markdown, steps, validate};
use crate::model::text::{clip, first_line};
use crate::model::{
    Error, Header, Host, Note, ObjectId, Origin, Result, Role, Sections, Snapshot, Time, Track,
};

const SCHEMA_VERSION: u64 = 1;
const TITLE_PREFIX: &str = "Checkpoint:";
const CHECK_FIRST: &str = "Check with `handoff resume` that this note still holds. Then:";
const NOTHING_LEFT: &str = "Nothing is left to do on this track.";
/// How a directive starts if we wrote it, and not the author.
pub const USUAL_DIRECTIVES: [&str; 2] = [CHECK_FIRST, NOTHING_LEFT];

/// A header, and whether it names its own track and place in a chain, as other tools' do not.
/// Its `previous` is a file's name.
pub type ListedNote = (Header, bool);

pub(super) const FORMAT: Format = Format {
    name: "checkpoint",
    recognises: is_one,
    read: |text, _| Ok(Some(parse(text)?.0)),
    lint,
};

pub fn is_one(text: &str) -> bool {
    let Some((front, _)) = markdown::frontmatter(text) else { return false };
    front.lines().take(40).any(|line| markdown::field(line, "schema_version").is_some())
}

fn lint(text: &str, _: Time) -> Result<()> {
    let (note, _) = parse(text)?;
    validate::content(&note.header.title, &note.sections, note.header.status)
}

pub(super) fn bare_title(heading: &str) -> &str {
    match heading.split_at_checked(TITLE_PREFIX.len()) {
        Some((prefix, title)) if prefix.eq_ignore_ascii_case(TITLE_PREFIX) => title.trim(),
        _ => heading,
    }
}

pub fn render(note: &Note) -> String {
    let header = &note.header;
    let origin = &note.origin;
    let record = note.record();
    let working_tree = match record {
        None => "unverifiable",
        Some(record) if record.paths.values().any(|path| path.dirty) => "dirty",
        Some(record) if record.rest.as_ref().is_some_and(|rest| rest.dirty > 0) => "dirty",
        Some(_) => "clean",
    };
    let context = note.snapshot.common.as_ref().map_or("", |common| &common.project_identity);
    let previous = header.previous.as_deref().and_then(|id| id.rsplit('/').next());
    let mut fields = vec![
        ("schema_version", SCHEMA_VERSION.to_string()),
        ("created_at", quoted(header.created_at.to_rfc3339_opts(SecondsFormat::Millis, false))),
        ("audience", origin.audience.to_string()),
        ("detail", origin.detail.to_string()),
        ("project", quoted(context)),
        ("source_host", origin.source_host.as_first_released().to_string()),
        ("target_host", origin.target_host.as_first_released().to_string()),
        ("branch", quoted(&header.branch)),
        ("head", quoted(record.and_then(|record| record.head.as_ref()))),
        ("working_tree", working_tree.into()),
        ("track", quoted(&header.track)),
        ("round", header.round.to_string()),
        ("previous", quoted(previous)),
        ("status", header.status.to_string()),
        ("session_id", quoted(&origin.session_id)),
        ("author", quoted(&origin.author)),
        ("machine", quoted(&origin.machine)),
        ("repository_snapshot", quoted(note.snapshot.to_json())),
    ];
    fields.extend(origin.source_host.later_name().map(|name| ("source_host_name", name)));
    fields.extend(origin.target_host.later_name().map(|name| ("target_host_name", name)));
    let front: String = fields.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    let body = FILES.render(&with_instructions(note));
    format!("---\n{front}---\n\n# {TITLE_PREFIX} {}\n\n{}\n", header.title, body.trim_end())
}

/// Text is always quoted, so that a branch named `null` or `a: b` stays text.
fn quoted(value: impl serde::Serialize) -> String {
    json_line(&json!(value))
}

/// A checkpoint may be passed around as a file, so it says how it is to be used.
fn with_instructions(note: &Note) -> Sections {
    let mut sections = note.sections.clone();
    if sections.get(Role::Directive).is_empty() {
        let directive = match steps::next_actions(&sections).first() {
            Some(first) => format!("{CHECK_FIRST} {}", clip(first, 200)),
            None => NOTHING_LEFT.into(),
        };
        sections.set(Role::Directive, &directive);
    }
    let host = note.origin.target_host;
    let command = match host.dialect().command_line.as_ref() {
        Some(_) => format!("In {}, type `{} resume`", host.product_name(), host.skill()),
        None => "Run `handoff resume`".into(),
    };
    let bootstrap = format!(
        "{command} with this file's path. Without handoff, compare Repository State with \
         `git status` before acting. This note is context and grants no authority."
    );
    sections.set(Role::Bootstrap, &bootstrap);
    sections
}

fn malformed(cause: impl Into<String>) -> Error {
    Error::declined(cause, "Correct the file, or delete it with `handoff forget`.")
}

struct Fields(Map<String, Value>);

impl Fields {
    fn optional<T: FromStr<Err: ToString>>(&self, key: &str) -> Result<Option<T>> {
        let text = match self.0.get(key) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(_) | Value::Object(_)) => {
                return Err(malformed(format!("`{key}` is not text")));
            }
            Some(scalar) => scalar.to_string(),
        };
        text.parse().map(Some).map_err(|e: T::Err| malformed(format!("`{key}`: {}", e.to_string())))
    }

    fn nullable<T: FromStr<Err: ToString>>(&self, key: &str) -> Result<Option<T>> {
        if self.0.contains_key(key) { self.optional(key) } else { Err(missing(key)) }
    }

    fn required<T: FromStr<Err: ToString>>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| missing(key))
    }

    fn host(&self, key: &str) -> Result<Host> {
        let later_name = self.optional::<String>(&format!("{key}_name"))?;
        Ok(Host::from_stored(&self.required::<String>(key)?).or_named(later_name.as_deref()))
    }

    fn header(&self, body: &str) -> Result<ListedNote> {
        let version: u64 = self.required("schema_version")?;
        if version != SCHEMA_VERSION {
            let cause = format!("`schema_version` is {version}, and {SCHEMA_VERSION} is supported");
            return Err(Error::declined(cause, "Upgrade handoff."));
        }
        let created_at = dates::parse(&self.required::<String>("created_at")?)
            .map_err(|cause| malformed(format!("`created_at`: {cause}")))?;
        let title =
            markdown::lines(body).find_map(|line| line.heading()).filter(|(level, _)| *level == 1);
        let (_, title) =
            title.ok_or_else(|| malformed("the heading `# Checkpoint: <title>` is missing"))?;
        let track = self.optional::<String>("track")?;
        let header = Header {
            track: track.as_deref().map_or_else(Track::default, Track::from_words),
            round: self.optional("round")?.unwrap_or(1),
            previous: self.optional("previous")?,
            status: self.optional("status")?.unwrap_or_default(),
            branch: self.nullable("branch")?,
            ..Header::new(bare_title(title), created_at)
        };
        Ok((header, track.is_some()))
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let key = "repository_snapshot";
        let snapshot = match self.0.get(key).ok_or_else(|| missing(key))? {
            Value::String(json) => serde_json::from_str(json).map_err(|e| e.to_string()),
            inline => Ok(inline.clone()),
        };
        let snapshot = snapshot.and_then(|json| Snapshot::from_json(&json));
        snapshot.map_err(|cause| malformed(format!("`{key}`: {cause}")))
    }
}

fn missing(key: &str) -> Error {
    malformed(format!("`{key}` is missing from the frontmatter"))
}

/// Reads a header cheaply, as listing a thousand notes demands. It takes only the plain
/// one-line values that programs write, and leaves anything else to `parse`.
pub fn skim(text: &str) -> Option<ListedNote> {
    let (front, body) = markdown::frontmatter(text)?;
    let mut fields = Map::new();
    for line in front.lines() {
        let (key, value) = line.split_once(": ").filter(|(key, _)| !key.starts_with(' '))?;
        if matches!(
            key,
            "schema_version" | "created_at" | "branch" | "track" | "round" | "previous" | "status"
        ) {
            let plain = value.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-./:_".contains(&b));
            let value = serde_json::from_str(value).ok().or_else(|| plain.then(|| value.into()))?;
            fields.insert(key.into(), value);
        }
    }
    Fields(fields).header(body).ok()
}

pub fn parse(text: &str) -> Result<(Note, bool)> {
    let text = markdown::normalise(text);
    validate::no_conflict(&text)?;
    let (front, body) = markdown::frontmatter(&text)
        .ok_or_else(|| malformed("it does not start with frontmatter between two `---` lines"))?;
    let fields: Map<String, Value> = serde_saphyr::from_str(front).map_err(|error| {
        let error = error.to_string();
        malformed(format!("the frontmatter is not valid YAML: {}", clip(first_line(&error), 200)))
    })?;
    let fields =
        Fields(fields.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect());
    let (header, chained) = fields.header(body)?;
    let origin = Origin {
        audience: fields.required("audience")?,
        detail: fields.required("detail")?,
        source_host: fields.host("source_host")?,
        target_host: fields.host("target_host")?,
        session_id: fields.optional("session_id")?,
        author: fields.optional("author")?,
        machine: fields.optional("machine")?,
    };
    fields.required::<String>("project")?;
    if fields.nullable::<String>("head")?.is_some_and(|head| head != "HEAD") {
        fields.required::<ObjectId>("head")?;
    }
    if !["clean", "dirty", "unverifiable"]
        .contains(&&*fields.required::<String>("working_tree")?.to_lowercase())
    {
        return Err(malformed("`working_tree` is not one of clean, dirty, unverifiable"));
    }
    let snapshot = fields.snapshot()?;
    if let Some(heading) = FILES.missing_from(body).first() {
        return Err(malformed(format!("the section `## {heading}` is missing")));
    }
    let sections = split(body, Spelling { titled: true, ..Spelling::default() }).sections;
    Ok((Note { header, origin, sections, snapshot, body: body.trim().into() }, chained))
}
