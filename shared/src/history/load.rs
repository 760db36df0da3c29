//! Reads the sessions that can matter here, which are few however many there have been.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use crate::session::Listed;
use chrono::TimeDelta;

use super::past_session::Session;
use super::rules::{History, tasks_of};
use super::{files, look};
use crate::context::Context;
use crate::model::text::{clip, some_of};
use crate::model::{Error, ObjectId, Result, SessionId, Time};
use crate::session::{Index, JournalEvent, JournalRecord, SessionDir, StateDir, WorktreeState};

/// How many are read of a worktree's latest sessions, of its unsettled ones, of a branch's, and of one task's.
const LATEST: usize = 12;
const UNSETTLED: usize = 40;
const OF_THE_BRANCH: usize = 4;
const OF_A_TASK: usize = 40;
/// How far back a draft looks for what was done in its round.
const RECENT: TimeDelta = TimeDelta::days(7);

fn branches(context: &Context) -> Vec<String> {
    let Some((repo, branch)) = context.repo.as_ref().zip(context.branch()) else {
        return Vec::new();
    };
    [repo.former_names(&branch), vec![branch]].concat()
}

impl Session {
    /// Those that `choose` picks from the index. One that cannot be read costs the record, and nothing else.
    pub fn chosen(
        context: &Context,
        choose: impl FnOnce(&[Listed]) -> Vec<&SessionId>,
    ) -> Vec<Self> {
        let project = StateDir::of_the_project(context);
        let (project, Index(listed)) =
            match project.and_then(|it| Index::load(&it).map(|index| (it, index))) {
                Ok(found) => found,
                Err(error) => {
                    context.warn(format!("earlier sessions are not told: {}", error.cause));
                    return Vec::new();
                }
            };
        let (ids, worktree) = (BTreeSet::from_iter(choose(&listed)), context.worktree_key());
        ids.into_iter()
            .filter_map(|id| Self::read(context, SessionDir::new(&project, id, &worktree)))
            .collect()
    }

    /// This worktree's and this branch's latest sessions, those that have left something, and their tasks' others.
    pub fn nearby(context: &Context) -> Vec<Self> {
        let (worktree, branches) = (context.worktree_key(), branches(context));
        Self::chosen(context, |listed| {
            let here = listed.iter().filter(|it| it.worktree == worktree);
            let on_the_branch = listed
                .iter()
                .filter(|it| it.branch.as_ref().is_some_and(|name| branches.contains(name)));
            let own = listed.iter().filter(|it| Some(&it.id) == context.env.session.as_ref());
            let unsettled = here.clone().filter(|it| !it.is_settled).take(UNSETTLED);
            with_their_tasks(
                listed,
                here.take(LATEST)
                    .chain(unsettled)
                    .chain(on_the_branch.take(OF_THE_BRANCH))
                    .chain(own),
            )
        })
    }

    /// Every session of the repository, listed or not.
    pub fn every(context: &Context) -> Result<Vec<Self>> {
        let dirs =
            SessionDir::all_in(&StateDir::of_the_project(context)?, &context.worktree_key())?;
        Ok(dirs.into_iter().filter_map(|dir| Self::read(context, dir)).collect())
    }

    /// The others that have written to their journals here since about that time.
    pub fn others_at_work(context: &Context, own: &SessionDir, since: Time) -> Vec<Self> {
        // A file's time runs behind the clock.
        let (project, since) = (own.project(), SystemTime::from(since - TimeDelta::seconds(2)));
        let has_written =
            |id: &&SessionId| SessionDir::new(&project, id, "").journal_written_at() >= Some(since);
        Self::chosen(context, |listed| {
            let others = listed
                .iter()
                .filter(|it| it.worktree == own.worktree && it.id != own.id && !it.is_settled);
            others.take(UNSETTLED).map(|it| &it.id).filter(has_written).collect()
        })
    }

    /// The session that is running this command. If its host does not say, that is the one of the
    /// host's which was last given a prompt and has not answered it.
    pub fn running(context: &Context) -> Option<SessionId> {
        let env = &context.env;
        if env.session.is_some() || !env.host.hides_its_session_id() {
            return env.session.clone();
        }
        let is_at_work =
            |it: &Self| it.conversation.host == env.host && it.conversation.turn.is_open();
        Self::nearby(context)
            .into_iter()
            .filter(is_at_work)
            .max_by_key(|it| it.last_active)
            .map(|it| it.id)
    }
}

pub fn with_their_tasks<'a>(
    listed: &'a [Listed],
    chosen: impl Iterator<Item = &'a Listed>,
) -> Vec<&'a SessionId> {
    let mut ids = Vec::new();
    for chosen in chosen {
        if !ids.contains(&&chosen.task) {
            ids.extend(
                listed.iter().filter(|it| it.task == chosen.task).take(OF_A_TASK).map(|it| &it.id),
            );
        }
        ids.extend([&chosen.task, &chosen.id]);
    }
    ids
}

