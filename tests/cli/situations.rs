//! All that the hooks say in each situation of docs/hooks.md, whole. Those that other files have
//! already are the briefings with no note, lost work, imports, a teammate's note and a finished log entry.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::{Value, json};

use crate::session::{Session, both_parts};
use crate::world::World;

const DRAFT: &str = "# Lexer\n## Objective\nRead every string\n## Current State\nStopped at the raw strings.\n\
    ## Next Actions\n1. Handle hashes\n## Constraints\n- No new crates\n## What not to repeat\n- Regexes backtrack\n";
const SAVE: &str = "handoff save - < ~/draft > /dev/null";
const BACKDATE: &str = "for f in .handoffs/*.md; do sed 's/^created_at: \\(.\\)20../created_at: \\12020/; s/^created_at: 20../created_at: 2020/' $f > ~/t; cat ~/t > $f; done; rm -r .git/handoff/notes";

fn world_after(script: &str) -> World {
    let world = World::new();
    world.write("../draft", DRAFT);
    world.sh(&script.replace("SAVE", SAVE).replace("BACKDATE", BACKDATE));
    world
}

/// The age of a backdated note grows as time goes by.
fn said(world: &World, reply: &Value) -> String {
    let text = world.steady(&both_parts(reply));
    let pieces =
        text.split_inclusive(" days ago").map(|piece| match piece.strip_suffix(" days ago") {
            Some(before) => {
                format!("{}N days ago", before.trim_end_matches(|c: char| c.is_ascii_digit()))
            }
            None => piece.into(),
        });
    pieces.collect()
}

#[rstest]
#[case("new_session", "SAVE")]
#[case("stale_note", "SAVE; BACKDATE")]
#[case("work_changed", "echo mine >> src/b.rs; SAVE; echo other > src/b.rs")]
#[case("work_stashed", "echo mine >> src/b.rs; SAVE; git stash -q")]
#[case("several_notes", "SAVE; handoff save --track docs --title Docs --next 'Write the guide'")]
#[case(
    "every_note_stale_and_elsewhere",
    "git switch -qc lexer; SAVE; BACKDATE; git switch -q main"
)]
#[case("hand_written_file", "cp ~/draft HANDOFF.md")]
#[case("hand_written_note", "cp ~/draft HANDOFF.md; handoff adopt HANDOFF.md")]
#[case("other_branch", "git switch -qc lexer; SAVE; git switch -q main")]
#[case("github_store", "echo 'store = \"github\"' > .handoff.toml")]
#[case("bad_settings", "echo 'stale_days = \"soon\"' > .handoff.toml")]
fn at_a_start(#[case] name: &str, #[case] script: &str) {
    let world = world_after(script);
    assert_snapshot!(name, said(&world, &world.start("s1")));
}

fn after_a_command(session: &Session, line: &str) -> Value {
    session.run_between_hooks(line).1.of("commit-detector")
}

fn at_a_prompt(session: &Session, prompt: &str) -> Value {
    session.send("wrap-up-detector", "UserPromptSubmit", json!({ "prompt": prompt }))
}

#[rstest]
#[case("switch", "git switch -qc lexer; SAVE; git switch -q main", |it: &Session| after_a_command(it, "git switch -q lexer"))]
#[case("commit", "true", |it: &Session| after_a_command(it.edits("src/a.rs"), "git commit -qam Lexer"))]
#[case("compacted", "SAVE", |it: &Session| it.edits("src/a.rs").start("compact"))]
#[case("subagent", "SAVE", |it: &Session| it.is_asked("Go on.").send("context-guard", "SubagentStart", json!({})))]
#[case("offer", "true", |it: &Session| it.edits("src/a.rs").send("stop-offer", "Stop", json!({})))]
#[case("offer_to_the_agent", "echo 'offer = \"agent\"' > .handoff.toml", |it: &Session| it.edits("src/a.rs").send("stop-offer", "Stop", json!({})))]
#[case("wrap_up", "true", |it: &Session| at_a_prompt(it, "Push it, and let's call it a day."))]
#[case("maybe", "true", |it: &Session| at_a_prompt(it, "wrap up"))]
fn in_a_session(#[case] name: &str, #[case] script: &str, #[case] moment: fn(&Session) -> Value) {
    let world = world_after(script);
    assert_snapshot!(name, said(&world, &moment(&world.session("s1"))));
}

#[test]
fn resumed_after_a_newer_note() {
    let world = world_after("true");
    let session = world.session("s1");
    world.sh(SAVE);
    assert_snapshot!("resumed", said(&world, &session.start("resume")));
}

#[test]
fn in_a_folder_of_repositories() {
    let world = world_after("SAVE");
    let start = json!({ "session_id": "s1", "cwd": world.home, "hook_event_name": "SessionStart" });
    assert_snapshot!(
        "above_repositories",
        said(&world, &world.run_hook("session-start-reader", start.to_string()))
    );
}

#[rstest]
#[case("context_full", "bypassPermissions")]
#[case("context_full_to_the_user", "default")]
fn with_a_full_context(#[case] name: &str, #[case] mode: &str) {
    let world =
        world_after(r#"echo '{"message": {"usage": {"input_tokens": 150000}}}' > ~/transcript"#);
    let batch = json!({
        "transcript_path": world.home.join("transcript"), "permission_mode": mode, "context_window": { "context_window_size": 200_000 },
    });
    assert_snapshot!(
        name,
        said(&world, &world.session("s1").send("context-guard", "PostToolBatch", batch))
    );
}

#[rstest]
#[case("help", "handoff --help")]
#[case("help_of_lint", "handoff lint --track ignored --help")]
#[case(
    "no_such_relevant_file",
    "handoff save --title T --next N --relevant nope.rs 2>&1 > /dev/null"
)]
fn at_a_terminal(#[case] name: &str, #[case] script: &str) {
    assert_snapshot!(name, World::new().sh(script));
}

#[rstest]
#[case("mistyped_track", "SAVE", "handoff resume --track lexr")]
#[case("other_store", "SAVE", "handoff resume --store log")]
#[case(
    "closed_note",
    "SAVE; ls .handoffs/*.md > ~/name; handoff close",
    "handoff resume $(cat ~/name) | grep Advice"
)]
#[case("secret_in_a_flag", "true", "handoff save --title T --next 'use password=hunter2hunter2'")]
#[case("forget_all_alone", "true", "handoff forget --all")]
#[case("forget_as_json", "SAVE", "handoff forget --closed --json")]
#[case("nothing_has_landed", "SAVE", "handoff close --landed")]
#[case(
    "notes_are_ignored",
    "echo .handoffs/ >> .git/info/exclude",
    "handoff save - < ~/draft | grep ignores"
)]
#[case("wired_already", "handoff install --hooks", "handoff install --allow | grep wired")]
#[case(
    "restore_dry_run",
    "echo mine >> src/b.rs; SAVE; git checkout src/b.rs",
    "handoff restore --dry-run"
)]
fn at_a_terminal_after(#[case] name: &str, #[case] script: &str, #[case] command: &str) {
    let world = world_after(script);
    assert_snapshot!(name, world.steady(&world.sh(&format!("{command} 2>&1 || true"))));
}
