//! What there is to know of a host, in order to read its hooks' input and to answer it.

use std::path::Path;

use super::answer::Answer;
use super::command_line::CommandLine;
use super::ending::{CommandReport, Ending};
use super::payload::Payload;
use super::plans::ProposedPlan;
use super::questions::Answered;
use crate::model::Host;

/// Reads an environment variable. An empty one is not set.
pub type Variables = fn(&str) -> Option<String>;

/// Where a host's own settings can be found.
pub struct Places<'a> {
    pub home: Option<&'a Path>,
    pub project: &'a Path,
    pub variable: Variables,
}

/// How full a session's context is, in tokens.
#[derive(Clone, Copy)]
pub struct Usage {
    pub tokens: u64,
    /// `None` if the host has not said how large the window is.
    pub compacts_at: Option<u64>,
}

/// The points at which hosts run hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    /// The agent has finished its turn.
    Stop,
    /// The turn was ended by a usage limit or an error.
    Failure,
    /// The user has stopped the turn.
    Interrupt,
    /// The session has ended, and will do no more unless it is resumed.
    End,
    BeforeCompaction,
    SubagentStart,
    /// One of those last two, in a host that would not listen.
    Unanswerable,
}

pub struct Dialect {
    pub(super) product_name: &'static str,
    /// What the user types to invoke the skill.
    pub(super) skill: &'static str,
    /// `None` if it is not started from a terminal.
    pub command_line: Option<CommandLine>,
    /// Any of these variables shows that a command was run by its shell tool.
    pub(super) marks: &'static [&'static str],
    pub session_variable: Option<&'static str>,
    /// The variable that is 0 when nobody is watching.
    pub attended_variable: Option<&'static str>,
    /// `None` if it runs only the hooks that were wired for it.
    pub(super) borrowing: Option<Borrowing>,
    /// Any other name stands for the moment that the program is usually run at.
    pub(super) events: &'static [(&'static str, Moment)],
    pub(super) shell_tools: &'static [&'static str],
    /// Whether on Windows every shell tool of its is PowerShell, whatever it is called.
    pub(super) is_powershell_on_windows: bool,
    /// What a hook prints, if the host has a place for any of it.
    pub print: fn(Answer) -> Option<String>,
    /// Whether a payload has the folder that the shell ended up in, and not the one where it began.
    pub reports_the_final_folder: bool,
    pub takes_context_at_a_stop: bool,
    /// Whether it gives the agent only one hook's context at a prompt, and drops the others'.
    pub hears_one_hook_at_a_prompt: bool,
    /// Whether only plain text joins the prompt for a compaction's summary.
    pub steers_with_plain_text: bool,
    /// Whether what is said after /clear, or at a resume, has to be given again at the next prompt.
    pub drops_context_after_clear: bool,
    /// Whether a fork may be a chat on the side, which the main conversation outlasts.
    pub has_side_chats: bool,
    /// The files that a tool call changed.
    pub(super) edited: fn(&Payload) -> Vec<String>,
    pub(super) ending: fn(&Payload) -> Ending,
    pub(super) awaited_line: fn(&Payload) -> Option<String>,
    /// Reads a prompt by which the host tells of the end of a line in the background.
    pub(super) notified_end: fn(&str) -> Option<CommandReport>,
    pub(super) plan: fn(&Payload) -> Option<ProposedPlan>,
    /// The tool that asks the user questions, and how to read what they answered.
    pub(super) questions: (&'static str, fn(&Payload) -> Vec<Answered>),
    /// The variable that is set for the hooks of a plugin.
    pub(super) plugin_variable: Option<&'static str>,
    /// The errors of a failed turn that mean that the user has run out.
    pub(super) usage_limits: &'static [&'static str],
    /// `None` if it does not tell hooks how full the context is.
    pub context: Option<ContextGauge>,
}

/// How to know a host that also runs the hooks in other hosts' settings.
pub(super) struct Borrowing {
    pub(super) hooks_of: &'static [Host],
    pub(super) is_calling: fn(&Payload, Variables) -> bool,
}

/// Gives the window that the host last reported in this worktree.
pub type LastWindow<'a> = &'a dyn Fn() -> Option<u64>;

/// What the warning of a full context needs to know.
pub struct ContextGauge {
    pub usage: fn(&Payload, &Places, LastWindow) -> Option<Usage>,
    /// Whether it compacts of its own accord. This is asked only when a signal is due.
    pub compacts: fn(&Places) -> bool,
    /// Whether the agent can save a note without a prompt for permission.
    pub saves_unasked: fn(&Payload, &Places) -> bool,
}
