//! What a repository's sessions add up to: tasks, and whose each uncommitted file is.
//!
//! `rules.rs` and `task.rs` are pure. The other files gather their facts, or record new ones.

mod activity;
mod authorship;
mod files;
mod linking;
mod load;
pub mod look;
mod neighbours;
pub mod own_files;
mod past_session;
mod prune;
mod rules;
mod saves;
mod task;
mod travel;

pub use activity::Activity;
pub use authorship::Authorship;
pub use files::{FileState, states_of};
pub use linking::{now_in_order, take_up};
pub use load::{commits_on, recent_records, with_their_tasks};
pub use neighbours::Neighbour;
pub use past_session::Session;
pub use prune::prune;
pub use rules::{History, NoteFacts, Outline};
pub use saves::{left_alone, record_save, touched};
pub use task::{Task, TaskEnd};

pub use travel::TravellingTask;
