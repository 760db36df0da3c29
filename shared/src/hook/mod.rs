//! What each hook program does with an event. None of this reads the environment or prints.

mod above;
mod baseline;
mod call;
mod commit;
mod context;
mod dispatch;
mod guard_work;
pub mod input;
mod listen;
mod moved;
mod own_commits;
pub mod programs;
pub mod reader;
mod record;
mod record_checks;
mod reply;
mod session_start;
mod significance;
mod stop;
pub mod wrap_up;

pub use dispatch::Program;
pub use reply::Reply;
