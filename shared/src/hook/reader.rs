//! Asks the `handoff` beside a hook for what needs the notes. A hook that runs on every tool call and
//! linked the stores itself would spend a fifth of its idle time loading them.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::call::Call;
use super::reply::Reply;
use crate::host::Question;
use crate::model::{Error, Result};
use crate::process;

pub const FLAG: &str = "--as-session-start-reader";
const TIMEOUT: Duration = Duration::from_millis(1500);

/// Says what it answers.
pub(super) fn ask(call: &Call, question: Question) -> Result<()> {
    let program = Path::new("handoff");
    let mut command = process::sibling("handoff").map_err(Error::io("find", program))?;
    command.args([FLAG, "--host", call.context.env.host.as_str()]).current_dir(&call.context.root);
    let input = json!({ "cwd": ".", "session_id": call.session, "hook_event_name": question });
    let output = process::run_as_a_group(
        &mut command,
        input.to_string().as_bytes(),
        Instant::now() + TIMEOUT,
    )
    .map_err(Error::io("run", program))?;
    if !output.status.success() {
        return Err(Error::failed(
            format!("the `handoff` beside it failed ({})", output.status),
            "Run `handoff doctor`.",
        ));
    }
    // It prints nothing if it has nothing to say, and logs its own failures.
    if !output.stdout.is_empty() {
        let reply = serde_json::from_slice::<Value>(&output.stdout).map_err(std::io::Error::from);
        Reply::from_json(&reply.map_err(Error::io("read the reply of", program))?).say();
    }
    Ok(())
}
