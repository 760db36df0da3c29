//! When work is kept, and what is said of work that has gone.

pub mod keeping;
pub mod losses;
