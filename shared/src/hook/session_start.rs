//! Briefs a session, and records the baseline that the other hooks measure from.

use chrono::TimeDelta;

use super::{Call, Reply, above, moved};
use crate::git::reflog::Cursor;
use crate::host::{Event, Payload, Start};
use crate::keep::Shelf;
use crate::model::text::clip;
use crate::model::{Result, Time};
use crate::ops::briefing::{self, Briefing, Purpose, briefing};
use crate::ops::keeping::{Reason, keep_for_a_sandboxed_save, keep_work};
use crate::session::state::{
    BASELINE, BRIEFING_OWED, COMPACTED, CONTEXT, DETECTOR, DETECTOR_IN_SUBAGENTS, ENDED,
    INHERITANCE, RECORDER, STARTED,
};
use crate::session::{self, Baseline, Cycle, Exchange, Inheritance, Line};
use crate::{Project, watchdog};

pub fn decide(project: &Project, payload: &Payload) -> Result<Reply> {
    if payload.event() != Some(Event::Prompt) {
        watchdog::wake();
    }
    let is_told_of_the_pause = project.config.enabled && project.config.is_paused;
    match project.repo {
        Some(_) if is_told_of_the_pause && payload.event().is_none() => {
            Ok(with_problems(project, Ok(Briefing::default())))
        }
        Some(_) => Call::answer(project, payload, in_repository),
        None if payload.event() == Some(Event::Prompt) => Ok(Reply::default()),
        None => above::start(project, payload),
    }
}

/// What a session start does besides briefing.
#[derive(Debug, PartialEq, Eq)]
enum Upkeep {
    /// Another hook asked, and no session is starting.
    Nothing,
    /// The session's work is measured from here.
    Begin,
    /// It keeps its baseline, so its earlier work still counts as its own. But the commits that
    /// were made while it was away do not.
    SkipWhatItMissed,
    /// It was never away.
    CarryOn,
}

fn upkeep(start: Start, has_a_baseline: bool) -> Upkeep {
    match start {
        Start::AfterASwitch | Start::ForASubagent => Upkeep::Nothing,
        Start::Continued if has_a_baseline => Upkeep::SkipWhatItMissed,
        Start::Compacted if has_a_baseline => Upkeep::CarryOn,
        Start::New | Start::Cleared | Start::Continued | Start::Compacted => Upkeep::Begin,
    }
}

fn purpose(call: &Call) -> Purpose {
    match call.payload.start() {
        Start::New | Start::Cleared => Purpose::Fresh,
        Start::Compacted => Purpose::Compacted,
        Start::Continued => Purpose::Continued(call.memory.get(STARTED).or(last_response(call))),
        Start::AfterASwitch => Purpose::SwitchedBranch,
        Start::ForASubagent => Purpose::Subagent,
    }
}

fn last_response(call: &Call) -> Option<Time> {
    let seconds = call.payload.seconds_since_last_response? as i64;
    call.project.now().checked_sub_signed(TimeDelta::try_seconds(seconds)?)
}

fn in_repository(call: &Call) -> Result<Reply> {
    if call.payload.event() == Some(Event::Prompt) {
        return what_is_owed(call);
    }
    if call.is_a_repeat("start")? {
        return Ok(Reply::default());
    }
    let project = call.project;
    let start = call.payload.start();
    let purpose = purpose(call);
    log::debug!(
        "the start is of the kind {start:?}; only a new or cleared session gets a whole briefing"
    );
    let (briefed, recorded) = match upkeep(start, call.memory.get(BASELINE).is_some()) {
        Upkeep::Nothing => return briefing(project, purpose, &drop).map(Reply::from),
        Upkeep::CarryOn => (briefing(project, purpose, &drop), Ok(())),
        Upkeep::SkipWhatItMissed => {
            Exchange::of(project, call.session)?.memory.release(ENDED);
            let recorded =
                set_cursors(call).and_then(|_| call.memory.skip_what_changed_while_away(call.repo));
            (briefing(project, purpose, &drop), recorded)
        }
        Upkeep::Begin => call.repo.with_status_ahead(|| {
            // This needs no git, so it is done while the status is on its way.
            let cursor = session::check_in(project).and_then(|()| set_cursors(call));
            let briefed =
                briefing(project, purpose, &|stage| Reply::from(stage).keep_for_the_deadline());
            let recorded = cursor.and_then(|cursor| set_baseline(call, cursor));
            let inherited = record_inheritance(call, briefed.as_ref().ok());
            (briefed, recorded.and(inherited))
        }),
    };

    let mut reply = with_problems(project, briefed);
    if start == Start::Cleared
        && project.env.host.dialect().drops_context_after_clear
        && reply.to_agent.take().is_some()
    {
        call.memory.claim(BRIEFING_OWED)?;
    }
    // What follows may fail or run out of time, and the reply is then printed all the same.
    reply.keep_for_the_deadline();
    let moved = match start {
        Start::Continued if call.payload.is_a_fork() => moved::at_a_fork(call, last_response(call)),
        Start::Continued => moved::at_a_resume(call),
        _ => Ok(Reply::default()),
    };
    if let Ok(moved) = &moved {
        reply = reply.and(moved.clone());
        reply.keep_for_the_deadline();
    }
    if start == Start::Compacted {
        call.memory.set(CONTEXT, &Cycle::after_compaction())?;
        Exchange::of(project, call.session)?.memory.claim(COMPACTED)?;
    }
    let kept = keep(call, start);
    moved?;
    recorded?;
    kept?;
    session::prune(project)?;
    Ok(reply)
}

