//! What counts as lost, who is told of it and when, and what then comes back.

use rstest::rstest;
use serde_json::json;

use crate::restore::{SHELF, keep};
use crate::session::{Session, both_parts};
use crate::world::{World, column, context, has, lacks};

pub const EDIT: &str = "seq 40 | sed 's/^20$/let total = price(items);/' > src/a.rs";
pub const TOLD: &str = "`handoff restore` brings them back";
const NOTHING: &str = "No lost work was found";

/// A session whose edit to `src/a.rs` has been kept at a stop.
pub fn after_an_edit(world: &World) -> Session<'_> {
    let session = world.session("s1");
    session.is_asked("Add up the prices.").runs(EDIT);
    session.replies("Done.");
    session
}

#[track_caller]
fn assert_told_once(world: &World) {
    has(&world.next_briefing(), &["Changes to src/a.rs", TOLD]);
    lacks(context(&world.start("later")), &["restore"]);
}

#[track_caller]
pub fn assert_it_comes_back(world: &World) {
    world.sh("handoff restore");
    has(&world.read("src/a.rs"), &["19\nlet total = price(items);\n21\n"]);
}

#[rstest]
#[case::removed("rm -rf src")]
#[case::emptied(": > src/a.rs")]
#[case::reverted_and_edited("git restore src; echo other >> src/a.rs")]
#[case::then_committed("git restore src; echo other >> src/a.rs; git commit -qam other")]
#[case::stashed_and_dropped("git stash -q; handoff restore; git stash drop -q")]
fn a_wipe_between_sessions_is_told_once_and_comes_back(#[case] wipe: &str) {
    let world = World::new();
    after_an_edit(&world);
    world.sh(wipe);
    assert_told_once(&world);
    assert_it_comes_back(&world);
    assert_eq!(world.read("src/a.rs").contains("other"), wipe.contains("other"));
    has(&world.sh("handoff restore"), &[NOTHING]);
}

#[test]
fn a_wipe_between_turns_is_told_at_the_next_prompt() {
    let world = World::new();
    let session = after_an_edit(&world);
    world.sh("git checkout -q .");
    insta::assert_snapshot!(session.hears_at_a_prompt());
    assert_eq!(session.hears_at_a_prompt(), "");
    lacks(&world.next_briefing(), &["restore"]);
    assert_it_comes_back(&world);
}

#[test]
fn what_a_notes_work_grew_into_comes_back() {
    let world = World::new();
    let session = after_an_edit(&world);
    session.saves("Prices").runs("seq 100 299 >> src/a.rs");
    session.replies("More.");
    let grown = world.read("src/a.rs");
    world.sh("git reset -q --hard");
    for _ in 0..2 {
        has(&world.next_briefing(), &["missing", "`handoff restore`"]);
    }
    assert_eq!(world.json("handoff compare")["restorable"], true);
    world.sh("handoff restore");
    assert_eq!(world.read("src/a.rs"), grown);
}

#[rstest]
#[case::undone("git restore big; (echo top; cat big) > ~/next; mv ~/next big", true)]
#[case::built_upon("(echo top; cat big) > ~/next; mv ~/next big", false)]
#[case::reworked("git restore big; echo better >> big", false)]
fn a_large_file_is_judged_as_a_small_one_is(#[case] then: &str, #[case] is_lost: bool) {
    let world = World::new();
    world.sh("seq 50000 > big; git add big; git commit -qm big; echo mine >> big");
    keep(&world);
    world.sh(then);
    assert_eq!(world.next_briefing().contains("Changes to big"), is_lost);
}

#[test]
fn a_loss_is_not_found_in_a_renamed_file_that_has_other_work_in_its_place() {
    let world = World::new();
    after_an_edit(&world);
    world.sh("git reset -q --hard");
    keep(&world);
    world.sh("seq 40 | sed 's/^20$/other/' > src/c.rs; rm src/a.rs");
    assert_it_comes_back(&world);
}

#[test]
fn a_loss_outlasts_many_turns() {
    let world = World::new();
    let session = after_an_edit(&world);
    world.sh("git reset -q --hard");
    for _ in 0..40 {
        session.edits("src/b.rs").replies("Another turn.");
    }
    assert_it_comes_back(&world);
}

#[rstest]
fn a_loss_is_not_pruned_before_it_is_told_or_as_it_is(#[values(true, false)] was_seen: bool) {
    let world = World::new();
    after_an_edit(&world);
    world.sh("git reset -q --hard");
    if was_seen {
        keep(&world);
    }
    world.sh(&format!("find {SHELF} -type f -exec touch -t 202001010000 {{}} +"));
    assert_told_once(&world);
    assert_it_comes_back(&world);
}

