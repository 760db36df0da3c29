//! What a host sends to a hook.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::Host;
use crate::model::local_path::native;

/// The fields of all the hosts. What a hook does not need is skipped without being copied.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    #[serde(skip)]
    pub host: Host,
    pub session_id: Option<String>,
    #[serde(rename = "sessionId")]
    pub(super) session_id_in_camel_case: Option<String>,
    pub(super) conversation_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub(super) workspace_roots: Option<Vec<String>>,
    #[serde(rename = "hookEventName")]
    pub(super) event_name_in_camel_case: Option<String>,
    pub(super) hook_event_name: Option<String>,
    pub(super) source: Option<String>,
    pub(super) seconds_since_last_response: Option<f64>,
    #[serde(borrow)]
    pub(super) timestamp: Option<&'a RawValue>,
    pub(super) prompt: Option<String>,
    /// What the user typed, where `prompt` is what the model will be sent.
    pub(super) submitted_prompt: Option<String>,
    /// Set inside a subagent.
    pub(super) agent_id: Option<String>,
    /// The session that a subagent works for, where the subagent has a `session_id` of its own.
    pub(super) parent_agent_id: Option<String>,
    pub(super) stop_hook_active: Option<bool>,
    pub(super) background_tasks: Option<Vec<Value>>,
    /// The timers that the session has set, each with the prompt that it will send.
    pub(super) session_crons: Option<Vec<Value>>,
    #[serde(borrow)]
    pub(super) tool_calls: Option<&'a RawValue>,
    pub(super) tool_name: Option<String>,
    #[serde(borrow)]
    pub(super) tool_input: Option<&'a RawValue>,
    #[serde(skip)]
    pub(super) input: ToolInput,
    #[serde(borrow, alias = "tool_result", alias = "tool_output")]
    pub(super) tool_response: Option<&'a RawValue>,
    pub(super) error: Option<String>,
    pub(super) error_message: Option<String>,
    pub(super) is_interrupt: Option<bool>,
    #[serde(alias = "duration")]
    pub(super) duration_ms: Option<f64>,
    pub(super) transcript_path: Option<PathBuf>,
    #[serde(rename = "last_assistant_message", alias = "prompt_response")]
    pub(super) last_reply: Option<String>,
    pub(super) tool_use_id: Option<String>,
    pub(super) permission_mode: Option<String>,
    pub(super) context_window: Value,
    /// The window in tokens, and the share of it that is in use.
    pub(super) context_limit: Option<u64>,
    pub(super) context_usage: Option<f64>,
    pub(super) model: Option<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct ToolInput {
    pub(super) command: Option<String>,
    #[serde(alias = "notebook_path", alias = "filePath")]
    pub(super) file_path: Option<String>,
    pub(super) path: Option<String>,
    pub(super) files: Vec<String>,
    #[serde(alias = "is_background", alias = "isBackground")]
    pub(super) run_in_background: Option<bool>,
    #[serde(alias = "directory", alias = "working_directory")]
    pub(super) dir_path: Option<String>,
}

impl Payload<'_> {
    /// A host may send two spellings at once, which an alias would refuse.
    pub(super) fn fill_in_from_other_spellings(&mut self) {
        let session_id =
            self.parent_agent_id.take().or(self.conversation_id.take()).or(self.session_id.take());
        self.session_id = session_id.or(self.session_id_in_camel_case.take());
        self.hook_event_name = self.hook_event_name.take().or(self.event_name_in_camel_case.take());
        if self.cwd.as_ref().is_none_or(|cwd| cwd.as_os_str().is_empty()) {
            self.cwd = self.workspace_roots.iter().flatten().next().map(|root| native(root));
        }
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
}
