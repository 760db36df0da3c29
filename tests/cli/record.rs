//! The record has whole turns: replies, plans, and the user's reasons for refusing.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::{Value, json};

use crate::no_note::{RULE, TASK};
use crate::session::both_parts;
use crate::world::{World, has, in_parallel, lacks};

const POINTS: [&str; 4] =
    ["1. Split the lexer", "2. Count the hashes", "3. Report the column", "4. Fuzz it"];

fn plan() -> String {
    let points = POINTS.map(|point| format!("{point}. {}", "That takes some care. ".repeat(8)));
    format!("Here is my plan.\n{}\nThe risks: {}", points.join("\n"), "It may be slow. ".repeat(50))
}

#[test]
fn the_plan_that_a_yes_answered_is_handed_on() {
    let world = World::new();
    let session = world.session("s1");
    session
        .is_asked("How would you add raw strings?")
        .replies(&plan())
        .is_asked("yes, do all of it")
        .hits_a_limit();
    has(&world.next_briefing(), &POINTS);
    for number in 0..30 {
        let progress = format!("- Step {number}\n- is\n- done. {}", "It went well. ".repeat(60));
        session.replies(&progress).is_asked(if number % 2 == 0 {
            "ok, next"
        } else {
            "Now tidy that up as well, and mind the style."
        });
    }
    let resumed = world.run("handoff resume").out;
    has(&resumed, &POINTS);
    assert!(resumed.chars().count() <= 9000);
    let whole = world.run("handoff resume --full").out;
    assert_eq!((whole.matches("- Step ").count(), whole.contains("[…]")), (30, false));
}

#[test]
fn resume_has_a_whole_review() {
    let world = World::new();
    let review = String::from_iter(
        (1..=40).map(|number| format!("{number}. {}\n", "This is wrong. ".repeat(10).trim())),
    );
    world.session("s1").is_asked("Review the branch.").replies(&review).ends();
    let resumed = world.session("s2").is_asked("fix 1, 2 and 4").runs("handoff resume");
    has(&resumed, &Vec::from_iter(review.lines()));
}

#[test]
fn a_bare_yes_is_no_request() {
    let world = World::new();
    let session = world.session("s1");
    session
        .is_asked(TASK)
        .edits("src/a.rs")
        .replies("Shall I commit?")
        .is_asked("y")
        .commits("Lex raw strings")
        .replies("landed");
    assert_snapshot!("ends_with_a_yes", world.steady(&world.next_briefing()));
}

fn plan_call(text: &str) -> Value {
    json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": text } })
}

#[test]
fn a_plan_is_recorded_before_it_is_answered() {
    let world = World::new();
    world
        .session("s1")
        .is_asked(TASK)
        .record("PreToolUse", plan_call("# Plan\n1. Lex"))
        .hits_a_limit();
    assert_snapshot!("plan_then_a_limit", world.next_briefing());
}

#[rstest]
#[case("claude", json!({ "tool_name": "ExitPlanMode", "tool_input": {}, "tool_response": { "plan": "Lex it" } }))]
#[case("copilot", json!({ "tool_name": "exit_plan_mode", "tool_input": { "summary": "Lex it" }, "tool_result": { "text_result_for_llm": "Plan approved! Exited." } }))]
#[case("qwen", json!({ "tool_name": "exit_plan_mode", "tool_input": { "plan": "Lex it" }, "tool_response": { "llmContent": "User approved." } }))]
#[case("gemini", json!({ "tool_name": "exit_plan_mode", "tool_response": { "returnDisplay": "Plan approved: ../plan.md" } }))]
fn each_hosts_approved_plan_is_recorded(#[case] host: &'static str, #[case] call: Value) {
    let world = World::new();
    world.write("../plan.md", "Lex it");
    world.session_in(host, "", "s1").is_asked(TASK).record("PostToolUse", call);
    has(&world.next_briefing(), &["- Agent's plan: Lex it\n- User: (accepted that plan)"]);
}

#[test]
fn codexs_plan_is_read_from_the_file_that_the_next_prompt_names() {
    let world = World::new();
    world.write("../approved-plan.md", "Lex it");
    world.session_in("codex", "", "s1").is_asked(TASK).record("Stop", json!({}));
    world
        .session_in("codex", "", "s2")
        .is_asked("Read the approved plan at ../approved-plan.md and implement it.");
    has(&world.next_briefing(), &[RULE, "- Agent's plan: Lex it"]);
}

