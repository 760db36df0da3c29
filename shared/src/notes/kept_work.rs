//! A note's uncommitted work: keeping it, and finding it again.

use std::collections::BTreeMap;

use super::authors::other_author;
use super::own_files::not_its_own;
use super::project_notes::Notes;
use crate::context::Context;
use crate::drift::Source;
use crate::git::Repo;
use crate::keep;
use crate::keep::{
    Account, Availability, Blobs, Holder, Keep, KeepStore, NoteMark, Trace, Version, appendix,
};
use crate::logging::log_and_ignore;
use crate::lost_work::keeping::{KEEP_OWED, Owed, Reason, keep_work, with_cause};
use crate::lost_work::losses::whole_account;
use crate::model::text::{clip, some_of};
use crate::model::{Note, RepoPath, Result};
use crate::session::StateDir;
use crate::store::Progress;

/// A failure costs the keep, and never the note.
pub fn keep_for_note(context: &Context, note: &Note) {
    let mark = NoteMark::of(&note.header);
    match keep_work(context, Reason::Save(&mark)) {
        Ok(left_out) if left_out.is_empty() => {}
        Ok(left_out) => {
            context.warn(format!("not kept for `handoff restore`: {}", left_out.join("; ")))
        }
        Err(error) => {
            let owed = Owed { note: mark.saved_at, name: mark.name };
            let is_owed = context
                .create_drafts_folder()
                .and_then(|folder| StateDir { folder }.set(KEEP_OWED, &owed))
                .is_ok();
            let then = if is_owed { "; the next hook will try" } else { "" };
            context.warn(format!("the uncommitted files were not kept ({}){then}", error.cause));
        }
    }
}

/// If this fails, the keep of a closed note only stays longer than it need.
pub fn release_keep(context: &Context, note: &Note) {
    if let Some(repo) = &context.repo {
        log_and_ignore(
            "releasing the note's keep",
            KeepStore::new(repo).release(&NoteMark::of(&note.header)),
        );
    }
}

/// A note's uncommitted work: from its keep, or else from its Diff Appendix.
pub fn kept_for(context: &Context, note: &Note) -> Result<Option<Kept>> {
    let Some(repo) = &context.repo else { return Ok(None) };
    let keeps = KeepStore::new(repo);
    if let Some(label) = keeps.of_note(&NoteMark::of(&note.header))?.first() {
        return Ok(Some(Kept {
            id: Some(label.id.clone()),
            keep: keeps.read(label)?,
            blobs: Blobs::new(),
        }));
    }
    Ok(appendix::keep_of(repo, note)?.map(|(keep, blobs)| Kept { id: None, keep, blobs }))
}

pub struct Kept {
    /// `None` if it is in no keep store.
    pub id: Option<String>,
    pub keep: Keep,
    /// Its bytes, as far as they have been read or are in no keep store.
    pub blobs: Blobs,
}

impl Kept {
    /// With all of its bytes that are not damaged.
    pub fn loaded(mut self, keeps: &KeepStore) -> Self {
        self.blobs.extend(keeps.blobs_of(&self.keep));
        self
    }

    pub fn versions(&self) -> Vec<keep::Version> {
        keep::Version::all_in(self.id.as_deref().unwrap_or_default(), &self.keep)
    }
}

/// The version of a note's path that `restore` would take, and where it is.
pub struct NoteVersion {
    pub version: Version,
    pub state: Availability,
}

/// Closing a note whose work has been discarded says that this was meant.
pub fn accept_losses_of(notes: &Notes, note: &Note, progress: &mut Progress) {
    let (Some(repo), Some(record)) = (&notes.context.repo, note.record()) else { return };
    let accepted = not_its_own(notes, note).and_then(|others| {
        let own = record.without(&others);
        let is_its_own = |version: &Version| {
            version.origin.branch == note.header.branch
                && (own.paths.get(&version.path).is_some_and(|it| it.dirty || it.relevant)
                    || (own.touched.contains(&version.path) && !others.contains(&version.path)))
        };
        with_cause(notes.context, |cause| keep::accept(repo, cause, &is_its_own))
    });
    match accepted {
        Ok(paths) if paths.is_empty() => {}
        Ok(paths) => progress.steps.push(format!(
            "The lost changes to {} now count as discarded; `handoff restore --path PATH` still brings them back.",
            some_of(paths, 5)
        )),
        Err(error) => notes.context.warn(format!("its lost work is still offered: {}", error.cause)),
    }
}

/// A note whose list is damaged may still have its work in the ledger.
pub fn kept_or_warned_of(context: &Context, note: &Note) -> Option<Kept> {
    kept_for(context, note).unwrap_or_else(|error| {
        context.warn(error.cause);
        None
    })
}

/// What is not in its file, of a note's uncommitted work and of what that has grown into since.
pub fn versions_for(
    notes: &Notes,
    repo: &Repo,
    note: &Note,
    kept: Option<&Kept>,
    account: &Account,
) -> Result<BTreeMap<RepoPath, NoteVersion>> {
    let mut found = BTreeMap::new();
    if let Some(kept) = kept {
        let (keeps, mut versions) = (KeepStore::new(repo), kept.versions());
        let others = not_its_own(notes, note)?;
        versions.retain(|version| !others.contains(&version.path));
        let traces = keep::traces(repo, &Vec::from_iter(&versions), &kept.blobs)?;
        for (version, trace) in versions.into_iter().zip(traces) {
            let state = match trace {
                Trace::Here => continue,
                Trace::Held(holder) => Availability::Elsewhere(holder),
                _ if kept.id.is_none() || keeps.has_whole(&version.file.kind) => Availability::Kept,
                _ => Availability::Damaged,
            };
            found.insert(version.path.clone(), NoteVersion { version, state });
        }
    }
    let held =
        account.held.iter().map(|(it, holder)| (it, Availability::Elsewhere(holder.clone())));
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
        let is_better_as_it_is =
            state == Availability::Damaged && found.contains_key(&version.path);
        if !is_better_as_it_is {
            found.insert(version.path.clone(), NoteVersion { version: version.clone(), state });
        }
    }
    Ok(found)
}

/// Where each of those can be had, for the note's verdict.
pub fn sources_of_work(notes: &Notes, note: &Note) -> Result<BTreeMap<RepoPath, Source>> {
    let Some(repo) = &notes.context.repo else { return Ok(BTreeMap::new()) };
    let kept = kept_or_warned_of(notes.context, note);
    if let (None, Some(author), Some(record)) =
        (&kept, other_author(notes.context, note), note.record())
    {
        let source = Source::WithItsAuthor(clip(author, 40));
        return Ok(record.paths.keys().map(|path| (path.clone(), source.clone())).collect());
    }
    let mut sources = BTreeMap::new();
    let versions = versions_for(notes, repo, note, kept.as_ref(), &whole_account(notes.context)?)?;
    for (path, NoteVersion { state, .. }) in versions {
        let source = match state {
            Availability::Kept => Source::Kept,
            Availability::Damaged => Source::Damaged,
            Availability::Elsewhere(holder) => {
                match repo.stashes()?.iter().find(|it| holder == Holder::Stash(it.commit.clone())) {
                    Some(stash) => Source::Stashed(stash.name.clone()),
                    None => Source::Elsewhere(holder.in_words(repo)?),
                }
            }
        };
        sources.insert(path, source);
    }
    Ok(sources)
}
