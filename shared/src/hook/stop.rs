//! Offers, once a session, to save work that no note covers.

use super::significance::is_noise;
use super::{Call, Payload, Reply};
use crate::config::Offer;
use crate::git::Commit;
use crate::model::{Host, Result};
use crate::session::{Baseline, Claims};

const OFFERED: &str = "offered";

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    let env = &call.project.env;
    let offer = call.project.config.offer;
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
    let start = call.memory.baseline();
    let save = Baseline::of_last_save(call.project);
    let save =
        save.filter(|save| start.as_ref().is_none_or(|start| save.taken_at >= start.taken_at));
    let Some(baseline) = save.as_ref().or(start.as_ref()) else {
        return Ok(!call.repo.status()?.changes.is_empty());
    };
    let config = &call.project.config;
    let (mut commits, _) = call.repo.commits_since(&baseline.cursor, 0)?;
    let claims = Claims::load(call.project)?;
    let disowned = call.memory.disowned();
    commits.retain(|commit| match claims.owner(&commit.id) {
        Some(owner) => owner == call.session,
        None => !disowned.contains(&commit.id),
    });
    // Committing what a note already describes is no new work.
    let is_covered = |commit: &Commit| {
        save.as_ref().is_some_and(|save| commit.work_files().all(|path| save.had(call.repo, path)))
    };
    Ok(commits.iter().any(|commit| {
        !is_noise(commit, config) && (commit.files.is_empty() || !is_covered(commit))
    }) || baseline.has_changed_files(call.repo)?)
}

/// Where the host takes no context at a stop, the user gets the line instead.
fn wording(offer: Offer, host: Host) -> Reply {
    let skill = host.skill();
    if offer == Offer::Agent && host.dialect().takes_context_at_a_stop {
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
