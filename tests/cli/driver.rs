//! Plays a host: it gives an event to every hook that `handoff install` wires for it.

use serde_json::Value;

use crate::world::{HOOKS, World};

/// What each hook that ran has replied, which is null for silence.
#[derive(Debug)]
pub struct Replies(Vec<(&'static str, Value)>);

impl Replies {
    #[track_caller]
    pub fn of(&self, hook: &str) -> Value {
        let found = self.0.iter().find(|(name, _)| *name == hook);
        found.unwrap_or_else(|| panic!("{hook} is not wired for that: {self:?}")).1.clone()
    }
}

/// The hooks that the host would run, in order. A test holds the snippets to what `install` writes.
fn wired_for(host: &str, payload: &Value) -> Vec<&'static str> {
    let snippet = format!("{}/settings-snippets/{host}.json", env!("CARGO_MANIFEST_DIR"));
    let wiring: Value = serde_json::from_slice(&std::fs::read(snippet).unwrap()).unwrap();
    let items = wiring["hooks"][payload["hook_event_name"].as_str().unwrap()].as_array();
    let matching = items.into_iter().flatten().filter(|item| {
        let tools = item["matcher"].as_str().map(|matcher| matcher.split('|'));
        tools.is_none_or(|mut tools| {
            tools.any(|tool| match tool.strip_suffix(".*") {
                Some(start) => {
                    payload["tool_name"].as_str().is_some_and(|name| name.starts_with(start))
                }
                None => payload["tool_name"] == tool,
            })
        })
    });
    let hook_in = |item: &Value| HOOKS.into_iter().find(|hook| item.to_string().contains(hook));
    matching.map(|item| hook_in(item).unwrap()).collect()
}

impl World {
    /// `variables` are set for each hook, as in `A=1 B=2`.
    #[track_caller]
    pub fn fire(&self, host: &str, variables: &str, payload: &Value) -> Replies {
        let mut replies = Vec::new();
        for hook in wired_for(host, payload) {
            let command = format!("{variables} {hook} --host {host}");
            replies.push((hook, self.run_hook(&command, payload.to_string())));
        }
        Replies(replies)
    }

    /// Runs one hook alone, asserts what holds for every hook, and returns its reply.
    #[track_caller]
    pub fn run_hook(&self, command: &str, input: impl AsRef<[u8]>) -> Value {
        let run = self.pipe(command, input);
        assert_eq!((run.code, run.err.as_str()), (Some(0), ""), "{command}");
        if run.out.is_empty() { Value::Null } else { serde_json::from_str(&run.out).unwrap() }
    }

    /// Fires a payload that was captured from a real host, and is named `HOST/EVENT`.
    #[track_caller]
    pub fn replay(&self, name: &str, changes: Value) -> Replies {
        self.fire(name.split_once('/').unwrap().0, "", &self.payload(name, changes))
    }
}
