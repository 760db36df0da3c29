use super::words;

words! {
    /// The agent client that wrote a note, will read it, or is running a hook.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Host {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        #[default]
        Generic = "generic",
    }
}

impl Host {
    pub(crate) fn deserialize_stored<'de, D: serde::Deserializer<'de>>(
        from: D,
    ) -> Result<Self, D::Error> {
        Ok(Self::from_stored(&<String as serde::Deserialize>::deserialize(from)?))
    }

    /// A later release may have stored a host that this one does not know.
    pub(crate) fn from_stored(name: &str) -> Self {
        name.parse().unwrap_or(Self::Generic)
    }
    pub fn product_name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Generic => "any agent",
        }
    }

    /// Whether its shell tool has no way to say which session is saving.
    pub(crate) fn hides_its_session_id(self) -> bool {
        self == Self::Gemini
    }

    /// What the user types to invoke the skill.
    pub fn skill(self) -> &'static str {
        match self {
            Self::Codex => "$handoff",
            Self::Claude | Self::Gemini | Self::Generic => "/handoff",
        }
    }

    /// The command that reopens a session, less the session's id.
    pub(crate) fn reopen(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("claude --resume"),
            Self::Codex => Some("codex resume"),
            Self::Gemini => Some("gemini --resume"),
            Self::Generic => None,
        }
    }
}
