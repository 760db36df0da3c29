//! Offers, once a session, to save work that no note covers.

use super::call::Call;
use super::reply::Reply;
use super::significance::is_noise;
use crate::config::Offer;
use crate::git::{Commit, Repo};
use crate::host::TurnEnd;
use crate::model::{Host, Result};
use crate::session::marks::OFFERED;
use crate::session::{Baseline, WorktreeState};

pub(super) fn offer_to_save(call: &Call, end: &TurnEnd) -> Result<()> {
    let circumstances = Circumstances {
        offer: call.context.config.offer,
        is_attended: call.context.env.attended,
        was_kept_going: end.was_forced,
        has_background_tasks: end.has_background_tasks,
        has_offered: call.dir.files.has(OFFERED),
    };
    log::debug!(
        "an offer needs work that no note covers, and these to allow it: {circumstances:?}"
    );
    // Looking for work takes git, so it comes last.
    if circumstances.allows_an_offer()
        && has_uncovered_work(call)?
        && call.dir.files.claim(OFFERED)?
    {
        wording(circumstances.offer, call.context.env.host).say();
    }
    Ok(())
}

/// What is known of a stop without starting git.
#[derive(Clone, Copy, Debug)]
struct Circumstances {
    offer: Offer,
    is_attended: bool,
    /// Whether this turn only happened because a stop hook forced it.
    was_kept_going: bool,
    has_background_tasks: bool,
    has_offered: bool,
}

impl Circumstances {
    fn allows_an_offer(self) -> bool {
        self.offer != Offer::Off
            && self.is_attended
            && !self.was_kept_going
            && !self.has_background_tasks
            && !self.has_offered
    }
}

fn has_uncovered_work(call: &Call) -> Result<bool> {
    let repo = call.repo()?;
    let (start, mut shared) = (call.dir.snapshots().start, WorktreeState::load(call.context));
    let save = shared
        .last_save
        .take()
        .filter(|save| start.as_ref().is_none_or(|start| save.taken_at >= start.taken_at));
    let Some(baseline) = save.as_ref().or(start.as_ref()) else {
        return Ok(!repo.status()?.changes.is_empty());
    };
    let config = &call.context.config;
    let (mut commits, _) = repo.commits_since(&baseline.cursor, 0)?;
    let disowned = call.dir.bookmarks().disowned;
    commits.retain(|commit| match shared.maker_of(&commit.id) {
        Some(owner) => owner == call.session,
        None => !disowned.contains(&commit.id),
    });
    for commit in commits {
        let is_covered =
            save.as_ref().is_some_and(|save| only_commits_what_was_saved(repo, &commit, save));
        if !is_noise(&commit, config) && !is_covered {
            return Ok(true);
        }
    }
    baseline.has_changed_files(repo)
}

/// Committing what a note already describes is no new work.
fn only_commits_what_was_saved(repo: &Repo, commit: &Commit, save: &Baseline) -> bool {
    !commit.files.is_empty() && commit.work_files().all(|path| save.had(repo, path))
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
    Reply::to_user(format!("When you finish, {skill} saves this work for next time."))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const USUAL: Circumstances = Circumstances {
        offer: Offer::User,
        is_attended: true,
        was_kept_going: false,
        has_background_tasks: false,
        has_offered: false,
    };

    #[rstest]
    #[case(USUAL, true)]
    #[case(Circumstances { offer: Offer::Agent, ..USUAL }, true)]
    #[case(Circumstances { offer: Offer::Off, ..USUAL }, false)]
    #[case(Circumstances { is_attended: false, ..USUAL }, false)]
    #[case(Circumstances { was_kept_going: true, ..USUAL }, false)]
    #[case(Circumstances { has_background_tasks: true, ..USUAL }, false)]
    #[case(Circumstances { has_offered: true, ..USUAL }, false)]
    fn when_an_offer_may_be_made(#[case] circumstances: Circumstances, #[case] expected: bool) {
        assert_eq!(circumstances.allows_an_offer(), expected);
    }

    #[rstest]
    #[case(Offer::User, Host::Claude, false)]
    #[case(Offer::Agent, Host::Claude, true)]
    #[case(Offer::Agent, Host::Codex, false)]
    #[case(Offer::Agent, Host::Generic, false)]
    fn who_gets_it(#[case] offer: Offer, #[case] host: Host, #[case] to_agent: bool) {
        let reply = wording(offer, host);
        assert_eq!((reply.to_agent.is_some(), reply.to_user.is_some()), (to_agent, !to_agent));
    }
}
