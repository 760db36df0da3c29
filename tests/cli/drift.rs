//! A note is saved on `feat`, one commit ahead of `main`, with `src/a.rs` relevant.

use rstest::rstest;

use crate::world::{World, has, lacks};

/// The verdict must give none.
const NO_REASON: &str = "";

/// Shell functions for the scenarios. `on_main` works in a second worktree and so leaves HEAD alone.
pub const TOOLS: &str = r#"
line() { sed "$1s/^[0-9a-z]*/$2/" src/a.rs > ~/edited; cat ~/edited > src/a.rs; }
wip() { line 10 wip; }
commit() { git add -A -- . ':!.handoffs'; git commit -qm "${1:-work}"; }
on_main() { git worktree add -q ~/main main; (cd ~/main; eval "$1"); git worktree remove --force ~/main; }
"#;

/// `None` if this git is too old for the shape.
fn world(shape: &str) -> Option<World> {
    let mut world = World::bare();
    let init = match shape {
        "reftable" => "--ref-format=reftable",
        "sha256" => "--object-format=sha256",
        _ => "",
    };
    if world.run(&format!("git init -q {init}")).code != Some(0) {
        assert_eq!(shape, "reftable");
        eprintln!("skipped: reftable needs git 2.45");
        return None;
    }
    world.sh("mkdir src far; seq 40 > src/a.rs; echo b > src/b.rs; echo c > far/c.rs; git add -A; git commit -qm base");
    match shape {
        "worktree" => {
            world.sh("git switch -q --detach; git worktree add -q --detach ../linked");
            world.project = world.home.join("linked");
        }
        "sparse" => drop(world.sh("git sparse-checkout set src .handoffs")),
        "autocrlf" => drop(world.sh("git config core.autocrlf true; rm src/*; git checkout -q .")),
        _ => {}
    }
    world.sh(&format!("{TOOLS} git switch -qc feat; line 5 feat; commit feature"));
    Some(world)
}

fn check(shape: &str, before: &str, then: &str, expected: &str, reason: &str) {
    let Some(mut world) = world(shape) else { return };
    world.sh(&format!("{TOOLS} {before}"));
    let note = world.quick_save("--relevant src/a.rs", "Note");
    assert_eq!(world.verdict(&note), "exact intact", "straight after the save");
    world.project = world.sh(&format!("{TOOLS} {{ {then}\n}} >&2; pwd")).trim().into();

    let index = "[ ! -e .git ] || { i=$(git rev-parse --git-path index); ls -i $i; cksum $i; }";
    let index_before = world.sh(index);
    let reasons = world.sh(&format!("handoff compare {note}"));
    assert_eq!(world.verdict(&note), expected, "{reasons}");
    match reason {
        NO_REASON => lacks(&reasons, &["\n  - "]),
        _ => has(&reasons, &[reason]),
    }
    assert_eq!(world.sh(index), index_before, "the index was written");
}

