//! Replays the default branch's history of some paths, to see a change arrive and stay.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::num::Wrapping;

use super::lines::Texts;
use super::records::PathRecords;
use super::tree::{FileVersion, in_commit};
use crate::git::{Repo, Step};
use crate::model::{Content, ObjectId, PathRecord, RepoPath, Result};

/// Of a path with a longer history, this many versions are read at each end. Work lands early
/// and is asked about soon, or else lands late.
const READ_AT_EACH_END: usize = 120;
/// How many versions are tried by the comparisons that need a diff.
const DIFFED: usize = 30;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Landing {
    NotYet,
    Landed,
    /// It landed, and then this commit took it out again.
    Reverted(Option<ObjectId>),
}

/// What `default` has done with `work`, which leads from `base` to `tip` or a little beyond.
pub(super) fn arrival(
    repo: &Repo,
    work: &PathRecords,
    base: &ObjectId,
    tip: &ObjectId,
    default: &ObjectId,
) -> Result<Landing> {
    let paths: Vec<_> = work.keys().collect();
    if work.values().all(is_back_at_base) {
        return Ok(Landing::NotYet);
    }
    let steps = repo.steps_between(Some(base), Some(default), &paths)?;
    if work.iter().any(|(path, saved)| !steps.contains_key(path) && !is_back_at_base(saved)) {
        return Ok(Landing::NotYet);
    }
    let is_merged = repo.is_ancestor(tip, default)?;
    let at_base = in_commit(repo, Some(base), &paths)?;
    let at_tip = in_commit(repo, repo.has(tip)?.then_some(tip), &paths)?;
    let mut histories = Vec::new();
    for (path, steps) in &steps {
        let Some(saved) = work.get(path) else { continue };
        let history = PathHistory::new(path, saved, steps, &at_base[path], &at_tip[path]);
        if !history.latest().is(saved, repo)? {
            histories.push(history);
        }
    }

    let texts = Texts::load(repo, histories.iter().flat_map(PathHistory::versions_to_read))?;
    let mut undone = BTreeMap::new();
    for history in &histories {
        match history.landing(repo, &texts, is_merged)? {
            Landing::Landed => {}
            Landing::NotYet => return Ok(Landing::NotYet),
            Landing::Reverted(commit) => drop(undone.insert(history.path, commit)),
        }
    }
    // Later work often overtakes one file of a large change. A revert undoes half, or does nothing else.
    let mut commits = BTreeSet::new();
    commits.extend(undone.values());
    for commit in commits {
        let is_a_revert = match commit {
            Some(commit) if 2 * undone.len() < work.len() => {
                let changed = repo.changes(repo.parent(commit)?.as_ref(), Some(commit))?;
                changed.keys().all(|path| undone.contains_key(path))
            }
            _ => true,
        };
        if is_a_revert {
            return Ok(Landing::Reverted(commit.clone()));
        }
    }
    Ok(Landing::Landed)
}

/// Whether the work on a path was to take back what the branch had committed to it.
fn is_back_at_base(saved: &PathRecord) -> bool {
    saved.earlier.first() == Some(&saved.content)
}

/// One path on the default branch.
struct PathHistory<'a> {
    path: &'a RepoPath,
    saved: &'a PathRecord,
    steps: &'a [Step],
    /// The version before the first step, then the one after each.
    versions: Vec<FileVersion>,
    at_base: &'a FileVersion,
    at_tip: &'a FileVersion,
}

impl<'a> PathHistory<'a> {
    fn new(
        path: &'a RepoPath,
        saved: &'a PathRecord,
        steps: &'a [Step],
        at_base: &'a FileVersion,
        at_tip: &'a FileVersion,
    ) -> Self {
        let mut versions = vec![FileVersion::of(steps.first().and_then(|step| step.old.as_ref()))];
        versions.extend(steps.iter().map(FileVersion::after));
        Self { path, saved, steps, versions, at_base, at_tip }
    }

    fn latest(&self) -> &FileVersion {
        &self.versions[self.steps.len()]
    }

    fn versions_to_read(&self) -> impl Iterator<Item = &FileVersion> {
        let oldest = self.versions.iter().take(READ_AT_EACH_END);
        let newest = self.versions.iter().rev().take(READ_AT_EACH_END);
        oldest.chain(newest).chain([self.at_base, self.at_tip])
    }

    /// With `is_merged`, the commits are known to be there, even if a conflict changed their lines.
    fn landing(&self, repo: &Repo, texts: &Texts, is_merged: bool) -> Result<Landing> {
        if is_back_at_base(self.saved) {
            return Ok(self.landing_of_a_withdrawal(texts));
        }
        let sums: Vec<_> = self.versions.iter().map(|version| texts.sum(version)).collect();
        let shift = self.shift(texts);
        let mut arrived_at = self.first_with_the_change(repo, texts, &sums, shift)?;
        if arrived_at.is_none() {
            arrived_at = self.first_by_diff(texts);
        }
        let landing = match arrived_at {
            Some(index) => self.after_arrival(repo, index, &sums, shift)?,
            None if is_merged && !self.saved.dirty => self.by_latest_version(),
            None => Landing::NotYet,
        };
        // A revert could hide among the versions that were not read.
        let is_partly_read = self.versions.len() > 2 * READ_AT_EACH_END;
        if landing == Landing::Landed && is_partly_read && !self.latest_has_some(texts) {
            return Ok(Landing::NotYet);
        }
        Ok(landing)
    }

