//! A session as a part of a line of work: what it said, what it did, and how it ended.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::inheritance::Inherited;
use super::past::sessions_in;
use super::short_prompts::{is_short, points_back, says_to_go_on, share_a_subject};
use super::state::{COMPACTED, ENDED, INHERITANCE, RESUMED, STARTED};
use super::{BriefedWork, Entry, Exchange, Failure, Hold, PastSession, Said, StateDir};
use crate::context::Context;
use crate::model::{Host, RepoPath, SessionId, Time};

/// A session that did something this lately may be open in another terminal.
pub(super) const STILL_RUNNING: TimeDelta = TimeDelta::minutes(10);

/// How many of the latest sessions are read, and how many of the latest that worked. Earlier ones
/// matter only if their work was still unfinished, and then a later one was told of them.
const LATEST: usize = 12;

/// Why a session's last turn has no end.
#[derive(Clone, Debug)]
pub enum CutOff {
    /// It was interrupted or killed, or it is still at work.
    NoStop,
    By(Failure),
}

#[derive(Clone, Debug)]
pub struct Session {
    pub id: SessionId,
    pub host: Host,
    pub last_active: Time,
    /// `None` if it has edited nothing, and has run nothing that could.
    pub work: Option<PastSession>,
    /// Its exchange, oldest first.
    pub entries: Vec<Entry>,
    pub(super) inheritance: Option<BriefedWork>,
    exchange: Exchange,
}

impl Session {
    /// The latest sessions that worked or were spoken to, and the earlier ones that those may have
    /// continued. The latest is last.
    pub fn all(context: &Context) -> Vec<Self> {
        let Ok(worktree) = StateDir::of_worktree(context) else { return Vec::new() };
        let mut found = BTreeMap::new();
        let (mut sessions, mut workers) = (0, 0);
        for (id, state_dir) in sessions_in(&worktree.folder) {
            if workers == LATEST {
                break;
            }
            if sessions < LATEST || state_dir.has_worked() {
                let session = Self::read(context, id.clone());
                sessions += usize::from(session.is_some());
                workers += usize::from(session.as_ref().is_some_and(|it| it.work.is_some()));
                found.insert(id, session);
            }
        }
        for id in Self::named_by(found.values().flatten().collect()) {
            found.entry(id).or_insert_with_key(|id| Self::read(context, id.clone()));
        }
        let mut all: Vec<_> = found.into_values().flatten().collect();
        all.sort_by_key(|session| session.last_active);
        all
    }

    /// What the latest sessions were told of takes in all that the ones before them were.
    fn named_by(mut sessions: Vec<&Self>) -> BTreeSet<SessionId> {
        sessions.sort_by_key(|session| Reverse(session.last_active));
        let inheritances = sessions.iter().filter_map(|session| session.inheritance.as_ref());
        let lines = inheritances.take(5).flat_map(|inheritance| &inheritance.lines);
        lines.flat_map(|line| line.sessions.clone()).collect()
    }

    pub fn read(context: &Context, id: SessionId) -> Option<Self> {
        let state_dir = StateDir::of_session(context, &id).ok()?;
        let work = PastSession::read(id.clone(), state_dir.clone());
        let exchange = Exchange::locate(context, &id).ok()?;
        let mut entries = exchange.read(context);
        // A session from before there was an exchange has its reply with its last turn.
        if let Some(work) = &work
            && context.config.keeps_replies()
            && let Some(turn) = work.last_turn().filter(|turn| turn.reply.is_some())
        {
            entries.push(Entry::new(turn.at, work.host, Said::Reply(turn.reply)));
        }
        let spoke = entries.last().map(|entry| (entry.at, entry.host));
        let worked = work.as_ref().map(|work| (work.last_active, work.host));
        let (last_active, host) = spoke.max(worked)?;
        let inheritance =
            state_dir.get(INHERITANCE).or_else(|| exchange.state_dir.get(INHERITANCE));
        Some(Self { id, host, last_active, work, entries, inheritance, exchange })
    }

    /// The session that is running this command. If its host does not say, that is the one of the
    /// host's which was last given a prompt and has not answered it.
    pub fn running(context: &Context) -> Option<SessionId> {
        let env = &context.env;
        if env.session.is_some() || !env.host.hides_its_session_id() {
            return env.session.clone();
        }
        let mut all = Self::all(context);
        all.retain(|session| session.host == env.host && session.owes_a_reply());
        all.pop().map(|session| session.id)
    }

    pub fn running_was_told_to_go_on(context: &Context) -> bool {
        let own = context.env.session.clone().and_then(|id| Self::read(context, id));
        own.is_some_and(|own| own.was_told_to_go_on())
    }

    pub(super) fn began(&self) -> Time {
        let first_said = self.entries.first().map(|entry| entry.at);
        self.exchange.state_dir.get(STARTED).or(first_said).unwrap_or(self.last_active)
    }

