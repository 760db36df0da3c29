//! Installations that look whole, and whose hooks would not do their work.

use std::fs;

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{HOOKS, World, has, programs};

/// Each finding that is not `ok`, with its fix.
fn doubts(world: &World) -> String {
    let report: Value = world.run("handoff doctor --json").out.parse().unwrap();
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["level"] != "ok");
    let lines = findings.map(|it| {
        ["level", "what", "fix"].map(|key| it[key].as_str().unwrap()).join("\n  ") + "\n"
    });
    lines.collect::<String>().replace(world.home.to_str().unwrap(), "~")
}

#[rstest]
#[case::codex_unapproved("codex_unapproved", "codex", ".codex/config.toml", "model = 'x'")]
#[case::codex_off(
    "codex_off",
    "codex",
    ".codex/config.toml",
    "\u{feff}[features]\r\nhooks = false\r\n"
)]
#[case::codex_unreadable("codex_unreadable", "codex", ".codex/config.toml", "[features")]
#[case::gemini_untrusted(
    "gemini_untrusted",
    "gemini",
    ".gemini/trustedFolders.json",
    r#"{"/elsewhere": "TRUST_FOLDER"}"#
)]
#[case::gemini_off(
    "gemini_off",
    "gemini",
    "project/.gemini/settings.json",
    r#"{"hooksConfig": {"enabled": false, "disabled": ["stop-offer", "theirs"]}, /* mine */ "security": {"folderTrust": {"enabled": false}}}"#
)]
fn hooks_that_the_host_would_not_run_are_named(
    #[case] name: &str,
    #[case] host: &str,
    #[case] file: &str,
    #[case] text: &str,
) {
    let world = World::new();
    world.sh(&format!("handoff install --hooks --host {host}"));
    world.write(&format!("../{file}"), text);
    insta::assert_snapshot!(name, doubts(&world));
}

#[test]
fn a_folder_under_one_that_gemini_trusts_is_fine() {
    let world = World::new();
    world.sh("handoff install --hooks --host gemini");
    world.write(
        "../.gemini/trustedFolders.json",
        json!({ world.home.to_str().unwrap(): "TRUST_FOLDER" }).to_string(),
    );
    assert_eq!(doubts(&world), "");
}

#[rstest]
#[case::handoff(
    "handoff",
    "echo 'error: unexpected argument' >&2; exit 2",
    "session-start-reader (or the handoff beside it)"
)]
#[case::reader(
    "session-start-reader",
    "cat > /dev/null; echo '{}'; touch ~/briefed",
    "session-start-reader"
)]
fn a_program_of_an_older_release_costs_only_its_own_work_and_is_named(
    #[case] old: &str,
    #[case] behaviour: &str,
    #[case] named: &str,
) {
    let world = World::new();
    let folder = world.home.join("mixed");
    fs::create_dir(&folder).unwrap();
    for program in HOOKS.iter().chain(&["handoff"]) {
        world.sh(&format!("cp '{}' ~/mixed", programs().join(program).display()));
    }
    world.sh("~/mixed/handoff install --hooks");
    world.session("s1").saves("Lexer");
    world.stand_in("old", behaviour);
    world.sh(&format!("mv ~/bin/old ~/mixed/{old}"));

    let payload = |event| {
        json!({ "session_id": "s1", "cwd": world.project, "hook_event_name": event }).to_string()
    };
    assert_eq!(world.run_hook("~/mixed/context-guard", payload("SubagentStart")), Value::Null);
    assert!(!world.exists("../briefed"));
    if old == "handoff" {
        assert_eq!(
            world.run_hook("~/mixed/session-start-reader", payload("SessionStart")),
            Value::Null
        );
        has(
            &world.take_hook_errors(),
            &["context-guard", "session-start-reader", "an older release"],
        );
    }
    has(&doubts(&world), &[&format!("~/mixed has programs of another release: {named}")]);
}