impl History {
    /// As the running session is to hear it, and so without that session.
    pub fn load(context: &Context) -> Self {
        Self::for_the_reader(context, Session::nearby(context))
    }

    /// `named` is a session's id or the start of one, whose task becomes the reader's. For that, and for one that
    /// is to be `whole`, what notes have taken in is told too.
    pub fn to_resume(context: &Context, named: Option<&str>, whole: bool) -> Result<Self> {
        let mut history = match named {
            None if !whole => return Ok(Self::load(context)),
            None => Self::for_the_reader(context, Session::every(context)?),
            Some(name) => {
                let sessions = Session::every(context)?;
                let (id, history) = (one_named(&sessions, name)?, Self::new(context, sessions));
                Self { readers_task: history.task_of(&id).map(|task| task.id.clone()), ..history }
            }
        };
        for task in &mut history.tasks {
            task.since = None;
        }
        Ok(history)
    }

    pub fn for_the_reader(context: &Context, mut sessions: Vec<Session>) -> Self {
        let running = Session::running(context);
        sessions.retain(|session| Some(&session.id) != running.as_ref());
        let its_dir = running.and_then(|id| {
            SessionDir::open(context, &id).and_then(|dir| dir.of_its_conversation(context)).ok()
        });
        let readers_task = its_dir.map(|dir| dir.state().conversation.continues.unwrap_or(dir.id));
        Self { readers_task, ..Self::new(context, sessions) }
    }

    pub fn new(context: &Context, mut sessions: Vec<Session>) -> Self {
        let shared = WorktreeState::load(context);
        let owners = context.repo.as_ref().map_or(BTreeMap::new(), |repo| {
            look::add_unseen_writes(repo, &mut sessions);
            files::owners(repo, &sessions)
        });
        Self {
            tasks: tasks_of(sessions, &owners, &shared),
            readers_task: None,
            is_for_a_script: !context.env.attended,
            worktree: context.worktree_key(),
            branches: branches(context),
            holds: shared.holds,
            now: context.now(),
        }
    }

    /// Records what a start has found, so that later ones read less: which files are clean by now, and
    /// which sessions have left nothing.
    pub fn settle(&self, context: &Context) -> Result<()> {
        let mut settled = BTreeSet::new();
        for task in &self.tasks {
            for session in &task.sessions {
                look::mark_clean_files(context, session, false)?;
            }
            let is_the_latest = self.latest().is_some_and(|latest| latest.id == task.id);
            if task.uncommitted.is_empty()
                && !is_the_latest
                && !self.gets_a_line(task)
                && !task.latest().may_be_running(self.now)
            {
                settled.extend(task.sessions.iter().map(|session| &session.id));
            }
        }
        Index::update(&StateDir::of_the_project(context)?, |listed| {
            for it in listed.iter_mut().filter(|it| it.worktree == self.worktree) {
                it.is_settled |= settled.contains(&it.id);
            }
        })
    }
}

fn one_named(sessions: &[Session], name: &str) -> Result<SessionId> {
    let ids = sessions.iter().map(|session| &session.id);
    let mut fitting = Vec::from_iter(ids.filter(|id| id.as_str().starts_with(name)));
    fitting.sort();
    match fitting[..] {
        _ if fitting.iter().any(|id| id.as_str() == name) => Ok(SessionId::from_host(name)),
        [only] => Ok(only.clone()),
        [] => Err(Error::declined(
            format!("no session `{}` is recorded in this project", clip(name, 80)),
            "`handoff resume --full` lists those that are.",
        )),
        _ => Err(Error::declined(
            format!("that is the start of several sessions' ids: {}", some_of(fitting, 4)),
            "Give more of it.",
        )),
    }
}

fn oldest_first<'a>(records: impl Iterator<Item = &'a JournalRecord>) -> Vec<JournalRecord> {
    let mut records = Vec::from_iter(records.cloned());
    records.sort_by_key(|record| record.at);
    records
}

/// The last week's records of this worktree's sessions, oldest first.
pub fn recent_records(context: &Context) -> Vec<JournalRecord> {
    let (sessions, cutoff) = (Session::nearby(context), context.now() - RECENT);
    oldest_first(
        sessions.iter().flat_map(Session::records_here).filter(|record| record.at > cutoff),
    )
}

/// The commits that sessions made on a branch, newest first.
pub fn commits_on(context: &Context, branch: &str) -> Vec<ObjectId> {
    let sessions = Session::chosen(context, |listed| {
        let on_it = listed.iter().filter(|it| it.branch.as_deref() == Some(branch)).take(LATEST);
        on_it.chain(listed.iter().take(LATEST)).map(|it| &it.id).collect()
    });
    let records = sessions
        .iter()
        .flat_map(|it| &it.records)
        .filter(|it| it.branch.as_deref() == Some(branch));
    let commits = oldest_first(records).into_iter().rev().filter_map(|record| match record.event {
        JournalEvent::Commit { id, .. } => Some(id),
        _ => None,
    });
    commits.collect()
}
