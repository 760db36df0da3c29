//! Progress is told from loss. A note is saved on `feat`, ahead of `main`, with `src/a.rs` relevant.

use rstest::rstest;
use serde_json::json;

use crate::drift::TOOLS;
use crate::world::{World, column, context, has, lacks};

const MORE_TOOLS: &str = r#"
squash() { git switch -q main; git merge -q --squash feat; commit squashed; git branch -qD feat; }
others() { for i in $(seq $1); do echo "other $2 $i" >> src/a.rs; echo $i >> src/b.rs; commit; done; }
"#;

fn play(before: &str, flags: &str, then: &str) -> (World, String) {
    let world = World::new();
    world.sh(&format!("{TOOLS} git switch -qc feat; line 5 feature; commit"));
    world.sh(&format!("{TOOLS}{MORE_TOOLS} {before}"));
    let note = world.quick_save(flags, "Note");
    world.sh(&format!("{TOOLS}{MORE_TOOLS} {then}"));
    (world, note)
}

#[rstest]
#[case::further_commit("", "line 20 more; commit", "intact review", "may be done")]
#[case::edit_then_more("wip", "commit; line 20 more; commit", "intact review", "2 commits ahead")]
#[case::edit_folded_into_more("wip", "line 20 more; commit", "intact review", "built upon")]
#[case::uncommitted_more("", "line 20 more", "intact review", "built upon")]
#[case::edit_and_uncommitted_more("wip", "line 20 more", "intact review", "built upon")]
#[case::on_main(
    "git switch -q main; wip; commit",
    "others 20",
    "intact review",
    "20 commits ahead"
)]
#[case::removal(
    "git switch -q main; wip; commit; line 10 10",
    "line 20 more",
    "intact review",
    "built upon"
)]
#[case::amended_with_more(
    "",
    "line 20 more; git commit -qa --amend -m x",
    "intact review",
    "amended"
)]
#[case::amended_away("", "line 5 other; git commit -qa --amend -m x", "changed ask", "src/a.rs")]
#[case::gone_on_elsewhere(
    "",
    "line 20 more; commit; git switch -q main",
    "intact ask",
    "is on feat"
)]
#[case::branch_renamed("", "git branch -m other", "intact review", "renamed")]
#[case::reviewed_and_squashed(
    "",
    "line 20 review; commit; squash",
    "landed close",
    "has reached main"
)]
#[case::reworded_and_squashed(
    "",
    "line 5 reworded; commit; squash",
    "landed close",
    "has reached main"
)]
#[case::edit_reviewed_and_squashed(
    "wip",
    "line 20 review; commit; squash",
    "landed close",
    "has reached main"
)]
#[case::squashed_on_a_busy_main(
    "",
    "on_main 'others 3'; git merge -q main; line 20 review; commit; squash; others 3 b",
    "landed close",
    "has reached main"
)]
#[case::reviewed_on_the_remote(
    "",
    "line 20 review; commit; git update-ref refs/remotes/origin/feat HEAD; on_main 'git merge --squash feat; commit'; git reset -q --hard HEAD~",
    "landed close",
    "has reached main"
)]
#[case::only_planned(
    "git reset -q --hard main",
    "line 20 done; commit; squash",
    "landed close",
    "has reached main"
)]
#[case::only_caught_up(
    "git reset -q --hard main",
    "on_main 'echo x > c; commit'; git merge -q main",
    "intact continue",
    "1 commit ahead"
)]
#[case::merged_and_going_on(
    "",
    "on_main 'git merge feat'; echo x > c; commit",
    "intact continue",
    "1 commit ahead"
)]
#[case::edit_discarded(
    "wip",
    "git restore .; line 20 other; commit",
    "changed ask",
    "uncommitted version"
)]
#[case::edit_discarded_and_squashed(
    "wip",
    "git restore .; line 20 other; commit; squash",
    "unknown ask",
    "cannot be shown"
)]
#[case::edit_reverted_among_other_work(
    "wip",
    "commit; line 10 10; line 20 other; commit",
    "changed ask",
    "src/a.rs"
)]
#[case::deletion_discarded(
    "echo scratch > tmp.txt; commit; rm tmp.txt",
    "git restore .; squash",
    "missing ask",
    "tmp.txt"
)]
#[case::deletion_kept(
    "echo scratch > tmp.txt; commit; rm tmp.txt",
    "commit; squash",
    "landed close",
    "has reached main"
)]
#[case::reverted_much_later(
    "",
    "squash; s=$(git rev-parse HEAD); others 20; git revert --no-edit $s",
    "missing ask",
    "took it out again"
)]
#[case::one_file_overtaken(
    "echo c > c; echo d > d; commit",
    "squash; git rm -q c; echo e > e; commit",
    "landed close",
    "has reached main"
)]
#[case::one_file_reverted(
    "echo c > c; echo d > d; commit",
    "squash; git rm -q c; commit",
    "missing ask",
    "took it out again"
)]
#[case::revert_reverted(
    "",
    "squash; others 1; git revert --no-edit HEAD~; git revert --no-edit HEAD",
    "landed close",
    "has reached main"
)]
#[case::reverted_while_still_on_feat(
    "",
    "on_main 'git merge feat; git revert --no-edit HEAD'",
    "intact ask",
    "took it out again"
)]
#[case::undone_by_a_commit(
    "",
    "git revert --no-edit HEAD",
    "missing ask",
    "undid the work on src/a.rs"
)]
#[case::one_file_gutted(
    "seq -f 'line %g' 9 > src/c.rs; commit; echo 'line 10' >> src/c.rs; echo more >> src/b.rs",
    "commit; echo other > src/c.rs; commit",
    "changed ask",
    "src/c.rs has changed"
)]
#[case::worktree_inside_moves_on(
    "git worktree add -q .claude/worktrees/w",
    "cd .claude/worktrees/w; git commit -q --allow-empty -m x",
    "intact continue",
    "the work is intact"
)]
#[case::worktree_inside_removed(
    "git worktree add -q .claude/worktrees/w",
    "git worktree remove .claude/worktrees/w",
    "intact continue",
    "the work is intact"
)]
fn the_work_and_the_advice(
    #[case] before: &str,
    #[case] then: &str,
    #[case] expected: &str,
    #[case] reason: &str,
) {
    let (world, note) = play(before, "--relevant src/a.rs", then);
    let reasons = world.sh(&format!("handoff compare {note}"));
    assert_eq!(world.advised(&note).split_once(' ').unwrap().1, expected, "{reasons}");
    has(&reasons, &[reason]);
}

