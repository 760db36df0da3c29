//! Qwen Code. docs/host-facts.md has what was observed of it.

use serde_json::{Value, json};

use super::command_line::CommandLine;
use super::dialect::{ContextGauge, Dialect, LastWindow, Places, Usage};
use super::ending::{Ending, OUTPUT_BYTES, end_of, exited};
use super::launch::{Launch, Platform, Syntax};
use super::layout::{ALWAYS, Layout, Wiring, in_a_group};
use super::payload::Payload;
use super::programs::{
    COMMIT_DETECTOR, CONTEXT_GUARD, SESSION_START_READER, STOP_OFFER, WORK_KEEPER, WORK_RECORDER,
    WRAP_UP_DETECTOR,
};
use super::{generic, questions, transcript};
use crate::model::text::tail;

/// It compacts at this share of the window, or this far short of it if that comes sooner.
const COMPACTS_AT_PERCENT: u64 = 85;
const MARGIN: u64 = 33_000;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Qwen Code",
    command_line: Some(CommandLine::new("qwen", Some("-i"))),
    marks: &["QWEN_CODE"],
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    shell_tools: &["run_shell_command"],
    reports_the_final_folder: false,
    edited,
    ending,
    plan: super::plans::of_qwen,
    questions: ("ask_user_question", questions::of_qwen),
    steers_with_plain_text: false,
    context: Some(ContextGauge {
        usage,
        compacts: |_| true,
        // It may ask, and a note is worth a prompt.
        saves_unasked: |payload, _| payload.permission_mode.as_deref() != Some("plan"),
    }),
    ..generic::DIALECT
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".qwen",
    project_folder: ".qwen",
    folder_variable: Some("QWEN_HOME"),
    home_variable: None,
    settings: "settings.json",
    local_settings: None,
    shared_skills: true,
    takes_allow_rules: false,
    takes_comments: true,
    after_wiring: "Qwen Code uses the hooks from its next session on. Type /handoff there to save a note.",
    wiring: Wiring {
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("UserPromptSubmit", WRAP_UP_DETECTOR, ALWAYS),
            ("UserPromptSubmit", WORK_RECORDER, ALWAYS),
            ("PreToolUse", WORK_KEEPER, "run_shell_command"),
            ("PostToolUse", COMMIT_DETECTOR, "run_shell_command"),
            (
                "PostToolUse",
                WORK_RECORDER,
                "run_shell_command|write_file|edit|notebook_edit|ask_user_question|exit_plan_mode",
            ),
            ("PostToolUseFailure", COMMIT_DETECTOR, "run_shell_command"),
            ("PostToolUseFailure", WORK_RECORDER, "run_shell_command"),
            ("Stop", STOP_OFFER, ALWAYS),
            ("Stop", WORK_RECORDER, ALWAYS),
            ("Stop", CONTEXT_GUARD, ALWAYS),
            ("StopFailure", WORK_RECORDER, ALWAYS),
            ("SessionEnd", WORK_RECORDER, ALWAYS),
            ("PostToolBatch", CONTEXT_GUARD, ALWAYS),
            ("PreCompact", CONTEXT_GUARD, ALWAYS),
            ("SubagentStart", CONTEXT_GUARD, ALWAYS),
        ],
        item,
        preamble: &[],
    },
};

/// On Windows it uses cmd, PowerShell or Git Bash, by where it was started from.
fn item(launch: &Launch) -> Value {
    let line = launch.line(match launch.platform {
        Platform::Unix => Syntax::Sh,
        Platform::Windows => Syntax::Any,
    });
    in_a_group(json!({ "name": launch.hook, "type": "command", "command": line, "timeout": 5 }))
}

fn edited(payload: &Payload) -> Vec<String> {
    match (payload.tool(), &payload.input.file_path) {
        ("write_file" | "edit" | "notebook_edit", Some(path)) => vec![path.clone()],
        _ => Vec::new(),
    }
}

/// The output stands between lines of its own: `Command:` and `Directory:` before it, and
/// `Error:`, `Exit Code:` and `Signal:` after.
fn ending(payload: &Payload) -> Ending {
    let report = match &payload.error {
        Some(error) => tail(error, OUTPUT_BYTES).into(),
        None => end_of(&payload.response()["llmContent"]),
    };
    let Some((before, after)) = report.rsplit_once("\nExit Code: ") else {
        return exited(None, "");
    };
    let code = after.lines().next().and_then(|code| code.parse().ok());
    let before = before.rsplit_once("\nError: ").map_or(before, |(before, _)| before);
    let output = before.split_once("\nOutput: ").map_or(before, |(_, output)| output);
    let mut ending = exited(code, output);
    // It sometimes says this of a command that did print, so it is no proof of silence.
    if output == "(empty)" {
        ending.output.clear();
        ending.lacks_its_end = true;
    }
    ending
}

/// Only a stop's payload has the window. Between stops, the usage is in the transcript.
fn usage(payload: &Payload, _: &Places, last_window: LastWindow) -> Option<Usage> {
    let at_a_stop = payload.context_limit.zip(payload.context_usage);
    let tokens = at_a_stop.map(|(window, share)| (window as f64 * share) as u64).or_else(|| {
        transcript::last(payload, "usageMetadata", |record: Value| {
            record["usageMetadata"]["promptTokenCount"].as_u64()
        })
    })?;
    let compacts_at = payload.context_limit.or_else(last_window).map(|window| {
        let share = window / 100 * COMPACTS_AT_PERCENT;
        if window > MARGIN { share.min(window - MARGIN) } else { share }
    });
    Some(Usage { tokens, compacts_at })
}
