//! The work of `restore`.

mod choice;
pub mod request;
pub mod run;
