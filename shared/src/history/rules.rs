//! Groups sessions into tasks, and chooses which of them a reader hears of.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::past_session::Session;
use super::task::Task;
use crate::model::{RepoPath, SessionId, Time, Track};
use crate::session::{Hold, WorktreeState};

/// For how long a task that was cut off is still listed, once another has come after it.
const CUT_OFF_FOR: TimeDelta = TimeDelta::days(7);

#[derive(Debug, Default)]
pub struct History {
    /// The latest first.
    pub tasks: Vec<Task>,
    /// The task that the session which is asking has taken up or begun. That session is not in it.
    pub readers_task: Option<SessionId>,
    pub is_for_a_script: bool,
    pub worktree: String,
    /// The branch that is checked out, and the names that it has had.
    pub branches: Vec<String>,
    pub holds: Vec<Hold>,
    pub now: Time,
}

/// What the rules need to know of the note that is shown.
pub struct NoteFacts<'a> {
    pub saved_at: Time,
    pub saver: Option<SessionId>,
    pub track: &'a Track,
}

#[derive(Default)]
pub struct Outline<'a> {
    /// Those that are told at length: the note's own, and the latest.
    pub told: Vec<&'a Task>,
    pub of_the_note: Option<&'a Task>,
    /// Those that get a line each.
    pub listed: Vec<&'a Task>,
    /// The one that "go on" would mean.
    pub lead: Option<&'a Task>,
}

/// The latest first. `owners` has the session that each uncommitted file belongs to.
pub fn tasks_of(
    mut sessions: Vec<Session>,
    owners: &BTreeMap<RepoPath, SessionId>,
    shared: &WorktreeState,
) -> Vec<Task> {
    sessions.sort_by_key(|session| session.last_active);
    let links = BTreeMap::from_iter(
        sessions.iter().filter_map(|it| Some((it.id.clone(), it.conversation.continues.clone()?))),
    );
    let mut groups = BTreeMap::<SessionId, Vec<Session>>::new();
    for session in sessions {
        // A task's first session may itself have taken up another since. Two that take up each other's are one too.
        let chain = Vec::from_iter(
            std::iter::successors(Some(&session.id), |id| links.get(*id)).take(2 * links.len() + 1),
        );
        let first = if chain.len() > links.len() + 1 {
            chain[links.len()..].iter().min()
        } else {
            chain.last()
        };
        groups
            .entry(first.map_or(session.id.clone(), |id| (*id).clone()))
            .or_default()
            .push(session);
    }
    let mut tasks = Vec::new();
    for (id, sessions) in groups {
        let own = owners.iter().filter(|(_, owner)| sessions.iter().any(|it| it.id == **owner));
        let uncommitted = own.map(|(path, _)| path.clone()).collect();
        let since = sessions
            .iter()
            .map(|it| &it.id)
            .chain([&id])
            .filter_map(|id| shared.saved_at(id))
            .max();
        let task = Task { id, sessions, uncommitted, since };
        tasks.push(if task.is_dismissed() {
            Task { since: Some(task.last_active()), ..task }
        } else {
            task
        });
    }
    tasks.sort_by_key(|task| Reverse(task.last_active()));
    tasks
}

impl History {
    pub fn task_of(&self, id: &SessionId) -> Option<&Task> {
        self.tasks.iter().find(|task| task.has(id))
    }

    /// The task that was the last to change an uncommitted file.
    pub fn owner(&self, path: &RepoPath) -> Option<&Task> {
        self.tasks.iter().find(|task| task.uncommitted.contains(path))
    }

    /// A session with no words and nothing uncommitted is no task.
    pub fn real_tasks(&self) -> impl Iterator<Item = &Task> + Clone {
        self.tasks.iter().filter(|task| {
            !task.uncommitted.is_empty() || task.sessions.iter().any(|it| it.conversation.has_words)
        })
    }

