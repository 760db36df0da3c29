//! Reads an agent's command line.

pub mod discards;
pub mod effects;
pub mod masking;
pub mod powershell;
pub mod syntax;
