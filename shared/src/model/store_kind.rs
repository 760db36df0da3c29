//! The stores, by name.

use super::words::words;

words! {
    /// Where a project's notes are kept.
    #[derive(Default)]
    pub enum StoreKind {
        /// A file for each note, in `.handoffs/`.
        #[default]
        Files = "files",
        /// An entry for each note, in `RepoHandover.md`.
        Log = "log",
        /// One file that each save replaces, `.tasks/NEXT_SESSION.md`.
        Next = "next",
        /// An issue for each note.
        Github = "github",
    }
}

impl StoreKind {
    /// Where a store's notes are in a project. Git and drift must know too, to leave them out.
    pub const FILES_FOLDER: &str = ".handoffs";
    pub const LOG_FILE: &str = "RepoHandover.md";
    pub const NEXT_FILE: &str = ".tasks/NEXT_SESSION.md";
}
