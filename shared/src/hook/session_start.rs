//! Briefs a session, and records the baseline that the other hooks measure from.

use chrono::TimeDelta;

use super::{Call, DETECTOR_CURSOR, RECORDER_CURSOR, Reply};
use crate::model::text::{clip, one_line};
use crate::model::{Host, Result, Time};
use crate::ops::briefing::{Briefing, Occasion, briefing};
use crate::session::{Baseline, Memory};

/// Gemini discards context given after /clear, so it is owed until the next prompt.
const OWED: &str = "briefing-owed";

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    let (project, payload) = (call.project, call.payload);
    if payload.hook_event_name.as_deref() == Some("BeforeAgent") {
        let owed =
            call.memory.release(OWED).then(|| briefing(project, Occasion::Fresh)).transpose()?;
        return Ok(Reply { to_agent: owed.and_then(|briefing| briefing.for_agent), to_user: None });
    }
    let now = project.now();
    let source = payload.source.as_deref().unwrap_or_default();
    let last_active = payload
        .seconds_since_last_response
        .and_then(|seconds| now.checked_sub_signed(TimeDelta::try_seconds(seconds as i64)?));
    let occasion = match source {
        "compact" => Occasion::Compacted,
        "resume" | "fork" => Occasion::Continued(call.memory.started().or(last_active)),
        _ => Occasion::Fresh,
    };
    // A session that goes on keeps its baseline, so its earlier work still counts as its own.
    let goes_on = !matches!(occasion, Occasion::Fresh) && call.memory.started().is_some();
    let (briefed, recorded) = if goes_on {
        let recorded = if source == "compact" { Ok(()) } else { set_cursors(call, now).map(drop) };
        (briefing(project, occasion), recorded)
    } else {
        call.repo.with_status_ahead(|| {
            let cursor = set_cursors(call, now);
            let briefed = briefing(project, occasion);
            let baseline = cursor.map(|cursor| Baseline::take(call.repo, cursor, now));
            (briefed, baseline.and_then(|baseline| call.memory.set_baseline(&baseline)))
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
    if project.env.host == Host::Gemini && source == "clear" && briefing.for_agent.take().is_some()
    {
        call.memory.claim(OWED)?;
    }
    let to_user = (!briefing.for_user.is_empty())
        .then(|| one_line(&format!("handoff: {}", briefing.for_user.join("; "))));
    let reply = Reply { to_agent: briefing.for_agent, to_user };
    // A briefing matters more than the upkeep, whose failure is worth reporting only without one.
    match recorded.and_then(|()| Memory::prune(project)) {
        Err(error) if reply == Reply::default() => Err(error),
        _ => Ok(reply),
    }
}

fn set_cursors(call: &Call, now: Time) -> Result<crate::git::reflog::Cursor> {
    let cursor = call.repo.cursor(now.timestamp())?;
    call.memory.set(DETECTOR_CURSOR, &cursor)?;
    call.memory.set(RECORDER_CURSOR, &cursor)?;
    Ok(cursor)
}
