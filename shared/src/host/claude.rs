//! Claude Code. docs/host-facts.md has what was observed of it.

mod context;

use std::path::Path;

use serde_json::{Value, json};

use self::context::{
    FOLDER, FOLDER_VARIABLE, LOCAL_SETTINGS, SETTINGS, SHELL_TOOLS, compacts, saves_unasked, usage,
};
use super::command_line::CommandLine;
use super::dialect::{ContextGauge, Dialect, Moment};
use super::ending::{Ending, OUTPUT_BYTES, end_of, exited};
use super::launch::{Launch, Syntax};
use super::layout::{ALWAYS, Layout, Wiring, in_a_group};
use super::payload::Payload;
use super::programs::{
    COMMIT_DETECTOR, CONTEXT_GUARD, SESSION_START_READER, STOP_OFFER, WORK_KEEPER, WORK_RECORDER,
    WRAP_UP_DETECTOR,
};
use super::{answer, questions};
use crate::disk;

/// It gives hooks no more of a command's output than this.
const OUTPUT_CHARS: usize = 30_000;
const CWD_RESET: &str = "Shell cwd was reset";

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Claude Code",
    skill: "/handoff",
    command_line: Some(CommandLine::new("claude", None)),
    marks: &["CLAUDE_CODE_SESSION_ID", "CLAUDECODE"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    attended_variable: Some("CLAUDE_CODE_SESSION_ATTENDED"),
    borrowing: None,
    events: &[
        ("UserPromptSubmit", Moment::Prompt),
        ("PreToolUse", Moment::BeforeTool),
        ("Stop", Moment::Stop),
        ("Interrupt", Moment::Interrupt),
        ("StopFailure", Moment::Failure),
        ("SessionEnd", Moment::End),
        ("PreCompact", Moment::BeforeCompaction),
        ("SubagentStart", Moment::SubagentStart),
    ],
    shell_tools: SHELL_TOOLS,
    is_powershell_on_windows: false,
    print: answer::usual,
    reports_the_final_folder: true,
    takes_context_at_a_stop: true,
    hears_one_hook_at_a_prompt: false,
    steers_with_plain_text: true,
    drops_context_after_clear: false,
    has_side_chats: false,
    edited,
    ending,
    awaited_line: |_| None,
    notified_end: |_| None,
    plan: super::plans::of_claude,
    questions: ("AskUserQuestion", questions::of_claude),
    plugin_variable: Some("CLAUDE_PLUGIN_ROOT"),
    usage_limits: &["rate_limit", "billing_error"],
    context: Some(ContextGauge { usage, compacts, saves_unasked }),
};

pub(super) const LAYOUT: Layout = Layout {
    folder: FOLDER,
    project_folder: FOLDER,
    folder_variable: Some(FOLDER_VARIABLE),
    home_variable: None,
    settings: SETTINGS,
    local_settings: Some(LOCAL_SETTINGS),
    shared_skills: false,
    takes_allow_rules: true,
    takes_comments: false,
    after_wiring: "Claude Code uses the hooks from its next session on. Type /handoff there to save a note.",
    wiring: Wiring {
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("UserPromptSubmit", WRAP_UP_DETECTOR, ALWAYS),
            ("UserPromptSubmit", WORK_RECORDER, ALWAYS),
            ("PreToolUse", WORK_KEEPER, "Bash|PowerShell|ExitWorktree"),
            ("PreToolUse", WORK_RECORDER, "ExitPlanMode"),
            ("PostToolUse", COMMIT_DETECTOR, "Bash|PowerShell"),
            (
                "PostToolUse",
                WORK_RECORDER,
                "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit|ExitPlanMode|AskUserQuestion|ExitWorktree|mcp__.*",
            ),
            ("PostToolUseFailure", COMMIT_DETECTOR, "Bash|PowerShell"),
            (
                "PostToolUseFailure",
                WORK_RECORDER,
                "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit",
            ),
            ("Stop", STOP_OFFER, ALWAYS),
            ("Stop", WORK_RECORDER, ALWAYS),
            ("StopFailure", WORK_RECORDER, ALWAYS),
            ("Interrupt", WORK_RECORDER, ALWAYS),
            ("SessionEnd", WORK_RECORDER, ALWAYS),
            ("PostToolBatch", CONTEXT_GUARD, ALWAYS),
            ("PreCompact", CONTEXT_GUARD, ALWAYS),
            ("SubagentStart", CONTEXT_GUARD, ALWAYS),
        ],
        item,
        preamble: &[],
    },
};

/// With `args` it starts no shell. A team's settings need one, to forgive a missing program, and
/// so does a hook whose failure could stop a command. On Windows that is Git Bash if it is installed, and otherwise PowerShell.
fn item(launch: &Launch) -> Value {
    if !launch.is_shared() && !launch.could_stop_a_command() {
        let arguments = ["--host", launch.host.as_str()];
        return in_a_group(
            json!({ "type": "command", "command": launch.program(), "timeout": 5, "args": arguments }),
        );
    }
    let shell = if launch.may_run_on_windows() { Syntax::ShOrPowerShell } else { Syntax::Sh };
    in_a_group(json!({ "type": "command", "command": launch.line(shell), "timeout": 5 }))
}

fn edited(payload: &Payload) -> Vec<String> {
    match (payload.tool(), &payload.input.file_path) {
        ("Edit" | "Write" | "MultiEdit" | "NotebookEdit", Some(path)) => vec![path.clone()],
        _ => Vec::new(),
    }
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
    let mut ending = exited(if was_interrupted { None } else { code }, output);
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
            Ok((_, end)) => ending.output = end,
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
