//! The journal, and what is made of it: recovery and evidence.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, context, has, in_parallel, lacks, token};

const JOURNAL: &str = "$(find ~ -name journal.jsonl)";

fn session() -> World {
    let world = World::new();
    world.start("s1");
    world
}

fn edit(world: &World) {
    world.write("a.txt", "two\n");
    assert_eq!(world.replay("claude/PostToolUse-edit", json!({})).of("work-recorder"), Value::Null);
}

fn fail(world: &World, line: &str, output: &str) {
    let changes =
        json!({ "tool_input": { "command": line }, "error": format!("Exit code 101\n{output}") });
    world.replay("claude/PostToolUseFailure-commit-then-false", changes);
}

fn commit(world: &World) {
    world.sh("git add a.txt; git commit -qm 'Add a'");
    world.after("work-recorder", "git commit");
}

#[test]
fn a_session_that_died_is_recovered_without_a_note() {
    let world = session();
    edit(&world);
    fail(&world, "cd src && RUST_LOG=x cargo test", "test result: FAILED. 1 passed; 2 failed");
    let reply = world.start("s2");
    let check = "`cd src && cargo test`: failed (test result: FAILED. 1 passed; 2 failed); current";
    has(context(&reply), &["Uncommitted: a.txt", check, "claude --resume s1"]);
    has(reply["systemMessage"].as_str().unwrap(), &["left a.txt uncommitted"]);
}

#[test]
fn finished_work_with_no_note_is_silent() {
    let world = session();
    edit(&world);
    fail(&world, "cargo test", "");
    world.after("work-recorder", "cargo test");
    commit(&world);
    assert_eq!(world.start("s2"), Value::Null);
}

#[test]
fn only_work_after_the_note_joins_its_briefing() {
    let world = session();
    edit(&world);
    world.quick_save("", "Note");
    lacks(context(&world.start("s2")), &["task"]);
    world.replay("claude/UserPromptSubmit-plain", json!({}));
    commit(&world);
    let reply = world.start("s3");
    has(context(&reply), &["Go on with Note", "A later task", "Add a"]);
    lacks(context(&reply), &["Uncommitted"]);
}

#[rstest]
fn evidence_is_current_until_the_content_changes(#[values("files", "log", "next")] store: &str) {
    let world = session();
    edit(&world);
    world.after("work-recorder", "cargo test");
    has(&world.sh("handoff draft"), &["`cargo test`: passed", "a.txt"]);
    world.save(&format!("--store {store}"), "# T\n## Next\n- N\n## Verified\n| Command | Outcome | Executed |\n|---|---|---|\n| make | fine | today |\n");
    let expect = |freshness: &str| {
        let body = world.run("handoff resume").out;
        has(
            body.lines().find(|line| line.contains("`cargo test`")).unwrap(),
            &["passed", "recorded", freshness],
        );
        has(&body, &["| make | fine | today (claimed) |"]);
        let briefed =
            if freshness == "current" { "`cargo test`: passed; current" } else { "1 check stale" };
        has(context(&world.start("s2")), &[briefed]);
    };
    expect("current");
    world.sh("git add -A; git commit -qm all");
    expect("current");
    world.write("src/b.rs", "edited");
    expect("stale");
}

#[rstest]
#[case("claude/PostToolUse-bash-subagent", json!({}), Some("passed"))]
#[case("claude/PostToolUse-bash-background", json!({}), Some("unknown"))]
#[case("claude/PostToolUse-bash-cd-outside", json!({}), None)]
#[case("claude/PostToolUseFailure-commit-then-false", json!({ "is_interrupt": true }), Some("unknown"))]
#[case("claude/PostToolUseFailure-commit-then-false", json!({ "error": "Exit code 127" }), Some("unknown"))]
#[case("codex/PostToolUse.Bash-exit3", json!({}), Some("unknown"))]
#[case("gemini/AfterTool.run_shell_command-exit3", json!({}), Some("failed"))]
#[case("gemini/AfterTool.run_shell_command-exit3", json!({ "tool_response": { "llmContent": "Output: x\nProcess Group PGID: 1" } }), Some("passed"))]
fn each_host_reports_an_outcome_its_own_way(
    #[case] payload: &str,
    #[case] mut changes: Value,
    #[case] outcome: Option<&str>,
) {
    let world = session();
    changes["tool_input"] = json!({ "command": "pytest" });
    world.replay(payload, changes);
    let draft = world.sh("handoff draft");
    assert_eq!(
        draft.split_once("`pytest`: ").and_then(|(_, rest)| rest.split(',').next()),
        outcome
    );
}

#[test]
fn the_powershell_tool_is_recorded_like_bash() {
    let world = session();
    let line = format!(
        r#"$env:TOKEN = 'hunter2'; Set-Location "{}\src"; .\gradlew test 2>&1 | Select-Object -Last 5"#,
        world.project.display()
    );
    let call = json!({ "tool_name": "PowerShell", "tool_input": { "command": line }, "tool_response": { "stdout": "BUILD FAILED in 2s" } });
    world.replay("claude/PostToolUse-bash-commit-quiet", call);
    has(&world.sh("handoff draft"), &["`cd src && ./gradlew test`: failed"]);
}

