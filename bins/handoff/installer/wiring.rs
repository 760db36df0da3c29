//! Our entries in a host's settings: what they should be, and which of those there are ours.

use std::path::{Path, PathBuf};

use handoff_shared::model::text::shell_word;
use handoff_shared::model::{Error, Host};
use serde_json::{Value, json};

use super::{Client, Settings};
use crate::machine;

pub const HOOKS: [&str; 6] = [
    "session-start-reader",
    "commit-detector",
    "stop-offer",
    "wrap-up-detector",
    "work-recorder",
    "context-guard",
];
const PERMISSIONS: &str = include_str!("../../../settings-snippets/claude-permissions.json");

/// One of our hooks on one event.
#[derive(Clone, Debug)]
pub struct Wire {
    pub event: String,
    pub hook: &'static str,
    pub program: String,
    /// The group's `matcher`, or null.
    matcher: Value,
    pub entry: Value,
    /// The group's index, and the entry's in the group.
    place: (usize, usize),
}

impl Wire {
    /// A timeout that the user has changed is theirs to keep.
    fn is_like(&self, other: &Self) -> bool {
        let same = |key: &str| self.entry[key] == other.entry[key];
        self.event == other.event
            && self.matcher == other.matcher
            && same("command")
            && same("args")
    }

    fn group(&self) -> Value {
        if self.matcher.is_null() {
            json!({ "hooks": [self.entry] })
        } else {
            json!({ "matcher": self.matcher, "hooks": [self.entry] })
        }
    }
}

/// The folder that holds all of our programs.
pub fn program_folder() -> Result<PathBuf, Error> {
    let is_complete =
        |folder: &PathBuf| HOOKS.iter().all(|hook| machine::program_in(folder, hook).is_file());
    let cause = "the six hook programs are not beside `handoff`";
    machine::own_folders()
        .find(is_complete)
        .ok_or_else(|| Error::failed(cause, "Install them all with install/install.sh."))
}

/// A shell command that does nothing where the program is missing.
fn guarded(program: &str, host: &str) -> String {
    let program = shell_word(program);
    format!("if command -v {program} >/dev/null 2>&1; then exec {program} --host {host}; fi")
}

/// The hook and the program that an entry runs, if the entry is provably ours.
fn ours(entry: &Value) -> Option<(&'static str, String)> {
    let command = entry["command"].as_str()?;
    let words = match entry["args"].as_array() {
        Some(args) => std::iter::once(command)
            .chain(args.iter().filter_map(Value::as_str))
            .map(Into::into)
            .collect(),
        None => shlex::split(command)?,
    };
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let program = match words[..] {
        ["if", "command", "-v", program, ..]
            if Host::WORDS.iter().any(|host| command == guarded(program, host)) =>
        {
            program
        }
        [program, "--host", host] if Host::WORDS.contains(&host) => program,
        // With no flag to go by, a path is ours only if `handoff` is beside it.
        [program]
            if HOOKS.contains(&program)
                || machine::program_in(Path::new(program).parent()?, "handoff").is_file() =>
        {
            program
        }
        _ => return None,
    };
    let name = program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    Some((HOOKS.into_iter().find(|hook| *hook == name)?, program.into()))
}

fn wires_in(settings: &Value) -> Vec<Wire> {
    let list =
        |value: &Value| value.as_array().cloned().unwrap_or_default().into_iter().enumerate();
    let mut wires = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (group_index, group) in list(groups) {
            for (index, entry) in list(&group["hooks"]) {
                let Some((hook, program)) = ours(&entry) else { continue };
                let place = (group_index, index);
                wires.push(Wire {
                    event: event.clone(),
                    hook,
                    program,
                    matcher: group["matcher"].clone(),
                    entry,
                    place,
                });
            }
        }
    }
    wires
}

pub fn wired(settings: &Settings) -> Vec<Wire> {
    wires_in(&settings.value)
}

/// The host's snippet, with its programs in `folder`, or looked up on PATH if there is none.
pub fn wanted(client: Client, folder: Option<&PathBuf>) -> Vec<Wire> {
    let mut wires = wires_in(&serde_json::from_str(client.snippet).unwrap_or_default());
    let Some(folder) = folder else { return wires };
    for wire in &mut wires {
        wire.program = machine::program_in(folder, wire.hook).to_string_lossy().into();
        if client.layout.runs_directly {
            wire.entry["command"] = wire.program.as_str().into();
            wire.entry["args"] = json!(["--host", client.host]);
        } else {
            wire.entry["command"] = guarded(&wire.program, client.host.as_str()).into();
        }
    }
    wires
}

pub fn snippet(wires: &[Wire]) -> Value {
    let on_event = |wire: &Wire| {
        wires.iter().filter(|other| other.event == wire.event).map(Wire::group).collect()
    };
    json!({ "hooks": wires.iter().map(|wire| (wire.event.clone(), on_event(wire))).collect::<serde_json::Map<_, _>>() })
}

/// Leaves exactly `wanted` wired. What is already right is not touched.
pub fn wire(settings: &mut Settings, wanted: &[Wire]) -> Result<(), String> {
    let mut missing = wanted.to_vec();
    let mut unwanted = wired(settings);
    unwanted.retain(|wire| {
        missing
            .iter()
            .position(|other| other.is_like(wire))
            .map(|index| missing.remove(index))
            .is_none()
    });
    // From the end, so that the places of the others stay true.
    for Wire { event, place: (group, index), .. } in unwanted.iter().rev() {
        let alone = settings.value["hooks"][event][group]["hooks"]
            .as_array()
            .is_some_and(|entries| entries.len() == 1);
        let path = ["hooks", event, &group.to_string(), "hooks", &index.to_string()];
        settings.remove(if alone { &path[..3] } else { &path })?;
    }
    for wire in &missing {
        settings.push(["hooks", &wire.event], wire.group())?;
    }
    Ok(())
}

fn allowed(settings: &Value) -> Vec<&str> {
    settings["permissions"]["allow"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|rule| rule.as_str().unwrap_or_default())
        .collect()
}

pub fn allow(settings: &mut Settings) -> Result<(), String> {
    for rule in allowed(&serde_json::from_str(PERMISSIONS).unwrap_or_default()) {
        if !allowed(&settings.value).contains(&rule) {
            settings.push(["permissions", "allow"], rule.into())?;
            settings.receipt.added_rules.push(rule.into());
        }
    }
    Ok(())
}

/// Removes our hooks, and the rules that the receipt says we added.
pub fn remove(settings: &mut Settings) -> Result<(), String> {
    for rule in std::mem::take(&mut settings.receipt.added_rules).iter().rev() {
        if let Some(index) = allowed(&settings.value).iter().rposition(|other| other == rule) {
            settings.remove(&["permissions", "allow", &index.to_string()])?;
        }
    }
    wire(settings, &[])
}
