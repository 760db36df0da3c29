//! Gives an event to those of a program's handlers that are for it.

use std::path::PathBuf;

use super::call::Call;
use super::reply::Reply;
use crate::context::Context;
use crate::host::{
    Answered, CommandReport, Event, Happening, Moment, ProposedPlan, Question, Refusal,
    SessionStart, ShellCall, TurnEnd,
};
use crate::model::{Result, SessionId};

pub struct Program {
    pub name: &'static str,
    /// The moment that it is taken to be run at, unless the host names another.
    pub usual: Moment,
    /// They run in order, and one that fails does not stop the rest.
    pub(super) handlers: &'static [(Needs, On)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Needs {
    Git,
    /// It runs outside a repository too, as in a folder of them.
    AnyFolder,
}

/// A handler, by what it handles. It speaks with `Reply::say`.
pub(super) enum On {
    Start(fn(&Call, &SessionStart) -> Result<()>),
    Question(fn(&Call, Question) -> Result<()>),
    /// Any prompt, even one that the user did not type.
    TurnBegin(fn(&Call) -> Result<()>),
    Prompt(fn(&Call, &str) -> Result<()>),
    BeforeCommand(fn(&Call, &ShellCall) -> Result<()>),
    AfterCommand(fn(&Call, &ShellCall) -> Result<()>),
    CommandReport(fn(&Call, &CommandReport) -> Result<()>),
    Edit(fn(&Call, &[PathBuf]) -> Result<()>),
    Plan(fn(&Call, &ProposedPlan) -> Result<()>),
    Refusals(fn(&Call, &[Refusal]) -> Result<()>),
    Answers(fn(&Call, &[Answered]) -> Result<()>),
    OtherWriter(fn(&Call) -> Result<()>),
    AnyTool(fn(&Call) -> Result<()>),
    /// The end of the session's own turn.
    TurnEnd(fn(&Call, &TurnEnd) -> Result<()>),
    /// That, or the end of a subagent's.
    AnyStop(fn(&Call) -> Result<()>),
    Interrupt(fn(&Call) -> Result<()>),
    End(fn(&Call) -> Result<()>),
    BeforeCompaction(fn(&Call) -> Result<()>),
    SubagentStart(fn(&Call) -> Result<()>),
}

impl On {
    fn handle(&self, call: &Call) -> Result<()> {
        use Happening as Is;
        match (self, &call.event.happening) {
            (Self::Start(handler), Is::Start(start)) => handler(call, start),
            (Self::Question(handler), Is::Question(question)) => handler(call, *question),
            (Self::Prompt(handler), Is::Prompt(typed)) => handler(call, typed),
            (Self::BeforeCommand(handler), Is::BeforeCommand(shell))
            | (Self::AfterCommand(handler), Is::AfterCommand(shell)) => handler(call, shell),
            (
                Self::CommandReport(handler),
                Is::CommandReport(report) | Is::HostsPrompt { report: Some(report), .. },
            ) => handler(call, report),
            (Self::Edit(handler), Is::Edit(files)) => handler(call, files),
            (Self::Plan(handler), Is::Plan(plan)) => handler(call, plan),
            (Self::Refusals(handler), Is::Refusals(all)) if !all.is_empty() => handler(call, all),
            (Self::Answers(handler), Is::Answers(answers)) if !answers.is_empty() => {
                handler(call, answers)
            }
            (Self::TurnEnd(handler), Is::TurnEnd(end)) if !call.event.is_in_a_subagent => {
                handler(call, end)
            }
            (
                Self::AnyTool(handler),
                Is::AfterCommand(_)
                | Is::CommandReport(_)
                | Is::Edit(_)
                | Is::Plan(_)
                | Is::Refusals(_)
                | Is::Answers(_)
                | Is::OtherWriter
                | Is::OtherTool,
            )
            | (Self::TurnBegin(handler), Is::Prompt(_) | Is::HostsPrompt { .. })
            | (Self::Interrupt(handler), Is::Interrupt)
            | (Self::AnyStop(handler), Is::TurnEnd(_))
            | (Self::OtherWriter(handler), Is::OtherWriter)
            | (Self::End(handler), Is::End)
            | (Self::BeforeCompaction(handler), Is::BeforeCompaction)
            | (Self::SubagentStart(handler), Is::SubagentStart) => handler(call),
            _ => Ok(()),
        }
    }
}

impl Program {
    pub fn handle(&self, context: &Context, event: &Event, session: &SessionId) -> Result<()> {
        let config = &context.config;
        if context.repo.is_some() && !config.hooks_active(&context.root) {
            // Otherwise the user would not know why the hooks have gone quiet.
            if config.enabled && config.is_paused && matches!(event.happening, Happening::Start(_))
            {
                Reply::of_parts(None, &Vec::from_iter(config.warnings())).say();
            }
            return Ok(());
        }
        let call = Call::new(context, event, session)?;
        for (needs, handler) in self.handlers {
            if (*needs == Needs::AnyFolder || context.repo.is_some())
                && let Err(error) = handler.handle(&call)
            {
                log::warn!("{}", error.cause);
            }
        }
        Ok(())
    }
}
