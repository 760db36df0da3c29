//! Cursor, which runs Claude Code's hooks. This is built from its documentation, and has not been run.

use serde_json::{Value, json};

use super::answer::Answer;
use super::dialect::{Borrowing, Dialect, Moment};
use super::ending::{Ending, end_of, exited};
use super::generic;
use super::payload::Payload;
use crate::model::Host;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "Cursor",
    marks: &["CURSOR_AGENT"],
    borrowing: Some(Borrowing {
        hooks_of: &[Host::Claude],
        is_calling: |payload, _| payload.workspace_roots.is_some(),
    }),
    events: &[
        ("beforeSubmitPrompt", Moment::Prompt),
        ("stop", Moment::Stop),
        ("sessionEnd", Moment::End),
        // It takes nothing from a hook at these two.
        ("preCompact", Moment::Unanswerable),
        ("subagentStart", Moment::Unanswerable),
    ],
    shell_tools: &["Shell"],
    is_powershell_on_windows: true,
    print,
    reports_the_final_folder: false,
    edited,
    ending,
    ..generic::DIALECT
};

/// It has no line for the user, and takes context at only two events.
fn print(answer: Answer) -> Option<String> {
    if !matches!(answer.event, "sessionStart" | "postToolUse") {
        return None;
    }
    Some(json!({ "additional_context": answer.to_agent? }).to_string())
}

fn edited(payload: &Payload) -> Vec<String> {
    let path = payload.input.file_path.as_ref().or(payload.input.path.as_ref());
    match (payload.tool(), path) {
        ("Write" | "Delete", Some(path)) if payload.error_message.is_none() => vec![path.clone()],
        _ => Vec::new(),
    }
}

/// A tool's result is JSON inside a string.
fn ending(payload: &Payload) -> Ending {
    let Some(Ok(result)) = payload.response().as_str().map(str::parse::<Value>) else {
        return exited(None, "");
    };
    let code = result["exitCode"].as_i64().and_then(|code| code.try_into().ok());
    let mut ending = exited(code, &end_of(result.get("output").unwrap_or(&result["stdout"])));
    // What it does with stderr is not documented, so a quiet run is no proof of a clean one.
    ending.lacks_its_end = true;
    ending
}
