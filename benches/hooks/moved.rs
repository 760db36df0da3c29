//! What it costs to tell a live session what has moved under it.

use serde_json::json;

use crate::empty_program;
use crate::fixture::Fixture;
use crate::measure::{Case, compare};

/// A turn that edits three files and commits them, and then the user's own commit to one.
const TURN_AND_REVIEW: &str = r#"
    send() { printf '{"cwd":"%s","session_id":"bench","hook_event_name":"%s"%s}' $PWD $1 "$2" | work-recorder > /dev/null; }
    git reset -q --hard start
    send UserPromptSubmit ',"prompt":"Go on"'
    for file in d0/f1 d0/f2 d0/f3; do
        date +"work %s %N" >> $file
        send PostToolUse ',"tool_name":"Edit","tool_input":{"file_path":"'$file'"}'
    done
    git commit -qam Work
    send PostToolUse ',"tool_name":"Bash","tool_input":{"command":"git commit -am Work"}'
    send Stop
    date +"review %s %N" >> d0/f1; git commit -qam Review"#;

pub fn moved() {
    let fixture = Fixture::new(10_000);
    fixture.sh(&format!("git tag start; {TURN_AND_REVIEW}"));
    let recorder =
        |name, payload| fixture.case(name, "work-recorder", &["--host", "claude"], payload);
    let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "What comes next?" });
    let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": "d0/f1" } });
    compare(
        "A prompt after a commit to the session's file, 10000 files",
        60,
        &[
            Case { before: TURN_AND_REVIEW, ..fixture.git_status() },
            Case {
                before: TURN_AND_REVIEW,
                says: "[handoff:moved]",
                ..recorder("told", prompt.clone())
            },
        ],
    );
    let stop = recorder("a stop", json!({ "hook_event_name": "Stop" }));
    let (turn, _) = TURN_AND_REVIEW.split_once("send Stop").unwrap();
    compare(
        "A stop after a turn that edited and committed three files, 10000 files",
        60,
        &[Case { before: turn, ..fixture.git_status() }, Case { before: turn, ..stop }],
    );
    compare(
        "With nothing moved",
        1000,
        &[empty_program(&fixture), recorder("a prompt", prompt), recorder("an edit", edit)],
    );
}
