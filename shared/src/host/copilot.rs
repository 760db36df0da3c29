//! GitHub Copilot CLI. docs/host-facts.md has what was observed of it.

use serde_json::{Value, json};

use super::answer::Answer;
use super::command_line::CommandLine;
use super::dialect::{Borrowing, Dialect, Variables};
use super::ending::{CommandReport, Ending, end_of, exited};
use super::launch::{Launch, Syntax};
use super::layout::{ALWAYS, Layout, Wiring};
use super::payload::Payload;
use super::programs::{
    COMMIT_DETECTOR, SESSION_START_READER, STOP_OFFER, WORK_KEEPER, WORK_RECORDER,
};
use super::{generic, questions};
use crate::model::Host;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Copilot CLI",
    command_line: Some(CommandLine::new("copilot", Some("-i"))),
    marks: &["COPILOT_AGENT_SESSION_ID"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    borrowing: Some(Borrowing { hooks_of: &[Host::Claude], is_calling }),
    shell_tools: &["Bash", "PowerShell", "powershell"],
    is_powershell_on_windows: true,
    print,
    reports_the_final_folder: false,
    hears_one_hook_at_a_prompt: true,
    edited,
    ending,
    awaited_line,
    notified_end,
    plan: super::plans::of_copilot,
    questions: ("AskUserQuestion", questions::of_copilot),
    ..generic::DIALECT
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".copilot",
    project_folder: ".github",
    folder_variable: Some("COPILOT_HOME"),
    home_variable: None,
    settings: "hooks/handoff.json",
    local_settings: None,
    shared_skills: true,
    takes_allow_rules: false,
    takes_comments: false,
    after_wiring: "Copilot CLI uses the hooks from its next session on. Type /handoff there to save a note.",
    wiring: Wiring {
        // Events that are spelled with a capital get payloads much like Claude Code's.
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("UserPromptSubmit", WORK_RECORDER, ALWAYS),
            ("PreToolUse", WORK_KEEPER, "Bash|powershell"),
            ("PostToolUse", COMMIT_DETECTOR, "Bash|powershell"),
            (
                "PostToolUse",
                WORK_RECORDER,
                "Bash|powershell|read_bash|read_powershell|Edit|Write|AskUserQuestion|exit_plan_mode",
            ),
            ("Stop", STOP_OFFER, ALWAYS),
            ("Stop", WORK_RECORDER, ALWAYS),
            ("SessionEnd", WORK_RECORDER, ALWAYS),
        ],
        item,
        preamble: &[("version", 1)],
    },
};

fn item(launch: &Launch) -> Value {
    let mut entry = json!({ "type": "command", "bash": launch.line(Syntax::Sh) });
    if launch.may_run_on_windows() {
        entry["powershell"] = launch.line(Syntax::PowerShell).into();
    }
    entry["timeoutSec"] = 5.into();
    entry
}

/// A Claude Code that Copilot started has the variable too, but sends no time.
fn is_calling(payload: &Payload, variable: Variables) -> bool {
    payload.timestamp.is_some() && variable("COPILOT_CLI").is_some()
}

/// It shows the user nothing of a reply, but does show a line of progress that comes before it.
fn print(answer: Answer) -> Option<String> {
    let mut lines = Vec::new();
    if let Some(line) = answer.to_user {
        lines.push(json!({ "type": "progress", "message": line }).to_string());
    }
    if let Some(text) = answer.to_agent {
        lines.push(json!({ "additionalContext": text }).to_string());
    }
    Some(lines.join("\n"))
}

fn edited(payload: &Payload) -> Vec<String> {
    match (payload.tool(), &payload.input.path) {
        ("Edit" | "Write", Some(path)) => vec![path.clone()],
        // With some models it edits by patch, and the patch is the whole input.
        ("Edit" | "apply_patch", None) => super::patch::files_in_input(payload),
        _ => Vec::new(),
    }
}

/// The last line of a finished command's result is `<shellId: 0 completed with exit code 3>`.
fn ending(payload: &Payload) -> Ending {
    let result = &payload.response()["text_result_for_llm"];
    let text = end_of(result);
    let (output, last_line) = text.rsplit_once('\n').unwrap_or(("", &text));
    let status = last_line.strip_prefix("<shellId: ").and_then(|line| line.strip_suffix('>'));
    let code = status.and_then(|status| status.rsplit_once("exit code ")?.1.parse().ok());
    let mut ending = exited(code, output);
    ending.lacks_its_end |= output.starts_with("Output too large to read at once");
    let running = last_line.strip_prefix("<command with shellId: ").and_then(|it| {
        it.split_once(" is still running").or(it.split_once(" moved to background"))
    });
    ending.still_running_as = running.map(|(name, _)| name.into());
    ending
}

fn awaited_line(payload: &Payload) -> Option<String> {
    if !matches!(payload.tool(), "read_bash" | "read_powershell") {
        return None;
    }
    payload.whole_input()["shellId"].as_str().map(Into::into)
}

/// It sends `Shell command "tests" (shellId: 0) has exited with exit code 2.` as a prompt.
fn notified_end(prompt: &str) -> Option<CommandReport> {
    let notice = prompt.strip_prefix("<system_notification>")?.trim_start().lines().next()?;
    let (name, outcome) = notice.rsplit_once("(shellId: ")?.1.split_once(") has ")?;
    let code = match outcome.trim_end_matches('.') {
        "completed successfully" => 0,
        outcome => outcome.strip_prefix("exited with exit code ")?.parse().ok()?,
    };
    Some(CommandReport { name: name.into(), ending: exited(Some(code), "") })
}
