//! Claude Code. docs/hosts.md says which version this was observed in.

use std::path::Path;

use serde_json::Value;

use super::ending::{OUTPUT_BYTES, end_of, exited};
use super::{Dialect, Ending, Event, Layout, Payload};
use crate::disk;

/// It gives hooks no more of a command's output than this.
const OUTPUT_CHARS: usize = 30_000;
const CWD_RESET: &str = "Shell cwd was reset";

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Claude Code",
    skill: "/handoff",
    reopen: Some("claude --resume"),
    marks: &["CLAUDE_CODE_SESSION_ID", "CLAUDECODE"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    attended_variable: Some("CLAUDE_CODE_SESSION_ATTENDED"),
    events: &[("UserPromptSubmit", Event::Prompt), ("Stop", Event::Stop)],
    shell_tool: "Bash",
    reports_the_final_folder: true,
    takes_context_at_a_stop: true,
    drops_context_after_clear: false,
    edited,
    ending,
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    home_variable: None,
    settings: "settings.json",
    local_settings: Some("settings.local.json"),
    shared_skills: false,
    runs_directly: true,
    takes_allow_rules: true,
    after_wiring: "Claude Code uses the hooks from its next session on. Type /handoff there to save a note.",
};

fn edited<'p>(payload: &'p Payload) -> Vec<&'p str> {
    let is_an_edit = matches!(payload.tool(), "Edit" | "Write" | "MultiEdit" | "NotebookEdit");
    Vec::from_iter(payload.input().file_path.as_deref().filter(|_| is_an_edit))
}

fn ending(payload: &Payload) -> Ending {
    let response = payload.response();
    let mut ending = match &payload.error {
        Some(error) => failure(error, payload.is_interrupt == Some(true)),
        None => success(&response),
    };
    let said = [response["stderr"].as_str(), payload.error.as_deref()];
    ending.left_the_project = said.iter().flatten().any(|text| text.contains(CWD_RESET));
    ending
}

fn failure(error: &str, was_interrupted: bool) -> Ending {
    let (first, output) = error.split_once('\n').unwrap_or((error, ""));
    let code = first.strip_prefix("Exit code ").and_then(|code| code.trim().parse().ok());
    let mut ending = exited(code.filter(|_| !was_interrupted), output);
    ending.lacks_its_end |= is_cut(error);
    ending
}

fn success(response: &Value) -> Ending {
    let has_finished = response.is_object()
        && response["interrupted"] != true
        && response["backgroundTaskId"].is_null();
    let stdout = response["stdout"].as_str().unwrap_or_default();
    let mut ending = exited(has_finished.then_some(0), stdout);
    // It passes off some failing statuses as success, and then says so.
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

fn is_cut(output: &str) -> bool {
    output.contains(" truncated] ...") || output.encode_utf16().count() >= OUTPUT_CHARS
}
