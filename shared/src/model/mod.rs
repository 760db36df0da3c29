//! The vocabulary of the product. Nothing here touches the disk, git or the clock.

mod check;
mod edit;
mod error;
mod host;
mod ids;
pub mod local_path;
mod note;
mod private_files;
pub mod short_prompts;
mod snapshot;
mod store_kind;
pub mod text;
mod time;
mod verdict;
mod words;

pub use check::{Check, Outcome, TreeState};
pub use edit::{Edit, LineId};
pub use error::{Error, ErrorKind, Result};
pub use host::{Host, stored_host};
pub use ids::{ObjectId, RepoPath, SessionId, Track};
pub use note::{Audience, Detail, Header, Location, Note, Origin, Place, Role, Sections, Status};
pub use private_files::Privacy;
pub use snapshot::{
    CommonKeys, Content, FileRecord, GitKeys, Operation, PathRecord, Record, Snapshot, StatusLine,
    UnlistedPaths, Unread,
};
pub use store_kind::StoreKind;
pub use time::Time;
pub use verdict::{Advice, Classification, NeverHere, Verdict, Work};
pub(crate) use words::words;
