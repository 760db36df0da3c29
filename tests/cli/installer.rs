use handoff_shared::Host;
use handoff_shared::Platform;
use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{HOOKS, World, has, lacks, programs};

const SETTINGS: &str = "../.claude/settings.json";
const INSTALL: &str = "handoff install --hooks";
const FOREIGN: &str = r#"{ "hooks": { "Stop": [ { "hooks": [ { "type": "command", "command": "node ~/handoff-notes/commit-detector.js" } ] } ] } }"#;

fn parsed(world: &World, path: &str) -> Value {
    serde_json::from_str(&world.read(path)).unwrap()
}

/// Puts the programs in a second folder too, and returns the command that runs that `handoff`.
fn shims(world: &World, folder: &str) -> String {
    let folder = world.home.join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    for name in HOOKS.iter().chain(&["handoff"]) {
        let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        // As a version manager does, with links where anyone may make them.
        #[cfg(unix)]
        std::os::unix::fs::symlink(programs().join(&name), folder.join(&name)).unwrap();
        #[cfg(not(unix))]
        std::fs::copy(programs().join(&name), folder.join(&name)).unwrap();
    }
    format!("\"{}/handoff\"", folder.display())
}

#[test]
fn programs_in_a_cache_are_not_wired() {
    let world = World::new();
    let handoff = shims(&world, ".cache/uv/archive-v0/Xy12/bin");
    world.run(&format!("{handoff} install --hooks")).fails(1, &["a cache", "uv tool install"]);
    assert!(!world.exists("../.claude"));
}

#[rstest]
fn install_twice_then_uninstall_gives_the_original_bytes(
    #[values(
        "{}",
        "",
        "{\n}\n",
        FOREIGN,
        "\u{feff}{\r\n\t\"z\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"Odd\": [{}],\r\n\t\t\"Stop\": [ ]\r\n\t}\r\n}"
    )]
    text: &str,
) {
    let world = World::new();
    world.write(SETTINGS, text);
    world.sh("handoff install --hooks --allow");
    let installed = world.read(SETTINGS);
    has(&installed, &HOOKS);
    assert_eq!(world.read("../.claude/settings.json.handoff-backup"), text);
    has(&world.sh("handoff install --hooks --allow"), &["nothing to change"]);
    assert_eq!(world.read(SETTINGS), installed);
    let note = world.quick_save("", "Note");
    world.sh("handoff uninstall");
    assert_eq!(
        (world.read(SETTINGS).as_str(), world.exists("../.claude/skills"), world.exists(&note)),
        (text, false, true)
    );
}

#[test]
fn without_flags_the_settings_are_left_alone() {
    let world = World::new();
    has(&world.sh("handoff install"), &HOOKS);
    has(&world.sh("handoff install --hooks --dry-run"), &["+++ ", "+  \"hooks\": {"]);
    assert!(!world.exists(SETTINGS) && world.exists("../.claude/skills/handoff/SKILL.md"));
    world.sh(INSTALL);
    lacks(&world.read(SETTINGS), &["permissions"]);
    world.sh("handoff uninstall");
    assert!(!world.exists(SETTINGS));
}

#[rstest]
#[case("{\"a\": 1", "line 1")]
#[case("{\n  // mine\n}", "does not allow comments")]
#[case("{\"a\": 1,\n}", "trailing comma at line 2")]
#[case("{\"hooks\": {},\n\"hooks\": {}}", "`hooks` is a duplicate, at line 2")]
#[case("{\"hooks\": 3}", "`hooks` is not an object")]
#[case("{\"hooks\": {\"Stop\": {}}}", "`hooks.Stop` is not an array")]
fn what_cannot_be_parsed_is_refused(#[case] text: &str, #[case] cause: &str) {
    let world = World::new();
    world.write(SETTINGS, text);
    world.run(INSTALL).fails(1, &["settings.json", cause]);
    assert_eq!(
        (world.read(SETTINGS), world.sh("ls ~/.claude")),
        (text.into(), "settings.json\n".into())
    );
}

