//! Stores what the hooks record, in a private folder for each repository. `history` says what it means.
//!
//! ```text
//! index.json             the latest sessions, so that none has to be searched for
//! worktree-KEY.json      what a worktree's sessions share
//! SESSION/exchange.jsonl what was said
//! SESSION/journal.jsonl  what was changed, committed and checked
//! SESSION/state.json     where it stands
//! SESSION/snapshots.json the files as it last saw them
//! SESSION/…              the empty files of `marks.rs`
//! ```
//!
//! None of it is precious: a file that is missing or damaged reads as "not known".

mod commands;
mod consent;
mod context_usage;
pub mod excerpt;
mod exchange;
mod forget;
mod index;
mod journal;
pub mod marks;
mod migrate;
mod position;
mod projects;
mod session_dir;
mod stamps;
mod state;
mod state_dir;
mod worktree;

pub use commands::{A_COMMAND_MAY_RUN, Effect};
pub use consent::{notice, tell_once};
pub use context_usage::ContextUsage;
pub use exchange::{Entry, Said};
pub use forget::{forget_everywhere, forget_note, forget_project};
pub use index::{Index, Listed};
pub use journal::{JournalEvent, JournalRecord};
pub use migrate::migrate;
pub use position::Position;
pub use projects::{check_in, known_projects, machine};
pub use session_dir::SessionDir;
pub use stamps::{Baseline, Stamp};
pub use state::{Awaited, Bookmarks, Conversation, OwnFilesSnapshot, Tally, Told, TurnState};
pub use state_dir::StateDir;
pub use worktree::{Hold, LastCopy, PendingLaunch, Shown, WorktreeState};
