//! Tells work that has been built upon from work that has been lost.
//!
//! Ancestry cannot do it: a commit that reverts the work descends from it too. So a telling line of the
//! work must survive, and an uncommitted version must have reached a commit or still have half its lines.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::Texts;
use super::records::PathRecords;
use super::telling::Lines;
use super::tree::{FileVersion, FileVersions, in_commit};
use crate::git::Repo;
use crate::model::{Content, Edit, ObjectId, PathRecord, Record, RepoPath, Result};

/// How many of a path's later versions are searched for the lines of an uncommitted one.
const LATER_VERSIONS: usize = 20;
const BYTES_AT_ONCE: usize = 8 << 20;
/// An edit of this many lines is not replaced whole in the ordinary course of work.
const SUBSTANTIAL_LINES: usize = 8;

/// What a note's work did to one path.
#[derive(Default)]
struct PathWork {
    /// The content that the work began from, and the content at the saved HEAD.
    before: Content,
    at_head: Content,
    lines_at_head: Lines,
    committed: Edit,
    uncommitted: Edit,
    /// The versions that later commits gave the path, oldest first.
    later: Vec<FileVersion>,
    /// Whether one of those is the uncommitted version itself.
    was_committed: bool,
}

/// A note's work, as lines, to be looked for in the commits that followed it.
pub(super) struct Foundation<'a> {
    repo: &'a Repo,
    saved: &'a PathRecords,
    paths: BTreeMap<&'a RepoPath, PathWork>,
}

impl<'a> Foundation<'a> {
    /// `tip` is the commit up to which uncommitted work may have been committed since.
    pub fn of(
        repo: &'a Repo,
        record: &Record,
        saved: &'a PathRecords,
        tip: Option<&ObjectId>,
    ) -> Result<Self> {
        let paths: Vec<_> = saved.keys().collect();
        let at_head = in_commit(repo, record.head.as_ref(), &paths)?;
        let before = before_the_work(repo, record, saved, &at_head)?;
        let mut later = match tip {
            Some(tip) => repo.steps_of_all_parents(record.head.as_ref(), tip, &paths)?,
            None => BTreeMap::new(),
        };
        let texts = Texts::load(repo, before.values().chain(at_head.values()))?;

        let mut foundation = Self { repo, saved, paths: BTreeMap::new() };
        for path in paths {
            let mut work = PathWork {
                before: before[path].content.clone(),
                at_head: at_head[path].content.clone(),
                ..PathWork::default()
            };
            let head_lines = texts.lines(&at_head[path]);
            if let (Some(old), Some(new)) = (texts.lines(&before[path]), &head_lines) {
                work.committed = old.edit_to(new);
            }
            for step in later.remove(path).into_iter().flatten() {
                work.later.push(FileVersion::after(&step));
            }
            if saved[path].dirty {
                work.read_uncommitted(repo, &saved[path], head_lines.as_ref())?;
            }
            work.lines_at_head = head_lines.unwrap_or_default();
            foundation.paths.insert(path, work);
        }
        Ok(foundation)
    }

    /// The paths whose work `now` has built upon. None has, unless some of the work survives.
    pub fn built_upon(&self, now: &FileVersions) -> Result<BTreeSet<RepoPath>> {
        let lines = self.lines_in(now)?;
        let mut paths = BTreeSet::new();
        if !self.survives_in(&lines) {
            return Ok(paths);
        }
        for (path, work) in &self.paths {
            let Some(here) = lines.get(*path) else { continue };
            let arrived = !self.saved[*path].dirty || work.has_arrived(self.repo, here)?;
            if arrived && now[*path].content != work.before && !work.is_erased_in(here) {
                paths.insert((*path).clone());
            }
        }
        Ok(paths)
    }

    /// The paths that have every line of their work. Once history is rewritten, nothing less
    /// shows that no commit was dropped on the way.
    pub fn wholly_in(&self, now: &FileVersions) -> Result<BTreeSet<RepoPath>> {
        let mut paths = BTreeSet::new();
        for (path, here) in self.lines_in(now)? {
            let work = &self.paths[path];
            let has_committed = work.committed.size() == 0 || here.has_all_of(&work.committed);
            let has_all = if self.saved[path].dirty {
                has_committed && here.has_all_of(&work.uncommitted)
            } else {
                here.has_all_of(&work.committed)
            };
            if has_all {
                paths.insert(path.clone());
            }
        }
        Ok(paths)
    }

