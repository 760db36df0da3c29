//! What a host sends to a hook.

use std::path::PathBuf;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Ending;
use super::ending::exited;
use crate::model::Host;

/// What has happened, where a hook is wired to more than one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Prompt,
    /// The agent has finished its turn.
    Stop,
    /// The turn was ended by a usage limit or an error.
    Failure,
    BeforeCompaction,
    SubagentStart,
}

/// The fields of all the hosts. What a hook does not need is skipped without being copied.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Payload<'a> {
    #[serde(skip)]
    pub host: Host,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub hook_event_name: Option<String>,
    pub source: Option<String>,
    pub seconds_since_last_response: Option<f64>,
    prompt: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    pub stop_hook_active: Option<bool>,
    background_tasks: Option<Vec<Task>>,
    tool_name: Option<String>,
    tool_input: Option<ToolInput>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    pub(super) error: Option<String>,
    pub(super) is_interrupt: Option<bool>,
    duration_ms: Option<f64>,
    pub transcript_path: Option<PathBuf>,
    #[serde(rename = "last_assistant_message", alias = "prompt_response")]
    pub last_reply: Option<String>,
    pub(super) tool_use_id: Option<String>,
    pub(super) permission_mode: Option<String>,
    #[serde(borrow)]
    pub(super) context_window: Option<&'a RawValue>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Task {
    status: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolInput {
    pub command: Option<String>,
    #[serde(alias = "notebook_path")]
    pub file_path: Option<String>,
    #[serde(alias = "is_background")]
    run_in_background: Option<bool>,
    dir_path: Option<String>,
}

static NO_INPUT: ToolInput =
    ToolInput { command: None, file_path: None, run_in_background: None, dir_path: None };

impl Payload<'_> {
    pub fn event(&self) -> Option<Event> {
        let name = self.hook_event_name.as_deref()?;
        self.host.dialect().events.iter().find(|(known, _)| *known == name).map(|(_, event)| *event)
    }

    pub(super) fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    pub(super) fn input(&self) -> &ToolInput {
        self.tool_input.as_ref().unwrap_or(&NO_INPUT)
    }

    pub(super) fn response(&self) -> Value {
        self.tool_response.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// The command line, if the tool is the host's shell.
    pub fn command(&self) -> Option<&str> {
        if self.tool() != self.host.dialect().shell_tool {
            return None;
        }
        self.input().command.as_deref()
    }

    /// The folder that the shell tool was told to start in.
    pub fn start_folder(&self) -> Option<&str> {
        self.input().dir_path.as_deref()
    }

    /// How long the tool call took, if the host says.
    pub fn duration(&self) -> Option<TimeDelta> {
        Some(TimeDelta::milliseconds(i64::from(self.duration_ms? as u32)))
    }

    pub fn has_background_tasks(&self) -> bool {
        let finished = |task: &Task| {
            matches!(task.status.as_deref(), Some("completed" | "failed" | "killed" | "stopped"))
        };
        !self.background_tasks.iter().flatten().all(finished)
    }

    /// The files that an edit tool changed.
    pub fn edited(&self) -> Vec<&str> {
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
        match self.input().run_in_background {
            Some(true) => exited(None, ""),
            _ => (self.host.dialect().ending)(self),
        }
    }

    /// The prompt as the user typed it. A host may put other hooks' context in front.
    pub fn typed_prompt(&self) -> &str {
        let prompt = self.prompt.as_deref().unwrap_or_default();
        let after_context = prompt
            .strip_prefix("<hook_context>")
            .and_then(|rest| rest.rsplit_once("</hook_context>"));
        after_context.map_or(prompt, |(_, typed)| typed)
    }
}
