//! Whatever was on disk at a prompt, or after a tool call, can be brought back.

use rstest::rstest;
use serde_json::{Value, json};

use crate::session::{Session, both_parts};
use crate::world::{World, has, lacks};

const TYPING: &str =
    "for n in $(seq 30); do echo \"let typed_$n = by_hand($n);\" >> src/a.rs; done";

/// The agent's Write tool. Returns what the hooks then say.
pub fn writes(world: &World, session: &Session, path: &str, text: &str) -> String {
    world.write(path, text);
    let call = json!({ "tool_name": "Write", "tool_input": { "file_path": path } });
    both_parts(&session.send("work-recorder", "PostToolUse", call))
}

/// Runs the first `handoff` command that an alarm gives.
#[track_caller]
pub fn follow(world: &World, alarm: &str) {
    has(alarm, &["[handoff:lost]"]);
    world.sh(alarm.split('`').find(|part| part.starts_with("handoff ")).unwrap());
}

fn after_the_user_has_typed(world: &World) -> (Session<'_>, String) {
    let session = world.session("s1");
    session.is_asked("Look at the lexer.").replies("Done.");
    world.sh(TYPING);
    session.is_asked("Now tidy it.");
    (session, world.read("src/a.rs"))
}

#[rstest]
fn what_the_user_typed_is_told_of_when_the_agent_writes_over_it(
    #[values("", "cp src/b.rs src/a.rs", "sh ~/generate")] command: &str,
) {
    let world = World::new();
    world.write("../generate", "echo 'fn main() {}' > src/a.rs");
    let (session, typed) = after_the_user_has_typed(&world);
    let alarm = match command {
        "" => writes(&world, &session, "src/a.rs", "fn main() {}\n"),
        _ => session.hears_after(command),
    };
    follow(&world, &alarm);
    assert_eq!(world.read("src/a.rs"), typed);
}

#[test]
fn the_users_lines_are_never_discarded_on_purpose() {
    let world = World::new();
    let (session, _) = after_the_user_has_typed(&world);
    follow(&world, &session.edits("src/a.rs").hears_after("git restore src/a.rs"));
    has(&world.read("src/a.rs"), &["typed_30", "a line by s1"]);
}

#[test]
fn the_users_lines_are_missed_among_many_more_of_the_agents_and_the_agents_are_not() {
    let world = World::new();
    let (session, typed) = after_the_user_has_typed(&world);
    let own: String = (0..200).map(|n| format!("fn step_{n}() {{}}\n")).collect();
    for text in [format!("{typed}{own}"), typed.clone(), format!("{typed}{own}")] {
        assert_eq!(writes(&world, &session, "src/a.rs", &text), "");
    }
    follow(&world, &writes(&world, &session, "src/a.rs", &own));
    has(&world.read("src/a.rs"), &["typed_30", "step_199"]);
}

#[rstest]
fn work_of_this_turn_comes_back_whatever_removed_it(
    #[values(true, false)] is_by_a_tool: bool,
    #[values(
        "git -c alias.undo='reset -q --hard' undo",
        "sh ~/clean",
        "git diff | git apply -R",
        "git -c core.hooksPath=$HOME/hooks commit -q --allow-empty -m empty"
    )]
    removal: &str,
) {
    let world = World::new();
    world.sh("echo 'git checkout -q -- src' > ~/clean; mkdir ~/hooks; cp ~/clean ~/hooks/pre-commit; chmod +x ~/hooks/*");
    let session = world.session("s1");
    session.is_asked("Add a line.");
    match is_by_a_tool {
        true => drop(session.edits("src/a.rs")),
        false => drop(session.runs("echo a line by s1 >> src/a.rs")),
    }
    follow(&world, &session.hears_after(removal));
    has(&world.read("src/a.rs"), &["a line by s1"]);
}

#[rstest]
fn removing_its_own_scratch_files_is_silent_however_it_is_spelled(
    #[values(
        "f=try1.py; rm $f try2.py",
        "for n in 1 2; do rm try$n.py; done",
        "ls try* | xargs rm"
    )]
    removal: &str,
) {
    let world = World::new();
    let (session, other) = (world.session("s1"), world.session("s2"));
    other.is_asked("Explain the lexer.");
    session.is_asked("Try it.").edits("try1.py").runs("echo 'print(2)' > try2.py");
    other.replies("It reads tokens.");
    session.runs(removal);
    assert!(!world.exists("try1.py"));
}

