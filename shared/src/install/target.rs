//! Which settings and skills an installation is made in.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::Value;

use super::bundled::Bundled;
use super::settings::Settings;
use super::{machine, wiring};
use crate::context::Context;
use crate::disk;
use crate::environment::Environment;
use crate::host::{HOOKS, Layout, Platform};
use crate::model::{Error, Host, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SettingsScope {
    User,
    Project,
    Local,
}

impl std::fmt::Display for SettingsScope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// A host that can be installed for.
#[derive(Clone, Copy)]
pub struct Client {
    pub host: Host,
    pub layout: &'static Layout,
}

impl Client {
    /// Settings that wire every hook on this machine, to the programs in `folder` or on PATH.
    pub fn wiring(self, folder: Option<&Path>) -> Value {
        let folder = folder.map(Path::to_string_lossy);
        self.host.wiring(folder.as_deref(), Platform::HERE).expect("it has a layout")
    }
}

pub fn clients() -> impl Iterator<Item = Client> {
    let hosts = Host::WORDS.iter().filter_map(|word| word.parse::<Host>().ok());
    hosts.filter_map(|host| Some(Client { host, layout: host.layout()? }))
}

pub fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(clients().map(|client| client.host.as_str()))
        .try_map(|word| word.parse())
}

pub struct InstallPlaces {
    pub home: PathBuf,
    pub project: PathBuf,
    pub bundled: Bundled,
}

impl InstallPlaces {
    pub fn find(env: Environment, bundled: Bundled) -> Result<Self> {
        let home = env.home.ok_or_else(|| Error::failed("there is no home folder", "Set HOME."))?;
        Ok(Self { home, project: Context::root_around(&env.cwd)?, bundled })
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
    pub scope: SettingsScope,
    pub settings: PathBuf,
    pub skills: PathBuf,
}

impl Target {
    /// `None` if the host has no such scope.
    pub fn new(client: Client, scope: SettingsScope, places: &InstallPlaces) -> Option<Self> {
        let layout = client.layout;
        let home = layout.home_variable.and_then(moved).unwrap_or(places.home.clone());
        let folder = layout.folder_variable.and_then(moved);
        let own = folder.unwrap_or(home.join(layout.folder));
        let in_project = places.project.join(layout.project_folder);
        let settings = match scope {
            SettingsScope::User => own.join(layout.settings),
            SettingsScope::Project => in_project.join(layout.settings),
            SettingsScope::Local => in_project.join(layout.local_settings?),
        };
        // There is no private place for skills in a project, so the local scope uses the user's.
        let (base, folder) = if scope == SettingsScope::Project {
            (&places.project, in_project)
        } else {
            (&home, own)
        };
        let skills =
            if layout.shared_skills { base.join(".agents") } else { folder }.join("skills");
        Some(Self { client, scope, settings, skills })
    }

    pub fn all(places: &InstallPlaces) -> Vec<Self> {
        let scopes = [SettingsScope::User, SettingsScope::Project, SettingsScope::Local];
        clients()
            .flat_map(|client| scopes.map(|scope| Self::new(client, scope, places)))
            .flatten()
            .collect()
    }

    /// A backup or a receipt. In a project they go in a folder that git ignores.
    pub(super) fn beside_settings(&self, ending: &str) -> PathBuf {
        // Every host's settings are a `.json` file.
        let beside = self.settings.with_extension(format!("json.handoff-{ending}"));
        match (self.scope, beside.file_name()) {
            (SettingsScope::Project | SettingsScope::Local, Some(name)) => {
                beside.with_file_name("handoff-backups").join(name)
            }
            _ => beside,
        }
    }

    pub fn read(&self) -> Result<Settings> {
        let receipt = disk::read(&self.beside_settings("receipt"))?
            .and_then(|text| serde_json::from_str(&text).ok());
        Settings::parse(
            disk::read(&self.settings)?,
            receipt.unwrap_or_default(),
            self.client.layout.takes_comments,
        )
        .map_err(|cause| self.refusal(&cause))
    }

    pub(super) fn refusal(&self, cause: &str) -> Error {
        Error::declined(
            format!("{}: {cause}", self.settings.display()),
            "Nothing was changed. Correct that, then run this again.",
        )
    }

    pub fn may_hold_ours(&self) -> bool {
        if self.beside_settings("receipt").exists() {
            return true;
        }
        let Ok(Some(text)) = disk::read(&self.settings) else { return false };
        HOOKS.into_iter().any(|hook| text.contains(hook))
    }

    pub fn is_wired(&self) -> bool {
        self.read().is_ok_and(|settings| !wiring::wires_in(&settings.value).is_empty())
    }
}
