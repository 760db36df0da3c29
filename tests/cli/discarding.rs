//! The agent runs a command that discards work: what is kept before it, and what is told after it.

use rstest::rstest;
use serde_json::{Value, json};

use crate::lost_work::{EDIT, TOLD, after_an_edit, assert_it_comes_back};
use crate::restore::SHELF;
use crate::world::{World, has, lacks};

#[rstest]
#[case::reset("git reset -q --hard")]
#[case::checkout("git checkout -q -- .")]
#[case::from_below("cd src && git restore .")]
#[case::switch("git switch -q --discard-changes --detach HEAD")]
#[case::env("env -u PAGER git reset -q --hard")]
#[case::timeout("timeout -s KILL 5 git reset -q --hard")]
#[case::rm("rm -rf src")]
#[case::after_a_look("git diff --stat src/a.rs; git reset -q --hard")]
#[case::stash("git stash -q && git stash drop -q")]
fn work_made_and_wiped_in_one_turn_is_told_as_the_command_ends(#[case] wipe: &str) {
    let world = World::new();
    let session = world.session("s1");
    session.is_asked("Add up the prices.").runs(EDIT);
    has(&session.hears_after(wipe), &["To the user:", "[handoff:lost]", "src/a.rs", TOLD]);
    session.replies("Oh.").is_asked("And now?");
    lacks(&world.next_briefing(), &["[handoff:lost]", TOLD]);
    assert_it_comes_back(&world);
}

#[test]
fn the_alarm_and_what_the_commands_say_of_it() {
    let world = World::new();
    let session = world.session("s1");
    session.is_asked("Add up the prices.").runs(EDIT);
    let alarm = session.hears_after("git reset -q --hard");
    session.runs("echo try > tmp.py");
    session.runs("rm tmp.py");
    let commands = ["restore --list", "restore", "restore", "restore --path tmp.py"];
    let outputs =
        commands.map(|it| format!("$ handoff {it}\n{}", world.sh(&format!("handoff {it}"))));
    insta::assert_snapshot!(world.steady(&format!("{alarm}\n\n{}", outputs.join("\n"))));
}

#[test]
fn the_agent_may_discard_its_own_edit_by_name() {
    let world = World::new();
    let session = after_an_edit(&world);
    session.is_asked("Undo that.").runs("git restore src/a.rs");
    session.replies("Undone.");
    lacks(&world.next_briefing(), &["handoff restore"]);
    has(&world.sh("handoff restore"), &["Discarded on purpose: src/a.rs"]);
    assert_eq!(world.sh("git status -s"), "");
    world.sh("handoff restore --path src/a.rs");
    has(&world.read("src/a.rs"), &["price(items)"]);
}

#[rstest]
#[case::a_folder("scratch/x.py", "rm -rf scratch")]
#[case::a_pattern("run.log", "rm -f *.log")]
#[case::a_full_path("try.py", r#"rm "$PWD/try.py""#)]
fn the_agent_may_clear_away_its_own_new_files(#[case] path: &str, #[case] removal: &str) {
    let world = World::new();
    let session = world.session("s1");
    session.is_asked("Try it out.").edits(path).runs(removal);
    world.sh(&format!("handoff restore --path {path}"));
    assert_eq!(world.read(path), "a line by s1\n");
}

#[rstest]
fn a_folder_of_the_project_does_not_name_the_new_files_in_it(
    #[values("rm -rf src", "rm -rf *", "git clean -qf .")] wipe: &str,
) {
    let world = World::new();
    let session = world.session("s1");
    has(
        &session.is_asked("Add a file.").edits("src/new.rs").hears_after(wipe),
        &["src/new.rs", TOLD],
    );
}

#[rstest]
fn the_users_edit_is_missed_even_if_the_agent_names_it(#[values(true, false)] is_older: bool) {
    let world = World::new();
    if is_older {
        world.sh(EDIT);
    }
    let session = world.session("s1");
    session.is_asked("Look around.").replies("Seen.");
    // A file's time is too coarse to put it before a prompt that follows at once.
    world.sh(&format!("{EDIT}; touch -t 202001010000 src/a.rs"));
    session.is_asked("Tidy up.");
    if is_older {
        session.edits("src/a.rs");
    }
    has(&session.hears_after("git restore src/a.rs"), &["discarded by `git restore src/a.rs`"]);
    assert_it_comes_back(&world);
}

