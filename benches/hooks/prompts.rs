//! What recording prompts costs, at the prompt and at a later session's start.

use serde_json::json;

use crate::fixture::Fixture;
use crate::measure::{Case, compare};
use crate::{empty_program, session};

const ORDINARY: &str = "Fix the lexer so that the tests pass. It drops the token after a raw string; \
    see https://example.com/issues/7, and keep the public API as it is.";
/// It has words that make the secret scan look closely, as real logs do.
const LOG_LINE: &str = "2026-11-03T09:15:02Z INFO task-7 GET https://example.com/v1/keys?page=2 token refreshed, check passed\n";

pub fn prompts() {
    recording();
    starting();
}

fn recording() {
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

/// Each earlier session had five turns, and every other one edited a file.
fn starting() {
    let fixture = Fixture::new(10_000);
    fixture.save_rounds("files", 1);
    let alone = Fixture::new(10_000);
    alone.save_rounds("files", 1);
    fixture.sh(&format!(
        r#"send() {{ printf '{{"cwd":"%s","session_id":"s%s","hook_event_name":"%s"%s}}' $PWD $n $2 "$3" | $1; }}
        for n in $(seq 300); do
            send session-start-reader SessionStart
            for turn in 1 2 3 4 5; do send work-recorder UserPromptSubmit ',"prompt":"'$turn' {ORDINARY}"'; done
            [ $((n % 2)) = 0 ] || send work-recorder PostToolUse ',"tool_name":"Edit","tool_input":{{"file_path":"d0/f9"}}'
            send work-recorder Stop ',"last_assistant_message":"{ORDINARY} {ORDINARY}"'
        done"#
    ));
    compare(
        "Session start, 10000 files",
        200,
        &[
            fixture.git_status(),
            alone.session_start("no earlier session"),
            Case { says: "keep the public API", ..fixture.session_start("300 earlier sessions") },
        ],
    );
}
