//! The github store: each round is an issue that names the one before it.

mod address;
mod api;
mod write;

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub use self::address::real_host;
use self::api::Api;
pub use self::api::gh;
use super::TrackRule;
use super::interface::{Listing, Store};
use super::progress::Progress;
use crate::context::Context;
use crate::format::issue::{self, Marker};
use crate::format::layout::GITHUB;
use crate::model::text::{clip, count};
use crate::model::{Error, Header, Location, Note, Place, Result, Status, Time, Track};

const LABEL: &str = "handoff";

#[derive(Clone, Debug, Deserialize)]
struct Issue {
    number: u64,
    title: String,
    body: Option<String>,
    state: String,
    html_url: String,
    repository_url: String,
    created_at: Time,
    closed_at: Option<Time>,
    #[serde(default)]
    labels: Vec<Label>,
    pull_request: Option<IgnoredAny>,
}

#[derive(Clone, Debug, Deserialize)]
struct Label {
    name: String,
}

impl Issue {
    fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    fn is_open(&self) -> bool {
        self.state == "open"
    }

    fn is_labelled(&self) -> bool {
        self.labels.iter().any(|label| label.name.eq_ignore_ascii_case(LABEL))
    }

    fn marker(&self) -> Result<Marker> {
        let hint = format!("If it is a handoff, run `handoff adopt {} --track NAME`.", self.number);
        let marker = Marker::find(self.body())
            .unwrap_or_else(|| Err(Error::declined("it has no handoff marker", hint)));
        marker.map_err(|error| error.within(format_args!("#{}", self.number)))
    }

    fn note(&self) -> Result<Note> {
        let mut note = issue::parse(&self.title, self.body(), self.marker()?, self.created_at)
            .at(self.place());
        if self.is_open() {
            // While the issue is open it is the track's note, whatever its author meant to do next.
            note.header.status = note.header.status.min(Status::Blocked);
        } else {
            note.header.superseded_by =
                Some(self.closed_at.unwrap_or(self.created_at).date_naive().to_string());
        }
        Ok(note)
    }

    fn place(&self) -> Place {
        Place { id: self.number.to_string(), location: Location::Url(self.html_url.clone()) }
    }
}

pub struct Github<'p> {
    context: &'p Context,
    api: Api,
    /// The issues that this run has read, which are the only ones it may write to.
    read: RefCell<HashMap<String, Issue>>,
}

fn unusable(number: u64, why: &str) -> Error {
    Error::declined(format!("#{number} {why}"), "Check the issue's number and the repository.")
}

/// The number in `12`, `#12` or an issue's address.
pub fn issue_number(name: &str) -> Option<u64> {
    name.rsplit("/issues/").next()?.trim_start_matches('#').parse().ok()
}

impl<'p> Github<'p> {
    pub fn new(context: &'p Context, flag: Option<&str>) -> Result<Self> {
        Ok(Self { context, api: address::resolve(context, flag)?, read: RefCell::default() })
    }

    fn issues(&self, label: &str, state: &str) -> Result<Vec<Issue>> {
        let (repo, path) = (&self.api.repo, format!("/issues?labels={label}&state={state}"));
        let mut issues = self.api.all::<Issue>(&path).map_err(|failure| match failure.status {
            Some(404) => Error::declined(
                format!("{repo} does not exist, or you cannot see it"),
                "Check its name and `gh auth status`.",
            ),
            Some(410) => Error::declined(
                format!("{repo} has issues turned off"),
                "Turn them on in its settings.",
            ),
            _ => failure.error,
        })?;
        issues.retain(|issue| issue.pull_request.is_none());
        issues.sort_by_key(|issue| std::cmp::Reverse(issue.number));
        issues.dedup_by_key(|issue| issue.number);
        self.read
            .borrow_mut()
            .extend(issues.iter().map(|issue| (issue.number.to_string(), issue.clone())));
        Ok(issues)
    }

    fn require_label(&self) -> Result<()> {
        let repo = &self.api.repo;
        match self.api.get::<IgnoredAny>(&format!("/labels/{LABEL}")) {
            Err(failure) if failure.status == Some(404) => Err(Error::declined(
                format!("{repo} has no `{LABEL}` label"),
                format!(
                    "Create it: gh label create {LABEL} --repo {repo} --description 'A session record, not a task'"
                ),
            )),
            other => Ok(other.map(drop)?),
        }
    }

    /// A transferred issue answers from its new home, where it has another number.
    fn is_here(&self, issue: &Issue) -> bool {
        let own = format!("/repos/{}", self.api.repo.to_lowercase());
        issue.repository_url.to_lowercase().ends_with(&own)
    }

