//! Whoever works wherever, no unfinished note and no constraint drops out of sight unannounced.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::world::{World, has};

const PLACES: [&str; 4] = ["project", "project", "side", "detached"];
const AUTHORS: [&str; 3] = ["Ada", "Ada", "Bo"];

#[derive(Clone, Debug)]
enum Action {
    Save { file: usize, done: bool },
    Resume(usize),
    Close(usize),
    SwitchBranch,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        6 => (0..3_usize, prop::bool::weighted(0.2)).prop_map(|(file, done)| Action::Save { file, done }),
        2 => any::<usize>().prop_map(Action::Resume),
        1 => any::<usize>().prop_map(Action::Close),
        1 => Just(Action::SwitchBranch),
    ]
}

/// An open note as the test expects it.
#[derive(Clone, Debug, Default)]
struct Expected {
    track: String,
    author: &'static str,
    constraints: Vec<String>,
}

proptest! {
    #![proptest_config(Config { cases: 20, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn only_a_save_that_names_it_or_a_close_retires_a_note(
        steps in prop::collection::vec((0..4_usize, 0..PLACES.len(), action()), 4..12),
    ) {
        let mut world = World::new();
        world.sh("git worktree add -q ../side; git worktree add -q --detach ../detached; git branch feat");
        let mut open = BTreeMap::<String, Expected>::new();
        let mut started = Vec::new();
        let mut taken_up = Vec::new();
        for (number, (who, place, action)) in steps.into_iter().enumerate() {
            world.project = world.home.join(PLACES[place]);
            // The last of them is someone at a terminal, who has no session.
            let session = if who == 3 { String::new() } else { format!("s{who}") };
            let author = AUTHORS[who % 3];
            world.sh(&format!("git config user.name {author}"));
            if who < 3 && !started.contains(&(who, PLACES[place])) {
                started.push((who, PLACES[place]));
                world.start(&session);
            }
            let pick = |index: usize| open.iter().nth(index % open.len().max(1)).map(|(title, note)| (title.clone(), note.track.clone()));
            match action {
                Action::SwitchBranch if place < 2 => drop(world.sh("git switch -q - || git switch -q feat")),
                Action::SwitchBranch => {}
                Action::Resume(index) => if let Some((_, track)) = pick(index) {
                    world.as_session(&session, &format!("resume --track {track}"));
                    taken_up.push((who, track));
                },
                Action::Close(index) => if let Some((title, track)) = pick(index) {
                    world.sh(&format!("handoff close --track {track}"));
                    open.remove(&title);
                },
                Action::Save { file, done } => {
                    world.edit_as(if who == 3 { "nobody" } else { &session }, &format!("file{file}"));
                    let (title, rule) = (format!("Task {number}"), format!("Rule {number}."));
                    let status = if done { "--status done" } else { "" };
                    let save = format!("CLAUDE_CODE_SESSION_ID={session} handoff save - --json {status}");
                    let run = world.pipe(&save, format!("# {title}\n## Next\n- N\n## Constraints\n- {rule}\n"));
                    if run.code != Some(0) {
                        run.fails(1, &["another session saved"]);
                        continue;
                    }
                    let saved: Value = serde_json::from_str(&run.out).unwrap();
                    let track = saved["track"].as_str().unwrap().to_owned();
                    let mut note = Expected::default();
                    if let Some(replaced) = saved["replaces"]["title"].as_str() {
                        note = open.remove(replaced).unwrap();
                        let is_on_main = saved["branch"] == "main";
                        prop_assert!(!is_on_main || note.author == author || taken_up.contains(&(who, track.clone())));
                    }
                    taken_up.push((who, track.clone()));
                    note.constraints.push(rule);
                    if !done {
                        open.insert(title, Expected { track, author, ..note });
                    }
                }
            }
            prop_assert_eq!(world.open_titles(), Vec::from_iter(open.keys().cloned()));
        }
        for note in open.values() {
            let rules: Vec<_> = note.constraints.iter().map(String::as_str).collect();
            has(&world.sh(&format!("handoff show --briefing --track {}", note.track)), &rules);
        }
    }
}