#[test]
fn what_the_user_added_beside_ours_survives() {
    let world = World::new();
    world.write(SETTINGS, r#"{"permissions": {"allow": ["Skill(handoff)"]}}"#);
    world.sh("handoff install --hooks --allow");
    let (mut settings, theirs) =
        (parsed(&world, SETTINGS), json!({ "type": "command", "command": "say done" }));
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    world.write(SETTINGS, settings.to_string());
    world.sh("handoff install --hooks; handoff uninstall");
    assert_eq!(
        parsed(&world, SETTINGS),
        json!({ "permissions": { "allow": ["Skill(handoff)"] }, "hooks": { "Stop": [{ "hooks": [theirs] }] } })
    );
}

#[test]
fn a_second_location_replaces_the_first_and_its_hooks_run() {
    let world = World::new();
    let all = "install --hooks --host claude --host codex --host gemini";
    world.sh(&format!("handoff {all}"));
    let second = shims(&world, "it's a shim");
    has(
        &world.sh(&format!("{second} {all}")),
        &["Codex runs a hook only once you trust it", "folders that you trust"],
    );
    assert_eq!(world.read(SETTINGS).matches("it's a shim/").count(), 17);
    lacks(
        &world.sh("cat ~/.claude/settings.json ~/.codex/hooks.json ~/.gemini/settings.json"),
        &[programs().to_str().unwrap()],
    );
    has(
        &world.sh("handoff doctor"),
        &[
            "settings.json: ran 17 wired hooks",
            "hooks.json: ran 12 wired hooks",
            "settings.json: ran 11 wired hooks",
        ],
    );

    world.sh("handoff uninstall --host codex");
    assert!(
        world.exists("../.agents/skills/handoff/SKILL.md") && !world.exists("../.codex/hooks.json")
    );
    world.sh("rm ~/it*/stop-offer");
    has(
        &world.run("handoff doctor").fails(1, &[]).out,
        &["stop-offer on Stop does not exist", "handoff install --hooks --host claude"],
    );
}

#[test]
fn doctor_leaves_nothing_in_the_state_folder() {
    let world = World::new();
    world.sh("handoff install --hooks --host claude --host codex --host qwen");
    has(
        &world.sh("handoff doctor"),
        &["ran 17 wired hooks", "ran 12 wired hooks", "ran 16 wired hooks", "a whole cycle works"],
    );
    assert!(!world.state_folder().exists());
    world.start("s1");
    assert!(world.state_folder().exists());
}

#[test]
fn a_link_stays_a_link_and_the_mode_is_kept() {
    let world = World::new();
    world.sh("mkdir ~/.claude; echo '{}' > ~/dotfile; chmod 600 ~/dotfile; ln -s ../dotfile ~/.claude/settings.json");
    world.sh(INSTALL);
    has(&world.read("../dotfile"), &HOOKS);
    assert_eq!(
        world
            .sh("test -L ~/.claude/settings.json; find ~/dotfile ~/.claude/*backup -perm 600")
            .lines()
            .count(),
        2
    );
}

#[test]
fn only_the_moved_folder_changes() {
    let world = World::new();
    let others = "find ~ ! -path '*/moved*' | sort";
    let before = world.sh(others);
    world.sh(&format!("CLAUDE_CONFIG_DIR=~/moved {INSTALL}; test -f ~/moved/settings.json -a -f ~/moved/skills/handoff/SKILL.md"));
    assert_eq!(world.sh(others), before);
}

#[test]
fn a_teammate_without_the_programs_sees_no_error() {
    let world = World::new();
    world.sh("cd src; handoff install --hooks --scope project");
    lacks(&world.read(".claude/settings.json"), &[programs().to_str().unwrap()]);
    lacks(&world.sh("git status --porcelain -uall"), &["backup", "receipt"]);
    let command =
        parsed(&world, ".claude/settings.json")["hooks"]["Stop"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap()
            .to_owned();
    let payload = world.payload("claude/Stop-plain", json!({})).to_string();
    // Claude Code shows nothing of what a hook that succeeds wrote to stderr.
    assert_eq!(
        world.pipe(&format!("set +e; PATH=/nowhere; {command}"), &payload).fails(0, &[]).out,
        ""
    );
    assert!(!world.run_hook(&command, &payload).is_null());

    has(&world.sh("handoff uninstall"), &["still wired; `--scope project`"]);
    world.sh("handoff install --hooks --scope local");
    has(&world.sh("handoff doctor"), &["wired twice", "settings.local.json"]);
}

#[test]
fn only_a_skill_that_is_provably_ours_is_replaced_or_removed() {
    let world = World::new();
    let [ours, theirs] =
        ["handoff", "handover"].map(|name| format!("../.claude/skills/{name}/SKILL.md"));
    world.write(&theirs, "Someone else's");
    world.write(&ours, "An earlier release's");
    world.write(
        "../.claude/skills/handoff/.handoff-installed",
        handoff_shared::fingerprint(b"An earlier release's") + "\n",
    );
    has(&world.run("handoff doctor").fails(1, &[]).out, &["outdated"]);
    has(&world.sh("handoff install"), &["Kept", "handover/SKILL.md"]);
    let edited = world.read(&ours) + "My own rule\n";
    has(&edited, &["name: handoff"]);
    world.write(&ours, &edited);
    has(&world.sh("handoff install; handoff uninstall"), &["Kept", "handoff/SKILL.md"]);
    assert_eq!([world.read(&ours), world.read(&theirs)], [edited, "Someone else's".into()]);
}

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

#[test]
fn each_snippet_is_what_the_project_scope_writes_on_unix() {
    for name in Host::WORDS {
        if let Some(wiring) = name.parse::<Host>().unwrap().wiring(None, Platform::Unix) {
            assert_eq!(json(&format!("settings-snippets/{name}.json")), wiring, "{name}");
        }
    }
}

#[test]
fn an_earlier_releases_shared_wiring_is_replaced_and_the_users_timeout_stays() {
    let world = World::new();
    let command =
        "if command -v stop-offer >/dev/null 2>&1; then exec stop-offer --host claude; fi";
    let settings = json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command, "timeout": 30 }] }] } });
    world.write(".claude/settings.json", settings.to_string());
    world.sh("handoff install --hooks --scope project");
    let mut expected = json("settings-snippets/claude.json");
    expected["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 30.into();
    assert_eq!(parsed(&world, ".claude/settings.json"), expected);
}

