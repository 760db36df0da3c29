//! What others have done to the repository between two turns of a session.

mod words;

pub(crate) use words::{after_a_commit, after_an_edit};

use crate::Project;
use crate::drift::{self, Fate, Fates, WorkTree};
use crate::git::{Crossing, Repo, Step};
use crate::model::{Content, RepoPath, Result, SessionId};
use crate::session::{Bearings, Memory, Position};

struct News {
    then: Position,
    now: Position,
    /// The default branch, if the session's work has reached it.
    landed_on: Option<String>,
    /// Its files whose committed content is not as it was, and not as it left them either.
    changed: Vec<RepoPath>,
    /// The commits that did that.
    commits: Crossing,
    /// What became of its work, for each file that is not as it left it.
    fates: Fates,
    /// The commands that had passed, on content that has changed since.
    stale: Vec<String>,
}

impl News {
    fn has_switched(&self) -> bool {
        self.then.branch != self.now.branch
    }

    fn is_worth_telling(&self) -> bool {
        self.has_switched()
            || self.then.operation != self.now.operation
            || self.landed_on.is_some()
            || !self.commits.gained.is_empty()
            || !self.commits.lost.is_empty()
            || self.fates.values().any(|fate| matches!(fate, Fate::Stashed(_)))
    }
}

/// The signal, if there is news. The conversation is that of the session `from`, which for a fork
/// is not the `session` that goes on with it. Whatever fails is tried again at the next prompt.
pub(crate) fn since_the_last_turn(
    project: &Project,
    repo: &Repo,
    from: &SessionId,
    session: &SessionId,
) -> Result<Option<String>> {
    let (earlier, memory) =
        (Memory::of_session(project, from)?, Memory::of_session(project, session)?);
    let now = project.now();
    if from == session && memory.position().is_some_and(|known| !known.needs_a_look(repo, now)) {
        memory.end_git_commands();
        return Ok(None);
    }
    // Some hosts run the hooks for a session's start and for its prompt at the same moment.
    let _lock = memory.lock()?;
    let present = Position::of(repo, now)?;
    let Some(known) = earlier.position() else {
        return memory.set_position(&present).map(|()| None);
    };
    let is_own_doing = earlier.take_for_an_unfinished_command(&known, &present);
    let found = repo.with_status_ahead(|| {
        let bearings = Bearings::of(project, repo, from)?;
        Ok((find(repo, &bearings, &known, &present)?, bearings))
    });
    let (news, mut bearings) = match found {
        Ok(found) => found,
        Err(error) => return memory.owe_a_look(&known, now).and(Err(error)),
    };
    log::debug!(
        "since the last turn, of its {} files {} have other committed content; the branch was {:?} and is {:?}{}",
        bearings.files.len(),
        news.changed.len(),
        news.then.branch,
        news.now.branch,
        if is_own_doing { "; an unfinished command of its own may have done that" } else { "" },
    );
    if news.is_worth_telling() {
        bearings.record = None;
        bearings.passed.retain(|check| !news.stale.contains(&check.command));
    }
    bearings.store(&memory, now)?;
    memory.set_position(&present)?;
    memory.end_git_commands();
    Ok((news.is_worth_telling() && !is_own_doing).then(|| words::of(&news)))
}

fn find(repo: &Repo, bearings: &Bearings, then: &Position, now: &Position) -> Result<News> {
    let mut news = News {
        then: then.clone(),
        now: now.clone(),
        landed_on: None,
        changed: Vec::new(),
        commits: Crossing::default(),
        fates: Fates::new(),
        stale: Vec::new(),
    };
    let tree = WorkTree::new(repo);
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
            if drift::has_landed(repo, record)? {
                news.landed_on = record.default_branch.clone();
            }
            news.fates = drift::fates(&tree, record)?;
        }
        let mut is_any_rewritten = false;
        for (path, step) in steps {
            let is_as_left = match &bearings.record {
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
        if let Some(head) =
            now.head.as_ref().filter(|_| !news.has_switched() && now.operation.is_none())
        {
            news.commits =
                repo.crossing(then.head.as_ref(), head, &Vec::from_iter(&news.changed))?;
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

fn commits_what_it_left(bearings: &Bearings, path: &RepoPath, step: &Step) -> bool {
    let committed =
        step.new.as_ref().map_or(Content::Absent, |blob| Content::blob(blob.mode, &blob.id));
    let left = bearings.record.as_ref().and_then(|record| record.paths.get(path));
    left.is_some_and(|left| left.content == committed)
}
