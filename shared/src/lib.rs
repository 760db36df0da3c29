//! The library behind the `handoff` command and its hooks.
//!
//! Few of its items are meant for other programs. To read or save a project's notes, get an
//! [`Environment`] from [`runner::environment`], open a [`Project`] with it, and open that
//! project's [`ops::Notes`]. The types that their methods take and return are in [`ops`] and [`model`].
//! The rest is public only because the command and the hooks are crates of their own: [`disk`],
//! [`process`], [`model::text`], the hooks' entry points in [`runner`], and the installer's
//! [`Layout`], [`HookEntry`] and [`Platform`].
//!
//! Imports point down this list and never up: `runner`, `hook`, `ops`, `session`, `store`, `keep`,
//! `logging`, `project`, `drift`, `note`, `links`, `git`, `config`, `host`, `process`, `disk`, `watchdog`, `model`.

pub mod approval;
mod checks;
mod config;
pub mod disk;
mod drift;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod git;
mod hook;
mod host;
mod keep;
mod links;
mod logging;
pub mod model;
mod note;
pub mod ops;
pub mod process;
mod project;
pub mod runner;
mod session;
mod shell;
mod store;
mod watchdog;

pub use hook::programs;
pub use host::{HOOKS, HookEntry, Layout, Platform};
pub use project::{Environment, Project};
