//! The library behind the `handoff` command and its hooks.
//!
//! Imports point down this list and never up: `runner`, `hook`, `ops`, `session`, `store`, `keep`,
//! `project`, `drift`, `note`, `links`, `git`, `config`, `host`, `process`, `disk`, `watchdog`, `model`.

mod config;
pub mod disk;
mod drift;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod git;
mod hook;
mod host;
mod keep;
mod links;
pub mod model;
mod note;
pub mod ops;
pub mod process;
mod project;
pub mod runner;
mod session;
mod store;
mod watchdog;

pub use host::{HookEntry, Layout, Platform};
pub use project::{Environment, Project};