    /// Whether every uncommitted version reached `tip`, and the branch did not take the work back.
    /// Review may have reworded every line of it, so no line need survive.
    pub fn is_held_at(&self, tip: &FileVersions) -> Result<bool> {
        let lines = self.lines_in(tip)?;
        let no_lines = Lines::default();
        let mut is_taken_back = false;
        for (path, work) in &self.paths {
            let here = lines.get(*path).unwrap_or(&no_lines);
            let saved = &self.saved[*path];
            if tip[*path].is(saved, self.repo)? {
                continue;
            }
            if saved.dirty && !work.has_arrived(self.repo, here)? {
                return Ok(false);
            }
            let began_from = if saved.dirty { &work.at_head } else { &work.before };
            let mut since = work.later.iter().chain([&tip[*path]]);
            is_taken_back |= since.any(|version| version.content == *began_from);
        }
        Ok(!is_taken_back || self.survives_in(&lines))
    }

    /// Whether the work had telling lines, and `now` has none of them.
    pub fn is_undone_in(&self, now: &FileVersions) -> Result<bool> {
        let has_lines =
            self.paths.values().any(|work| work.committed.size() + work.uncommitted.size() > 0);
        Ok(has_lines && !self.survives_in(&self.lines_in(now)?))
    }

    /// Whether a telling line is left: of the uncommitted part, if that has any.
    fn survives_in(&self, now: &BTreeMap<&RepoPath, Lines>) -> bool {
        let has_uncommitted = self.paths.values().any(|work| work.uncommitted.size() > 0);
        now.iter().any(|(path, here)| {
            let work = &self.paths[*path];
            here.kept_of(if has_uncommitted { &work.uncommitted } else { &work.committed }) > 0
        })
    }

    /// Leaves out the versions that cannot be read, since they show nothing either way.
    fn lines_in(&self, now: &FileVersions) -> Result<BTreeMap<&'a RepoPath, Lines>> {
        let texts = Texts::load(self.repo, now.values())?;
        let mut lines = BTreeMap::new();
        for path in self.paths.keys() {
            if let Some(here) = now.get(*path).and_then(|version| texts.lines(version)) {
                lines.insert(*path, here);
            }
        }
        Ok(lines)
    }
}

impl PathWork {
    fn read_uncommitted(
        &mut self,
        repo: &Repo,
        saved: &PathRecord,
        at_head: Option<&Lines>,
    ) -> Result<()> {
        self.uncommitted = saved.uncommitted.clone().unwrap_or_default();
        let Some(exact) = self.later.iter().find(|version| version.content == saved.content) else {
            return Ok(());
        };
        self.was_committed = true;
        // The snapshot has only a sample of the lines, or none. The commit has them all.
        if let (Some(old), Some(new)) = (at_head, Texts::load(repo, [exact])?.lines(exact)) {
            self.uncommitted = old.edit_to(&new);
        }
        Ok(())
    }

    /// Whether the uncommitted version, or half of it, is `here` or was in a later commit.
    fn has_arrived(&self, repo: &Repo, here: &Lines) -> Result<bool> {
        if self.was_committed || here.has_half_of(&self.uncommitted) {
            return Ok(true);
        }
        let later = &self.later[..self.later.len().min(LATER_VERSIONS)];
        // The versions of a large file are read a few at a time.
        let at_once = (BYTES_AT_ONCE / self.lines_at_head.bytes().max(here.bytes()).max(1)).max(1);
        for batch in later.chunks(at_once) {
            let texts = Texts::load(repo, batch)?;
            let mut versions = batch.iter().filter_map(|version| texts.lines(version));
            if versions.any(|lines| lines.has_half_of(&self.uncommitted)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What survives in other files does not vouch for one that has lost all of a large edit, or
    /// all of its text.
    fn is_erased_in(&self, here: &Lines) -> bool {
        let is_substantial =
            self.committed.added.len() + self.uncommitted.added.len() >= SUBSTANTIAL_LINES;
        here.kept_of(&self.committed) + here.kept_of(&self.uncommitted) == 0
            && (is_substantial || self.lines_at_head.is_replaced_by(here))
    }
}

/// Each path as it was before the branch's own commits or, with none, before its last change.
fn before_the_work(
    repo: &Repo,
    record: &Record,
    saved: &PathRecords,
    at_head: &FileVersions,
) -> Result<FileVersions> {
    let Some(head) = record.head.as_ref().filter(|head| record.base.as_ref() == Some(head)) else {
        return in_commit(repo, record.base.as_ref(), &saved.keys().collect::<Vec<_>>());
    };
    let mut before = at_head.clone();
    let mut relied_on = Vec::new();
    for (path, saved) in saved {
        if !saved.dirty && saved.content != Content::Absent {
            relied_on.push(path);
        }
    }
    for (path, step) in repo.last_changes(head, &relied_on)? {
        before.insert(path, FileVersion::of(step.old.as_ref()));
    }
    Ok(before)
}
