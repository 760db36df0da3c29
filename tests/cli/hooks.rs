//! What holds for every hook, and the stop offer and wrap-up hooks.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{HOOKS, World, context, has, in_parallel, lacks};

/// A payload that gives every hook something to do.
fn busy(world: &World, changes: Value) -> String {
    let mut payload = world.payload("claude/PostToolUse-bash-commit-quiet", changes);
    payload["tool_input"]["command"] = "cargo test && git commit".into();
    payload["prompt"] = "end session".into();
    payload.to_string()
}

#[rstest]
fn bad_input_is_met_with_silence(
    #[values(&b""[..], b"{\"cwd\": \"/", b"\xff\xfe{}", b"[1]", b"{\"cwd\": 3}", b"{\"cwd\": \"/gone\"}")]
    input: &[u8],
) {
    let world = World::new();
    for hook in HOOKS {
        assert_eq!(world.run_hook(hook, input), Value::Null);
        lacks(&world.take_hook_errors(), &["panicked", "deadline"]);
    }
}

#[rstest]
fn another_tools_input_is_no_error(
    #[values(json!("*** Begin Patch"), json!({ "command": ["ls"], "file_path": 3 }))] input: Value,
) {
    let call = json!({ "tool_name": "mcp__x__run", "tool_input": input });
    let world = World::new();
    let reply =
        world.run_hook("context-guard", world.payload("claude/PostToolUse-edit", call).to_string());
    assert_eq!(reply, Value::Null);
}

#[test]
fn a_reader_with_no_handoff_beside_it_is_silent_and_logs_why() {
    let world = World::new();
    world.quick_save("", "Note");
    world.sh("cp \"$(command -v session-start-reader)\" ~/alone");
    assert_eq!(
        world.run_hook(
            "~/alone",
            world.payload("claude/SessionStart-startup", json!({})).to_string()
        ),
        Value::Null
    );
    has(&world.take_hook_errors(), &["cannot run the `handoff` beside it"]);
}

#[test]
#[should_panic(expected = "a hook logged an error")]
fn a_logged_error_fails_the_test_that_caused_it() {
    let world = World::new();
    world.run_hook("stop-offer", "not JSON");
}

#[rstest]
#[case::no_git("", "p=$(command -v HOOK); PATH=/nowhere $p", true, "")]
#[case::no_commits("rm -rf .git; git init -q", "HOOK", true, "")]
#[case::broken_repository("echo x > .git/index", "HOOK", true, "")]
#[case::no_state_folder("touch ~/Library", "HOOK", true, "")]
#[case::unknown_host("", "HOOK --host x", false, "`x` is not one of")]
#[case::closed_stdout("", "HOOK >&-", false, "")]
fn a_broken_machine_fails_no_hook(
    #[case] damage: &str,
    #[case] command: &str,
    #[case] hears_the_prompt: bool,
    #[case] logged: &str,
) {
    let world = World::new();
    world.quick_save("", "Note");
    world.sh(&format!("rm -rf ~/Library; {damage}"));
    for hook in HOOKS {
        let reply =
            world.run_hook(&command.replace("HOOK", hook), busy(&world, json!({ "unknown": [1] })));
        if hook == "wrap-up-detector" {
            assert_eq!(context(&reply).starts_with("[handoff:wrap-up]"), hears_the_prompt);
        }
    }
    let errors = world.take_hook_errors();
    has(&errors, &[logged]);
    lacks(&errors, &["panicked", "deadline"]);
}

#[rstest]
#[case::outside_git("rm -rf .git", "")]
#[case::by_variable("", "HANDOFF_DISABLE=1")]
#[case::not_opted_in(
    "mkdir -p \"$XDG_CONFIG_HOME/handoff\"; echo 'activation = \"opt-in\"' > \"$XDG_CONFIG_HOME/handoff/config.toml\"",
    ""
)]
fn all_are_silent(#[case] before: &str, #[case] variables: &str) {
    let world = World::new();
    world.sh(&format!("handoff save --title T --next N; echo x > new; {before}"));
    for hook in HOOKS {
        assert_eq!(
            world.run_hook(&format!("{variables} {hook}"), busy(&world, json!({}))),
            Value::Null
        )
    }
}

