//! Which words are recorded, in each host, and the user's say in that.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, has, in_parallel, lacks};

const WORDS: &str = "Teach the zebra to lex";

fn is_on_disk(world: &World, words: &str) -> bool {
    world.run(&format!("grep -rq '{words}' ~")).code == Some(0)
}

#[rstest]
#[case("claude", json!({
    "tool_name": "AskUserQuestion",
    "tool_response": { "answers": { "Which parser?": "nom" } },
}))]
#[case("codex", json!({
    "tool_name": "request_user_input",
    "tool_input": { "questions": [{ "id": "parser", "question": "Which parser?" }] },
    "tool_response": r#"{"answers":{"parser":{"answers":["nom"]}}}"#,
}))]
#[case("gemini", json!({
    "tool_name": "ask_user",
    "tool_input": { "questions": [{ "question": "Which parser?" }] },
    "tool_response": { "llmContent": r#"{"answers":{"0":"nom"}}"# },
}))]
#[case("copilot", json!({
    "tool_name": "AskUserQuestion",
    "tool_input": { "message": "Which parser?" },
    "tool_result": { "text_result_for_llm": "User responded: nom" },
}))]
#[case("qwen", json!({
    "tool_name": "ask_user_question",
    "tool_input": { "questions": [{ "question": "Which parser?", "header": "Parser" }] },
    "tool_response": { "llmContent": "User has provided the following answers:\n\n**Parser**: nom" },
}))]
fn each_hosts_prompts_answers_and_ending_are_recorded(
    #[case] host: &'static str,
    #[case] answer: Value,
) {
    let world = World::new();
    world.session_in(host, "", "s1").is_asked(WORDS).record("PostToolUse", answer).ends();
    let briefing = world.next_briefing();
    has(
        &briefing,
        &[&format!("- User: {WORDS}\n- User: (asked \"Which parser?\") nom\n"), "was cut off"],
    );
}

#[test]
fn only_what_the_user_typed_is_a_request() {
    let world = World::new();
    let session = world.session("s1");
    session
        .is_asked("/review")
        .is_asked("/review the lexer")
        .is_asked("")
        .is_asked("exit")
        .is_asked("/tmp/a.log");
    world.replay("claude/UserPromptSubmit-task-notification", json!({}));
    session
        .record("UserPromptSubmit", json!({ "prompt": "A brief for a subagent", "agent_id": "a" }));
    // It is wired twice, as by the plugin and by settings.
    session.is_asked(WORDS).is_asked(WORDS);
    session.replies("Pushed.\n\n::git-push{cwd=\"/a\" branch=\"b\"}");
    session.record("Stop", json!({ "last_assistant_message": "A subagent's", "agent_id": "a" }));
    let resumed = world.json("handoff resume");
    assert_eq!(resumed["requests"], json!(["/review the lexer", "/tmp/a.log", WORDS]));
    assert_eq!(resumed["last_reply"], "Pushed.");
}

#[test]
fn prompts_that_arrive_together_are_all_counted() {
    let world = World::new();
    let session = world.session("s1");
    in_parallel(50, |number| _ = session.is_asked(&format!("{number} {}", "word ".repeat(790))));
    let printed = world.run("handoff resume").out;
    let gaps = printed.lines().filter_map(|line| line.strip_prefix("- […] ")?.split(' ').next());
    let left_out: usize = gaps.map(|number| number.parse::<usize>().unwrap()).sum();
    assert_eq!(left_out + printed.matches("- User: ").count(), 50);
}

