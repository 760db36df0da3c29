//! Records what is said in a session, and that it has ended.

use super::call::Call;
use super::reply::Reply;
use crate::context::Context;
use crate::host::{Answered, Places, ProposedPlan, Refusal, TurnEnd};
use crate::model::Result;
use crate::session;
use crate::session::state::{ABOVE_REPOSITORIES, ENDED, RESUMED};
use crate::session::{Exchange, Said, excerpt};

/// The running session's exchange. Outside git it has none, unless it is above repositories.
fn exchange(call: &Call) -> Result<Option<Exchange>> {
    if call.context.repo.is_none() && !call.state_dir.has(ABOVE_REPOSITORIES) {
        return Ok(None);
    }
    Exchange::locate(call.context, call.session).map(Some)
}

pub(super) fn record_prompt(call: &Call, prompt: &str) -> Result<()> {
    let context = call.context;
    let keeps_prompts = context.config.keep_prompts;
    if !keeps_prompts && !context.config.keeps_replies() {
        return Ok(());
    }
    let Some(exchange) = exchange(call)? else { return Ok(()) };
    let is_the_first = !exchange.exists();
    let mut said = Vec::new();
    if keeps_prompts && !is_only_a_command(prompt) {
        let last_reply = || Some(exchange.read(context).pop()?.said.reply()?.into());
        said.push(Said::Request(excerpt::of_an_answer(prompt, last_reply)));
    }
    exchange.append(context, said)?;
    if is_the_first && keeps_prompts { notice(context) } else { Ok(()) }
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

pub(super) fn record_answers(call: &Call, answers: &[Answered]) -> Result<()> {
    let context = call.context;
    let Some(exchange) = exchange(call)?.filter(|_| context.config.keep_prompts) else {
        return Ok(());
    };
    let said = answers.iter().map(|Answered { question, answer }| Said::Answer {
        question: excerpt::of_a_turn(question),
        answer: excerpt::of_an_answer(answer, || Some(question.clone())),
    });
    exchange.append(context, said.collect())
}

/// Even without the reply's words, this shows that the last request was answered.
pub(super) fn record_reply(call: &Call, end: &TurnEnd) -> Result<()> {
    let context = call.context;
    let reply = end.reply.as_deref().filter(|_| context.config.keeps_replies());
    match exchange(call)? {
        Some(exchange) if !end.has_failed && (reply.is_some() || exchange.exists()) => {
            exchange.append(context, vec![Said::Reply(reply.map(excerpt::of_a_turn))])
        }
        _ => Ok(()),
    }
}

pub(super) fn record_end(call: &Call) -> Result<()> {
    exchange(call)?.map_or(Ok(()), |it| it.state_dir.set(ENDED, &call.context.now()))
}

/// The command records this itself, unless a sandbox stops it.
pub(super) fn record_resume(call: &Call) -> Result<()> {
    exchange(call)?.map_or(Ok(()), |it| it.state_dir.claim(RESUMED).map(drop))
}

pub(super) fn record_plan(call: &Call, plan: &ProposedPlan) -> Result<()> {
    let Some(exchange) = exchange(call)?.filter(|_| call.context.config.keeps_replies()) else {
        return Ok(());
    };
    exchange.append(call.context, vec![Said::Plan(excerpt::of_a_plan(&plan.text))])
}

pub(super) fn record_refusals(call: &Call, refusals: &[Refusal]) -> Result<()> {
    let Some(exchange) = exchange(call)?.filter(|_| call.context.config.keep_prompts) else {
        return Ok(());
    };
    let said = refusals.iter().map(|it| Said::Refusal {
        what: excerpt::masked_ends(&it.what, 120),
        reason: excerpt::of_a_turn(&it.reason),
    });
    exchange.append(call.context, said.collect())
}
