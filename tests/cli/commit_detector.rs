use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, context, has, in_parallel, lacks};

fn tool_call(world: &World, line: &str) -> Value {
    let succeeded = world.run(line).code == Some(0);
    let payload = if succeeded {
        "claude/PostToolUse-bash-commit-quiet"
    } else {
        "claude/PostToolUseFailure-commit-then-false"
    };
    let reply =
        world.replay(payload, json!({ "tool_input": { "command": line } })).of("commit-detector");
    if !reply.is_null() {
        assert_eq!(
            reply["hookSpecificOutput"]["hookEventName"],
            if succeeded { "PostToolUse" } else { "PostToolUseFailure" }
        );
        assert!(context(&reply).starts_with("[handoff:commit] "));
    }
    reply
}

const TEN_FILES: &str = "for i in $(seq 10); do echo $i > f$i; done; git add -A";
const TWENTY_ON_SIDE: &str = "git switch -qc side; for i in $(seq 20); do echo $i > f$i; git add f$i; git commit -qm feat$i; done; git switch -q main; git commit -q --allow-empty -m m";

#[rstest]
#[case::quiet("", "git add -A && git commit -qm x", true)]
#[case::other_folder_flag("", "git -C . -c a.b=c commit -am x", true)]
#[case::alias("git config alias.ci commit", "git ci -am x", true)]
#[case::script("echo 'git commit -am x' > ~/s", "sh ~/s", true)]
#[case::then_failure("", "git commit -am x && false", true)]
#[case::first_of_a_repository("rm -rf .git; git init -q", "git add -A; git commit -m x", true)]
#[case::after_gc(
    "git commit -q --allow-empty -m a",
    "git reflog expire --expire=now --all; git gc -q; git commit -am x",
    true
)]
#[case::no_reflog(
    "git config core.logAllRefUpdates false; rm -r .git/logs",
    "git commit -am x",
    true
)]
#[case::renamed_action("", "GIT_REFLOG_ACTION=release git commit -am x", true)]
#[case::amended_content("", "git commit -a --amend -m x", true)]
#[case::amended_message("", "git commit --amend -m x", false)]
#[case::only_mentioned("", "echo git commit; git log --grep=commit; cat <<E\ngit commit\nE", false)]
#[case::rejected(
    "echo 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
    "git commit -am x",
    false
)]
#[case::elsewhere("git init -q ../other", "cd ../other && git commit --allow-empty -m x", false)]
#[case::docs(TEN_FILES, "git commit -m 'docs(api): x'", false)]
#[case::chore(TEN_FILES, "git commit -m 'Chore!: x'", false)]
#[case::emoji(TEN_FILES, "git commit -m '📝 docs: x'", false)]
#[case::only_a_note("handoff save --title T --next N", "git add .handoffs; git commit -m x", false)]
#[case::rebase(TWENTY_ON_SIDE, "git stash; git rebase main side", false)]
#[case::cherry_pick(TWENTY_ON_SIDE, "git cherry-pick main..side", false)]
#[case::merge(TWENTY_ON_SIDE, "git merge side", false)]
#[case::checkout_without_reflog(&format!("{TWENTY_ON_SIDE}; git config core.logAllRefUpdates false; rm -r .git/logs"), "git switch side", false)]
#[case::gc_alone("", "git gc -q", false)]
#[case::switched_off("echo 'enabled = false' > .handoff.toml", "git commit -am x", false)]
#[case::own_noise(
    "echo 'noise_prefixes = [\"wip\"]' > .handoff.toml",
    "git commit -am 'WIP on it'",
    false
)]
fn after_a_session_start(#[case] before: &str, #[case] line: &str, #[case] signals: bool) {
    let world = World::new();
    world.sh(before);
    world.start("s1");
    world.write("src/b.rs", "edited\n");
    assert_eq!(!tool_call(&world, line).is_null(), signals);
    assert_eq!(tool_call(&world, "git log --grep=commit"), Value::Null);
}

