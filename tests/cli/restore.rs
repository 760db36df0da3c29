//! Uncommitted work is kept, and `restore` brings it back without costing any other.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, column, context, has, lacks};

pub const WORK: &str =
    "sed -i.x 's/^20$/mine/' src/a.rs; rm src/a.rs.x src/b.rs; echo new > src/new.rs";
pub const WIPE: &str = "git reset -q --hard; git clean -qfd";
pub const SHELF: &str = ".git/handoff/kept-v1";

/// The agent stops, in Claude Code, with no reply for a briefing to quote.
pub fn keep(world: &World) {
    let replies = world.replay("claude/Stop-plain", json!({ "last_assistant_message": null }));
    assert_eq!(replies.of("work-recorder"), Value::Null);
}

fn wiped() -> World {
    let world = World::new();
    world.sh(WORK);
    keep(&world);
    world.sh(WIPE);
    world
}

#[track_caller]
pub fn assert_the_work_is_back(world: &World) {
    assert_eq!(world.sh("git status -s src"), " M src/a.rs\n D src/b.rs\n?? src/new.rs\n");
    has(&world.read("src/a.rs"), &["19\nmine\n21\n"]);
}

fn keeps(world: &World) -> usize {
    world.json("handoff restore --list").as_array().unwrap().len()
}

#[rstest]
fn a_notes_lost_work_is_offered_and_comes_back(#[values("files", "log", "next")] store: &str) {
    let world = World::new();
    world.sh(&format!(
        "echo 'store = \"{store}\"' > .handoff.toml; git add -A; git commit -qm c; {WORK}"
    ));
    world.quick_save("", "Note");
    assert_eq!(world.json("handoff compare")["restorable"], false);
    world.sh("git restore src; git clean -qf src");

    let verdict = world.json("handoff compare");
    assert_eq!((&verdict["work"], &verdict["restorable"]), (&json!("missing"), &json!(true)));
    has(context(&world.start("s2")), &["`handoff restore`", "only if they say so"]);
    world.sh("handoff restore");
    assert_the_work_is_back(&world);
    assert_eq!(world.verdict(""), "exact intact");
}

#[rstest]
#[case("work-recorder", "claude/Stop-plain", "Stop")]
#[case("work-recorder", "codex/Stop", "Stop")]
#[case("work-recorder", "gemini/BeforeAgent", "AfterAgent")]
#[case("session-start-reader", "claude/SessionStart-startup", "SessionStart")]
fn work_is_kept_with_no_note(#[case] hook: &str, #[case] payload: &str, #[case] event: &str) {
    let world = World::new();
    world.sh(WORK);
    world.replay(payload, json!({ "hook_event_name": event })).of(hook);
    world.sh(&format!("{WIPE}; handoff restore"));
    assert_the_work_is_back(&world);
}

#[test]
fn the_next_session_is_told_and_no_later_one() {
    let world = wiped();
    insta::assert_snapshot!(world.next_briefing());
    assert_eq!(world.start("s3"), Value::Null);
    world.sh("handoff restore");
    assert_the_work_is_back(&world);
}

#[rstest]
#[case::committed("git add -A; git commit -qm done")]
#[case::stashed("git stash -qu")]
#[case::on_another_branch(
    "git switch -qc other; git add -A; git commit -qm done; git switch -q main"
)]
#[case::still_there("true")]
#[case::built_upon("echo more >> src/a.rs; echo more >> src/new.rs")]
#[case::reworked_and_committed(
    "seq 40 | sed s/^20$/better/ > src/a.rs; echo newer > src/new.rs; git add -A; git commit -qm done"
)]
#[case::moved("mv src/new.rs src/moved.rs")]
#[case::moved_and_committed(
    "git add -A; git mv src/a.rs src/c.rs; git mv src/new.rs far.rs; git commit -qm done"
)]
fn work_that_is_somewhere_is_not_lost(#[case] then: &str) {
    let world = World::new();
    world.sh(WORK);
    keep(&world);
    world.sh(then);
    lacks(context(&world.start("s2")), &["restore"]);
    has(&world.sh("handoff restore"), &["No lost work was found"]);
}

