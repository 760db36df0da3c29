//! Our entries in a host's settings: what they should be, and which of those there are ours.

use serde_json::Value;

use super::Settings;
use crate::Platform;
use crate::host::HookEntry;

/// The keys that say how an entry starts its program. Any other, such as a timeout, is the user's
/// to change.
const STARTING_KEYS: [&str; 5] = ["command", "args", "commandWindows", "bash", "powershell"];

/// One of our hooks on one event.
#[derive(Clone, Debug)]
pub struct Wire {
    pub event: String,
    pub runs: HookEntry,
    entry: Value,
    /// The item of the event's list that is the entry, or that is the group holding it.
    item: Value,
    /// The keys that lead to what must be removed in order to unwire it.
    path: Vec<String>,
}

impl Wire {
    /// The number of its item in the event's list, and its own number in that item.
    pub fn place(&self) -> (&str, &str) {
        (&self.path[2], self.path.get(4).map_or("0", String::as_str))
    }

    fn keys(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    /// Whether it shares its item with someone else's entries.
    fn has_company(&self) -> bool {
        self.path.len() > 3
    }

    fn is_like(&self, other: &Self) -> bool {
        self.event == other.event
            && self.item["matcher"] == other.item["matcher"]
            && STARTING_KEYS.iter().all(|key| self.entry[key] == other.entry[key])
    }

    /// Its item, with whatever the user had set on the entry that it replaces.
    fn item_in_place_of(mut self, old: Option<&Self>) -> Value {
        let is_a_group = self.item.get("hooks").is_some();
        let entry = if is_a_group { &mut self.item["hooks"][0] } else { &mut self.item };
        for (key, value) in old.and_then(|old| old.entry.as_object()).into_iter().flatten() {
            if key != "matcher" && !STARTING_KEYS.contains(&key.as_str()) {
                entry[key] = value.clone();
            }
        }
        self.item
    }
}

/// Our hooks in a settings file, in the file's order.
pub fn wires_in(settings: &Value) -> Vec<Wire> {
    let mut wires = Vec::new();
    for (event, items) in settings["hooks"].as_object().into_iter().flatten() {
        for (number, item) in items.as_array().into_iter().flatten().enumerate() {
            // An item is a group of entries, or with some hosts is itself an entry.
            let entries =
                item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
            for (index, entry) in entries.iter().enumerate() {
                let Some(runs) = HookEntry::read(entry, Platform::HERE) else { continue };
                let mut path = vec!["hooks".into(), event.clone(), number.to_string()];
                if entries.len() > 1 {
                    path.extend(["hooks".into(), index.to_string()]);
                }
                let event = event.clone();
                wires.push(Wire { event, runs, entry: entry.clone(), item: item.clone(), path });
            }
        }
    }
    wires
}

/// Leaves exactly the hooks of `wanted` wired. What is already right is not touched.
pub fn wire(settings: &mut Settings, wanted: &Value) -> Result<(), String> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        if key != "hooks" {
            settings.add_key(key, value)?;
        }
    }
    let mut missing = wires_in(wanted);
    let mut unwanted = Vec::new();
    for wire in wires_in(&settings.value) {
        match missing.iter().position(|other| other.is_like(&wire)) {
            Some(index) => drop(missing.remove(index)),
            None => unwanted.push(wire),
        }
    }
    // An entry is changed where it stands, because Codex's approval of each hook goes by its place.
    let mut removed = Vec::new();
    for old in unwanted {
        let successor = missing.iter().position(|new| {
            let fits = !old.has_company() || old.item["matcher"] == new.item["matcher"];
            new.event == old.event && new.runs.hook == old.runs.hook && fits
        });
        match successor {
            Some(index) => {
                let item = missing.remove(index).item_in_place_of(Some(&old));
                settings.replace(
                    &old.keys(),
                    if old.has_company() { &item["hooks"][0] } else { &item },
                )?;
            }
            None => removed.push(old),
        }
    }
    // From the end, so that the paths of the others stay true.
    for wire in removed.iter().rev() {
        settings.remove(&wire.keys())?;
    }
    for wire in missing {
        let old =
            removed.iter().find(|old| old.event == wire.event && old.runs.hook == wire.runs.hook);
        let event = wire.event.clone();
        settings.push(["hooks", &event], wire.item_in_place_of(old))?;
    }
    Ok(())
}

/// Removes our hooks, and whatever else the receipt says we added.
pub fn remove(settings: &mut Settings) -> Result<(), String> {
    super::rules::remove(settings)?;
    wire(settings, &Value::Null)?;
    for key in std::mem::take(&mut settings.receipt.added_keys) {
        // Hooks that the user has added to the file since need the key as much as ours did.
        let is_needed =
            !settings.receipt.had_hooks_without_them && settings.value.get("hooks").is_some();
        if !is_needed && settings.value.get(&key).is_some() {
            settings.remove(&[&key])?;
        }
    }
    Ok(())
}