#[test]
fn a_file_behind_a_filter_is_like_any_other() {
    let world = World::new();
    world.sh("git config filter.turn.clean rev; git config filter.turn.smudge rev");
    world.sh("echo '*.rs filter=turn' > .gitattributes; git add --renormalize .; git add -A; git commit -qm filter");
    after_an_edit(&world);
    world.sh("git reset -q --hard");
    assert_told_once(&world);
    assert_it_comes_back(&world);
    world.sh("git stash -q");
    lacks(&world.next_briefing(), &["restore"]);
    has(&world.sh("handoff restore"), &[NOTHING, "stash@{0}"]);
}

#[rstest]
fn what_was_not_staged_is_missed_and_comes_back(#[values("20", "30")] staged_line: &str) {
    let world = World::new();
    world.sh(&format!("seq 40 | sed 's/^{staged_line}$/staged/' > src/a.rs; git add src"));
    world.sh("perl -pi -e '$_ = qq(let total = price(items);\\n) if $. == 20' src/a.rs");
    keep(&world);
    world.sh("git restore src/a.rs");
    assert_told_once(&world);
    assert_it_comes_back(&world);
}

#[test]
fn a_removed_worktrees_work_is_told_in_the_main_one_and_comes_back_on_its_branch() {
    let mut world = World::new();
    world.sh("git worktree add -q ../side");
    let (main, side) = (world.project.clone(), world.home.join("side"));
    world.project = side.clone();
    after_an_edit(&world);
    world.project = main.clone();
    world.sh("git worktree remove --force ../side; git worktree add -q ../side side");
    world.project = side.clone();
    lacks(&world.next_briefing(), &["restore"]);
    world.project = main;
    has(&world.next_briefing(), &["went with their worktree", "on branch side"]);
    world.sh("handoff restore");
    assert_eq!(world.sh("git status -s"), "");
    world.project = side;
    assert_it_comes_back(&world);
}

#[rstest]
#[case::above("..")]
#[case::in_another_worktree("../side")]
fn work_is_kept_wherever_the_session_started(#[case] start: &str) {
    let mut world = World::new();
    world.sh("git worktree add -q ../side");
    let project = world.project.clone();
    world.project = dunce::canonicalize(project.join(start)).unwrap();
    let file = project.join("src/a.rs");
    world.session("s1").is_asked("Add a line.").edits(file.to_str().unwrap()).replies("Done.");
    world.project = project;
    world.sh("git reset -q --hard; handoff restore");
    has(&world.read("src/a.rs"), &["a line by s1"]);
}

#[rstest]
#[case::file_moved("git mv src/a.rs src/c.rs")]
#[case::folder_moved("git mv src lib")]
#[case::moved_and_edited("mv src/a.rs src/c.rs; echo more >> src/c.rs")]
#[case::moved_and_committed("git mv src lib; git commit -qam moved")]
#[case::formatted("sed -i.x 's/^/    /; s/price(items)/price( items )/' src/a.rs; rm src/a.rs.x")]
#[case::wrapped("perl -pi -e 's/= price/=\\n    price/' src/a.rs")]
#[case::renamed("sed -i.x 's/total/sum/' src/a.rs; rm src/a.rs.x")]
#[case::autostashed(
    "echo x > x; git add x; git commit -qm x x; git rebase -q --autostash -x false HEAD~ 2>&1 || true"
)]
#[case::pushed(
    "git init -q --bare ~/far; git remote add origin ~/far; git switch -qc t; git commit -qam t; git push -q origin t; git switch -q main; git branch -qD t"
)]
#[case::as_jj_new_does("git update-ref refs/jj/keep/1 $(git stash create); git reset -q --hard")]
#[case::swap_file_closed("rm src/.a.rs.swp")]
#[case::stashed_and_popped("git stash -q; git stash pop -q")]
fn what_is_no_loss_raises_no_alarm(#[case] action: &str, #[values(true, false)] by_agent: bool) {
    let world = World::new();
    world.write("src/.a.rs.swp", "b0VIM 9.1");
    let session = after_an_edit(&world);
    if by_agent {
        session.is_asked("Go ahead.").runs(action);
        session.replies("Done.");
    } else {
        world.sh(action);
    }
    lacks(&session.hears_at_a_prompt(), &["[handoff:lost]", "To the user"]);
    lacks(&world.next_briefing(), &["restore"]);
    has(&world.sh("handoff restore"), &[NOTHING]);
}

#[test]
fn every_command_says_on_which_branch_the_work_is() {
    let world = World::new();
    after_an_edit(&world).saves("Prices");
    world.sh("git switch -qc prices; git commit -qam prices; git switch -q main");
    for said in
        [world.next_briefing(), world.sh("handoff restore"), world.run("handoff compare").out]
    {
        has(&said, &["branch prices"]);
        lacks(&said, &["brings"]);
    }
}