#[test]
fn only_the_lost_file_comes_back_beside_work_that_was_committed() {
    let world = World::new();
    world.sh("printf 'good\\nDEBUG\\n' >> src/a.rs; echo lost > lost");
    keep(&world);
    world
        .sh("(seq 40; echo good) > src/a.rs; git commit -qam done; git clean -qf; handoff restore");
    assert_eq!(world.sh("git status -s"), "?? lost\n");
    has(&world.sh("handoff restore"), &["No lost work was found"]);
}

#[rstest]
fn a_wipe_of_the_users_work_is_told_though_the_file_is_edited_again(
    #[values("true", "git commit -qam small")] then: &str,
) {
    let world = World::new();
    world.sh("seq 40 | sed 's/^3$/big work/' > src/a.rs");
    world.start("s1");
    world.sh("git reset -q --hard; echo small >> src/a.rs");
    keep(&world);
    world.sh(then);
    has(context(&world.start("s2")), &["Changes to src/a.rs"]);
    world.sh("handoff restore");
    has(&world.read("src/a.rs"), &["big work", "small"]);
}

#[test]
fn a_draft_that_was_there_at_a_compaction_is_not_missed() {
    let world = World::new();
    world.start("s1");
    world.sh("echo try > tmp.py");
    world.replay("claude/SessionStart-compact", json!({})).of("session-start-reader");
    world.sh("rm tmp.py");
    world.after("work-recorder", "rm tmp.py");
    lacks(context(&world.start("s2")), &["Changes to tmp.py"]);
}

#[rstest]
#[case::the_agents(false)]
#[case::the_users(true)]
fn a_file_that_the_agent_removes_is_missed_only_if_it_was_the_users(#[case] was_there_first: bool) {
    let world = World::new();
    if was_there_first {
        world.sh("echo try > tmp.py");
    }
    world.start("s1");
    world.sh("echo try > tmp.py; echo more > other");
    keep(&world);
    world.sh("rm tmp.py");
    let reply = world.after("work-recorder", "python tmp.py && rm -f tmp.py");
    assert_eq!(context(&reply).contains("Changes to tmp.py"), was_there_first);
    lacks(context(&world.start("s2")), &["Changes to tmp.py"]);
}

#[test]
fn a_merge_that_was_given_up_is_not_lost_work() {
    let world = World::new();
    world.sh("git switch -qc other; echo theirs > src/b.rs; echo x > x; git add -A; git commit -qm t; git switch -q main");
    world.sh("echo ours > src/b.rs; git commit -qam o; git merge other || true");
    keep(&world);
    world.sh("git merge --abort");
    assert_eq!(world.start("s2"), Value::Null);
    has(&world.sh("handoff restore"), &["No lost work was found"]);
}

#[test]
fn later_edits_are_merged_and_a_restore_can_be_undone() {
    let world = wiped();
    world.sh("echo later >> src/a.rs");
    let before = world.sh("git status -s; git diff");
    let restored = world.json("handoff restore");
    assert_eq!(column(&restored["restored"], "action"), json!(["merged", "deleted", "written"]));
    has(&world.read("src/a.rs"), &["mine", "later"]);
    world.sh(&format!("handoff restore --at {}", restored["undo"].as_str().unwrap()));
    assert_eq!(world.sh("git status -s; git diff"), before);
}

#[test]
fn a_conflict_is_left_alone_and_can_be_had_elsewhere() {
    let world = wiped();
    world.sh("seq 40 | sed 's/^20$/theirs/' > src/a.rs");
    let run = world.run("handoff restore").fails(1, &["1 file had to be left alone", "--to"]);
    has(&run.out, &["src/a.rs: later edits conflict"]);
    assert_eq!(world.read("src/new.rs"), "new\n");
    lacks(&world.read("src/a.rs"), &["mine", "<<<"]);
    world.sh("handoff restore --to ~/old");
    has(&world.read("../old/src/a.rs"), &["mine"]);
    world.run("handoff restore --to .git/x").fails(1, &["inside .git"]);
}

