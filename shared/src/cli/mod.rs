//! The `handoff` command: a file for each subcommand, with its flags, its work and what it prints.

mod commands;
mod doctor;
mod draft_facts;
mod entry;
mod flags;
mod help;
pub mod output;
mod restoring;
mod resuming;

pub use entry::run_command;
