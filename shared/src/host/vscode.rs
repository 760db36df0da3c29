//! VS Code's agent, which runs Claude Code's hooks and Copilot's, after every tool. This is built
//! from its documentation, and has not been run.

use std::collections::BTreeSet;

use super::dialect::{Borrowing, Dialect, Moment, Variables};
use super::ending::{Ending, end_of, exited};
use super::generic;
use super::payload::Payload;
use crate::model::Host;

pub(super) const DIALECT: Dialect = Dialect {
    product_name: "VS Code",
    borrowing: Some(Borrowing { hooks_of: &[Host::Claude, Host::Copilot], is_calling }),
    events: &[
        ("UserPromptSubmit", Moment::Prompt),
        ("Stop", Moment::Stop),
        ("PreCompact", Moment::Unanswerable),
        ("SubagentStart", Moment::SubagentStart),
    ],
    shell_tools: &["run_in_terminal", "runTerminalCommand"],
    is_powershell_on_windows: true,
    reports_the_final_folder: false,
    edited,
    ending,
    ..generic::DIALECT
};

/// Its documentation has `sessionId`. Some versions send `session_id`, and then the place of the
/// transcript tells.
fn is_calling(payload: &Payload, _: Variables) -> bool {
    payload.session_id_in_camel_case.is_some()
        || payload.transcript_path.as_ref().is_some_and(|path| {
            path.iter().any(|folder| folder.eq_ignore_ascii_case("github.copilot-chat"))
        })
}

fn edited(payload: &Payload) -> Vec<String> {
    match payload.tool() {
        "create_file"
        | "replace_string_in_file"
        | "insert_edit_into_file"
        | "edit_notebook_file" => Vec::from_iter(payload.input.file_path.clone()),
        "multi_replace_string_in_file" => {
            let input = payload.whole_input();
            let replacements = input["replacements"].as_array().into_iter().flatten();
            let files: BTreeSet<_> =
                replacements.filter_map(|it| it["filePath"].as_str()).collect();
            files.into_iter().map(Into::into).collect()
        }
        "editFiles" => payload.input.files.clone(),
        "apply_patch" => super::patch::files_in_input(payload),
        _ => Vec::new(),
    }
}

/// It adds a last line with the status only to some results, so one without it proves nothing.
fn ending(payload: &Payload) -> Ending {
    let text = end_of(&payload.response());
    match text.trim_end().rsplit_once("Command exited with code ") {
        Some((output, code)) if code.parse::<i32>().is_ok() => exited(code.parse().ok(), output),
        _ => exited(None, &text),
    }
}
