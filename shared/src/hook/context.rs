//! Gets a note saved before the host compacts the conversation, and steers what the summary keeps.

use super::{Call, Reply, reader};
use crate::host::{Event, Places, Usage};
use crate::model::Result;
use crate::session::{Cycle, Hold};

const KEEP_IN_THE_SUMMARY: &str = "In the summary, keep the rules that the user has set, in their own words; \
    each attempt that failed, and why; and exactly where the work stopped.";

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    match call.payload.event() {
        Some(Event::SubagentStart) if Hold::all(call.project).is_empty() => Ok(Reply::default()),
        Some(Event::SubagentStart) => reader::ask(call, reader::FOR_A_SUBAGENT),
        _ if call.project.config.context_percent == 0 => Ok(Reply::default()),
        Some(Event::BeforeCompaction) => Ok(Reply::to_agent(KEEP_IN_THE_SUMMARY.into())),
        _ if call.payload.agent_id.is_some() => Ok(Reply::default()),
        _ => watch(call),
    }
}

fn watch(call: &Call) -> Result<Reply> {
    let project = call.project;
    let env = &call.project.env;
    let places =
        Places { home: env.home.as_deref(), project: &project.root, variable: env.variable };
    let usage = (env.host.dialect().usage)(call.payload, &places);
    let next = |cycle: &Cycle| match usage {
        Some(Usage { tokens, compacts_at }) => {
            let threshold = compacts_at / 100 * u64::from(project.config.context_percent);
            cycle.after_a_reading(tokens, threshold, || project.now())
        }
        None => cycle.after_a_miss(),
    };
    let cycle = Cycle::of(&call.memory);
    if next(&cycle) == cycle {
        return Ok(Reply::default());
    }
    // Tool calls that end together each run this hook, and only one of them may signal.
    let _lock = call.memory.lock()?;
    let before = Cycle::of(&call.memory);
    let after = next(&before);
    after.store(&call.memory)?;
    if before.signalled_at().is_some() || after.signalled_at().is_none() {
        return Ok(Reply::default());
    }
    if (env.host.dialect().saves_unasked)(call.payload, &places) {
        return Ok(Reply::to_agent(
            "[handoff:context] This conversation will soon be compacted, and its details lost. At the next \
             safe point, invoke the handoff skill to save a note that says where the work stopped. Then carry \
             on with the task: do not stop, and do not ask."
                .into(),
        ));
    }
    let line = format!(
        "The conversation will soon be compacted. {} saves where the work stands.",
        env.host.skill()
    );
    Ok(Reply { to_agent: None, to_user: Some(line) })
}