#[test]
fn a_worktree_is_kept_before_the_agent_removes_it() {
    let world = World::new();
    world.sh(&format!("git worktree add -q ../side; cd ../side; {EDIT}"));
    let told = world.session("s1").hears_after("git worktree remove --force ../side");
    has(&told, &["src/a.rs", "on branch side"]);
    world.sh("git switch -q side");
    assert_it_comes_back(&world);
}

#[test]
fn a_move_that_was_undone_is_no_alarm_and_can_be_had_back() {
    let world = World::new();
    let session = world.session("s1");
    session.runs("git mv src/a.rs src/c.rs");
    session.runs("git reset -q --hard");
    world.sh("handoff restore");
    assert_eq!(world.sh("git status -s"), " D src/a.rs\n?? src/c.rs\n");
}

#[test]
fn an_ordinary_command_keeps_nothing() {
    let world = World::new();
    world.sh(EDIT);
    let call =
        json!({ "hook_event_name": "PreToolUse", "tool_input": { "command": "cargo clean" } });
    assert_eq!(
        world.run_hook(
            "work-keeper",
            world.payload("claude/PostToolUse-bash-commit-quiet", call).to_string()
        ),
        Value::Null
    );
    assert!(!world.exists(SHELF));
}

#[test]
fn a_secret_in_the_command_is_not_stored() {
    let world = World::new();
    let token = crate::world::token();
    world.sh(EDIT);
    let told =
        world.session("s1").hears_after(&format!("git -c http.token={token} reset -q --hard"));
    has(&told, &[TOLD]);
    lacks(&told, &[&token]);
    assert_eq!(world.run(&format!("grep -r {token} .git/handoff")).code, Some(1));
}

#[rstest]
fn git_is_asked_as_often_however_many_files_went(#[values("true", "git add -A")] staging: &str) {
    let calls = [150, 300].map(|files| {
        let world = World::new();
        let write =
            |word| format!("for n in $(seq {files}); do echo {word} line $n >> src/f$n; done");
        world.sh(&format!("{}; git add -A; git commit -qm many", write("first")));
        let session = world.session_in("claude", "HANDOFF_LOG=debug", "s1");
        session.runs(&format!("{}; {staging}", write("second")));
        has(&session.hears_after("git reset -q --hard"), &[&format!("and {} more", files - 6)]);
        world.sh(&format!("grep -c ': git .* took' '{}'/debug.log", world.state_folder().display()))
    });
    assert_eq!(calls[0], calls[1]);
}

#[test]
fn the_alarms_command_works_where_another_text_has_taken_the_works_place() {
    let world = World::new();
    world.sh(
        "git switch -qc other; echo theirs > src/a.rs; git commit -qam other; git switch -q main",
    );
    world.sh(EDIT);
    let mine = world.read("src/a.rs");
    let alarm = world.session("s1").hears_after("git checkout -q other -- src/a.rs");
    has(&alarm, &["`handoff restore --overwrite` brings them back"]);
    world.run("handoff restore").fails(1, &["--overwrite"]);
    let undo = world.json("handoff restore --overwrite")["undo"].clone();
    assert_eq!(world.read("src/a.rs"), mine);
    world.sh(&format!("handoff restore --at {undo}"));
    assert_eq!(world.read("src/a.rs"), "theirs\n");
}

#[test]
fn the_remedy_for_a_large_file_still_merges_later_edits() {
    let world = World::new();
    world.sh("echo first > big; seq -f %01000g 1100 >> big; git add big; git commit -qm big");
    world.sh("echo my own work >> big");
    world.session("s1").replies("Done.");
    world.sh("git restore big; (echo later; cat big) > next; mv next big; git commit -qam later");
    let status = world.sh("handoff status");
    assert!(status.contains("restore --overwrite"), "{status}");
    world.sh("handoff restore --overwrite");
    assert_eq!(world.sh("head -1 big; tail -1 big"), "later\nmy own work\n");
}
