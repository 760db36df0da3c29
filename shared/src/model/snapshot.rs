//! The state of the repository when a note was saved. docs/formats.md says where it is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::check::TreeState;
use super::{Check, Edit, ObjectId, RepoPath, words};

/// Either part may be missing: other tools write only `common`, and three stores only `record`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub common: Option<CommonKeys>,
    pub record: Option<Record>,
}

/// The keys that other tools write and compare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommonKeys {
    #[serde(default)]
    pub project_identity: String,
    #[serde(default)]
    pub root_name: String,
    #[serde(default)]
    pub relevant_files: BTreeMap<RepoPath, FileRecord>,
    /// Present when `kind` is `git`.
    #[serde(skip)]
    pub git: Option<GitKeys>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitKeys {
    pub remote: Option<String>,
    pub branch: Option<String>,
    #[serde(with = "unborn_head")]
    pub head: Option<ObjectId>,
    pub status: Vec<StatusLine>,
    pub dirty_patch_sha256: Option<String>,
    pub sensitive_paths: Vec<String>,
}

/// Before the first commit, other tools write the word `HEAD` in place of an id.
mod unborn_head {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::ObjectId;

    pub fn serialize<S: Serializer>(head: &Option<ObjectId>, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(head.as_ref().map_or("HEAD", ObjectId::as_str))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ObjectId>, D::Error> {
        let head = Option::<String>::deserialize(from)?.filter(|head| head != "HEAD");
        head.map(ObjectId::try_from).transpose().map_err(|e| Error::custom(format!("head: {e}")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusLine {
    pub status: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub original_path: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileRecord {
    pub exists: bool,
    pub tracked: bool,
    pub sha256: Option<String>,
    pub sensitive: bool,
}

impl Snapshot {
    /// The `repository_snapshot` of the files store.
    pub fn to_json(&self) -> Value {
        let git = self.common.as_ref().and_then(|common| common.git.as_ref());
        let mut keys = serde_json::Map::new();
        for part in [serde_json::json!(self.common), serde_json::json!(git)] {
            if let Value::Object(part) = part {
                keys.extend(part);
            }
        }
        keys.insert("snapshot_version".into(), 1.into());
        keys.insert("kind".into(), if git.is_some() { "git" } else { "non_git" }.into());
        if let Some(record) = &self.record {
            keys.insert("handoff".into(), serde_json::json!(record));
        }
        let mut json = Value::Object(keys);
        json.sort_all_objects();
        json
    }

    pub fn from_json(json: &Value) -> Result<Self, String> {
        if json["snapshot_version"] != 1 {
            return Err(format!(
                "snapshot_version is {}; 1 is supported",
                json["snapshot_version"]
            ));
        }
        let mut common = CommonKeys::deserialize(json).map_err(|e| e.to_string())?;
        common.git = match json["kind"].as_str() {
            Some("git") => Some(GitKeys::deserialize(json).map_err(|e| e.to_string())?),
            Some("non_git") => None,
            _ => return Err("kind must be git or non_git".into()),
        };
        Ok(Self { common: Some(common), record: Record::from_json(&json["handoff"])? })
    }

    fn git_keys(&self) -> Option<&GitKeys> {
        self.common.as_ref()?.git.as_ref()
    }

    /// False for a note that was written by hand.
    pub fn is_taken(&self) -> bool {
        self.record.is_some() || self.common.is_some()
    }

    pub fn is_of_git(&self) -> bool {
        self.record.is_some() || self.git_keys().is_some()
    }

    pub fn remote(&self) -> Option<&str> {
        match &self.record {
            Some(record) => record.remote.as_deref(),
            None => self.git_keys()?.remote.as_deref(),
        }
    }

    /// The recorded HEAD and merge base.
    pub fn commits(&self) -> Vec<&ObjectId> {
        match &self.record {
            Some(record) => record.head.iter().chain(&record.base).collect(),
            None => self.git_keys().and_then(|git| git.head.as_ref()).into_iter().collect(),
        }
    }
}

words! {
    pub enum Operation {
        Merge = "merge",
        Rebase = "rebase",
        CherryPick = "cherry-pick",
        Revert = "revert",
    }
}

/// Our own keys, which say enough to tell what became of the work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub v: u32,
    pub remote: Option<String>,
    pub branch: Option<String>,
    pub head: Option<ObjectId>,
    /// Where the branch's own commits begin.
    pub base: Option<ObjectId>,
    pub default_branch: Option<String>,
    /// While the default branch stays at these commits, nothing can have landed.
    pub default_tips: Vec<ObjectId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
    pub paths: BTreeMap<RepoPath, PathRecord>,
    /// The name that git has for a linked worktree with a detached HEAD, which has no branch to go by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
    /// What its track has edited or committed. `paths` also has what others did beside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub touched: Vec<RepoPath>,
    /// The folders with too many untracked files to record, and how many each had.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bulk: BTreeMap<String, usize>,
    /// What stands for the uncommitted work that `paths` does not show.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unread: BTreeMap<RepoPath, Unread>,
    /// Relevant folders, whose files are too many to list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<RepoPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rest: Option<UnlistedPaths>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
}

impl Record {
    pub const VERSION: u32 = 1;

    /// A record from a later release is left out, so that the note still reads.
    pub fn from_json(json: &Value) -> Result<Option<Self>, String> {
        let known = json["v"] == Self::VERSION;
        known.then(|| Self::deserialize(json).map_err(|e| e.to_string())).transpose()
    }

    /// Lists only the `kept` most telling paths, and counts the others as unlisted.
    pub fn thin(&mut self, kept: usize) {
        let mut paths: Vec<_> = std::mem::take(&mut self.paths).into_iter().collect();
        paths.sort_by_key(|(_, path)| (!path.dirty, !path.relevant));
        for (_, path) in paths.drain(kept.min(paths.len())..) {
            let rest = self.rest.get_or_insert_default();
            rest.relevant += usize::from(path.relevant);
            rest.committed += usize::from(path.is_work());
            // The digest does not cover this path, so from now on it cannot match.
            if path.dirty {
                (rest.dirty, rest.digest) = (rest.dirty + 1, String::new());
            }
        }
        self.paths.extend(paths);
    }

    /// The same record, of the note's own work alone.
    pub fn without(&self, others: &BTreeSet<RepoPath>) -> Self {
        let mut own = self.clone();
        own.paths.retain(|path, saved| !saved.beside && !others.contains(path));
        own.unread.retain(|path, _| {
            !others.contains(path) && !self.paths.get(path).is_some_and(|it| it.beside)
        });
        own
    }

    pub fn on_side_branch(&self) -> bool {
        self.default_branch.is_some() && self.branch != self.default_branch
    }
}

/// The paths that did not fit in `Record::paths`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UnlistedPaths {
    pub relevant: usize,
    pub committed: usize,
    pub dirty: usize,
    /// Of the dirty ones.
    pub digest: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PathRecord {
    pub content: Content,
    /// The content at the merge base, then at the branch's later commits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Content>,
    /// A hash of the lines removed and added since the merge base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
    /// How far those lines move the sum of the hashes of all the file's lines.
    /// It is kept only for an uncommitted version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift: Option<String>,
    /// A sample of the lines that are not committed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<Edit>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relevant: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dirty: bool,
    /// Whether the uncommitted change is known not to be this note's work.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub beside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unread {
    /// When a private or huge file was last written, in milliseconds.
    Written(i64),
    /// The blob that was staged, where the file itself had no change.
    Staged(ObjectId),
    Submodule(TreeState),
}

impl PathRecord {
    /// Whether the branch or the work tree changed the path, as opposed to only naming it.
    pub fn is_work(&self) -> bool {
        self.dirty || self.earlier.first().is_some_and(|base| *base != self.content)
    }
}

/// What `git add` would store for a path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Content {
    #[default]
    Absent,
    Blob {
        mode: u32,
        id: String,
    },
    /// A sensitive or huge file, which is not read.
    Size(u64),
}

impl Content {
    pub fn blob(mode: u32, id: &ObjectId) -> Self {
        Self::Blob { mode, id: id.abbreviated(12).into() }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("absent"),
            Self::Blob { mode, id } => write!(f, "{mode:o}:{id}"),
            Self::Size(bytes) => write!(f, "size:{bytes}"),
        }
    }
}

impl From<Content> for String {
    fn from(content: Content) -> Self {
        content.to_string()
    }
}

impl TryFrom<String> for Content {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let content = match text.split_once(':') {
            None => (text == "absent").then_some(Self::Absent),
            Some(("size", bytes)) => bytes.parse().ok().map(Self::Size),
            Some((mode, id)) => u32::from_str_radix(mode, 8)
                .ok()
                .zip(id.parse().ok())
                .map(|(mode, id)| Self::blob(mode, &id)),
        };
        content.ok_or_else(|| format!("`{text}` is not a file's content"))
    }
}
