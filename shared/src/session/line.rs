//! Lines of work: the sessions that went on with one another's work, and what they have asked,
//! done and left since the last note.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::inheritance::Inherited;
use super::short_prompts::is_short;
use super::{
    Activity, Baseline, BriefedWork, CutOff, Entry, Hold, JournalEvent, JournalRecord, Session,
    unsaved,
};
use crate::context::Context;
use crate::model::{Check, Header, Outcome, RepoPath, SessionId, Time};

/// With nothing uncommitted, a line of work is news only for this long.
const NEWS: TimeDelta = TimeDelta::days(7);
/// People often interrupt a turn and leave. If that left nothing behind, it stops counting as
/// unfinished once this many other lines have changed something.
const MOVED_ON: usize = 3;
/// How much of each line an inheritance has.
const INHERITED_SESSIONS: usize = 20;
const INHERITED_PATHS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct LineOfWork {
    /// The latest is last. There is at least one.
    pub sessions: Vec<Session>,
    /// What they changed and is still uncommitted.
    pub files: BTreeSet<RepoPath>,
    /// What they recorded that no note covers, oldest first.
    pub records: Vec<JournalRecord>,
    /// Their checks that nobody has run again since, newest first.
    pub checks: Vec<Check>,
    /// What was said since their last save, oldest first.
    pub entries: Vec<Entry>,
    pub cut_off: Option<CutOff>,
    /// Whether it went on from a note, as far as is known.
    pub follows_a_note: bool,
    /// Whether one of its sessions was running at its last save.
    has_saved: bool,
}

impl LineOfWork {
    /// The lines of the sessions other than the running one, unfinished ones first and then the
    /// latest first. `note` is the one that is shown with them.
    pub fn all(context: &Context, note: Option<&Header>) -> Vec<Self> {
        Self::among(context, Session::all(context), note)
    }

    /// The same, for a caller that has read the sessions while it waited for git.
    pub fn among(
        context: &Context,
        mut sessions: Vec<Session>,
        note: Option<&Header>,
    ) -> Vec<Self> {
        let save = Baseline::of_last_save(context);
        let noted_at = note.map(|note| note.created_at).filter(|time| *time <= context.now());
        let covered_until = noted_at.max(save.as_ref().map(|save| save.taken_at));
        let running = Session::running(context);
        sessions.retain(|session| Some(&session.id) != running.as_ref());

        let mut lines = Self::of(context, sessions, save.as_ref());
        lines.retain(|line| {
            let is_news = context.now() - line.last_active() < NEWS;
            !line.files.is_empty() || (is_news && Some(line.last_active()) > covered_until)
        });
        let branch = context.branch_hint();
        for line in &mut lines {
            line.records.retain(|record| {
                Some(record.at) > covered_until
                    && (note.is_none() || record.branch == branch)
                    && (!line.files.is_empty() || context.now() - record.at < NEWS)
            });
        }
        share_out_checks(&mut lines);
        forget_old_interruptions(&mut lines);
        lines.retain(|line| line.is_unfinished() || line.has_words() || line.has_commits());
        let side_branch = branch.filter(|name| !matches!(name.as_str(), "main" | "master"));
        lines.sort_by_key(|line| line.rank(context.now(), side_branch.as_deref()));
        lines
    }

    /// The running session's own line, if anything is known of it.
    pub fn running(context: &Context) -> Option<Self> {
        let id = Session::running(context)?;
        let save = Baseline::of_last_save(context);
        let lines = Self::of(context, Session::all(context), save.as_ref());
        lines.into_iter().find(|line| line.has(&id))
    }

    fn of(context: &Context, sessions: Vec<Session>, save: Option<&Baseline>) -> Vec<Self> {
        let owners = unsaved::owners(context, &sessions, save);
        let numbers = line_numbers(context, &sessions, &owners);
        let mut groups = BTreeMap::<usize, Vec<_>>::new();
        for (number, session) in numbers.into_iter().zip(sessions) {
            groups.entry(number).or_default().push(session);
        }
        let mut lines = Vec::new();
        for sessions in groups.into_values() {
            let mut line = Self { sessions, ..Self::default() };
            let files = owners.iter().filter(|(_, owner)| line.has(owner));
            line.files = files.map(|(path, _)| path.clone()).collect();
            line.gather(context, save);
            lines.push(line);
        }
        lines
    }

