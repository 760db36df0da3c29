//! How a shell command ended, in terms that are the same for every host.

use serde_json::Value;

use crate::model::text::tail;

/// A runner sums up at the end of its output.
pub(super) const OUTPUT_BYTES: usize = 256 << 10;

/// How a command line ended, as its host reports it.
#[derive(Debug, Default)]
pub struct Ending {
    /// `None` unless the host says that the line ran to its end, and how.
    pub succeeded: Option<bool>,
    pub output: String,
    /// Whether the output stops short: it was cut, or the line was stopped or is still running.
    pub lacks_its_end: bool,
    /// Whether the two streams were put one after the other, so that their order is lost.
    pub is_out_of_order: bool,
    /// Whether a missing program leaves the status of the one before it, as in PowerShell.
    pub may_be_an_earlier_programs: bool,
    /// The host's name for a line that it has stopped waiting for, and will report the end of.
    pub still_running_as: Option<String>,
    /// Whether the host reports having pulled the shell back into the project.
    pub left_the_project: bool,
}

/// News of a line that outlasted its own tool call.
pub struct CommandReport {
    /// The host's name for that line.
    pub name: String,
    pub ending: Ending,
}

pub(super) fn end_of(text: &Value) -> String {
    tail(text.as_str().unwrap_or_default(), OUTPUT_BYTES).into()
}

pub(super) fn exited(code: Option<i32>, output: &str) -> Ending {
    // From 124 up, the status is a timeout's, a signal's, or the shell's "no such command".
    let code = code.filter(|code| (0..124).contains(code) || *code == 255);
    Ending {
        succeeded: code.map(|code| code == 0),
        output: tail(output, OUTPUT_BYTES).into(),
        lacks_its_end: code.is_none(),
        ..Ending::default()
    }
}
