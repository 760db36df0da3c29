//! Work survives a full context and a usage limit.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, context, has, in_parallel, lacks, token};

const SIGNAL: &str = "[handoff:context]";
const DRAFT: &str = "# Lexer\n## Objective\nRead every string\n## Current State\nStopped at the raw strings.\n\
    ## Next Actions\n1. Handle hashes\n## Constraints\n- No new crates\n## What not to repeat\n- Regexes backtrack\n";

fn record(host: &str, tokens: u64) -> Value {
    match host {
        "codex" => {
            let info = json!({ "last_token_usage": { "total_tokens": tokens }, "model_context_window": 200_000 });
            json!({ "payload": { "type": "token_count", "info": info } })
        }
        "qwen" => json!({ "usageMetadata": { "promptTokenCount": tokens } }),
        "gemini" => json!({ "type": "gemini", "tokens": { "input": tokens } }),
        _ => {
            let usage = json!({ "input_tokens": tokens.min(10), "cache_read_input_tokens": tokens.saturating_sub(10) });
            json!({ "type": "assistant", "message": { "model": "claude-opus-5-6", "usage": usage } })
        }
    }
}

fn add_to_the_transcript(world: &World, line: impl std::fmt::Display) {
    world.pipe("cat >> ~/transcript", format!("{line}\n")).fails(0, &[]);
}

fn payload(world: &World, event: &str, more: Value) -> String {
    let mut payload = json!({
        "session_id": "s1", "cwd": world.project, "hook_event_name": event, "permission_mode": "bypassPermissions",
        "transcript_path": world.home.join("transcript"), "context_window": { "context_window_size": 200_000 },
    });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload.to_string()
}

fn guard(world: &World, more: Value) -> Value {
    world.run_hook("context-guard", payload(world, "PostToolBatch", more))
}

fn signals_at(world: &World, command: &str, tokens: u64, more: Value) -> bool {
    add_to_the_transcript(world, record(command.rsplit(' ').next().unwrap(), tokens));
    context(&world.run_hook(command, payload(world, "PostToolUse", more))).starts_with(SIGNAL)
}

fn compact(world: &World) -> String {
    context(&world.replay("claude/SessionStart-compact", json!({})).of("session-start-reader"))
        .into()
}

#[rstest]
#[case::small_model("context-guard", 200_000, "", 133_600)]
#[case::large_model("context-guard", 1_000_000, "", 293_600)]
#[case::set_window(
    "context-guard",
    1_000_000,
    "mkdir ~/.claude; printf '\\357\\273\\277{\"autoCompactWindow\": 133000}' > ~/.claude/settings.json",
    80_000
)]
#[case::variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW=633000 context-guard", 1_000_000, "", 480_000)]
#[case::variable_in_k("CLAUDE_CODE_AUTO_COMPACT_WINDOW=200k context-guard", 1_000_000, "", 133_600)]
#[case::variable_in_m("CLAUDE_CODE_AUTO_COMPACT_WINDOW=1M context-guard", 1_000_000, "", 773_600)]
#[case::variable_too_small(
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW=200 context-guard",
    1_000_000,
    "",
    53_600
)]
#[case::set_for_the_model(
    "context-guard",
    1_000_000,
    r#"mkdir ~/.claude; echo '{"autoCompactWindow": 1, "modelSettings": {"claude-opus-5": {"autoCompactWindow": 1}, "claude-opus-5-6": {"autoCompactWindow": 200000}}}' > ~/.claude/settings.json"#,
    133_600
)]
#[case::lowered("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=20 context-guard", 1_000_000, "", 156_800)]
#[case::our_setting(
    "context-guard",
    200_000,
    "echo 'context_percent = 50' > .handoff.toml",
    83_500
)]
#[case::codex("context-guard --host codex", 0, "", 152_000)]
#[case::gemini("context-guard --host gemini", 0, "", 419_360)]
fn it_signals_once_at_the_threshold(
    #[case] command: &str,
    #[case] window: u64,
    #[case] prepare: &str,
    #[case] threshold: u64,
) {
    let world = World::new();
    world.sh(prepare);
    let more = json!({ "context_window": { "context_window_size": window } });
    let readings =
        [threshold - 1, threshold, threshold + 1, threshold - 1, threshold, 1000, threshold];
    let signals = readings.map(|tokens| signals_at(&world, command, tokens, more.clone()));
    assert_eq!(signals, [false, true, false, false, false, false, true]);
}

