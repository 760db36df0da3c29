//! The writes that make a round: create, comment, close. Each is checked, and none is repeated.

use serde::Deserialize;
use serde_json::{Value, json};

use super::api::Failure;
use super::{Github, Issue, LABEL};
use crate::model::{Error, Header, Location, Note, Result, Status, Track};
use crate::note::format::issue::{self, MAX_CHARS, Marker};
use crate::store::{Progress, Store};

#[derive(Deserialize)]
struct Comment {
    body: Option<String>,
}

impl Github<'_> {
    /// Posts `note` as the round after `open`.
    pub(super) fn post(
        &self,
        note: &mut Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<()> {
        let old = open.map(|header| self.known(header)).transpose()?;
        let title = self.project.without_local_paths(&issue::title(&note.header));
        let body = issue::without_mentions(&self.project.without_local_paths(&issue::render(note)));
        if body.chars().count() > MAX_CHARS {
            return Err(Error::declined(
                "the issue would be over GitHub's limit of 65,536 characters",
                "Shorten it, or leave out --include-diff.",
            ));
        }
        let repo = &self.api.repo;
        let named = &self.api.named;
        if !progress.allows(format_args!("POST repos/{repo}/issues: {title}")) {
            note.header.location = Location::Url(format!("{repo}#new"));
            return old.map_or(Ok(()), |old| self.retire(&old, "new", progress));
        }

        let new = self.create(&title, &body, note)?;
        new.place(&mut note.header);
        progress.steps.push(format!("created #{}: {}", new.number, new.html_url));
        let finish = match &old {
            Some(old) => self.link_command(new.number, old.number),
            None => {
                format!("handoff adopt {} --track {} --repo {named}", new.number, note.header.track)
            }
        };
        let half_applied = |error: Error| {
            let hint = format!(
                "{} #{} holds the note, so do not save again; finish with: {finish}",
                error.hint, new.number
            );
            Error::failed(error.cause, hint)
        };
        if !new.is_labelled() {
            return Err(half_applied(label_dropped(&new)));
        }
        if let Some(old) = &old {
            self.retire(old, &new.number.to_string(), progress).map_err(half_applied)?;
        }
        if note.header.status == Status::Done {
            return self.close_issue(&new, progress);
        }
        self.notice_rival(&note.header, progress)
    }

    fn create(&self, title: &str, body: &str, note: &Note) -> Result<Issue> {
        let request = json!({ "title": title, "body": body, "labels": [LABEL] });
        // The time in our metadata is to the millisecond, and tells this issue from any other.
        let stamp = json!(note.header.created_at).to_string();
        let is_ours = |issue: &Issue| self.is_here(issue) && issue.body().contains(&stamp);
        let failure = match self.api.call::<Issue>("POST", "/issues", Some(&request)) {
            Ok(issue) if is_ours(&issue) => return Ok(issue),
            Ok(_) => Failure::unexpected("the new issue"),
            Err(failure) if failure.unclear => failure,
            Err(refused) => {
                return Err(Error::failed(
                    format!("no issue was created: {}", refused.error.cause),
                    refused.error.hint,
                ));
            }
        };
        let recent =
            self.api.get::<Vec<Issue>>("/issues?state=all&sort=created&direction=desc&per_page=30");
        let seen =
            if recent.is_ok() { "no new issue is listed" } else { "reading back failed too" };
        recent.ok().and_then(|issues| issues.into_iter().find(is_ours)).ok_or_else(|| {
            let hint = format!(
                "Lists can lag, so run `handoff tracks --repo {}` before saving again.",
                self.api.repo
            );
            Error::failed(format!("{}; {seen}", failure.error.cause), hint)
        })
    }

    /// GitHub has no lock, so a second writer can only be noticed afterwards.
    fn notice_rival(&self, ours: &Header, progress: &mut Progress) -> Result<()> {
        let Ok(listing) = self.list(&[]) else {
            progress
                .warnings
                .push("could not check for a second writer; `handoff current` does".into());
            return Ok(());
        };
        let is_rival = |other: &&Header| {
            other.track == ours.track && other.id != ours.id && other.previous == ours.previous
        };
        let Some(rival) = listing.headers.iter().find(is_rival) else { return Ok(()) };
        let mut pair = [ours, rival];
        pair.sort_by_key(|header| super::issue_number(&header.id));
        Err(Error::declined(
            format!(
                "#{} was saved, but #{} was saved on track {} at the same time",
                ours.id, rival.id, ours.track
            ),
            self.fork_remedy(pair[1], pair[0]),
        ))
    }

    /// Comments the forward link on `old` and closes it, skipping what is already done.
    fn retire(&self, old: &Issue, new: &str, progress: &mut Progress) -> Result<()> {
        let path = format!("/issues/{}/comments", old.number);
        let text = format!("Continued in #{new}.");
        let is_link =
            |comment: &Comment| comment.body.as_deref().is_some_and(|body| body.trim() == text);
        let is_linked = || Ok::<_, Error>(self.api.all::<Comment>(&path)?.iter().any(is_link));
        if is_linked()? {
            progress.steps.push(format!("#{} already links to #{new}", old.number));
        } else if progress.allows(format_args!("POST repos/{}{path}: {text}", self.api.repo)) {
            match self.api.call::<Comment>("POST", &path, Some(&json!({ "body": text }))) {
                Ok(comment) if is_link(&comment) => {}
                Err(failure) if failure.unclear && is_linked().unwrap_or(false) => {}
                other => return Err(not_done("commented on", old, other.err())),
            }
            progress.steps.push(format!("commented on #{}: {text}", old.number));
        }
        self.close_issue(old, progress)
    }

    pub(super) fn close_issue(&self, issue: &Issue, progress: &mut Progress) -> Result<()> {
        if !issue.is_open() {
            progress.steps.push(format!("#{} is already closed", issue.number));
            return Ok(());
        }
        let change = json!({ "state": "closed", "state_reason": "completed" });
        self.edit(issue, "closed", &change, |now| !now.is_open(), progress)
    }

    /// gh repeats a redirected write as a read and reports success, so only `took` is believed.
    fn edit(
        &self,
        issue: &Issue,
        done: &str,
        change: &Value,
        took: impl Fn(&Issue) -> bool,
        progress: &mut Progress,
    ) -> Result<()> {
        let path = format!("/issues/{}", issue.number);
        if progress.allows(format_args!("PATCH repos/{}{path}: {done}", self.api.repo)) {
            match self.api.call::<Issue>("PATCH", &path, Some(change)) {
                Ok(now) if now.number == issue.number && self.is_here(&now) && took(&now) => {}
                Err(failure)
                    if failure.unclear && self.fetch(issue.number).is_ok_and(|now| took(&now)) => {}
                other => return Err(not_done(done, issue, other.err())),
            }
            progress.steps.push(format!("{done} #{}", issue.number));
        }
        Ok(())
    }

    fn mark(&self, issue: &Issue, marker: &Marker, progress: &mut Progress) -> Result<()> {
        let has_marker = |issue: &Issue| issue.marker().is_ok_and(|found| found == *marker);
        if !has_marker(issue) {
            let body = marker.after(issue::without_last_marker(issue.body()));
            if body.chars().count() > MAX_CHARS {
                return Err(Error::declined(
                    format!("#{} is too long to take a marker", issue.number),
                    "Shorten its body.",
                ));
            }
            self.edit(issue, "marked", &json!({ "body": body }), has_marker, progress)?;
        }
        let path = format!("/issues/{}/labels", issue.number);
        if !issue.is_labelled()
            && progress.allows(format_args!("POST repos/{}{path}: {LABEL}", self.api.repo))
        {
            let reply = self.api.call::<Value>("POST", &path, Some(&json!({ "labels": [LABEL] })));
            if !self.fetch(issue.number)?.is_labelled() {
                return Err(reply.map_or_else(
                    |failure| not_done("labelled", issue, Some(failure)),
                    |_| label_dropped(issue),
                ));
            }
            progress.steps.push(format!("labelled #{}", issue.number));
        }
        Ok(())
    }

    /// Completes a round that stopped halfway, or puts one of two rival rounds after the other.
    pub fn link(&self, new: u64, previous: u64, progress: &mut Progress) -> Result<Header> {
        let new = self.fetch(new)?;
        let old = self.fetch(previous)?;
        let mut marker = new.marker()?;
        let before = old.marker()?;
        let refuse = |why: String| {
            Err(Error::declined(
                format!("#{} cannot follow #{}: {why}", new.number, old.number),
                "Check both numbers with `handoff tracks`.",
            ))
        };
        if marker.track != before.track {
            return refuse(format!("their tracks are {} and {}", marker.track, before.track));
        }
        if marker.previous != Some(old.number) {
            if new.number <= old.number {
                return refuse("it is not the newer one".into());
            }
            if let Some(other) = marker.previous.filter(|other| before.previous != Some(*other)) {
                return refuse(format!("it follows #{other}"));
            }
            marker = Marker {
                round: before.round.saturating_add(1),
                previous: Some(old.number),
                ..marker
            };
        }
        self.require_label()?;
        self.mark(&new, &marker, progress)?;
        self.retire(&old, &new.number.to_string(), progress)?;
        Ok(Header { round: marker.round, ..new.note()?.header })
    }

    /// Makes a hand-written issue the open note of `track`.
    pub fn adopt(&self, number: u64, track: Track, progress: &mut Progress) -> Result<Header> {
        let mut issue = self.fetch(number)?;
        let refuse = |why: String, hint: &str| {
            Err(Error::declined(format!("#{number} cannot be adopted: {why}"), hint))
        };
        if !issue.is_open() {
            return refuse("it is closed".into(), "Reopen it first.");
        }
        let listing = self.list(&[])?;
        if let Some(open) =
            listing.headers.iter().find(|open| open.track == track && open.id != number.to_string())
        {
            return refuse(
                format!("#{} is already open on track {track}", open.id),
                "Choose another --track, or close that one.",
            );
        }
        let marker = match issue.marker() {
            Ok(marker) if marker.track == track => marker,
            Ok(marker) => {
                return refuse(
                    format!("it is already on track {}", marker.track),
                    "Pass that --track.",
                );
            }
            Err(_) => {
                let last = self.last_closed(&track)?;
                let previous = last.as_ref().and_then(|last| last.id.parse().ok());
                Marker {
                    track,
                    round: last.map_or(1, |last| last.round.saturating_add(1)),
                    previous,
                }
            }
        };
        self.mark(&issue, &marker, progress)?;
        issue.body = Some(marker.after(issue.body()));
        Ok(issue.note()?.header)
    }
}

fn label_dropped(issue: &Issue) -> Error {
    Error::failed(
        format!(
            "GitHub dropped the `{LABEL}` label from #{}, as it does without push access",
            issue.number
        ),
        "Get that access, or ask someone who has it.",
    )
}

fn not_done(done: &str, issue: &Issue, failure: Option<Failure>) -> Error {
    let error = failure.map_or_else(
        || {
            Error::failed(
                "GitHub's reply does not show the change",
                "It may have been transferred; open it to see.",
            )
        },
        Error::from,
    );
    error.within(format_args!("#{} was not {done}", issue.number))
}
