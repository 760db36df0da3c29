//! Reads an agent's command line: its commands, their folders and what they may do. It runs nothing,
//! and never looks at the disk.

mod discards;
pub mod effects;
mod folders;
mod inner_shells;
mod masking;
pub mod powershell;
mod program;
mod script;
mod syntax;

pub use discards::{Discards, Dropped};
pub use folders::Folder;
pub use inner_shells::without_inner_shells;
pub use masking::masked;
pub use program::{after_options, launched_by, plain_words, program_name};
pub use script::{MAX_COMMANDS, Script};
pub use syntax::{Join, SimpleCommand, split};
