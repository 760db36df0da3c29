//! Whoever works wherever, no unfinished note, constraint, decision, answer or action drops out of sight unannounced.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::world::{World, context, has, lacks};

const PLACES: [&str; 4] = ["project", "project", "side", "detached"];
const AUTHORS: [&str; 3] = ["Ada", "Ada", "Bo"];

#[derive(Clone, Debug)]
enum Action {
    Save { file: usize, done: bool },
    Amend { note: usize, done: Option<usize>, adds: bool, answers: bool },
    Resume(usize),
    Close(usize),
    SwitchBranch,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        6 => (0..3_usize, prop::bool::weighted(0.2)).prop_map(|(file, done)| Action::Save { file, done }),
        5 => any::<(usize, Option<usize>, bool, bool)>().prop_map(|(note, done, adds, answers)| Action::Amend { note, done, adds, answers }),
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
    /// Constraints, decisions and answers.
    settled: Vec<String>,
    questions: Vec<String>,
    actions: Vec<String>,
}

/// The flags of an amendment, and `note` as it should be afterwards.
fn amendment(
    world: &World,
    mut note: Expected,
    number: usize,
    (done, adds, answers): (Option<usize>, bool, bool),
) -> (String, Expected) {
    let mut flags = format!("--track {} --decision 'Choice {number}.'", note.track);
    note.settled.push(format!("Choice {number}."));
    if let Some(index) = done.map(|index| index % note.actions.len()) {
        flags += &format!(" --done {}", index + 1);
        note.actions.remove(index);
    }
    if adds {
        flags += &format!(" --next 'Step {number}'");
        note.actions.push(format!("Step {number}"));
    }
    if let Some(question) = note.questions.pop_if(|_| answers) {
        let shown = world.sh(&format!("handoff show --track {}", note.track));
        let id = shown.lines().find_map(|line| line.strip_suffix(&format!("] {question}")));
        flags +=
            &format!(" --resolve '{}=Answer {number}.'", id.unwrap().trim_start_matches("- ["));
        note.settled.push(format!("{question} Answer: Answer {number}."));
    }
    (flags, note)
}

proptest! {
    #![proptest_config(Config { cases: 20, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 30, ..Config::default() })]

    #[test]
    fn only_a_save_that_names_it_or_a_close_retires_a_note(
        steps in prop::collection::vec((0..4_usize, 0..PLACES.len(), action()), 4..14),
    ) {
        let mut world = World::new();
        world.sh("git worktree add -q ../side; git worktree add -q --detach ../detached; git branch feat");
        let mut open = BTreeMap::<String, Expected>::new();
        let mut started = Vec::new();
        let mut briefed = Vec::new();
        let mut taken_up = Vec::new();
        for (number, (who, place, action)) in steps.into_iter().enumerate() {
            world.project = world.home.join(PLACES[place]);
            // The last of them is someone at a terminal, who has no session.
            let session = if who == 3 { String::new() } else { format!("s{who}") };
            let author = AUTHORS[who % 3];
            world.sh(&format!("git config user.name {author}"));
            if who < 3 && !started.contains(&(who, PLACES[place])) {
                started.push((who, PLACES[place]));
                let briefing = world.start(&session);
                let named = open.iter().filter(|(title, _)| context(&briefing).contains(&format!("\"{title}\"")));
                briefed.extend(named.map(|(_, note)| (who, note.track.clone())));
            }
            let pick = |index: usize| open.iter().nth(index % open.len().max(1)).map(|(title, note)| (title.clone(), note.track.clone()));
            match action {
                Action::SwitchBranch if place < 2 => drop(world.sh("git switch -q - || git switch -q feat")),
                Action::SwitchBranch => {}
                Action::Resume(index) => if let Some((_, track)) = pick(index) {
                    world.as_session(&session, &format!("resume --track {track}"));
                    taken_up.push((who, track));
                },
                Action::Amend { note, done, adds, answers } => if let Some((title, track)) = pick(note) {
                    let (flags, note) = amendment(&world, open[&title].clone(), number, (done, adds, answers));
                    let amend = format!("CLAUDE_CODE_SESSION_ID={session} handoff save --amend {flags}");
                    let mut run = world.run(&amend);
                    if run.code != Some(0) {
                        run.fails(1, &[]);
                        world.as_session(&session, &format!("resume --track {track}"));
                        run = world.run(&amend);
                    }
                    run.fails(0, &[]);
                    taken_up.push((who, track));
                    open.remove(&title);
                    open.extend((!note.actions.is_empty()).then_some((title, Expected { author, ..note })));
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
                    let run = world.pipe(&save, format!("# {title}\n## Next\n- First\n- Second\n## Rules\n- {rule}\n## Questions\n- Query {number}?\n"));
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
                        prop_assert!(!is_on_main || note.author == author || taken_up.contains(&(who, track.clone())) || briefed.contains(&(who, track.clone())));
                    }
                    taken_up.push((who, track.clone()));
                    note.settled.push(rule);
                    note.questions.push(format!("Query {number}?"));
                    note.actions = vec!["First".into(), "Second".into()];
                    if !done {
                        open.insert(title, Expected { track, author, ..note });
                    }
                }
            }
            prop_assert_eq!(world.open_titles(), Vec::from_iter(open.keys().cloned()));
        }
        for note in open.values() {
            let numbered = note.actions.iter().zip(1..).map(|(action, number)| format!("\n{number}. {action}\n"));
            let wanted: Vec<_> = numbered.chain(note.settled.clone()).chain(note.questions.clone()).collect();
            let briefing = world.sh(&format!("handoff show --briefing --track {}", note.track));
            has(&briefing, &wanted.iter().map(String::as_str).collect::<Vec<_>>());
            lacks(&briefing, &[&format!("\n{}. ", note.actions.len() + 1)]);
        }
    }
}
