//! The vocabulary of the product. Nothing here touches the disk, git or the clock.

mod check;
mod edit;
mod error;
mod host;
mod ids;
pub mod local_path;
mod note;
mod private_files;
mod snapshot;
pub mod text;
mod verdict;
mod words;

pub use check::{Check, Outcome, TreeState};
pub use edit::{Edit, LineId};
pub use error::{Error, ErrorKind, Result};
pub use host::Host;
pub use host::stored_host;
pub use ids::Track;
pub use ids::{ObjectId, RepoPath, SessionId};
pub use note::{Audience, Detail, Header, Location, Status, StoreKind, Time};
pub use note::{Note, Origin, Place, Role, Sections};
pub use private_files::Privacy;
pub use snapshot::{
    CommonKeys, Content, FileRecord, GitKeys, Operation, PathRecord, Record, Snapshot, StatusLine,
    UnlistedPaths,
};
pub use verdict::NeverHere;
pub use verdict::{Advice, Classification, Verdict, Work};
pub(crate) use words::words;
