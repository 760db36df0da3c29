//! Telling the user that their prompts are kept, and how to refuse.

use super::StateDir;
use crate::config::{Config, USER_FILE};
use crate::environment::Environment;
use crate::model::Result;

pub fn notice(env: &Environment) -> String {
    let file = match &env.config_dir {
        Some(folder) => folder.join(USER_FILE).display().to_string(),
        None => crate::config::PROJECT_FILE.into(),
    };
    format!(
        "Your prompts and the agent's replies and plans are kept on this machine, with likely secrets masked, \
         and may be shown to your next session in any agent. To turn this off, put `keep_prompts = false` in {file}."
    )
}

/// True the first time on this machine.
pub fn tell_once(env: &Environment) -> Result<bool> {
    StateDir { folder: env.state_folder()? }.claim("told-of-prompts")
}

impl Environment {
    /// What to tell a user whose hooks are being wired, unless their settings refuse it already.
    pub fn notice_of_kept_prompts(&self) -> Option<String> {
        Config::of_the_user(self.config_dir.as_deref()).keep_prompts.then(|| notice(self))
    }

    /// Records that the user has seen that notice. Hooks that a project wires show it otherwise.
    pub fn mark_notice_as_seen(&self) -> Result<()> {
        tell_once(self).map(drop)
    }
}
