//! Whatever the settings hold and however they are laid out, nothing foreign ever changes.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::bundled::Bundled;
use super::{Settings, clients, rules, wiring};

const BUNDLED: Bundled = Bundled {
    skills: [("", ""); 2],
    rules: r#"{"permissions": {"allow": ["Skill(handoff)", "Bash(handoff save *)", "PowerShell(handoff save *)"]}}"#,
};

fn object(
    keys: &'static [&'static str],
    value: impl Strategy<Value = Value>,
) -> impl Strategy<Value = Value> {
    prop::collection::vec((prop::sample::select(keys), value), 0..4).prop_map(Value::from_iter)
}

fn settings() -> impl Strategy<Value = Value> {
    let commands = [
        "node ~/handoff-notes/commit-detector.js",
        "/opt/other/stop-offer --loud",
        "echo \"é}]\"",
        "work-recorder; x",
    ];
    let entry = prop::sample::select(commands.to_vec())
        .prop_map(|command| json!({ "type": "command", "command": command }));
    let group = prop_oneof![
        prop::collection::vec(entry, 0..3)
            .prop_map(|entries| json!({ "matcher": "Bash", "hooks": entries })),
        Just(json!({ "matcher": "no hooks" })),
    ];
    let hooks = object(
        &["Stop", "SessionStart", "PostToolUse", "AfterTool", "a/b"],
        prop::collection::vec(group, 0..3).prop_map(Value::from),
    );
    let rules = prop::collection::vec(prop::sample::select(vec!["Read", "Skill(handoff)"]), 0..3)
        .prop_map(Value::from);
    let parts = (
        prop::option::of(hooks),
        prop::option::of(object(&["allow", "deny"], rules)),
        prop::option::of(Just(json!(1.50))),
    );
    parts
        .prop_map(|(hooks, permissions, other)| {
            vec![("hooks", hooks), ("permissions", permissions), ("zoom", other)]
        })
        .prop_shuffle()
        .prop_map(|keys| keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

fn layout(value: &Value, style: u8) -> String {
    let on = |bit: u8| style & (1 << bit) != 0;
    let mut text = if on(0) { value.to_string() } else { format!("{value:#}") };
    for (bit, from, to) in [
        (1, "  ", "\t"),
        (2, "[]", "[ ]"),
        (3, "{}", "{\n}"),
        (4, "\":", "\" :"),
        (5, "\n", "\r\n"),
    ] {
        text = if on(bit) { text.replace(from, to) } else { text };
    }
    format!("{}{text}{}", if on(6) { "\u{feff}" } else { "" }, if on(7) { "\n" } else { "" })
}

/// Ends some of the lines with a comment, as the bits of `which` choose.
fn commented(text: &str, which: u64) -> String {
    let lines = text.split_inclusive('\n').enumerate().map(|(number, line)| {
        let comment =
            ["", "", " // a, \"b\" }", " /* é, ] */"][(which >> (number % 32 * 2) & 3) as usize];
        let end = line.trim_end_matches(['\r', '\n']).len();
        format!(
            "{}{}{}",
            &line[..end],
            if which.is_multiple_of(2) { comment } else { "" },
            &line[end..]
        )
    });
    lines.collect()
}

fn edit(before: &Settings, edit: impl FnOnce(&mut Settings) -> Result<(), String>) -> Settings {
    let mut settings = Settings::parse(before.text(), before.receipt.clone(), true).unwrap();
    edit(&mut settings).unwrap();
    settings
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn install_only_adds_and_uninstall_restores(value in settings(), style: u8, comments: u64, client in 0..clients().count()) {
        let text = commented(&layout(&value, style), comments);
        let client = clients().nth(client).unwrap();
        let install = |folder: &str| {
            let wanted = client.wiring(Some(folder.as_ref()));
            move |settings: &mut Settings| wiring::wire(settings, &wanted).and_then(|()| rules::add(settings, BUNDLED, true))
        };
        let first = edit(&Settings::parse(Some(text.clone()), Default::default(), true).unwrap(), install("/a b/it's"));
        let installed = first.text().unwrap();
        let mut rest = installed.chars();
        prop_assert!(text.chars().filter(|c| !c.is_whitespace()).all(|c| rest.any(|other| other == c)));
        prop_assert_eq!(edit(&first, install("/a b/it's")).text(), Some(installed));

        let moved = edit(&first, install("/second"));
        let wires = wiring::wires_in(&moved.value);
        prop_assert_eq!(wires.len(), wiring::wires_in(&client.wiring(None)).len());
        prop_assert!(wires.iter().all(|wire| wire.runs.program.starts_with("/second")));
        for installed in [first, moved] {
            prop_assert_eq!(edit(&installed, wiring::remove).text(), Some(text.clone()));
        }
    }
}