#[rstest]
#[case("", "", [true, true])]
#[case("keep_prompts = false", "", [false, false])]
#[case("", "Keep-Prompts = false\r\n", [false, false])]
#[case("keep_prompts = false", "keep_prompts = true\nkeep_last_reply = true", [false, false])]
#[case("keep_last_reply = false", "", [true, false])]
#[case("keep_prompts = false\nkeep_last_reply = true", "", [false, true])]
#[case("", "enabled = false", [false, false])]
fn the_settings_decide_what_is_kept(
    #[case] users: &str,
    #[case] projects: &str,
    #[case] kept: [bool; 2],
) {
    let world = World::new();
    world.write_user_settings(users);
    world.write(".handoff.toml", projects);
    world.session("s1").is_asked(WORDS).replies("The zebra lexes");
    let briefing = world.next_briefing();
    assert_eq!([WORDS, "The zebra lexes"].map(|words| is_on_disk(&world, words)), kept);
    assert_eq!([WORDS, "The zebra lexes"].map(|words| briefing.contains(words)), kept);
}

fn in_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[rstest]
#[case("keep_prompt = false".into(), "`keep_prompt`: no such setting")]
#[case("keep_prompts = False".into(), "line 1")]
#[case("keep_prompts = \"false\"".into(), "`keep_prompts`: invalid type")]
#[case("\nkeep_prompts: false".into(), "line 2")]
#[case(in_utf16("keep_prompts = false"), "is not UTF-8")]
fn settings_that_are_not_understood_keep_no_words(
    #[case] settings: Vec<u8>,
    #[case] cause: &str,
    #[values(true, false)] are_the_users: bool,
) {
    let world = World::new();
    if are_the_users {
        world.write_user_settings(settings);
    } else {
        world.write(".handoff.toml", settings);
    }
    let session = world.session("s1");
    session.is_asked(WORDS).edits("src/a.rs").replies(WORDS);
    assert!(!is_on_disk(&world, WORDS));
    let warning = session.briefing["systemMessage"].as_str().unwrap();
    has(warning, &["no prompts or replies are kept until", cause]);
}

#[rstest]
fn a_slip_in_turning_the_hooks_off_leaves_only_the_warning(
    #[values("enabled = False", "enable = false", "disabled = true", "activation = opt-in")]
    settings: &str,
) {
    let world = World::new();
    world.quick_save("", "Lexer");
    world.write_user_settings(settings);
    let reply = world.start("s1");
    has(reply["systemMessage"].as_str().unwrap(), &["the hooks are off"]);
    lacks(&reply.to_string(), &["Lexer"]);
}

#[rstest]
fn a_clone_cannot_turn_the_hooks_on(#[values("enabled = true", "enabled = True")] clones: &str) {
    let world = World::new();
    world.quick_save("", "Lexer");
    world.write_user_settings("enabled = false");
    world.write(".handoff.toml", clones);
    let session = world.session("s1");
    session.is_asked(WORDS);
    assert_eq!(session.briefing, Value::Null);
    assert!(!is_on_disk(&world, WORDS));
}

#[rstest]
#[case("", "keep_prompts = false", false)]
#[case("activation = 'opt-in'", "", true)]
fn a_checkouts_ignored_settings_hold_in_its_worktrees(
    #[case] users: &str,
    #[case] checkouts: &str,
    #[case] is_kept: bool,
) {
    let mut world = World::new();
    world.write_user_settings(users);
    world.write(".handoff.toml", checkouts);
    world.sh("echo .handoff.toml > .git/info/exclude; git worktree add -q ../side");
    world.project = world.home.join("side");
    world.session("s1").is_asked(WORDS);
    assert_eq!(is_on_disk(&world, WORDS), is_kept);
}

#[test]
fn what_was_kept_is_no_longer_shown_once_it_is_refused() {
    let world = World::new();
    world.session("s1").is_asked(WORDS).edits("src/a.rs").replies("The zebra lexes");
    world.write(".handoff.toml", "keep_prompts = false");
    lacks(&world.next_briefing(), &["zebra"]);
}

#[test]
fn nothing_is_recorded_outside_git() {
    let world = World::bare();
    world.session("s1").is_asked(WORDS).replies(WORDS).ends();
    assert!(!world.state_folder().exists());
}

