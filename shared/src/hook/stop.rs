//! Offers, once a session, to save work that no note covers.

use super::{Call, Payload, Reply};
use crate::config::Offer;
use crate::model::{Host, Result};
use crate::session::Baseline;

const OFFERED: &str = "offered";

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    let (env, offer) = (&call.project.env, call.project.config.offer);
    let due = may_offer(call.payload, offer, env.attended)
        && !call.memory.has(OFFERED)
        && has_uncovered_work(call)?
        && call.memory.claim(OFFERED)?;
    Ok(if due { wording(offer, env.host) } else { Reply::default() })
}

fn may_offer(payload: &Payload, offer: Offer, attended: bool) -> bool {
    offer != Offer::Off
        && attended
        && payload.stop_hook_active != Some(true)
        && !payload.has_background_tasks()
}

fn has_uncovered_work(call: &Call) -> Result<bool> {
    let baselines = call.memory.baseline().into_iter().chain(Baseline::of_last_save(call.project));
    let Some(baseline) = baselines.max_by_key(|baseline| baseline.taken_at) else {
        return Ok(!call.repo.status()?.changes.is_empty());
    };
    let config = &call.project.config;
    let (commits, _) = call.repo.commits_since(&baseline.cursor, 0, Some(config))?;
    Ok(commits.iter().any(|commit| !commit.is_noise(config))
        || baseline.has_changed_files(call.repo)?)
}

/// Only Claude Code takes context on Stop; the other hosts' users get the line instead.
fn wording(offer: Offer, host: Host) -> Reply {
    let skill = host.skill();
    if offer == Offer::Agent && host == Host::Claude {
        return Reply::to_agent(format!(
            "[handoff:offer] This session has work that no handoff note covers. Tell the user in one \
             sentence that {skill} saves it for next time. Do not save one unasked."
        ));
    }
    Reply {
        to_agent: None,
        to_user: Some(format!("When you finish, {skill} saves this work for next time.")),
    }
}
