//! What others have done to the repository between two turns of a session.

mod news;
mod words;

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
pub use words::{after_a_commit, after_an_edit};

use self::news::{News, stashed_among};
use crate::context::Context;
use crate::drift;
use crate::drift::{Fate, Fates};
use crate::git::{Crossing, Step};
use crate::history::{FileState, Session, Task, states_of};
use crate::model::{Content, RepoPath, Result, Time};
use crate::session::{A_COMMAND_MAY_RUN, Effect, OwnFilesSnapshot, Position, SessionDir, marks};

/// The signal, if there is news. The conversation is that of the session `from`, which for a fork is not the
/// `own` that goes on with it. With `until`, the moves after that were its own. Whatever fails is tried again at the next prompt.
pub fn since_the_last_turn(
    context: &Context,
    from: &SessionDir,
    own: &SessionDir,
    until: Option<&Position>,
) -> Result<Option<String>> {
    let (repo, now, bookmarks) = (context.repository()?, context.now(), from.bookmarks());
    let present = Position::read(repo, now)?;
    let (Some(known), Some(session)) = (bookmarks.position, Session::read(context, from.clone()))
    else {
        return own.update_bookmarks(|it| it.position = Some(present)).map(|()| None);
    };
    let is_own_doing = bookmarks.reached_by_others.is_none()
        && take_for_an_unfinished_command(from, &known, &present);
    let found = repo.with_status_ahead(|| {
        let files = OwnFilesSnapshot::load(repo, &session)?;
        Ok((find(context, &session, &files, &known, until.unwrap_or(&present))?, files))
    });
    let (news, mut files) = match found {
        Ok(found) => found,
        Err(error) => {
            let owed = Position { owed_since: known.owed_since.or(Some(now)), ..known };
            return own.update_bookmarks(|it| it.position = Some(owed)).and(Err(error));
        }
    };
    log::debug!(
        "since the last turn, of its {} files {} have other committed content; the branch was {:?} and is {:?}{}",
        files.files.len(),
        news.changed.len(),
        news.then.branch,
        news.now.branch,
        if is_own_doing { "; an unfinished command of its own may have done that" } else { "" },
    );
    // Of several hooks that have looked at the same moment, one tells.
    let is_the_first = own.update_bookmarks(|it| {
        it.reached_by_others = None;
        it.position.replace(present).is_none_or(|stored| stored == known)
    })?;
    news.note_in(&mut files);
    files.store(own, now)?;
    Ok((is_the_first && news.is_worth_telling() && !is_own_doing).then(|| words::of(&news)))
}

/// Whether a command that no hook saw the end of may be what brought HEAD from `known` to
/// `present`. One command answers for one move.
fn take_for_an_unfinished_command(dir: &SessionDir, known: &Position, present: &Position) -> bool {
    if present.cursor.is_level_with(&known.cursor) && present.operation == known.operation {
        return false;
    }
    let began =
        dir.open_command(Effect::MovesHead).max(dir.files.modified(marks::IN_THE_BACKGROUND));
    dir.files.release(marks::IN_THE_BACKGROUND);
    let ended = began.map(|began| (DateTime::<Utc>::from(began) + A_COMMAND_MAY_RUN).timestamp());
    ended.is_some_and(|ended| present.cursor.last_move().is_none_or(|moved| moved < ended))
}

/// With no record to compare with, as in mid-turn, the journal says which of its files were uncommitted.
fn stashed_without_a_record(context: &Context, session: &Session, since: Time) -> Result<Fates> {
    let mut session = session.clone();
    session
        .files
        .retain(|_, left| left.cleaned.is_none_or(|(at, by_itself)| !by_itself && at >= since));
    let task = Task {
        id: session.id.clone(),
        sessions: vec![session],
        uncommitted: BTreeSet::new(),
        since: None,
    };
    let stashed = states_of(context, &task)?.into_iter().filter_map(|(path, state)| match state {
        FileState::Stashed(name) => Some((path, Fate::Stashed(name))),
        _ => None,
    });
    Ok(stashed.collect())
}

fn find(
    context: &Context,
    session: &Session,
    own_files: &OwnFilesSnapshot,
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
    let tree = context.tree()?;
    let repo = tree.repo;
    if !own_files.files.is_empty() {
        // A commit that has been pruned since cannot be compared with.
        let mut steps = match repo.changes(then.head.as_ref(), now.head.as_ref()) {
            Err(_) if then.head.as_ref().map(|it| repo.has(it)) == Some(Ok(false)) => {
                return Ok(news);
            }
            steps => steps?,
        };
        steps.retain(|path, _| own_files.files.contains(path));
        if let Some(record) = &own_files.record {
            if !own_files.told.has_landed && drift::has_landed(repo, record)? {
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
        } else {
            news.fates = stashed_without_a_record(context, session, then.looked_at)?;
        }
        news.stashed = &stashed_among(&news.fates) - &own_files.told.stashed;
        let mut is_any_rewritten = false;
        for (path, step) in steps {
            let is_as_left = match &own_files.record {
                _ if own_files.told.changed.contains(&path) => false,
                Some(_) => !news.fates.contains_key(&path),
                None => session.files.get(&path).is_some_and(|left| left.is_as_left(repo, &path)),
            };
            let is_clean = !repo.status()?.changes.contains_key(&path);
            let is_committed_as_left =
                (is_as_left && is_clean) || commits_what_it_left(own_files, &path, &step);
            if !is_committed_as_left {
                // With no record, an uncommitted change may be all that is not as it left it.
                is_any_rewritten |= !is_as_left && (is_clean || own_files.record.is_some());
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
        for check in &own_files.passed {
            if check.tree.as_ref().map(|state| tree.is_still(state)).transpose()? == Some(false) {
                news.stale.push(check.command.clone());
            }
        }
    }
    Ok(news)
}

fn commits_what_it_left(own_files: &OwnFilesSnapshot, path: &RepoPath, step: &Step) -> bool {
    let committed =
        step.new.as_ref().map_or(Content::Absent, |blob| Content::blob(blob.mode, &blob.id));
    let left = own_files.record.as_ref().and_then(|record| record.paths.get(path));
    left.is_some_and(|left| left.content == committed) && !own_files.told.changed.contains(path)
}