#[rstest]
#[case::renamed("git mv guide.rst guide.md; echo 'And more' >> guide.md", "drifted intact review")]
#[case::rewritten("git rm -q guide.rst; echo '# Other' > guide.md", "drifted missing ask")]
fn what_a_later_commit_took_away_is_not_to_be_redone(#[case] change: &str, #[case] expected: &str) {
    let before = "seq -f 'Paragraph %g' 20 > guide.rst; commit";
    let (world, note) = play(before, "--relevant guide.rst", &format!("{change}; commit"));
    let reasons = world.sh("handoff compare");
    assert_eq!(world.advised(&note), expected, "{reasons}");
    has(&reasons, &[&format!("commit {}", world.sh("git rev-parse --short=8 HEAD").trim())]);
    lacks(&reasons, &["redo", "restore"]);
}

#[test]
fn a_revert_is_seen_in_files_that_nobody_called_relevant() {
    let (world, note) = play("", "", "git revert --no-edit HEAD");
    assert_eq!(world.advised(&note), "advanced missing ask");
}

#[test]
fn progress_in_a_relevant_folder_is_no_alarm() {
    let (world, note) =
        play("", "--relevant src", "echo more >> src/b.rs; echo n > src/n.rs; commit");
    assert_eq!(world.advised(&note), "drifted intact review");
}

#[test]
fn with_no_trace_of_the_branch_only_that_is_said() {
    let then = "line 5 reworded; commit; squash; git reflog expire --expire=now --all";
    let (world, note) = play("", "--relevant src/a.rs", then);
    assert_eq!(
        world.json(&format!("handoff compare {note}"))["reasons"],
        json!(["feat no longer exists, and its work cannot be shown to have reached main"])
    );
    assert_eq!(column(&world.json("handoff tracks"), "branch_gone"), json!([true]));
    has(&world.sh("handoff tracks"), &["branch gone"]);
}

#[test]
fn the_journal_remembers_the_last_tip_when_git_does_not() {
    let (world, note) = play("", "--relevant src/a.rs", "");
    world.start("s1");
    world.sh(&format!("{TOOLS} line 5 reworded; commit"));
    world.after("work-recorder", "git commit");
    world.sh(&format!("{TOOLS}{MORE_TOOLS} squash; git reflog expire --expire=now --all"));
    assert_eq!(world.advised(&note), "drifted landed close");
}

#[rstest]
#[case("true", "the work is intact", "ask whether to continue")]
#[case("line 20 more; commit", "the work is intact", "Re-read the files")]
#[case("git reset -q --hard main", "work is missing", "ask how to go on")]
#[case("on_main 'git merge feat'", "the work has landed", "offer to close it")]
fn the_briefing_follows_the_advice(#[case] then: &str, #[case] state: &str, #[case] told: &str) {
    let (world, _) = play("", "--relevant src/a.rs", then);
    has(context(&world.start("s1")), &[state, told]);
}

#[test]
fn a_device_in_place_of_a_file_is_no_change() {
    let world = World::new();
    let note = world.quick_save("", "Note");
    // A pipe stands in for the device, which only root could make.
    world.sh("rm src/b.rs; mkfifo src/b.rs");
    assert_eq!(world.advised(&note), "exact intact continue");
    has(&world.sh("handoff draft"), &["(clean)"]);
}

#[rstest]
fn a_partial_clone_gets_a_verdict_and_fetches_nothing(
    #[values("blob:none", "tree:0")] filter: &str,
) {
    let then = "line 20 more; commit; on_main 'others 3'; git config uploadpack.allowFilter true";
    let (mut world, note) = play("", "--relevant src/a.rs", then);
    world.sh(&format!(
        "git switch -q main; git clone -q -b feat --filter={filter} file://$PWD ~/partial"
    ));
    world.sh("cp -r .handoffs ~/partial");
    world.project = world.home.join("partial");
    let objects = world.sh("find .git/objects -type f | sort");
    let reasons = world.sh(&format!("handoff compare {note}"));
    has(&reasons, &["ask before going on", "src/a.rs", "1 commit ahead"]);
    assert_eq!(world.sh("find .git/objects -type f | sort"), objects);
}