#[rstest]
fn a_project_opts_in(
    #[values(
        "touch .handoff.toml",
        "printf '# A\\r\\n- Session handoff: read on start, write on end.\\r\\n' > AGENTS.md"
    )]
    how: &str,
) {
    let world = World::new();
    world.write_user_settings("activation = \"opt-in\"");
    world.sh(how);
    assert!(!world.run_hook("wrap-up-detector", busy(&world, json!({}))).is_null());
}

#[test]
fn a_hook_gives_up_on_input_that_never_ends_and_doctor_says_so() {
    let world = World::new();
    assert_eq!(world.run_hook("mkfifo ~/in; commit-detector <> ~/in", ""), Value::Null);
    has(&world.run("handoff doctor").out, &["commit-detector: gave up at its deadline"]);
    has(&world.take_hook_errors(), &["deadline"]);
}

#[rstest]
#[case::half_an_emoji("", r"\ud83d. end session", "cat ~/in | wrap-up-detector")]
#[case::byte_order_mark("\u{feff}", "end session", "cat ~/in | wrap-up-detector")]
#[case::left_open(
    "",
    "end session",
    "mkfifo ~/pipe; exec 3<> ~/pipe; cat ~/in >&3; wrap-up-detector <&3"
)]
fn input_is_read_as_hosts_send_it(
    #[case] start: &str,
    #[case] prompt: &str,
    #[case] command: &str,
) {
    let world = World::new();
    world.write(
        "../in",
        format!("{start}{}", busy(&world, json!({})).replace("end session", prompt)),
    );
    has(context(&world.run_hook(command, "")), &["[handoff:wrap-up]"]);
}

#[rstest]
fn a_session_id_cannot_leave_the_state_folder(
    #[values("../../../../../../x".into(), "x".repeat(10_000))] id: String,
) {
    let world = World::new();
    world.write("new", "x");
    world.start("first");
    let others = "find ~ -type f ! -path '*/handoff/sessions-v1/*/*' ! -path '*/kept-v1/*' ! -name pruned | sort";
    let before = world.sh(others);
    let replies = HOOKS.map(|hook| world.run_hook(hook, busy(&world, json!({ "session_id": id }))));
    assert!(!replies[3].is_null());
    assert_eq!(world.sh(others), before);
    assert_eq!(world.sh("find ~ -path '*/sessions-v1/*' -type d ! -perm 700"), "");
}

#[test]
fn no_hook_rewrites_the_index() {
    let world = World::new();
    world.quick_save("--relevant src/a.rs", "Note");
    let index = "ls -i .git/index; cksum .git/index";
    let before = world.sh(&format!("touch -t 203001010000 src/a.rs; {index}"));
    for hook in HOOKS {
        world.run_hook(hook, busy(&world, json!({})));
    }
    assert_eq!(world.sh(index), before);
}

#[test]
fn an_idle_hook_starts_no_process() {
    let world = World::new();
    world.start("s1");
    world.write("new", "x");
    assert!(!world.stop().is_null());
    world.stand_in("git", "touch ~/git-ran");
    world.after("commit-detector", "echo git commit");
    world.after("work-recorder", "ls -l");
    world.replay("claude/PostToolUse-edit", json!({ "tool_input": { "file_path": "src/a.rs" } }));
    world.run_hook(
        "wrap-up-detector",
        world.payload("claude/UserPromptSubmit-plain", json!({})).to_string(),
    );
    world.run_hook("stop-offer", world.payload("claude/Stop-plain", json!({})).to_string());
    assert!(!world.exists("../git-ran"));
    world.after("work-recorder", "cargo test");
    assert!(world.exists("../git-ran"));
}

#[test]
fn state_older_than_thirty_days_is_pruned() {
    let world = World::new();
    world.start("old");
    world.sh("find ~ -path '*/sessions-v1/*' -exec touch -t 202001010000 {} +");
    world.start("new");
    let sessions = world.sh("find ~ -path '*/sessions-v1/*'");
    has(&sessions, &["/new/"]);
    lacks(&sessions, &["/old"]);
}

