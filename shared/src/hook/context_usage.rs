//! Gets a note saved before the host compacts the conversation, and steers what the summary keeps.

use super::call::Call;
use super::reader;
use super::reply::Reply;
use crate::host::{Happening, Places, Question, Usage};
use crate::model::{Host, Result, StoreKind};
use crate::session::{ContextUsage, WorktreeState};

const KEEP_IN_THE_SUMMARY: &str = "In the summary, keep the rules that the user has set, in their own words; \
    each attempt that failed, and why; and exactly where the work stopped.";

const SAVE_AND_CARRY_ON: &str = "[handoff:context] This conversation will soon be compacted, and its details lost. At the next \
    safe point, invoke the handoff skill to save a note that says where the work stopped. Then carry \
    on     with the task: do not stop, and do not ask. If you may not write, as in a plan mode, skip the note.";

pub(super) fn brief_the_subagent(call: &Call) -> Result<()> {
    let shared = WorktreeState::load(call.context);
    let mut sessions =
        shared.holds.iter().map(|it| &it.session).chain(shared.shown.iter().map(|it| &it.session));
    if !sessions.any(|it| it.as_ref() == Some(call.session)) {
        return Ok(());
    }
    reader::ask(call, Question::RulesForASubagent)
}

pub(super) fn steer_the_summary(call: &Call) -> Result<()> {
    if call.context.config.context_percent > 0 {
        Reply::to_agent(KEEP_IN_THE_SUMMARY.into()).say();
    }
    Ok(())
}

pub(super) fn watch_usage(call: &Call) -> Result<()> {
    if call.context.config.context_percent == 0 || call.event.is_in_a_subagent {
        return Ok(());
    }
    let env = &call.context.env;
    let Some(gauge) = &env.host.dialect().context else { return Ok(()) };
    let places =
        Places { home: env.home.as_deref(), project: &call.context.root, variable: env.variable };

    if let Some(window) = call.event.context_limit {
        WorktreeState::update(call.context, |it| it.windows.insert(env.host.to_string(), window))?;
    }
    let usage = call
        .event
        .usage(&places, &|| WorktreeState::load(call.context).windows.remove(env.host.as_str()));
    let cycle = call.dir.state().context;
    if advanced(call, &cycle, usage) == cycle {
        return Ok(());
    }
    // Tool calls that end together each run this hook, and only one of them may signal.
    let is_due = call.dir.update(|state| {
        let after = advanced(call, &state.context, usage);
        let before = std::mem::replace(&mut state.context, after);
        before.signalled_at().is_none() && state.context.signalled_at().is_some()
    })?;
    if !is_due {
        return Ok(());
    }
    if !(gauge.compacts)(&places) {
        log::debug!("no signal: the host's compaction is turned off");
        return Ok(());
    }
    // At a stop the agent can no longer be told.
    let is_at_work = !matches!(call.event.happening, Happening::TurnEnd(_));
    let would_publish = call.context.config.store == Some(StoreKind::Github);
    signal(env.host, is_at_work && !would_publish && call.event.saves_unasked(&places)).say();
    Ok(())
}

/// What `cycle` becomes with this reading.
fn advanced(call: &Call, cycle: &ContextUsage, usage: Option<Usage>) -> ContextUsage {
    let Some(Usage { tokens, compacts_at }) = usage else {
        log::debug!("the transcript has no token count that can be read");
        return cycle.after_a_miss();
    };
    let Some(compacts_at) = compacts_at else {
        log::debug!("the host has not said how large its context is");
        return cycle.without_a_window();
    };
    let threshold = compacts_at / 100 * u64::from(call.context.config.context_percent);
    log::debug!(
        "{tokens} tokens are in use; the signal is due once at {threshold}, and compaction at {compacts_at}"
    );
    cycle.after_a_reading(tokens, threshold, || call.context.now())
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
