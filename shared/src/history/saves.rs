//! Which files a note that is saved now answers for, and whose words it takes the place of.

use super::activity::files_in;
use super::look;
use super::past_session::Session;
use super::rules::History;
use super::task::{Task, TaskEnd};
use crate::context::Context;
use crate::model::{RepoPath, Result, Time};
use crate::session::{Baseline, Hold, SessionDir, WorktreeState};

/// The files that the running session has worked on since it last saved. For whoever has no session id,
/// that is all that is uncommitted.
pub fn touched(context: &Context) -> Result<Vec<RepoPath>> {
    let Some(repo) = &context.repo else { return Ok(Vec::new()) };
    let dirty = repo.status()?.changes.keys();
    let Some(id) = &context.env.session else { return Ok(dirty.cloned().collect()) };
    let (dir, saved_at) = (SessionDir::open(context, id)?, Hold::last_save(context));
    let own = Session::read(context, dir.clone());
    let records = own.iter().flat_map(Session::records_here);
    let mut paths = files_in(repo, records.filter(|it| Some(it.at) > saved_at))?;
    // No hook has yet seen what the command line that is running this has written.
    let own_save = WorktreeState::load(context).last_save.filter(|_| saved_at.is_some());
    match dir.snapshots().last_look.into_iter().chain(own_save).max_by_key(|look| look.taken_at) {
        Some(look) => {
            let others = Session::others_at_work(context, &dir, look.taken_at);
            paths.extend(
                dirty
                    .filter(|path| {
                        look.lacks(repo, path) && !look::is_as_one_left_it(repo, path, &others)
                    })
                    .cloned(),
            );
        }
        None => paths.extend(dirty.cloned()),
    }
    Ok(paths)
}

/// The uncommitted files that are known not to be for the running session's note: another task's, and the
/// user's own from before it began. A task that has changed nothing answers for what ended ones have left.
pub fn left_alone(context: &Context) -> Result<Vec<RepoPath>> {
    let (Some(repo), Some(id)) = (&context.repo, &context.env.session) else {
        return Ok(Vec::new());
    };
    let Some(start) = SessionDir::open(context, id)?.snapshots().start else {
        return Ok(Vec::new());
    };
    let (history, touched) = (History::new(context, Session::nearby(context)), touched(context)?);
    let own = history.task_of(id);
    let has_changed_nothing =
        touched.is_empty() && own.is_none_or(|task| !task.has_changed_files());
    let has_worked_on = |path: &RepoPath| {
        touched.contains(path)
            || own
                .into_iter()
                .flat_map(|task| &task.sessions)
                .any(|it| it.files.get(path).is_some_and(|left| left.cleaned.is_none()))
    };
    let is_anothers = |path: &&RepoPath| match history.owner(path) {
        _ if has_worked_on(path) => false,
        Some(task) if task.has(id) => false,
        Some(task) => !has_changed_nothing || is_at_work_beside(task, start.taken_at, history.now),
        None => start.had(repo, path),
    };
    Ok(repo.status()?.changes.keys().filter(is_anothers).cloned().collect())
}

/// A terminal that is closed may leave no sign, so one that has been silent since the saver began, between turns, has ended.
fn is_at_work_beside(task: &Task, began: Time, now: Time) -> bool {
    task.latest().may_be_running(now)
        && (task.last_active() > began || task.end(now) == TaskEnd::NotYet)
}

/// Records that a note now takes in the saver's task, and any other all of whose uncommitted files it `names`.
/// A save at a terminal takes in the branch's other tasks too, unless their files are left `beside` it.
pub fn record_save(context: &Context, names: &[RepoPath], beside: &[&RepoPath]) -> Result<()> {
    let Some(repo) = &context.repo else { return Ok(()) };
    let (now, saver) = (context.now(), Session::running(context));
    let baseline = Baseline::take(repo, repo.cursor(now.timestamp())?, now);
    let history = History::new(context, Session::nearby(context));
    let is_taken_in = |task: &&Task| match saver {
        None => {
            history.is_on_this_branch(task)
                && task.uncommitted.iter().all(|path| !beside.contains(&path))
        }
        Some(_) => {
            !task.uncommitted.is_empty()
                && task
                    .uncommitted
                    .iter()
                    .all(|path| names.iter().any(|it| path.is_at_or_under(it)))
        }
    };
    let covered = Vec::from_iter(
        saver.iter().chain(history.tasks.iter().filter(is_taken_in).map(|task| &task.id)),
    );
    WorktreeState::update_past_a_sandbox(context, |state| {
        state.last_save = Some(baseline.clone());
        state.saves.retain(|(id, _)| !covered.contains(&id));
        state.saves.splice(..0, covered.iter().map(|id| ((*id).clone(), now)));
    })
}
