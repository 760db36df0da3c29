//! Which sessions belong to one line of work, and what ends a line.

use rstest::rstest;
use serde_json::json;

use crate::no_note::{RULE, TASK, UNFINISHED, killed};
use crate::session::Session;
use crate::world::{World, has, lacks};

#[test]
fn a_file_that_changes_after_the_last_turn_is_not_that_sessions() {
    let world = World::new();
    killed(&world).commits("All three").replies("All done.");
    world.write("src/a.rs", "by hand");
    lacks(&world.next_briefing(), &[UNFINISHED, "To the user"]);
}

#[rstest]
#[case::by_resume(|session: &Session| drop(session.runs("handoff resume")), true)]
#[case::by_its_files(|session: &Session| _ = session.edits("src/a.rs"), true)]
#[case::by_a_script(|session: &Session| drop(session.runs("echo more >> src/a.rs")), true)]
#[case::other_files(|session: &Session| _ = session.edits("src/b.rs"), false)]
fn what_makes_a_session_part_of_a_line(#[case] act: fn(&Session), #[case] continues: bool) {
    let world = World::new();
    killed(&world).ends();
    let second = world.session("s2");
    act(second.is_asked("Make the error messages name the column."));
    second.ends();
    // The third knows only the second's files, and still gets all that the second was part of.
    world.session("s3").is_asked("Now rename the token type as well.").edits("src/a.rs");
    let resumed = world.json("handoff resume");
    assert_eq!(resumed["requests"][0], TASK);
    assert_eq!(resumed["requests"].as_array().unwrap().len(), if continues { 3 } else { 2 });
}

#[test]
fn the_hook_sees_a_resume_that_a_sandbox_kept_from_writing() {
    let world = World::new();
    killed(&world).commits("Step 1").replies("Next is the parser.");
    let second = world.session("s2");
    second.is_asked("What was left of the raw strings work? Do that.");
    second.record(
        "PostToolUse",
        json!({ "tool_name": "Bash", "tool_input": { "command": "handoff resume | head" } }),
    );
    assert_eq!(world.json("handoff resume")["requests"][0], TASK);
}

#[test]
fn a_greeting_does_not_finish_an_interrupted_request_but_other_work_outdates_it() {
    let world = World::new();
    world.session("s1").is_asked(TASK);
    world.session("s2").is_asked("hi").replies("Hello.");
    for number in 1..=3 {
        has(&world.next_briefing(), &[UNFINISHED, RULE]);
        let other = world.session(&format!("other-{number}"));
        other
            .is_asked("Add one more line to the second file.")
            .edits("src/b.rs")
            .commits("B")
            .replies("Done.");
    }
    lacks(&world.next_briefing(), &[UNFINISHED]);
}

#[test]
fn a_request_outlasts_a_save_in_the_middle_of_its_turn() {
    let world = World::new();
    let session = world.session("s1");
    session.is_asked("Explain the design to me.").replies("It is layered.");
    session.is_asked(TASK).saves("So far").edits("src/a.rs").hits_a_limit();
    assert_eq!(world.json("handoff resume")["requests"], json!([TASK]));
}

#[test]
fn work_that_was_stashed_during_a_save_on_another_branch_is_still_handed_on() {
    let world = World::new();
    killed(&world).replies("Half done.");
    world.sh("git stash -q; git switch -qc other; handoff save --title Other --next N");
    world.sh("git switch -q main; git stash pop -q");
    has(&world.next_briefing(), &[UNFINISHED, RULE, "Edited: src/a.rs"]);
}

#[test]
fn of_several_finished_lines_a_session_takes_up_the_one_that_it_names() {
    let world = World::new();
    killed(&world).commits("Step 1").replies("Next is the parser.");
    world.session("s2").is_asked("What does git rerere do?").replies("It remembers.");
    let third = world.session("s3");
    third.is_asked("Go on with the raw strings.").runs("handoff resume");
    third.edits("src/b.rs");
    assert_eq!(
        world.json("handoff resume")["requests"],
        json!([TASK, "Go on with the raw strings."])
    );
}

#[rstest]
#[case("add dark mode", false)]
#[case("do step 2", true)]
#[case("fix it", true)]
fn a_short_request_that_changes_other_files_is_new_work(
    #[case] prompt: &str,
    #[case] continues: bool,
) {
    let world = World::new();
    killed(&world).commits("Step 1").replies("Done.");
    world.session("s2").is_asked(prompt).edits("src/b.rs");
    assert_eq!(world.json("handoff resume")["requests"][0] == TASK, continues);
}

#[rstest]
fn a_line_ends_with_whoever_commits_or_discards_its_files(
    #[values("git commit -qam done", "git restore src/a.rs")] command: &str,
) {
    let world = World::new();
    killed(&world).replies("Half done.").is_asked("Keep at the parser for now.").hits_a_limit();
    let second = world.session("s2");
    second.is_asked("Deal with what is lying around, please.").hears_after(command);
    second.replies("Dealt with.");
    lacks(&world.next_briefing(), &[UNFINISHED]);
}

#[rstest]
fn the_users_later_edit_does_not_reopen_a_line(#[values(true, false)] is_resumed: bool) {
    let world = World::new();
    let session = killed(&world);
    session.replies("All done.").ends();
    world.sh("git commit -qam done; echo mine >> src/a.rs; echo mine >> src/b.rs");
    if is_resumed {
        world.sh("git restore src/a.rs");
        session.start("resume");
        session.is_asked("Which file has the lexer?").replies("The first.");
    }
    lacks(&world.next_briefing(), &[UNFINISHED]);
}

#[test]
fn a_fork_goes_on_with_its_parents_line() {
    let world = World::new();
    let mut session = killed(&world);
    session.replies("Step 1 is done.");
    session.id = "fork".into();
    session.start("fork");
    session.is_asked("Now do the second part as we discussed.").edits("src/b.rs");
    assert_eq!(world.json("handoff resume")["requests"][0], TASK);
}
