//! What every store must do.

use rstest::rstest;
use serde_json::json;

use crate::fake_gh::FakeGh;
use crate::world::{World, column, context, has, in_parallel, lacks};

const EVERY_ROLE: &str = "# Lexer: \"raw\" --> strings\n## Objective\nr-objective\n## Current State\nr-state\n## Next Actions\n1. r-next\n\
    ## Internal dependencies\nr-ordering\n## Decisions\nr-decision\n## New learnings\nr-learning\n## What not to repeat\n- r-dead-end\n\
    ## Constraints\nr-constraint\n## Blockers\nr-blocker\n## Ask the user\n- r-question\n## Key files\n- `src/a.rs`: r-working-set\n\
    ## Verified\n- r-evidence\n## Audience Notes\nr-audience\n## My own heading\nr-unknown\n";

pub fn world(store: &str) -> (World, Option<FakeGh>) {
    let world = World::new();
    let gh = (store == "github").then(|| FakeGh::start(&world));
    world.write(".handoff.toml", format!("store = \"{store}\"\nrepo = \"team/app\"\n"));
    (world, gh)
}

#[rstest]
fn a_note_comes_back_whole_and_is_compared(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.run("handoff resume").fails(1, &["no open note"]);
    world.save("--status blocked", EVERY_ROLE);
    let resumed = world.json("handoff resume");
    let keys = ["title", "track", "round", "status", "classification", "work", "next"];
    assert_eq!(
        json!(keys.map(|key| &resumed[key])),
        json!(["Lexer: \"raw\" --> strings", "default", 1, "blocked", "exact", "intact", "r-next"])
    );
    assert!(resumed[if store == "github" { "url" } else { "path" }].is_string());
    let shown = world.sh("handoff show");
    for word in EVERY_ROLE.split_whitespace().filter(|word| word.starts_with("r-")) {
        has(&shown, &[word]);
    }
    lacks(&shown, &["default_tips", "<!--"]);
    has(
        &world.sh("handoff show --briefing"),
        &["r-next", "r-question", "r-dead-end", "r-constraint"],
    );

    world.sh("git add -A; git commit -qm 'Keep the note'");
    assert_eq!(world.verdict(""), "advanced intact");
    world.write("src/a.rs", "rewritten");
    has(&world.run("handoff resume").fails(1, &["drifted"]).out, &["src/a.rs has changed"]);
}

#[rstest]
fn rounds_form_a_chain_that_can_be_searched_and_closed(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("", "# One\n## Next\n- a\n## Learnings\n- the Zebra flag\n");
    world.quick_save("", "Two");
    world.quick_save("", "Three");
    let chain = world.json("handoff chain");
    assert_eq!(
        (column(&chain, "title"), column(&chain, "round")),
        (json!(["Three", "Two", "One"]), json!([3, 2, 1]))
    );
    assert_eq!(column(&chain, "state"), json!(["open", "closed", "closed"]));
    assert_eq!(
        column(&world.json("handoff chain --grep 'zeb+ra'"), "matches"),
        json!(vec![["- [l-512c36] the Zebra flag"]; 3])
    );
    assert_eq!(column(&world.json("handoff chain --limit 2"), "round"), json!([3, 2]));
    assert_eq!(
        column(&world.json("handoff resume --history 1")["history"], "title"),
        json!(["Two"])
    );
    assert_eq!(column(&world.json("handoff tracks"), "title"), json!(["Three"]));
    has(&world.sh(&format!("handoff show {}", chain[2]["id"])), &["Zebra"]);

    world.sh("handoff close");
    assert_eq!(world.json("handoff tracks"), json!([]));
    has(&world.sh("handoff chain --grep Zebra"), &["Zebra"]);
    world.quick_save("", "Again");
    assert_eq!(world.json("handoff current")["round"], if store == "github" { 4 } else { 5 });
}

#[rstest]
fn dead_ends_and_questions_are_carried_until_resolved(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("", EVERY_ROLE);
    world.save("", "# Two\n## Next\n- a\n## Dead ends\n- r-dead-end\n- newer\n");
    let shown = world.sh("handoff show");
    assert_eq!(
        ["r-dead-end", "r-question", "r-constraint"].map(|word| shown.matches(word).count()),
        [1, 1, 1]
    );
    let draft = world.sh("handoff draft");
    let id = draft
        .lines()
        .find_map(|line| line.trim().strip_suffix("] r-question"))
        .unwrap()
        .trim_start_matches('[');
    world.run("handoff save --title T --next N --resolve q-000000").fails(1, &["q-000000"]);
    world.quick_save(&format!("--resolve {id}"), "Three");
    has(&world.sh("handoff show"), &["r-dead-end", "newer"]);
    lacks(&world.sh("handoff show"), &["r-question"]);
}

