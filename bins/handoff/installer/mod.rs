//! Puts the hooks and skills in a host's folders, and takes out only what it can prove is its own.

mod json;
mod plan;
#[cfg(test)]
mod property;
mod settings;
pub mod skills;
pub mod wiring;

use std::path::PathBuf;

use clap::ValueEnum;
use handoff_shared::model::{Error, Host, Result};
use handoff_shared::{Project, disk};
pub use plan::Plan;
pub use settings::Settings;

use crate::cli::Global;
use crate::machine;

pub const HOST_WORDS: &[&str] = &["claude", "codex", "gemini"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    User,
    Project,
    Local,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// Where a host keeps things.
pub struct Client {
    pub host: Host,
    /// Its folder's name, in the home folder and in a project.
    folder: &'static str,
    moved_by: Override,
    settings: &'static str,
    local_settings: Option<&'static str>,
    /// Whether its skills are in the shared `.agents` folder instead of its own.
    shared_skills: bool,
    /// Whether it can run a hook without a shell, which saves a process on every call.
    runs_directly: bool,
    snippet: &'static str,
    pub after_wiring: &'static str,
}

/// The variable that moves a host's files.
enum Override {
    Folder(&'static str),
    Home(&'static str),
}

pub static CLIENTS: [Client; 3] = [
    Client {
        host: Host::Claude,
        folder: ".claude",
        moved_by: Override::Folder("CLAUDE_CONFIG_DIR"),
        settings: "settings.json",
        local_settings: Some("settings.local.json"),
        shared_skills: false,
        runs_directly: true,
        snippet: include_str!("../../../settings-snippets/claude.json"),
        after_wiring: "Claude Code uses the hooks from its next session on. Type /handoff there to save a note.",
    },
    Client {
        host: Host::Codex,
        folder: ".codex",
        moved_by: Override::Folder("CODEX_HOME"),
        settings: "hooks.json",
        local_settings: None,
        shared_skills: true,
        runs_directly: false,
        snippet: include_str!("../../../settings-snippets/codex.json"),
        after_wiring: "Codex runs a hook only once you trust it: start `codex` and approve them when asked. \
            Until then `codex exec` skips them silently. Type $handoff there to save a note.",
    },
    Client {
        host: Host::Gemini,
        folder: ".gemini",
        moved_by: Override::Home("GEMINI_CLI_HOME"),
        settings: "settings.json",
        local_settings: None,
        shared_skills: true,
        runs_directly: false,
        snippet: include_str!("../../../settings-snippets/gemini.json"),
        after_wiring: "Gemini CLI runs hooks only in folders that you trust: start `gemini` in the project \
            and trust it when asked. Type /handoff there to save a note.",
    },
];

pub struct Places {
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Places {
    pub fn find(global: &Global) -> Result<Self> {
        let env = global.environment();
        let home = env
            .home
            .clone()
            .ok_or_else(|| Error::failed("there is no home folder", "Set HOME."))?;
        Ok(Self { home, project: Project::root_around(&env.cwd)? })
    }
}

/// Where a variable has moved a host's files to. A relative path is the host's too, from here.
fn moved(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(machine::variable(variable)?);
    Some(std::path::absolute(&path).unwrap_or(path))
}

/// One host's settings and skills in one scope.
pub struct Target {
    pub client: &'static Client,
    pub scope: Scope,
    pub settings: PathBuf,
    pub skills: PathBuf,
}

impl Target {
    /// `None` if the host has no such scope.
    pub fn new(client: &'static Client, scope: Scope, places: &Places) -> Option<Self> {
        let (home, folder) = match client.moved_by {
            Override::Folder(name) => (places.home.clone(), moved(name)),
            Override::Home(name) => (moved(name).unwrap_or(places.home.clone()), None),
        };
        let (own, in_project) =
            (folder.unwrap_or(home.join(client.folder)), places.project.join(client.folder));
        let settings = match scope {
            Scope::User => own.join(client.settings),
            Scope::Project => in_project.join(client.settings),
            Scope::Local => in_project.join(client.local_settings?),
        };
        // There is no private place for skills in a project, so the local scope uses the user's.
        let (base, folder) =
            if scope == Scope::Project { (&places.project, in_project) } else { (&home, own) };
        let skills =
            if client.shared_skills { base.join(".agents") } else { folder }.join("skills");
        Some(Self { client, scope, settings, skills })
    }

    pub fn all(places: &Places) -> Vec<Self> {
        let scopes = [Scope::User, Scope::Project, Scope::Local];
        CLIENTS
            .iter()
            .flat_map(|client| scopes.map(|scope| Self::new(client, scope, places)))
            .flatten()
            .collect()
    }

    /// A backup or a receipt. In a project they go in a folder that git ignores.
    fn beside_settings(&self, ending: &str) -> PathBuf {
        let name =
            format!("{}.handoff-{ending}", self.settings.file_name().unwrap_or_default().display());
        match self.scope {
            Scope::User => self.settings.with_file_name(name),
            Scope::Project | Scope::Local => {
                self.settings.with_file_name("handoff-backups").join(name)
            }
        }
    }

    pub fn read(&self) -> Result<Settings> {
        let receipt = disk::read(&self.beside_settings("receipt"))?
            .and_then(|text| serde_json::from_str(&text).ok());
        Settings::parse(disk::read(&self.settings)?, receipt.unwrap_or_default())
            .map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::declined(
            format!("{}: {cause}", self.settings.display()),
            "Nothing was changed. Correct that, then run this again.",
        )
    }

    pub fn may_hold_ours(&self) -> bool {
        let names_a_hook = |text: String| wiring::HOOKS.iter().any(|hook| text.contains(hook));
        self.beside_settings("receipt").exists()
            || disk::read(&self.settings).ok().flatten().is_some_and(names_a_hook)
    }

    pub fn is_wired(&self) -> bool {
        self.read().is_ok_and(|settings| !wiring::wired(&settings).is_empty())
    }
}
