//! The text of notes: reading it, checking it and writing it. Nothing here touches the disk or git.

pub(crate) mod amend;
pub(crate) mod carry;
mod dates;
pub(crate) mod evidence;
pub(crate) mod format;
pub(crate) mod items;
pub(crate) mod layout;
pub(crate) mod markdown;
mod outdated;
pub(crate) mod reading;
mod roles;
pub(crate) mod secrets;
mod split;
pub(crate) mod state;
pub(crate) mod steps;
pub(crate) mod template;
pub(crate) mod validate;