    pub fn requests(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|entry| entry.said.request())
    }

    pub fn was_attended(&self) -> bool {
        self.entries.iter().all(|entry| entry.attended)
    }

    /// When the turn began that it saved in, if it went on working in that turn. That turn's
    /// request is then still being carried out.
    pub(super) fn turn_that_outlasted(&self, saved_at: Time) -> Option<Time> {
        let (before, after) =
            self.entries.split_at(self.entries.partition_point(|it| it.at <= saved_at));
        let turn = before.iter().rev().take_while(|entry| entry.said.times_the_user_spoke() > 0);
        let mut edits = self.work.iter().flat_map(PastSession::edited);
        let went_on =
            edits.any(|(at, _)| at > saved_at && after.first().is_none_or(|next| at < next.at));
        turn.last().map(|first| first.at).filter(|_| went_on)
    }

    pub fn was_compacted(&self) -> bool {
        self.exchange.state_dir.has(COMPACTED)
    }

    fn owes_a_reply(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.said.times_the_user_spoke() > 0)
    }

    /// How and when its last turn was cut off, if it was.
    pub fn cut_off(&self) -> Option<(CutOff, Time)> {
        let last_said = self.entries.last().map(|entry| entry.at);
        if let Some(turn) = self.work.as_ref().and_then(PastSession::last_turn)
            && let Some(failure) = turn.failure
            && last_said.is_none_or(|time| time <= turn.at)
        {
            return Some((CutOff::By(failure), turn.at));
        }
        self.owes_a_reply().then_some((CutOff::NoStop, self.last_active))
    }

    pub fn may_be_running(&self, now: Time) -> bool {
        let has_ended =
            self.exchange.state_dir.get(ENDED).is_some_and(|time| time >= self.last_active);
        let has_failed = matches!(self.cut_off(), Some((CutOff::By(_), _)));
        now - self.last_active < STILL_RUNNING && !has_ended && !has_failed
    }

    /// Whether it was asked to take up earlier work, whatever that was.
    pub(super) fn was_told_to_go_on(&self) -> bool {
        self.exchange.state_dir.has(RESUMED) || self.requests().next().is_some_and(says_to_go_on)
    }

    /// Whether its own prompts do not say what it was for.
    pub(super) fn leans_on_earlier_work(&self) -> bool {
        self.was_told_to_go_on()
            || (self.requests().next().is_some() && self.requests().all(is_short))
    }

    pub(super) fn edited(&self) -> impl Iterator<Item = &RepoPath> {
        self.work.iter().flat_map(PastSession::edited).map(|(_, path)| path)
    }

    /// The earlier sessions whose work it went on with. `left` has the uncommitted files that it
    /// was the last to change.
    pub(super) fn continues(
        &self,
        context: &Context,
        left: &[&RepoPath],
        others: &[Self],
    ) -> Vec<&SessionId> {
        let Some(inheritance) = &self.inheritance else { return Vec::new() };
        let mut changed: BTreeSet<_> = self.edited().chain(left.iter().copied()).cloned().collect();
        let inherits_files = inheritance.sessions_with_unsaved_files().next().is_some();
        if let Some(work) = self.work.as_ref().filter(|_| inherits_files) {
            changed.extend(work.state_dir.committed_or_discarded());
        }
        let mut lines: Vec<_> = inheritance.lines.iter().collect();
        lines.retain(|line| !line.unsaved.is_disjoint(&changed));
        if lines.is_empty() && self.leans_on_earlier_work() {
            lines.extend(self.likeliest(context, inheritance, &changed, others));
        }
        lines.into_iter().flat_map(|line| &line.sessions).collect()
    }

    /// The line that a session meant, if it did not say which.
    fn likeliest<'a>(
        &self,
        context: &Context,
        inheritance: &'a BriefedWork,
        changed: &BTreeSet<RepoPath>,
        others: &[Self],
    ) -> Option<&'a Inherited> {
        let mut lines: Vec<_> = inheritance.lines.iter().collect();
        // Whoever has resumed a note has gone on with that, and not with other work beside it.
        if Hold::of(context, Some(&self.id)).iter().any(|hold| !hold.by_saving) {
            lines.retain(|line| line.follows_a_note);
        }
        // "Add dark mode" is short, and is new work if it changes only new files.
        if !self.was_told_to_go_on() && !changed.is_empty() && !self.requests().any(points_back) {
            lines.retain(|line| !line.edited.is_disjoint(changed));
        }
        lines.into_iter().min_by_key(|line| {
            let sessions = others.iter().filter(|other| line.sessions.contains(&other.id));
            let mut asked = sessions.filter_map(|other| other.requests().next());
            let is_named =
                self.requests().next().is_some_and(|own| asked.any(|it| share_a_subject(own, it)));
            (line.edited.is_disjoint(changed), !is_named)
        })
    }
}
