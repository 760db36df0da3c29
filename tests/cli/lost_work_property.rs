//! Random working days, against a model that knows each piece of work by a word of its own.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::restore::keep;
use crate::session::both_parts;
use crate::world::World;

const FILES: [&str; 4] = ["src/a.rs", "src/b.rs", "new.rs", "docs/new.md"];

#[derive(Clone, Debug)]
enum Action {
    Edit(usize),
    Stop,
    Save,
    Start,
    Restore,
    /// Moves work about, and loses none.
    Move(&'static str),
    Rename(usize),
    Wipe(&'static str),
}

fn action() -> impl Strategy<Value = Action> {
    let moves = [
        "git add -A -- . ':!.handoffs'; git commit -qm work",
        "git stash -q",
        "git add -A -- . ':!.handoffs'; git stash -q",
        "git switch -q side || git switch -qc side",
        "git switch -q main",
    ];
    let wipes = [
        "git reset -q --hard",
        "git reset -q --hard; git clean -qfd -e .handoffs",
        "git clean -qfd -e .handoffs",
        "git checkout -q -- src",
    ];
    prop_oneof![
        6 => (0..FILES.len()).prop_map(Action::Edit),
        2 => Just(Action::Stop),
        1 => Just(Action::Save),
        2 => Just(Action::Start),
        1 => Just(Action::Restore),
        3 => prop::sample::select(moves.to_vec()).prop_map(Action::Move),
        1 => (0..FILES.len()).prop_map(Action::Rename),
        3 => prop::sample::select(wipes.to_vec()).prop_map(Action::Wipe),
    ]
}

fn words_in(text: &str) -> BTreeSet<String> {
    text.lines().map(String::from).collect()
}

struct Day {
    world: World,
    /// The words that have been in the tree at a keep.
    kept: BTreeSet<String>,
    /// The words that have gone since a session last started.
    untold: BTreeSet<String>,
    /// Whether work has gone since the last keep.
    has_just_lost_work: bool,
    has_a_note: bool,
}

impl Day {
    fn words_below(&self, folder: &str) -> BTreeSet<String> {
        let search =
            format!("grep -rhoE 'work[0-9]+' --exclude-dir=.git --exclude-dir=.handoffs {folder}");
        words_in(&self.world.run(&search).out)
    }

    /// Those that were kept, and are in no file, commit or stash.
    fn lost(&self) -> BTreeSet<String> {
        let search = "git grep -hoE 'work[0-9]+' $(git rev-list --all; git log -g --format=%H refs/stash 2>/dev/null)";
        &self.kept - &(&self.words_below(".") | &words_in(&self.world.run(search).out))
    }

    fn kept_now(&mut self) {
        self.kept.extend(self.words_below("."));
        self.has_just_lost_work = false;
    }

    fn stop(&mut self) {
        keep(&self.world);
        self.kept_now();
    }

    fn play(&mut self, number: usize, action: &Action) {
        match action {
            Action::Edit(file) => {
                // Otherwise this would be one draft edited into another, which is no loss.
                if self.has_just_lost_work {
                    self.stop();
                }
                let file = FILES[*file];
                let old =
                    if self.world.exists(file) { self.world.read(file) } else { String::new() };
                self.world.write(file, format!("{old}let work{number} = step_{number}();\n"));
            }
            Action::Stop => self.stop(),
            Action::Save => {
                self.world.quick_save("--track day", "Note");
                self.has_a_note = true;
                self.kept_now();
            }
            Action::Start => self.start(number),
            Action::Restore => self.restore(),
            Action::Move(script) => drop(self.world.run(script)),
            Action::Rename(file) => {
                drop(self.world.run(&format!("mv {} moved{number}", FILES[*file])))
            }
            Action::Wipe(script) => {
                // The agent stops first, since what was never kept is no concern of the model's.
                self.stop();
                let before = self.lost();
                self.world.run(script);
                let gone = &self.lost() - &before;
                self.has_just_lost_work = !gone.is_empty();
                self.untold.extend(gone);
            }
        }
    }

    fn start(&mut self, number: usize) {
        let plan = self.world.json("handoff restore --dry-run");
        let briefing = both_parts(&self.world.start(&format!("s{number}")));
        self.kept_now();
        if briefing.contains("Lost work:") {
            assert!(!self.untold.is_empty(), "a false or second alarm: {briefing}");
        } else if !self.has_a_note {
            assert_eq!(&self.lost() & &self.untold, BTreeSet::new(), "not told: {briefing}");
        }
        self.untold.clear();
        let is_restorable = briefing.contains("\nNote: ")
            && self.world.json("handoff compare")["restorable"] == true;
        if is_restorable || briefing.contains("`handoff restore`") {
            assert!(plan["source"].is_string(), "{briefing}\n{plan}");
            assert!(briefing.contains("`handoff restore`"), "{briefing}");
        }
    }

    fn restore(&mut self) {
        let in_the_tree = self.words_below(".");
        let restored = self.world.json("handoff restore");
        assert!(self.words_below(".").is_superset(&in_the_tree), "{restored}");
        self.untold = &self.untold & &self.lost();
        self.kept_now();
    }

    /// Whatever is lost is in what a plain `restore` gives, or in a keep that it names.
    fn assert_nothing_is_out_of_reach(&self) {
        let plain = self.world.json("handoff restore --to ~/out/plain");
        let named = plain["other_losses"].as_array().unwrap().iter().map(|loss| &loss["keep"]);
        for (number, id) in named.enumerate() {
            self.world.sh(&format!("handoff restore --at {id} --to ~/out/{number}"));
        }
        assert_eq!(&self.lost() - &self.words_below("~/out"), BTreeSet::new(), "{plain}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 60, ..Config::default() })]

    #[test]
    fn what_is_lost_is_told_once_and_is_within_reach(actions in prop::collection::vec(action(), 8..30)) {
        let mut day = Day { world: World::new(), kept: BTreeSet::new(), untold: BTreeSet::new(), has_just_lost_work: false, has_a_note: false };
        for (number, action) in actions.iter().enumerate() {
            day.play(number, action);
        }
        day.start(actions.len());
        day.start(actions.len() + 1);
        day.assert_nothing_is_out_of_reach();
    }
}
