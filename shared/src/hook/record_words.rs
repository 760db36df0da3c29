//! Records what is said in a session, and how each turn ends.

use super::call::Call;
use super::reply::Reply;
use crate::context::Context;
use crate::history::{History, now_in_order, take_up};
use crate::host::{Answered, Happening, Places, ProposedPlan, Refusal, TurnEnd};
use crate::model::short_prompts::opens_by_going_on;
use crate::model::text::fingerprint;
use crate::model::{Result, SessionId};
use crate::session;
use crate::session::{Conversation, Entry, Said, SessionDir, TurnState, excerpt, marks};

/// The folder that has the running session's conversation. Outside git it has none, unless it is above repositories.
fn words_dir(call: &Call) -> Result<Option<SessionDir>> {
    if call.context.repo.is_none() && !call.dir.files.has(marks::ABOVE_REPOSITORIES) {
        return Ok(None);
    }
    call.dir.of_its_conversation(call.context).map(Some)
}

/// Adds what the settings allow of `said`, and notes where the conversation now stands.
fn record(
    call: &Call,
    dir: &SessionDir,
    mut said: Vec<Said>,
    change: impl FnOnce(&mut Conversation),
) -> Result<()> {
    let context = call.context;
    said.retain(|it| it.is_allowed_by(&context.config));
    let (at, branch) = (now_in_order(context, dir.state().conversation.at), context.branch());
    // The words come last, so that a hook which is killed cannot leave them where no reader would look.
    let conversation = dir.update(|state| {
        let it = &mut state.conversation;
        (it.at, it.host, it.is_unattended) = (Some(at), context.env.host, !context.env.attended);
        (it.worktree, it.root, it.branch) =
            (call.dir.worktree.clone(), context.root.display().to_string(), branch);
        it.transcript = call
            .event
            .transcript()
            .filter(|path| path.to_str().is_some())
            .map(Into::into)
            .or(it.transcript.take());
        it.had_its_transcript |= it.transcript.as_ref().is_some_and(|path| path.exists());
        it.has_words |= !said.is_empty();
        it.has_ended = false;
        change(it);
        it.clone()
    })?;
    dir.list(conversation.continues.clone(), conversation.branch.clone())?;
    let was_forced = matches!(&call.event.happening, Happening::TurnEnd(end) if end.was_forced);
    dir.add_to_exchange(&Vec::from_iter(
        said.into_iter().map(|said| Entry::new(at, &conversation, said).forced_if(was_forced)),
    ))
}

pub(super) fn is_a_timers(call: &Call, prompt: &str) -> bool {
    call.dir.state().conversation.timers.contains(&fingerprint(prompt.trim().as_bytes()))
}

pub(super) fn record_prompt(call: &Call) -> Result<()> {
    let Some(dir) = words_dir(call)? else { return Ok(()) };
    match call.event.happening {
        Happening::Prompt(prompt) if !is_only_a_command(prompt) && !is_a_timers(call, prompt) => {
            record_request(call, &dir, prompt)
        }
        ref other => {
            let said = matches!(other, Happening::HostsPrompt { is_tagged: true, .. })
                .then_some(Said::Tagged);
            record(call, &dir, Vec::from_iter(said), |it| {
                if it.turn == TurnState::Ended {
                    it.turn = TurnState::OpenUnasked;
                }
            })
        }
    }
}

fn record_request(call: &Call, dir: &SessionDir, prompt: &str) -> Result<()> {
    let (context, state) = (call.context, dir.state());
    let is_the_first = !state.conversation.has_been_prompted;
    let has_worked = state.conversation.continues.is_some()
        && (state.conversation.has_words || dir.journal_written_at().is_some());
    let goes_on = is_the_first && opens_by_going_on(prompt);
    let mut task = state.conversation.briefed_on.filter(|_| goes_on);
    // Its start has not been seen, or not yet: some hosts run both hooks at once.
    if goes_on && task.is_none() && state.started.is_none_or(|_| dir.snapshots().start.is_none()) {
        task = History::load(context).latest().map(|task| task.id.clone());
    }
    let last_reply = || Some(dir.exchange(&context.config).pop()?.said.reply()?.into());
    let mut said = vec![Said::Request(excerpt::of_an_answer(prompt, last_reply))];
    said.extend(call.event.plan_in_the_prompt().map(|plan| Said::Plan(excerpt::of_a_plan(&plan))));
    record(call, dir, said, |it| {
        (it.turn, it.has_been_prompted) = (TurnState::Open, true);
        // A link that no act has confirmed was to a plan, which this prompt shows that it is not carrying out.
        if is_the_first && !it.goes_on && !has_worked {
            (it.goes_on, it.continues, it.heard_until) = (goes_on, task, state.started.or(it.at));
        }
    })?;
    if is_the_first && context.config.keep_prompts { notice(context) } else { Ok(()) }
}

