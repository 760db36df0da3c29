//! A name that a listing printed never comes to mean another note.

use rstest::rstest;
use serde_json::json;

use crate::contract::world;
use crate::world::{World, column, has};

fn four_rounds(store: &str) -> World {
    let (world, _) = world(store);
    for title in ["One", "Two", "Three", "Four"] {
        world.quick_save("", title);
    }
    world
}

#[rstest]
fn names_from_one_listing_delete_what_was_listed(#[values("files", "log", "next")] store: &str) {
    let world = four_rounds(store);
    let names = column(&world.json("handoff chain"), "id");
    world.quick_save("", "Five");
    has(&world.sh(&format!("handoff forget {}", names[3])), &["Forgot \"One\""]);
    has(&world.sh(&format!("handoff forget {}", names[1])), &["Forgot \"Three\""]);
    world.run(&format!("handoff forget {}", names[1])).fails(1, &["handoff chain"]);
    assert_eq!(column(&world.json("handoff chain"), "title"), json!(["Five", "Four", "Two"]));
}

#[rstest]
#[case("log", "RepoHandover.md#")]
#[case("next", ".tasks/NEXT_SESSION.md~")]
fn a_bare_number_is_refused_once_it_has_shifted(#[case] store: &str, #[case] name: &str) {
    let world = four_rounds(store);
    world.sh(&format!("handoff forget '{name}1'"));
    world.run(&format!("handoff forget '{name}2'")).fails(1, &["renumbered"]);
    assert_eq!(world.json("handoff chain").as_array().unwrap().len(), 3);
}

#[rstest]
fn forgetting_reaches_the_other_worktrees(#[values("files", "log", "next")] store: &str) {
    let (world, _) = world(store);
    let note = world.quick_save("", "Regrettable");
    world.sh("git add -A; git commit -qm note; git worktree add -q ../side");
    world.sh(&format!("handoff forget '{note}'"));
    assert_eq!(world.sh("grep -rl Regrettable . ../side || true"), "");
}
