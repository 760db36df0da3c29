//! Asks `session-start-reader` for what needs the notes. A hook that runs on every tool call and
//! linked the stores itself would spend a fifth of its idle time loading them.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Call, Reply};
use crate::host::Start;
use crate::model::{Error, Result};
use crate::process;

const PATIENCE: Duration = Duration::from_millis(1500);

/// `question` is one of the sources of a session start that no host sends.
pub(super) fn ask(call: &Call, question: &str) -> Result<Reply> {
    let program = Path::new("session-start-reader");
    let mut command =
        process::sibling("session-start-reader").map_err(Error::io("find", program))?;
    command.args(["--host", call.project.env.host.as_str()]).current_dir(&call.project.root);
    let input = json!({ "cwd": ".", "session_id": call.payload.session_id, "hook_event_name": Start::QUESTION, "source": question });
    let output = process::run_as_a_group(
        &mut command,
        input.to_string().as_bytes(),
        Instant::now() + PATIENCE,
    )
    .map_err(Error::io("run", program))?;
    // It prints nothing if it has nothing to say, and logs its own failures.
    match serde_json::from_slice::<Value>(&output.stdout) {
        Ok(reply) => Ok(Reply::from_json(&reply)),
        Err(_) => Ok(Reply::default()),
    }
}
