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
}
