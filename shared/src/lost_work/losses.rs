//! What was lost, as commands and hooks ask for it and say it. All of it comes from `keep::account`.

use std::collections::BTreeMap;

use super::keeping::{Kept, with_cause};
use crate::drift::Source;
use crate::git::Repo;
use crate::keep::{
    self, Account, Asking, Audience, Gravity, Holder, Lost, Shelf, State, Trace, Version,
};
use crate::model::text::{ago, clip, some_of};
use crate::model::{Note, RepoPath, Result, Time};
use crate::notes::{Notes, Progress};
use crate::project::Project;

/// Uncommitted work that went at one time, and is in no file, commit or stash.
#[derive(Clone, Debug)]
pub struct LostWork {
    /// The files whose last versions `restore` has.
    pub paths: Vec<String>,
    /// The files whose kept copies are damaged.
    pub damaged: Vec<String>,
    /// The keep that has them, which `restore --at` takes.
    pub keep: String,
    /// When that was made.
    pub kept_at: Time,
    /// The agent's command that discarded them, if it was one.
    pub command: Option<String>,
    /// The branch that the work was on.
    pub branch: Option<String>,
    /// Whether it went with its worktree.
    pub worktree_removed: bool,
    /// Whether the agent that had made the work named it in order to discard it.
    pub meant: bool,
}

impl LostWork {
    /// Those of the entries that are not held anywhere, a loss at a time, in their order.
    pub fn of<'a>(lost: impl IntoIterator<Item = &'a Lost>) -> Vec<Self> {
        let lost: Vec<_> =
            lost.into_iter().filter(|it| !matches!(it.state, State::Elsewhere(_))).collect();
        let losses = lost.chunk_by(|one, next| one.loss == next.loss).map(|entries| {
            let paths = |state| {
                let matching = entries.iter().filter(|it| it.state == state);
                matching.map(|it| it.version.path.to_string()).collect()
            };
            let origin = &entries[0].version.origin;
            Self {
                paths: paths(State::Kept),
                damaged: paths(State::Damaged),
                keep: origin.id.clone(),
                kept_at: origin.at,
                command: entries[0].command.clone(),
                branch: origin.branch.clone(),
                worktree_removed: entries[0].is_removed,
                meant: entries.iter().all(|it| it.gravity == Gravity::Meant),
            }
        });
        losses.collect()
    }

    /// Its files, as a list in words.
    pub fn files(&self) -> String {
        some_of(self.paths.iter().chain(&self.damaged).map(|path| clip(path, 60)), 6)
    }

    /// A sentence on what went, less its full stop.
    pub fn in_words(&self, now: Time) -> String {
        let mut words = format!("Changes to {}, kept {},", self.files(), ago(now - self.kept_at));
        words += &match &self.command {
            Some(command) => format!(" were discarded by `{}`", clip(command, 60)),
            None if self.worktree_removed => " went with their worktree".into(),
            None => " are now in no file, commit or stash".into(),
        };
        format!("{words}; {}", self.remedy())
    }

    pub fn remedy(&self) -> String {
        let damaged = some_of(self.damaged.iter().map(|path| clip(path, 60)), 3);
        let place = match &self.branch {
            Some(branch) if self.worktree_removed => format!(" on branch {}", clip(branch, 60)),
            _ => String::new(),
        };
        match (self.paths.is_empty(), self.damaged.is_empty()) {
            (true, _) => "the kept copy is damaged".into(),
            (false, true) => format!("`handoff restore` brings them back{place}"),
            (false, false) => format!(
                "`handoff restore` brings them back{place}, but for {damaged}, whose copy is damaged"
            ),
        }
    }
}

pub fn account(project: &Project, asking: Asking) -> Result<Account> {
    match &project.repo {
        Some(repo) => with_cause(project, |cause| keep::account(repo, cause, asking)),
        None => Ok(Account::default()),
    }
}

/// Who hears what a hook says.
pub fn audience(project: &Project) -> Audience {
    if project.env.attended { Audience::User } else { Audience::Script }
}

/// The losses that someone would want to hear of, less the paths that are spoken of already.
pub fn missed(account: &Account, but_for: &[RepoPath]) -> Vec<LostWork> {
    LostWork::of(
        account.lost.iter().filter(|it| it.is_missed() && !but_for.contains(&it.version.path)),
    )
}

/// The version of a note's path that `restore` would take, and where it is.
pub struct NoteVersion {
    pub version: Version,
    pub state: State,
}

