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
use clap::builder::{PossibleValuesParser, TypedValueParser};
use handoff_shared::model::{Error, Host, Result};
use handoff_shared::{Layout, Project, disk};
pub use plan::Plan;
pub use settings::Settings;

use crate::cli::Global;
use crate::machine;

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

/// A host that can be installed for.
#[derive(Clone, Copy)]
pub struct Client {
    pub host: Host,
    pub layout: &'static Layout,
    snippet: &'static str,
}

/// They are here and not with each host because the library's package cannot hold them.
const SNIPPETS: [(Host, &str); 3] = [
    (Host::Claude, include_str!("../../../settings-snippets/claude.json")),
    (Host::Codex, include_str!("../../../settings-snippets/codex.json")),
    (Host::Gemini, include_str!("../../../settings-snippets/gemini.json")),
];

pub fn clients() -> impl Iterator<Item = Client> {
    SNIPPETS
        .into_iter()
        .filter_map(|(host, snippet)| Some(Client { host, layout: host.layout()?, snippet }))
}

pub fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(clients().map(|client| client.host.as_str()))
        .try_map(|word| word.parse())
}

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
    pub client: Client,
    pub scope: Scope,
    pub settings: PathBuf,
    pub skills: PathBuf,
}

impl Target {
    /// `None` if the host has no such scope.
    pub fn new(client: Client, scope: Scope, places: &Places) -> Option<Self> {
        let layout = client.layout;
        let home = layout.home_variable.and_then(moved).unwrap_or(places.home.clone());
        let folder = layout.folder_variable.and_then(moved);
        let own = folder.unwrap_or(home.join(layout.folder));
        let in_project = places.project.join(layout.folder);
        let settings = match scope {
            Scope::User => own.join(layout.settings),
            Scope::Project => in_project.join(layout.settings),
            Scope::Local => in_project.join(layout.local_settings?),
        };
        // There is no private place for skills in a project, so the local scope uses the user's.
        let (base, folder) =
            if scope == Scope::Project { (&places.project, in_project) } else { (&home, own) };
        let skills =
            if layout.shared_skills { base.join(".agents") } else { folder }.join("skills");
        Some(Self { client, scope, settings, skills })
    }

    pub fn all(places: &Places) -> Vec<Self> {
        let scopes = [Scope::User, Scope::Project, Scope::Local];
        clients()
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
