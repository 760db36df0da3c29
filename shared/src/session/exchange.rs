//! The exchange: what the user asked in a session and how each turn ended, as one JSON object a line.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{StateDir, as_lines, state};
use crate::context::Context;
use crate::disk;
use crate::model::text::count;
use crate::model::{Error, Host, Result, SessionId, Time};

pub(super) const FILE: &str = "exchange.jsonl";
const VERSION: u32 = 1;
/// A file that grows past this is cut down to its first requests and its latest half.
const MAX_BYTES: u64 = 128 << 10;
const FIRST_REQUESTS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Said {
    Request(String),
    /// The user's answer to a question tool.
    Answer {
        question: String,
        answer: String,
    },
    /// The agent finished a turn. Some hosts do not say with which words.
    Reply(Option<String>),
    /// A plan, as it was put forward.
    Plan(String),
    /// The user approved that plan in the host's own dialog.
    Approval,
    /// The user refused a call or a plan, and said why.
    Refusal {
        what: String,
        reason: String,
    },
    /// A prompt in a host's tags, which is not taken for the user's, was left out.
    Tagged,
    /// This many requests and answers stood here, before the file was cut down.
    Dropped(usize),
}

impl Said {
    pub fn request(&self) -> Option<&str> {
        if let Self::Request(text) = self { Some(text) } else { None }
    }

    pub fn reply(&self) -> Option<&str> {
        if let Self::Reply(text) = self { text.as_deref() } else { None }
    }

    /// How many requests and answers it stands for.
    pub fn times_the_user_spoke(&self) -> usize {
        match self {
            Self::Request(_) | Self::Answer { .. } | Self::Approval | Self::Refusal { .. } => 1,
            Self::Reply(_) | Self::Plan(_) | Self::Tagged => 0,
            Self::Dropped(number) => *number,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    v: u32,
    pub at: Time,
    #[serde(deserialize_with = "crate::model::stored_host::deserialize")]
    pub host: Host,
    pub branch: Option<String>,
    pub attended: bool,
    pub said: Said,
}

impl Entry {
    pub fn new(at: Time, host: Host, said: Said) -> Self {
        Self { v: VERSION, at, host, branch: None, attended: true, said }
    }
}

/// Where one session's exchange is.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub state_dir: StateDir,
}

impl Exchange {
    /// A session has one, where it was first spoken to. It may since have gone from there into a
    /// linked worktree, or from a folder of repositories into one of them.
    pub fn locate(context: &Context, session: &SessionId) -> Result<Self> {
        let here = Self { state_dir: StateDir::of_session(context, session)? };
        let Some(repo) = context.repo.as_ref().filter(|_| !here.exists()) else {
            return Ok(here);
        };
        let mut roots = Vec::from_iter(context.root.parent().map(PathBuf::from));
        if repo.is_linked_worktree() {
            roots.extend(repo.common_dir().parent().map(PathBuf::from));
        }
        for root in roots {
            let folder = context.env.sessions_folder(&root)?.join(session.as_str());
            let elsewhere = Self { state_dir: StateDir { folder } };
            if elsewhere.exists() {
                return Ok(elsewhere);
            }
        }
        Ok(here)
    }

    fn path(&self) -> PathBuf {
        self.state_dir.folder.join(FILE)
    }

    pub fn exists(&self) -> bool {
        self.path().exists()
    }

    /// With nothing to add, it only begins the exchange.
    pub fn append(&self, context: &Context, said: Vec<Said>) -> Result<()> {
        let branch = context.branch_hint();
        let mut entries = Vec::new();
        for said in said {
            let entry = Entry::new(context.now(), context.env.host, said);
            entries.push(Entry { branch: branch.clone(), attended: context.env.attended, ..entry });
        }
        // Without the lock, a prompt that came while the file was being cut down would be lost.
        let _lock = self.state_dir.lock()?;
        if self.state_dir.add_lines(FILE, &entries)? > MAX_BYTES {
            let kept = as_lines(&first_and_latest(self.stored()));
            self.state_dir.set_bytes(FILE, &kept.map_err(Error::io("write", &self.path()))?)?;
        }
        Ok(())
    }

    /// Oldest first, less whatever the settings now refuse to keep.
    pub fn read(&self, context: &Context) -> Vec<Entry> {
        let mut entries = self.stored();
        for entry in &mut entries {
            if let Said::Reply(text) = &mut entry.said
                && !context.config.keeps_replies()
            {
                *text = None;
            }
        }
        if !context.config.keep_prompts {
            entries.retain(|entry| entry.said.reply().is_some());
        }
        // A hook that is wired twice records everything twice.
        entries.dedup_by(|later, earlier| {
            later.said == earlier.said && (later.at - earlier.at).num_seconds() < 2
        });
        entries
    }

    /// What is damaged is logged and passed over. What a later release wrote is only passed over.
    fn stored(&self) -> Vec<Entry> {
        let text = match disk::read_end(&self.path(), 2 * MAX_BYTES) {
            Ok((_, text)) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Vec::new(),
            Err(error) => {
                self.log_once(&format!("all ({error})"));
                return Vec::new();
            }
        };
        let mut entries = Vec::new();
        let mut damaged = 0;
        for line in text.lines().filter(|line| !line.is_empty()) {
            match serde_json::from_str(line) {
                Ok(entry @ Entry { v: VERSION, .. }) => entries.push(entry),
                _ if line.parse::<serde_json::Value>().is_ok_and(|it| it["v"].is_u64()) => {}
                _ => damaged += 1,
            }
        }
        if damaged > 0 {
            self.log_once(&count(damaged, "damaged line"));
        }
        entries
    }

    /// Every start for a week would otherwise log it again.
    fn log_once(&self, what: &str) {
        if self.state_dir.claim(&state::once_for("logged", what)) != Ok(false) {
            log::warn!("passed over {what} of {}", self.path().display());
        }
    }

    pub(super) fn delete(&self) -> Result<()> {
        fs::remove_file(self.path()).map_err(Error::io("delete", &self.path()))
    }
}

/// The first part is at most a quarter of the limit, or one request, and the latest part half of it.
fn first_and_latest(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut first = 0;
    let (mut requests, mut bytes) = (0, 0);
    for entry in &entries {
        bytes += size(entry);
        if requests >= FIRST_REQUESTS || (requests > 0 && bytes > MAX_BYTES / 4) {
            break;
        }
        requests += entry.said.times_the_user_spoke();
        first += 1;
    }
    let mut latest = entries.len();
    let mut bytes = 0;
    while latest > first && bytes + size(&entries[latest - 1]) <= MAX_BYTES / 2 {
        latest -= 1;
        bytes += size(&entries[latest]);
    }
    if let Some(last) = entries[first..latest].last() {
        let number = entries[first..latest].iter().map(|it| it.said.times_the_user_spoke()).sum();
        let gap = Entry { said: Said::Dropped(number), ..last.clone() };
        entries.splice(first..latest, [gap]);
    }
    entries
}

fn size(entry: &Entry) -> u64 {
    serde_json::to_vec(entry).map_or(MAX_BYTES, |line| line.len() as u64)
}
