//! Notes reach git only when that is wanted, meet their own copies there, and can be cleared away.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::json;

use crate::contract::world;
use crate::transfer::import_and_go_on;
use crate::world::{World, column, has, lacks};

/// Saves a note as the skill does.
fn save_as_an_agent(world: &World) -> String {
    let draft = world.json("handoff draft");
    world.write(draft["path"].as_str().unwrap(), "# Lexer\n## Next actions\n1. Step\n");
    world.sh(draft["save"].as_str().unwrap())
}

#[test]
fn an_agents_first_note_is_private_in_every_worktree_until_it_is_shared() {
    let mut world = World::new();
    assert_snapshot!("first_private_note", world.steady(&save_as_an_agent(&world)));
    lacks(&world.sh("handoff draft"), &["--private"]);
    world.sh("git worktree add -q ../side");
    for place in ["side", "project"] {
        world.project = world.home.join(place);
        world.sh("git clean -qxfd");
        save_as_an_agent(&world);
        assert_eq!(world.sh("git add -A; git status --porcelain"), "");
    }
    world.sh("rm .handoffs/.gitignore");
    save_as_an_agent(&world);
    assert_eq!(world.sh("git status --porcelain"), "?? .handoffs/\n");
}

#[rstest]
#[case("share = true")]
#[case("store = \"log\"")]
fn a_note_is_not_made_private_against_a_setting(#[case] setting: &str) {
    let world = World::new();
    world.write_user_settings(setting);
    save_as_an_agent(&world);
    has(&world.sh("git status --porcelain"), &["??"]);
}

#[test]
fn only_the_files_store_can_be_private() {
    let world = World::new();
    let run = world.run("handoff save --title T --next N --store log --private");
    assert_snapshot!("private_log", run.fails(1, &[]).err);
    assert!(!world.exists("RepoHandover.md"));
}

/// In a second clone, with the first one's second note in `~/out`, and committed there.
fn exported_and_committed(store: &str) -> World {
    let (mut world, _) = world(store);
    world.quick_save("", "First");
    world.sh("git add -A; git commit -qm first; git clone -q . ~/second");
    world.quick_save("", "Second");
    world.sh("handoff export --output ~/out; git add -A; git commit -qm second");
    world.project = world.home.join("second");
    world
}

#[rstest]
fn a_pull_brings_a_note_that_was_imported(#[values("files", "log", "next")] store: &str) {
    let world = exported_and_committed(store);
    import_and_go_on(&world, "");
    for step in ["git diff --exit-code", "git pull -q"] {
        world.sh(step);
        assert_eq!(world.open_titles(), ["Second"]);
        assert_eq!(column(&world.json("handoff chain"), "title"), json!(["Second", "First"]));
    }
}

#[rstest]
fn an_imported_note_can_be_continued_or_forgotten(
    #[values("files", "log", "next")] store: &str,
    #[values(true, false)] goes_on: bool,
) {
    let world = exported_and_committed(store);
    let imported = world.json("handoff import ~/out");
    let mut titles = vec!["First"];
    if goes_on {
        world.sh("handoff save --amend --title Third");
        titles.splice(..0, ["Third", "Second"]);
    } else {
        world.sh(&format!("handoff forget {}", imported["id"].as_str().unwrap()));
    }
    assert_eq!(world.open_titles(), titles[..1]);
    assert_eq!(column(&world.json("handoff chain"), "title"), json!(titles));
}

#[rstest]
#[case("imported_branch", "git switch -qc feat")]
#[case("imported_commits", "true")]
fn a_session_just_after_an_import_is_told_how_to_reach_the_work(
    #[case] name: &str,
    #[case] switch: &str,
) {
    let mut world = World::new();
    world.sh(&format!(
        "git clone -q --no-local . ~/second; git remote add origin ~/second; git fetch -q; {switch}
        echo c > c; git add c; git commit -qm c; echo work >> src/a.rs
        handoff save --title Lexer --next Step; handoff export --output ~/out"
    ));
    world.project = world.home.join("second");
    world.sh("handoff import ~/out");
    assert_snapshot!(name, world.next_briefing());
    lacks(&world.sh("handoff tracks"), &["gone"]);
}

#[rstest]
fn finished_tasks_are_forgotten_and_an_open_ones_rounds_stay(
    #[values("files", "log", "next")] store: &str,
) {
    let (world, _) = world(store);
    world.quick_save("", "Old");
    world.sh("handoff close");
    world.quick_save("", "One");
    world.quick_save("", "Two");
    has(
        &world.sh("handoff forget --closed --older-than 1"),
        &["There is no such closed note to forget."],
    );
    has(&world.sh("handoff forget --closed --dry-run"), &["Would forget \"Old\""]);
    world.sh("handoff forget --closed");
    assert_eq!(column(&world.json("handoff chain --grep ."), "title"), json!(["Two", "One"]));
}

#[rstest]
fn several_notes_are_forgotten_together_or_not_at_all(#[values("files", "log")] store: &str) {
    let (world, _) = world(store);
    let [a, _, c] = ["a", "b", "c"].map(|it| world.quick_save(&format!("--track {it}"), it));
    world.run(&format!("handoff forget '{a}' nope.md")).fails(1, &["nope.md"]);
    world.sh(&format!("handoff forget '{c}' '{a}' '{a}'"));
    assert_eq!(world.open_titles(), ["b"]);
}

#[test]
fn a_teammates_commits_are_named_and_the_next_round_is_to_be_committed() {
    let world = World::new();
    world.quick_save("", "Lexer");
    world.sh("git add -A; git commit -qm 'Share the note'; echo x > other; git add other; git commit -qm 'Add a parser'");
    has(&world.next_briefing(), &["Add a parser"]);
    has(
        &world.sh("handoff save --amend --next More"),
        &["The last round is in git. Commit .handoffs/"],
    );
}
