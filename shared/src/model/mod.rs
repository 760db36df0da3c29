//! The vocabulary of the product. Nothing here touches the disk, git or the clock.

mod check;
mod edit;
mod error;
mod host;
mod ids;
pub(crate) mod local_path;
mod note;
mod private_files;
mod snapshot;
pub mod text;
mod verdict;
mod words;

pub(crate) use check::{Check, Outcome, TreeState};
pub(crate) use edit::{Edit, LineId};
pub use error::{Error, ErrorKind, Result};
pub use host::Host;
pub(crate) use host::stored_host;
pub use ids::Track;
pub(crate) use ids::{ObjectId, RepoPath, SessionId};
pub use note::{Audience, Detail, Header, Location, Status, StoreKind, Time};
pub(crate) use note::{Note, Origin, Place, Role, Sections};
pub(crate) use private_files::Privacy;
pub(crate) use snapshot::{
    CommonKeys, Content, FileRecord, GitKeys, Operation, PathRecord, Record, Snapshot, StatusLine,
    UnlistedPaths,
};
pub(crate) use verdict::NeverHere;
pub use verdict::{Advice, Classification, Verdict, Work};
pub(crate) use words::words;
