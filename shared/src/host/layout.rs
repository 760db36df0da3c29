//! Where a host keeps its settings, and how they name our hooks.

use serde_json::{Value, json};

use super::launch::Launch;

/// Where a host's files are, for the installer.
pub struct Layout {
    /// Its folder's name in the home folder.
    pub folder: &'static str,
    /// Its folder's name in a project.
    pub project_folder: &'static str,
    /// The variable that moves that folder.
    pub folder_variable: Option<&'static str>,
    /// The variable that it takes for the home folder.
    pub home_variable: Option<&'static str>,
    /// The file in that folder that holds the hooks.
    pub settings: &'static str,
    /// The same, for one user of a project, if it has such a file.
    pub local_settings: Option<&'static str>,
    /// Whether its skills are in the shared `.agents` folder instead of its own.
    pub shared_skills: bool,
    /// Whether `install --allow` has permission rules for it.
    pub takes_allow_rules: bool,
    /// Whether its settings may have comments.
    pub takes_comments: bool,
    /// What the user is told once the hooks are wired.
    pub after_wiring: &'static str,
    pub(super) wiring: Wiring,
}

/// The matcher of a hook that runs whatever the tool is.
pub(super) const ALWAYS: &str = "";

/// How a host's settings name our hooks.
pub(super) struct Wiring {
    /// Each is an event, a hook, and a pattern for the tools that it runs after.
    pub hooks: &'static [(&'static str, &'static str, &'static str)],
    /// The item of an event's list that starts one hook.
    pub item: fn(&Launch) -> Value,
    /// The keys that the file needs beside `hooks`.
    pub preamble: &'static [(&'static str, u32)],
}

/// Most hosts put an entry in a group, which is what has the matcher.
pub(super) fn in_a_group(entry: Value) -> Value {
    json!({ "hooks": [entry] })
}
