//! Work that only git holds, or that is in another work tree, comes back too.

use rstest::rstest;
use serde_json::{Value, json};

use crate::every_call::follow;
use crate::session::both_parts;
use crate::world::{World, has, lacks};

const WORK: &str = "seq -f 'let by_hand_%g = 1;' 10 >> src/a.rs";
const SUBMODULE: &str = "git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm lib";

#[test]
fn a_stash_that_is_popped_and_then_reset_comes_back() {
    let world = World::new();
    world.sh(&format!("{WORK}; git stash -q"));
    follow(&world, &world.session("s1").hears_after("git stash pop -q && git reset -q --hard"));
    has(&world.read("src/a.rs"), &["by_hand_10"]);
}

#[test]
fn work_that_is_only_staged_is_kept_and_wiping_it_is_not_intact() {
    let world = World::new();
    world.sh(&format!("{WORK}; git add src; git restore --worktree --source HEAD src"));
    world.quick_save("", "Note");
    let alarm = world.session("s1").hears_after("git reset -q --hard");
    assert_ne!(world.json("handoff compare")["work"], "intact");
    follow(&world, &alarm);
    has(&world.read("src/a.rs"), &["by_hand_10"]);
}

#[rstest]
fn work_in_a_submodule_is_kept_and_wiping_it_is_not_intact(
    #[values("git submodule -q foreach git reset -q --hard", "sh ~/wipe")] wipe: &str,
) {
    let world = World::new();
    world.sh(&format!("{SUBMODULE}; echo 'git -C lib reset -q --hard' > ~/wipe; cd lib; {WORK}"));
    let session = world.session("s1");
    world.quick_save("", "Note");
    assert_eq!(world.json("handoff compare")["work"], "intact");
    let alarm = session.hears_after(wipe);
    assert_ne!(world.json("handoff compare")["work"], "intact");
    follow(&world, &alarm);
    has(&world.read("lib/src/a.rs"), &["by_hand_10"]);
}

#[rstest]
#[case::submodule(SUBMODULE, "echo x >> lib/src/a.rs")]
#[case::private("echo A=1 > .env", "sleep 0.02; echo A=2 > .env")]
fn a_pass_is_not_current_after_a_change_that_is_not_read(
    #[case] before: &str,
    #[case] change: &str,
) {
    let world = World::new();
    world.sh(before);
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" }, "tool_response": { "stdout": "" } });
    world.session("s1").record("PostToolUse", call);
    world.quick_save("", "Note");
    has(&world.sh("handoff resume"), &["current"]);
    world.sh(change);
    let resumed = world.run("handoff resume").out;
    has(&resumed, &["stale"]);
    if change.contains(".env") {
        lacks(&resumed, &["intact"]);
    }
}

#[rstest]
fn a_worktree_that_no_session_has_visited_comes_back(
    #[values(
        "git worktree remove -f side",
        "for w in ../trees/*; do git worktree remove -f $w; done"
    )]
    removal: &str,
) {
    let world = World::new();
    world.sh(&format!("git worktree add -q ../trees/side; cd ../trees/side; {WORK}"));
    has(&world.session("s1").hears_after(removal), &["[handoff:lost]", "on branch side"]);
    world.sh("git switch -q side; handoff restore");
    has(&world.read("src/a.rs"), &["by_hand_10"]);
}

#[test]
fn a_worktree_that_the_host_removes_comes_back() {
    let world = World::new();
    let session = world.session("s1");
    world.sh(&format!("git worktree add -q ../side; cd ../side; {WORK}"));
    let mut call =
        json!({ "tool_name": "ExitWorktree", "tool_input": { "discard_changes": true } });
    call["cwd"] = json!(world.home.join("side"));
    assert_eq!(session.send("work-keeper", "PreToolUse", call.clone()), Value::Null);
    world.sh("git worktree remove -f ../side; git branch -qD side");
    call["cwd"] = json!(world.project);
    follow(&world, &both_parts(&session.send("work-recorder", "PostToolUse", call)));
    has(&world.read("src/a.rs"), &["by_hand_10"]);
}

#[rstest]
#[case::dropped("true", true)]
#[case::squashed("git merge -q --squash side; git commit -qm squashed", false)]
fn a_commit_that_went_with_its_worktree_is_named(#[case] before: &str, #[case] is_lost: bool) {
    let world = World::new();
    world.sh("git worktree add -q ../side");
    world.session("s1").runs(&format!("cd ../side; {WORK}; git commit -qam work"));
    let commit = world.sh("git rev-parse --short=8 side");
    world.sh(&format!("{before}; git worktree remove ../side; git branch -qD side"));
    let briefing = both_parts(&world.start("s2"));
    let command = format!("`git branch rescued-{0} {0}`", commit.trim());
    assert_eq!(briefing.contains(&command), is_lost, "{briefing}");
    assert_eq!(briefing.contains("Lost work"), is_lost, "{briefing}");
}

#[test]
fn the_users_work_is_followed_into_a_commit_that_is_then_dropped() {
    let world = World::new();
    world.sh(WORK);
    let session = world.session("s1");
    session.runs("git commit -qam wip");
    session.runs("git commit -q --amend -m WIP");
    let alarm = session.hears_after("git reset -q --hard HEAD~");
    has(&alarm, &["git branch rescued-"]);
    follow(&world, &alarm);
    has(&world.read("src/a.rs"), &["by_hand_10"]);
}

#[test]
fn the_top_folder_of_a_bare_layout_is_a_folder_of_repositories() {
    let world = World::new();
    world.sh("mkdir ../top; cd ../top; git clone -q --bare ../project .bare; echo 'gitdir: ./.bare' > .git; git worktree add -q main main");
    for event in ["SessionStart", "UserPromptSubmit", "Stop"] {
        let payload = json!({ "hook_event_name": event, "session_id": "s1", "cwd": world.home.join("top"), "prompt": "Look" });
        world.fire("claude", "", &payload);
    }
    assert!(!world.state_folder().join("errors.log").exists());
}

#[rstest]
#[case("git switch -qc other; git commit -qam work; git switch -q main", "on branch other")]
#[case("tail -10 src/a.rs > src/moved.rs; git restore src/a.rs", "in src/moved.rs")]
fn compare_and_restore_say_the_same_of_where_work_is(#[case] moving: &str, #[case] place: &str) {
    let world = World::new();
    world.sh(WORK);
    world.quick_save("", "Note");
    world.sh(moving);
    for command in ["handoff compare", "handoff restore"] {
        let said = world.sh(command);
        has(&said, &[place]);
        lacks(&said, &["missing"]);
    }
}