#[rstest]
#[case("DISABLE_AUTO_COMPACT=1 context-guard", "true")]
#[case("DISABLE_COMPACT=true context-guard", "true")]
#[case(
    "context-guard",
    r#"mkdir .claude; echo '{"autoCompactEnabled": false}' > .claude/settings.json"#
)]
#[case("context-guard", r#"echo '{"autoCompactEnabled": false}' > ~/.claude.json"#)]
fn with_compaction_off_there_is_no_signal(#[case] command: &str, #[case] prepare: &str) {
    let world = World::new();
    world.sh(prepare);
    assert!(!signals_at(&world, command, 190_000, json!({})));
}

#[rstest]
#[case("CLAUDE_CODE_AUTO_COMPACT_WINDOW=200k context-guard", 140_000, true)]
#[case("CLAUDE_CODE_DISABLE_1M_CONTEXT=1 context-guard", 140_000, true)]
#[case("context-guard", 300_000, true)]
#[case("context-guard", 140_000, false)]
fn a_claude_code_that_sends_no_window_is_signalled_if_it_can_be_known(
    #[case] command: &str,
    #[case] tokens: u64,
    #[case] is_known: bool,
) {
    let world = World::new();
    world.edit_as("s1", "src/a.rs");
    assert_eq!(signals_at(&world, command, tokens, json!({ "context_window": null })), is_known);
    assert_eq!(world.sh("handoff doctor").contains("set `autoCompactWindow`"), !is_known);
}

#[test]
fn of_several_iterations_the_last_counts() {
    let world = World::new();
    for (last, is_due) in [(80_000, false), (140_000, true)] {
        let iterations = json!([{ "input_tokens": 79_000 }, { "input_tokens": 1, "cache_read_input_tokens": last }]);
        let usage = json!({ "input_tokens": 79_001 + last, "iterations": iterations });
        add_to_the_transcript(&world, json!({ "message": { "usage": usage } }));
        assert_eq!(!guard(&world, json!({})).is_null(), is_due);
    }
}

#[test]
fn qwens_window_is_learned_at_a_stop() {
    let world = World::new();
    let command = "context-guard --host qwen";
    let stop = |share: f64| {
        let usage = json!({ "context_limit": 200_000, "context_usage": share });
        world.run_hook(command, payload(&world, "Stop", usage))
    };
    assert!(!signals_at(&world, command, 140_000, json!({})));
    assert_eq!(stop(0.1), Value::Null);
    assert!(signals_at(&world, command, 140_000, json!({})));
    assert_eq!(stop(0.1), Value::Null);
    assert_eq!(
        stop(0.7),
        json!({ "systemMessage": "The conversation will soon be compacted. /handoff saves where the work stands." })
    );
}

#[test]
fn the_figure_from_before_a_compaction_does_not_signal_after_it() {
    let world = World::new();
    compact(&world);
    let signals = [170_000, 100_000, 140_000]
        .map(|tokens| signals_at(&world, "context-guard", tokens, json!({})));
    assert_eq!(signals, [false, false, true]);
}

#[test]
fn of_hooks_that_run_together_one_signals() {
    let world = World::new();
    add_to_the_transcript(&world, record("claude", 150_000));
    let replies = in_parallel(8, |_| guard(&world, json!({})));
    assert_eq!(replies.iter().filter(|reply| !reply.is_null()).count(), 1);
}

