//! What has happened, in no host's words.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use super::dialect::{LastWindow, Places, Usage};
use super::ending::{CommandReport, Ending, exited};
use super::payload::Payload;
use super::plans::{ProposedPlan, Refusal};
use super::questions::Answered;
use crate::model::words;
use crate::shell::Script;

pub struct Event<'a> {
    pub happening: Happening<'a>,
    pub is_in_a_subagent: bool,
    /// The size of the context in tokens, if the host gives it.
    pub context_limit: Option<u64>,
    pub(super) payload: &'a Payload<'a>,
}

pub enum Happening<'a> {
    Start(SessionStart),
    /// Another of our hooks is asking, and no host.
    Question(Question),
    /// What the user typed, unless a timer of the session's has sent it.
    Prompt(&'a str),
    /// A notification, a skill's text, or another agent's message.
    HostsPrompt {
        is_tagged: bool,
        report: Option<CommandReport>,
    },
    BeforeCommand(ShellCall<'a>),
    AfterCommand(ShellCall<'a>),
    CommandReport(CommandReport),
    /// An edit tool has changed these files.
    Edit(Vec<PathBuf>),
    Plan(ProposedPlan),
    /// A round of tools has run, of which the user refused these and said why.
    Refusals(Vec<Refusal>),
    Answers(Vec<Answered>),
    /// A tool has run that may have written any file.
    OtherWriter,
    /// Any other tool has run, or a round of them.
    OtherTool,
    TurnEnd(TurnEnd),
    Interrupt,
    End,
    BeforeCompaction,
    SubagentStart,
    /// Nothing that any hook acts on.
    Other,
}

pub struct SessionStart {
    pub kind: StartKind,
    /// For how long the conversation had been idle, if it is not new.
    pub idle: Option<TimeDelta>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartKind {
    New,
    Cleared,
    Compacted,
    Resumed,
    Forked,
}

words! {
    /// What a hook that does not link the stores asks `handoff` for.
    pub enum Question {
        NoteOfTheBranch = "handoff:switch",
        RulesForASubagent = "handoff:subagent",
    }
}

/// A call of the host's shell tool.
pub struct ShellCall<'a> {
    /// In POSIX terms, whatever the shell.
    pub script: Script<'a>,
    /// The folder that the tool was told to start in.
    pub start_folder: &'a str,
    /// How long the call took, if the host says.
    pub duration: Option<TimeDelta>,
    /// Whether the line has only been started.
    pub is_in_the_background: bool,
    pub(super) is_powershell: bool,
    pub(super) payload: &'a Payload<'a>,
}

pub struct TurnEnd {
    /// The agent's reply, less what is meant for the host.
    pub reply: Option<String>,
    pub has_failed: bool,
    pub is_a_usage_limit: bool,
    /// The prompts that the session's timers will send.
    pub timers: Vec<String>,
    /// Whether this turn only happened because a stop hook forced it.
    pub was_forced: bool,
    pub has_background_tasks: bool,
}

impl ShellCall<'_> {
    /// This may read a transcript or a long output, so it is asked for only if the line has a check.
    pub fn ending(&self) -> Ending {
        if self.is_in_the_background {
            return exited(None, "");
        }
        let ending = (self.payload.host.dialect().ending)(self.payload);
        Ending { may_be_an_earlier_programs: self.is_powershell, ..ending }
    }
}

impl Event<'_> {
    pub fn transcript(&self) -> Option<&Path> {
        self.payload.transcript_path.as_deref()
    }

    /// The text of a plan that the prompt only names.
    pub fn plan_in_the_prompt(&self) -> Option<String> {
        super::plans::named_in(self.payload.prompt.as_deref()?.trim())
    }

    /// How full the context is, from the end of the transcript.
    pub fn usage(&self, places: &Places, last_window: LastWindow) -> Option<Usage> {
        (self.payload.host.dialect().context.as_ref()?.usage)(self.payload, places, last_window)
    }

    /// Whether the agent can save a note without a prompt for permission.
    pub fn saves_unasked(&self, places: &Places) -> bool {
        let gauge = self.payload.host.dialect().context.as_ref();
        gauge.is_some_and(|it| (it.saves_unasked)(self.payload, places))
    }
}
