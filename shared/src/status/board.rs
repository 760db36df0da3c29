//! Gathers the rows of a repository, or of every project.

use crate::lost_work::losses::account;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::row::Row;
use super::worktree_rows::{WorktreeRows, rows_in};
use super::{branches, names, pull_requests};
use crate::context::Context;
use crate::environment::Environment;
use crate::git::Repo;
use crate::history::Task;
use crate::keep::LossQuery;
use crate::logging::log_and_ignore;
use crate::lost_work::losses::{LostWork, missed};
use crate::model::text::{clip, some_of};
use crate::model::{Error, Result, Time};
use crate::notes::tracks::{OpenTrack, open_tracks};
use crate::notes::{Notes, reminders};
use crate::{process, session};

#[derive(Default)]
pub struct Board {
    /// What needs the user first, and then the latest first.
    pub rows: Vec<Row>,
    /// For each project whose store is not asked from here, the issue that was last seen.
    pub last_issues: Vec<(PathBuf, String)>,
    /// What was passed over, and why.
    pub warnings: Vec<String>,
}

impl Board {
    /// Of every worktree of the repository that `context` is in.
    pub fn of_a_repository(context: &Context) -> Result<Self> {
        Ok(Self::gather(context)?.finished())
    }

    /// Of every project on this machine's list.
    pub fn of_every_project(env: &Environment) -> Result<Self> {
        let (mut roots, warnings) = session::known_projects(env)?;
        let mut repositories = BTreeSet::new();
        roots.retain(|root| {
            repositories
                .insert(Repo::discover(root, None).map_or(root.clone(), |repo| repo.common_dir()))
        });
        let boards = process::on_threads(&roots, |root| {
            let context = Context::of_folder(env, root)?;
            context.is_within_reach().then(|| Self::gather(&context)).transpose()
        });
        let mut all = Self { warnings, ..Self::default() };
        for (root, board) in roots.iter().zip(boards) {
            match board {
                Ok(Some(board)) => {
                    all.rows.extend(board.rows);
                    all.last_issues.extend(board.last_issues);
                    all.warnings.extend(board.warnings);
                }
                Ok(None) => all.warnings.extend(
                    env.unasked
                        .as_ref()
                        .map(|it| it.refusal("listing the other projects").to_string()),
                ),
                Err(error) => all.warnings.push(format!("passed over {}: {error}", root.display())),
            }
        }
        all.warnings.dedup();
        Ok(all.finished())
    }

    fn gather(context: &Context) -> Result<Self> {
        log_and_ignore("bringing in the sessions of an earlier release", session::migrate(context));
        let mut roots = vec![context.root.clone()];
        if let Some(repo) =
            context.repo.as_ref().filter(|it| it.common_dir().join("worktrees").exists())
        {
            roots.extend(
                repo.other_worktrees()?.into_iter().filter(|root| repo.other(root).is_some()),
            );
        }
        let keys = Vec::from_iter(
            roots.iter().filter_map(|root| Some(Repo::discover(root, None)?.worktree_key())),
        );
        let visits = process::on_threads(&roots, |root| {
            let is_homeless = |key: &str| *root == context.root && keys.iter().all(|it| it != key);
            let worktree = rows_in(context.at(root)?, &is_homeless)?;
            let lost = missed(&account(&worktree.context, LossQuery::WhatIsUntold)?, &[]);
            Ok::<_, Error>((worktree, lost))
        });
        let (mut board, mut worktrees) = (Self::default(), Vec::new());
        let mut listed = BTreeSet::new();
        for (root, visit) in roots.iter().zip(visits) {
            match visit {
                Ok((mut worktree, mut lost)) => {
                    // Every worktree knows of a removed one's work.
                    lost.retain(|it| {
                        listed.insert((it.keep.clone(), it.kept_at)) || !it.worktree_removed
                    });
                    worktree.add_lost_work(lost);
                    worktrees.push(worktree);
                }
                Err(error) if *root == context.root => return Err(error),
                Err(error) => {
                    board.warnings.push(format!("passed over {}: {error}", root.display()))
                }
            }
        }
        board.add_notes(&mut worktrees)?;
        let project =
            context.repo.as_ref().and_then(Repo::main_checkout).unwrap_or(context.root.clone());
        let mut rows =
            Vec::from_iter(worktrees.iter_mut().flat_map(|it| std::mem::take(&mut it.rows)));
        rows.sort_by_key(|row| Reverse(row.last_active));
        if let Some(repo) = context.repo.as_ref().filter(|_| !rows.is_empty()) {
            branches::add_to(repo, &mut rows)?;
        }
        rows.retain(|row| {
            row.state().is_some()
                && (row.note.is_some()
                    || !row.lost.is_empty()
                    || !row.tasks.iter().all(Task::is_dismissed))
        });
        for row in &mut rows {
            row.project.clone_from(&project);
            row.read_its_words(context);
        }
        board.warnings.extend(worktrees.iter().flat_map(|it| it.context.warnings().clone()));
        Ok(Self { rows, ..board })
    }

