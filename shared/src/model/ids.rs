//! Names that are checked once, where they are made, and are safe wherever they go afterwards.

use std::fmt;
use std::path::{Component, Path};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::StoreKind;
use super::text::{fingerprint, slug};

macro_rules! checked_string {
    ($(#[$meta:meta])* $vis:vis $name:ident, $what:literal, $valid:expr) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        $vis struct $name(String);

        impl $name {
            /// The text, which has been checked.
            $vis fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                let valid: fn(&str) -> bool = $valid;
                if valid(&text) { Ok(Self(text)) } else { Err(format!("`{text}` is not {}", $what)) }
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                text.to_owned().try_into()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

checked_string!(
    /// The name of one task's series of notes.
    pub Track,
    "a kebab-case name of at most 80 characters, such as `fix-lexer`",
    |text| !text.is_empty() && slug(text, Track::MAX_CHARS) == text
);

impl Track {
    const MAX_CHARS: usize = 80;

    /// The track that free text, such as a branch's name, stands for.
    pub fn from_words(text: &str) -> Self {
        let name = slug(text, Self::MAX_CHARS);
        if name.is_empty() { Self::default() } else { Self(name) }
    }
}

impl Default for Track {
    fn default() -> Self {
        Self("default".into())
    }
}

checked_string!(
    /// A git object id. Being hexadecimal, it can never be taken for an option.
    pub ObjectId,
    "a git object id",
    |text| (4..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit())
);

impl ObjectId {
    /// Reads an id as git prints it, where all zeros means "no object".
    pub fn from_git(text: &str) -> Option<Self> {
        text.trim().parse().ok().filter(|id: &Self| id.0.bytes().any(|b| b != b'0'))
    }

    pub fn abbreviated(&self, length: usize) -> &str {
        &self.0[..length.min(self.0.len())]
    }

    pub fn short(&self) -> &str {
        self.abbreviated(8)
    }
}

checked_string!(
    /// A path below the project's root, with forward slashes.
    pub RepoPath,
    "a path inside the project",
    |text| {
        !text.contains('\0')
            && text.split('/').all(|part| !matches!(part, "" | "." | ".." | ".git"))
            && Path::new(text).components().all(|part| matches!(part, Component::Normal(_)))
    }
);

impl RepoPath {
    /// Resolves `.` and `..` in an absolute path and makes it relative to `root`.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let mut plain = std::path::PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(plain.pop()),
                part => plain.push(part),
            }
        }
        let parts: Vec<_> =
            plain.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        parts.join("/").try_into().ok()
    }

    pub fn is_under(&self, folder: &str) -> bool {
        self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Whether it is `named`, or is in the folder of that name.
    pub fn is_at_or_under(&self, named: &Self) -> bool {
        self == named || self.is_under(named.as_str())
    }

    /// Whether this is one of the stores' own files, which never count as work or as change.
    pub fn is_handoff_file(&self) -> bool {
        self.is_under(StoreKind::FILES_FOLDER)
            || self.0.eq_ignore_ascii_case(StoreKind::LOG_FILE)
            || self.0.eq_ignore_ascii_case(StoreKind::NEXT_FILE)
            || self.0.contains(".handoff-tmp-")
    }

    /// Whether an editor makes it while a file is open, and deletes it again.
    pub fn is_a_swap_file(&self) -> bool {
        let name = self.0.rsplit('/').next().unwrap_or(&self.0);
        let endings =
            [".swp", ".swo", ".swn", ".swx", "~", ".kate-swp", "___jb_tmp___", "___jb_old___"];
        endings.iter().any(|ending| name.ends_with(ending))
            || [".#", ".~lock.", "~$"].iter().any(|start| name.starts_with(start))
            || (name.starts_with('#') && name.ends_with('#'))
            || name == "4913"
    }
}

checked_string!(
    /// A host's id for a session, safe as a folder's name and as a word in a command.
    pub SessionId,
    "a session id",
    |text| {
        text.len() <= 80
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_')
    }
);

impl SessionId {
    /// Accepts whatever a host sends; an id that is not safe is replaced by its fingerprint.
    pub fn from_host(id: &str) -> Self {
        id.parse().unwrap_or_else(|_| Self(fingerprint(id.as_bytes())))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    fn a_path_cannot_leave_the_project(
        #[values("../x", "a/../../x", "/etc/passwd", "", "a//b", ".git/config")] path: &str,
    ) {
        assert!(path.parse::<RepoPath>().is_err());
    }

    #[rstest]
    #[case("feat/Fix_Lexer", "feat-fix-lexer")]
    #[case("Новая ветка", "новая-ветка")]
    #[case("İstanbul", "istanbul")]
    #[case("///", "default")]
    fn any_words_make_a_valid_track(#[case] words: &str, #[case] expected: &str) {
        assert_eq!(Ok(Track::from_words(words)), expected.parse());
    }
}