#[test]
fn single_paths_can_be_taken() {
    let world = wiped();
    world.sh("cd src; handoff restore --path new.rs");
    assert_eq!(world.sh("git status -s"), "?? src/new.rs\n");
    world.run("handoff restore --path /etc/passwd").fails(1, &["outside the project"]);
    world.run("handoff restore --path typo").fails(1, &["no kept copy of typo"]);
    world.run("handoff restore --at zz").fails(1, &["the id of none of the kept copies", "--list"]);
}

#[test]
fn nothing_is_written_through_a_link() {
    let world = wiped();
    world.sh("mkdir ~/outside; rm -r src; ln -s ~/outside src");
    has(&world.run("handoff restore").fails(1, &[]).out, &["a link stands where its folder was"]);
    assert_eq!(world.sh("ls ~/outside"), "");
}

#[test]
fn dry_runs_keep_and_change_nothing() {
    let world = World::new();
    world.sh(&format!("{WORK}; handoff save --title T --next N --dry-run"));
    assert!(!world.exists(SHELF));
    let world = wiped();
    has(&world.sh("handoff restore --dry-run"), &["src/new.rs", "Nothing was changed"]);
    assert_eq!((world.sh("git status -s").as_str(), keeps(&world)), ("", 1));
}

#[test]
fn unchanged_work_costs_nothing() {
    let world = World::new();
    keep(&world);
    assert!(!world.exists(SHELF));
    world.sh(WORK);
    for _ in 0..3 {
        keep(&world);
    }
    assert_eq!(keeps(&world), 1);
}

#[test]
fn ignored_private_and_large_files_are_not_kept() {
    let world = World::new();
    world.sh("echo out > .git/info/exclude; echo hush1 > out; mkdir secrets; echo hush2 | tee .env .envrc secrets/db; head -c 9000000 /dev/zero > big; echo x > small");
    let warnings = world.run("handoff save --title T --next N").fails(0, &[]).err;
    has(&warnings, &["big (over 8 MiB)", ".env, .envrc, secrets/db (private)"]);
    assert_eq!(world.json("handoff restore --list")[0]["paths"], json!(["small"]));
    assert_eq!(world.run("grep -r hush .git/handoff").code, Some(1));
}

#[rstest]
fn a_tracked_file_is_kept_whatever_its_name(
    #[values("src/secrets.rs", "src/credentials/schema.json", ".env")] path: &str,
) {
    let world = World::new();
    world.write(path, "one\n");
    world.sh(&format!("git add -A; git commit -qm add; echo two > {path}"));
    world.quick_save("", "Note");
    world.sh("git reset -q --hard");
    assert_eq!(world.verdict(""), "drifted missing");
    world.sh("handoff restore");
    assert_eq!(world.read(path), "two\n");
}

#[rstest]
fn an_edit_of_the_same_size_is_seen_in_what_only_sounds_private(
    #[values("src/secrets.rs", "src/credentials/schema.json")] path: &str,
) {
    let world = World::new();
    world.write(path, "one\n");
    world.sh(&format!("git add -A; git commit -qm add; echo two > {path}"));
    world.quick_save("", "Note");
    world.write(path, "six\n");
    assert_eq!(world.verdict(""), "drifted changed");
}

#[test]
fn of_too_many_files_the_sessions_own_are_kept() {
    let world = World::new();
    world.sh("for n in $(seq 1001); do echo $n > f$n; done; git add -A");
    world.start("s1");
    world.edit_as("s1", "zebra");
    keep(&world);
    let kept = &world.json("handoff restore --list")[0];
    assert_eq!(
        (kept["paths"].as_array().unwrap().len(), &kept["paths"][999]),
        (1000, &json!("zebra"))
    );
    has(kept["left_out"][0].as_str().unwrap(), &["past 1,000 files"]);
}

#[test]
fn keeping_can_be_turned_off_and_the_diff_appendix_then_serves() {
    let world = World::new();
    world.sh(
        "echo 'keep = false' > .handoff.toml; git add -A; git commit -qm c; echo mine >> src/a.rs",
    );
    keep(&world);
    world.start("s1");
    world.quick_save("--include-diff --relevant src/a.rs", "Note");
    assert!(!world.exists(SHELF));
    has(&world.sh("git restore src; handoff restore"), &["Diff Appendix"]);
    assert_eq!(world.verdict(""), "exact intact");
}