    pub fn is_in_this_worktree(&self, task: &Task) -> bool {
        task.latest().conversation.worktree == self.worktree || !task.uncommitted.is_empty()
    }

    /// Uncommitted files come along through a switch, and their task with them.
    pub fn is_on_this_branch(&self, task: &Task) -> bool {
        let is_named = |branch| self.branches.iter().any(|name| name == branch);
        !task.uncommitted.is_empty()
            || task.branch().map_or(self.is_in_this_worktree(task), is_named)
    }

    /// This branch's latest task. A script that changed nothing, such as one that words a commit's
    /// message, does not take the place of a person's work.
    pub fn latest(&self) -> Option<&Task> {
        let mut here = self.real_tasks().filter(|task| self.is_on_this_branch(task));
        let counts = |task: &&Task| {
            self.is_for_a_script || !task.is_unattended() || task.has_changed_files()
        };
        here.clone().find(counts).or(here.next())
    }

    /// What `resume` means with no note: the reader's own task, else this branch's, this worktree's, or any.
    pub fn to_take_up(&self) -> Option<&Task> {
        let taken_up = self.readers_task.as_ref().and_then(|id| self.task_of(id));
        let mut all = self.real_tasks();
        taken_up
            .or(self.latest())
            .or(all.clone().find(|task| self.is_in_this_worktree(task)))
            .or(all.next())
    }

    /// The latest task that saved the note, resumed it, or was told to go on when it was all there was.
    pub fn about(&self, note: &NoteFacts) -> Option<&Task> {
        let is_about_it = |session: &Session| {
            let conversation = &session.conversation;
            Some(&session.id) == note.saver.as_ref()
                || self.holds.iter().any(|hold| {
                    hold.session.as_ref() == Some(&session.id) && hold.track == *note.track
                })
                || (conversation.goes_on
                    && conversation.continues.is_none()
                    && session.began > note.saved_at)
        };
        self.tasks.iter().find(|task| task.sessions.iter().any(is_about_it))
    }

    pub fn gets_a_line(&self, task: &Task) -> bool {
        let has_changed_since =
            |other: &Task| other.last_active() > task.last_active() && other.has_changed_files();
        task.unsaved().next().is_some()
            || (task.is_unfinished(self.now)
                && self.is_in_this_worktree(task)
                && self.now - task.last_active() < CUT_OFF_FOR
                && !self.tasks.iter().any(has_changed_since))
    }

    pub fn outline(&self, note: Option<&NoteFacts>) -> Outline<'_> {
        let taken_up = self.readers_task.as_ref().and_then(|id| self.task_of(id));
        let latest = taken_up.or(self.latest());
        let Some(note) = note else { return self.outline_around(Vec::from_iter(latest), latest) };
        let own = self.about(note);
        // A note from a machine whose clock is ahead must not hide what has happened since.
        let is_later =
            |task: &&Task| task.last_active() > note.saved_at || note.saved_at > self.now;
        let other = latest.filter(is_later).filter(|task| own.is_none_or(|own| own.id != task.id));
        let lead = other.filter(|task| task.is_unfinished(self.now)).or(own);
        Outline {
            of_the_note: own,
            ..self.outline_around(own.filter(is_later).into_iter().chain(other).collect(), lead)
        }
    }

    /// Only the note's own task, for a reader who has named the note.
    pub fn outline_of_only(&self, note: &NoteFacts) -> Outline<'_> {
        let lead = self.about(note);
        Outline { told: Vec::from_iter(lead), of_the_note: lead, listed: Vec::new(), lead }
    }

    pub fn outline_around<'a>(
        &'a self,
        told: Vec<&'a Task>,
        lead: Option<&'a Task>,
    ) -> Outline<'a> {
        let earlier = self.real_tasks().filter(|task| told.iter().all(|it| it.id != task.id));
        Outline {
            listed: earlier.filter(|task| self.gets_a_line(task)).collect(),
            told,
            of_the_note: None,
            lead,
        }
    }
}
