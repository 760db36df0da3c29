//! Over random git operations, a verdict never vouches for content that is gone.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::drift::TOOLS;
use crate::world::World;

#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "line 3 x$N", "line 30 y$N", "echo $N >> src/b.rs", "echo $N > src/new.rs", "rm src/b.rs", "chmod +x src/a.rs",
    "git mv src/b.rs src/c.rs", "git add src", "commit", "commit", "git commit --amend -m amended$N", "git rm --cached src/a.rs",
    "git stash", "git stash -u", "git stash pop", "git reset --hard", "git reset --hard HEAD~", "git reset --soft HEAD~",
    "git clean -fd", "git checkout -- src", "git switch main", "git switch feat", "git switch --detach", "git rebase main",
    "git merge feat", "git merge --squash feat", "git revert --no-edit HEAD", "git cherry-pick feat",
];

fn script(operations: &[&str], first: usize) -> String {
    let steps = operations
        .iter()
        .zip(first..)
        .map(|(operation, n)| format!("N={n}; ({operation}) >/dev/null 2>&1 || true\n"));
    TOOLS.to_owned() + &steps.collect::<String>()
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 40, ..Config::default() })]

    #[test]
    fn exact_and_advanced_mean_the_content_is_there(
        before in prop::collection::vec(prop::sample::select(OPERATIONS), 0..8),
        after in prop::collection::vec(prop::sample::select(OPERATIONS), 1..5),
    ) {
        let world = World::new();
        world.sh(&format!("git switch -qc feat; {}", script(&before, 0)));
        let note = world.quick_save("--relevant src/a.rs", "Note");
        prop_assert_eq!(world.verdict(&note), "exact intact");

        // What the note vouches for is found out here without the product's help.
        let paths = world.sh("echo src/a.rs; git diff --name-only --no-renames HEAD -- src; git ls-files -o src");
        let contents = || world.sh(&format!("for f in {}; do echo $f; [ ! -x $f ] || echo x; cat $f 2>&1 || true; done", paths.replace('\n', " ")));
        let recorded = contents();
        for (index, operation) in after.iter().enumerate() {
            world.sh(&script(&[operation], 100 + index));
            let verdict = world.verdict(&note);
            let vouches = verdict.starts_with("exact") || verdict.starts_with("advanced");
            prop_assert!(!vouches || contents() == recorded, "{} after {}", verdict, operation);
            prop_assert!(!verdict.starts_with("unverifiable"), "after {}", operation);
        }
    }

    #[test]
    fn work_is_called_safe_only_while_it_is_somewhere(
        committed: bool,
        after in prop::collection::vec(prop::sample::select(OPERATIONS), 1..7),
    ) {
        let world = World::new();
        let commit = if committed { "commit" } else { "" };
        world.sh(&format!("{TOOLS} git switch -qc feat; line 15 precious; {commit}"));
        let note = world.quick_save("--relevant src/a.rs", "Note");
        let finds = |command: &str| world.run(command).code == Some(0);
        for (index, operation) in after.iter().enumerate() {
            world.sh(&script(&[operation], 100 + index));
            let verdict = world.advised(&note);
            let [_, work, advice] = verdict.split(' ').collect::<Vec<_>>()[..] else { unreachable!() };
            let is_here = finds("grep -q precious src/a.rs");
            let is_at_home = world.sh("git branch --show-current") == "feat\n";
            let said = format!("{verdict} after {:?}", &after[..=index]);
            match work {
                "landed" => prop_assert!(finds("git grep -q precious main"), "{}", said),
                "intact" => prop_assert!(is_here || finds("git grep -q precious feat"), "{}", said),
                _ => {}
            }
            match advice {
                "continue" | "review" => prop_assert!(is_here && is_at_home, "{}", said),
                "close" => prop_assert_eq!(work, "landed"),
                _ => {}
            }
            // And the other way: while the line is here and untroubled, no alarm is raised.
            if is_here && is_at_home && !finds("git status | grep -qE 'currently|merging|unmerged'") {
                prop_assert!(matches!(work, "intact" | "landed"), "{}", said);
            }
        }
    }
}
