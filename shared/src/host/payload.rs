//! What a host sends to a hook.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::ending::exited;
use super::{Answered, Ending, Variables, markup};
use crate::model::Host;
use crate::model::local_path::native;
use crate::shell::{powershell, without_inner_shells};

/// What has happened, where a hook is wired to more than one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Prompt,
    /// The agent has finished its turn.
    Stop,
    /// The turn was ended by a usage limit or an error.
    Failure,
    /// The session has ended, and will do no more unless it is resumed.
    End,
    BeforeCompaction,
    SubagentStart,
    /// One of those last two, in a host that would not listen.
    Unanswerable,
    /// Another of our hooks is asking, and no host.
    Question,
}

/// Why `session-start-reader` is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    New,
    Cleared,
    Compacted,
    /// The session was resumed or forked.
    Continued,
    /// Another hook asks for the note of the branch that was switched to.
    AfterASwitch,
    /// Another hook asks for the rules that a subagent must follow.
    ForASubagent,
}

impl Start {
    /// The `hook_event_name` and the `source` values that only our own hooks send.
    pub const QUESTION: &str = "handoff:question";
    pub const AFTER_A_SWITCH: &str = "handoff:switch";
    pub const FOR_A_SUBAGENT: &str = "handoff:subagent";
}

/// The fields of all the hosts. What a hook does not need is skipped without being copied.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    #[serde(skip)]
    pub host: Host,
    pub session_id: Option<String>,
    #[serde(rename = "sessionId")]
    pub(super) session_id_in_camel_case: Option<String>,
    conversation_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub(super) workspace_roots: Option<Vec<String>>,
    #[serde(rename = "hookEventName")]
    event_name_in_camel_case: Option<String>,
    pub hook_event_name: Option<String>,
    source: Option<String>,
    pub seconds_since_last_response: Option<f64>,
    #[serde(borrow)]
    pub(super) timestamp: Option<&'a RawValue>,
    prompt: Option<String>,
    /// What the user typed, where `prompt` is what the model will be sent.
    submitted_prompt: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    /// The session that a subagent works for, where the subagent has a `session_id` of its own.
    parent_agent_id: Option<String>,
    pub stop_hook_active: Option<bool>,
    background_tasks: Option<Vec<Value>>,
    tool_name: Option<String>,
    #[serde(borrow)]
    pub(super) tool_input: Option<&'a RawValue>,
    #[serde(skip)]
    pub(super) input: ToolInput,
    #[serde(borrow, alias = "tool_result", alias = "tool_output")]
    tool_response: Option<&'a RawValue>,
    pub(super) error: Option<String>,
    pub(super) error_message: Option<String>,
    pub(super) is_interrupt: Option<bool>,
    #[serde(alias = "duration")]
    duration_ms: Option<f64>,
    pub transcript_path: Option<PathBuf>,
    #[serde(rename = "last_assistant_message", alias = "prompt_response")]
    last_reply: Option<String>,
    pub(super) tool_use_id: Option<String>,
    pub(super) permission_mode: Option<String>,
    pub(super) context_window: Value,
    /// The window in tokens, and the share of it that is in use.
    pub context_limit: Option<u64>,
    pub(super) context_usage: Option<f64>,
    pub(super) model: Option<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolInput {
    pub command: Option<String>,
    #[serde(alias = "notebook_path", alias = "filePath")]
    pub file_path: Option<String>,
    pub path: Option<String>,
    pub files: Vec<String>,
    #[serde(alias = "is_background", alias = "isBackground")]
    run_in_background: Option<bool>,
    #[serde(alias = "directory", alias = "working_directory")]
    dir_path: Option<String>,
}

impl<'a> Payload<'a> {
    pub fn read(json: &'a [u8], wired_for: Host, variable: Variables) -> serde_json::Result<Self> {
        let mut payload: Self = serde_json::from_slice(json)?;
        payload.host = wired_for.or_its_borrower(&payload, variable);
        payload.fill_in_from_other_spellings();
        // Any tool may have a `command` or a `path` of its own that is not text. It is none of ours.
        if let Some(Ok(input)) = payload.tool_input.map(|raw| serde_json::from_str(raw.get())) {
            payload.input = input;
        }
        if payload.runs_powershell() {
            payload.input.command = payload.input.command.as_deref().map(powershell::to_posix);
        }
        payload.input.command =
            payload.input.command.map(|line| without_inner_shells(&line).into_owned());
        Ok(payload)
    }

    /// A host may send two spellings at once, which an alias would refuse.
    fn fill_in_from_other_spellings(&mut self) {
        let session_id =
            self.parent_agent_id.take().or(self.conversation_id.take()).or(self.session_id.take());
        self.session_id = session_id.or(self.session_id_in_camel_case.take());
        self.hook_event_name = self.hook_event_name.take().or(self.event_name_in_camel_case.take());
        if self.cwd.as_ref().is_none_or(|cwd| cwd.as_os_str().is_empty()) {
            self.cwd = self.workspace_roots.iter().flatten().next().map(|root| native(root));
        }
    }

