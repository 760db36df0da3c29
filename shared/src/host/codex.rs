//! Codex CLI. docs/host-facts.md has what was observed of it.

use serde_json::{Value, json};

use super::command_line::CommandLine;
use super::dialect::{ContextGauge, Dialect, LastWindow, Moment, Places, Usage};
use super::ending::{Ending, end_of, exited};
use super::launch::{Launch, Syntax};
use super::layout::{ALWAYS, Layout, Wiring, in_a_group};
use super::payload::Payload;
use super::programs::{
    COMMIT_DETECTOR, CONTEXT_GUARD, SESSION_START_READER, STOP_OFFER, WORK_KEEPER, WORK_RECORDER,
    WRAP_UP_DETECTOR,
};
use super::{questions, transcript};

/// It compacts at about this share of the model's window.
const COMPACTS_AT_PERCENT: u64 = 95;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Codex",
    skill: "$handoff",
    command_line: Some(CommandLine { resume: "resume", ..CommandLine::new("codex", None) }),
    marks: &["CODEX_THREAD_ID"],
    session_variable: Some("CODEX_THREAD_ID"),
    events: &[
        ("UserPromptSubmit", Moment::Prompt),
        ("Stop", Moment::Stop),
        ("Interrupt", Moment::Interrupt),
        ("SessionEnd", Moment::End),
        ("SubagentStart", Moment::SubagentStart),
    ],
    shell_tools: &["Bash"],
    is_powershell_on_windows: true,
    reports_the_final_folder: false,
    steers_with_plain_text: false,
    edited,
    ending,
    plan: |_| None,
    has_side_chats: true,
    questions: ("request_user_input", questions::of_codex),
    usage_limits: &[],
    context: Some(ContextGauge {
        usage,
        compacts: |_| true,
        // Its usual sandbox lets the agent write in the project. It does not tell hooks of Plan mode.
        saves_unasked: |_, _| true,
    }),
    ..super::generic::DIALECT
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".codex",
    project_folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    home_variable: None,
    settings: "hooks.json",
    local_settings: None,
    shared_skills: true,
    takes_allow_rules: false,
    takes_comments: false,
    after_wiring: "Codex runs a hook only once you trust it: start `codex` and approve them when asked. \
        Until then `codex exec` skips them silently. Type $handoff there to save a note.",
    wiring: Wiring {
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("UserPromptSubmit", WRAP_UP_DETECTOR, ALWAYS),
            ("UserPromptSubmit", WORK_RECORDER, ALWAYS),
            ("PreToolUse", WORK_KEEPER, "Bash"),
            ("PostToolUse", COMMIT_DETECTOR, "Bash"),
            ("PostToolUse", WORK_RECORDER, "Bash|apply_patch|request_user_input"),
            ("PostToolUse", CONTEXT_GUARD, ALWAYS),
            ("Stop", STOP_OFFER, ALWAYS),
            ("Stop", WORK_RECORDER, ALWAYS),
            ("Interrupt", WORK_RECORDER, ALWAYS),
            ("SessionEnd", WORK_RECORDER, ALWAYS),
            ("SubagentStart", CONTEXT_GUARD, ALWAYS),
        ],
        item,
        preamble: &[],
    },
};

/// On Windows it runs a hook in the user's shell, and failing that in cmd.
fn item(launch: &Launch) -> Value {
    // It warns at every start of a longer wait for those.
    let timeout = if matches!(launch.event, "SessionEnd" | "Interrupt") { 3 } else { 5 };
    let mut entry =
        json!({ "type": "command", "command": launch.line(Syntax::Sh), "timeout": timeout });
    if launch.may_run_on_windows() {
        entry["commandWindows"] = launch.line(Syntax::Any).into();
    }
    in_a_group(entry)
}

fn edited(payload: &Payload) -> Vec<String> {
    if payload.tool() == "apply_patch" { super::patch::files_in_input(payload) } else { Vec::new() }
}

/// Its payloads have no exit status, but its transcript has it by the time that the hook runs.
fn ending(payload: &Payload) -> Ending {
    let output = end_of(&payload.response());
    let code = payload.tool_use_id.as_ref().and_then(|id| {
        transcript::last(payload, id, |record: Value| {
            let command = &record["payload"]["item"];
            command["exit_code"].as_i64().filter(|_| command["id"] == **id)?.try_into().ok()
        })
    });
    match code {
        Some(code) => exited(Some(code), &output),
        None => Ending { output, ..Ending::default() },
    }
}

fn usage(payload: &Payload, _: &Places, _: LastWindow) -> Option<Usage> {
    transcript::last(payload, "token_count", |record: Value| {
        let info = &record["payload"]["info"];
        let tokens = info["last_token_usage"]["total_tokens"].as_u64()?;
        let compacts_at = info["model_context_window"].as_u64()? / 100 * COMPACTS_AT_PERCENT;
        (compacts_at > 0).then_some(Usage { tokens, compacts_at: Some(compacts_at) })
    })
}
