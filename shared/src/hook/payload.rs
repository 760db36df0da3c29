//! What the hosts send. docs/hosts.md says which versions this was observed in.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::Host;
use crate::model::text::tail;

/// A runner sums up at the end of its output.
const OUTPUT_BYTES: usize = 64 << 10;

/// The fields of all three hosts. What a hook does not need is skipped without being copied.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Payload<'a> {
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub hook_event_name: Option<String>,
    pub source: Option<String>,
    pub seconds_since_last_response: Option<f64>,
    pub prompt: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    pub stop_hook_active: Option<bool>,
    background_tasks: Option<Vec<Task>>,
    tool_name: Option<String>,
    tool_input: Option<ToolInput>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    error: Option<String>,
    is_interrupt: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Task {
    status: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    command: Option<String>,
    #[serde(alias = "notebook_path")]
    file_path: Option<String>,
    #[serde(alias = "is_background")]
    run_in_background: Option<bool>,
    dir_path: Option<String>,
}

/// How a shell command ended.
pub(crate) struct Ran {
    /// `None` unless the host says that the command ran to its end, and how.
    pub exit_code: Option<i32>,
    pub output: String,
    /// Whether the host reports having pulled the shell back into the project.
    pub left_the_project: bool,
}

impl Payload<'_> {
    /// The command line, if the tool is the host's shell.
    pub fn command(&self) -> Option<&str> {
        let is_shell = matches!(self.tool_name.as_deref()?, "Bash" | "run_shell_command");
        self.tool_input.as_ref()?.command.as_deref().filter(|_| is_shell)
    }

    /// The folder that the shell tool was told to start in.
    pub fn start_folder(&self) -> Option<&str> {
        self.tool_input.as_ref()?.dir_path.as_deref()
    }

    pub fn has_background_tasks(&self) -> bool {
        let finished = |task: &Task| {
            matches!(task.status.as_deref(), Some("completed" | "failed" | "killed" | "stopped"))
        };
        !self.background_tasks.iter().flatten().all(finished)
    }

    /// The files that an edit tool changed.
    pub fn edited(&self) -> Vec<&str> {
        let Some(input) = self.tool_input.as_ref().filter(|_| self.error.is_none()) else {
            return Vec::new();
        };
        match self.tool_name.as_deref().unwrap_or_default() {
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
                Vec::from_iter(input.file_path.as_deref())
            }
            "write_file" | "replace" if self.response()["error"].is_null() => {
                Vec::from_iter(input.file_path.as_deref())
            }
            "apply_patch" => {
                let actions =
                    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
                let lines = input.command.iter().flat_map(|patch| patch.lines());
                lines
                    .filter_map(|line| actions.iter().find_map(|action| line.strip_prefix(action)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn response(&self) -> Value {
        self.tool_response.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    pub fn ran(&self, host: Host) -> Ran {
        let response = self.response();
        let text =
            |value: &Value| tail(value.as_str().unwrap_or_default(), OUTPUT_BYTES).to_owned();
        let (exit_code, output) = match (host, &self.error) {
            // Codex reports no exit status at all.
            (Host::Codex, _) => (None, text(&response)),
            (Host::Gemini, _) => {
                let content = text(&response["llmContent"]);
                (gemini_exit_code(&content), content.replacen("Output: ", "", 1))
            }
            (_, Some(error)) => {
                let code = error
                    .lines()
                    .next()
                    .and_then(|line| line.strip_prefix("Exit code ")?.trim().parse().ok());
                (code.filter(|_| self.is_interrupt != Some(true)), tail(error, OUTPUT_BYTES).into())
            }
            (_, None) => {
                // Claude Code passes off some failing statuses as success, and then says so.
                let doubts = ["backgroundTaskId", "returnCodeInterpretation"];
                let finished = response.is_object()
                    && response["interrupted"] != true
                    && doubts.iter().all(|key| response[key].is_null());
                (
                    finished.then_some(0),
                    format!("{}\n{}", text(&response["stdout"]), text(&response["stderr"])),
                )
            }
        };
        let in_background =
            self.tool_input.as_ref().is_some_and(|input| input.run_in_background == Some(true));
        let left_the_project = output.contains("Shell cwd was reset");
        Ran { exit_code: exit_code.filter(|_| !in_background), output, left_the_project }
    }

    /// The prompt as the user typed it. Gemini puts other hooks' context in front.
    pub fn typed_prompt(&self) -> &str {
        let prompt = self.prompt.as_deref().unwrap_or_default();
        let after_context = prompt
            .strip_prefix("<hook_context>")
            .and_then(|rest| rest.rsplit_once("</hook_context>"));
        after_context.map_or(prompt, |(_, typed)| typed)
    }
}

/// Gemini's own lines follow the output, and it leaves out an exit code of zero.
fn gemini_exit_code(content: &str) -> Option<i32> {
    let mut trailer = content.lines().rev().skip_while(|line| line.starts_with("</"));
    trailer.next().filter(|line| line.starts_with("Process Group PGID:"))?;
    let line = trailer.find(|line| !line.starts_with("Background PIDs:"))?;
    match line.strip_prefix("Exit Code: ") {
        Some(code) => code.trim().parse().ok(),
        None => (!line.starts_with("Signal:") && !line.starts_with("Error:")).then_some(0),
    }
}
