//! `go` starts a host on a row. Stand-ins print where they were started, and with what.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::json;

use crate::no_note::{RULE, TASK, killed};
use crate::session::both_parts;
use crate::world::{World, has, lacks};

fn with_hosts() -> World {
    let world = World::new();
    for host in ["claude", "codex", "gemini", "copilot", "qwen"] {
        world.stand_in(
            host,
            r#"printf '%s' "${PWD##*/}: ${0##*/}"; for word; do printf ' [%s]' "$word"; done"#,
        );
    }
    world
}

#[rstest]
#[case("claude", "", "claude [--resume] [s1]")]
#[case("claude", "-- '$(id); --help'", "claude [--resume] [s1] [--] [$(id); --help]")]
#[case("claude", "--fresh", "claude [--] [go on]")]
#[case("claude", "--in Codex", "codex [--] [go on]")]
#[case("codex", "-- logout", "codex [resume] [s1] [--] [logout]")]
#[case("gemini", "", "gemini [--resume] [s1]")]
#[case("gemini", "-- use nom", "gemini [-i] [use nom]")]
#[case("copilot", "-- --yolo", "copilot [--resume] [s1] [-i] [ --yolo]")]
#[case("qwen", "--fresh", "qwen [-i] [go on]")]
fn each_host_is_started_in_the_tasks_worktree(
    #[case] host: &'static str,
    #[case] flags: &str,
    #[case] started: &str,
) {
    let mut world = with_hosts();
    world.enter_worktree("side");
    world.session_in(host, "", "s1").is_asked(TASK).replies("Shall I?");
    world.project = world.home.join("project");
    assert_eq!(world.sh(&format!("handoff go side {flags}")), format!("side: {started}"));
}

#[test]
fn a_new_session_is_briefed_on_the_task_that_was_named_and_on_no_other() {
    let world = with_hosts();
    killed(&world).replies("Half done.").ends();
    world
        .session("s2")
        .is_asked("Draw a logo for the site.")
        .edits("logo")
        .saves("Logo")
        .replies("Saved.");
    world.sh("handoff go s1 --in codex");
    has(&world.next_briefing(), &["Logo"]);
    let session = world.session_in("codex", "", "s3");
    assert_snapshot!("launched", both_parts(&session.briefing));
    session.is_asked("go on").replies("It parses.");
    assert_eq!(world.json("handoff resume --session s3")["requests"], json!([TASK, "go on"]));

    world.sh("handoff go logo --fresh");
    let briefing = both_parts(&world.session("s4").briefing);
    has(&briefing, &["Note: \"Logo\""]);
    lacks(&briefing, &[RULE, "It parses."]);
}

#[test]
fn with_no_name_it_takes_this_worktrees_only_row_or_lists_them() {
    let world = with_hosts();
    let mut said = world.run("handoff go").fails(1, &[]).err;
    killed(&world).replies("Half done.");
    assert_eq!(
        world.steady(&world.sh("handoff go --dry-run")),
        "cd ~/project && claude --resume s1\n"
    );
    world.session("s2").is_asked("Draw a logo for the site.").edits("logo").replies("Drawn.");
    said += &world.run("handoff go").fails(1, &[]).err;
    said += &world.run("handoff go nobody").fails(1, &[]).err;
    assert_snapshot!("not_chosen", said);
}

#[test]
fn a_session_is_reopened_from_the_folder_that_it_began_in() {
    let mut world = with_hosts();
    world.project = world.project.join("src");
    world.session("s1").is_asked(TASK).replies("Shall I?");
    assert_eq!(world.sh("cd ..; handoff go"), "src: claude [--resume] [s1]");
}

#[test]
fn whatever_is_missing_gets_the_next_step() {
    let mut world = with_hosts();
    world.enter_worktree("side");
    world.write("../transcript", "");
    let stop = json!({ "transcript_path": world.home.join("transcript") });
    killed(&world).commits("Lex").record("Stop", stop);
    world.project = world.home.join("project");
    let only_git =
        "mkdir -p ~/few; ln -sf \"$(command -v git)\" \"$(command -v handoff)\" ~/few; PATH=~/few";
    let steps = [
        only_git,
        "rm ~/transcript",
        "git -C ../side switch -q --detach",
        "git worktree remove ../side",
    ];
    let said = steps.map(|step| world.run(&format!("{step}; handoff go side")).fails(1, &[]).err);
    assert_snapshot!("next_steps", world.steady(&said.concat()));
}