    fn gather(&mut self, context: &Context, save: Option<&Baseline>) {
        // A note that says nothing of this line's files is about other work, whoever saved it.
        let own_save = save.filter(|save| {
            let is_older = self.last_active() <= save.taken_at;
            self.files.is_disjoint(&save.left_out) && (self.files.is_empty() || !is_older)
        });
        let saved_at = own_save.and_then(|save| save.last_save_by(|id| self.has(id)));
        for session in &self.sessions {
            let by_itself = save.and_then(|save| save.last_save_of(&session.id));
            let line_drawn = saved_at.max(by_itself);
            let open_turn = line_drawn.and_then(|time| session.turn_that_outlasted(time));
            let later = session.entries.iter().filter(|entry| {
                Some(entry.at) > line_drawn || open_turn.is_some_and(|began| entry.at >= began)
            });
            self.entries.extend(later.cloned());
            self.records.extend(session.work.iter().flat_map(|work| work.records.clone()));
        }
        self.entries.sort_by_key(|entry| entry.at);
        self.records.sort_by_key(|record| record.at);

        // A session that only said "hi" has not finished what the one before it was doing.
        let last = self.sessions.iter().rfind(|session| {
            session.work.is_some()
                || session.was_told_to_go_on()
                || !session.requests().all(is_short)
        });
        let cut_off = last.or(self.sessions.last()).and_then(Session::cut_off);
        self.cut_off = cut_off.filter(|(_, at)| Some(*at) > saved_at).map(|(how, _)| how);

        self.has_saved = self.sessions.iter().any(|session| Some(session.began()) <= saved_at);
        self.follows_a_note = self.has_saved
            || self.sessions[0].leans_on_earlier_work()
            || self.sessions.iter().any(|it| !Hold::of(context, Some(&it.id)).is_empty());
    }

    /// Several finished lines as one.
    pub fn merged(lines: Vec<Self>) -> Option<Self> {
        let mut all = lines.into_iter().reduce(|mut all, line| {
            all.sessions.extend(line.sessions);
            all.records.extend(line.records);
            all.checks.extend(line.checks);
            all.entries.extend(line.entries);
            all
        })?;
        all.sessions.sort_by_key(|session| session.last_active);
        all.records.sort_by_key(|record| record.at);
        all.entries.sort_by_key(|entry| entry.at);
        Some(all)
    }

    fn has(&self, id: &SessionId) -> bool {
        self.sessions.iter().any(|session| session.id == *id)
    }

    pub fn latest(&self) -> &Session {
        self.sessions.last().expect("a line is made of its sessions")
    }

    pub fn last_active(&self) -> Time {
        self.latest().last_active
    }

    pub fn failing(&self) -> usize {
        self.checks.iter().filter(|check| check.outcome == Outcome::Failed).count()
    }

    /// A reply that only reports a save is nothing to tell.
    pub fn has_words(&self) -> bool {
        self.entries.iter().any(|entry| {
            entry.said.times_the_user_spoke() > 0
                || (entry.said.reply().is_some() && !self.has_saved)
        })
    }

    pub fn has_commits(&self) -> bool {
        self.records.iter().any(|record| matches!(record.event, JournalEvent::Commit { .. }))
    }

    pub fn has_changed_something(&self) -> bool {
        !self.files.is_empty()
            || self.records.iter().any(|it| !matches!(it.event, JournalEvent::Check(_)))
    }

    pub fn was_attended(&self) -> bool {
        self.sessions.iter().any(Session::was_attended)
    }

    pub fn is_unfinished(&self) -> bool {
        // A script's run that got nowhere has left no work.
        let is_cut_off = match self.cut_off {
            Some(CutOff::NoStop) => self.was_attended() || self.latest().work.is_some(),
            Some(CutOff::By(_)) => true,
            None => false,
        };
        !self.files.is_empty() || self.failing() > 0 || is_cut_off
    }

    /// The first request that says what it was for.
    pub fn purpose(&self) -> Option<&str> {
        let mut requests = self.entries.iter().filter_map(|entry| entry.said.request());
        let first = requests.clone().next();
        requests.find(|request| !is_short(request)).or(first)
    }

    /// The branch that was checked out when something was last said.
    pub fn branch(&self) -> Option<&str> {
        self.entries.last()?.branch.as_deref()
    }