#[rstest]
#[case::touched("wip", "touch src/*; git config diff.noprefix true", "exact intact", NO_REASON)]
#[case::staged("wip", "git add src", "exact intact", NO_REASON)]
#[case::unrelated_file("wip", "echo x > new", "exact intact", NO_REASON)]
#[case::unrelated_commit("", "echo x >> src/b.rs; commit", "advanced intact", "1 commit ahead")]
#[case::note_committed(
    "",
    "git add .handoffs; git commit -qm note",
    "advanced intact",
    "1 commit ahead"
)]
#[case::wip_committed("wip", "commit", "advanced intact", "1 commit ahead")]
#[case::merged("", "on_main 'git merge -q feat'", "exact landed", "handoff close")]
#[case::squashed(
    "",
    "git switch -q main; git merge --squash feat; commit; git branch -D feat",
    "drifted landed",
    "main"
)]
#[case::squashed_then_edited(
    "",
    "git switch -q main; git merge --squash feat; commit; git branch -D feat; line 5 later; commit",
    "drifted landed",
    "all of the work has reached main"
)]
#[case::no_work("git switch -qc empty main", "true", "exact intact", NO_REASON)]
#[case::origin_added(
    "",
    "git remote add origin https://example.com/a/b",
    "exact intact",
    NO_REASON
)]
#[case::folder_renamed(
    "",
    "mv $PWD ~/moved; cd ~/moved; git worktree repair",
    "exact intact",
    NO_REASON
)]
#[case::amended("", "git commit -q --amend -m other", "drifted intact", "amended")]
#[case::rebased(
    "",
    "on_main 'echo x >> src/b.rs; commit'; git rebase -q main",
    "drifted intact",
    "rebased"
)]
#[case::rebased_same_file(
    "",
    "on_main 'line 30 main; commit'; git rebase -q main",
    "drifted intact",
    "src/a.rs"
)]
#[case::branch_renamed("wip", "git branch -m other", "drifted intact", "renamed")]
#[case::other_file_edited("wip", "echo x >> src/b.rs", "drifted intact", "src/b.rs")]
#[case::merging(
    "",
    "on_main 'echo x >> src/b.rs; commit'; git merge --no-commit --no-ff main",
    "drifted intact",
    "git merge --abort"
)]
#[case::switched("", "git switch -q main", "drifted intact", "git switch feat")]
#[case::stashed("wip", "git stash", "drifted stashed", "stash@{0}")]
#[case::edited_and_then_stashed(
    "wip",
    "line 30 later; git stash",
    "drifted stashed",
    "git stash apply"
)]
#[case::stashed_with_note("wip", "git stash -u", "drifted stashed", "stash@{0}")]
#[case::reset("wip", "git reset --hard", "drifted missing", "src/a.rs")]
#[case::cleaned("echo n > src/new.rs", "git clean -fd", "drifted missing", "src/new.rs is missing")]
#[case::reset_back("", "git reset --hard HEAD~", "drifted missing", "git restore --source")]
#[case::second_clone(
    "wip",
    "git clone -q -b feat . ~/second; cp -r .handoffs ~/second; cd ~/second",
    "drifted missing",
    "src/a.rs"
)]
#[case::overwritten(
    "echo n > src/new.rs",
    "echo other > src/new.rs",
    "drifted changed",
    "src/new.rs"
)]
#[case::rewritten("wip", "echo other > src/a.rs; commit", "drifted changed", "src/a.rs")]
#[case::no_repository("", "rm -rf .git", "unverifiable unknown", "not a git repository")]
fn in_every_shape_of_repository(
    #[values("plain", "worktree", "reftable", "sha256", "sparse", "autocrlf")] shape: &str,
    #[case] before: &str,
    #[case] then: &str,
    #[case] expected: &str,
    #[case] reason: &str,
) {
    check(shape, before, then, expected, reason);
}

const MANY: &str = "for i in $(seq 300); do echo $i > src/f$i; done";
const SUBMODULE: &str =
    "git init -q sub; (cd sub; git commit -q --allow-empty -m one); git add sub 2>&1; commit";

