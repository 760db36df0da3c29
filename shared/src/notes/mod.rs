//! What is done with notes, written once above the stores: choosing one, judging it, and writing the next.

pub mod amend;
pub mod authors;
pub mod chain;
pub mod choose;
pub mod compose;
pub mod held;
pub mod kept_work;
pub mod named;
mod open;
pub mod own_files;
pub mod placement;
mod project_notes;
pub mod reminders;
pub mod request;
pub mod results;
pub mod round;
pub mod shown;
pub mod tracks;
pub mod verdict;
pub mod working_set;
pub mod write;

pub use open::Open;
pub use project_notes::{Notes, Scope};
