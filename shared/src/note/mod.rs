//! The text of notes: reading it, checking it and writing it. Nothing here touches the disk or git.

pub mod amend;
pub mod carry;
mod dates;
pub mod evidence;
pub mod format;
pub mod items;
pub mod layout;
pub mod markdown;
mod outdated;
pub mod reading;
mod roles;
pub mod secrets;
mod split;
pub mod state;
pub mod steps;
pub mod template;
pub mod validate;