#[rstest]
#[case::rename_committed("git mv src/b.rs src/c.rs", "commit", "advanced intact", "1 commit ahead")]
#[case::rename_undone(
    "git mv src/b.rs src/c.rs",
    "git reset --hard",
    "drifted missing",
    "src/c.rs"
)]
#[case::deletion_undone("rm src/b.rs", "git checkout src/b.rs", "drifted missing", "src/b.rs")]
#[case::deletion_stashed("rm src/b.rs", "git stash", "drifted stashed", "src/b.rs")]
#[case::mode_undone("chmod +x src/b.rs", "chmod -x src/b.rs", "drifted missing", "src/b.rs")]
#[case::script_committed(
    "echo x > run; chmod +x run",
    "commit",
    "advanced intact",
    "1 commit ahead"
)]
#[case::link_committed("ln -s src/a.rs link", "commit", "advanced intact", "1 commit ahead")]
#[case::link_retargeted("ln -s src/a.rs link", "ln -sf src/b.rs link", "drifted changed", "link")]
#[case::submodule_moved(
    SUBMODULE,
    "(cd sub; git commit -q --allow-empty -m two)",
    "drifted intact",
    "sub"
)]
#[case::submodule_dirty(SUBMODULE, "echo x > sub/x", "exact intact", "inside the submodule sub")]
#[case::partly_committed(
    "wip; echo x >> src/b.rs",
    "git commit -qm part src/b.rs",
    "advanced intact",
    "1 commit ahead"
)]
#[case::staged_only("wip", "line 20 staged; git add src; line 20 20", "exact intact", "staged")]
#[case::untracked_stashed(
    "echo n > src/new.rs",
    "git stash -u; wip; git stash",
    "drifted stashed",
    "stash@{1}"
)]
#[case::soft_reset("", "git reset --soft HEAD~", "drifted intact", "moved back")]
#[case::wip_through_a_rebase(
    "wip",
    "on_main 'line 30 main; commit'; git rebase --autostash main",
    "drifted intact",
    "the note's own lines are there"
)]
#[case::squashed_with_a_later_fix(
    "",
    "line 20 fix; commit; git switch -q main; git merge --squash feat; commit; git branch -D feat",
    "drifted landed",
    "has reached main"
)]
#[case::moved("wip", "git mv src/a.rs src/z.rs", "drifted changed", "is in src/z.rs")]
#[case::rebasing(
    "",
    "on_main 'line 5 main; commit'; git rebase main || true",
    "drifted intact",
    "partway through a rebase"
)]
#[case::sensitive_reset(
    "echo A=1 > .env; commit; echo A=2 > .env",
    "git reset --hard",
    "drifted missing",
    ".env"
)]
#[case::sensitive_unstaged(
    "echo A=1 > .env; commit; echo A=2 > .env; git add .env",
    "git reset",
    "exact intact",
    "compared by size only"
)]
#[case::reverted_on_main(
    "",
    "git switch -q main; git merge feat; git revert --no-edit HEAD; git branch -D feat",
    "drifted missing",
    "took it out again"
)]
#[case::squashed_onto_other_lines(
    "",
    "git switch -q main; line 30 main; commit; git merge --squash feat; commit",
    "drifted landed",
    "all of the work has reached main"
)]
#[case::rebase_merged(
    "line 7 two; commit",
    "on_main 'line 30 main; commit; git cherry-pick main..feat'",
    "exact landed",
    "all of the work has reached main"
)]
#[case::landed_then_renamed(
    "echo n > n.rs; commit",
    "on_main 'git merge feat; git mv n.rs m.rs; commit'",
    "exact landed",
    "all of the work has reached main"
)]
#[case::landed_without_the_wip("wip", "on_main 'git merge feat'", "exact intact", NO_REASON)]
#[case::landed_on_the_remote(
    "",
    "git update-ref refs/remotes/origin/main feat",
    "exact landed",
    "all of the work has reached main"
)]
#[case::lost_on_main(
    "git switch -q main; echo x >> src/b.rs; commit",
    "git reset --hard HEAD~",
    "drifted missing",
    "src/b.rs"
)]
#[case::changed_on_main("git switch -q main", "wip; commit", "drifted changed", "src/a.rs")]
#[case::in_its_worktree(
    "wip",
    "git worktree add -q ~/main main; cd ~/main",
    "drifted intact",
    "worktree"
)]
#[case::cherry_picking(
    "",
    "on_main 'line 5 main; commit'; git cherry-pick main || true",
    "drifted changed",
    "cherry-pick"
)]
#[case::shallow(
    "",
    "echo x >> src/b.rs; commit; git clone -q --depth 1 file://$PWD ~/s; cp -r .handoffs ~/s; cd ~/s",
    "unverifiable intact",
    "--unshallow"
)]
#[case::shallow_with_proof(
    "",
    "echo x > src/a.rs; commit; git clone -q --depth 1 file://$PWD ~/s; cp -r .handoffs ~/s; cd ~/s",
    "drifted changed",
    "src/a.rs"
)]
#[case::shallow_with_later_commits_to_unwatched_files(
    "echo one > c; commit",
    "echo x > src/a.rs; git rm -q c; commit; git clone -q --depth 1 file://$PWD ~/s; cp -r .handoffs ~/s; cd ~/s",
    "drifted changed",
    "src/a.rs has changed"
)]
#[case::another_project(
    "",
    "git init -q ~/o; cp -r .handoffs ~/o; cd ~/o; git commit -q --allow-empty -m x",
    "drifted unknown",
    "another project"
)]
#[case::many_committed(MANY, "commit", "advanced intact", "1 commit ahead")]
#[case::many_and_a_new_file(MANY, "echo z > z", "exact intact", NO_REASON)]
#[case::many_and_another_edit(MANY, "echo x >> src/b.rs", "drifted intact", "src/b.rs")]
#[case::many_committed_and_landed(
    MANY,
    "commit; on_main 'echo x > other; commit; git merge --squash feat; commit'",
    "advanced landed",
    "all of the work has reached main"
)]
#[case::most_of_many_landed(
    MANY,
    "git add src; git rm -q --cached src/f99; git commit -qm x; on_main 'git merge feat'",
    "advanced intact",
    "1 commit ahead"
)]
#[case::far_back(
    "for i in $(seq 12); do line 9 v$i; commit; done",
    "git reset --hard HEAD~6",
    "drifted missing",
    "earlier version"
)]
#[case::back_on_main(
    "git switch -q main; wip; commit",
    "git reset --hard HEAD~",
    "drifted missing",
    "src/a.rs"
)]
#[case::many_cleaned(MANY, "git clean -fd", "drifted missing", "more")]
#[case::one_of_many_changed(MANY, "echo x > src/f99", "unverifiable unknown", "digest")]
#[case::many_landed(&format!("{MANY}; commit"), "on_main 'git merge --squash feat; commit'", "exact landed", "all of the work has reached main")]
#[case::sensitive(
    "echo A=1 > .env",
    "sleep 0.02; echo A=2 > .env",
    "unverifiable unknown",
    "by size only"
)]
#[case::awkward_name("echo 1 > '-a \"b\" *é'", "echo 2 > '-a \"b\" *é'", "drifted changed", "*é")]
#[case::committed_with_crlf(
    "printf 'a\\r\\n' > w; commit; git config core.autocrlf true; printf 'b\\r\\n' >> w",
    "commit",
    "advanced intact",
    "1 commit ahead"
)]
fn beyond_the_table(
    #[case] before: &str,
    #[case] then: &str,
    #[case] expected: &str,
    #[case] reason: &str,
) {
    check("plain", before, then, expected, reason);
}

