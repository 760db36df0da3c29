//! What the sessions of one worktree share, and the commands that are run there.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::stamps::Baseline;
use super::state_dir::StateDir;
use crate::context::Context;
use crate::disk;
use crate::model::{ObjectId, Result, SessionId, Time, Track};

/// How long each list may get. Hooks look only at recent commits and notes, so older ones need no entry.
const REMEMBERED: usize = 100;
/// Where a command writes that a sandbox keeps out of the home folder.
pub(super) const IN_THE_DRAFTS: &str = "worktree.json";

/// Each list has its latest first.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WorktreeState {
    /// Where it was when a session last began in it.
    pub root: String,
    pub last_save: Option<Baseline>,
    /// When a note last took in each session's work.
    pub saves: Vec<(SessionId, Time)>,
    pub holds: Vec<Hold>,
    pub shown: Vec<Shown>,
    /// Whose commit is whose, since all of its sessions and its user write to the one reflog.
    pub claims: Vec<(ObjectId, SessionId)>,
    /// How many times in a row `git status` has been slow.
    pub slow_statuses: u8,
    /// The size of the context that each host last reported.
    pub windows: BTreeMap<String, u64>,
    /// The sessions that `handoff go` has asked a host for, and that have not begun. The earliest is first.
    pub launches: Vec<PendingLaunch>,
    pub last_issue: Option<String>,
    pub last_copy: Option<LastCopy>,
    /// When each note that was imported had been saved.
    pub imported: Vec<Time>,
    /// The lowest number of a note that `forget` has shifted.
    pub renumbered: Option<usize>,
}

/// What the next session of a host is to be briefed on. Some hosts pass no variable of ours to their hooks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PendingLaunch {
    pub host: String,
    pub at: Time,
    pub task: Option<SessionId>,
    pub track: Option<Track>,
}

/// A track that a session has saved on, or has run `resume` on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hold {
    /// `None` for whoever has no session id, as someone at a terminal has not.
    pub session: Option<SessionId>,
    pub track: Track,
    pub since: Time,
    pub by_saving: bool,
}

/// A note that a session has been shown, so that it amends the note that it has read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub session: Option<SessionId>,
    pub track: Track,
    /// Changes with the round, and with any edit to its next actions.
    pub version: String,
    pub at: Time,
}

/// The last note saved in a worktree, and its safety copy.
#[derive(Debug, Serialize, Deserialize)]
pub struct LastCopy {
    pub title: String,
    pub created_at: Time,
    pub branch: Option<String>,
    pub path: PathBuf,
}

pub(super) fn file_of(worktree: &str) -> String {
    format!("worktree-{worktree}.json")
}

/// The names of the files in which a project's worktrees have their state.
pub(super) fn files_in(project: &StateDir) -> Result<Vec<String>> {
    let mut names = disk::names(&project.folder)?;
    names.retain(|name| name.starts_with("worktree-") && name.ends_with(".json"));
    Ok(names)
}

impl WorktreeState {
    /// Where each of a project's worktrees last was.
    pub fn roots_in(project: &StateDir) -> Result<Vec<PathBuf>> {
        let states = files_in(project)?.into_iter().filter_map(|name| project.get::<Self>(&name));
        Ok(states.filter(|it| !it.root.is_empty()).map(|it| it.root.into()).collect())
    }

    pub fn load(context: &Context) -> Self {
        let project = StateDir::of_the_project(context).ok();
        let mut state: Self =
            project.and_then(|it| it.get(&file_of(&context.worktree_key()))).unwrap_or_default();
        let sandboxed = context.drafts_folder().join(IN_THE_DRAFTS);
        if sandboxed.exists()
            && let Ok(Some(json)) = context.read(&sandboxed)
            && let Ok(sandboxed) = serde_json::from_str(&json)
        {
            state.take_in(sandboxed);
        }
        state
    }

    /// Adds what another file has of the things that `update_past_a_sandbox` is for.
    pub(super) fn take_in(&mut self, other: Self) {
        self.last_save =
            self.last_save.take().into_iter().chain(other.last_save).max_by_key(|it| it.taken_at);
        self.saves.extend(other.saves);
        self.saves.sort_by_key(|(_, at)| Reverse(*at));
        self.holds.extend(other.holds);
        self.holds.sort_by_key(|hold| Reverse(hold.since));
        self.shown.extend(other.shown);
        self.shown.sort_by_key(|shown| Reverse(shown.at));
    }

    pub fn update<R>(context: &Context, change: impl FnOnce(&mut Self) -> R) -> Result<R> {
        Self::update_in(&StateDir::to_write_in(context)?, &file_of(&context.worktree_key()), change)
    }

    /// For saves, holds and what was shown. A sandbox that forbids the home folder still allows the drafts folder.
    pub fn update_past_a_sandbox(context: &Context, change: impl Fn(&mut Self)) -> Result<()> {
        Self::update(context, &change).or_else(|_| {
            Self::update_in(
                &StateDir { folder: context.create_drafts_folder()? },
                IN_THE_DRAFTS,
                change,
            )
        })
    }

    pub(super) fn update_in<R>(
        dir: &StateDir,
        name: &str,
        change: impl FnOnce(&mut Self) -> R,
    ) -> Result<R> {
        dir.update(name, |state: &mut Self| {
            let result = change(state);
            state.saves.truncate(REMEMBERED);
            state.holds.truncate(REMEMBERED);
            state.shown.truncate(REMEMBERED);
            state.claims.truncate(REMEMBERED);
            state.imported.truncate(REMEMBERED);
            result
        })
    }

    /// A host that has not begun its session by this time was closed before it could.
    pub fn take_launch(context: &Context) -> Result<Option<PendingLaunch>> {
        if Self::load(context).launches.is_empty() {
            return Ok(None);
        }
        Self::update(context, |state| {
            state.launches.retain(|it| context.now() - it.at < TimeDelta::minutes(5));
            state.launches.extract_if(.., |it| it.host == context.env.host.as_str()).next()
        })
    }

    pub fn saved_at(&self, session: &SessionId) -> Option<Time> {
        self.saves.iter().find(|(saved, _)| saved == session).map(|(_, at)| *at)
    }

    pub fn maker_of(&self, commit: &ObjectId) -> Option<&SessionId> {
        self.claims.iter().find(|(id, _)| id == commit).map(|(_, session)| session)
    }
}

impl Hold {
    /// The running session's, the latest first.
    pub fn all(context: &Context) -> Vec<Self> {
        let mut holds = WorktreeState::load(context).holds;
        holds.retain(|hold| hold.session == context.env.session);
        holds
    }

    /// When the running session last saved.
    pub fn last_save(context: &Context) -> Option<Time> {
        Self::all(context).into_iter().find(|hold| hold.by_saving).map(|hold| hold.since)
    }

    pub fn take(context: &Context, track: &Track, by_saving: bool) -> Result<()> {
        let hold = Self {
            session: context.env.session.clone(),
            track: track.clone(),
            since: context.now(),
            by_saving,
        };
        WorktreeState::update_past_a_sandbox(context, |state| state.holds.insert(0, hold.clone()))
    }
}
