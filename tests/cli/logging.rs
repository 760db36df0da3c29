//! `HANDOFF_LOG=debug` gives the reason for each decision, and none of the user's words.

use serde_json::json;

use crate::world::{World, has, lacks};

const DEBUG: &str = "HANDOFF_LOG=debug";

fn hooks_log(world: &World) -> String {
    std::fs::read_to_string(world.state_folder().join("debug.log")).unwrap()
}

#[test]
fn a_hook_says_in_a_file_why_it_kept_silent() {
    let world = World::new();
    world.session("s1").is_asked("Fix the lexer.");
    assert!(!world.state_folder().join("debug.log").exists());

    world.write(".handoff.toml", "enabled = false");
    world.session_in("claude", DEBUG, "s2");
    let log = world.steady(&hooks_log(&world));
    let messages: Vec<_> = log.lines().map(|line| line.split_once("] ").unwrap().1).collect();
    insta::assert_snapshot!("hooks_off", messages.join("\n"));
}

#[test]
fn a_command_says_on_stderr_why_it_took_a_note_and_prints_the_same() {
    let world = World::new();
    world.quick_save("", "Lexer");
    world.sh("git switch -qc other");
    let (plain, logged) =
        (world.run("handoff current"), world.run(&format!("{DEBUG} handoff current")));
    assert_eq!((&plain.out, plain.err.as_str()), (&logged.out, ""));
    has(
        &logged.err,
        &[
            "for branch main; the current branch is other, so it does not fit",
            "the others are looked at",
        ],
    );
}

#[test]
fn the_log_has_no_prompt_reply_content_or_other_command() {
    let world = World::new();
    let session = world.session_in("claude", DEBUG, "s1");
    session.is_asked("Write about zebras in the lexer, please.");
    world.write("src/a.rs", "zebras\n");
    session.edits("src/a.rs").replies("The zebras are in.").runs("echo zebras | cat");
    let check = json!({ "command": "KEY=zebras pytest | grep -v zebras" });
    session.record("PostToolUse", json!({ "tool_name": "Bash", "tool_input": check, "tool_response": { "stdout": "zebras" } }));
    world.sh("git reset -q --hard; git commit -q --allow-empty -m zebras");
    world.session_in("claude", DEBUG, "s2");
    let log = hooks_log(&world);
    has(
        &log,
        &[
            "check `pytest`: unknown: ",
            "as through `grep`",
            "src/a.rs in keep",
            "says [handoff:briefing] to the agent",
        ],
    );
    lacks(&log, &["zebras"]);
}