#[rstest]
fn a_folder_that_the_shell_is_said_to_be_in_is_not_entered_twice(
    #[values("src", "./src")] folder: &str,
) {
    let world = session();
    let call = json!({ "cwd": world.project.join("src"), "tool_input": { "command": format!("cd {folder} && pytest") } });
    world.replay("claude/PostToolUse-bash-commit-quiet", call);
    has(&world.sh("handoff draft"), &["`cd src && pytest`: passed"]);
}

#[cfg(windows)]
#[test]
fn a_check_after_git_bashs_cd_is_recorded() {
    let world = session();
    let folder =
        world.project.to_str().unwrap().to_lowercase().replace('\\', "/").replacen(':', "", 1);
    world.after("work-recorder", &format!("cd \"/{folder}/src\" && pytest"));
    has(&world.sh("handoff draft"), &["`cd src && pytest`: passed"]);
}

#[rstest]
#[case("codex", "codex/PostToolUse.apply_patch", "n.txt")]
#[case("gemini", "gemini/AfterTool.write_file", ".handoff/c.md")]
fn each_hosts_edits_are_recorded(#[case] host: &str, #[case] payload: &str, #[case] path: &str) {
    let world = session();
    world.write(path, "x");
    world.replay(payload, json!({}));
    has(context(&world.start("s2")), &[&format!("Uncommitted: {path}"), &format!("`{host} ")]);
}

#[test]
fn a_result_from_another_tree_replaces_none() {
    let world = session();
    fail(&world, "cargo test", "");
    world.after("work-recorder", "git stash && cargo test && git stash pop");
    world.after("work-recorder", "cargo test | wc -l");
    has(&world.sh("handoff draft"), &["`cargo test`: failed"]);
}

#[rstest]
#[case(Some("test result: FAILED. 1 passed; 1 failed"), "failed")]
#[case(None, "unknown")]
fn the_end_of_a_cut_output_is_read_from_the_hosts_file(
    #[case] end: Option<&str>,
    #[case] outcome: &str,
) {
    let world = session();
    if let Some(end) = end {
        world.write("../whole.txt", end);
    }
    let response = json!({ "stdout": "test result: ok. 9 passed; 0 failed", "persistedOutputPath": world.home.join("whole.txt") });
    let call =
        json!({ "tool_input": { "command": "cargo test | cat" }, "tool_response": response });
    world.replay("claude/PostToolUse-bash-commit-quiet", call);
    let draft = world.sh("handoff draft");
    has(&draft, &[&format!("`cargo test`: {outcome}")]);
    lacks(&draft, &["9 passed"]);
}

#[test]
fn nothing_but_facts_reaches_the_disk() {
    let world = session();
    world.after("work-recorder", "echo private-command");
    world.run_hook(
        "wrap-up-detector",
        world
            .payload("claude/UserPromptSubmit-plain", json!({ "prompt": "private-prompt" }))
            .to_string(),
    );
    fail(
        &world,
        &format!("X=private-value cargo test {}", token()),
        &format!("private-output\ntest result: FAILED. with {}", token()),
    );
    let state = world.sh("find ~ -path '*/sessions-v1/*' -type f -exec cat {} +");
    has(&state, &["cargo test <redacted>", "FAILED. with <redacted>"]);
    lacks(&state, &["private-", &token()]);
}

#[test]
fn a_torn_line_and_parallel_writers_cost_no_other_record() {
    let world = session();
    edit(&world);
    world.sh(&format!("printf '{{\"v\":1,\"at' >> {JOURNAL}"));
    in_parallel(19, |index| {
        world
            .replay(
                "claude/PostToolUse-edit",
                json!({ "tool_input": { "file_path": format!("f{index}.") } }),
            )
            .of("work-recorder")
    });
    has(&world.sh("handoff draft"), &["Edited in this round:\n  f", " and 12 more\n"]);
}

#[rstest]
#[case("cd ../other && make test", false)]
#[case("make -C ../other test", false)]
#[case("make -C src test", true)]
fn only_this_projects_checks_count(#[case] line: &str, #[case] recorded: bool) {
    let world = session();
    world.after("work-recorder", line);
    assert_eq!(world.sh("handoff draft").contains("Recorded checks"), recorded);
}

#[test]
fn a_failure_names_its_tests_and_stands_when_they_are_then_skipped() {
    let world = session();
    fail(&world, "pytest", "FAILED t.py::a - oops\nFAILED t.py::b\n2 failed in 0.1s");
    edit(&world);
    let skipped = json!({ "tool_input": { "command": "pytest" }, "tool_response": { "stdout": "2 skipped in 0.1s" } });
    world.replay("claude/PostToolUse-bash-commit-quiet", skipped);
    has(
        context(&world.start("s2")),
        &["`pytest`: failed (2 failed in 0.1s) in t.py::a, t.py::b; stale"],
    );
}