#[test]
fn the_words_are_in_no_note_export_or_git_directory() {
    let world = World::new();
    let session = world.session("s1");
    session.is_asked(WORDS).edits("src/a.rs").replies(WORDS);
    world.session("s2").is_asked("go on").runs("handoff resume; handoff draft");
    session.saves("Lexer").runs("handoff export --output ../out");
    assert!(world.exists("../out"));
    let holders = world.sh(&format!("grep -rl '{WORDS}' ~"));
    assert!(holders.lines().all(|path| path.ends_with("/s1/exchange.jsonl")), "{holders}");
}

#[test]
fn forget_deletes_this_projects_sessions_or_everyones() {
    let mut world = World::new();
    world.sh("git worktree add -q ../side; git init -q ../other");
    for folder in ["other", "side", "project"] {
        world.project = world.home.join(folder);
        world.session(folder).is_asked(&format!("{WORDS} in {folder}")).edits("new.rs");
    }
    world.write(".handoff.toml", "not even TOML");
    let mut said = world.sh("handoff forget --sessions --dry-run");
    assert!(is_on_disk(&world, "lex in project"));
    said += &world.sh("handoff forget --sessions; handoff forget --sessions");
    let left = ["other", "side", "project"].map(|it| is_on_disk(&world, &format!("lex in {it}")));
    assert_eq!(left, [true, false, false]);
    said += &world.sh("cd ~; handoff forget --sessions --all");
    assert_eq!(world.sh("find ~ -name '*.jsonl'"), "");
    assert_snapshot!("forget_sessions", said);
    world.run("handoff forget --all").fails(1, &["--sessions"]);
    world.run("handoff forget --sessions note.md").fails(1, &["cannot be used with"]);
}

#[test]
fn install_says_what_is_kept_unless_it_is_refused() {
    let world = World::new();
    let said = world.sh("handoff install --hooks --host claude --host codex");
    assert_eq!(said.matches("keep_prompts = false").count(), 1);
    world.write_user_settings("keep_prompts = false");
    lacks(&world.sh("handoff install --hooks"), &["keep_prompts"]);
}

#[rstest]
#[case::the_plugin("CLAUDE_PLUGIN_ROOT=/plugin", "true")]
#[case::a_teammates_wiring(
    "",
    "XDG_STATE_HOME=~/teammate HOME=~/teammate handoff install --hooks --scope project"
)]
fn whoever_did_not_install_is_told_once(#[case] variables: &str, #[case] wiring: &str) {
    let world = World::new();
    world.sh(wiring);
    let reply = world.session_in("claude", variables, "s1").send(
        "work-recorder",
        "UserPromptSubmit",
        json!({ "prompt": WORDS }),
    );
    let line = reply["systemMessage"].as_str().unwrap();
    assert_snapshot!("notice_of_kept_prompts", line.rsplit_once(" in ").unwrap().0);
    assert!(line.ends_with("config.toml."), "{line}");
    world.session_in("claude", variables, "s2").is_asked(WORDS);
}

#[test]
fn whoever_wired_the_project_is_not_told_again() {
    let world = World::new();
    world.sh("handoff install --hooks --scope project");
    world.session("s1").is_asked(WORDS);
}

#[rstest]
#[case("What is the database password?", "<redacted>")]
#[case("Which bucket?", "S3bucket9x")]
fn a_bare_answer_is_masked_if_a_secret_was_asked_for(#[case] question: &str, #[case] kept: &str) {
    let world = World::new();
    world.session("s1").is_asked(WORDS).replies(question).is_asked("S3bucket9x");
    assert_eq!(world.json("handoff resume")["requests"][1], kept);
}

#[rstest]
#[case("files", "--track zebra")]
#[case("log", "--track zebra")]
#[case("next", "")]
fn nothing_of_a_forgotten_note_is_left(#[case] store: &str, #[case] track: &str) {
    let world = World::new();
    world.session("s1").edits("src/a.rs");
    let saved =
        world.as_session("s1", &format!("save --title zebra --next zebra --store {store} {track}"));
    world.session("s2").runs("handoff resume");
    world.sh(&format!("handoff forget '{}'", saved["id"].as_str().unwrap()));
    assert_eq!(world.run("grep -rl zebra ~").out, "");
}
