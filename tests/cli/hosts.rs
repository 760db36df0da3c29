//! The hosts that came after the first three: their payloads, their replies and their names.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, context, has, lacks};

const PYTEST_FAILED: &str = "=== 1 failed, 2 passed in 0.12s ===";

/// Runs a hook, and returns each line that it printed.
fn call(world: &World, command: &str, mut payload: Value, changes: Value) -> Vec<Value> {
    payload.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let run = world.pipe(command, payload.to_string()).fails(0, &[]);
    run.out.lines().map(|line| line.parse().unwrap()).collect()
}

/// What Copilot CLI and Qwen Code send with every event.
fn stamped(world: &World, event: &str) -> Value {
    json!({ "hook_event_name": event, "session_id": "s1", "timestamp": "2026-12-25T11:30:50.791Z", "cwd": world.project })
}

fn outcome(world: &World) -> String {
    let draft = world.sh("handoff draft");
    draft.split_once("`pytest`: ").unwrap().1.split([',', ' ']).next().unwrap().into()
}

#[rstest]
#[case("pytest", "out\n<shellId: 1 completed with exit code 1>", "failed")]
#[case("pytest", "\n<shellId: 1 completed with exit code 0>", "passed")]
#[case("pytest", "<command started in background with shellId: 4>", "unknown")]
#[case(
    "pytest | cat",
    "Output too large to read at once\n3 passed in 0.1s\n<shellId: 2 completed with exit code 0>",
    "unknown"
)]
fn copilot_ends_a_result_with_its_status(
    #[case] line: &str,
    #[case] text: &str,
    #[case] expected: &str,
) {
    let world = World::new();
    let tool = json!({ "tool_name": "Bash", "tool_input": { "command": line }, "tool_result": { "text_result_for_llm": text } });
    call(&world, "work-recorder --host copilot", stamped(&world, "PostToolUse"), tool);
    assert_eq!(outcome(&world), expected);
}

#[rstest]
#[case("pytest", "x\nExit Code: 0\nError: (none)\nExit Code: 1", "failed")]
#[case("pytest", "(empty)\nError: (none)\nExit Code: 0", "passed")]
#[case("pytest", "x\nError: (none)\nExit Code: (none)", "unknown")]
#[case("pytest | tail", &format!("{PYTEST_FAILED}\nError: (none)\nExit Code: 0"), "failed")]
fn qwen_puts_the_output_between_its_own_lines(
    #[case] line: &str,
    #[case] text: &str,
    #[case] expected: &str,
) {
    let world = World::new();
    let report = format!(
        "Command: {line}\nDirectory: (root)\nOutput: {text}\nSignal: (none)\nProcess Group PGID: (none)"
    );
    let tool = json!({ "tool_name": "run_shell_command", "tool_input": { "command": line }, "tool_response": { "llmContent": report } });
    call(&world, "work-recorder --host qwen", stamped(&world, "PostToolUse"), tool);
    assert_eq!(outcome(&world), expected);
}

#[test]
fn copilot_is_answered_once_and_in_its_own_shape_from_claude_codes_hooks() {
    let world = World::new();
    world.quick_save("", "Note");
    let start = stamped(&world, "SessionStart");
    let lines = call(&world, "COPILOT_CLI=1 session-start-reader", start.clone(), json!({}));
    assert_eq!(lines[0]["type"], "progress");
    has(lines[1]["additionalContext"].as_str().unwrap(), &["Go on with Note"]);
    assert!(call(&world, "session-start-reader --host copilot", start, json!({})).is_empty());
}

#[test]
fn a_claude_code_that_copilot_started_is_still_claude_code() {
    let world = World::new();
    world.quick_save("", "Note");
    let reply = world.run_hook(
        "COPILOT_CLI=1 session-start-reader",
        world.payload("claude/SessionStart-startup", json!({})).to_string(),
    );
    has(context(&reply), &["Go on with Note"]);
}

#[test]
fn copilot_is_told_of_the_note_on_a_branch_that_it_switches_to() {
    let world = World::new();
    world.sh("git switch -qc side");
    world.quick_save("", "Side");
    world.sh("git switch -q main");
    call(&world, "session-start-reader --host copilot", stamped(&world, "SessionStart"), json!({}));
    world.sh("git switch -q side");
    let tool = json!({ "tool_name": "Bash", "tool_input": { "command": "git switch side" } });
    let lines =
        call(&world, "commit-detector --host copilot", stamped(&world, "PostToolUse"), tool);
    has(lines.last().unwrap()["additionalContext"].as_str().unwrap(), &["on track side"]);
}

