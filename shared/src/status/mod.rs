//! What every agent has left: a row for each task or open note that may need the user.

mod board;
mod branches;
mod names;
pub mod pull_requests;
mod row;
mod worktree_rows;

pub use board::Board;
pub use row::{Row, RowState};
