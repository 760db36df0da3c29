//! Which sessions make one task, and which tasks the next session hears of.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::{Value, json};

use crate::no_note::{RULE, TASK, UNFINISHED, killed};
use crate::session::Session;
use crate::world::{World, context, has, lacks};

#[test]
fn a_file_that_changes_after_the_last_turn_is_not_that_sessions() {
    let world = World::new();
    killed(&world).commits("All three").replies("All done.");
    world.write("src/a.rs", "by hand");
    lacks(&world.next_briefing(), &[UNFINISHED, "To the user"]);
}

#[rstest]
#[case::by_resume(|session: &Session| drop(session.runs("handoff resume")), true)]
#[case::by_name(|session: &Session| drop(session.runs("handoff resume --session s1")), true)]
#[case::its_files(|session: &Session| _ = session.edits("src/a.rs"), false)]
fn only_an_act_makes_a_session_part_of_a_task(#[case] act: fn(&Session), #[case] continues: bool) {
    let world = World::new();
    killed(&world).ends();
    act(world.session("s2").is_asked("Make the error messages name the column."));
    assert_eq!(world.json("handoff resume")["requests"][0] == TASK, continues);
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
    has(&world.next_briefing(), &[UNFINISHED, RULE, "Uncommitted: src/a.rs"]);
}

#[rstest]
fn a_task_ends_with_whoever_commits_or_discards_its_files(
    #[values("git commit -qam done", "git restore src/a.rs")] command: &str,
) {
    let world = World::new();
    killed(&world).replies("Half done.").is_asked("Keep at the parser for now.").hits_a_limit();
    let second = world.session("s2");
    second.is_asked("Deal with what is lying around, please.").hears_after(command);
    second.replies("Dealt with.");
    lacks(&world.next_briefing(), &[UNFINISHED, "src/a.rs uncommitted"]);
}

