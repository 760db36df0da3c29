//! Codex CLI. docs/hosts.md says which version this was observed in.

use super::ending::end_of;
use super::{Dialect, Ending, Event, Layout, Payload};

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Codex",
    skill: "$handoff",
    reopen: Some("codex resume"),
    marks: &["CODEX_THREAD_ID"],
    session_variable: Some("CODEX_THREAD_ID"),
    attended_variable: None,
    events: &[("UserPromptSubmit", Event::Prompt), ("Stop", Event::Stop)],
    shell_tool: "Bash",
    reports_the_final_folder: false,
    takes_context_at_a_stop: false,
    drops_context_after_clear: false,
    edited,
    ending,
};

pub(super) const LAYOUT: Layout = Layout {
    folder: ".codex",
    folder_variable: Some("CODEX_HOME"),
    home_variable: None,
    settings: "hooks.json",
    local_settings: None,
    shared_skills: true,
    runs_directly: false,
    takes_allow_rules: false,
    after_wiring: "Codex runs a hook only once you trust it: start `codex` and approve them when asked. \
        Until then `codex exec` skips them silently. Type $handoff there to save a note.",
};

fn edited<'p>(payload: &'p Payload) -> Vec<&'p str> {
    let actions = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
    let patch = payload.input().command.as_deref().filter(|_| payload.tool() == "apply_patch");
    let lines = patch.unwrap_or_default().lines();
    lines.filter_map(|line| actions.iter().find_map(|action| line.strip_prefix(action))).collect()
}

/// Its payloads have no exit status.
fn ending(payload: &Payload) -> Ending {
    Ending { output: end_of(&payload.response()), ..Ending::default() }
}
