//! What others have done to the repository between two turns of a session.

mod news;
mod words;

use std::collections::BTreeSet;

pub use words::{after_a_commit, after_an_edit};

use self::news::{News, stashed_among};
use crate::context::Context;
use crate::drift::{self, Fate, Fates, WorkTree};
use crate::git::{Crossing, Repo, Step};
use crate::model::{Content, RepoPath, Result, SessionId};
use crate::session::state::POSITION;
use crate::session::{OwnFilesSnapshot, Position, StateDir};

/// Whether anything can have moved. It starts no process, and is all that most prompts cost.
pub fn may_have_news(context: &Context, repo: &Repo, state_dir: &StateDir) -> bool {
    state_dir.get(POSITION).is_none_or(|known| known.needs_a_look(repo, context.now()))
}

/// The signal, if there is news. The conversation is that of the session `from`, which for a fork
/// is not the `session` that goes on with it. Whatever fails is tried again at the next prompt.
pub fn since_the_last_turn(
    context: &Context,
    repo: &Repo,
    from: &SessionId,
    session: &SessionId,
) -> Result<Option<String>> {
    let (earlier, state_dir) =
        (StateDir::of_session(context, from)?, StateDir::of_session(context, session)?);
    let now = context.now();
    // Some hosts run the hooks for a session's start and for its prompt at the same moment.
    let _lock = state_dir.lock()?;
    let present = Position::read(repo, now)?;
    let Some(known) = earlier.get(POSITION) else {
        return state_dir.set(POSITION, &present).map(|()| None);
    };
    let is_own_doing = earlier.take_for_an_unfinished_command(&known, &present);
    let found = repo.with_status_ahead(|| {
        let bearings = OwnFilesSnapshot::load(context, repo, from)?;
        Ok((find(context.tree()?, &bearings, &known, &present)?, bearings))
    });
    let (news, mut bearings) = match found {
        Ok(found) => found,
        Err(error) => return state_dir.mark_check_pending(&known, now).and(Err(error)),
    };
    log::debug!(
        "since the last turn, of its {} files {} have other committed content; the branch was {:?} and is {:?}{}",
        bearings.files.len(),
        news.changed.len(),
        news.then.branch,
        news.now.branch,
        if is_own_doing { "; an unfinished command of its own may have done that" } else { "" },
    );
    news.note_in(&mut bearings);
    bearings.store(&state_dir, now)?;
    state_dir.set(POSITION, &present)?;
    state_dir.end_git_commands();
    Ok((news.is_worth_telling() && !is_own_doing).then(|| words::of(&news)))
}

fn find(
    tree: WorkTree,
    bearings: &OwnFilesSnapshot,
    then: &Position,
    now: &Position,
) -> Result<News> {
    let mut news = News {
        then: then.clone(),
        now: now.clone(),
        landed_on: None,
        changed: Vec::new(),
        commits: Crossing::default(),
        fates: Fates::new(),
        stashed: BTreeSet::new(),
        stale: Vec::new(),
    };
    let repo = tree.repo;
    if !bearings.files.is_empty() {
        // A commit that has been pruned since cannot be compared with.
        let mut steps = match repo.changes(then.head.as_ref(), now.head.as_ref()) {
            Err(_) if then.head.as_ref().map(|it| repo.has(it)) == Some(Ok(false)) => {
                return Ok(news);
            }
            steps => steps?,
        };
        steps.retain(|path, _| bearings.files.contains(path));
        if let Some(record) = &bearings.record {
            if !bearings.told.has_landed && drift::has_landed(repo, record)? {
                news.landed_on = record.default_branch.clone();
            }
            news.fates = drift::fates(&tree, record)?;
            // A file that had none of its work has none on the branch that it was on either.
            for (path, fate) in &mut news.fates {
                if matches!(fate, Fate::OnBranch(_) | Fate::InWorktree(_))
                    && !record.paths[path].is_work()
                {
                    *fate = Fate::Changed;
                }
            }
            news.stashed = &stashed_among(&news.fates) - &bearings.told.stashed;
        }
        let mut is_any_rewritten = false;
        for (path, step) in steps {
            let is_as_left = match &bearings.record {
                _ if bearings.told.changed.contains(&path) => false,
                Some(_) => !news.fates.contains_key(&path),
                None => bearings.was_last_written_by_it(repo, &path),
            };
            let is_clean = !repo.status()?.changes.contains_key(&path);
            let is_committed_as_left =
                (is_as_left && is_clean) || commits_what_it_left(bearings, &path, &step);
            if !is_committed_as_left {
                // With no record, an uncommitted change may be all that is not as it left it.
                is_any_rewritten |= !is_as_left && (is_clean || bearings.record.is_some());
                news.changed.push(path);
            }
        }
        if let Some(head) = now.head.as_ref().filter(|_| now.operation.is_none()) {
            news.commits =
                repo.crossing(then.head.as_ref(), head, &Vec::from_iter(&news.changed))?;
        }
        // Another branch's commits are news only if it has all that the old one had.
        if news.has_switched() && !news.commits.lost.is_empty() {
            news.commits = Crossing::default();
        }
        // With every file as it left it, a new commit has only taken a part of its work.
        if !is_any_rewritten {
            news.commits.gained.clear();
        }
    }
    if news.is_worth_telling() {
        for check in &bearings.passed {
            if check.tree.as_ref().map(|state| tree.is_still(state)).transpose()? == Some(false) {
                news.stale.push(check.command.clone());
            }
        }
    }
    Ok(news)
}

fn commits_what_it_left(bearings: &OwnFilesSnapshot, path: &RepoPath, step: &Step) -> bool {
    let committed =
        step.new.as_ref().map_or(Content::Absent, |blob| Content::blob(blob.mode, &blob.id));
    let left = bearings.record.as_ref().and_then(|record| record.paths.get(path));
    left.is_some_and(|left| left.content == committed) && !bearings.told.changed.contains(path)
}
