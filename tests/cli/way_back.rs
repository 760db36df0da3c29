//! A session that is still open hears what others have done, in mid-turn too.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::Value;

use crate::no_note::killed;
use crate::session::both_parts;
use crate::world::{World, has, lacks};

#[rstest]
fn the_turns_of_whoever_went_on_are_told_once(#[values(true, false)] is_resumed: bool) {
    let world = World::new();
    let first = killed(&world);
    first.hits_a_limit();
    let second = world.session_in("codex", "", "s2");
    second.is_asked("go on").replies("It parses.").is_asked("Rename the type to RawText.");
    second.runs("echo RawText >> src/b.rs");
    second.replies("Renamed.");
    let heard =
        if is_resumed { both_parts(&first.start("resume")) } else { first.hears_at_a_prompt() };
    assert_snapshot!("way_back", heard);
    assert_eq!(first.hears_at_a_prompt(), "");
    has(&second.hears_at_a_prompt(), &["What comes next?"]);
}

#[test]
fn a_session_on_other_work_is_not_told() {
    let world = World::new();
    let first = killed(&world);
    first.replies("Half done.");
    world.session("s2").is_asked("Draw a logo for the site.").edits("logo").replies("Drawn.");
    assert_eq!(first.hears_at_a_prompt(), "");
}

#[rstest]
fn a_move_in_mid_turn_is_told_once(
    #[values(("git switch -qc other", "This is now other, not main."), ("git stash -q", "src/a.rs is in stash@{0}"))]
    moved: (&str, &str),
    #[values("", "ls", "git commit -q --allow-empty -m Own")] next_command: &str,
) {
    let world = World::new();
    let session = killed(&world);
    world.sh(moved.0);
    let mut heard =
        if next_command.is_empty() { String::new() } else { session.hears_after(next_command) };
    session.replies("Done.");
    heard += &session.hears_at_a_prompt();
    assert_eq!(heard.matches("[handoff:moved]").count(), 1, "{heard}");
    has(&heard, &[moved.1]);
    lacks(&heard, &["Own"]);
}

#[test]
fn committing_its_work_straight_after_a_stop_is_never_news() {
    let world = World::new();
    let session = killed(&world);
    for _ in 0..10 {
        session.edits("src/a.rs").runs("echo more >> src/b.rs");
        session.replies("Done.");
        world.sh("git commit -qam Mine");
        assert_eq!(session.hears_at_a_prompt(), "");
    }
}

#[test]
fn gemini_hears_at_its_first_prompt_what_it_would_discard_at_a_resume() {
    let world = World::new();
    let session = world.session_in("gemini", "", "s1");
    session.is_asked("How does the lexer work?").replies("Like so.").ends();
    world.sh("git switch -qc other");
    assert_eq!(session.start("resume"), Value::Null);
    has(&session.hears_at_a_prompt(), &["This is now other, not main."]);
}

#[rstest]
#[case("session-start-reader", "claude/SessionStart-startup")]
#[case("wrap-up-detector", "claude/UserPromptSubmit-plain")]
fn a_hook_that_is_wired_twice_says_each_thing_once(#[case] hook: &str, #[case] event: &str) {
    let world = World::new();
    world.quick_save("", "Lexer");
    let payload =
        world.payload(event, serde_json::json!({ "prompt": "Let's call it a day" })).to_string();
    let copies = [
        format!("'{}'", crate::world::programs().join(hook).display()),
        format!("{hook} --host claude"),
    ];
    let replies = crate::world::in_parallel(2, |index| world.run_hook(&copies[index], &payload));
    assert_eq!(replies.iter().filter(|reply| !reply.is_null()).count(), 1);
}
