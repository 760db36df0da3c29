//! The `handoff` command: a file for each subcommand, with its flags, its work and what it prints.

mod commands;
mod doctor;
mod entry;
mod flags;
mod help;
pub mod output;

pub use entry::run_command;
