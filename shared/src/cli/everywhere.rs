//! Open notes and unsaved work in every project that this machine has seen.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::briefing::TaskReport;
use crate::context::{Context, Search};
use crate::environment::Environment;
use crate::history::History;
use crate::keep::LossQuery;
use crate::logging::log_and_ignore;
use crate::lost_work::losses::{LostWork, account, missed};
use crate::model::{Result, Time};
use crate::notes::tracks::{OpenTrack, open_tracks};
use crate::notes::{Notes, reminders};
use crate::{process, session};

/// What is open in one project.
#[derive(Debug)]
pub struct ProjectWork {
    /// The top folder of its work tree.
    pub root: PathBuf,
    /// Its open notes, less those listed for another of its worktrees.
    pub tracks: Vec<OpenTrack>,
    /// When a session last did work that no note covers, and a few words on what it left.
    pub unsaved: Option<(Time, String)>,
    /// The request that each unfinished line of work began with, where that was kept.
    pub requests: Vec<String>,
    /// Uncommitted work that has gone and was not meant to, the newest first.
    pub lost: Vec<LostWork>,
    /// For a store that is not asked from here, the issue that was last seen.
    pub last_issue: Option<String>,
    /// Shared by the worktrees of one repository.
    repository: PathBuf,
}

/// The answer of `handoff tracks --all`.
#[derive(Debug, Default)]
pub struct Everywhere {
    /// The most lately active first.
    pub projects: Vec<ProjectWork>,
    /// The projects that were passed over, and why.
    pub warnings: Vec<String>,
}

/// Looks at every project on this machine's list. It never uses the network.
pub fn everywhere(env: &Environment) -> Result<Everywhere> {
    let (roots, warnings) = session::known_projects(env)?;
    let mut all = Everywhere { projects: Vec::new(), warnings };
    let visited = process::on_threads(&roots, |root| visit(env, root));
    // Worktrees see each other's notes, and each note is listed once.
    let mut listed = HashSet::new();
    let mut is_any_out_of_reach = false;
    for (root, work) in roots.iter().zip(visited) {
        match work {
            Ok(None) => is_any_out_of_reach = true,
            Ok(Some(mut work)) => {
                let repository = &work.repository;
                work.tracks.retain(|track| {
                    listed.insert((
                        repository.clone(),
                        track.header.id.clone(),
                        track.header.created_at,
                    ))
                });
                // Every worktree knows of a removed one's work.
                work.lost.retain(|it| {
                    listed.insert((repository.clone(), it.keep.clone(), it.kept_at))
                        || !it.worktree_removed
                });
                all.projects.push(work);
            }
            Err(error) => all.warnings.push(format!("passed over {}: {error}", root.display())),
        }
    }
    if let Some(unasked) = env.unasked.as_ref().filter(|_| is_any_out_of_reach) {
        all.warnings.push(unasked.refusal("listing the other projects").to_string());
    }
    all.projects.retain(|work| work.latest().is_some() || work.last_issue.is_some());
    all.projects.sort_by_key(|work| Reverse(work.latest()));
    Ok(all)
}

impl ProjectWork {
    fn latest(&self) -> Option<Time> {
        let notes = self.tracks.iter().map(|track| track.header.created_at);
        let lost = self.lost.iter().map(|loss| loss.kept_at);
        notes.chain(lost).chain(self.unsaved.as_ref().map(|(time, _)| *time)).max()
    }
}

/// `None` for a project that the running agent has not been allowed to see.
fn visit(env: &Environment, root: &Path) -> Result<Option<ProjectWork>> {
    let env = Environment { cwd: root.into(), ..env.clone() };
    let context = Context::open_leniently(env, Search::Nearest, None)?;
    if !context.is_within_reach() {
        return Ok(None);
    }
    log_and_ignore("bringing in the sessions of an earlier release", session::migrate(&context));
    let history = History::load(&context);
    let tasks = Vec::from_iter(history.real_tasks().filter(|task| history.gets_a_line(task)));
    let reports = Vec::from_iter(tasks.iter().map(|task| TaskReport::in_outline(&context, task)));
    let mut work = ProjectWork {
        root: root.into(),
        tracks: Vec::new(),
        unsaved: tasks.first().map(|task| (task.last_active(), reports[0].left.clone())),
        requests: reports.iter().filter_map(TaskReport::purpose).map(Into::into).collect(),
        lost: missed(&account(&context, LossQuery::WhatIsUntold)?, &[]),
        last_issue: None,
        repository: context.repo.as_ref().map_or(root.into(), |repo| repo.common_dir()),
    };
    match Notes::if_local(&context)? {
        Some(notes) => work.tracks = open_tracks(&notes)?,
        None => work.last_issue = reminders::last_issue(&context),
    }
    Ok(Some(work))
}
