//! Installations that look whole, and whose hooks would not do their work.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::World;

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
