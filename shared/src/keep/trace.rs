//! What has become of some kept versions. This is the one place that decides whether work is gone.

use std::collections::{BTreeMap, BTreeSet};

use super::holders::{Sought, find_holders};
use super::manifest::Digest;
use super::tracer::Tracer;
use super::watch::{Holder, Version};
use super::{Base, Kind};
use crate::drift::{Share, TextChange};
use crate::git::Blob;
use crate::model::{RepoPath, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trace {
    /// It is in the file, as it was or built upon.
    Here,
    /// The file has other work in the same places, as when a draft is edited into another.
    Reworked,
    Held(Holder),
    Gone,
}

/// A version that its file no longer is, with what is there now.
struct Differing<'a> {
    index: usize,
    version: &'a Version,
    now: Kind,
}

impl Tracer<'_> {
    /// One for each version, in order. Git is asked only about those that have changed.
    pub fn traces(&self, versions: &[&Version]) -> Result<Vec<Trace>> {
        let mut traces = vec![Trace::Here; versions.len()];
        let mut differing = Vec::new();
        for (index, &version) in versions.iter().enumerate() {
            if !self.is_removed && version.is_untouched(self.repo) {
                continue;
            }
            let Some((now, _)) = self.present(&version.path)? else {
                traces[index] = Trace::Reworked;
                continue;
            };
            if self.is_removed || !now.is_like(&version.file.kind) {
                differing.push(Differing { index, version, now });
            }
        }
        if differing.is_empty() {
            return Ok(traces);
        }

        let switched = self.brought_by_a_switch(&differing)?;
        let mut sought = Vec::new();
        for batch in self.batches(&differing, |file| file.version) {
            let bases = self.bases_of(&Vec::from_iter(batch.iter().map(|file| file.version)))?;
            let in_head = self.blobs_in_head(batch)?;
            for file in batch {
                let base = bases.get(&file.version.path).map(Vec::as_slice);
                traces[file.index] =
                    self.in_its_own_file(file, base, in_head.get(&file.version.path), &switched)?;
                if traces[file.index] != Trace::Here {
                    let is_gone = traces[file.index] == Trace::Gone;
                    let is_absent = file.now == Kind::Absent;
                    sought.push((file.index, Sought { version: file.version, is_gone, is_absent }));
                }
            }
        }
        let (indexes, sought): (Vec<_>, Vec<_>) = sought.into_iter().unzip();
        for (index, holder) in indexes.into_iter().zip(find_holders(self, &sought)?) {
            if let Some(holder) = holder {
                traces[index] = Trace::Held(holder);
            }
        }
        Ok(traces)
    }

    /// What HEAD has for each of those files that has no uncommitted change.
    fn blobs_in_head(&self, files: &[Differing]) -> Result<BTreeMap<RepoPath, Blob>> {
        let status = self.repo.status()?;
        let clean = files.iter().filter(|file| {
            file.now != Kind::Absent && !status.changes.contains_key(&file.version.path)
        });
        match &status.head {
            Some(head) => {
                self.repo.blobs_in(head, &clean.map(|it| &it.version.path).collect::<Vec<_>>())
            }
            None => Ok(BTreeMap::new()),
        }
    }

    /// `in_head` is the file's blob if the file is clean.
    fn in_its_own_file(
        &self,
        file: &Differing,
        base: Option<&[u8]>,
        in_head: Option<&Blob>,
        switched: &BTreeSet<&RepoPath>,
    ) -> Result<Trace> {
        let kept = &file.version.file;
        let is_at_its_base = match (&kept.base, in_head) {
            (Base::Committed { mode, id }, Some(blob)) => blob.id == *id && blob.mode == *mode,
            _ => false,
        };
        // An edit tool that has put a file back as it was leaves a version with no work in it.
        let is_no_change = matches!(kept.base, Base::Committed { mode, .. } if Some(mode) == kept.kind.git_mode())
            && base.is_some_and(|base| Some(&Digest::of(base)) == kept.kind.digest());
        if is_no_change && !self.were_lost {
            return Ok(Trace::Here);
        }
        let is_sudden = self.is_after_a_call || self.were_lost;
        if is_at_its_base || self.is_removed || (is_sudden && self.is_written_over(file.version)?) {
            return Ok(Trace::Gone);
        }
        let Some((_, now)) = self.present(&file.version.path)? else { return Ok(Trace::Reworked) };
        let (Kind::File { .. }, Kind::File { .. }) = (&kept.kind, &file.now) else {
            return Ok(if file.now == Kind::Absent { Trace::Gone } else { Trace::Reworked });
        };
        if kept.kind.digest() == file.now.digest() {
            return Ok(Trace::Here);
        }
        if now.is_empty() || self.is_back_at_what_was_staged(file.version)? {
            return Ok(Trace::Gone);
        }
        let (Some(base), Some(bytes)) = (base, self.bytes_of(file.version)) else {
            return Ok(Trace::Reworked);
        };
        let change = TextChange::between(base, &bytes);
        if change.is_in(&now, self.share)
            || (bytes == base && kept.kind.git_mode() == file.now.git_mode())
        {
            return Ok(Trace::Here);
        }
        let is_gone = self.share == Share::All
            || now == base
            || change.was_undone_in(&now)
            || (in_head.is_some() && switched.contains(&file.version.path));
        Ok(if is_gone { Trace::Gone } else { Trace::Reworked })
    }

    fn is_back_at_what_was_staged(&self, version: &Version) -> Result<bool> {
        let change = self.repo.status()?.changes.get(&version.path);
        let staged = change.filter(|it| !it.unstaged).and_then(|it| it.in_index.as_ref());
        Ok(staged.is_some_and(|blob| Some(&blob.id) == version.file.staged.as_ref()))
    }

    /// The files that would, if clean, have their text from a switch of branch. Nobody made that out of the work.
    fn brought_by_a_switch<'v>(&self, files: &[Differing<'v>]) -> Result<BTreeSet<&'v RepoPath>> {
        let branch = self.repo.branch();
        let mut by_keep = BTreeMap::<_, Vec<_>>::new();
        for Version { origin, path, .. } in files.iter().map(|file| file.version) {
            if origin.branch != branch {
                by_keep
                    .entry((origin.head.as_ref(), origin.at.timestamp()))
                    .or_default()
                    .push(path);
            }
        }
        let mut switched = BTreeSet::new();
        for ((head, time), paths) in by_keep {
            let committed = self.repo.steps_since(head, time, &paths)?;
            switched.extend(paths.into_iter().filter(|path| !committed.contains_key(path)));
        }
        Ok(switched)
    }
}