#[test]
fn the_figure_is_found_behind_other_records() {
    let world = World::new();
    add_to_the_transcript(&world, record("claude", 150_000));
    add_to_the_transcript(
        &world,
        json!({ "type": "user", "content": "\"usage\" ".repeat(50_000) }),
    );
    add_to_the_transcript(&world, record("claude", 0));
    add_to_the_transcript(
        &world,
        json!({ "isSidechain": true, "message": { "usage": { "input_tokens": 5 } } }),
    );
    add_to_the_transcript(&world, r#"{"message": {"usage": {"input_tok"#);
    has(context(&guard(&world, json!({}))), &[SIGNAL]);
}

#[rstest]
#[case::no_rules("true", "default", false)]
#[case::the_rules("handoff install --allow", "default", true)]
#[case::a_projects_rules("handoff install --allow --scope local", "acceptEdits", true)]
#[case::publishing(
    "handoff install --allow; echo \"store = 'github'\" > .handoff.toml",
    "default",
    false
)]
#[case::planning("handoff install --allow", "plan", false)]
fn the_user_is_told_where_the_agent_would_have_to_ask(
    #[case] prepare: &str,
    #[case] mode: &str,
    #[case] to_agent: bool,
) {
    let world = World::new();
    world.sh(prepare);
    add_to_the_transcript(&world, record("claude", 150_000));
    let reply = guard(&world, json!({ "permission_mode": mode }));
    assert_eq!(
        (context(&reply).contains(SIGNAL), reply["systemMessage"].is_string()),
        (to_agent, !to_agent)
    );
}

#[test]
fn a_subagent_an_unknown_host_and_a_setting_of_zero_get_no_signal() {
    let world = World::new();
    assert!(!signals_at(&world, "context-guard", 150_000, json!({ "agent_id": "a" })));
    assert!(!signals_at(&world, "context-guard --host generic", 150_000, json!({})));
    world.write(".handoff.toml", "context_percent = 0");
    assert!(!signals_at(&world, "context-guard", 150_000, json!({})));
}

#[rstest]
#[case::missing("true")]
#[case::a_pipe("mkfifo ~/transcript")]
#[case::a_folder("mkdir ~/transcript")]
#[case::endless("ln -s /dev/zero ~/transcript")]
#[case::huge("dd if=/dev/null of=$HOME/transcript bs=1 seek=9000000000 2>&1")]
#[case::another_format(r#"echo '{"message": {"usage": "much"}}' > ~/transcript"#)]
fn a_transcript_that_cannot_be_read_gives_silence_and_doctor_says_so(#[case] prepare: &str) {
    let world = World::new();
    world.sh(prepare);
    world.edit_as("s1", "a");
    for _ in 0..5 {
        assert_eq!(guard(&world, json!({})), Value::Null);
    }
    has(&world.sh("handoff doctor"), &["no warning of a full context"]);
}

#[test]
fn the_summary_is_steered_in_plain_text() {
    let world = World::new();
    let said = world.pipe("context-guard", payload(&world, "PreCompact", json!({}))).out;
    assert!(said.starts_with("In the summary, keep the rules"), "{said}");
}

#[rstest]
#[case::on_the_signal(true, true, true)]
#[case::just_before(false, false, true)]
#[case::earlier(false, true, false)]
fn next_actions_follow_a_compaction_only_from_a_note_saved_for_it(
    #[case] was_signalled: bool,
    #[case] worked_on: bool,
    #[case] has_next_actions: bool,
) {
    let world = World::new();
    world.start("s1");
    signals_at(&world, "context-guard", if was_signalled { 150_000 } else { 10 }, json!({}));
    world.pipe("CLAUDE_CODE_SESSION_ID=s1 handoff save -", DRAFT).fails(0, &[]);
    if worked_on {
        world.edit_as("s1", "a");
    }
    let briefing = compact(&world);
    has(&briefing, &["Read every string", "the raw strings", "No new crates", "`handoff resume`"]);
    assert_eq!(briefing.contains("Handle hashes"), has_next_actions, "{briefing}");
}

