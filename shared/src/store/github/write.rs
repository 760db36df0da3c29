//! The writes that make a round: create, comment, close. Each is checked, and none is repeated.

use serde::Deserialize;
use serde_json::{Value, json};

use super::api::ApiFailure;
use super::{Github, Issue, LABEL};
use crate::format::issue::{self, MAX_CHARS, Marker};
use crate::model::{Error, Header, Location, Note, Place, Result, Status, Track};
use crate::store::{Progress, Store};

#[derive(Deserialize)]
struct Comment {
    body: Option<String>,
}

impl Comment {
    fn says(&self, text: &str) -> bool {
        self.body.as_deref().is_some_and(|body| body.trim() == text)
    }
}

impl Issue {
    fn has_marker(&self, marker: &Marker) -> bool {
        self.marker().is_ok_and(|found| found == *marker)
    }
}

impl Github<'_> {
    /// Posts `note` as the round after `open`.
    pub(super) fn post(
        &self,
        note: &Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        let old = open.map(|header| self.known(header)).transpose()?;
        let title = self.context.without_local_paths(&issue::title(&note.header));
        let body = issue::without_mentions(&self.context.without_local_paths(&issue::render(note)));
        if body.chars().count() > MAX_CHARS {
            return Err(Error::declined(
                "the issue would be over GitHub's limit of 65,536 characters",
                "Shorten it, or leave out --include-diff.",
            ));
        }
        let repo = &self.api.repo;
        if !progress.allows(format_args!("POST repos/{repo}/issues: {title}")) {
            if let Some(old) = &old {
                self.retire(old, "new", progress)?;
            }
            return Ok(Place { id: String::new(), location: Location::Url(format!("{repo}#new")) });
        }
        let new = self.create(&title, &body, note)?;
        progress.holds_the_note = true;
        progress.steps.push(format!("created #{}: {}", new.number, new.html_url));
        if let Err(error) = self.take_over(&new, old.as_ref(), progress) {
            let finish = match &old {
                Some(old) => self.link_command(new.number, old.number),
                None => format!(
                    "handoff adopt {} --track {} --repo {}",
                    new.number, note.header.track, self.api.named
                ),
            };
            let hint = format!(
                "{} #{} holds the note, so do not save again; finish with: {finish}",
                error.hint, new.number
            );
            return Err(Error::failed(error.cause, hint));
        }
        if note.header.status == Status::Done {
            self.close_issue(&new, progress)?;
        } else {
            self.notice_rival(&note.header.clone().at(new.place()))?;
        }
        Ok(new.place())
    }

    /// Makes sure that `new` is listed as its track's open note, and that `old` is not.
    fn take_over(&self, new: &Issue, old: Option<&Issue>, progress: &mut Progress) -> Result<()> {
        if !new.is_labelled() {
            return Err(label_dropped(new));
        }
        match old {
            Some(old) => self.retire(old, &new.number.to_string(), progress),
            None => Ok(()),
        }
    }

    /// The time in our metadata is to the millisecond, and tells this issue from any other.
    fn holds(&self, issue: &Issue, note: &Note) -> bool {
        self.is_here(issue) && issue.body().contains(&json!(note.header.created_at).to_string())
    }

    /// If it is unclear whether the request got through, the issue is looked for, and never sent again.
    fn create(&self, title: &str, body: &str, note: &Note) -> Result<Issue> {
        let request = json!({ "title": title, "body": body, "labels": [LABEL] });

        let failure = match self.api.call::<Issue>("POST", "/issues", Some(&request)) {
            Ok(issue) if self.holds(&issue, note) => return Ok(issue),
            Ok(_) => ApiFailure::unexpected("the new issue"),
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
        recent
            .ok()
            .and_then(|issues| issues.into_iter().find(|issue| self.holds(issue, note)))
            .ok_or_else(|| {
                let hint = format!(
                    "Lists can lag, so run `handoff tracks --repo {}` before saving again.",
                    self.api.repo
                );
                Error::failed(format!("{}; {seen}", failure.error.cause), hint)
            })
    }

    /// GitHub has no lock, so a second writer can only be noticed afterwards.
    fn notice_rival(&self, ours: &Header) -> Result<()> {
        let Ok(listing) = self.list(&[]) else {
            self.context.warn("could not check for a second writer; `handoff current` does".into());
            return Ok(());
        };
        let mut on_our_track = listing.headers.iter().filter(|other| other.track == ours.track);
        let Some(rival) =
            on_our_track.find(|other| other.id != ours.id && other.previous == ours.previous)
        else {
            return Ok(());
        };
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
        if self.has_comment(&path, &text)? {
            progress.steps.push(format!("#{} already links to #{new}", old.number));
        } else if progress.allows(format_args!("POST repos/{}{path}: {text}", self.api.repo)) {
            match self.api.call::<Comment>("POST", &path, Some(&json!({ "body": text }))) {
                Ok(comment) if comment.says(&text) => {}
                Err(failure) if failure.unclear && self.has_comment(&path, &text) == Ok(true) => {}
                other => return Err(not_done("commented on", old, other.err())),
            }
            progress.steps.push(format!("commented on #{}: {text}", old.number));
        }
        self.close_issue(old, progress)
    }

    fn has_comment(&self, path: &str, text: &str) -> Result<bool> {
        Ok(self.api.all::<Comment>(path)?.iter().any(|comment| comment.says(text)))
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

    /// Gives an issue this marker and our label, if it lacks them.
    fn mark(&self, issue: &Issue, marker: &Marker, progress: &mut Progress) -> Result<()> {
        if !issue.has_marker(marker) {
            let body = marker.after(issue::without_last_marker(issue.body()));
            if body.chars().count() > MAX_CHARS {
                return Err(Error::declined(
                    format!("#{} is too long to take a marker", issue.number),
                    "Shorten its body.",
                ));
            }
            self.edit(
                issue,
                "marked",
                &json!({ "body": body }),
                |now| now.has_marker(marker),
                progress,
            )?;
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
    pub fn link_issues(&self, new: u64, previous: u64, progress: &mut Progress) -> Result<Header> {
        let new = self.fetch(new)?;
        let old = self.fetch(previous)?;
        let marker = marker_after(&new, &old)?;
        self.require_label()?;
        self.mark(&new, &marker, progress)?;
        self.retire(&old, &new.number.to_string(), progress)?;
        Ok(Header { round: marker.round, ..new.note()?.header })
    }

    /// Makes a hand-written issue the open note of `track`.
    pub fn adopt_issue(
        &self,
        number: u64,
        track: Track,
        progress: &mut Progress,
    ) -> Result<Header> {
        let mut issue = self.fetch(number)?;
        if !issue.is_open() {
            return Err(cannot_adopt(number, "it is closed", "Reopen it first."));
        }
        let listing = self.list(&[])?;
        if let Some(open) =
            listing.headers.iter().find(|open| open.track == track && open.id != number.to_string())
        {
            let why = format!("#{} is already open on track {track}", open.id);
            return Err(cannot_adopt(number, &why, "Choose another --track, or close that one."));
        }
        let marker = match issue.marker() {
            Ok(marker) if marker.track == track => marker,
            Ok(marker) => {
                let why = format!("it is already on track {}", marker.track);
                return Err(cannot_adopt(number, &why, "Pass that --track."));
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

/// The marker that `new` has once it follows `old`, if it may.
fn marker_after(new: &Issue, old: &Issue) -> Result<Marker> {
    let marker = new.marker()?;
    let before = old.marker()?;
    let why_not = if marker.track != before.track {
        format!("their tracks are {} and {}", marker.track, before.track)
    } else if marker.previous == Some(old.number) {
        return Ok(marker);
    } else if new.number <= old.number {
        "it is not the newer one".into()
    } else if let Some(other) = marker.previous.filter(|other| before.previous != Some(*other)) {
        format!("it follows #{other}")
    } else {
        return Ok(Marker {
            round: before.round.saturating_add(1),
            previous: Some(old.number),
            ..marker
        });
    };
    Err(Error::declined(
        format!("#{} cannot follow #{}: {why_not}", new.number, old.number),
        "Check both numbers with `handoff tracks`.",
    ))
}

fn cannot_adopt(number: u64, why: &str, hint: &str) -> Error {
    Error::declined(format!("#{number} cannot be adopted: {why}"), hint)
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

fn not_done(done: &str, issue: &Issue, failure: Option<ApiFailure>) -> Error {
    let hint = "It may have been transferred; open it to see.";
    let unseen = Error::failed("GitHub's reply does not show the change", hint);
    let error = failure.map_or(unseen, Error::from);
    error.within(format_args!("#{} was not {done}", issue.number))
}