    pub fn start(&self) -> Start {
        match self.source.as_deref() {
            Some("clear") => Start::Cleared,
            Some("compact") => Start::Compacted,
            Some("resume" | "fork") => Start::Continued,
            Some(Start::AFTER_A_SWITCH) => Start::AfterASwitch,
            Some(Start::FOR_A_SUBAGENT) => Start::ForASubagent,
            _ => Start::New,
        }
    }

    pub fn is_a_fork(&self) -> bool {
        self.source.as_deref() == Some("fork")
    }

    pub fn event(&self) -> Option<Event> {
        let name = self.hook_event_name.as_deref()?;
        if name == Start::QUESTION {
            return Some(Event::Question);
        }
        self.host.dialect().events.iter().find(|(known, _)| *known == name).map(|(_, event)| *event)
    }

    /// What tells this event from others, if the host may send it to two copies of one hook: the
    /// copy in its own settings, and the one that it borrows.
    pub fn mark_if_it_may_repeat(&self) -> Option<&str> {
        self.host.dialect().borrowing.as_ref()?;
        Some(self.timestamp?.get())
    }

    pub(super) fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    pub(super) fn response(&self) -> Value {
        self.tool_response.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// All of the tool's input, where `input` has the usual keys.
    pub(super) fn whole_input(&self) -> Value {
        self.tool_input.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or(Value::Null)
    }

    fn runs_powershell(&self) -> bool {
        self.tool().eq_ignore_ascii_case("PowerShell")
            || (cfg!(windows) && self.host.dialect().is_powershell_on_windows)
    }

    /// The command line in POSIX terms, if the tool is the host's shell.
    pub fn command(&self) -> Option<&str> {
        if !self.host.dialect().shell_tools.contains(&self.tool()) {
            return None;
        }
        self.input.command.as_deref()
    }

    /// The folder that the shell tool was told to start in.
    pub fn start_folder(&self) -> Option<&str> {
        self.input.dir_path.as_deref()
    }

    /// How long the tool call took, if the host says.
    pub fn duration(&self) -> Option<TimeDelta> {
        Some(TimeDelta::milliseconds(i64::from(self.duration_ms? as u32)))
    }

    pub fn has_background_tasks(&self) -> bool {
        let mut statuses = self.background_tasks.iter().flatten().map(|it| it["status"].as_str());
        statuses.any(|it| !matches!(it, Some("completed" | "failed" | "killed" | "stopped")))
    }

    /// The files that an edit tool changed.
    pub fn edited(&self) -> Vec<String> {
        if self.error.is_some() { Vec::new() } else { (self.host.dialect().edited)(self) }
    }

    /// The file of a plan that the user has just approved.
    pub fn approved_plan(&self) -> Option<String> {
        (self.host.dialect().approved_plan)(self)
    }

    pub fn is_a_usage_limit(&self) -> bool {
        self.error.as_deref().is_some_and(|error| self.host.dialect().usage_limits.contains(&error))
    }

    /// How the shell command ended.
    pub fn ending(&self) -> Ending {
        if self.is_in_the_background() {
            return exited(None, "");
        }
        Ending {
            may_be_an_earlier_programs: self.runs_powershell(),
            ..(self.host.dialect().ending)(self)
        }
    }

    /// The name of a line that outlasted its own tool call, if this call reports on it.
    pub fn awaited_line(&self) -> Option<String> {
        (self.host.dialect().awaited_line)(self)
    }

    /// Whether the shell command has only been started.
    pub fn is_in_the_background(&self) -> bool {
        self.input.run_in_background == Some(true)
    }

    /// The prompt as the user typed it, less what the host has added. It is empty if the prompt is
    /// a notification, a skill's text, or an agent's to its subagent.
    pub fn typed_prompt(&self) -> &str {
        // Qwen Code shows a large paste as a placeholder there, and has the paste in `prompt`.
        let submitted =
            self.submitted_prompt.as_ref().filter(|it| !it.contains("[Pasted Content "));
        match submitted.or(self.prompt.as_ref()) {
            Some(prompt) if self.agent_id.is_none() => markup::typed_part(prompt),
            _ => "",
        }
    }

    /// The agent's reply at a stop, less what is meant for the host.
    pub fn reply(&self) -> Option<String> {
        Some(markup::prose_of(self.last_reply.as_deref()?)).filter(|reply| !reply.is_empty())
    }

    /// What the user answered to a question tool.
    pub fn answers(&self) -> Vec<Answered> {
        let (tool, read) = self.host.dialect().questions;
        if self.tool() == tool { read(self) } else { Vec::new() }
    }
}