#[test]
fn compare_and_tracks_show_a_loss_that_is_no_notes() {
    let world = World::new();
    world.quick_save("", "Note");
    world.sh("echo idea > idea.txt");
    keep(&world);
    world.sh("git clean -qf idea.txt");
    for command in ["handoff compare", "handoff tracks --all"] {
        has(&world.run(command).out, &["idea.txt"]);
    }
    has(&world.next_briefing(), &["Changes to idea.txt"]);
}

#[test]
fn of_two_notes_with_one_time_each_keeps_its_own_work() {
    let world = World::new();
    world.sh("echo one > one");
    let first = world.quick_save("--track one", "One");
    world.sh("echo two > two");
    let second = world.quick_save("--track two", "Two");
    let time = |note: &str| {
        world.read(note).lines().find(|line| line.starts_with("created_at")).unwrap().to_owned()
    };
    world.write(&first, world.read(&first).replace(&time(&first), &time(&second)));
    world.sh(&format!("handoff forget {first}; rm one two; handoff restore {second}"));
    assert_eq!(world.read("two"), "two\n");
}

#[test]
fn a_keep_that_is_dated_tomorrow_does_not_hide_later_ones() {
    let world = World::new();
    world.sh("echo early > f");
    keep(&world);
    let tomorrow = (chrono::Utc::now() + chrono::TimeDelta::days(1)).timestamp_millis();
    world
        .sh(&format!("cd {SHELF}/keeps; for list in *; do mv $list {tomorrow}-${{list#*-}}; done"));
    world.sh("echo late >> f; echo also > g");
    keep(&world);
    assert_eq!(world.json("handoff restore --list")[0]["paths"], json!(["f", "g"]));
    world.sh("rm f; handoff restore");
    assert_eq!(world.read("f"), "early\nlate\n");
}

#[test]
fn an_empty_folder_gives_way_to_the_file() {
    let world = World::new();
    world.sh("echo mine > f");
    keep(&world);
    world.sh("rm f; mkdir -p f/empty");
    let planned = world.json("handoff restore --dry-run");
    let done = world.json("handoff restore");
    assert_eq!(planned["restored"], done["restored"]);
    assert_eq!(world.read("f"), "mine\n");
    world.sh(&format!("handoff restore --at {}", done["undo"]));
    assert!(!world.exists("f"));
}

#[test]
fn a_rename_of_case_alone_comes_back() {
    let world = World::new();
    world.sh("git mv src/b.rs src/B.rs; echo more >> src/B.rs");
    keep(&world);
    world.sh("git reset -q --hard; handoff restore");
    assert_eq!(world.read("src/B.rs"), "b\nmore\n");
}

#[test]
fn a_keep_with_other_line_endings_is_merged_in_the_files_own() {
    let world = World::new();
    world.sh(&format!(
        "git config core.autocrlf true; {EDIT}; perl -pi -e 's/\\n/\\r\\n/' src/a.rs"
    ));
    keep(&world);
    world.sh("git config core.autocrlf false; (seq 40; echo later) > src/a.rs");
    assert_eq!(column(&world.json("handoff restore")["restored"], "action"), json!(["merged"]));
    has(&world.read("src/a.rs"), &["19\nlet total = price(items);\n21\n", "later\n"]);
    lacks(&world.read("src/a.rs"), &["\r"]);
}

#[rstest]
#[case::a_file("echo '{\"note\": \"2026-01-01T00:00:00Z\"}' > keep-owed.json")]
#[case::a_folder("mkdir keep-owed.json; echo x > keep-owed.json/x")]
fn a_clone_may_have_a_file_of_the_name_that_marks_an_owed_keep(#[case] make: &str) {
    let world = World::new();
    world.sh(&format!(
        "mkdir -p .handoffs/drafts; (cd .handoffs/drafts; {make}); git add -Af; git commit -qm x"
    ));
    after_an_edit(&world).saves("Prices");
    assert_eq!(world.sh("git status -s -uno"), " M src/a.rs\n");
    world.sh("git reset -q --hard");
    assert_it_comes_back(&world);
}

#[test]
fn a_script_does_not_use_up_the_users_one_telling() {
    let world = World::new();
    after_an_edit(&world);
    world.sh("git reset -q --hard");
    let script =
        |id| both_parts(&world.session_in("claude", "CLAUDE_CODE_SESSION_ATTENDED=0", id).briefing);
    has(&script("p1"), &[TOLD]);
    lacks(&script("p2"), &[TOLD]);
    assert_told_once(&world);
}
