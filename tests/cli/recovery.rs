//! Work that a session left with no note.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, context, has, lacks};

/// Runs a command as session `s1` would, and tells the recorder of it.
fn shell(world: &World, line: &str) {
    world.sh(line);
    world.after("work-recorder", line);
}

fn crashed_session() -> World {
    let world = World::new();
    world.write("mine.txt", "the user's own, from before\n");
    world.start("s1");
    shell(&world, "sed -i.bak s/b/c/ src/b.rs && rm src/b.rs.bak");
    shell(&world, "cat > src/new.rs <<E\nnew\nE");
    let call = json!({
        "tool_input": { "command": "pytest -q 2>&1 | tail -5" },
        "tool_response": { "stdout": "1 failed, 78 passed in 0.4s" },
    });
    world.replay("claude/PostToolUse-bash-commit-quiet", call);
    world
}

const LEFT: [&str; 2] = [
    "Uncommitted: src/b.rs, src/new.rs\n",
    "`pytest -q`: failed (1 failed, 78 passed in 0.4s), read from its output; current",
];

#[test]
fn edits_by_any_means_and_a_piped_failure_are_recovered() {
    let reply = crashed_session().start("s2");
    has(context(&reply), &LEFT);
}

#[test]
fn it_is_offered_for_as_long_as_it_is_uncommitted() {
    let world = crashed_session();
    world.let_days_pass(400);
    for session in ["s2", "s3"] {
        let reply = world.start(session);
        has(context(&reply), &LEFT);
    }
    world.sh("git add src; git commit -qm all");
    assert_eq!(world.start("s4"), Value::Null);
}

#[rstest]
#[case("mv", true)]
#[case("cp -R", false)]
fn it_follows_a_renamed_folder_and_not_a_copy(#[case] command: &str, #[case] follows: bool) {
    let mut world = crashed_session();
    world.sh(&format!("{command} $PWD ~/other"));
    world.project = world.home.join("other");
    assert_eq!(context(&world.start("s2")).contains(LEFT[0]), follows);
}

#[test]
fn resume_prints_it_when_there_is_no_note() {
    let world = crashed_session();
    has(&world.run("handoff resume").fails(1, &["no open note"]).out, &LEFT);
    assert_eq!(world.json("handoff resume")["unsaved"][1], LEFT[0].trim());
}

#[test]
fn a_session_that_only_looked_is_not_blamed_for_the_users_edits() {
    let world = World::new();
    world.start("s1");
    shell(&world, "git log | head");
    world.write("src/b.rs", "by hand");
    assert_eq!(world.start("s2"), Value::Null);
}

#[rstest]
#[case("", true)]
#[case("--relevant src", false)]
fn a_note_on_other_work_does_not_hide_it(#[case] flags: &str, #[case] is_offered: bool) {
    let world = crashed_session();
    world.start("s2");
    world.sh(&format!("CLAUDE_CODE_SESSION_ID=s2 handoff save --title Other --next N {flags}"));
    assert_eq!(
        context(&world.start("s3")).contains("left src/b.rs, src/new.rs uncommitted"),
        is_offered
    );
}

#[rstest]
fn work_is_recorded_in_the_repository_that_holds_it(#[values(true, false)] by_tool: bool) {
    let mut world = World::new();
    world.sh("git init -q ../noted; git init -q ../quiet; cd ../noted; handoff save --title Plan --next N");
    let project = std::mem::replace(&mut world.project, world.home.clone());
    let reply = world.start("s1");
    has(context(&reply), &["noted: \"Plan\", just now"]);
    lacks(context(&reply), &["quiet", "project:"]);
    if by_tool {
        world.write("project/src/b.rs", "edited");
        let call = json!({ "tool_input": { "file_path": project.join("src/b.rs") } });
        world.replay("claude/PostToolUse-edit", call);
    } else {
        shell(&world, "echo edited > project/src/b.rs");
    }
    has(
        context(&world.start("s2")),
        &["project: the last session, just now, left src/b.rs uncommitted"],
    );
    world.project = project;
    has(context(&world.start("s3")), &["Uncommitted: src/b.rs"]);
}

#[test]
fn a_session_that_wanders_into_a_submodule_keeps_its_project() {
    let mut world = World::new();
    world.sh("git init -q sub; git -C sub commit -q --allow-empty -m one; git add sub 2>&1; git commit -qm sub");
    world.save("", "# T\n## Next\n- N\n## Constraints\n- No new crates\n");
    world.start("s1");
    world.project = world.project.join("sub");
    let reply = world.replay("claude/SessionStart-compact", json!({})).of("session-start-reader");
    has(context(&reply), &["No new crates"]);
    has(&world.sh("CLAUDE_CODE_SESSION_ID=s1 handoff show"), &["No new crates"]);
    assert_eq!(world.start("s2"), Value::Null);
}
