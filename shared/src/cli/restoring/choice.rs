//! Which versions a restore is to bring back.

use std::collections::{BTreeMap, BTreeSet};

use super::request::Restorer;
use crate::keep::{
    self, Account, Availability, Blobs, Digest, Keep, KeepStore, Lost, Occasion, Severity, Trace,
    Version,
};
use crate::model::text::clip;
use crate::model::{Error, ErrorKind, Note, RepoPath, Result};
use crate::notes::choose::{choose_note, named_or_chosen};
use crate::notes::kept_work::{Kept, kept_for, kept_or_warned_of, versions_for};
use crate::notes::verdict::verdict_of;

#[derive(Default)]
pub struct Choice {
    pub versions: BTreeMap<RepoPath, Version>,
    /// The paths whose versions came from another machine.
    pub foreign: BTreeSet<RepoPath>,
    /// Bytes that are in no keep store.
    pub blobs: Blobs,
    /// What the round before an imported one had, which that may write over.
    pub outgrown: BTreeSet<(RepoPath, Digest)>,
}

impl Choice {
    fn take_from(&mut self, kept: &Kept, version: Version) {
        if kept.keep.occasion == Occasion::Import
            && version.origin.id == kept.id.as_deref().unwrap_or_default()
        {
            self.foreign.insert(version.path.clone());
        }
        self.versions.insert(version.path.clone(), version);
    }

    /// A later version of a path takes the place of an earlier one.
    fn take_lost(&mut self, lost: &Lost) {
        let version = &lost.version;
        if self.versions.get(&version.path).is_none_or(|taken| taken.origin.at < version.origin.at)
        {
            self.foreign.remove(&version.path);
            self.versions.insert(version.path.clone(), version.clone());
        }
    }

    fn narrow(&mut self, paths: &[RepoPath]) {
        self.versions.retain(|file, _| is_asked_for(file, paths));
    }
}

/// A version from the trail, as a keep of that one file.
fn kept_alone(version: Version) -> Kept {
    let id = Some(version.id_of_its_copy().into());
    let mut keep = Keep::new(
        Occasion::AfterCall,
        version.origin.at,
        version.origin.branch,
        version.origin.head,
    );
    keep.files.insert(version.path, version.file);
    Kept { id, keep, blobs: Blobs::new() }
}

pub fn is_asked_for(file: &RepoPath, paths: &[RepoPath]) -> bool {
    paths.is_empty() || paths.iter().any(|path| file.is_at_or_under(path))
}

