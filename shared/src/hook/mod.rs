//! What each hook program does with an event. None of this reads the environment or prints.

mod baseline;
mod call;
mod commit;
mod context_usage;
mod dispatch;
mod guard_work;
pub mod input;
mod moved;
mod multi_repo;
mod own_commits;
pub mod programs;
pub mod reader;
mod record;
mod record_checks;
mod record_words;
mod reply;
mod session_start;
mod significance;
mod stop;
pub mod wrap_up;

pub use dispatch::Program;
pub use reply::Reply;
