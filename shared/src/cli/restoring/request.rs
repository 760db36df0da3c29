//! What `restore` is asked for.

use std::path::PathBuf;

use clap::Args;

use crate::git::Repo;
use crate::keep::Account;
use crate::model::RepoPath;
use crate::notes::Notes;

/// Bring back uncommitted work that has been lost; exit 1 if a file had to be left alone
#[derive(Args)]
#[command(
    after_help = "Examples:\n  handoff restore --dry-run\n  handoff restore --at 9f2c1a07be --path src/lex.rs --to /tmp/old"
)]
pub struct Restore {
    /// The note whose work is wanted [default: this branch's lost work, and the newest loss]
    pub file: Option<String>,
    /// List the lost work and the kept copies; with --path, every kept version of that file
    #[arg(long, conflicts_with_all = ["file", "at", "to"])]
    pub list: bool,
    /// Take the copy with this id from --list, even if its files are not lost
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    pub at: Option<String>,
    /// Take the newest lost version of this file or folder; repeat it for more
    #[arg(long, value_name = "PATH")]
    pub path: Vec<PathBuf>,
    /// Write the kept versions below this folder, and leave the work tree alone
    #[arg(long, value_name = "DIR")]
    pub to: Option<PathBuf>,
    /// Where later edits conflict, take the kept version; the present one is kept first
    #[arg(long, conflicts_with_all = ["list", "to"])]
    pub overwrite: bool,
    /// Say what would be done, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

/// One run of `restore`.
pub struct Restorer<'a> {
    pub notes: &'a Notes<'a>,
    pub repo: &'a Repo,
    pub account: &'a Account,
    pub request: &'a Restore,
    pub paths: &'a [RepoPath],
}