/// Such as `/review`, `$handoff` or `exit`. A path has more slashes, or a dot.
fn is_only_a_command(prompt: &str) -> bool {
    let name = prompt.strip_prefix(['/', '$']);
    matches!(prompt, "exit" | "quit")
        || name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)))
}

/// `install` says what is kept. Whoever got the wiring without running it is told here, once.
fn notice(context: &Context) -> Result<()> {
    let env = &context.env;
    let places =
        Places { home: env.home.as_deref(), project: &context.root, variable: env.variable };
    if env.attended && env.host.may_be_wired_by_others(&places) && session::tell_once(env)? {
        Reply::of_parts(None, &[session::notice(env)]).say();
    }
    Ok(())
}

/// Records words from the middle of a turn, which goes on after them.
fn record_in_a_turn(call: &Call, said: impl Iterator<Item = Said>) -> Result<()> {
    let Some(dir) = words_dir(call)? else { return Ok(()) };
    record(call, &dir, said.collect(), |it| it.turn = TurnState::Open)
}

pub(super) fn record_answers(call: &Call, answers: &[Answered]) -> Result<()> {
    let said = answers.iter().map(|Answered { question, answer }| Said::Answer {
        question: excerpt::of_a_turn(question),
        answer: excerpt::of_an_answer(answer, || Some(question.clone())),
    });
    record_in_a_turn(call, said)
}

pub(super) fn record_refusals(call: &Call, refusals: &[Refusal]) -> Result<()> {
    let said = refusals.iter().map(|Refusal { what, reason }| Said::Refusal {
        what: excerpt::masked_ends(what, 120),
        reason: excerpt::of_a_turn(reason),
    });
    record_in_a_turn(call, said)
}

pub(super) fn record_plan(call: &Call, plan: &ProposedPlan) -> Result<()> {
    let Some(dir) = words_dir(call)?.filter(|_| !call.event.is_in_a_subagent) else {
        return Ok(());
    };
    let said = Said::Plan(excerpt::of_a_plan(&plan.text));
    if !plan.is_approved {
        return record(call, &dir, vec![said], |it| it.turn = TurnState::AtAPlan);
    }
    let is_known =
        dir.exchange(&call.context.config).iter().rev().take(2).any(|it| it.said == said);
    record_in_a_turn(call, (!is_known).then_some(said).into_iter().chain([Said::Approval]))
}

/// The session's first prompt, if it gets one before anything else, undoes this.
pub(super) fn record_a_plan_taken_over(call: &Call, task: &SessionId) -> Result<()> {
    call.dir.update(|state| {
        let it = &mut state.conversation;
        (it.continues, it.heard_until, it.turn) =
            (Some(task.clone()), Some(call.context.now()), TurnState::Open);
    })
}

pub(super) fn record_reply(call: &Call, end: &TurnEnd) -> Result<()> {
    let Some(dir) = words_dir(call)? else { return Ok(()) };
    let (turn, reply) = match (end.has_failed, end.is_a_usage_limit) {
        (false, _) => (TurnState::Ended, end.reply.as_deref()),
        (true, true) => (TurnState::AtALimit, None),
        (true, false) => (TurnState::Failed, None),
    };
    record(
        call,
        &dir,
        Vec::from_iter(reply.map(|it| Said::Reply(Some(excerpt::of_a_turn(it))))),
        |it| {
            it.turn = turn;
            if !end.has_failed {
                it.timers =
                    end.timers.iter().map(|prompt| fingerprint(prompt.trim().as_bytes())).collect();
            }
        },
    )
}

pub(super) fn record_interrupt(call: &Call) -> Result<()> {
    let Some(dir) = words_dir(call)? else { return Ok(()) };
    record(call, &dir, Vec::new(), |it| {
        it.turn = if matches!(it.turn, TurnState::Open | TurnState::AtAPlan) {
            TurnState::Interrupted
        } else {
            TurnState::Ended
        };
    })
}

pub(super) fn record_end(call: &Call) -> Result<()> {
    words_dir(call)?.map_or(Ok(()), |dir| dir.update(|state| state.conversation.has_ended = true))
}

/// The command records this itself, unless a sandbox stops it. Only the command knows whose a named note is.
pub(super) fn record_resume(call: &Call, options: &[&str]) -> Result<()> {
    let Some(dir) = words_dir(call)? else { return Ok(()) };
    let (context, conversation) = (call.context, dir.state().conversation);
    let words = Vec::from_iter(
        options
            .iter()
            .flat_map(|word| word.splitn(2, '='))
            .filter(|word| !matches!(*word, "--full" | "--json")),
    );
    let task = match words[..] {
        ["--session", name] => {
            History::to_resume(context, Some(name), false).ok().and_then(|it| it.readers_task)
        }
        [] if !conversation.goes_on => conversation
            .briefed_on
            .or_else(|| History::load(context).to_take_up().map(|it| it.id.clone())),
        _ => return Ok(()),
    };
    take_up(context, &call.dir, task.as_ref(), Some(context.now()))
}