#[rstest]
fn a_dry_run_changes_nothing(#[values("files", "log", "next", "github")] store: &str) {
    let (world, gh) = world(store);
    world.quick_save("", "One");
    let state =
        || (world.sh("find . -type f -exec cksum {} + | sort"), gh.as_ref().map(FakeGh::writes));
    let before = state();
    has(&world.sh("handoff save --title Two --next Step --dry-run"), &["Step", "would "]);
    has(&world.sh("handoff close --dry-run"), &["would "]);
    assert_eq!(state(), before);
}

#[rstest]
fn a_parallel_sessions_note_is_not_replaced_unasked(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.start("a");
    world.start("b");
    let save = |session: &str, flags: &str| {
        world.run(&format!(
            "CLAUDE_CODE_SESSION_ID={session} handoff --with-approval save --title T --next N {flags}"
        ))
    };
    save("a", "").fails(0, &[]);
    save("a", "").fails(0, &[]);
    save("b", "").fails(1, &["another session", "--track NEW", "--supersede"]);
    save("b", "--supersede").fails(0, &[]);
}

#[rstest]
fn parallel_saves_make_one_chain(#[values("files", "log", "next")] store: &str) {
    let (world, _) = world(store);
    in_parallel(32, |index| world.quick_save("", &format!("Save {index}")));
    assert_eq!(
        column(&world.json("handoff chain"), "round"),
        json!((1..=32).rev().collect::<Vec<_>>())
    );
    assert_eq!(column(&world.json("handoff tracks"), "round"), json!([32]));
}

#[rstest]
fn a_local_store_is_briefed_linted_and_forgotten(#[values("files", "log", "next")] store: &str) {
    let world = World::new();
    world.start("s1");
    let note = world.quick_save(&format!("--store {store}"), "Regrettable");
    has(context(&world.start("s2")), &["Go on with Regrettable", "intact"]);
    world.sh(&format!("handoff lint {}", note.split('#').next().unwrap()));
    assert!(world.stop().is_null());
    world.sh(&format!("handoff forget '{note}'"));
    assert_eq!(world.sh("grep -rl Regrettable . || true"), "");
}

#[rstest]
fn a_hand_written_file_is_resumed_and_adopted_whole(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    let text = "# Old habits\n\n## 🚀 NEXT STEPS:\n1. Ship\n\n## 2026-01-01 · a · b\nstatus: mine\n```\nopen fence\n";
    world.write("Handoff.md", text);
    world
        .run("handoff resume")
        .fails(1, &["handoff resume Handoff.md", "handoff adopt Handoff.md"]);
    let resumed = world.json("handoff resume Handoff.md");
    assert_eq!(
        (&resumed["classification"], &resumed["next"]),
        (&json!("unverifiable"), &json!("Ship"))
    );
    world.sh("handoff adopt Handoff.md");
    has(&world.sh("handoff show"), &[text]);
    assert_eq!(
        (world.json("handoff resume")["next"].clone(), world.read("Handoff.md")),
        (json!("Ship"), text.into())
    );
    world.run("handoff adopt Handoff.md").fails(1, &["already has an open note"]);
}

#[test]
fn a_project_keeps_to_one_store() {
    let world = World::new();
    has(&world.sh("handoff draft --prefer-store log"), &["--store log"]);
    world.quick_save("", "One");
    has(&world.sh("handoff draft --prefer-store log"), &["--store files"]);
    world.run("handoff save --title T --next N --store log").fails(1, &["split"]);
    world.write("RepoHandover.md", "");
    world.run("handoff resume").fails(1, &["two stores", "store = \"log\""]);
    has(world.start("s1")["systemMessage"].as_str().unwrap(), &["two stores"]);
    world.write(".handoff.toml", "store = \"files\"");
    world.sh("handoff resume");
}

#[rstest]
fn a_note_that_git_took_away_is_pointed_to(
    #[values("log", "next")] store: &str,
    #[values("git stash -q", "git rm -qfr .")] how: &str,
) {
    let (world, _) = world(store);
    world.quick_save("", "Old");
    world.sh("git add -A; git commit -qm old");
    world.quick_save("", "New");
    world.sh(how);
    let reply = world.start("s1");
    let command = reply["systemMessage"]
        .as_str()
        .unwrap()
        .split('`')
        .find(|part| part.starts_with("handoff resume"))
        .unwrap();
    has(&world.run(command).out, &["Go on with New"]);
    has(&world.run("handoff resume").err, &["\"New\"", "safety copy"]);
}