    /// Each open note joins the row of the task that holds it, or gets one in its branch's worktree.
    fn add_notes(&mut self, worktrees: &mut [WorktreeRows]) -> Result<()> {
        let mut open = BTreeMap::new();
        for (index, WorktreeRows { context, .. }) in worktrees.iter().enumerate() {
            let Some(notes) = Notes::if_local(context)? else {
                self.last_issues.extend(
                    reminders::last_issue(context).map(|issue| (context.root.clone(), issue)),
                );
                continue;
            };
            for note in open_tracks(&notes)? {
                open.entry((note.header.created_at, note.header.title.clone()))
                    .or_insert((index, note));
            }
        }
        for (found_in, note) in open.into_values().rev() {
            let has_its_branch = |it: &WorktreeRows| {
                note.header.branch.as_ref().is_some_and(|name| it.history.branches.contains(name))
            };
            let home = worktrees
                .iter()
                .position(has_its_branch)
                .or(worktrees.iter().position(|it| it.history.about(&note.facts()).is_some()));
            worktrees[home.unwrap_or(found_in)].add_note(note);
        }
        Ok(())
    }

    fn finished(mut self) -> Self {
        self.rows.retain(|row| row.state().is_some());
        self.rows.sort_by_key(|row| (row.state(), Reverse(row.last_active)));
        for row in self.rows.iter_mut().filter(|row| row.has_landed()) {
            row.unpushed = 0;
        }
        names::name_each(&mut self.rows);
        self
    }

    /// This is the only part that uses the network.
    pub fn with_pull_requests(mut self, env: &Environment) -> Self {
        let projects =
            Vec::from_iter(BTreeSet::from_iter(self.rows.iter().map(|row| row.project.clone())));
        let deadline = pull_requests::deadline();
        let answers = process::on_threads(&projects, |project| {
            let context = Context::of_folder(env, project)?;
            let rows = self.rows.iter().filter(|row| row.project == *project);
            let branches = BTreeSet::from_iter(rows.filter_map(|row| row.branch.as_deref()));
            pull_requests::of_branches(&context, &Vec::from_iter(branches), deadline)
        });
        let mut reasons = BTreeSet::new();
        for (project, answer) in projects.iter().zip(answers) {
            reasons.extend(answer.as_ref().err().map(|error| error.cause.clone()));
            for row in self.rows.iter_mut().filter(|row| row.project == *project) {
                row.pull_request = answer
                    .as_ref()
                    .ok()
                    .zip(row.branch.as_ref())
                    .and_then(|(found, branch)| found.get(branch).cloned());
                reasons.extend(row.pull_request.clone().and_then(Result::err));
            }
        }
        self.warnings.extend(
            (!reasons.is_empty())
                .then(|| format!("pull requests are not known: {}", some_of(reasons, 2))),
        );
        self.finished()
    }

    /// The one row that a name means.
    pub fn take_named(&mut self, name: &str) -> Result<Option<Row>> {
        let is_exact = self.rows.iter().any(|row| row.name == name);
        let mut fitting =
            Vec::from_iter(self.rows.extract_if(.., |row| {
                if is_exact { row.name == name } else { row.answers_to(name) }
            }));
        if fitting.len() > 1 {
            let names = some_of(fitting.iter().map(|row| &row.name), 8);
            return Err(Error::declined(
                format!("`{}` could mean {names}", clip(name, 80)),
                "Give one of those names.",
            ));
        }
        Ok(fitting.pop())
    }
}

impl WorktreeRows {
    fn row_without_a_task(&self, branch: Option<String>, last_active: Time) -> Row {
        let is_checked_out =
            branch.as_ref().is_none_or(|name| self.history.branches.contains(name));
        let branch = if is_checked_out { self.context.branch() } else { branch };
        Row {
            path: self.context.root.clone(),
            branch,
            is_checked_out,
            last_active,
            ..Row::default()
        }
    }

    fn add_lost_work(&mut self, lost: Vec<LostWork>) {
        for loss in lost {
            match self.rows.iter_mut().find(|row| row.branch == loss.branch) {
                Some(row) => row.lost.push(loss),
                None => self.rows.push(Row {
                    lost: vec![loss.clone()],
                    ..self.row_without_a_task(loss.branch, loss.kept_at)
                }),
            }
        }
    }

    fn add_note(&mut self, note: OpenTrack) {
        let holder = self.history.about(&note.facts()).map(|task| &task.id);
        let alone = self.row_without_a_task(note.header.branch.clone(), note.header.created_at);
        let holds_it = |row: &Row| {
            row.note.is_none()
                && row.branch == alone.branch
                && row.tasks.iter().any(|task| Some(&task.id) == holder)
        };
        let index = self.rows.iter().position(holds_it).unwrap_or(self.rows.len());
        self.rows.extend((index == self.rows.len()).then_some(alone));
        let row = &mut self.rows[index];
        // If git fails, the row still has the note.
        if let Some(Ok(status)) =
            self.context.repo.as_ref().filter(|_| row.is_checked_out).map(Repo::status)
        {
            row.uncommitted = row.uncommitted.max(
                note.uncommitted.iter().filter(|path| status.changes.contains_key(*path)).count(),
            );
        }
        row.last_active = row.last_active.max(note.header.created_at);
        row.note = Some(note);
    }
}