fn what_is_owed(call: &Call) -> Result<Reply> {
    if !call.memory.release(BRIEFING_OWED) {
        return Ok(Reply::default());
    }
    Ok(Reply { to_agent: briefing(call.project, Purpose::Fresh, &drop)?.for_agent, to_user: None })
}

/// The user is told of a briefing that failed, and of settings that could not be understood.
fn with_problems(project: &Project, briefed: Result<Briefing>) -> Reply {
    let mut briefing = briefed.unwrap_or_else(|error| Briefing {
        for_user: vec![clip(&error.to_string(), 300)],
        ..Briefing::default()
    });
    briefing.for_user.extend(project.config.warnings());
    briefing.into()
}

/// The user's own uncommitted work is kept before the agent has touched it.
fn keep(call: &Call, start: Start) -> Result<()> {
    let owed = keep_for_a_sandboxed_save(call.project);
    // In the middle of a turn, what is uncommitted may be drafts that the agent will replace.
    keep_work(call.project, if start == Start::Compacted { Reason::Stop } else { Reason::Start })?;
    Shelf::of(call.repo).prune().and(owed)
}

pub(super) fn record_start(call: &Call) -> Result<()> {
    set_baseline(call, set_cursors(call)?)
}

fn set_baseline(call: &Call, cursor: Cursor) -> Result<()> {
    call.memory.set_baseline(&Baseline::take(call.repo, cursor, call.project.now()))
}

fn record_inheritance(call: &Call, briefed: Option<&Briefing>) -> Result<()> {
    if call.payload.is_a_fork() {
        let lines = Line::all(call.project, None);
        return Inheritance::of_a_fork(&lines).take_up(call.project, call.session);
    }
    match briefed.and_then(|briefing| briefing.inheritance.as_ref()) {
        Some(inheritance) => call.memory.set(INHERITANCE, inheritance),
        None => call.memory.set(INHERITANCE, &briefing::inheritance(call.project)),
    }
}

fn set_cursors(call: &Call) -> Result<Cursor> {
    let cursor = call.repo.cursor(call.project.now().timestamp())?;
    for name in [DETECTOR, DETECTOR_IN_SUBAGENTS, RECORDER] {
        call.memory.set(name, &cursor)?;
    }
    call.is_new_to_the_branch()?;
    Ok(cursor)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Start::New, true, Upkeep::Begin)]
    #[case(Start::Cleared, true, Upkeep::Begin)]
    #[case(Start::Continued, true, Upkeep::SkipWhatItMissed)]
    #[case(Start::Continued, false, Upkeep::Begin)]
    #[case(Start::Compacted, true, Upkeep::CarryOn)]
    #[case(Start::Compacted, false, Upkeep::Begin)]
    #[case(Start::AfterASwitch, false, Upkeep::Nothing)]
    #[case(Start::ForASubagent, true, Upkeep::Nothing)]
    fn what_a_start_does(
        #[case] start: Start,
        #[case] has_a_baseline: bool,
        #[case] expected: Upkeep,
    ) {
        assert_eq!(upkeep(start, has_a_baseline), expected);
    }
}
