//! Which note a save continues, and which it must leave alone.

use rstest::rstest;
use serde_json::{Value, json};

use crate::contract::world;
use crate::world::{World, column, context, has, lacks};

fn work_and_save(world: &World, session: &str, file: &str, title: &str, flags: &str) -> Value {
    world.start(session);
    world.edit_as(session, file);
    world.as_session(session, &format!("save --title '{title}' --next 'Finish {title}' {flags}"))
}

#[rstest]
fn unrelated_tasks_on_main_each_keep_their_note(#[values("files", "log", "github")] store: &str) {
    let (world, _gh) = world(store);
    assert_eq!(work_and_save(&world, "s1", "src/a.rs", "Raw strings", "")["track"], "raw-strings");
    assert_eq!(work_and_save(&world, "s2", "src/b.rs", "Docs", "")["replaces"], Value::Null);
    work_and_save(&world, "s3", "typo.txt", "Typo", "--status done");
    assert_eq!(world.open_titles(), ["Docs", "Raw strings"]);
    if store != "github" {
        has(context(&world.start("s4")), &["Finish Docs", "Finish Raw strings"]);
    }

    let again = work_and_save(&world, "s5", "src/a.rs", "Escapes", "");
    assert_eq!(
        (&again["track"], &again["replaces"]["title"]),
        (&json!("raw-strings"), &json!("Raw strings"))
    );
    assert_eq!(world.open_titles(), ["Docs", "Escapes"]);
}

#[test]
fn a_file_that_was_committed_or_edited_by_a_command_counts_too() {
    let world = World::new();
    work_and_save(&world, "s0", "src/a.rs", "Lexer", "");
    work_and_save(&world, "s0b", "src/b.rs", "Docs", "");
    for (session, line) in
        [("s1", "echo x >> src/a.rs"), ("s2", "echo y >> src/a.rs; git commit -qm x src/a.rs")]
    {
        world.start(session);
        world.sh(line);
        let call = json!({ "session_id": session, "tool_input": { "command": line } });
        world.replay("claude/PostToolUse-bash-commit-quiet", call);
        assert_eq!(world.as_session(session, "save --title More --next N")["track"], "lexer");
    }
}

#[rstest]
fn a_resumed_track_is_held(
    #[values("files", "log", "github")] store: &str,
    #[values("s1", "")] session: &str,
) {
    let (world, _gh) = world(store);
    world.quick_save("--track one", "One");
    world.quick_save("--track two", "Two");
    world.as_session(session, "resume --track one");
    assert_eq!(world.as_session(session, "save --title Again --next N")["track"], "one");
}

#[test]
fn a_track_is_held_where_a_sandbox_forbids_the_state_folder() {
    let world = World::new();
    world.quick_save("--track one", "One");
    world.quick_save("--track two", "Two");
    let sandboxed = "HOME=/dev/null/x XDG_STATE_HOME=/dev/null/x CODEX_THREAD_ID=s1 handoff";
    world.sh(&format!("{sandboxed} resume --track one"));
    assert_eq!(world.json(&format!("{sandboxed} save --title Again --next N"))["track"], "one");
}

#[test]
fn each_of_two_terminals_keeps_its_own_track() {
    let world = World::new();
    world.start("a");
    world.start("b");
    world.as_session("a", "save --title Lexer --next N");
    world
        .run("CLAUDE_CODE_SESSION_ID=b handoff save --title Docs --next N")
        .fails(1, &["another session", "--new"]);
    world.as_session("b", "save --title Docs --next N --track docs");
    assert_eq!(world.as_session("a", "save --title More --next N")["track"], "lexer");
    assert_eq!(world.as_session("b", "resume")["track"], "docs");
    // Having read a note, a session may follow it.
    world.as_session("b", "resume --track lexer");
    assert_eq!(world.as_session("b", "save --title Taken --next N")["replaces"]["title"], "More");
}

#[test]
fn draft_says_what_it_chose_and_gives_the_other() {
    let world = World::new();
    work_and_save(&world, "s1", "src/a.rs", "Lexer", "");
    world.start("s2");
    world.edit_as("s2", "src/b.rs");
    let draft = "CLAUDE_CODE_SESSION_ID=s2 handoff draft";
    has(
        &world.sh(draft),
        &[".md --new\n", "no open note here is about the same files", "pass --track lexer"],
    );
    world.edit_as("s2", "src/a.rs");
    has(
        &world.sh(draft),
        &[".md --track lexer\n", "both are about src/a.rs", "pass --new", "Finish Lexer"],
    );
}

#[test]
fn a_detached_worktree_has_a_track_of_its_own() {
    let world = World::new();
    world.quick_save("", "Main");
    world.sh("for w in a b; do git worktree add -q --detach ../$w; handoff save -C ../$w --title $w --next N; done");
    assert_eq!(world.open_titles(), ["Main", "a", "b"]);
    for (folder, title) in [(".", "Main"), ("../a", "a"), ("../b", "b")] {
        assert_eq!(world.json(&format!("handoff current -C {folder}"))["title"], title);
    }
}

