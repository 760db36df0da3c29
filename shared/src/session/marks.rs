//! The files of a session that matter only by being there, or by their time.

pub use crate::environment::BEGAN_HERE;
use crate::model::text::fingerprint;

/// Its time is that of the last prompt, to be compared with the times of other files.
pub const PROMPTED: &str = "prompted";
/// Its time is when the last command ended.
pub const ACTIVE: &str = "active";
/// Its time is when a command that could move HEAD was put in the background.
pub const IN_THE_BACKGROUND: &str = "in-the-background";
pub const COMPACTED: &str = "compacted";
pub const OFFERED: &str = "offered";
/// Its user has been told that copies of files cannot be written.
pub const TOLD_OF_NO_COPIES: &str = "told-of-no-copies";
/// A briefing that the host would discard is owed until the next prompt.
pub const BRIEFING_OWED: &str = "briefing-owed";
/// The session began in a folder of repositories, all of which allow prompts to be kept.
pub const ABOVE_REPOSITORIES: &str = "above-repositories";

/// That the session has met one `thing` of a kind, such as a branch.
pub fn once_for(kind: &str, thing: &str) -> String {
    format!("{kind}-{}", fingerprint(thing.as_bytes()))
}
