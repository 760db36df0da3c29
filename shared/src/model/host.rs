use super::words;

words! {
    /// The agent client that wrote a note, will read it, or is running a hook.
    #[derive(Default)]
    pub enum Host {
        /// Claude Code.
        Claude = "claude",
        /// Codex CLI.
        Codex = "codex",
        /// Gemini CLI.
        Gemini = "gemini",
        /// Any other client, or someone at a terminal.
        #[default]
        Generic = "generic",
        /// GitHub Copilot CLI.
        Copilot = "copilot",
        /// Qwen Code.
        Qwen = "qwen",
        /// Cursor, running Claude Code's hooks.
        Cursor = "cursor",
        /// VS Code, running Claude Code's hooks or Copilot's.
        VsCode = "vscode",
    }
}

impl Host {
    /// What is stored in a host's usual key. The first release refuses any but its own four.
    pub fn as_first_released(self) -> Self {
        match self {
            Self::Claude | Self::Codex | Self::Gemini => self,
            _ => Self::Generic,
        }
    }

    /// What is stored in a key beside it, where the usual one cannot say.
    pub fn later_name(self) -> Option<String> {
        (self != self.as_first_released()).then(|| self.to_string())
    }

    /// The host that those two keys stand for.
    pub fn or_named(self, later_name: Option<&str>) -> Self {
        later_name.map_or(self, Self::from_stored)
    }

    /// A later release may have stored a host that this one does not know.
    pub fn from_stored(name: &str) -> Self {
        name.parse().unwrap_or(Self::Generic)
    }
}

/// A host in its usual key, for serde.
pub mod stored_host {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Host;

    pub fn serialize<S: Serializer>(host: &Host, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(host.as_first_released().as_str())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Host, D::Error> {
        Ok(Host::from_stored(&String::deserialize(from)?))
    }
}
