//! Any other client, or someone at a terminal.

use super::claude;
use super::dialect::Dialect;

/// Other clients copy Claude Code's payloads, so those are read. Nothing else of it is assumed.
pub(super) const DIALECT: Dialect = Dialect {
    product_name: "any agent",
    command_line: None,
    marks: &[],
    session_variable: None,
    attended_variable: None,
    plugin_variable: None,
    takes_context_at_a_stop: false,
    context: None,
    ..claude::DIALECT
};