#[rstest]
fn a_later_host_is_stored_so_that_the_first_release_reads_it(
    #[values("files", "log", "next")] store: &str,
) {
    let world = World::new();
    let tool = json!({ "tool_name": "write_file", "tool_input": { "file_path": "src/b.rs" } });
    call(&world, "work-recorder --host qwen", stamped(&world, "PostToolUse"), tool);
    has(
        &world.sh("find ~ -name journal.jsonl -exec cat {} +"),
        &[r#""host":"generic","host_name":"qwen""#],
    );

    let saved = world.json(&format!(
        "QWEN_CODE=1 handoff save --title T --next N --store {store} --target copilot"
    ));
    let text = world
        .read(saved["id"].as_str().unwrap().split('#').next().unwrap())
        .replace(['"', ' '], "");
    has(&text, &["source_host:generic", "source_host_name:qwen", "target_host_name:copilot"]);
    lacks(&text, &["_host:qwen", "_host:copilot"]);
}

// The payloads below follow Cursor's and VS Code's documentation. Neither client has been run.

fn from_cursor(world: &World, conversation: &str, event: &str) -> Value {
    json!({ "conversation_id": conversation, "hook_event_name": event, "workspace_roots": [world.project], "transcript_path": null })
}

#[test]
fn cursor_is_briefed_and_journalled_by_claude_codes_hooks() {
    let world = World::new();
    world.quick_save("", "Note");
    let lines = call(
        &world,
        "session-start-reader",
        from_cursor(&world, "c1", "sessionStart"),
        json!({ "session_id": "c1" }),
    );
    assert_eq!(lines[0].as_object().unwrap().len(), 1);
    has(lines[0]["additional_context"].as_str().unwrap(), &["Go on with Note"]);

    world.sh("echo x >> src/a.rs; git commit -qam 'Add x'; echo y >> src/b.rs");
    let after = from_cursor(&world, "c1", "postToolUse");
    let commit =
        json!({ "cwd": "", "tool_name": "Shell", "tool_input": { "command": "git commit" } });
    let lines = call(&world, "commit-detector --host claude", after.clone(), commit);
    has(lines[0]["additional_context"].as_str().unwrap(), &["[handoff:commit]"]);
    call(
        &world,
        "work-recorder",
        after.clone(),
        json!({ "tool_name": "Write", "tool_input": { "file_path": "src/b.rs" } }),
    );
    let check = json!({ "tool_name": "Shell", "tool_input": { "command": "pytest" }, "tool_output": r#"{"exitCode":1,"stdout":""}"# });
    call(&world, "work-recorder", after, check);
    assert!(call(&world, "stop-offer", from_cursor(&world, "c1", "stop"), json!({})).is_empty());
    assert!(
        call(&world, "context-guard", from_cursor(&world, "c1", "preCompact"), json!({}))
            .is_empty()
    );

    let lines =
        call(&world, "session-start-reader", from_cursor(&world, "c2", "sessionStart"), json!({}));
    has(
        lines[0]["additional_context"].as_str().unwrap(),
        &["Uncommitted: src/b.rs", "`pytest`: failed"],
    );
}

#[rstest]
#[case::as_documented("sessionId", "hookEventName", "/t.json")]
#[case::as_some_versions_send(
    "session_id",
    "hook_event_name",
    "/w/GitHub.copilot-chat/transcripts/t.jsonl"
)]
fn vs_codes_sessions_are_told_apart(
    #[case] id_key: &str,
    #[case] event_key: &str,
    #[case] transcript: &str,
) {
    let world = World::new();
    let from_vs_code = |session: &str, event: &str| json!({ id_key: session, event_key: event, "timestamp": "t", "cwd": world.project, "transcript_path": transcript, "source": "new" });
    call(&world, "session-start-reader", from_vs_code("v1", "SessionStart"), json!({}));
    world.write("src/b.rs", "edited");
    // It ignores matchers, so the recorder hears of reading too.
    for (tool, path) in [("replace_string_in_file", "src/b.rs"), ("read_file", "src/a.rs")] {
        let tool = json!({ "tool_name": tool, "tool_input": { "filePath": path }, "tool_response": "Done" });
        call(&world, "work-recorder", from_vs_code("v1", "PostToolUse"), tool);
    }
    let check = json!({ "tool_name": "run_in_terminal", "tool_input": { "command": "pytest" }, "tool_response": PYTEST_FAILED });
    call(&world, "work-recorder --host copilot", from_vs_code("v1", "PostToolUse"), check);

    let lines = call(
        &world,
        "session-start-reader --host copilot",
        from_vs_code("v2", "SessionStart"),
        json!({}),
    );
    has(context(&lines[0]), &["Uncommitted: src/b.rs\n", "`pytest`: failed"]);
    lacks(context(&lines[0]), &["claude --resume", "src/a.rs"]);
}

#[rstest]
#[case(0, "passed")]
#[case(2, "failed")]
fn a_check_that_outlasts_copilots_wait_gets_the_status_that_is_read_later(
    #[case] code: u8,
    #[case] expected: &str,
) {
    let world = World::new();
    let after = |tool: &str, input: Value, text: &str| {
        let tool = json!({ "tool_name": tool, "tool_input": input, "tool_result": { "text_result_for_llm": text } });
        call(&world, "work-recorder --host copilot", stamped(&world, "PostToolUse"), tool);
    };
    let running = "<command with shellId: 7 is still running after 30 seconds.>";
    after("Bash", json!({ "command": "pytest" }), running);
    after("read_bash", json!({ "shellId": "7" }), running);
    after("read_bash", json!({ "shellId": "8" }), "<shellId: 8 completed with exit code 0>");
    assert_eq!(outcome(&world), "unknown");
    after(
        "read_bash",
        json!({ "shellId": "7" }),
        &format!("<shellId: 7 completed with exit code {code}>"),
    );
    assert_eq!(outcome(&world), expected);
}

#[rstest]
#[case("completed successfully", "passed")]
#[case("exited with exit code 2", "failed")]
fn a_check_that_copilot_moved_to_the_background_gets_the_status_of_its_notification(
    #[case] ended: &str,
    #[case] expected: &str,
) {
    let world = World::new();
    let text = "<command with shellId: 0 moved to background by the user. Wait.>";
    let tool = json!({ "tool_name": "Bash", "tool_input": { "command": "pytest" }, "tool_result": { "text_result_for_llm": text } });
    call(&world, "work-recorder --host copilot", stamped(&world, "PostToolUse"), tool);
    assert_eq!(outcome(&world), "unknown");
    let prompt = format!(
        "<system_notification>\nShell command \"d\" (shellId: 0) has {ended}.\n</system_notification>"
    );
    call(
        &world,
        "work-recorder --host copilot",
        stamped(&world, "UserPromptSubmit"),
        json!({ "prompt": prompt }),
    );
    assert_eq!(outcome(&world), expected);
}

#[test]
fn copilot_hears_of_a_goodbye_and_a_loss_from_one_hook() {
    let world = World::new();
    let say = |prompt: &str| {
        let event = stamped(&world, "UserPromptSubmit");
        call(&world, "work-recorder --host copilot", event, json!({ "prompt": prompt }))
    };
    world.write("src/a.rs", "hours of work\n");
    say("Look at src/a.rs");
    world.sh("git checkout -q src/a.rs");
    let reply = say("I'm done for today").pop().unwrap();
    has(reply["additionalContext"].as_str().unwrap(), &["[handoff:lost]", "[handoff:wrap-up]"]);
}

#[test]
fn vs_codes_edits_of_several_files_and_its_statuses_are_journalled() {
    let world = World::new();
    let after = |tool: &str, input: Value, text: &str| {
        let tool = json!({ "tool_name": tool, "tool_input": input, "tool_response": text });
        call(&world, "work-recorder", json!({ "sessionId": "s1", "cwd": world.project }), tool);
    };
    let replacements = json!([{ "filePath": "src/a.rs" }, { "filePath": "src/b.rs" }]);
    after("multi_replace_string_in_file", json!({ "replacements": replacements }), "");
    after("edit_notebook_file", json!({ "filePath": "c.ipynb" }), "");
    after("run_in_terminal", json!({ "command": "pytest" }), "x\n\nCommand exited with code 1\n");
    has(&world.sh("handoff draft"), &["src/a.rs", "src/b.rs", "c.ipynb", "`pytest`: failed"]);
}

#[rstest]
#[case("pytest", "passed")]
#[case("Set-Location src; $env:A = 1; Set-Location ..; pytest", "passed")]
#[case("git status; pytest", "unknown")]
#[case("try { pytest } catch {}", "unknown")]
#[case("foreach ($a in $b) {\n  ls; pytest }", "unknown")]
fn in_powershell_a_status_of_zero_may_not_be_the_checks(
    #[case] line: &str,
    #[case] expected: &str,
) {
    let world = World::new();
    let tool = json!({ "tool_name": "PowerShell", "tool_input": { "command": line }, "tool_response": { "stdout": "" } });
    call(&world, "work-recorder", stamped(&world, "PostToolUse"), tool);
    has(&world.sh("handoff draft"), &[&format!("pytest`: {expected}")]);
}

#[rstest]
#[case("go test -run X", "go test ./...")]
#[case("cargo test raw", "cargo test && cargo install --path .")]
#[case("cargo test", "zsh -lc 'cargo test && cargo install --path .'")]
fn a_failure_that_was_fixed_is_not_briefed(#[case] failed: &str, #[case] passed: &str) {
    let world = World::new();
    let session = world.session("s1");
    let failure =
        json!({ "tool_name": "Bash", "tool_input": { "command": failed }, "error": "Exit code 1" });
    session
        .is_asked("Fix the lexer's handling of raw strings.")
        .record("PostToolUseFailure", failure);
    has(&world.next_briefing(), &["failed"]);
    let pass =
        json!({ "tool_name": "Bash", "tool_input": { "command": passed }, "tool_response": {} });
    session.edits("src/a.rs").record("PostToolUse", pass);
    lacks(&world.next_briefing(), &["failed"]);
}
