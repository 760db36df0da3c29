//! Heavy repositories get the same answers as light ones. The benchmark says how fast.

use serde_json::Value;

use crate::drift::TOOLS;
use crate::world::{World, context, has};

/// How many times a script starts git.
fn git_calls(world: &World, script: &str) -> usize {
    world.wrap_git(r#"echo >> ~/calls; exec "$GIT" "$@""#);
    world.sh(script);
    world.sh("wc -l < ~/calls; rm ~/calls ~/bin/git").trim().parse().unwrap()
}

#[test]
fn an_unignored_folder_of_dependencies_is_summed_up() {
    let world = World::new();
    for number in 0..2500 {
        world.write(&format!("node_modules/p{}/f{number}", number / 50), "");
    }
    world.start("s1");
    assert_eq!(world.stop(), Value::Null);
    world.write("src/new.rs", "mine");
    world.after("work-recorder", "npm test");
    let note = world.quick_save("", "Note");
    let told = [
        "the work is intact",
        "the 2500 untracked files in node_modules/",
        "`npm test`: passed; current",
    ];
    has(context(&world.start("s2")), &told);
    world.sh("rm -r node_modules");
    assert_eq!(world.advised(&note), "unverifiable intact review");
    world.sh("rm src/new.rs");
    assert_eq!(world.advised(&note), "drifted missing ask");
}

#[test]
fn a_landing_is_found_at_either_end_of_a_long_history() {
    let bumps = r#"git show main:src/a.rs > ~/base; for n in $(seq 300); do
        printf 'commit refs/heads/main\ncommitter T <t@x> 1800000000 +0000\ndata 1\nx\n'
        [ $n != 1 ] || echo 'from refs/heads/main^0'
        echo 'M 644 inline src/a.rs'; echo 'data <<E'; cat ~/base; echo "bump $n"; echo E; done | git fast-import --quiet"#;
    let squash = "on_main 'git merge --squash feat; commit'";
    for (then, expected) in [
        (bumps.into(), "intact"),
        (format!("{squash}; {bumps}"), "landed"),
        (format!("{bumps}; {squash}"), "landed"),
    ] {
        let world = World::new();
        world.sh(&format!("{TOOLS} git switch -qc feat; line 5 feature; commit"));
        let note = world.quick_save("", "Note");
        world.sh(&format!("{TOOLS} {then}"));
        assert_eq!(world.verdict(&note), format!("exact {expected}"));
    }
}

#[test]
fn more_stashes_take_no_more_git_calls() {
    let world = World::new();
    world.sh("echo mine >> src/b.rs; handoff save --title T --next N; git stash -q");
    world.json("handoff compare");
    let calls = [5, 25].map(|count| {
        world.sh(&format!("for n in $(seq {count}); do echo $n >> src/b.rs; git stash -q; done"));
        git_calls(&world, "handoff compare")
    });
    assert_eq!(calls[0], calls[1]);
    has(&world.sh("handoff compare"), &["stash@{30}"]);
}

#[test]
fn a_huge_change_is_never_read() {
    let world = World::new();
    world.write("src/b.rs", vec![0; 9 << 20]);
    assert_eq!(world.json("handoff snapshot")["dirty_patch_sha256"], Value::Null);
    let note = world.quick_save("--include-diff --relevant src/b.rs", "Note");
    has(&world.read(&note), &["src/b.rs (over 8 MiB)"]);
    assert_eq!(world.verdict(&note), "exact intact");
}

#[test]
fn the_latest_of_hundreds_of_journals_is_the_one_recovered() {
    let world = World::new();
    world.start("s1");
    world.after("work-recorder", "cargo test");
    world.sh("cd \"$(find ~ -name s1)/..\"; for n in $(seq 500); do cp -R s1 old$n; done; touch -t 202001010000 old*/*");
    world.edit_as("s1", "src/b.rs");
    has(context(&world.start("s2")), &["Uncommitted: src/b.rs", "--resume s1`"]);
}

#[test]
fn a_session_start_asks_git_each_thing_once() {
    let world = World::new();
    let start = r#"echo '{"cwd": ".", "session_id": "s1"}' | session-start-reader > ~/said"#;
    world.sh("git switch -qc lexer; seq 100 140 >> src/a.rs; seq 200 240 >> src/b.rs");
    world.quick_save("", "Note");
    assert_eq!(git_calls(&world, start), 2);
    has(&world.read("../said"), &["the work is intact"]);

    world.sh(
        "git commit -qam work; echo more >> src/a.rs; git commit -qam more; echo more >> src/b.rs",
    );
    assert!(git_calls(&world, start) <= 12);
    has(&world.read("../said"), &["built upon"]);

    world
        .sh("git commit -qam rest; for n in $(seq 50); do echo $n >> src/a.rs; git stash -q; done");
    world.sh("seq 300 340 >> src/a.rs; echo new > src/new.rs");
    world.quick_save("", "Note");
    world.sh("git reset -q --hard; git clean -qf src");
    assert!(git_calls(&world, start) <= 18);
    has(&world.read("../said"), &["work is missing"]);
}
