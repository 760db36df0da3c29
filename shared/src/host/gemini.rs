//! Gemini CLI. docs/host-facts.md has what was observed of it.

use serde_json::{Value, json};

use super::command_line::CommandLine;
use super::dialect::{ContextGauge, Dialect, LastWindow, Moment, Places, Usage};
use super::ending::{Ending, end_of, exited};
use super::launch::{Launch, Platform, Syntax};
use super::layout::{ALWAYS, Layout, Wiring, in_a_group};
use super::payload::Payload;
use super::programs::{
    COMMIT_DETECTOR, CONTEXT_GUARD, SESSION_START_READER, STOP_OFFER, WORK_KEEPER, WORK_RECORDER,
    WRAP_UP_DETECTOR,
};
use super::{questions, transcript};

/// Half the window of its Gemini models.
const COMPACTS_AT: u64 = 1_048_576 / 2;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Gemini CLI",
    command_line: Some(CommandLine {
        resumes_with_a_prompt: false,
        ..CommandLine::new("gemini", Some("-i"))
    }),
    marks: &["GEMINI_CLI"],
    events: &[
        ("BeforeAgent", Moment::Prompt),
        ("AfterAgent", Moment::Stop),
        ("SessionEnd", Moment::End),
    ],
    shell_tools: &["run_shell_command"],
    is_powershell_on_windows: true,
    reports_the_final_folder: false,
    steers_with_plain_text: false,
    drops_context_after_clear: true,
    edited,
    ending,
    plan: super::plans::of_gemini,
    questions: ("ask_user", questions::of_gemini),
    usage_limits: &[],
    context: Some(ContextGauge {
        usage,
        compacts: |_| true,
        // It does not tell hooks whether it would ask, and a note is worth a prompt.
        saves_unasked: |_, _| true,
    }),
    ..super::generic::DIALECT
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".gemini",
    project_folder: ".gemini",
    folder_variable: None,
    home_variable: Some("GEMINI_CLI_HOME"),
    settings: "settings.json",
    local_settings: None,
    shared_skills: true,
    takes_allow_rules: false,
    takes_comments: true,
    after_wiring: "Gemini CLI runs hooks only in folders that you trust: start `gemini` in the project \
        and trust it when asked. Type /handoff there to save a note.",
    wiring: Wiring {
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("BeforeAgent", SESSION_START_READER, ALWAYS),
            ("BeforeAgent", WRAP_UP_DETECTOR, ALWAYS),
            ("BeforeAgent", WORK_RECORDER, ALWAYS),
            ("BeforeTool", WORK_KEEPER, "run_shell_command"),
            ("AfterTool", COMMIT_DETECTOR, "run_shell_command"),
            (
                "AfterTool",
                WORK_RECORDER,
                "run_shell_command|write_file|replace|ask_user|exit_plan_mode",
            ),
            ("AfterTool", CONTEXT_GUARD, ALWAYS),
            ("AfterAgent", STOP_OFFER, ALWAYS),
            ("AfterAgent", WORK_RECORDER, ALWAYS),
            ("SessionEnd", WORK_RECORDER, ALWAYS),
        ],
        item,
        preamble: &[],
    },
};

/// Whatever a hook writes to stderr replaces the tool's result, and one that cannot run stops the prompt.
fn item(launch: &Launch) -> Value {
    let line = launch.line(match launch.platform {
        Platform::Unix => Syntax::ShNeverFailing,
        Platform::Windows => Syntax::PowerShell,
    });
    in_a_group(json!({ "name": launch.hook, "type": "command", "command": line, "timeout": 5000 }))
}

fn edited(payload: &Payload) -> Vec<String> {
    match (payload.tool(), &payload.input.file_path) {
        ("write_file" | "replace", Some(path)) if payload.response()["error"].is_null() => {
            vec![path.clone()]
        }
        _ => Vec::new(),
    }
}

fn ending(payload: &Payload) -> Ending {
    let content = end_of(&payload.response()["llmContent"]);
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
    exited(exit_code(&content), &lines.join("\n"))
}

/// Gemini's own lines follow the output, and it leaves out an exit code of zero.
fn exit_code(content: &str) -> Option<i32> {
    let mut trailer = content.lines().rev().skip_while(|line| line.starts_with("</"));
    trailer.next().filter(|line| line.starts_with("Process Group PGID:"))?;
    let line = trailer.find(|line| !line.starts_with("Background PIDs:"))?;
    match line.strip_prefix("Exit Code: ") {
        Some(code) => code.trim().parse().ok(),
        None => (!line.starts_with("Signal:") && !line.starts_with("Error:")).then_some(0),
    }
}

fn usage(payload: &Payload, _: &Places, _: LastWindow) -> Option<Usage> {
    transcript::last(payload, "\"tokens\"", |record: Value| {
        let tokens = record["tokens"]["input"].as_u64()?;
        (tokens > 0).then_some(Usage { tokens, compacts_at: Some(COMPACTS_AT) })
    })
}
