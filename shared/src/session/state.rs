//! What is in a session's `state.json` and `snapshots.json`. docs/privacy.md says what they may hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::context_usage::ContextUsage;
use super::position::Position;
use super::stamps::Baseline;
use crate::git::reflog::Cursor;
use crate::model::{Check, Host, ObjectId, Record, RepoPath, SessionId, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// When it first began, however often it has been resumed since.
    pub started: Option<Time>,
    pub conversation: Conversation,
    pub context: ContextUsage,
    /// The roots of the other repositories that it has worked in, the latest first.
    pub elsewhere: Vec<PathBuf>,
    /// For each signal, which copy of its hook last gave it, and when.
    pub signals: BTreeMap<String, (String, Time)>,
    /// By the host's name for the line.
    pub awaited: BTreeMap<String, Awaited>,
    /// By the key of each worktree that it or its subagents have been in.
    pub worktrees: BTreeMap<String, Bookmarks>,
}

/// Where a session's conversation stands, without its words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// When something was last said. The next five are as they were then.
    pub at: Option<Time>,
    #[serde(deserialize_with = "crate::model::stored_host::deserialize")]
    pub host: Host,
    pub worktree: String,
    pub root: String,
    pub branch: Option<String>,
    pub is_unattended: bool,
    pub transcript: Option<PathBuf>,
    /// Whether that file was there, so that its being gone means that the host has deleted the session.
    pub had_its_transcript: bool,
    /// The folder that the host was started in, which some need in order to find the session again.
    pub began_in: Option<PathBuf>,
    /// It is from another machine, so no host here has it.
    pub is_imported: bool,
    pub dismissed_at: Option<Time>,
    pub turn: TurnState,
    pub has_words: bool,
    pub has_been_prompted: bool,
    pub has_ended: bool,
    /// The first session of the task that this one has taken up.
    pub continues: Option<SessionId>,
    /// The task that "go on" would mean, being the one that it was briefed on.
    pub briefed_on: Option<SessionId>,
    /// Whether it was asked to take up earlier work, even if that was only a note.
    pub goes_on: bool,
    pub is_a_fork: bool,
    /// It knows what the other sessions of its task have said up to this time.
    pub heard_until: Option<Time>,
    /// The fingerprints of the prompts that its timers will send.
    pub timers: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TurnState {
    #[default]
    Ended,
    /// A turn has begun on the user's words, and no hook has seen it end.
    Open,
    /// The same for a timer, a notification or a bare command, which leaves nobody without an answer.
    OpenUnasked,
    /// A plan has been put forward, and the user has not answered.
    AtAPlan,
    Interrupted,
    AtALimit,
    Failed,
}

impl TurnState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::OpenUnasked)
    }
}

/// How far a session's hooks have got in one worktree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmarks {
    /// The hooks that follow the reflog each have a cursor of their own.
    pub detector: Option<Cursor>,
    pub subagents: Option<Cursor>,
    pub recorder: Option<Cursor>,
    /// The commits that it has seen appear without making them.
    pub disowned: Vec<ObjectId>,
    pub tally: Tally,
    pub position: Option<Position>,
    /// Where someone else had taken HEAD when a command of its own began, if it has yet to be told.
    pub reached_by_others: Option<Position>,
    /// When the last call ended that could have changed files without saying which.
    pub last_command: Option<Time>,
    /// Whether such a call has run since the last look at the end of a turn.
    pub owes_a_look: bool,
}

/// A worktree's files as a session has seen them.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshots {
    pub start: Option<Baseline>,
    /// At its last prompt, or after its last command.
    pub last_look: Option<Baseline>,
    pub own_files: OwnFilesSnapshot,
}

/// A session's own files as it left them, which is what its conversation still believes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct OwnFilesSnapshot {
    pub taken_at: Time,
    /// The latest first.
    pub files: Vec<RepoPath>,
    /// Their content at the end of the last turn in which it worked. `None` if that turn had no end.
    pub record: Option<Record>,
    /// The checks that had passed on the files as it left them.
    pub passed: Vec<Check>,
    pub told: Told,
}

/// What it has been told since it last worked.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Told {
    pub has_landed: bool,
    pub stashed: BTreeSet<RepoPath>,
    /// Files that commits have changed. For these, going back to how it left them is news too.
    pub changed: BTreeSet<RepoPath>,
}

/// A session's commits that are not noise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub any_so_far: bool,
    /// The save from which the rest is counted.
    pub since: Option<Time>,
    pub commits: usize,
    pub files: BTreeSet<RepoPath>,
}

/// The checks of a line that outlasted its tool call, as they will read for either exit status.
#[derive(Debug, Serialize, Deserialize)]
pub struct Awaited {
    pub on_success: Vec<Check>,
    pub on_failure: Vec<Check>,
}
