//! Claude Code. docs/hosts.md says which version this was observed in.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::ending::{OUTPUT_BYTES, end_of, exited};
use super::launch::{Launch, Syntax};
use super::wiring::{
    ALWAYS, COMMIT_DETECTOR, CONTEXT_GUARD, SESSION_START_READER, STOP_OFFER, WORK_KEEPER,
    WORK_RECORDER, WRAP_UP_DETECTOR, Wiring, in_a_group,
};
use super::{
    Context, Dialect, Ending, Event, Layout, Payload, Places, Usage, answer, questions, transcript,
};
use crate::disk;

/// It gives hooks no more of a command's output than this.
const OUTPUT_CHARS: usize = 30_000;
const CWD_RESET: &str = "Shell cwd was reset";
/// Unless another is set, it compacts within this window, however large the model's is.
const DEFAULT_WINDOW: u64 = 400_000;
/// It compacts this far short of the window.
const MARGIN: u64 = 33_000;
/// A percentage override is of the window less this.
const RESERVED_FOR_OUTPUT: u64 = 20_000;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Claude Code",
    skill: "/handoff",
    reopen: Some("claude --resume"),
    marks: &["CLAUDE_CODE_SESSION_ID", "CLAUDECODE"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    attended_variable: Some("CLAUDE_CODE_SESSION_ATTENDED"),
    borrowing: None,
    events: &[
        ("UserPromptSubmit", Event::Prompt),
        ("Stop", Event::Stop),
        ("StopFailure", Event::Failure),
        ("SessionEnd", Event::End),
        ("PreCompact", Event::BeforeCompaction),
        ("SubagentStart", Event::SubagentStart),
    ],
    shell_tools: &["Bash", "PowerShell"],
    is_powershell_on_windows: false,
    print: answer::usual,
    reports_the_final_folder: true,
    takes_context_at_a_stop: true,
    drops_context_after_clear: false,
    edited,
    ending,
    approved_plan,
    answers: questions::of_claude,
    plugin_variable: Some("CLAUDE_PLUGIN_ROOT"),
    usage_limits: &["rate_limit", "billing_error"],
    context: Some(Context { usage, saves_unasked }),
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".claude",
    project_folder: ".claude",
    folder_variable: Some("CLAUDE_CONFIG_DIR"),
    home_variable: None,
    settings: "settings.json",
    local_settings: Some("settings.local.json"),
    shared_skills: false,
    runs_directly: true,
    takes_allow_rules: true,
    after_wiring: "Claude Code uses the hooks from its next session on. Type /handoff there to save a note.",
    wiring: Wiring {
        hooks: &[
            ("SessionStart", SESSION_START_READER, ALWAYS),
            ("UserPromptSubmit", WRAP_UP_DETECTOR, ALWAYS),
            ("UserPromptSubmit", WORK_RECORDER, ALWAYS),
            ("PreToolUse", WORK_KEEPER, "Bash|PowerShell"),
            ("PostToolUse", COMMIT_DETECTOR, "Bash|PowerShell"),
            (
                "PostToolUse",
                WORK_RECORDER,
                "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit|ExitPlanMode|AskUserQuestion",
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

fn approved_plan(payload: &Payload) -> Option<String> {
    if payload.tool() != "ExitPlanMode" {
        return None;
    }
    payload.response()["filePath"].as_str().map(Into::into)
}

fn usage(payload: &Payload, places: &Places) -> Option<Usage> {
    #[derive(Deserialize)]
    struct Window {
        context_window_size: u64,
    }
    let window: Window = serde_json::from_str(payload.context_window?.get()).ok()?;
    let tokens = tokens_in_use(payload)?;
    Some(Usage { tokens, compacts_at: compaction_point(window.context_window_size, places)? })
}

fn tokens_in_use(payload: &Payload) -> Option<u64> {
    #[derive(Deserialize)]
    struct Record {
        #[serde(default, rename = "isSidechain")]
        is_a_subagents: bool,
        message: Message,
    }
    #[derive(Deserialize)]
    struct Message {
        usage: Tokens,
    }
    #[derive(Deserialize)]
    struct Tokens {
        input_tokens: u32,
        cache_creation_input_tokens: Option<u32>,
        cache_read_input_tokens: Option<u32>,
    }
    transcript::last(payload, "\"usage\"", |record: Record| {
        let used = record.message.usage;
        let parts = [
            Some(used.input_tokens),
            used.cache_creation_input_tokens,
            used.cache_read_input_tokens,
        ];
        let tokens = parts.into_iter().flatten().map(u64::from).sum();
        // The records that it makes up itself have a usage of zero.
        (tokens > 0 && !record.is_a_subagents).then_some(tokens)
    })
}

fn compaction_point(models_window: u64, places: &Places) -> Option<u64> {
    let configured = positive_number(places, "CLAUDE_CODE_AUTO_COMPACT_WINDOW").or_else(|| {
        settings_with("autoCompactWindow", places).find_map(|it| it["autoCompactWindow"].as_u64())
    });
    let point = models_window.min(configured.unwrap_or(DEFAULT_WINDOW)).checked_sub(MARGIN)?;
    let usable = models_window.min(configured.unwrap_or(models_window)) - RESERVED_FOR_OUTPUT;
    match positive_number(places, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") {
        Some(percent) => Some(point.min(usable / 100 * percent.min(100))),
        None => Some(point),
    }
}

fn positive_number(places: &Places, variable: &str) -> Option<u64> {
    (places.variable)(variable)?.trim().parse().ok().filter(|number| *number > 0)
}

/// Its settings files that mention `word`, the one that counts most first. It ignores one that does
/// not parse, and so do we.
fn settings_with(word: &str, places: &Places) -> impl Iterator<Item = Value> {
    let project =
        (places.variable)("CLAUDE_PROJECT_DIR").map_or(places.project.into(), PathBuf::from);
    let project = project.join(LAYOUT.folder);
    let user = LAYOUT.folder_variable.and_then(places.variable).map(PathBuf::from);
    let user = user.or(places.home.map(|home| home.join(LAYOUT.folder)));
    let files = [
        LAYOUT.local_settings.map(|name| project.join(name)),
        Some(project.join(LAYOUT.settings)),
        user.map(|folder| folder.join(LAYOUT.settings)),
    ];
    let texts = files.into_iter().flatten().filter_map(|path| disk::read(&path).ok()?);
    texts
        .filter(move |text| text.contains(word))
        .filter_map(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok())
}

fn saves_unasked(payload: &Payload, places: &Places) -> bool {
    match payload.permission_mode.as_deref() {
        Some("plan") => return false,
        Some("bypassPermissions" | "auto") => return true,
        _ => {}
    }
    let settings: Vec<_> = settings_with("allow", places).collect();
    let rules = settings.iter().filter_map(|it| it["permissions"]["allow"].as_array()).flatten();
    let rules: Vec<_> = rules.filter_map(Value::as_str).collect();
    // A save takes the skill, a draft's file, and two commands.
    has_any(&rules, &["Skill(handoff)", "Skill(handoff:handoff)", "Skill"])
        && has_any(&rules, &["Edit(//**/.handoffs/drafts/**)", "Edit"])
        && DIALECT.shell_tools.iter().any(|tool| allows_a_save(&rules, tool))
}

fn allows_a_save(rules: &[&str], tool: &str) -> bool {
    ["draft", "save"].iter().all(|command| {
        let only_that = format!("{tool}(handoff {command} *)");
        has_any(
            rules,
            &[&only_that, &format!("{tool}(handoff *)"), &format!("{tool}(handoff:*)"), tool],
        )
    })
}

fn has_any(rules: &[&str], wanted: &[&str]) -> bool {
    wanted.iter().any(|rule| rules.contains(rule))
}