impl Notes<'_> {
    /// Every loss in this worktree that is still remembered, the newest first.
    pub fn losses(&self) -> Result<Vec<LostWork>> {
        Ok(LostWork::of(&self.whole_account()?.lost))
    }

    /// The losses that were not meant, and that `verdict` does not speak of.
    pub fn losses_beside(&self, verdict: Option<&crate::model::Verdict>) -> Result<Vec<LostWork>> {
        Ok(missed(&self.whole_account()?, verdict.map_or(&[], |verdict| &verdict.lost)))
    }

    pub fn whole_account(&self) -> Result<Account> {
        let account = account(self.project, Asking::ForEverything)?;
        for damaged in &account.damage {
            self.project
                .warn(format!("{damaged} is damaged; `handoff restore --list` shows the keeps"));
        }
        Ok(account)
    }

    /// Closing a note whose work has been discarded says that this was meant.
    pub fn accept_losses_of(&self, note: &Note, progress: &mut Progress) {
        let (Some(repo), Some(record)) = (&self.project.repo, note.record()) else { return };
        let accepted = self.not_its_own(note).and_then(|others| {
            let own = record.without(&others);
            let is_its_own = |version: &Version| {
                version.origin.branch == note.header.branch
                    && (own.paths.get(&version.path).is_some_and(|it| it.dirty || it.relevant)
                        || (own.touched.contains(&version.path) && !others.contains(&version.path)))
            };
            with_cause(self.project, |cause| keep::accept(repo, cause, &is_its_own))
        });
        match accepted {
            Ok(paths) if paths.is_empty() => {}
            Ok(paths) => progress.steps.push(format!(
                "The lost changes to {} now count as discarded; `handoff restore --path PATH` still brings them back.",
                some_of(paths, 5)
            )),
            Err(error) => self.project.warn(format!("its lost work is still offered: {}", error.cause)),
        }
    }

    /// A note whose list is damaged may still have its work in the ledger.
    pub fn kept_or_warned_of(&self, note: &Note) -> Option<Kept> {
        self.kept_for(note).unwrap_or_else(|error| {
            self.project.warn(error.cause);
            None
        })
    }

    /// What is not in its file, of a note's uncommitted work and of what that has grown into since.
    pub fn versions_for(
        &self,
        repo: &Repo,
        note: &Note,
        kept: Option<&Kept>,
        account: &Account,
    ) -> Result<BTreeMap<RepoPath, NoteVersion>> {
        let mut found = BTreeMap::new();
        if let Some(kept) = kept {
            let (shelf, mut versions) = (Shelf::of(repo), kept.versions());
            let others = self.not_its_own(note)?;
            versions.retain(|version| !others.contains(&version.path));
            let traces = keep::traces(repo, &Vec::from_iter(&versions), &kept.blobs)?;
            for (version, trace) in versions.into_iter().zip(traces) {
                let state = match trace {
                    Trace::Here => continue,
                    Trace::Held(holder) => State::Elsewhere(holder),
                    _ if kept.id.is_none() || shelf.has_whole(&version.file.kind) => State::Kept,
                    _ => State::Damaged,
                };
                found.insert(version.path.clone(), NoteVersion { version, state });
            }
        }
        let held = account.held.iter().map(|(it, holder)| (it, State::Elsewhere(holder.clone())));
        let mut later: Vec<_> =
            account.lost.iter().map(|it| (&it.version, it.state.clone())).chain(held).collect();
        later.retain(|(version, _)| {
            let is_the_notes = found.contains_key(&version.path) || kept.is_none();
            is_the_notes
                && version.origin.at >= note.header.created_at
                && version.origin.branch == note.header.branch
        });
        later.sort_by_key(|(version, _)| version.origin.at);
        for (version, state) in later {
            let is_better_as_it_is = state == State::Damaged && found.contains_key(&version.path);
            if !is_better_as_it_is {
                found.insert(version.path.clone(), NoteVersion { version: version.clone(), state });
            }
        }
        Ok(found)
    }

    /// Where each of those can be had, for the note's verdict.
    pub fn sources(&self, note: &Note) -> Result<BTreeMap<RepoPath, Source>> {
        let Some(repo) = &self.project.repo else { return Ok(BTreeMap::new()) };
        let kept = self.kept_or_warned_of(note);
        if let (None, Some(author), Some(record)) = (&kept, self.other_author(note), note.record())
        {
            let source = Source::WithItsAuthor(clip(author, 40));
            return Ok(record.paths.keys().map(|path| (path.clone(), source.clone())).collect());
        }
        let mut sources = BTreeMap::new();
        let versions = self.versions_for(repo, note, kept.as_ref(), &self.whole_account()?)?;
        for (path, NoteVersion { state, .. }) in versions {
            let source = match state {
                State::Kept => Source::Kept,
                State::Damaged => Source::Damaged,
                State::Elsewhere(holder) => match repo
                    .stashes()?
                    .iter()
                    .find(|it| holder == Holder::Stash(it.commit.clone()))
                {
                    Some(stash) => Source::Stashed(stash.name.clone()),
                    None => Source::Elsewhere(holder.in_words(repo)?),
                },
            };
            sources.insert(path, source);
        }
        Ok(sources)
    }
}
