//! What one keep holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::git::Blob;
use crate::model::text::sha256;
use crate::model::{Header, ObjectId, RepoPath, Time, words};

/// The most that one keep holds, and so the most that an export may bring.
pub(super) const MAX_FILES: usize = 1000;

words! {
    pub enum Occasion {
        Start = "start",
        Prompt = "prompt",
        BeforeCommand = "command",
        /// After a tool call. Its copies get a list only if they are lost.
        AfterCall = "call",
        Stop = "stop",
        Save = "save",
        /// What a restore was about to change.
        Restore = "restore",
        /// What a restore left.
        Restored = "restored",
        Import = "import",
    }
}

/// The SHA-256 of some bytes, which is also the name of the file that holds them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(sha256(bytes))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_valid { Ok(Self(text)) } else { Err("not a SHA-256") }
    }
}

pub type Blobs = BTreeMap<Digest, Vec<u8>>;

/// What is at a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Absent,
    File {
        bytes: Digest,
        permissions: u32,
    },
    /// Its bytes are the path that it points to.
    Link {
        bytes: Digest,
    },
}

impl Kind {
    pub fn digest(&self) -> Option<&Digest> {
        match self {
            Self::Absent => None,
            Self::File { bytes, .. } | Self::Link { bytes } => Some(bytes),
        }
    }

    /// The mode that git would give it.
    pub fn git_mode(&self) -> Option<u32> {
        match self {
            Self::Absent => None,
            Self::File { permissions, .. } if permissions & 0o100 != 0 => Some(0o100_755),
            Self::File { .. } => Some(0o100_644),
            Self::Link { .. } => Some(crate::git::SYMLINK),
        }
    }

    /// Whether git would see no difference between the two.
    pub fn is_like(&self, other: &Self) -> bool {
        self.digest() == other.digest() && self.git_mode() == other.git_mode()
    }
}

/// The version that a kept file is a change to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Base {
    Committed {
        mode: u32,
        id: ObjectId,
    },
    /// Absent for a new file. In the keep that undoes a restore, it is what the restore wrote.
    Kept(Kind),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptFile {
    pub kind: Kind,
    pub base: Base,
    /// The file's size and times. While they stand, it is not read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// An earlier part of the work that was in git's index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staged: Option<ObjectId>,
}

impl Base {
    pub fn of(committed: Option<&Blob>) -> Self {
        committed.map_or(Self::Kept(Kind::Absent), |blob| Self::Committed {
            mode: blob.mode,
            id: blob.id.clone(),
        })
    }
}

impl KeptFile {
    pub fn new(kind: Kind, base: Base) -> Self {
        Self { kind, base, stamp: None, staged: None }
    }

    pub fn digests(&self) -> impl Iterator<Item = &Digest> {
        let base = match &self.base {
            Base::Kept(kind) => kind.digest(),
            Base::Committed { .. } => None,
        };
        self.kind.digest().into_iter().chain(base)
    }
}

/// What ties a keep to its note.
#[derive(Clone, Debug)]
pub struct NoteMark {
    pub saved_at: Time,
    /// Tells apart two notes of the same time.
    pub name: Option<String>,
}

impl NoteMark {
    pub fn of(header: &Header) -> Self {
        Self {
            saved_at: header.created_at,
            name: Some(format!("{} {}", header.track, header.round)),
        }
    }
}

/// A work tree's uncommitted files at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keep {
    pub at: Time,
    pub occasion: Occasion,
    pub branch: Option<String>,
    pub head: Option<ObjectId>,
    pub files: BTreeMap<RepoPath, KeptFile>,
    /// What it does not hold, and why, in words.
    pub left_out: Vec<String>,
    /// In an imported keep, the time of the note that its own note replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<Time>,
    /// The name in its note's mark. An earlier release wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// False if it is from an earlier release, which did not tell the ledger of it.
    #[serde(default)]
    pub is_watched: bool,
}

impl Keep {
    pub fn new(
        occasion: Occasion,
        at: Time,
        branch: Option<String>,
        head: Option<ObjectId>,
    ) -> Self {
        let (files, left_out) = Default::default();
        Self {
            at,
            occasion,
            branch,
            head,
            files,
            left_out,
            follows: None,
            note: None,
            is_watched: true,
        }
    }

    /// Whether it has this tree's uncommitted files as they once were.
    pub fn is_of_the_tree(&self) -> bool {
        !matches!(self.occasion, Occasion::Restore | Occasion::Import)
    }

    pub fn digests(&self) -> impl Iterator<Item = &Digest> {
        self.files.values().flat_map(KeptFile::digests)
    }

    /// Whether one of the path's folders is a file or a link in this keep.
    pub fn has_a_file_above(&self, path: &RepoPath) -> bool {
        self.files
            .iter()
            .any(|(other, file)| file.kind != Kind::Absent && path.is_under(other.as_str()))
    }

    pub fn has_the_same_work_as(&self, other: &Self) -> bool {
        let mut pairs = self.files.values().zip(other.files.values());
        self.files.keys().eq(other.files.keys())
            && pairs.all(|(a, b)| a.kind == b.kind && a.base == b.base)
    }
}