#[test]
fn a_relevant_folder_covers_its_files() {
    let world = World::new();
    let note = world.quick_save("--relevant src", "Note");
    world.sh("echo x > other; git add other; git commit -qm other");
    assert_eq!(world.verdict(&note), "advanced intact");
    world.sh("echo x >> src/b.rs; git commit -qam b");
    assert_eq!(world.verdict(&note), "drifted changed");
    has(&world.sh("handoff compare"), &["changed in a relevant folder: src/b.rs"]);
}

#[test]
fn a_note_from_before_the_first_commit_advances() {
    let world = World::bare();
    world.sh("git init -q; echo a > a");
    let note = world.quick_save("", "Note");
    assert_eq!(world.verdict(&note), "exact intact");
    world.sh("git add a; git commit -qm first");
    assert_eq!(world.verdict(&note), "advanced intact");
}

#[test]
fn a_partial_clone_is_never_made_to_fetch() {
    let mut world = World::new();
    world.sh(
        "git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true",
    );
    world.sh("git clone -q --filter=blob:none file://$PWD ~/partial; git switch -qc feat; git commit -q --allow-empty -m later");
    let note = world.quick_save("", "Note");
    world.sh("cp -r .handoffs ~/partial");
    world.project = world.home.join("partial");
    let objects = world.sh("find .git/objects -type f | sort");
    has(
        &world.sh(&format!("handoff compare {note}")),
        &["ask before going on", "not in this clone"],
    );
    assert_eq!(world.sh("find .git/objects -type f | sort"), objects);
}

#[test]
fn the_snapshot_stays_small() {
    let world = World::new();
    world.sh("for i in $(seq 2000); do echo $i > src/f$i; done");
    let snapshot = world.json("handoff snapshot --relevant src/f999");
    assert_eq!(snapshot["status"].as_array().unwrap().len(), 100);
    assert!(
        snapshot["handoff"]["paths"]["src/f999"].is_object() && snapshot.to_string().len() < 20_000
    );
}

#[test]
fn work_that_had_landed_before_the_save_has_landed() {
    let world = world("plain").unwrap();
    world.sh(&format!("{TOOLS} on_main 'git merge --squash feat; commit'"));
    assert_eq!(world.verdict(&world.quick_save("", "Note")), "exact landed");
}