    fn fetch(&self, number: u64) -> Result<Issue> {
        let answer = self.api.get::<Issue>(&format!("/issues/{number}"));
        let issue = answer.map_err(|failure| match failure.status {
            Some(410) => unusable(number, "was deleted"),
            Some(404) => unusable(number, "does not exist, or you cannot see it"),
            _ => failure.error,
        })?;
        if issue.number != number || !self.is_here(&issue) {
            return Err(unusable(number, &format!("was transferred to {}", issue.html_url)));
        }
        if issue.pull_request.is_some() {
            return Err(unusable(number, "is a pull request"));
        }
        self.read.borrow_mut().insert(number.to_string(), issue.clone());
        Ok(issue)
    }

    fn known(&self, header: &Header) -> Result<Issue> {
        let issue = self.read.borrow().get(&header.id).cloned();
        issue
            .ok_or_else(|| Error::failed(format!("#{} has not been read", header.id), "Try again."))
    }

    /// The sections that its notes usually have, and `body` lacks.
    pub fn sections_missing_from(&self, body: &str) -> Vec<&'static str> {
        GITHUB.missing_from(body)
    }

    fn link_command(&self, new: impl Display, previous: impl Display) -> String {
        format!("handoff link --new {new} --previous {previous} --repo {}", self.api.named)
    }
}

impl Store for Github<'_> {
    fn tracks(&self) -> TrackRule {
        TrackRule::ByName
    }

    fn list(&self, _malformed: &[String]) -> Result<Listing> {
        let issues = self.issues(LABEL, "open")?;
        if issues.is_empty() {
            self.require_label()?;
        }
        let mut listing = Listing::default();
        for issue in issues {
            match issue.note() {
                Ok(note) => listing.headers.push(note.header),
                Err(error) => listing.unreadable.push(error),
            }
        }
        Ok(listing)
    }

    fn comes_with_the_checkout(&self) -> bool {
        false
    }

    fn every_round(&self) -> Result<Vec<Header>> {
        let issues = self.issues(LABEL, "all")?;
        Ok(issues.iter().filter_map(|issue| issue.note().ok()).map(|note| note.header).collect())
    }

    fn find(&self, name: &str) -> Result<Option<Header>> {
        let elsewhere = name.contains("/issues/")
            && !name.to_lowercase().contains(&format!("/{}/issues/", self.api.repo.to_lowercase()));
        match issue_number(name) {
            Some(number) if !elsewhere => Ok(Some(self.fetch(number)?.note()?.header)),
            _ => Ok(None),
        }
    }

    fn read(&self, header: &Header) -> Result<Note> {
        self.known(header)?.note()
    }

    fn last_closed(&self, track: &Track) -> Result<Option<Header>> {
        let closed = self.issues(LABEL, "closed")?;
        let headers =
            closed.iter().rev().filter_map(|issue| issue.note().ok()).map(|note| note.header);
        Ok(headers.filter(|header| header.track == *track).max_by_key(|header| header.round))
    }

    fn render(&self, note: &Note) -> String {
        issue::render(note)
    }

    fn append(&self, note: &Note, open: Option<&Header>, progress: &mut Progress) -> Result<Place> {
        self.post(note, open, progress)
    }

    fn close(&self, open: &Header, _done: Note, progress: &mut Progress) -> Result<Header> {
        self.close_issue(&self.known(open)?, progress)?;
        Ok(Header { status: Status::Done, ..open.clone() })
    }

    fn forget(&self, header: &Header, _: &mut Progress) -> Result<()> {
        let hint = format!("Run `gh issue delete {} --repo {}`.", header.id, self.api.repo);
        Err(Error::declined("handoff does not delete issues", hint))
    }

    fn parked(&self) -> Result<String> {
        let issues = self.issues("decision", "open")?;
        let mut list = String::new();
        for issue in issues.iter().take(50) {
            list +=
                &format!("\n- #{} {}", issue.number, clip(&issue.title, 100).replace('<', "&lt;"));
        }
        let shown = if issues.len() > 50 { ", of which these are the newest" } else { "" };
        Ok(format!("{} labelled `decision`{shown}.\n{list}", count(issues.len(), "open issue")))
    }

    fn fork_remedy(&self, newer: &Header, older: &Header) -> String {
        let link = self.link_command(&newer.id, &older.id);
        format!("Join them with `{link}`, or retire one with `handoff close NUMBER`.")
    }

    fn introduction(&self) -> &'static str {
        "Whoever can read the repository can read these issues. Filter a backlog with -label:handoff."
    }
}
