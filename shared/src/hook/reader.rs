//! Asks `session-start-reader` for what needs the notes. A hook that runs on every tool call and
//! linked the stores itself would spend a fifth of its idle time loading them.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Call, Reply};
use crate::model::{Error, Result};
use crate::process;

/// Each is sent as the `source` of a session start, where no host would send it.
pub(super) const AFTER_A_SWITCH: &str = "handoff:switch";
pub(super) const FOR_A_SUBAGENT: &str = "handoff:subagent";

const PATIENCE: Duration = Duration::from_millis(1500);

pub(super) fn ask(call: &Call, question: &str) -> Result<Reply> {
    let name = format!("session-start-reader{}", std::env::consts::EXE_SUFFIX);
    let own = std::env::current_exe().map_err(Error::io("find", name.as_ref()))?;
    let program = own.with_file_name(name);
    let mut command = process::command(&program);
    command.args(["--host", call.project.env.host.as_str()]).current_dir(&call.project.root);
    let input = json!({ "cwd": ".", "session_id": call.payload.session_id, "source": question });
    let output = process::run_as_a_group(
        &mut command,
        input.to_string().as_bytes(),
        Instant::now() + PATIENCE,
    )
    .map_err(Error::io("run", &program))?;
    // It prints nothing if it has nothing to say, and logs its own failures.
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    Ok(Reply::from_json(&reply))
}
