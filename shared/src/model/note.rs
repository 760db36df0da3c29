use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::time::Time;
use super::{Check, Host, ObjectId, Record, RepoPath, Snapshot, Track, words};

words! {
    /// What a note's author says of the work.
    #[derive(Default)]
    pub enum Status {
        /// It can be taken up.
        #[default]
        InProgress = "in-progress",
        /// It waits for something.
        Blocked = "blocked",
        /// Nothing is left, so the note is not open.
        Done = "done",
    }
}

words! {
    /// Who will read a note.
    #[derive(Default)]
    pub enum Audience {
        /// Its author's next session.
        #[default]
        Myself = "self",
        /// An agent that the work is handed to.
        Agent = "agent",
        /// A person.
        Human = "human",
    }
}

words! {
    /// How much a note's template asks for.
    #[derive(Default)]
    pub enum Detail {
        /// What it takes to go on with the work.
        #[default]
        Operational = "operational",
        /// That, and the reasoning behind each decision.
        Full = "full",
        /// Only the objective, the state, the blockers and the next actions.
        Compact = "compact",
    }
}

/// What a section is for. Each layout has its own headings for the same roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Directive,
    Objective,
    State,
    Next,
    Ordering,
    Questions,
    Parked,
    DeadEnds,
    Constraints,
    Blockers,
    Decisions,
    Learnings,
    WorkingSet,
    Evidence,
    Verify,
    Repository,
    Audience,
    Bootstrap,
    Diff,
}

/// Markdown by role. No text is empty, and a text's own headings are at levels 3 and 4.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sections(BTreeMap<Role, String>);

impl Sections {
    pub fn get(&self, role: Role) -> &str {
        self.0.get(&role).map_or("", String::as_str)
    }

    pub fn take(&mut self, role: Role) -> String {
        self.0.remove(&role).unwrap_or_default()
    }

    pub fn set(&mut self, role: Role, text: &str) {
        self.0.remove(&role);
        self.add(role, text);
    }

    /// Adds a block after whatever the role already has.
    pub fn add(&mut self, role: Role, text: &str) {
        let text = text.trim_end().trim_start_matches('\n');
        if !text.is_empty() {
            let section = self.0.entry(role).or_default();
            section.push_str(if section.is_empty() { "" } else { "\n\n" });
            section.push_str(text);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Role, &str)> {
        self.0.iter().map(|(role, text)| (*role, text.as_str()))
    }
}

/// Where a person can open a note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// A file, which may hold other notes too.
    Path(PathBuf),
    /// An issue's address.
    Url(String),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
        }
    }
}

/// Where a store has put a note. Only a write gives one.
#[derive(Clone, Debug)]
pub struct Place {
    pub id: String,
    pub location: Location,
}

impl Place {
    pub fn file(id: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { id: id.into(), location: Location::Path(path.into()) }
    }
}

/// What is needed to list a note and to place it in its chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The name by which commands take this note: a path in the project, or an issue's number.
    pub id: String,
    /// Where a person can open it.
    pub location: Location,
    /// On one line.
    pub title: String,
    /// When it was saved.
    pub created_at: Time,
    /// The series of notes that it belongs to.
    pub track: Track,
    /// Its place in the track, from 1.
    pub round: u32,
    /// The predecessor's `id`.
    pub previous: Option<String>,
    /// What its author said of the work.
    pub status: Status,
    /// The date of the round that replaced this one, as far as it is known.
    pub superseded_by: Option<String>,
    /// The branch that it was saved on, if any.
    pub branch: Option<String>,
}

impl Header {
    /// A first round on the default track, which has no place in a store yet.
    pub fn new(title: &str, created_at: Time) -> Self {
        Self {
            id: String::new(),
            location: Location::Path(PathBuf::new()),
            title: super::text::one_line(title),
            created_at,
            track: Track::default(),
            round: 1,
            previous: None,
            status: Status::default(),
            superseded_by: None,
            branch: None,
        }
    }

    /// The same header, of a note that is in this place.
    pub fn at(self, place: Place) -> Self {
        Self { id: place.id, location: place.location, ..self }
    }

    /// Its id as it reads in a sentence.
    pub fn name(&self) -> String {
        match self.location {
            Location::Url(_) => format!("#{}", self.id),
            Location::Path(_) => self.id.clone(),
        }
    }

    /// Whether sessions are still briefed on it.
    pub fn is_open(&self) -> bool {
        self.status != Status::Done && self.superseded_by.is_none()
    }

    /// The status as a log spells it, which also says if the note was replaced.
    pub fn status_word(&self) -> String {
        match &self.superseded_by {
            Some(date) if self.status != Status::Done => format!("superseded-by:{date}"),
            _ => self.status.to_string(),
        }
    }

    pub fn date(&self) -> String {
        self.created_at.date_naive().to_string()
    }

    /// Makes this the round after `previous`.
    pub fn follow(&mut self, previous: &Self) {
        self.round = previous.round.saturating_add(1);
        self.previous = Some(previous.id.clone());
    }
}

/// Who wrote a note, and for whom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub audience: Audience,
    pub detail: Detail,
    #[serde(with = "crate::model::stored_host")]
    pub source_host: Host,
    #[serde(with = "crate::model::stored_host")]
    pub target_host: Host,
    pub session_id: Option<String>,
    /// Git's `user.name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// A random name that tells one machine from another, and says nothing else of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub header: Header,
    pub origin: Origin,
    pub sections: Sections,
    pub snapshot: Snapshot,
    /// The text as it was read, less its metadata. Empty in a note that is made from `sections`.
    pub body: String,
}

impl Note {
    pub fn new(header: Header, sections: Sections) -> Self {
        Self {
            header,
            origin: Origin::default(),
            sections,
            snapshot: Snapshot::default(),
            body: String::new(),
        }
    }

    /// The same note, in this place.
    pub fn at(self, place: Place) -> Self {
        Self { header: self.header.at(place), ..self }
    }

    pub fn record(&self) -> Option<&Record> {
        self.snapshot.record.as_ref()
    }

    /// The commit that it was saved at.
    pub fn head(&self) -> Option<&ObjectId> {
        self.record()?.head.as_ref()
    }

    /// The files and folders that the author named.
    pub fn relevant_paths(&self) -> Vec<RepoPath> {
        let mut paths = Vec::new();
        if let Some(record) = self.record() {
            let files = record.paths.iter().filter(|(_, saved)| saved.relevant);
            paths.extend(files.map(|(path, _)| path.clone()));
            paths.extend_from_slice(&record.folders);
        } else if let Some(common) = &self.snapshot.common {
            paths.extend(common.relevant_files.keys().cloned());
        }
        paths
    }

    pub fn checks(&self) -> &[Check] {
        self.record().map_or(&[], |record| &record.checks)
    }
}
