//! Where our programs are, and what put them there.

use std::path::PathBuf;

use handoff_shared::HookEntry;
use handoff_shared::model::{Error, Result};

use crate::machine;

pub const REINSTALL: &str = "Install handoff again, with all seven of its programs in one folder.";

/// The folder that holds all of our programs.
pub fn folder() -> Result<PathBuf> {
    for folder in machine::own_folders() {
        if HookEntry::HOOKS.iter().all(|hook| machine::program_in(&folder, hook).is_file()) {
            return Ok(folder);
        }
    }
    Err(Error::failed("the six hook programs are not beside `handoff`", REINSTALL))
}