#[test]
fn a_reftable_repository_has_no_reflog_file() {
    let world = World::bare();
    if world.run("git init -q --ref-format=reftable").code != Some(0) {
        return eprintln!("skipped: reftable needs git 2.45");
    }
    world.start("s1");
    assert!(!tool_call(&world, "git commit --allow-empty -m x").is_null());
    assert!(tool_call(&world, "git tag v1; git commit --allow-empty --amend -m y").is_null());
    assert!(!tool_call(&world, &format!("{TEN_FILES}; git commit -m z")).is_null());
}

#[test]
fn later_commits_must_earn_a_signal_and_are_counted_from_the_last_note() {
    let world = World::new();
    world.start("s1");
    assert!(tool_call(&world, "git commit --allow-empty -m 'docs: x'").is_null());
    assert!(!tool_call(&world, "echo 1 >> src/b.rs; git commit -am one").is_null());
    let trailers = format!(
        "git commit --allow-empty -m two -m {} -m 'Co-Authored-By: {}'",
        "y".repeat(150),
        "z".repeat(80)
    );
    assert!(tool_call(&world, &trailers).is_null());
    has(
        context(&tool_call(&world, &format!("{TEN_FILES}; git commit -m three"))),
        &["3 commits touching 11 files"],
    );
    world.quick_save("", "Note");
    has(
        context(&tool_call(&world, "git rm f*; git commit -m four")),
        &["1 commit touching 10 files"],
    );
}

#[test]
fn copies_that_run_at_once_give_one_signal() {
    let world = World::new();
    world.start("s1");
    world.sh(&format!("{TEN_FILES}; git commit -qm x"));
    let replies = in_parallel(8, |_| world.after("commit-detector", "git commit"));
    assert_eq!(replies.iter().filter(|reply| !reply.is_null()).count(), 1);
}

#[rstest]
#[case::could_not_commit("git commit --allow-empty -qm theirs", "ls")]
#[case::before_the_call(
    "GIT_COMMITTER_DATE=2020-01-01T00:00 git commit --allow-empty -qm theirs",
    "./build.sh"
)]
fn the_users_commit_is_not_the_sessions(#[case] commit: &str, #[case] line: &str) {
    let world = World::new();
    world.start("s1");
    world.sh(commit);
    for hook in ["commit-detector", "work-recorder"] {
        assert_eq!(world.after(hook, line), Value::Null);
        assert_eq!(world.after(hook, "git commit"), Value::Null);
    }
    assert_eq!(world.stop(), Value::Null);
    lacks(&world.sh("CLAUDE_CODE_SESSION_ID=s1 handoff draft"), &["theirs"]);
}

#[test]
fn a_commit_that_another_session_has_claimed_is_not_this_ones() {
    let world = World::new();
    world.start("s1");
    world.start("s2");
    assert!(!tool_call(&world, "git commit --allow-empty -qm first").is_null());
    let call = json!({ "session_id": "s2", "tool_input": { "command": "./release.sh" } });
    assert!(
        world.replay("claude/PostToolUse-bash-commit-quiet", call).of("commit-detector").is_null()
    );
    assert!(
        world.replay("claude/Stop-plain", json!({ "session_id": "s2" })).of("stop-offer").is_null()
    );
}

#[test]
fn a_subagent_is_not_told_but_its_parent_is() {
    let world = World::new();
    world.start("s1");
    world.sh("git commit --allow-empty -qm x");
    let call = json!({ "tool_input": { "command": "git commit" } });
    assert!(world.replay("claude/PostToolUse-bash-subagent", call).of("commit-detector").is_null());
    assert!(!world.after("commit-detector", "ls").is_null());
}

#[rstest]
#[case("git commit --allow-empty -m x", true)]
#[case("git config alias.ci commit", false)]
#[case("GIT_COMMITTER_DATE=2020-01-01T00:00 git commit --allow-empty -m x", false)]
fn wired_alone_it_goes_by_the_last_minute(#[case] line: &str, #[case] signals: bool) {
    let world = World::bare();
    world.sh("git init -q; GIT_COMMITTER_DATE=2020-01-01T00:00 git commit --allow-empty -qm old");
    assert_eq!(!tool_call(&world, line).is_null(), signals);
    assert!(tool_call(&world, "echo commit").is_null());
}
