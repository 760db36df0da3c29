//! Random turns of an agent, against a model that knows each line of work by a word of its own.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::every_call::writes;
use crate::session::Session;
use crate::world::World;

const FILES: [&str; 3] = ["src/a.rs", "src/b.rs", "new.rs"];

#[derive(Clone, Debug)]
enum Call {
    /// The user types between two turns.
    Typing(usize),
    Edit(usize),
    /// The edit tool takes out the line that it last added to the file.
    Undo(usize),
    Append(usize),
    /// Moves work about, and loses none.
    Move(&'static str),
    /// It is run as a script, which no list of commands knows.
    Removal(&'static str),
}

fn call() -> impl Strategy<Value = Call> {
    let moves =
        vec!["git add -A; git commit -qm work", "git stash -q", "git add -A", "git stash -qu"];
    let removals = vec![
        "git reset -q --hard",
        "git clean -qf",
        "git diff | git apply -R",
        "git stash drop -q",
        "echo > src/a.rs",
        "rm -f new.rs",
    ];
    let file = || 0..FILES.len();
    prop_oneof![
        1 => file().prop_map(Call::Typing),
        4 => file().prop_map(Call::Edit),
        1 => file().prop_map(Call::Undo),
        2 => file().prop_map(Call::Append),
        2 => prop::sample::select(moves).prop_map(Call::Move),
        3 => prop::sample::select(removals).prop_map(Call::Removal),
    ]
}

fn words(world: &World, search: &str) -> BTreeSet<String> {
    world.run(search).out.lines().map(String::from).collect()
}

fn words_below(world: &World, folder: &str) -> BTreeSet<String> {
    words(world, &format!("grep -rhoE 'work[0-9]+' --exclude-dir=.git {folder}"))
}

/// Returns what the hooks say of it.
fn play(world: &World, session: &Session, number: usize, call: &Call) -> String {
    let line = format!("let work{number} = step_{number}();");
    let text = |file: usize| {
        if world.exists(FILES[file]) { world.read(FILES[file]) } else { String::new() }
    };
    match *call {
        Call::Typing(file) => {
            session.replies("Done.");
            world.write(FILES[file], format!("{}{line} // typed\n", text(file)));
            session.hears_at_a_prompt()
        }
        Call::Edit(file) => {
            writes(world, session, FILES[file], &format!("{}{line} // edited\n", text(file)))
        }
        Call::Undo(file) => match text(file).strip_suffix(" // edited\n") {
            Some(rest) => writes(
                world,
                session,
                FILES[file],
                &rest[..rest.rfind('\n').map_or(0, |at| at + 1)],
            ),
            None => String::new(),
        },
        Call::Append(file) => session.hears_after(&format!("echo '{line}' >> {}", FILES[file])),
        Call::Move(command) => session.hears_after(command),
        Call::Removal(script) => {
            world.write("../script", script);
            session.hears_after("sh ~/script")
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 60, ..Config::default() })]

    #[test]
    fn every_version_comes_back_and_only_a_removal_raises_an_alarm(calls in prop::collection::vec(call(), 8..24)) {
        let world = World::new();
        let session = world.session("s1");
        let mut seen = BTreeSet::new();
        for (number, call) in calls.iter().enumerate() {
            let said = play(&world, &session, number, call);
            prop_assert!(matches!(call, Call::Removal(_)) || !said.contains("[handoff:lost]"), "{call:?}: {said}");
            seen.extend(words_below(&world, "."));
        }
        let in_git = "git grep -hoE 'work[0-9]+' $(git rev-list --all; git log -g --format=%H refs/stash 2>/dev/null)";
        let lost = &seen - &(&words_below(&world, ".") | &words(&world, in_git));
        let versions = world.json("handoff restore --list --path src --path new.rs");
        for (number, version) in versions.as_array().unwrap().iter().enumerate() {
            world.sh(&format!("handoff restore --at {} --to ~/out/{number}", version["id"]));
        }
        prop_assert_eq!(&lost - &words_below(&world, "~/out"), BTreeSet::new());
    }
}