#[rstest]
#[case::altered("echo x >> $(grep -l mine blobs/*)")]
#[case::gone("rm $(grep -l mine blobs/*)")]
fn a_damaged_copy_costs_only_itself(#[case] damage: &str) {
    let world = wiped();
    world.sh(&format!("cd {SHELF}; {damage}"));
    has(context(&world.start("s2")), &["but for src/a.rs, whose copy is damaged"]);
    has(&world.run("handoff restore").fails(2, &["is damaged"]).out, &["left     src/a.rs"]);
    assert_eq!(world.sh("git status -s"), " D src/b.rs\n?? src/new.rs\n");
}

#[rstest]
fn a_damaged_list_or_watch_costs_no_work(#[values("keeps", "watched")] folder: &str) {
    let world = wiped();
    world.sh(&format!("cd {SHELF}/{folder}; for file in *; do echo x >> $file; done"));
    let run = world.run("handoff restore").fails(0, &[]);
    assert_eq!(run.err.contains("is damaged"), folder == "keeps");
    assert_the_work_is_back(&world);
}

#[rstest]
#[case::altered("echo x >> $(grep -l mine blobs/*)")]
#[case::gone("rm $(grep -l mine blobs/*)")]
fn the_next_keep_mends_a_copy_whose_file_is_there(#[case] damage: &str) {
    let world = World::new();
    world.sh(WORK);
    keep(&world);
    world.sh(&format!("cd {SHELF}; {damage}"));
    keep(&world);
    world.sh(&format!("{WIPE}; handoff restore"));
    assert_the_work_is_back(&world);
}

#[test]
fn a_keep_that_fails_costs_no_note_and_the_next_hook_makes_up_for_it() {
    let world = World::new();
    world.sh(&format!("{WORK}; mkdir -p .git/handoff; touch {SHELF}"));
    world
        .run("handoff save --title Note --next N")
        .fails(0, &["not kept", "the next hook will try"]);
    has(context(&world.start("s1")), &["Note", "intact"]);
    has(&world.take_hook_errors(), &["kept-v1"]);

    world.sh(&format!("rm {SHELF}"));
    world.after("work-recorder", "handoff save");
    world.sh(WIPE);
    assert_eq!(world.json("handoff compare")["restorable"], true);
}

#[test]
fn keeps_expire_but_not_while_their_note_is_open() {
    let world = World::new();
    let much_later = || {
        world.sh(&format!("{WIPE}; find {SHELF} -type f -exec touch -t 202001010000 {{}} +"));
        world.start("s1");
    };
    world.sh("echo automatic > a");
    keep(&world);
    world.sh("echo noted > a");
    world.quick_save("", "Note");
    much_later();
    assert_eq!(world.sh(&format!("cat {SHELF}/blobs/*")), "noted\n");
    world.sh("handoff close");
    assert_eq!(keeps(&world), 1);
    much_later();
    assert_eq!(world.sh(&format!("ls {SHELF}/blobs")), "");
}

#[test]
fn forgetting_a_note_deletes_its_kept_bytes() {
    let world = World::new();
    world.sh(WORK);
    let note = world.quick_save("", "Note");
    world.sh(&format!("handoff forget {note}"));
    assert_eq!(world.sh(&format!("ls {SHELF}/blobs")), "");
}

#[test]
fn a_worktrees_keep_outlives_it() {
    let mut world = World::new();
    let main = std::mem::replace(&mut world.project, world.home.join("side"));
    std::fs::create_dir(&world.project).unwrap();
    world.sh(&format!("git -C ../project worktree add -q ../side; {WORK}"));
    keep(&world);
    world.project = main;
    world.sh("git worktree remove --force ../side");
    has(&world.sh("handoff restore"), &["Lost with its worktree", "on branch side"]);
    let id = world.json("handoff restore --list")[0]["id"].clone();
    world.sh(&format!("handoff restore --at {id}"));
    assert_the_work_is_back(&world);
}

#[test]
fn what_a_restore_left_is_not_listed_as_a_stop() {
    let world = wiped();
    world.sh("handoff restore");
    assert_eq!(world.json("handoff restore --list")[0]["occasion"], "restored");
}
