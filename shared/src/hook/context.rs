//! Gets a note saved before the host compacts the conversation, and steers what the summary keeps.

use super::{Call, Reply, reader};
use crate::host::{Event, Places, Start, Usage};
use crate::model::{Host, Result, StoreKind};
use crate::session::state::{CONTEXT, window_of};
use crate::session::{Cycle, Hold, Memory, Shown};

const KEEP_IN_THE_SUMMARY: &str = "In the summary, keep the rules that the user has set, in their own words; \
    each attempt that failed, and why; and exactly where the work stopped.";

const SAVE_AND_CARRY_ON: &str = "[handoff:context] This conversation will soon be compacted, and its details lost. At the next \
    safe point, invoke the handoff skill to save a note that says where the work stopped. Then carry \
    on with the task: do not stop, and do not ask.";

#[derive(Debug, PartialEq, Eq)]
enum Duty {
    Nothing,
    BriefTheSubagent,
    SteerTheSummary,
    WatchTheUsage,
}

fn duty(event: Option<Event>, warns: bool, in_a_subagent: bool) -> Duty {
    match event {
        Some(Event::SubagentStart) => Duty::BriefTheSubagent,
        Some(Event::Unanswerable) => Duty::Nothing,
        _ if !warns => Duty::Nothing,
        Some(Event::BeforeCompaction) => Duty::SteerTheSummary,
        _ if in_a_subagent => Duty::Nothing,
        _ => Duty::WatchTheUsage,
    }
}

pub fn decide(call: &Call) -> Result<Reply> {
    let warns = call.project.config.context_percent > 0;
    match duty(call.payload.event(), warns, call.payload.agent_id.is_some()) {
        Duty::BriefTheSubagent if may_hold_a_track(call) => {
            reader::ask(call, Start::FOR_A_SUBAGENT)
        }
        Duty::SteerTheSummary => Ok(Reply::to_agent(KEEP_IN_THE_SUMMARY.into())),
        Duty::WatchTheUsage => watch(call),
        _ => Ok(Reply::default()),
    }
}

fn may_hold_a_track(call: &Call) -> bool {
    !Hold::all(call.project).is_empty() || Shown::is_any_to(call.project, call.session)
}

fn watch(call: &Call) -> Result<Reply> {
    let env = &call.project.env;
    let Some(context) = &env.host.dialect().context else { return Ok(Reply::default()) };
    let places =
        Places { home: env.home.as_deref(), project: &call.project.root, variable: env.variable };
    let worktree = Memory::of_worktree(call.project)?;
    if let Some(window) = call.payload.context_limit {
        worktree.set(&window_of(env.host), &window)?;
    }
    let usage = (context.usage)(call.payload, &places, &|| worktree.get(&window_of(env.host)));
    let cycle = call.memory.get_or_empty(CONTEXT);
    if advanced(call, &cycle, usage) == cycle {
        return Ok(Reply::default());
    }
    // Tool calls that end together each run this hook, and only one of them may signal.
    let _lock = call.memory.lock()?;
    let before = call.memory.get_or_empty(CONTEXT);
    let after = advanced(call, &before, usage);
    call.memory.set(CONTEXT, &after)?;
    if before.signalled_at().is_some() || after.signalled_at().is_none() {
        return Ok(Reply::default());
    }
    if !(context.compacts)(&places) {
        log::debug!("no signal: the host's compaction is turned off");
        return Ok(Reply::default());
    }
    // At a stop the agent can no longer be told.
    let is_at_work = call.payload.event() != Some(Event::Stop);
    let would_publish = call.project.config.store == Some(StoreKind::Github);
    Ok(signal(
        env.host,
        is_at_work && !would_publish && (context.saves_unasked)(call.payload, &places),
    ))
}

/// What `cycle` becomes with this reading.
fn advanced(call: &Call, cycle: &Cycle, usage: Option<Usage>) -> Cycle {
    let Some(Usage { tokens, compacts_at }) = usage else {
        log::debug!("the transcript has no token count that can be read");
        return cycle.after_a_miss();
    };
    let Some(compacts_at) = compacts_at else {
        log::debug!("the host has not said how large its context is");
        return cycle.without_a_window();
    };
    let threshold = compacts_at / 100 * u64::from(call.project.config.context_percent);
    log::debug!(
        "{tokens} tokens are in use; the signal is due once at {threshold}, and compaction at {compacts_at}"
    );
    cycle.after_a_reading(tokens, threshold, || call.project.now())
}

/// A save that would stop to ask for permission is left to the user.
fn signal(host: Host, saves_unasked: bool) -> Reply {
    if saves_unasked {
        return Reply::to_agent(SAVE_AND_CARRY_ON.into());
    }
    let skill = host.skill();
    Reply::to_user(format!(
        "The conversation will soon be compacted. {skill} saves where the work stands."
    ))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(None, true, false, Duty::WatchTheUsage)]
    #[case(None, true, true, Duty::Nothing)]
    #[case(None, false, false, Duty::Nothing)]
    #[case(Some(Event::Unanswerable), true, false, Duty::Nothing)]
    #[case(Some(Event::BeforeCompaction), true, true, Duty::SteerTheSummary)]
    #[case(Some(Event::BeforeCompaction), false, false, Duty::Nothing)]
    #[case(Some(Event::SubagentStart), false, true, Duty::BriefTheSubagent)]
    fn what_each_call_is_for(
        #[case] event: Option<Event>,
        #[case] warns: bool,
        #[case] in_a_subagent: bool,
        #[case] expected: Duty,
    ) {
        assert_eq!(duty(event, warns, in_a_subagent), expected);
    }
}
