//! What recording prompts costs.

use serde_json::json;

use crate::measure::compare;
use crate::{empty_program, session};

const ORDINARY: &str = "Fix the lexer so that the tests pass. It drops the token after a raw string; \
    see https://example.com/issues/7, and keep the public API as it is.";
/// It has words that make the secret scan look closely, as real logs do.
const LOG_LINE: &str = "2026-11-03T09:15:02Z INFO task-7 GET https://example.com/v1/keys?page=2 token refreshed, check passed\n";

pub fn prompts() {
    let fixture = session("true");
    let huge = format!("Why does this fail?\n{}", LOG_LINE.repeat(100_000 / LOG_LINE.len()));
    let prompt = |name, hook, text: &str| {
        let payload = json!({ "hook_event_name": "UserPromptSubmit", "prompt": text });
        fixture.case(name, hook, &["--host", "claude"], payload)
    };
    compare(
        "A prompt",
        1000,
        &[
            empty_program(&fixture),
            prompt("recorded", "work-recorder", ORDINARY),
            prompt("recorded, 100 KB", "work-recorder", &huge),
            prompt("read for a wrap-up", "wrap-up-detector", ORDINARY),
            prompt("read for a wrap-up, 100 KB", "wrap-up-detector", &huge),
        ],
    );
}
