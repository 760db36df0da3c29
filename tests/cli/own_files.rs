//! A note answers for its own files, and not for those of another task or another person.

use insta::assert_snapshot;
use rstest::rstest;

use crate::world::{World, has, lacks};

/// Tracks `a` and `b` on `main`, about `src/a.rs` and `src/b.rs`.
fn two_tasks(how: &str) -> World {
    let world = World::new();
    let save = |task: &str| format!("handoff save --track {task} --title {task} --next Step");
    let edit = |task: &str| format!("echo the work on {task} >> src/{task}.rs");
    match how {
        "in turn" => {
            for task in ["b", "a"] {
                world.session(task).edits(&format!("src/{task}.rs")).runs(&save(task));
            }
        }
        "at once" => {
            let sessions = ["a", "b"].map(|task| world.session(task));
            for session in &sessions {
                session.edits(&format!("src/{}.rs", session.id));
            }
            for session in &sessions {
                session.runs(&save(&session.id));
            }
        }
        "in one session" => {
            let session = world.session("s1");
            for task in ["b", "a"] {
                session.edits(&format!("src/{task}.rs")).runs(&save(task));
            }
        }
        "by hand" => drop(world.sh(&[edit("b"), save("b"), edit("a"), save("a")].join(";"))),
        _ => {
            let named = ["a", "b"].map(|task| format!("{} --relevant src/{task}.rs", save(task)));
            world.sh(&[edit("a"), edit("b"), named.join(";")].join(";"));
        }
    }
    world
}

#[rstest]
fn discarding_and_closing_one_task_leaves_the_other_intact(
    #[values("in turn", "at once", "in one session", "by hand", "by name")] how: &str,
) {
    let world = two_tasks(how);
    assert_eq!(world.advised("--track a"), "exact intact continue");
    has(&world.advised("--track b"), &["intact continue"]);
    world.sh("git checkout -q src/b.rs");
    has(&world.advised("--track b"), &["missing ask"]);
    has(&world.sh("handoff close --track b"), &["src/b.rs now count as discarded"]);

    assert_eq!(world.advised(""), "drifted intact continue");
    lacks(
        &(world.next_briefing() + &world.sh("handoff compare")),
        &["missing", "src/b.rs", "restore"],
    );
    world.run("handoff restore");
    world.run("handoff restore --track a");
    assert_eq!(world.read("src/b.rs"), "b\n");

    world.sh("git checkout -q src/a.rs");
    assert_eq!(world.advised(""), "drifted missing ask");
    world.sh("handoff restore; handoff restore --path src/b.rs");
    assert_eq!(world.sh("git diff --name-only"), "src/a.rs\nsrc/b.rs\n");
}

#[test]
fn a_file_that_was_dirty_before_the_work_is_not_the_notes_in_any_round() {
    let world = World::new();
    world.sh("git switch -qc feat; echo my own setting >> src/b.rs");
    world.session("s1").edits("src/a.rs").saves("Lexer");
    world.session("s2").runs("handoff save --amend --next More");
    world.sh("handoff save --amend --next 'And more'; git commit -qm lexer src/a.rs; git checkout -q src/b.rs");
    assert_eq!(world.advised(""), "drifted intact continue");
    // The user's own edit is still missed, though not as the note's.
    has(&world.sh("handoff compare"), &["Lost:     Changes to src/b.rs"]);
    world.sh("git switch -q main; git merge -q feat");
    has(&world.advised(""), &["landed close"]);
}

#[test]
fn what_an_earlier_session_of_its_line_left_is_the_notes() {
    let world = World::new();
    world
        .session("s1")
        .is_asked("Lex the raw strings, and count their hashes")
        .edits("src/a.rs")
        .ends();
    world.session("s2").is_asked("go on").edits("src/b.rs").saves("Lexer");
    world.sh("git checkout -q src/a.rs");
    assert_eq!(world.advised(""), "drifted missing ask");
}

#[rstest]
fn a_teammates_note_whose_work_never_came_here_is_one_line(#[values("files", "log")] store: &str) {
    let mut world = World::new();
    world.sh(&format!(
        "git config user.name Ada; echo her work >> src/a.rs; echo new > src/c.rs
        handoff save --store {store} --title Lexer --next Step
        git add -A; git reset -q src; git commit -qm note; git clone -q . ~/mine"
    ));
    world.project = world.home.join("mine");
    assert_snapshot!("teammates_note", world.next_briefing());
    assert_snapshot!("teammates_note_compared", world.steady(&world.sh("handoff compare")));
    world.session("s1").edits("src/b.rs").saves("Mine");
    has(&world.next_briefing(), &["Note: \"Mine\"", "\"Lexer\" by Ada"]);
}