#[rstest]
fn a_plan_that_is_approved_with_a_cleared_context_is_one_task(
    #[values(true, false)] is_approved: bool,
) {
    let world = World::new();
    let mut session = world.session("s1");
    session.is_asked(TASK).record("PreToolUse", plan_call("Lex it")).ends();
    session.id = "s2".into();
    session.start("clear");
    if !is_approved {
        session.is_asked("What does the licence allow?");
    }
    session.replies("It lexes.");
    let resumed = world.json("handoff resume");
    assert_eq!(
        (&resumed["unfinished"], &resumed["last_reply"]),
        (&json!(false), &json!("It lexes."))
    );
    assert_eq!(resumed["requests"][0] == TASK, is_approved);
    assert_eq!(resumed["other_work"] == json!([]), is_approved);
}

#[rstest]
#[case(
    "claude/PostToolBatch-plan-rejected",
    "- User: (refusing the plan) PLANFEEDBACK no new deps"
)]
#[case(
    "claude/PostToolBatch-rejected-with-feedback",
    "- User: (refusing `touch zzz`) FEEDBACK never touch zzz"
)]
fn a_reason_for_refusing_is_the_users_words(#[case] payload: &str, #[case] told: &str) {
    let world = World::new();
    world.session("s1").is_asked(TASK);
    world.replay(payload, json!({}));
    has(&world.next_briefing(), &[told]);
}

#[test]
fn a_timers_prompts_are_not_the_users() {
    let world = World::new();
    let session = world.session("s1");
    let timer = "Check the build, and call it a day";
    let stop = |reply: &str| json!({ "last_assistant_message": reply, "session_crons": [{ "prompt": timer }] });
    session
        .is_asked(TASK)
        .replies("Done.")
        .is_asked("No: count the hashes.")
        .record("Stop", stop("Counted."));
    for _ in 0..30 {
        assert_eq!(
            session.send("wrap-up-detector", "UserPromptSubmit", json!({ "prompt": timer })),
            Value::Null
        );
        session.record("Stop", stop(&"The build is green. ".repeat(20)));
    }
    let briefing = world.next_briefing();
    has(&briefing, &["No: count the hashes.", "Counted."]);
    lacks(&briefing, &[timer]);
}

#[test]
fn a_prompt_in_tags_is_said_to_be_left_out() {
    let world = World::new();
    world.session("s1").is_asked("<user_story>Log in</user_story>").replies("It logs in.");
    assert_snapshot!("tagged_prompt", world.next_briefing());
}

#[test]
fn a_reply_that_another_hook_forced_does_not_hide_the_one_before() {
    let world = World::new();
    let forced =
        json!({ "last_assistant_message": "Nothing to record.", "stop_hook_active": true });
    world
        .session("s1")
        .is_asked("Why is the build slow?")
        .replies("The linker.")
        .record("Stop", forced);
    has(&world.next_briefing(), &["The linker."]);
    assert_eq!(world.json("handoff resume")["last_reply"], "The linker.\n\nNothing to record.");
}

#[test]
fn an_unattended_run_hears_how_the_last_ended_and_a_person_hears_of_their_own() {
    let (world, unattended) = (World::new(), "CLAUDE_CODE_SESSION_ATTENDED=0");
    world.session("s1").is_asked("Why is the build slow?").replies("The linker.");
    world
        .session_in("claude", unattended, "s2")
        .is_asked("Do the next item.")
        .replies("BLOCKED: no database")
        .ends();
    assert_snapshot!(
        "to_a_script",
        both_parts(&world.session_in("claude", unattended, "s3").briefing)
    );
    has(&world.next_briefing(), &["The linker."]);
}

#[test]
fn twenty_sessions_at_once_lose_no_turn() {
    let world = World::new();
    in_parallel(20, |number| {
        let session = world.session(&format!("s{number}"));
        session
            .is_asked(&format!("Request {number}."))
            .hears_after_editing(&format!("file-{number}"));
        session.replies(&format!("Reply {number}."));
    });
    let resumed = world.json("handoff resume");
    for task in resumed["other_work"].as_array().unwrap().iter().chain([&resumed]) {
        let number = &task["session"].as_str().unwrap()[1..];
        assert_eq!(task["requests"], json!([format!("Request {number}.")]));
        assert_eq!(task["last_reply"], format!("Reply {number}."));
    }
    assert_eq!(resumed["other_work"].as_array().unwrap().len(), 19);
}