#[test]
fn a_removal_that_also_takes_tracked_files_is_told() {
    let world = World::new();
    let session = world.session("s1");
    has(&session.edits("src/new.rs").hears_after("d=src; rm -rf $d/*"), &["Changes to src/new.rs"]);
}

#[test]
fn every_version_of_a_file_can_be_listed_and_taken_but_crowds_no_list() {
    let world = World::new();
    let session = world.session("s1");
    for draft in ["first draft\n", "second attempt\n", "third try\n"] {
        assert_eq!(writes(&world, &session, "new.txt", draft), "");
    }
    session.replies("Done.");
    assert_eq!(world.json("handoff restore --list").as_array().unwrap().len(), 1);
    let versions = world.json("handoff restore --list --path new.txt");
    world.sh(&format!("handoff restore --overwrite --at {}", versions[2]["id"]));
    assert_eq!(world.read("new.txt"), "first draft\n");
}

#[test]
fn an_edit_starts_no_git_and_copies_nothing_ignored_or_private() {
    let world = World::new();
    world.sh("echo local.txt > .gitignore");
    let session = world.session("s1");
    session.edits("local.txt").edits(".env");
    assert_eq!(world.run("grep -r 'a line by' .git/handoff").code, Some(1));
    world.stand_in("git", "touch ~/git-ran");
    session.edits("src/a.rs").edits("src/a.rs");
    assert!(!world.exists("../git-ran"));
    world.sh("grep -r 'a line by' .git/handoff");
}

#[rstest]
#[case("echo mine > new.rs", "Also gone, and not kept: big.bin (over 8 MiB); .env (private)")]
#[case("true", "Gone, and not kept: big.bin (over 8 MiB); .env (private)")]
fn what_had_no_copy_is_named(#[case] work: &str, #[case] expected: &str) {
    let world = World::new();
    world.sh(&format!("{work}; echo A=b > .env; head -c 9000000 /dev/zero > big.bin"));
    has(&world.session("s1").hears_after("git clean -qf"), &[expected]);
}

#[test]
fn the_user_is_told_once_if_copies_cannot_be_written() {
    let world = World::new();
    let session = world.session("s1");
    world.sh("mkdir -p .git/handoff; touch .git/handoff/kept-v1");
    let said = session.hears_after_editing("src/a.rs");
    has(&said, &["To the user: handoff: uncommitted work is not being kept: cannot create"]);
    lacks(&session.hears_after_editing("src/a.rs"), &["not being kept"]);
    has(&world.take_hook_errors(), &["cannot create"]);
}

#[test]
fn a_tool_that_names_no_file_is_followed_by_a_look() {
    let world = World::new();
    let session = world.session("s1");
    world.write("made.txt", "by a server\n");
    let call = json!({ "tool_name": "mcp__files__write", "tool_input": {} });
    assert_eq!(session.send("work-recorder", "PostToolUse", call), Value::Null);
    world.sh("rm made.txt; handoff restore");
    assert_eq!(world.read("made.txt"), "by a server\n");
}

#[test]
fn where_git_is_slow_only_the_known_files_are_looked_at_until_the_stop() {
    let world = World::new();
    let session = world.session("s1");
    world.sh(&format!(
        "cd '{}'/sessions-v1/*/ && echo '{{\"slow_statuses\": 2}}' > worktree-main.json",
        world.state_folder().display()
    ));
    world.write("../make", "echo unseen work > other.txt");
    session.edits("src/a.rs").runs("sh ~/make");
    assert_eq!(world.run("grep -r 'unseen work' .git/handoff").code, Some(1));
    has(&session.hears_after("git diff | git apply -R"), &["Changes to src/a.rs"]);
    session.replies("Done.");
    world.sh("grep -r 'unseen work' .git/handoff");
}

#[test]
fn the_newest_version_is_restored_though_the_clock_has_gone_back() {
    let world = World::new();
    world.sh("echo early > f");
    world.quick_save("", "Note");
    let watch = world.project.join(".git/handoff/kept-v1/watched/main");
    crate::session::shift_times(&watch, chrono::TimeDelta::minutes(2));
    let session = world.session("s1");
    session.runs("echo late >> f");
    world.sh("rm f; handoff restore");
    assert_eq!(world.read("f"), "early\nlate\n");
}
