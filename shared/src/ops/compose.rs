//! The parts of a note that are measured rather than written.

use super::resume::freshness;
use super::{Notes, working_set};
use crate::drift::{self, WorkTree};
use crate::model::text::{clip, count};
use crate::model::{Check, Header, Note, RepoPath, Result, Role, Track};
use crate::note::{evidence, secrets};
use crate::session::{Activity, JournalRecord};
use crate::store::Tracks;

const MAX_CHECKS: usize = 12;

impl Notes<'_> {
    /// The track that was named, else the one last saved on this branch, else the branch's own.
    pub(super) fn track_to_write(&self) -> Result<Track> {
        if self.scope.track.is_some() || self.store.tracks() != Tracks::ByBranch {
            return Ok(self.scope.track.clone().unwrap_or_default());
        }
        let here = self.here()?;
        if let Some(note) = here.notes.into_iter().next() {
            return Ok(note.header.track);
        }
        // `fix/login` and `fix-login` are different branches with one slug.
        let branch = self.project.branch();
        let own = self.project.track_of(branch.as_deref());
        let is_taken = |track: &Track| {
            let mut on_track = here.listing.headers.iter().filter(|header| header.track == *track);
            branch.is_some()
                && on_track.any(|header| {
                    header.branch.is_some()
                        && self.project.track_of(header.branch.as_deref()) == own
                })
        };
        let numbered =
            (2..100).map(|number| Track::from_words(&format!("{:.70}-{number}", own.as_str())));
        Ok(std::iter::once(own.clone())
            .chain(numbered)
            .find(|track| !is_taken(track))
            .unwrap_or_default())
    }

    /// A test of whether a record is of the round that is being written.
    pub(super) fn this_round(&self, previous: Option<&Header>) -> impl Fn(&JournalRecord) -> bool {
        let branch = self.project.repo.as_ref().and_then(|repo| repo.branch_hint());
        move |record| {
            let same_branch = record.branch.is_none() || record.branch == branch;
            record.session == self.project.env.session
                || (same_branch && previous.is_none_or(|header| record.at > header.created_at))
        }
    }

    /// The latest result of each check that ran in this round or that still holds.
    pub(super) fn checks(
        &self,
        tree: Option<&WorkTree>,
        records: &[JournalRecord],
        previous: Option<&Header>,
    ) -> Vec<Check> {
        let latest = Activity::of(records.iter()).checks.into_iter().take(4 * MAX_CHECKS);
        let in_round = self.this_round(previous);
        let kept = latest
            .filter(|(record, check)| in_round(record) || freshness(tree, check) == "current");
        kept.take(MAX_CHECKS).map(|(_, check)| check.clone()).collect()
    }

    /// "feat @ 4c1d07be (dirty: 3 files)".
    pub(super) fn position(&self) -> Result<String> {
        let Some(repo) = &self.project.repo else { return Ok("(not a git repository)".into()) };
        let status = repo.status()?;
        let branch = repo.branch().unwrap_or("(detached)".into());
        let head = status.head.as_ref().map_or("(no commits)", |head| head.short());
        Ok(match status.changes.len() {
            0 => format!("{branch} @ {head} (clean)"),
            dirty => format!("{branch} @ {head} (dirty: {})", count(dirty, "file")),
        })
    }

    /// Takes the snapshot and fills the mechanical sections. If git fails, the note says so.
    pub(super) fn measure(
        &self,
        note: &mut Note,
        relevant: &[RepoPath],
        previous: Option<&Header>,
        with_diff: bool,
    ) {
        // What an author put under a mechanical heading is kept, as part of the state.
        for (role, heading) in
            [(Role::Repository, "On the repository"), (Role::Bootstrap, "On getting started")]
        {
            let written = note.sections.take(role).replace("\n### ", "\n#### ");
            if !written.is_empty() {
                note.sections.add(Role::State, &format!("### {heading}\n\n{written}"));
            }
        }
        note.header.branch = self.project.branch();
        let tree = self.tree();
        if let Err(error) = self.measure_with_git(note, tree.as_ref(), relevant, with_diff) {
            let cause = secrets::mask(&self.project.without_local_paths(&error.cause));
            self.warn(format!("{cause}; the note is saved as unverifiable"));
            note.snapshot = drift::outside_git(&self.project.root, relevant);
            note.sections.set(
                Role::Repository,
                &format!("{} (unverifiable)", note.header.branch.as_deref().unwrap_or("(unknown)")),
            );
            note.sections.add(
                Role::Blockers,
                &format!("- The repository could not be read when this was saved: {cause}"),
            );
        }
        let checks = self.checks(tree.as_ref(), &JournalRecord::recent(self.project), previous);
        let written = note.sections.take(Role::Evidence);
        note.sections.set(Role::Evidence, &evidence::compose(&written, &checks));
        note.snapshot.record.iter_mut().for_each(|record| record.checks.clone_from(&checks));
    }

    fn measure_with_git(
        &self,
        note: &mut Note,
        tree: Option<&WorkTree>,
        relevant: &[RepoPath],
        with_diff: bool,
    ) -> Result<()> {
        note.snapshot = working_set::capture(self.project, tree, relevant)?;
        note.sections.set(Role::Repository, &self.position()?);
        let Some(repo) = &self.project.repo else { return Ok(()) };
        if let Some(head) = &repo.status()?.head {
            let line = |commit: &String| format!("- {}\n", clip(&secrets::mask(commit), 120));
            note.sections.add(
                Role::Repository,
                &repo.subjects(head, None, 5)?.iter().map(line).collect::<String>(),
            );
        }
        if with_diff {
            note.sections.add(Role::Diff, &working_set::diff_appendix(repo, relevant)?);
        }
        Ok(())
    }
}
