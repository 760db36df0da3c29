//! What past sessions add to a start and a first edit, and what `status` costs.

use serde_json::json;

use crate::fixture::Fixture;
use crate::measure::{Case, compare};

/// `play N` records N sessions in the current folder. Every other one edits a file.
const PLAY: &str = r#"send() { printf '{"cwd":"%s","session_id":"s%s-%s","hook_event_name":"%s"%s}' $PWD ${PWD##*/} $n $2 "$3" | $1 > /dev/null; }
    play() { for n in $(seq $1); do
        send session-start-reader SessionStart
        send work-recorder UserPromptSubmit ',"prompt":"Mend bug '$n' of the lexer, and keep the public API as it is."'
        [ $((n % 2)) = 1 ] || { echo $n >> d0/f9; send work-recorder PostToolUse ',"tool_name":"Edit","tool_input":{"file_path":"d0/f9"}'; }
        send work-recorder Stop ',"last_assistant_message":"It is mended, and the tests pass."'
        send work-recorder SessionEnd
    done; }"#;

pub fn sessions() {
    let fixtures = [20, 2000].map(|count| {
        let fixture = Fixture::new(1000);
        fixture.sh(&format!("{PLAY}; play {count}"));
        (format!("{count} past sessions"), fixture)
    });
    let starts = fixtures
        .each_ref()
        .map(|(name, fixture)| Case { says: "public API", ..fixture.session_start(name) });
    compare("A start", 100, &starts);
    let edits = fixtures.each_ref().map(|(name, fixture)| {
        let edit = json!({ "tool_name": "Edit", "tool_input": { "file_path": "d0/f8" } });
        let before = r#"rm -rf ~/.local/state/handoff/sessions-v1/*/bench; date +%N >> d0/f8
            echo '{"cwd":".","session_id":"bench"}' | session-start-reader"#;
        Case { before, ..fixture.case(name, "work-recorder", &[], edit) }
    });
    compare("A first edit", 100, &edits);
}

pub fn status() {
    let fixture = Fixture::new(10_000);
    fixture.sh(&format!(
        "{PLAY}; for w in $(seq 10); do git worktree add -q ~/w$w; done
         sleep 1; for w in $(seq 10); do (cd ~/w$w; git status -s; play 4); done"
    ));
    let each = "for w in ~/w*; do git -C $w status -uall; done";
    let gits = fixture.case("git status -uall in each", "sh", &["-c", each], json!({}));
    let status = fixture.case("handoff status", "handoff", &["status"], json!({}));
    compare(
        "10 worktrees of 10000 files",
        20,
        &[Case { says: "w10", ..gits }, Case { says: "w10", ..status }],
    );

    let fixtures = [5, 50].map(|count| {
        let fixture = Fixture::new(100);
        fixture.sh(&format!(
            "{PLAY}; for p in $(seq {count}); do git clone -q . ~/p$p; (cd ~/p$p; play 40); done"
        ));
        (format!("{count} projects"), fixture)
    });
    let cases = fixtures.each_ref().map(|(name, fixture)| Case {
        says: "p5",
        ..fixture.case(name, "handoff", &["status", "--all"], json!({}))
    });
    compare("status --all, with 40 sessions in each project", 10, &cases);
}
