//! Two or more sessions at once in one folder.

use rstest::rstest;
use serde_json::json;

use crate::session::{Session, both_parts};
use crate::world::{World, has, in_parallel, lacks};

fn neighbour(world: &World) -> Session<'_> {
    let session = world.session("first");
    session.is_asked("Make the lexer accept raw strings, as Rust spells them.").replies("Shall I?");
    session.is_asked("yes").edits("src/a.txt").edits("src/b.txt");
    session
}

fn newcomer(world: &World) -> Session<'_> {
    let session = world.session("second");
    session.is_asked("Rename the parser's error type everywhere.");
    session
}

#[test]
fn the_first_edit_of_a_neighbours_file_is_told_once() {
    let world = World::new();
    let (first, second) = (neighbour(&world), newcomer(&world));
    second.edits("src/c.txt");
    insta::assert_snapshot!("edit", second.hears_after_editing("src/a.txt"));
    second.edits("src/a.txt").runs("git commit -qm Mine src/a.txt");
    first.edits("src/a.txt");
}

#[test]
fn a_commit_that_takes_a_neighbours_files_is_told_once() {
    let world = World::new();
    let (first, second) = (neighbour(&world), newcomer(&world));
    second.edits("src/c.txt").runs("git add src/c.txt; git commit -qm Mine");
    insta::assert_snapshot!("commit", second.hears_after("git add -A; git commit -qm All"));
    second.edits("src/a.txt").commits("More");
    has(&first.hears_at_a_prompt(), &["changed src/a.txt; the last is"]);
}

#[rstest]
#[case::it_has_ended(|_: &World, first: &Session| _ = first.ends())]
#[case::it_hit_a_limit(|_: &World, first: &Session| _ = first.hits_a_limit())]
#[case::it_was_long_ago(|world: &World, _: &Session| world.let_days_pass(1))]
#[case::it_saved_a_note(|_: &World, first: &Session| _ = first.saves("Raw strings"))]
#[case::it_committed(|_: &World, first: &Session| _ = first.commits("Raw strings"))]
#[case::the_user_committed(|world: &World, _: &Session| drop(world.sh("git add -A; git commit -qm x")))]
#[case::the_user_stashed(|world: &World, _: &Session| drop(world.sh("git stash -qu")))]
fn this_is_no_neighbour(#[case] then: fn(&World, &Session)) {
    let world = World::new();
    then(&world, &neighbour(&world));
    newcomer(&world).edits("src/a.txt").commits("Mine");
}

#[test]
fn an_edit_after_a_commit_counts_again() {
    let world = World::new();
    neighbour(&world).commits("Raw strings").edits("src/a.txt");
    has(&newcomer(&world).hears_after_editing("src/a.txt"), &["raw strings"]);
}

#[test]
fn whoever_is_told_to_go_on_has_taken_the_place_of_a_killed_session() {
    let world = World::new();
    neighbour(&world);
    world.session("second").is_asked("go on").edits("src/a.txt").commits("Raw strings");
}

#[test]
fn a_subagent_is_no_neighbour_of_its_session() {
    let world = World::new();
    let edit = json!({ "agent_id": "a1", "tool_name": "Edit", "tool_input": { "file_path": "src/a.txt" } });
    neighbour(&world).record("PostToolUse", edit);
}

#[test]
fn a_request_is_not_named_where_prompts_are_not_to_be_kept() {
    let world = World::new();
    neighbour(&world);
    world.write(".handoff.toml", "keep_prompts = false\n");
    let heard = newcomer(&world).hears_after_editing("src/a.txt");
    has(&heard, &["src/a.txt: a session in Claude Code, active just now.<"]);
    lacks(&heard, &["raw strings"]);
}

#[test]
fn twenty_at_once_each_hear_of_a_file_at_most_once() {
    let world = World::new();
    let files = ["src/a.txt", "src/b.txt", "src/c.txt"];
    let sessions: Vec<_> = (0..20).map(|number| world.session(&format!("s{number}"))).collect();
    for file in files {
        world.write(file, "changed\n");
    }
    let heard = in_parallel(40, |number| {
        let edit = |file| json!({ "tool_name": "Edit", "tool_input": { "file_path": file } });
        files.map(|file| {
            both_parts(&sessions[number / 2].send("work-recorder", "PostToolUse", edit(file)))
        })
    });
    for index in 0..files.len() {
        let times =
            heard.chunks(2).map(|calls| calls.iter().filter(|it| !it[index].is_empty()).count());
        let times: Vec<_> = times.collect();
        assert!(times.iter().all(|it| *it <= 1), "{times:?}");
        assert!(times.iter().sum::<usize>() >= 19, "{times:?}");
    }
}
