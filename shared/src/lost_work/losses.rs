//! What was lost, as commands and hooks ask for it and say it. All of it comes from `keep::account`.

use super::keeping::with_cause;
use crate::context::Context;
use crate::keep;
use crate::keep::{Account, Availability, Hearer, LossQuery, Lost, Severity};
use crate::model::text::{ago, clip, some_of};
use crate::model::{ObjectId, RepoPath, Result, Time};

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
    /// What `restore` must be given in order to bring it back.
    pub flags: String,
    /// The files that went with it and had no copy, in words.
    pub not_kept: Vec<String>,
    /// The commit that had them, and that nothing reaches now.
    pub commit: Option<ObjectId>,
}

impl LostWork {
    /// Those of the entries that are not held anywhere, a loss at a time, in their order.
    pub fn group<'a>(lost: impl IntoIterator<Item = &'a Lost>) -> Vec<Self> {
        let lost: Vec<_> =
            lost.into_iter().filter(|it| !matches!(it.state, Availability::Elsewhere(_))).collect();
        let losses = lost.chunk_by(|one, next| one.loss == next.loss).map(|entries| {
            let paths = |state| {
                let matching = entries.iter().filter(|it| it.state == state);
                matching.map(|it| it.version.path.to_string()).collect()
            };
            let origin = &entries[0].version.origin;
            Self {
                paths: paths(Availability::Kept),
                damaged: paths(Availability::Damaged),
                keep: origin.id.clone(),
                kept_at: origin.at,
                command: entries[0].command.clone(),
                branch: origin.branch.clone(),
                worktree_removed: entries[0].is_removed,
                flags: if entries.iter().any(|it| it.is_in_conflict) { " --overwrite" } else { "" }
                    .into(),
                not_kept: entries[0].not_kept.clone(),
                commit: entries[0].commit.clone(),
                meant: entries.iter().all(|it| it.severity == Severity::Meant),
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
            None if self.commit.is_some() => " went with their commit".into(),
            None => " are now in no file, commit or stash".into(),
        };
        words += &format!("; {}", self.remedy());
        if let Some(id) = self.commit.as_ref().map(ObjectId::short) {
            words += &format!(
                ". They were in commit {id}, which no branch has: `git branch rescued-{id} {id}` gives it one"
            );
        }
        if !self.not_kept.is_empty() {
            words += &format!(". Also gone, and not kept: {}", self.not_kept.join("; "));
        }
        words
    }

    pub fn remedy(&self) -> String {
        let damaged = some_of(self.damaged.iter().map(|path| clip(path, 60)), 3);
        let flags = &self.flags;
        let place = match &self.branch {
            Some(branch) if self.worktree_removed => format!(" on branch {}", clip(branch, 60)),
            _ => String::new(),
        };
        match (self.paths.is_empty(), self.damaged.is_empty()) {
            (true, _) => "the kept copy is damaged".into(),
            (false, true) => format!("`handoff restore{flags}` brings them back{place}"),
            (false, false) => format!(
                "`handoff restore{flags}` brings them back{place}, but for {damaged}, whose copy is damaged"
            ),
        }
    }
}

pub fn account(context: &Context, query: LossQuery) -> Result<Account> {
    match &context.repo {
        Some(repo) => with_cause(context, |cause| keep::account(repo, cause, query)),
        None => Ok(Account::default()),
    }
}

/// Who hears what a hook says.
pub fn audience(context: &Context) -> Hearer {
    if context.env.attended { Hearer::User } else { Hearer::Script }
}

/// The losses that someone would want to hear of, less the paths that are spoken of already.
pub fn missed(account: &Account, but_for: &[RepoPath]) -> Vec<LostWork> {
    LostWork::group(
        account.lost.iter().filter(|it| it.is_missed() && !but_for.contains(&it.version.path)),
    )
}

/// Every loss in this worktree that is still remembered, the newest first.
pub fn all_losses(context: &Context) -> Result<Vec<LostWork>> {
    Ok(LostWork::group(&whole_account(context)?.lost))
}

/// The losses that were not meant, and that `verdict` does not speak of.
pub fn losses_beside(
    context: &Context,
    verdict: Option<&crate::model::Verdict>,
) -> Result<Vec<LostWork>> {
    Ok(missed(&whole_account(context)?, verdict.map_or(&[], |verdict| &verdict.lost)))
}

pub fn whole_account(context: &Context) -> Result<Account> {
    let account = account(context, LossQuery::ForEverything)?;
    for damaged in &account.damage {
        context.warn(format!("{damaged} is damaged; `handoff restore --list` shows the keeps"));
    }
    Ok(account)
}
