//! The text of notes: reading it, checking it and writing it. Nothing here touches the disk or git.

pub mod amend;
pub mod carry;
mod certain;
pub mod checkpoint;
mod dates;
pub mod draft;
pub mod evidence;
mod file_format;
pub mod formats;
pub mod issue;
pub mod items;
pub mod layout;
pub mod log;
pub mod markdown;
mod meta;
pub mod next;
mod outdated;
pub mod reading;
mod roles;
#[cfg(test)]
mod round_trip;
pub mod secrets;
mod split;
pub mod state;
pub mod steps;
pub mod template;
pub mod validate;
