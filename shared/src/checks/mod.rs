//! Finds the checks in a command line, and what its exit status and output prove about each.

mod closing;
mod cutting;
mod failing;
mod find;
mod invocation;
mod outcome;
mod pattern;
#[cfg(test)]
mod property;
mod runners;
mod scope;
mod status;
#[cfg(test)]
mod tests;
mod view;

pub use find::{FoundCheck, ScriptChecks};
pub use scope::outdates;