#[test]
fn a_subagent_gets_the_rules_of_a_track_that_its_session_holds() {
    let world = World::new();
    let dead_ends: String =
        (0..30).map(|n| format!("- Attempt {n} failed for a reason of its own\n")).collect();
    world.save("", &format!("{DRAFT}{dead_ends}"));
    let start = || {
        world
            .run_hook("context-guard", payload(&world, "SubagentStart", json!({ "agent_id": "a" })))
    };
    assert_eq!(start(), Value::Null);
    world.as_session("s1", "resume");
    let reply = start();
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "SubagentStart");
    has(context(&reply), &["No new crates", "failed for a reason", "Left out for length"]);
    lacks(context(&reply), &["Handle hashes"]);
    assert!(context(&reply).chars().count() <= 800);
}

#[rstest]
#[case("rate_limit", "stopped by a usage limit")]
#[case("server_error", "stopped by an error")]
fn the_next_session_is_told_why_the_last_one_stopped(#[case] error: &str, #[case] why: &str) {
    let world = World::new();

    let approval = json!({ "tool_name": "ExitPlanMode", "tool_response": { "plan": "1. Lex" } });
    world.run_hook("work-recorder", payload(&world, "PostToolUse", approval));
    world.run_hook("work-recorder", payload(&world, "StopFailure", json!({ "error": error })));
    let reply = world
        .replay("codex/SessionStart.startup", json!({ "session_id": "s2" }))
        .of("session-start-reader");
    has(context(&reply), &[why, "/transcript", "1. Lex", "claude --resume s1"]);
    lacks(&reply.to_string(), &["may still be running"]);

    world.run_hook("work-recorder", payload(&world, "Stop", json!({})));
    lacks(context(&world.start("s3")), &[why]);
}

#[rstest]
fn the_last_reply_is_kept_only_if_asked_for_and_masked(#[values(true, false)] is_asked_for: bool) {
    let world = World::new();
    world.write_user_settings(format!("keep_last_reply = {is_asked_for}"));
    world.edit_as("s1", "a");
    let reply = format!("{}Use {} for the parser next.", "Long. ".repeat(200), token());
    world.run_hook(
        "work-recorder",
        payload(&world, "Stop", json!({ "last_assistant_message": reply })),
    );
    assert_eq!(
        context(&world.start("s2")).contains("Use <redacted> for the parser next."),
        is_asked_for
    );
    assert_eq!(world.run("grep -r 'the parser next' ~/Library").code == Some(0), is_asked_for);
    assert_eq!(world.run(&format!("grep -r {} ~/Library", token())).code, Some(1));
}

#[rstest]
#[case("call_2", 2, "failed")]
#[case("call_2", 0, "passed")]
#[case("call_20", 0, "unknown")]
fn a_codex_checks_status_is_taken_from_the_transcript(
    #[case] id: &str,
    #[case] code: i32,
    #[case] outcome: &str,
) {
    let world = World::new();
    add_to_the_transcript(
        &world,
        json!({ "payload": { "type": "item_completed", "item": { "id": id, "exit_code": code } } }),
    );
    let call = json!({ "tool_input": { "command": "make test" }, "transcript_path": world.home.join("transcript") });
    world.replay("codex/PostToolUse.Bash-exit3", call);
    let draft = world.sh("handoff draft");
    has(draft.lines().find(|line| line.contains("`make test`")).unwrap(), &[outcome]);
}

#[test]
fn doctor_says_that_installing_again_adds_the_new_hooks() {
    let world = World::new();
    let entry = json!({ "type": "command", "command": "session-start-reader --host claude" });
    world.write(
        "../.claude/settings.json",
        json!({ "hooks": { "SessionStart": [{ "hooks": [entry] }] } }).to_string(),
    );
    has(
        &world.sh("handoff doctor"),
        &["context-guard on PostToolBatch", "handoff install --hooks", "to add what is missing"],
    );
}

#[rstest]
#[case("Go on.", true)]
#[case("Explain how the parser reports its errors.", false)]
fn a_subagent_gets_the_rules_of_a_note_that_its_session_was_told_to_go_on_with(
    #[case] prompt: &str,
    #[case] expected: bool,
) {
    let world = World::new();
    world.save("", DRAFT);
    let reply =
        world.session("s1").is_asked(prompt).send("context-guard", "SubagentStart", json!({}));
    assert_eq!(reply.to_string().contains("No new crates"), expected);
}
