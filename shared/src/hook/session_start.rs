//! Briefs a session, and records the baseline that the other hooks measure from.

use super::baseline::{set_baseline, set_cursors};
use super::call::Call;
use super::reply::Reply;
use super::{moved, record_words};
use crate::briefing::{Briefing, LazyHistory, Purpose, briefing};
use crate::context::Context;
use crate::history::{History, TaskEnd, take_up};
use crate::host::{Question, SessionStart, StartKind};
use crate::keep::KeepStore;
use crate::lost_work::keeping::{Reason, keep_for_a_sandboxed_save, keep_work};
use crate::model::text::clip;
use crate::model::{Result, SessionId, Time};
use crate::session::marks::BRIEFING_OWED;
use crate::session::{Baseline, ContextUsage, TurnState, WorktreeState, marks};
use crate::{history, watchdog};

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
    // If that cannot be recorded, a briefing is better given twice than never.
    if call.is_a_repeat(&format!("{kind:?}")) == Ok(true) {
        return Ok(());
    }
    let (context, repo) = (call.context, call.repo()?);
    let last_response = idle.and_then(|idle| context.now().checked_sub_signed(idle));
    let launch = if kind == StartKind::New && context.env.attended {
        WorktreeState::take_launch(context)?
    } else {
        None
    };
    if let Some(launch) = &launch {
        take_up(context, &call.dir, launch.task.as_ref(), Some(context.now()))?;
    }
    let purpose = match kind {
        StartKind::New if launch.is_some() => {
            Purpose::Launched(launch.as_ref().and_then(|it| it.track.as_ref()))
        }
        StartKind::New | StartKind::Cleared => Purpose::Fresh,
        StartKind::Compacted => Purpose::Compacted,
        StartKind::Resumed | StartKind::Forked => {
            Purpose::Continued(call.dir.state().started.or(last_response))
        }
    };
    log::debug!(
        "the start is of the kind {kind:?}; only a new or cleared session gets a whole briefing"
    );
    let history = &LazyHistory::new(context);
    let (briefed, recorded) = match upkeep(kind, call.dir.snapshots().start.is_some()) {
        Upkeep::CarryOn => (briefing(context, history, purpose, &drop), Ok(())),
        Upkeep::SkipWhatItMissed => {
            let reopened = call.dir.update(|state| state.conversation.has_ended = false);
            let recorded =
                reopened.and(set_cursors(call)).and_then(|_| skip_what_changed_while_away(call));
            (briefing(context, history, purpose, &drop), recorded)
        }
        Upkeep::Begin => repo.with_status_ahead(|| {
            // This needs no git, so it is done while the status is on its way.
            let cursor = set_cursors(call);
            let briefed =
                briefing(context, history, purpose, &|stage| reply_of(stage).say_for_now());
            let recorded = cursor.and_then(|cursor| set_baseline(call, cursor));
            let lead = briefed.as_ref().ok().and_then(|briefing| briefing.lead.as_ref());
            let linked = record_lead(call, kind, history.get(), lead);
            (briefed, recorded.and(linked))
        }),
    };
    let mut reply = with_problems(context, briefed);
    if kind == StartKind::Cleared
        && context.env.host.dialect().drops_context_after_clear
        && reply.to_agent.take().is_some()
    {
        call.dir.files.claim(BRIEFING_OWED)?;
    }
    reply.say();
    let followed = match kind {
        StartKind::Forked => follow_a_fork(call, history.get(), last_response),
        StartKind::Resumed if context.env.host.dialect().drops_context_after_clear => {
            moved::put_off_a_resume(call)
        }
        StartKind::Resumed => moved::at_a_resume(call),
        StartKind::Compacted => record_compaction(call),
        StartKind::New | StartKind::Cleared => Ok(()),
    };
    followed.and(keep(call, kind)).and(recorded)?;
    history::prune(context)
}

fn record_compaction(call: &Call) -> Result<()> {
    call.dir.update(|state| state.context = ContextUsage::after_compaction())?;
    call.dir.of_its_conversation(call.context)?.files.claim(marks::COMPACTED).map(drop)
}

pub(super) fn answer(call: &Call, question: Question) -> Result<()> {
    let purpose = match question {
        Question::NoteOfTheBranch => Purpose::SwitchedBranch,
        Question::RulesForASubagent => Purpose::Subagent,
    };
    briefing(call.context, &LazyHistory::new(call.context), purpose, &drop)
        .map(|briefing| reply_of(briefing).say())
}

/// Gives the briefing that the host discarded after /clear.
pub(super) fn brief_if_owed(call: &Call) -> Result<()> {
    if call.dir.files.release(BRIEFING_OWED) {
        Reply::of_parts(
            briefing(call.context, &LazyHistory::new(call.context), Purpose::Fresh, &drop)?
                .for_agent,
            &[],
        )
        .say();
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

/// What has become dirty since a resumed session finished its turn is no reason to offer it a save.
fn skip_what_changed_while_away(call: &Call) -> Result<()> {
    let conversation = call.dir.state().conversation;
    if conversation.at.is_none() || conversation.turn != TurnState::Ended {
        return Ok(());
    }
    let present = Baseline::without_hashes(call.repo()?, call.context.now());
    call.dir.update_snapshots(|it| {
        if let (Some(found), Some(look)) =
            (it.start.as_mut().and_then(|start| start.dirty.as_mut()), &it.last_look)
        {
            found.extend(
                present.dirty.into_iter().flatten().filter(|(path, _)| look.was_clean(path)),
            );
        }
    })
}

fn record_lead(
    call: &Call,
    kind: StartKind,
    history: &History,
    lead: Option<&SessionId>,
) -> Result<()> {
    // A plan that is approved with "clear context" is carried out in a new session, which gets no prompt.
    let planner = history
        .latest()
        .filter(|task| kind == StartKind::Cleared && task.end(history.now) == TaskEnd::AtAPlan);
    call.dir.update(|state| state.conversation.briefed_on = lead.cloned())?;
    if let Some(task) = planner {
        record_words::record_a_plan_taken_over(call, &task.id)?;
    }
    history.settle(call.context)
}

/// No host says which session was forked, so it is the one that was last active at `last_response`.
fn follow_a_fork(call: &Call, history: &History, last_response: Option<Time>) -> Result<()> {
    let (context, then) = (call.context, last_response.unwrap_or(history.now));
    let sessions = history
        .tasks
        .iter()
        .flat_map(|task| task.sessions.iter().map(move |session| (task, session)));
    let of_this_host =
        sessions.filter(|(_, it)| it.conversation.host == context.env.host && !it.is_a_side_chat());
    let parent = of_this_host.min_by_key(|(_, it)| (it.last_active - then).abs());
    call.dir.update(|state| state.conversation.is_a_fork = true)?;
    take_up(context, &call.dir, parent.map(|(task, _)| &task.id), Some(context.now()))?;
    moved::at_a_fork(call, parent.map(|(_, session)| session))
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
