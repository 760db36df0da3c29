//! Where notes are kept. A store lists, reads and appends; it never chooses between notes.

mod choice;
mod files;
mod github;
mod imports;
mod interface;
mod lineage;
mod local;
mod log;
mod next;
mod progress;

pub use self::choice::{issues, meant, open, refuse_a_split, within_reach};
pub use self::github::{gh, issue_number, real_host};
pub use self::interface::{Listing, Store, TrackRule};
pub use self::local::modified;
pub use self::progress::{Progress, keep_copy};
