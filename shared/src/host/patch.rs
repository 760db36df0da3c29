//! The `apply_patch` format, in which OpenAI's models edit files whichever host runs them.

use serde_json::Value;

use super::payload::Payload;

const ACTIONS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The files that the patch in a tool's input names. Each host puts it in a place of its own.
pub(super) fn files_in_input(payload: &Payload) -> Vec<String> {
    let input = payload.whole_input();
    let mut files = Vec::new();
    for patch in [&input, &input["command"], &input["input"]].into_iter().filter_map(Value::as_str)
    {
        for line in patch.lines() {
            files.extend(
                ACTIONS.iter().find_map(|action| line.strip_prefix(action)).map(Into::into),
            );
        }
    }
    files
}
