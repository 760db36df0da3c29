//! Briefs a session, and records the baseline that the other hooks measure from.

use super::baseline::{set_baseline, set_cursors};
use super::call::Call;
use super::moved;
use super::reply::Reply;
use crate::briefing::{self, Briefing, Purpose, briefing};
use crate::context::Context;
use crate::host::{Question, SessionStart, StartKind};
use crate::keep::KeepStore;
use crate::lost_work::keeping::{Reason, keep_for_a_sandboxed_save, keep_work};
use crate::model::Result;
use crate::model::text::clip;
use crate::session::state::{
    BASELINE, BRIEFING_OWED, COMPACTED, CONTEXT, ENDED, INHERITANCE, STARTED,
};
use crate::session::{BriefedWork, ContextUsage, Exchange, LineOfWork};
use crate::{session, watchdog};

/// What a session start does besides briefing.
#[derive(Debug, PartialEq, Eq)]
enum Upkeep {
    /// The session's work is measured from here.
    Begin,
    /// It keeps its baseline, so its earlier work still counts as its own. But the commits that
    /// were made while it was away do not.
    SkipWhatItMissed,
    /// It was never away.
    CarryOn,
}

fn upkeep(start: StartKind, has_a_baseline: bool) -> Upkeep {
    match start {
        StartKind::Resumed | StartKind::Forked if has_a_baseline => Upkeep::SkipWhatItMissed,
        StartKind::Compacted if has_a_baseline => Upkeep::CarryOn,
        _ => Upkeep::Begin,
    }
}

pub(super) fn start(call: &Call, &SessionStart { kind, idle }: &SessionStart) -> Result<()> {
    watchdog::wake();
    if call.is_a_repeat("start")? {
        return Ok(());
    }
    let (context, repo) = (call.context, call.repo()?);
    let last_response = idle.and_then(|idle| context.now().checked_sub_signed(idle));
    let purpose = match kind {
        StartKind::New | StartKind::Cleared => Purpose::Fresh,
        StartKind::Compacted => Purpose::Compacted,
        StartKind::Resumed | StartKind::Forked => {
            Purpose::Continued(call.state_dir.get(STARTED).or(last_response))
        }
    };
    log::debug!(
        "the start is of the kind {kind:?}; only a new or cleared session gets a whole briefing"
    );
    let (briefed, recorded) = match upkeep(kind, call.state_dir.get(BASELINE).is_some()) {
        Upkeep::CarryOn => (briefing(context, purpose, &drop), Ok(())),
        Upkeep::SkipWhatItMissed => {
            Exchange::locate(context, call.session)?.state_dir.release(ENDED);
            let recorded =
                set_cursors(call).and_then(|_| call.state_dir.skip_what_changed_while_away(repo));
            (briefing(context, purpose, &drop), recorded)
        }
        Upkeep::Begin => repo.with_status_ahead(|| {
            // This needs no git, so it is done while the status is on its way.
            let cursor = session::check_in(context).and_then(|()| set_cursors(call));
            let briefed = briefing(context, purpose, &|stage| reply_of(stage).say_for_now());
            let recorded = cursor.and_then(|cursor| set_baseline(call, cursor));
            let inherited = record_inheritance(call, kind, briefed.as_ref().ok());
            (briefed, recorded.and(inherited))
        }),
    };
    let mut reply = with_problems(context, briefed);
    if kind == StartKind::Cleared
        && context.env.host.dialect().drops_context_after_clear
        && reply.to_agent.take().is_some()
    {
        call.state_dir.claim(BRIEFING_OWED)?;
    }
    reply.say();
    let followed = match kind {
        StartKind::Forked => moved::at_a_fork(call, last_response),
        StartKind::Resumed => moved::at_a_resume(call),
        StartKind::Compacted => record_compaction(call),
        StartKind::New | StartKind::Cleared => Ok(()),
    };
    followed.and(keep(call, kind)).and(recorded)?;
    session::prune(context)
}

fn record_compaction(call: &Call) -> Result<()> {
    call.state_dir.set(CONTEXT, &ContextUsage::after_compaction())?;
    Exchange::locate(call.context, call.session)?.state_dir.claim(COMPACTED).map(drop)
}

pub(super) fn answer(call: &Call, question: Question) -> Result<()> {
    let purpose = match question {
        Question::NoteOfTheBranch => Purpose::SwitchedBranch,
        Question::RulesForASubagent => Purpose::Subagent,
    };
    briefing(call.context, purpose, &drop).map(|briefing| reply_of(briefing).say())
}

/// Gives the briefing that the host discarded after /clear.
pub(super) fn brief_if_owed(call: &Call) -> Result<()> {
    if call.state_dir.release(BRIEFING_OWED) {
        Reply::of_parts(briefing(call.context, Purpose::Fresh, &drop)?.for_agent, &[]).say();
    }
    Ok(())
}

fn reply_of(briefing: Briefing) -> Reply {
    Reply::of_parts(briefing.for_agent, &briefing.for_user)
}

/// The user is told of a briefing that failed, and of settings that could not be understood.
fn with_problems(context: &Context, briefed: Result<Briefing>) -> Reply {
    let mut briefing = briefed.unwrap_or_else(|error| Briefing {
        for_user: vec![clip(&error.to_string(), 300)],
        ..Briefing::default()
    });
    briefing.for_user.extend(context.config.warnings());
    reply_of(briefing)
}

/// The user's own uncommitted work is kept before the agent has touched it.
fn keep(call: &Call, start: StartKind) -> Result<()> {
    let owed = keep_for_a_sandboxed_save(call.context);
    // In the middle of a turn, what is uncommitted may be drafts that the agent will replace.
    keep_work(
        call.context,
        if start == StartKind::Compacted { Reason::Stop } else { Reason::Start },
    )?;
    KeepStore::new(call.repo()?).prune().and(owed)
}

fn record_inheritance(call: &Call, kind: StartKind, briefed: Option<&Briefing>) -> Result<()> {
    if kind == StartKind::Forked {
        let lines = LineOfWork::all(call.context, None);
        return BriefedWork::of_a_fork(&lines).take_up(call.context, call.session);
    }
    match briefed.and_then(|briefing| briefing.inheritance.as_ref()) {
        Some(inheritance) => call.state_dir.set(INHERITANCE, inheritance),
        None => call.state_dir.set(INHERITANCE, &briefing::inheritance(call.context)),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(StartKind::New, true, Upkeep::Begin)]
    #[case(StartKind::Cleared, true, Upkeep::Begin)]
    #[case(StartKind::Resumed, true, Upkeep::SkipWhatItMissed)]
    #[case(StartKind::Resumed, false, Upkeep::Begin)]
    #[case(StartKind::Compacted, true, Upkeep::CarryOn)]
    #[case(StartKind::Compacted, false, Upkeep::Begin)]
    fn what_a_start_does(
        #[case] start: StartKind,
        #[case] has_a_baseline: bool,
        #[case] expected: Upkeep,
    ) {
        assert_eq!(upkeep(start, has_a_baseline), expected);
    }
}