    /// The lowest comes first. An interrupted question does not come before work that is under way,
    /// and someone who is back on a side branch means the work that was done on it.
    fn rank(&self, now: Time, side_branch: Option<&str>) -> impl Ord + use<> {
        let is_minor = match self.is_unfinished() {
            true => !self.has_changed_something() && self.failing() == 0,
            false => !self.was_attended(),
        };
        let is_old = now - self.last_active() >= NEWS;
        let is_elsewhere = side_branch.is_some() && self.branch() != side_branch;
        (!self.is_unfinished(), is_old, is_minor, is_elsewhere, Reverse(self.last_active()))
    }

    fn as_inherited(&self) -> Inherited {
        // Any number of sessions that only said "go on" must not crowd out those that said more.
        let mut sessions: Vec<_> = self.sessions.iter().collect();
        while sessions.len() > INHERITED_SESSIONS {
            let middle = INHERITED_SESSIONS / 4..sessions.len() - 3;
            let brief = middle.clone().find(|at| sessions[*at].requests().all(is_short));
            sessions.remove(brief.unwrap_or(middle.start));
        }
        let edited = self.sessions.iter().rev().flat_map(Session::edited);
        Inherited {
            sessions: sessions.iter().map(|session| session.id.clone()).collect(),
            unsaved: self.files.iter().take(INHERITED_PATHS).cloned().collect(),
            edited: edited.take(INHERITED_PATHS).cloned().collect(),
            follows_a_note: self.follows_a_note,
        }
    }
}

impl BriefedWork {
    /// A fork has the conversation of the session that it was made from, which is likely the latest.
    pub fn of_a_fork(lines: &[LineOfWork]) -> Self {
        let latest = lines.iter().max_by_key(|line| line.last_active());
        Self { lines: Vec::from_iter(latest.map(LineOfWork::as_inherited)) }
    }

    /// All of the unfinished lines, and the few finished ones that `resume` shows.
    pub fn of(lines: &[LineOfWork], finished: usize) -> Self {
        let unfinished = lines.iter().filter(|line| line.is_unfinished()).count();
        Self {
            lines: lines.iter().take(unfinished + finished).map(LineOfWork::as_inherited).collect(),
        }
    }
}

/// For each session, a number that it shares with the others of its line.
fn line_numbers(
    context: &Context,
    sessions: &[Session],
    owners: &BTreeMap<RepoPath, SessionId>,
) -> Vec<usize> {
    let mut numbers: Vec<_> = (0..sessions.len()).collect();
    for (index, session) in sessions.iter().enumerate() {
        let left = Vec::from_iter(owners.keys().filter(|path| owners[*path] == session.id));
        let mut earlier = session.continues(context, &left, sessions);
        // Its start was not seen, so the session before it is the best that is known.
        if session.inheritance.is_none() && session.leans_on_earlier_work() {
            earlier.extend(sessions[..index].last().map(|before| &before.id));
        }
        for id in earlier {
            if let Some(other) = sessions.iter().position(|other| other.id == *id) {
                join(&mut numbers, index, other);
            }
        }
    }
    // Nothing tells one line without a request from another, so they are shown as one.
    let has_requests = |number: usize| {
        let mut members = numbers.iter().zip(sessions).filter(|(own, _)| **own == number);
        members.any(|(_, session)| session.requests().next().is_some())
    };
    let wordless: Vec<_> = (0..sessions.len()).filter(|at| !has_requests(numbers[*at])).collect();
    for pair in wordless.windows(2) {
        join(&mut numbers, pair[0], pair[1]);
    }
    numbers
}

fn join(numbers: &mut [usize], one: usize, other: usize) {
    let (kept, replaced) = (numbers[one], numbers[other]);
    for number in numbers.iter_mut().filter(|number| **number == replaced) {
        *number = kept;
    }
}

/// A check's latest result stands, and belongs to the line that got it.
fn share_out_checks(lines: &mut [LineOfWork]) {
    let mut records: Vec<_> = lines.iter().flat_map(|line| line.records.clone()).collect();
    records.sort_by_key(|record| record.at);
    for (record, check) in Activity::sum_up(records.iter()).checks {
        let owner = record.session.as_ref().and_then(|id| lines.iter_mut().find(|it| it.has(id)));
        if let Some(line) = owner {
            line.checks.push(check.clone());
        }
    }
}

fn forget_old_interruptions(lines: &mut [LineOfWork]) {
    let changes: Vec<_> = lines
        .iter()
        .filter(|line| line.has_changed_something())
        .map(LineOfWork::last_active)
        .collect();
    for line in lines.iter_mut().filter(|line| line.files.is_empty()) {
        if changes.iter().filter(|time| **time > line.last_active()).count() >= MOVED_ON {
            line.cut_off = None;
        }
    }
}
