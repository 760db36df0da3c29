//! Briefs a session, and records the baseline that the other hooks measure from.

use chrono::TimeDelta;

use super::own_commits::{DETECTOR, DETECTOR_IN_SUBAGENTS, RECORDER};
use super::{Call, Payload, Reply, above, reader};
use crate::git::reflog::Cursor;
use crate::host::Event;
use crate::keep::{self, Shelf};
use crate::model::Result;
use crate::model::text::clip;
use crate::ops::briefing::{Briefing, Occasion, briefing};
use crate::ops::keeping::{keep_what_is_owed, keep_work};
use crate::session::{self, Baseline, Cycle};
use crate::{Project, watchdog};

/// A briefing that the host would discard is owed until the next prompt.
const OWED: &str = "briefing-owed";

pub(crate) fn decide(project: &Project, payload: &Payload) -> Result<Reply> {
    if payload.event() != Some(Event::Prompt) {
        watchdog::wake();
    }
    match project.repo {
        Some(_) => Call::answer(project, payload, in_repository),
        None if payload.event() == Some(Event::Prompt) => Ok(Reply::default()),
        None => above::start(project, payload),
    }
}

fn in_repository(call: &Call) -> Result<Reply> {
    let project = call.project;
    let payload = call.payload;
    if payload.event() == Some(Event::Prompt) {
        let owed = call
            .memory
            .release(OWED)
            .then(|| briefing(project, Occasion::Fresh, &drop))
            .transpose()?;
        return Ok(Reply { to_agent: owed.and_then(|briefing| briefing.for_agent), to_user: None });
    }
    let now = project.now();
    let source = payload.source.as_deref().unwrap_or_default();
    let last_active = payload
        .seconds_since_last_response
        .and_then(|seconds| now.checked_sub_signed(TimeDelta::try_seconds(seconds as i64)?));
    let occasion = match source {
        reader::AFTER_A_SWITCH => {
            return briefing(project, Occasion::SwitchedBranch, &drop).map(Reply::from);
        }
        reader::FOR_A_SUBAGENT => {
            return briefing(project, Occasion::Subagent, &drop).map(Reply::from);
        }
        "compact" => Occasion::Compacted,
        "resume" | "fork" => Occasion::Continued(call.memory.started().or(last_active)),
        _ => Occasion::Fresh,
    };
    // A session that goes on keeps its baseline, so its earlier work still counts as its own.
    let goes_on = !matches!(occasion, Occasion::Fresh) && call.memory.started().is_some();
    let (briefed, recorded) = if goes_on {
        let recorded = if source == "compact" { Ok(()) } else { set_cursors(call).map(drop) };
        (briefing(project, occasion, &drop), recorded)
    } else {
        call.repo.with_status_ahead(|| {
            let checked_in = session::check_in(project);
            let briefed =
                briefing(project, occasion, &|stage| Reply::from(stage).keep_for_the_deadline());
            (briefed, checked_in.and_then(|()| record_start(call)))
        })
    };

    let mut briefing = briefed.unwrap_or_else(|error| Briefing {
        for_agent: None,
        for_user: vec![clip(&error.to_string(), 300)],
    });
    let problems = project
        .config
        .problems
        .iter()
        .map(|problem| format!("ignoring {}", clip(&problem.cause, 300)));
    briefing.for_user.extend(problems);
    if project.env.host.dialect().drops_context_after_clear
        && source == "clear"
        && briefing.for_agent.take().is_some()
    {
        call.memory.claim(OWED)?;
    }
    let reply = Reply::from(briefing);
    // The upkeep may fail or run out of time, and the reply is then printed all the same.
    reply.clone().keep_for_the_deadline();
    if matches!(occasion, Occasion::Compacted) {
        Cycle::after_compaction().store(&call.memory)?;
    }
    let kept = keep(call);
    recorded.and(kept).and_then(|()| session::prune(project))?;
    Ok(reply)
}

/// The user's own uncommitted work is kept before the agent has touched it.
fn keep(call: &Call) -> Result<()> {
    keep_what_is_owed(call.project)?;
    keep_work(call.project, keep::Occasion::Start, None)?;
    Shelf::of(call.repo).prune()
}

pub(super) fn record_start(call: &Call) -> Result<()> {
    let cursor = set_cursors(call)?;
    call.memory.set_baseline(&Baseline::take(call.repo, cursor, call.project.now()))
}

fn set_cursors(call: &Call) -> Result<Cursor> {
    let cursor = call.repo.cursor(call.project.now().timestamp())?;
    for name in [DETECTOR, DETECTOR_IN_SUBAGENTS, RECORDER] {
        call.memory.set(name, &cursor)?;
    }
    call.is_new_to_the_branch()?;
    Ok(cursor)
}