#[rstest]
fn the_users_later_edit_does_not_reopen_a_task(#[values(true, false)] is_resumed: bool) {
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
fn a_fork_goes_on_with_its_parents_task() {
    let world = World::new();
    let mut session = killed(&world);
    session.replies("Step 1 is done.");
    session.id = "fork".into();
    session.start("fork");
    session.is_asked("Now do the second part as we discussed.").edits("src/b.rs");
    assert_eq!(world.json("handoff resume")["requests"][0], TASK);
}

#[test]
fn a_question_that_was_abandoned_is_not_told_once_other_work_has_been_done() {
    let world = World::new();
    world.session("s1").is_asked("Why is the build slow?").ends();
    world.session("s2").is_asked(TASK).edits("src/b.rs").commits("Lex").replies("Done.").ends();
    lacks(&(world.next_briefing() + &world.run("handoff resume").out), &["build slow"]);
}

#[test]
fn the_latest_task_leads_and_an_earlier_ones_file_gets_a_line() {
    let world = World::new();
    world
        .session("s1")
        .is_asked("Try a query on the logs.")
        .edits("scratch.sql")
        .replies("Good night.")
        .ends();
    world.session("s2").is_asked(TASK).record("Interrupt", json!({}));
    assert_snapshot!("latest_then_a_line", world.next_briefing());
    has(&world.sh("handoff resume --session s1"), &["Uncommitted: scratch.sql", "Good night."]);
}

#[test]
fn a_limit_before_any_edit_keeps_its_line_for_a_week() {
    let world = World::new();
    world.session("s1").is_asked(TASK).hits_a_limit();
    world.session("s2").is_asked("What does git rerere do?").replies("It remembers.");
    has(
        &world.next_briefing(),
        &["was stopped by a usage limit: \"Do three things", "--session s1"],
    );
    assert_eq!(world.json("handoff resume")["other_work"][0]["requests"], json!([TASK]));
    world.let_days_pass(8);
    lacks(&world.next_briefing(), &["Do three things"]);
}

#[test]
fn a_failing_check_does_not_make_a_task_unfinished() {
    let world = World::new();
    let session = world.session("s1");
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" }, "error": "Exit code 101\nerror: no Cargo.toml" });
    session
        .is_asked("How is this tested?")
        .record("PostToolUseFailure", call)
        .replies("With make.");
    let briefing = world.next_briefing();
    has(&briefing, &["Do not bring it up", "With make."]);
    lacks(&briefing, &["To the user"]);
}

#[test]
fn no_tasks_words_come_under_anothers_heading() {
    let world = World::new();
    world.write(".handoff.toml", "briefing_chars = 1000");
    for name in ["one", "two", "three"] {
        world
            .session(name)
            .is_asked(&format!("Task {name}. {}", "More of it. ".repeat(90)))
            .edits(name)
            .replies(&format!("Reply {name}."))
            .ends();
    }
    let reply = world.start("next");
    assert!(context(&reply).chars().count() <= 1000);
    let (latest, earlier) = context(&reply).split_once("Earlier tasks:").unwrap();
    has(latest, &["Task three", "Reply three"]);
    lacks(latest, &["Task one", "Task two"]);
    lacks(earlier, &["Task three", "Reply"]);
}

#[test]
fn edits_that_were_rewound_are_said_to_be_gone() {
    let world = World::new();
    killed(&world).edits("src/b.rs").runs("touch scratch");
    world.session("s1").runs("rm scratch");
    world.sh("git commit -qm one src/b.rs; git restore .");
    let briefing = world.next_briefing();
    has(&briefing, &["Its edits are gone from: src/a.rs\n", "Committed files: src/b.rs\n"]);
    lacks(&briefing, &["scratch"]);
}

#[test]
fn a_side_chat_does_not_take_the_main_conversations_place() {
    let world = World::new();
    let mut session = world.session_in("codex", "", "main");
    session.is_asked(TASK).replies("Step 1 is done.").is_asked("Now the parser, please.");
    session.id = "side".into();
    session.start("fork");
    session.is_asked("What is a raw string?").replies("One with no escapes.");
    has(
        &world.next_briefing(),
        &["`codex resume main`", "has not answered the last request", "User, in a side chat"],
    );
    assert_eq!(world.json("handoff resume")["last_reply"], "Step 1 is done.");
}

#[test]
fn a_note_by_a_session_that_changed_nothing_answers_for_what_was_left() {
    let world = World::new();
    killed(&world).replies("Half done.").ends();
    world.session("s2").is_asked("Write a note on where this stands.").saves("Lexer");
    world.sh("git stash -q");
    assert_eq!(world.verdict(""), "drifted stashed");
}

#[test]
fn resume_opens_with_this_worktrees_work_and_a_named_track_with_no_other() {
    let mut world = World::new();
    world.sh("git worktree add -q ../side");
    killed(&world).replies("Half done.");
    let main = std::mem::replace(&mut world.project, world.home.join("side"));
    world.session("s2").is_asked("Draw a logo for the site.").edits("logo").saves("Logo");
    world.project = main;
    assert!(world.run("handoff resume").out.starts_with("The latest task"));
    lacks(&world.run("handoff resume --track side").out, &[RULE, "Do three things"]);
    has(&world.sh("handoff resume --session s2"), &["Draw a logo", "Uncommitted: logo"]);
}

#[test]
fn a_branchs_history_outlives_its_worktree_and_the_repositorys_name() {
    let mut world = World::new();
    world.sh("git worktree add -q ../side");
    let main = std::mem::replace(&mut world.project, world.home.join("side"));
    killed(&world).commits("Step 1").replies("Next is the parser.").ends();
    world.project = main;
    world.sh("git worktree remove ../side; mv $PWD ~/renamed; git -C ~/renamed worktree add -q ~/again side");
    world.project = world.home.join("again");
    has(&world.next_briefing(), &[RULE, "Step 1", "Next is the parser."]);
    world.sh("handoff forget --sessions");
    assert_eq!(world.run("grep -r 'no dependencies' ~").code, Some(1));
}

#[test]
fn another_repository_at_the_same_path_hears_nothing_and_can_still_forget() {
    let world = World::new();
    killed(&world).ends();
    world.sh("rm -rf .git; git init -q");
    assert_eq!(world.start("s2"), Value::Null);
    world.sh("handoff forget --sessions");
    assert_eq!(world.run("grep -r 'no dependencies' ~").code, Some(1));
}

#[test]
fn words_expire_unless_their_work_is_still_uncommitted() {
    let world = World::new();
    killed(&world).replies("Half done.").ends();
    world.session("s2").is_asked("Why is the build slow?").replies("The linker.").ends();
    world.let_days_pass(31);
    world.start("s3");
    assert_eq!(world.run("grep -r 'build slow' ~").code, Some(1));
    has(&world.next_briefing(), &[RULE]);
}

#[test]
fn a_damaged_index_is_made_again() {
    let world = World::new();
    killed(&world).ends();
    world.sh("echo '[{' > \"$(find ~ -name index.json)\"");
    has(&world.next_briefing(), &[RULE]);
}

#[test]
fn a_request_after_the_clock_has_gone_back_is_still_told() {
    let world = World::new();
    let session = killed(&world);
    session.saves("Lexer").replies("Saved.");
    world.shift_the_record(chrono::TimeDelta::minutes(2));
    world.sh("rm -r .handoffs .git/handoff/notes");
    session.is_asked("One more thing: leave the docs to me.");
    assert_eq!(
        world.json("handoff resume")["requests"],
        json!(["One more thing: leave the docs to me."])
    );
}

#[test]
fn an_unknown_or_ambiguous_session_is_refused() {
    let world = World::new();
    for id in ["abc1", "abc2"] {
        world.session(id).is_asked(TASK);
    }
    let said = ["abc", "x"]
        .map(|id| world.run(&format!("handoff resume --session {id}")).fails(1, &[]).err);
    assert_snapshot!("no_such_session", said.concat());
}
