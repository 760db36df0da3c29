//! Kept work: the bytes of uncommitted files, held outside git so that they can be brought back, and
//! the ledger of what has been lost. This is the only code that writes the user's files or git's
//! objects. docs/keeping.md has the rules.

mod account;
pub(crate) mod appendix;
pub(crate) mod archive;
pub(crate) mod bundle;
pub(crate) mod commit_scan;
mod files;
pub(crate) mod foreign;
mod gather;
mod holders;
mod ledger;
mod loss;
mod manifest;
mod prune;
pub(crate) mod restore;
mod shelf;
mod take;
mod trace;
mod watch;

pub(crate) use account::{
    Account, Asking, Lost, State, accept, account, has_a_file_vanished, may_have_news, settle,
    traces,
};
pub(crate) use gather::gather;
pub(crate) use ledger::{Cause, Command};
pub(crate) use loss::{Audience, Gravity};
pub(crate) use manifest::{Base, Blobs, Digest, Keep, KeptFile, Kind, NoteMark, Occasion};
pub(crate) use shelf::{Label, Shelf};
pub(crate) use take::{Taking, take, take_stashes};
pub(crate) use trace::Trace;
pub(crate) use watch::{Holder, Version};
