//! Kept work: the bytes of uncommitted files, held outside git so that they can be brought back, and
//! the ledger of what has been lost. This is the only code that writes the user's files or git's
//! objects. docs/keeping.md says what is promised.

mod account;
pub mod appendix;
pub mod archive;
pub mod bundle;
pub mod commit_scan;
mod edits;
mod files;
pub mod foreign;
mod gather;
mod holders;
mod in_git;
mod ledger;
mod loss;
mod manifest;
mod prune;
pub mod restore;
mod store;
mod take;
mod trace;
mod tracer;
mod trail;
mod watch;
mod worktrees;

pub use account::{
    Account, Availability, LossQuery, Lost, accept, account, has_untold, known_paths,
    may_have_news, settle, traces,
};
pub use edits::keep_edit;
pub use gather::gather;
pub use in_git::take_stashes;
pub use ledger::{Cause, RanCommand};
pub use loss::{Hearer, Severity};
pub use manifest::{Base, Blobs, Digest, Keep, KeptFile, Kind, NoteMark, Occasion};
pub use store::{KeepName, KeepStore};
pub use take::{KeepRequest, Taken, take};
pub use trace::Trace;
pub use watch::{Holder, Version};