impl Restorer<'_> {
    pub fn choose(&self) -> Result<Choice> {
        let mut choice = Choice::default();
        let Self { notes, request, paths, .. } = *self;
        if let Some(id) = &request.at {
            self.take_whole(&self.keep_named(id)?, &mut choice)?;
        } else if request.file.is_some() || notes.scope.track.is_some() {
            self.take_named_note(&named_or_chosen(notes, request.file.as_deref())?, &mut choice)?;
        } else {
            match choose_note(notes) {
                Ok(Some(note)) => {
                    self.take_lost_of(&note, kept_or_warned_of(notes.context, &note), &mut choice)?
                }
                // Where several notes fit, the ledger has the work of them all.
                Ok(None) | Err(Error { kind: ErrorKind::Declined, .. }) => {}
                Err(error) => {
                    notes.context.warn(format!("the notes were not looked at: {}", error.cause))
                }
            }
            if paths.is_empty() {
                self.take_newest_loss(&mut choice);
            } else {
                self.take_paths(&mut choice)?;
            }
        }
        choice.narrow(paths);
        Ok(choice)
    }

    fn keep_named(&self, id: &str) -> Result<Kept> {
        let keeps = KeepStore::new(self.repo);
        let mut labels = keeps.labels()?;
        labels.retain(|label| !id.is_empty() && label.id.starts_with(id));
        labels.dedup_by(|a, b| a.id == b.id);
        if labels.is_empty()
            && let Some(version) = keeps
                .trail()?
                .into_iter()
                .find(|it| it.id_of_its_copy() == id && is_asked_for(&it.path, self.paths))
        {
            return Ok(kept_alone(version));
        }
        let [label] = &labels[..] else {
            let cause = format!(
                "`{}` is the id of {} kept copies",
                clip(id, 40),
                if labels.is_empty() { "none of the" } else { "several" }
            );
            return Err(Error::declined(cause, "`handoff restore --list` shows them."));
        };
        Ok(Kept { id: Some(label.id.clone()), keep: keeps.read(label)?, blobs: Blobs::new() })
    }

    fn take_whole(&self, kept: &Kept, choice: &mut Choice) -> Result<()> {
        for version in kept.versions() {
            choice.take_from(kept, version);
        }
        self.take_what_goes_with(kept, choice)
    }

    fn take_what_goes_with(&self, kept: &Kept, choice: &mut Choice) -> Result<()> {
        choice.blobs.clone_from(&kept.blobs);
        let Some(earlier_round) = kept.keep.follows else { return Ok(()) };
        let keeps = KeepStore::new(self.repo);
        for keep in keeps.of_any_note_at(earlier_round)?.iter().filter_map(|it| keeps.read(it).ok())
        {
            for (path, file) in keep.files {
                choice.outgrown.extend(file.kind.digest().map(|digest| (path, digest.clone())));
            }
        }
        Ok(())
    }

    fn take_named_note(&self, note: &Note, choice: &mut Choice) -> Result<()> {
        let kept = kept_for(self.notes.context, note)?.ok_or_else(|| {
            Error::declined(
                format!("no uncommitted work of {} is kept here", note.header.name()),
                "`handoff restore --list` shows what is. If it is on another machine, run `handoff export` there, then `handoff import` here.",
            )
        })?;
        if self.request.to.is_some() {
            return self.take_whole(&kept, choice);
        }
        // What came after a note that has been closed or replaced is the next round's.
        let nothing_later = Account::default();
        let account = if note.header.is_open() { self.account } else { &nothing_later };
        for found in versions_for(self.notes, self.repo, note, Some(&kept), account)?.into_values()
        {
            if !matches!(found.state, Availability::Elsewhere(_)) {
                choice.take_from(&kept, found.version);
            }
        }
        self.take_what_goes_with(&kept, choice)
    }

    /// The paths that the note's verdict calls lost. Of an import, also those that have never been here.
    fn take_lost_of(&self, note: &Note, kept: Option<Kept>, choice: &mut Choice) -> Result<()> {
        let lost = verdict_of(self.notes, note).lost;
        let imported =
            kept.as_ref().filter(|it| it.id.is_some() && it.keep.occasion == Occasion::Import);
        if lost.is_empty() && imported.is_none() {
            return Ok(());
        }
        if let Some(kept) = &kept {
            self.take_what_goes_with(kept, choice)?;
        }
        for (path, found) in versions_for(self.notes, self.repo, note, kept.as_ref(), self.account)?
        {
            let is_wanted = lost.contains(&path)
                || (imported.is_some() && self.has_never_been_here(&found.version, choice)?);
            match &kept {
                _ if !is_wanted || matches!(found.state, Availability::Elsewhere(_)) => {}
                Some(kept) => choice.take_from(kept, found.version),
                None => drop(choice.versions.insert(path, found.version)),
            }
        }
        Ok(())
    }

    fn has_never_been_here(&self, version: &Version, choice: &Choice) -> Result<bool> {
        let is_an_earlier_rounds = std::fs::read(self.repo.root.join(version.path.as_str()))
            .is_ok_and(|bytes| {
                choice.outgrown.contains(&(version.path.clone(), Digest::of(&bytes)))
            });
        Ok(is_an_earlier_rounds
            || keep::traces(self.repo, &[version], &choice.blobs)? == [Trace::Gone])
    }

    fn not_held(&self) -> impl Iterator<Item = &Lost> {
        self.account.lost.iter().filter(|lost| !matches!(lost.state, Availability::Elsewhere(_)))
    }

    /// A removed worktree's work comes back on its own branch, for as long as that exists.
    fn belongs_here(&self, lost: &Lost) -> bool {
        match lost.version.origin.branch.as_ref().filter(|_| lost.is_removed) {
            Some(branch) => {
                self.repo.branch().as_ref() == Some(branch)
                    || self.repo.local_tip(branch) == Ok(None)
            }
            None => true,
        }
    }

    /// One that is only of undone deletions is taken if there is nothing else.
    fn take_newest_loss(&self, choice: &mut Choice) {
        let mut wanted = Vec::from_iter(self.not_held());
        wanted.retain(|it| it.severity > Severity::Meant && self.belongs_here(it));
        let newest = wanted.iter().find(|lost| lost.is_missed()).or(wanted.first());
        let Some(newest) = newest.map(|lost| lost.loss.clone()) else { return };
        wanted.retain(|lost| lost.loss == newest);
        for lost in wanted {
            choice.take_lost(lost);
        }
    }

    /// Each path's newest lost version, meant or not. Failing that, the last that was kept of it.
    fn take_paths(&self, choice: &mut Choice) -> Result<()> {
        for lost in self.not_held() {
            choice.take_lost(lost);
        }
        for path in self.paths {
            let is_under = |file: &RepoPath| file.is_at_or_under(path);
            if !choice.versions.keys().any(is_under) {
                let kept = self.last_keep_with(path)?;
                let mut versions = kept.versions();
                versions.retain(|version| is_under(&version.path));
                let traces = keep::traces(self.repo, &Vec::from_iter(&versions), &kept.blobs)?;
                for (version, trace) in versions.into_iter().zip(traces) {
                    if matches!(trace, Trace::Gone | Trace::Reworked) {
                        choice.take_from(&kept, version);
                    }
                }
            }
        }
        Ok(())
    }

    fn last_keep_with(&self, path: &RepoPath) -> Result<Kept> {
        let keeps = KeepStore::new(self.repo);
        let mut in_mid_turn = keeps.trail()?.into_iter().find(|version| version.path == *path);
        for label in keeps.labels()?.into_iter().filter(|label| keeps.is_this_worktrees(label)) {
            if let Some(version) =
                in_mid_turn.take_if(|it| it.origin.at.timestamp_millis() > label.millis)
            {
                return Ok(kept_alone(version));
            }
            match keeps.read(&label) {
                Ok(keep)
                    if keep.occasion != Occasion::Restore
                        && keep.files.keys().any(|it| it.is_at_or_under(path)) =>
                {
                    return Ok(Kept { id: Some(label.id), keep, blobs: Blobs::new() });
                }
                Ok(_) => {}
                Err(error) => self.notes.context.warn(error.cause),
            }
        }
        in_mid_turn.map(kept_alone).ok_or_else(|| {
            Error::declined(
                format!("this worktree has no kept copy of {path}"),
                "`handoff restore --list` shows what is kept.",
            )
        })
    }
}
