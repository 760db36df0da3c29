//! What the hosts send. docs/hosts.md says which versions this was observed in.

use std::path::{Path, PathBuf};

use chrono::TimeDelta;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::disk;
use crate::model::Host;
use crate::model::text::tail;
use crate::session::checks::Ending;

/// A runner sums up at the end of its output.
const OUTPUT_BYTES: usize = 256 << 10;
/// Claude Code gives hooks no more of a command's output than this.
const CLAUDE_OUTPUT_CHARS: usize = 30_000;
const CWD_RESET: &str = "Shell cwd was reset";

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
    duration_ms: Option<f64>,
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
    pub ending: Ending,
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

    /// Whether the agent has just finished its turn.
    pub fn is_a_stop(&self) -> bool {
        matches!(self.hook_event_name.as_deref(), Some("Stop" | "AfterAgent"))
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
        let mut ending = match (host, &self.error) {
            // Codex reports no exit status at all.
            (Host::Codex, _) => Ending { output: end_of(&response), ..Ending::default() },
            (Host::Gemini, _) => gemini_ending(&end_of(&response["llmContent"])),
            (_, Some(error)) => {
                let (first, output) = error.split_once('\n').unwrap_or((error, ""));
                let code =
                    first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
                let mut ending = exited(code.filter(|_| self.is_interrupt != Some(true)), output);
                ending.lacks_its_end |= is_cut(error);
                ending
            }
            (_, None) => claude_ending(&response),
        };
        if self.tool_input.as_ref().is_some_and(|input| input.run_in_background == Some(true)) {
            ending = exited(None, "");
        }
        let said = [response["stderr"].as_str(), self.error.as_deref()];
        let left_the_project = said.iter().flatten().any(|text| text.contains(CWD_RESET));
        Ran { ending, left_the_project }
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

fn end_of(text: &Value) -> String {
    tail(text.as_str().unwrap_or_default(), OUTPUT_BYTES).into()
}

fn exited(code: Option<i32>, output: &str) -> Ending {
    // From 124 up, the status is a timeout's, a signal's, or the shell's "no such command".
    let code = code.filter(|code| (0..124).contains(code) || *code == 255);
    Ending {
        succeeded: code.map(|code| code == 0),
        output: tail(output, OUTPUT_BYTES).into(),
        lacks_its_end: code.is_none(),
        is_out_of_order: false,
    }
}

fn is_cut(output: &str) -> bool {
    output.contains(" truncated] ...") || output.encode_utf16().count() >= CLAUDE_OUTPUT_CHARS
}

fn claude_ending(response: &Value) -> Ending {
    let has_finished = response.is_object()
        && response["interrupted"] != true
        && response["backgroundTaskId"].is_null();
    let stdout = response["stdout"].as_str().unwrap_or_default();
    let mut ending = exited(has_finished.then_some(0), stdout);
    // Claude Code passes off some failing statuses as success, and then says so.
    if !response["returnCodeInterpretation"].is_null() {
        ending.succeeded = None;
    }
    match response["persistedOutputPath"].as_str().map(Path::new) {
        Some(file) => match disk::read_end(file, OUTPUT_BYTES as u64) {
            Ok((_, end)) => ending.output = String::from_utf8_lossy(&end).into(),
            Err(_) => ending.lacks_its_end = true,
        },
        None => ending.lacks_its_end |= is_cut(stdout),
    }
    let stderr = end_of(&response["stderr"]);
    let stderr = stderr.split(CWD_RESET).next().unwrap_or(&stderr).trim();
    if !stderr.is_empty() {
        ending.is_out_of_order = true;
        ending.output = format!("{}\n{stderr}", ending.output);
    }
    ending
}

fn gemini_ending(content: &str) -> Ending {
    let ours = [
        "<untrusted_context>",
        "</untrusted_context>",
        "Process Group PGID:",
        "Exit Code:",
        "(empty)",
    ];
    let text = content.replacen("Output: ", "", 1);
    let lines: Vec<_> =
        text.lines().filter(|line| !ours.iter().any(|start| line.starts_with(start))).collect();
    exited(gemini_exit_code(content), &lines.join("\n"))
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