    /// The branch's commits must not have arrived without the change that took them back.
    fn landing_of_a_withdrawal(&self, texts: &Texts) -> Landing {
        let is_withdrawn = match (texts.lines(self.at_tip), texts.lines(self.at_base)) {
            (Some(committed), Some(base)) => {
                let withdrawal = committed.edit_to(&base);
                texts.lines(self.latest()).is_some_and(|latest| latest.has_all_of(&withdrawal))
            }
            _ => false,
        };
        if is_withdrawn { Landing::Landed } else { Landing::NotYet }
    }

    /// How far the work moves the sum of the file's lines, unless it only reorders them.
    fn shift(&self, texts: &Texts) -> Option<Wrapping<u64>> {
        let mut shift = self.saved.shift.clone();
        if shift.is_none() && self.at_tip.content == self.saved.content {
            shift = texts.shift(self.at_base, self.at_tip);
        }
        u64::from_str_radix(&shift?, 16).ok().map(Wrapping)
    }

    /// The change may be spread over any run of commits, as after a rebase merge.
    fn first_with_the_change(
        &self,
        repo: &Repo,
        texts: &Texts,
        sums: &[Option<Wrapping<u64>>],
        shift: Option<Wrapping<u64>>,
    ) -> Result<Option<usize>> {
        let mut expected = HashSet::new();
        for (index, version) in self.versions.iter().enumerate() {
            let has_the_lines = sums[index].is_some_and(|sum| expected.contains(&sum))
                && !self.has_them_elsewhere(texts, index);
            if index > 0 && (has_the_lines || version.is(self.saved, repo)?) {
                return Ok(Some(index));
            }
            if let (Some(sum), Some(shift)) = (sums[index], shift) {
                expected.insert(sum + shift);
            }
        }
        Ok(None)
    }

    /// A sum does not show where the lines are, and a merge does.
    fn has_them_elsewhere(&self, texts: &Texts, index: usize) -> bool {
        let version = &self.versions[index];
        self.at_tip.content == self.saved.content
            && self.merge_gives(texts, version, version) == Some(false)
            && self.merge_gives(texts, &self.versions[index - 1], version) != Some(true)
    }

    /// Whether merging the work into `target` gives `result`. `None` on a conflict.
    fn merge_gives(
        &self,
        texts: &Texts,
        target: &FileVersion,
        result: &FileVersion,
    ) -> Option<bool> {
        let merged = texts.merged(self.at_base, self.at_tip, target)?;
        Some(merged == *texts.bytes(result)?)
    }

    /// For a change that the default branch had made in part by itself, and for a snapshot that
    /// knows an uncommitted version only by the hash of its diff.
    fn first_by_diff(&self, texts: &Texts) -> Option<usize> {
        let is_committed = self.at_tip.content == self.saved.content;
        (1..self.versions.len()).take(DIFFED).find(|index| {
            let version = &self.versions[*index];
            if is_committed {
                self.merge_gives(texts, version, version) == Some(true)
            } else {
                self.saved.lines.is_some()
                    && texts.change(&self.versions[index - 1], version) == self.saved.lines
            }
        })
    }

    /// Follows the change through any reverts, and reverts of those.
    fn after_arrival(
        &self,
        repo: &Repo,
        arrived_at: usize,
        sums: &[Option<Wrapping<u64>>],
        shift: Option<Wrapping<u64>>,
    ) -> Result<Landing> {
        let mut landing = Landing::Landed;
        // The sums that the file has had since `landing` last changed.
        let mut seen: HashSet<_> = sums[arrived_at].into_iter().collect();
        for (index, version) in self.versions.iter().enumerate().skip(arrived_at + 1) {
            let commit = &self.steps[index - 1].commit;
            let flips = match (&landing, sums[index].zip(shift)) {
                (Landing::Landed, known) => {
                    known.is_some_and(|(sum, shift)| seen.contains(&(sum + shift)))
                        || self.saved.earlier.contains(&version.content)
                        || version.content == self.versions[arrived_at - 1].content
                }
                (_, known) => {
                    known.is_some_and(|(sum, shift)| seen.contains(&(sum - shift)))
                        || version.content == self.versions[arrived_at].content
                }
            };
            if flips {
                if self.is_renamed(repo, commit.as_ref(), version)? {
                    break;
                }
                landing = match landing {
                    Landing::Landed => Landing::Reverted(commit.clone()),
                    _ => Landing::Landed,
                };
                seen.clear();
            }
            seen.extend(sums[index]);
        }
        Ok(landing)
    }

    fn by_latest_version(&self) -> Landing {
        if self.saved.earlier.contains(&self.latest().content) {
            Landing::Reverted(self.steps.last().and_then(|step| step.commit.clone()))
        } else {
            Landing::Landed
        }
    }

    fn latest_has_some(&self, texts: &Texts) -> bool {
        match [self.at_base, self.at_tip, self.latest()].map(|version| texts.lines(version)) {
            [Some(base), Some(tip), Some(latest)] => latest.kept_of(&base.edit_to(&tip)) > 0,
            _ => false,
        }
    }

    fn is_renamed(
        &self,
        repo: &Repo,
        commit: Option<&ObjectId>,
        after: &FileVersion,
    ) -> Result<bool> {
        match commit {
            Some(commit) if after.content == Content::Absent => {
                Ok(repo.renamed_to(commit, self.path)?.is_some())
            }
            _ => Ok(false),
        }
    }
}