#[test]
fn a_key_that_the_users_own_hooks_now_need_stays() {
    let world = World::new();
    let path = "../.copilot/hooks/handoff.json";
    world.write(path, "{}");
    world.sh("handoff install --hooks --host copilot");
    let mut settings = parsed(&world, path);
    let theirs = json!([{ "type": "command", "bash": "say done" }]);
    settings["hooks"]["SessionEnd"] = theirs.clone();
    world.write(path, settings.to_string());
    world.sh("handoff uninstall");
    assert_eq!(parsed(&world, path), json!({ "version": 1, "hooks": { "SessionEnd": theirs } }));
}

#[test]
fn the_plugin_has_the_snippets_wiring_and_the_skill_has_its_rules() {
    let mut plugin = json("install/hooks/hooks.json");
    has(
        &plugin["hooks"]["SessionStart"].as_array_mut().unwrap().pop().unwrap().to_string(),
        &["missing-binaries.sh"],
    );
    assert_eq!(plugin, json("settings-snippets/claude.json"));
    assert_eq!(json("install/.claude-plugin/plugin.json")["version"], env!("CARGO_PKG_VERSION"));
    let rules = json("settings-snippets/claude-permissions.json")["permissions"]["allow"]
        .as_array()
        .unwrap()
        .clone();
    let rules: Vec<_> =
        rules.iter().filter_map(Value::as_str).filter(|rule| !rule.starts_with("Skill(")).collect();
    has(
        &read("install/skills/handoff/SKILL.md"),
        &[&format!("allowed-tools: {}\n", rules.join(", "))],
    );
}

#[rstest]
fn the_script_names_a_missing_prerequisite(#[values("cargo", "cc", "git")] missing: &str) {
    let world = World::bare();
    for name in ["cargo", "cc", "git"].iter().filter(|name| **name != missing) {
        world.stand_in(name, "exit 9");
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/install/install.sh");
    world
        .run(&format!("PATH=~/bin /bin/sh '{script}'"))
        .fails(2, &[&format!("{missing} is not on PATH")]);
}

#[test]
fn reinstalling_moves_no_entry() {
    let world = World::new();
    world.sh("handoff install --hooks --host codex --scope project");
    let mut settings = parsed(&world, ".codex/hooks.json");
    let theirs = json!({ "type": "command", "command": "say done" });
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(json!({ "hooks": [theirs] }));
    settings["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().push(theirs);
    let expected = settings.clone();
    for (event, hook) in [("Stop", "stop-offer"), ("SessionStart", "session-start-reader")] {
        settings["hooks"][event][0]["hooks"][0] = json!({ "type": "command", "command": format!("/old/{hook} --host codex"), "timeout": 5 });
    }
    world.write(".codex/hooks.json", format!("{settings:#}"));
    world.sh("handoff install --hooks --host codex --scope project");
    assert_eq!(parsed(&world, ".codex/hooks.json"), expected);
}

#[rstest]
fn comments_stay_where_the_host_takes_them(#[values("gemini", "qwen")] host: &str) {
    let world = World::new();
    let path = format!("../.{host}/settings.json");
    let original = "// mine\n{\n  \"url\": \"http://a//b\", /* x */\n  \"hooks\": {\n    // none yet\n  },\n  \"theme\": 1 // dark\n}\n";
    world.write(&path, original);
    world.sh(&format!("handoff install --hooks --host {host}"));
    has(
        &world.read(&path),
        &["// mine\n{", "{\n    // none yet\n    \"SessionStart\"", "1 // dark\n"],
    );
    world.sh("handoff uninstall");
    assert_eq!(world.read(&path), original);
}

#[test]
fn uninstall_says_what_stays_and_how_to_delete_it() {
    let world = World::new();
    world.sh("handoff install --hooks");
    let said = world.steady(&world.sh("handoff uninstall"));
    let remains = &said[said.find("These stay").unwrap()..said.find("- The programs").unwrap()];
    insta::assert_snapshot!("what_stays", remains);
}
