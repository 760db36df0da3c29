//! Records what is said in a session, and that it has ended.

use super::Reply;
use crate::Project;
use crate::host::{Answered, Payload, Places};
use crate::model::Result;
use crate::session::state::{ABOVE_REPOSITORIES, ENDED, RESUMED};
use crate::session::{self, Exchange, Memory, Said, excerpt};

/// The running session's exchange. Outside git it has none, unless it is above repositories.
pub(super) fn exchange(project: &Project) -> Result<Option<Exchange>> {
    let Some(id) = &project.env.session else { return Ok(None) };
    if project.repo.is_none() && !Memory::of_session(project, id)?.has(ABOVE_REPOSITORIES) {
        return Ok(None);
    }
    Exchange::of(project, id).map(Some)
}

pub(super) fn record_prompt(project: &Project, payload: &Payload) -> Result<Reply> {
    let prompt = payload.typed_prompt();
    let keeps_prompts = project.config.keep_prompts;
    if !keeps_prompts && !project.config.keeps_replies() {
        return Ok(Reply::default());
    }
    let Some(exchange) = exchange(project)? else { return Ok(Reply::default()) };
    let is_the_first = !exchange.exists();
    let mut said = Vec::new();
    if keeps_prompts && !is_only_a_command(prompt) {
        let last_reply = || Some(exchange.read(project).pop()?.said.reply()?.into());
        said.push(Said::Request(excerpt::of_an_answer(prompt, last_reply)));
    }
    exchange.append(project, said)?;
    if is_the_first && keeps_prompts { notice(project) } else { Ok(Reply::default()) }
}

/// Such as `/review`, `$handoff` or `exit`. A path has more slashes, or a dot.
fn is_only_a_command(prompt: &str) -> bool {
    let name = prompt.strip_prefix(['/', '$']);
    matches!(prompt, "exit" | "quit")
        || name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c)))
}

/// `install` says what is kept. Whoever got the wiring without running it is told here, once.
fn notice(project: &Project) -> Result<Reply> {
    let env = &project.env;
    let places =
        Places { home: env.home.as_deref(), project: &project.root, variable: env.variable };
    if !env.attended || !env.host.may_be_wired_by_others(&places) || !session::tell_once(env)? {
        return Ok(Reply::default());
    }
    Ok(Reply::to_user(format!("handoff: {}", session::notice(env))))
}

pub(super) fn record_answers(project: &Project, answers: Vec<Answered>) -> Result<()> {
    let Some(exchange) = exchange(project)?.filter(|_| project.config.keep_prompts) else {
        return Ok(());
    };
    let said = answers.iter().map(|Answered { question, answer }| Said::Answer {
        question: excerpt::of_a_reply(question),
        answer: excerpt::of_an_answer(answer, || Some(question.clone())),
    });
    exchange.append(project, said.collect())
}

/// Even without the reply's words, this shows that the last request was answered.
pub(super) fn record_reply(project: &Project, payload: &Payload) -> Result<()> {
    let reply = payload.reply().filter(|_| project.config.keeps_replies());
    match exchange(project)? {
        Some(exchange) if reply.is_some() || exchange.exists() => {
            exchange.append(project, vec![Said::Reply(reply.as_deref().map(excerpt::of_a_reply))])
        }
        _ => Ok(()),
    }
}

pub(super) fn record_end(project: &Project) -> Result<()> {
    exchange(project)?.map_or(Ok(()), |it| it.memory.set(ENDED, &project.now()))
}

/// The command records this itself, unless a sandbox stops it.
pub(super) fn record_resume(project: &Project) -> Result<()> {
    exchange(project)?.map_or(Ok(()), |it| it.memory.claim(RESUMED).map(drop))
}
