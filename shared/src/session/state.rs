//! Every file that the hooks remember things in. A name never changes, since a later release reads
//! what an earlier one wrote. docs/privacy.md says what they may hold.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::position::Unfinished;
use super::{
    Baseline, BriefedWork, Claims, ContextUsage, Hold, LastTurn, OwnFilesSnapshot, Position, Shown,
};
use crate::git::reflog::Cursor;
use crate::model::text::fingerprint;
use crate::model::{Check, Host, ObjectId, RepoPath, SessionId, Time};

/// A file that holds a `T` as JSON.
pub struct File<T> {
    pub(super) name: Cow<'static, str>,
    holds: PhantomData<fn() -> T>,
}

/// What a file holds if only its being there, or its time, matters.
pub enum Mark {}

const fn named<T>(name: &'static str) -> File<T> {
    File { name: Cow::Borrowed(name), holds: PhantomData }
}

pub(super) fn one_of_many<T>(name: String) -> File<T> {
    File { name: Cow::Owned(name), holds: PhantomData }
}

// In a session's folder, beside its journal and its exchange.

/// When the session first began, however often it has been resumed since.
pub const STARTED: &File<Time> = &named(crate::environment::STARTED);
pub const ENDED: &File<Time> = &named("ended.json");
pub const BASELINE: &File<Baseline> = &named("baseline.json");
/// What was uncommitted when it last finished a turn.
pub const AT_THE_STOP: &File<Baseline> = &named("at-stop.json");
pub const POSITION: &File<Position> = &named("position.json");
pub const BEARINGS: &File<OwnFilesSnapshot> = &named("bearings.json");
pub(super) const UNFINISHED: &File<Unfinished> = &named("unfinished-command.json");
pub const INHERITANCE: &File<BriefedWork> = &named("inheritance.json");
pub const CONTEXT: &File<ContextUsage> = &named("context.json");
pub const LAST_TURN: &File<LastTurn> = &named("last-turn.json");
pub const PLAN: &File<PathBuf> = &named("plan.json");
/// The roots of the other repositories that it has worked in, the latest first.
pub const ELSEWHERE: &File<Vec<PathBuf>> = &named("elsewhere.json");
/// The commits that it has seen appear without making them.
pub const DISOWNED: &File<Vec<ObjectId>> = &named("disowned.json");
pub const TALLY: &File<Tally> = &named("tally.json");
/// The hooks that follow the reflog, each from its own cursor.
pub const DETECTOR: &File<Cursor> = &named("detector.json");
pub const DETECTOR_IN_SUBAGENTS: &File<Cursor> = &named("subagents.json");
pub const RECORDER: &File<Cursor> = &named("recorder.json");
/// Holds the host's name. Its time is that of the last command which could have changed a file.
pub const ACTIVE: &File<Mark> = &named("active");
/// Its time is that of the last prompt.
pub const PROMPTED: &File<Mark> = &named("prompted");
/// It has run `handoff resume`.
pub const RESUMED: &File<Mark> = &named("resumed");
pub const COMPACTED: &File<Mark> = &named("compacted");
/// Its user has been told that copies of files cannot be written.
pub const TOLD_OF_NO_COPIES: &File<Mark> = &named("told-of-no-copies");
pub const OFFERED: &File<Mark> = &named("offered");
/// A briefing that the host would discard is owed until the next prompt.
pub const BRIEFING_OWED: &File<Mark> = &named("briefing-owed");
/// The session began in a folder of repositories, all of which allow prompts to be kept.
pub const ABOVE_REPOSITORIES: &File<Mark> = &named("above-repositories");

/// That the session has met one `thing` of a kind, such as a branch.
pub fn once_for(kind: &str, thing: &str) -> File<Mark> {
    one_of_many(format!("{kind}-{}", fingerprint(thing.as_bytes())))
}

pub fn awaited(line: &str) -> File<Awaited> {
    one_of_many(format!("awaited-{}.json", fingerprint(line.as_bytes())))
}

// In a worktree's folder. A command that a sandbox keeps from there writes in the drafts folder.

pub const LAST_SAVE: &File<Baseline> = &named("last-save.json");
/// How many times in a row `git status` has been slow here.
pub const SLOW_STATUSES: &File<u8> = &named("slow-statuses.json");
pub const CLAIMS: &File<Claims> = &named("claims.json");
pub const LAST_ISSUE: &File<Option<String>> = &named("last-issue.json");
pub const LAST_COPY: &File<LastCopy> = &named("last-copy.json");
pub const IMPORTED: &File<Vec<Time>> = &named("imported.json");
pub const RENUMBERED: &File<usize> = &named("renumbered.json");
pub const KEEP_OWED: &File<Owed> = &named(KEEP_OWED_NAME);
pub const KEEP_OWED_NAME: &str = "keep-owed.json";

/// Whoever has no session id, as someone at a terminal has not, shares one list for the worktree.
pub(super) fn held_by(session: Option<&SessionId>) -> File<Vec<Hold>> {
    session.map_or(named("held.json"), |id| one_of_many(format!("held-by-{id}.json")))
}

pub(super) fn shown_to(session: Option<&SessionId>) -> File<Vec<Shown>> {
    session.map_or(named("shown.json"), |id| one_of_many(format!("shown-to-{id}.json")))
}

/// The size of the context that a host last reported.
pub fn window_of(host: Host) -> File<u64> {
    one_of_many(format!("window-{host}.json"))
}

// For the whole machine, and in each git directory.

pub(super) const MACHINE: &File<String> = &named("machine.json");
pub(super) const TOLD_OF_PROMPTS: &File<Mark> = &named("told-of-prompts");
pub(super) const PRUNED: &File<()> = &named("pruned");
pub(super) const ROOT: &File<Root> = &named("root.json");

#[derive(Serialize, Deserialize)]
pub(super) struct Root {
    pub root: PathBuf,
}

/// A session's commits that are not noise.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub any_so_far: bool,
    /// The save from which the rest is counted.
    pub since: Option<Time>,
    pub commits: usize,
    pub files: BTreeSet<RepoPath>,
}

/// The checks of a line that outlasted its tool call, as they will read for either exit status.
#[derive(Serialize, Deserialize)]
pub struct Awaited {
    pub on_success: Vec<Check>,
    pub on_failure: Vec<Check>,
}

/// The last note saved in a worktree, and its safety copy.
#[derive(Serialize, Deserialize)]
pub struct LastCopy {
    pub title: String,
    pub created_at: Time,
    pub branch: Option<String>,
    pub path: PathBuf,
}

/// A note whose save a sandbox stopped from keeping the work. An earlier release wrote no name.
#[derive(Serialize, Deserialize)]
pub struct Owed {
    pub note: Time,
    pub name: Option<String>,
}
