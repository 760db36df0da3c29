//! Puts the hooks and skills in a host's folders, and takes out only what it can prove is its own.

mod bundled;
pub mod json;
pub mod machine;
mod plan;
pub mod programs;
#[cfg(test)]
mod property;
pub mod rules;
mod settings;
pub mod skills;
mod target;
pub mod wiring;

pub use bundled::Bundled;
pub use plan::Plan;
pub use settings::Settings;
pub use target::{Client, InstallPlaces, SettingsScope, Target, clients, host_parser};