#[rstest]
#[case::nothing("true", false)]
#[case::only_touched("touch -t 203001010000 dirty", false)]
#[case::edit("echo x >> src/b.rs", true)]
#[case::edit_of_what_was_dirty("echo x >> dirty", true)]
#[case::commit("git commit --allow-empty -m x", true)]
#[case::noise("echo x >> src/b.rs; git commit -am 'docs: x'", false)]
#[case::saved(
    "echo x >> src/b.rs; git commit --allow-empty -m x; handoff save --title T --next N",
    false
)]
#[case::saved_then_committed(
    "echo x >> src/b.rs; handoff save --title T --next N; git commit -am x",
    false
)]
#[case::committed_after_a_save(
    "handoff save --title T --next N; echo x >> src/b.rs; git commit -am x",
    true
)]
#[case::work_after_a_save("handoff save --title T --next N; echo x >> src/b.rs", true)]
#[case::saved_in_a_sandbox(
    "echo x >> src/b.rs; HOME=/dev/null/x XDG_STATE_HOME=/dev/null/x handoff save --title T --next N",
    false
)]
fn the_offer_is_for_this_sessions_unsaved_work(#[case] work: &str, #[case] offered: bool) {
    let world = World::new();
    world.write("dirty", "before the session\n");
    world.start("s1");
    world.sh(work);
    world.run_hook(
        "session-start-reader",
        world.payload("claude/SessionStart-resume", json!({})).to_string(),
    );
    let expected = if offered {
        json!({ "systemMessage": "When you finish, /handoff saves this work for next time." })
    } else {
        Value::Null
    };
    assert_eq!(world.stop(), expected);
}

#[test]
fn the_offer_waits_for_a_good_moment_and_is_made_once() {
    let world = World::new();
    world.write("new", "x");
    assert!(
        world
            .run_hook("stop-offer", world.payload("claude/Stop-active", json!({})).to_string())
            .is_null()
    );
    assert!(
        world
            .run_hook(
                "stop-offer",
                world.payload("claude/Stop-background-task", json!({})).to_string()
            )
            .is_null()
    );
    assert!(
        world
            .run_hook(
                "CLAUDE_CODE_SESSION_ATTENDED=0 stop-offer",
                world.payload("claude/Stop-plain", json!({})).to_string()
            )
            .is_null()
    );
    assert_eq!(
        in_parallel(32, |_| world.stop()).iter().filter(|reply| !reply.is_null()).count(),
        1
    );
}

#[test]
fn the_offer_goes_to_the_agent_only_where_the_host_allows_it() {
    let world = World::new();
    world.write(".handoff.toml", "offer = \"agent\"");
    assert!(context(&world.stop()).starts_with("[handoff:offer] "));
    let codex = world.run_hook(
        "stop-offer --host codex",
        world.payload("codex/Stop", json!({ "session_id": "s2" })).to_string(),
    );
    assert_eq!(
        codex,
        json!({ "systemMessage": "When you finish, $handoff saves this work for next time." })
    );
}

#[rstest]
#[case("claude/UserPromptSubmit-plain", json!({ "prompt": "OK, we’re done for now." }), "[handoff:wrap-up]")]
#[case("claude/UserPromptSubmit-plain", json!({ "prompt": "закругляемся с этой таской" }), "[handoff:maybe]")]
#[case("claude/UserPromptSubmit-task-notification", json!({}), "")]
#[case("gemini/BeforeAgent", json!({ "prompt": "<hook_context>x</hook_context>\n\nend session" }), "[handoff:wrap-up]")]
fn a_prompt_can_end_the_session(#[case] payload: &str, #[case] changes: Value, #[case] kind: &str) {
    let world = World::new();
    assert_eq!(
        context(&world.run_hook("wrap-up-detector", world.payload(payload, changes).to_string()))
            .split(' ')
            .next(),
        Some(kind)
    );
}