#[rstest]
fn anothers_note_is_theirs_until_it_is_taken_up(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.sh(
        "git config user.name Ada; handoff save --title Hers --next N; git config user.name Bo",
    );
    has(&world.sh("handoff show --briefing; handoff tracks"), &["\"Hers\" by Ada", "(by Ada)"]);
    let unasked = world.run("handoff save --title His --next N");
    if store == "next" {
        unasked.fails(1, &["is Ada's"]);
    } else {
        assert_eq!(world.open_titles(), ["Hers", "His"]);
    }
    world.as_session("s1", "resume --track default");
    assert_eq!(world.as_session("s1", "save --title Taken --next N")["replaces"]["title"], "Hers");
}

#[test]
fn a_note_from_another_machine_says_so() {
    let world = World::new();
    world.sh("HOME=~/elsewhere XDG_STATE_HOME=~/elsewhere handoff save --title There --next N");
    has(context(&world.start("s1")), &["\"There\" from another machine"]);
}

#[rstest]
fn a_note_outlives_a_change_of_remote(
    #[values("https://example.com/new-owner/app", "git@work-alias:team/app.git", "gh:team/app")]
    remote: &str,
) {
    let world = World::new();
    world.sh("git remote add origin https://example.com/team/app");
    world.quick_save("", "Note");
    world.sh(&format!("git remote set-url origin {remote}"));
    has(context(&world.start("s1")), &["Go on with Note", "origin was example.com/team/app"]);
    assert_eq!(world.advised(""), "drifted intact review");
}

#[rstest]
fn a_hand_written_entry_with_no_branch_fits_every_branch(#[values("s1", "")] session: &str) {
    let world = World::new();
    let yesterday = world.sh("date +%F");
    world.write("RepoHandover.md", format!(
        "## {} · Search Index · Fresh\nstatus: in-progress\n**State:** half built\n**Decided / don't redo:** no SQLite\n**Next:** Rank\n\n\
         ## 2020-01-01 · old · Ancient\nstatus: in-progress\nbranch: main\n**Next:** Dust\n",
        yesterday.trim()
    ));
    let reply = world.start("s1");
    has(context(&reply), &["\"Fresh\"", "half built", "no SQLite", "Rank"]);
    lacks(context(&reply), &["Dust"]);
    world.as_session(session, "save --title Other --next N --relevant src/a.rs");
    assert_eq!(world.open_titles(), ["Ancient", "Fresh", "Other"]);
    assert_eq!(world.json("handoff resume --track 'Search Index'")["title"], "Fresh");
}

#[rstest]
fn a_closed_or_replaced_note_can_be_reopened(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("", "# First\n## Next\n- Step\n## Constraints\n- A rule\n");
    world.sh("handoff close");
    let newest = || world.json("handoff chain --track default")[0]["id"].clone();
    assert_eq!(world.json(&format!("handoff reopen {}", newest()))["track"], "default");
    has(&world.sh("handoff resume"), &["First", "Step", "A rule", "the work is intact"]);
    world.run(&format!("handoff reopen {}", newest())).fails(1, &["is open already"]);

    world.quick_save("", "Second");
    let reopen = format!("handoff reopen {}", world.json("handoff chain")[1]["id"]);
    if store == "next" {
        world.run(&reopen).fails(1, &["only one track"]);
    } else {
        assert_eq!(world.json(&reopen)["track"], "first");
        assert_eq!(world.open_titles(), ["First", "Second"]);
    }
}

#[rstest]
fn a_search_covers_every_track(#[values("files", "log", "github")] store: &str) {
    let (world, _gh) = world(store);
    world.quick_save("--track one", "Zebra one");
    world.quick_save("--track two", "Zebra two");
    world.sh("handoff close --track one");
    let found = column(&world.json("handoff chain --grep 'with Zebra'"), "track");
    assert_eq!(found, json!(["two", "one"]));
    assert_eq!(
        column(&world.json("handoff chain --grep Zebra --track two"), "track"),
        json!(["two"])
    );
}

#[test]
fn a_draft_after_a_done_round_has_only_later_commits() {
    let world = World::new();
    world.start("s1");
    for subject in ["earlier", "later"] {
        world.as_session("s1", "save --title T --status done");
        world.sh(&format!("git commit -q --allow-empty -m {subject}"));
        world.after("work-recorder", "git commit");
    }
    for draft in ["CLAUDE_CODE_SESSION_ID=s1 handoff draft", "handoff draft"] {
        let draft = world.sh(draft);
        has(&draft, &["later"]);
        lacks(&draft, &["earlier"]);
    }
}

#[test]
fn every_project_is_listed_from_anywhere() {
    let world = World::new();
    world.start("s1");
    world.edit_as("s1", "src/a.rs");
    world.sh("for p in gone damaged kept; do git init -q ~/$p; handoff save -C ~/$p --title $p --next N; done; rm -rf ~/gone");
    world.sh(r#"echo '{' > "$(find ~ -path '*/projects-v1/*' -exec grep -l damaged {} +)""#);
    let all = world.run("cd /; handoff tracks --all --json").fails(0, &["damaged entry"]);
    let all: Value = serde_json::from_str(&all.out).unwrap();
    assert_eq!(column(&all, "project"), json!([world.home.join("kept"), world.project]));
    assert_eq!(
        (&all[0]["title"], &all[1]["unsaved"]),
        (&json!("kept"), &json!("1 uncommitted file"))
    );
    assert_eq!(world.sh("find ~ -path '*/projects-v1/*' | wc -l").trim(), "2");
    assert_eq!(world.json("handoff resume -C ~/damaged")["title"], "damaged");
    has(&world.sh("handoff tracks --all"), &["damaged", "1 uncommitted file"]);
}
