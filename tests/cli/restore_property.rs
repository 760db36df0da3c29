//! Random uncommitted work comes back byte for byte, and git's own state never changes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::restore::keep;
use crate::transfer::{TWO_CLONES, import_and_go_on};
use crate::world::World;

const NAMES: [&str; 9] = [
    "src/a.rs",
    "src/b.rs",
    "src",
    "new",
    "deep/er/file",
    "with space",
    "-dash",
    "ünï\ncode",
    "*[g]\"$x",
];

/// Each is given a path as `$F` and a number of its own as `$N`.
const CHANGES: [&str; 9] = [
    r#"echo "text $N" >> "$F""#,
    r#"printf 'crlf %s\r\nend\r\n' $N >> "$F""#,
    r#"printf '\000\377\n%s' $N > "$F""#,
    r#": > "$F""#,
    r#"chmod +x "$F""#,
    r#"rm -rf "$F"; ln -s nowhere/$N "$F""#,
    r#"rm -rf "$F""#,
    r#"git mv "$F" moved$N"#,
    r#"rm -rf "$F"; mkdir "$F"; echo $N > "$F/inside"; git add -A"#,
];

const WIPE: &str = "git reset -q --hard; git clean -qfdx; git gc -q --prune=now";

type Work = Vec<(&'static str, &'static str)>;

fn work() -> impl Strategy<Value = Work> {
    prop::collection::vec(
        (prop::sample::select(&CHANGES[..]), prop::sample::select(&NAMES[..])),
        1..8,
    )
}

fn carry_out(world: &World, work: &Work) {
    for (number, (change, name)) in work.iter().enumerate() {
        world.sh(&format!(
            r#"F='./{name}' N={number}; (mkdir -p "${{F%/*}}"; {change}) 2>&1 || true"#
        ));
    }
}

/// Every file's name, kind and bytes, found without git or the product.
fn files(world: &World) -> String {
    world.sh(r#"find . -name .git -prune -o -name .handoffs -prune -o ! -type d -exec sh -c '
        for f; do if [ -L "$f" ]; then echo "$f -> $(readlink "$f")"; else echo "$f $(test -x "$f" && echo x) $(cksum < "$f")"; fi; done' - {} + | sort"#)
}

fn gits_own(world: &World) -> String {
    world.sh("git for-each-ref; git stash list; git count-objects -v; cksum .git/index .git/HEAD")
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 40, ..Config::default() })]

    #[test]
    fn wiped_work_comes_back(work in work()) {
        let world = World::new();
        carry_out(&world, &work);
        let (wanted, git) = (files(&world), gits_own(&world));
        keep(&world);
        prop_assert_eq!(gits_own(&world), git);
        world.sh(WIPE);
        let git = gits_own(&world);
        world.sh("handoff restore");
        prop_assert_eq!(files(&world), wanted);
        prop_assert_eq!(gits_own(&world), git);
    }

    #[test]
    fn later_edits_are_never_lost(work in work(), later in prop::collection::btree_set(prop::sample::select(&NAMES[..]), 1..4)) {
        let world = World::new();
        carry_out(&world, &work);
        keep(&world);
        world.sh(WIPE);
        let edited: Vec<_> = later.into_iter().filter(|name| *name != "src").collect();
        for name in &edited {
            let old = std::fs::read(world.project.join(name)).unwrap_or_default();
            world.write(name, [b"later\n", &old[..]].concat());
        }
        let (before, git) = (files(&world), gits_own(&world));
        let restored = world.json("handoff restore");
        prop_assert!(restored["conflicts"].is_array(), "{}", restored);
        for name in edited {
            prop_assert!(std::fs::read(world.project.join(name)).unwrap().starts_with(b"later\n"), "{}", name);
        }
        prop_assert_eq!(gits_own(&world), git);
        if let Some(undo) = restored["undo"].as_str() {
            world.sh(&format!("handoff restore --at {undo}"));
            prop_assert_eq!(files(&world), before);
        }
    }

    #[test]
    fn work_reaches_a_second_clone(work in work()) {
        let mut world = World::new();
        world.sh(TWO_CLONES);
        carry_out(&world, &work);
        let (wanted, git) = (files(&world), gits_own(&world));
        world.quick_save("", "Note");
        world.sh("handoff export --output ~/out");
        prop_assert_eq!(gits_own(&world), git);
        world.project = world.home.join("second");
        import_and_go_on(&world, "");
        prop_assert_eq!(files(&world), wanted);
        prop_assert_eq!(world.verdict(""), "exact intact");
    }
}
