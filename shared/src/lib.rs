//! The library behind the `handoff` command and its hooks. docs/architecture.md is its map.
//!
//! What is public is there for those programs and their tests, and may change in any release.

mod approval;
mod briefing;
mod checks;
mod cli;
mod config;
mod confinement;
mod context;
mod disk;
mod drift;
mod environment;
mod format;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod git;
mod history;
mod hook;
mod host;
mod install;
mod keep;
mod links;
mod logging;
mod lost_work;
mod model;
mod notes;
mod process;
mod repository_id;
mod runner;
mod session;
mod shell;
mod status;
mod store;
mod watchdog;

pub use cli::run_command;
pub use hook::programs;
pub use host::Platform;
pub use install::Bundled;
pub use model::Host;
pub use model::text::fingerprint;
pub use runner::{launch_session_start_reader, run_hook};
