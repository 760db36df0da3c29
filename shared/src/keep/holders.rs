//! Looks for work that has left its file: in commits, stashes, other files and other worktrees.

use std::collections::BTreeMap;

use super::Kind;
use super::files::{self, MAX_FILE_BYTES};
use super::tracer::Tracer;
use super::watch::{Holder, Version};
use crate::drift::{Share, TextChange, with_line_feeds_alone};
use crate::git::{Repo, Step};
use crate::model::{ObjectId, RepoPath, Result};

/// How many of a path's versions in commits and stashes are read, if they are small.
const VERSIONS_READ: usize = 40;
/// How many other files are read, and how large each may be.
const OTHER_FILES: usize = 200;
const OTHER_FILE_BYTES: u64 = 1 << 20;

pub(super) struct Sought<'a> {
    pub version: &'a Version,
    /// If not, its file has been reworked, and it matters only whether a stash or a commit has it.
    pub is_gone: bool,
    pub is_absent: bool,
}

/// A version of a path that git has, and what holds it. No blob is a deletion.
type InGit = (Holder, Option<ObjectId>);

/// One answer for each, in order.
pub(super) fn find_holders(tracer: &Tracer, sought: &[Sought]) -> Result<Vec<Option<Holder>>> {
    let mut holders = vec![None; sought.len()];
    // A draft that is still being edited is the usual case, and takes no search.
    let changes = &tracer.repo.status()?.changes;
    let wanted: Vec<_> = (0..sought.len())
        .filter(|at| sought[*at].is_gone || !changes.contains_key(&sought[*at].version.path))
        .collect();
    if wanted.is_empty() {
        return Ok(holders);
    }
    let versions: Vec<_> = wanted.iter().map(|at| sought[*at].version).collect();
    let in_git = versions_in_git(tracer.repo, &versions)?;
    let mut search = HolderSearch {
        tracer,
        filtered: tracer.repo.filtered(&versions.iter().map(|it| &it.path).collect::<Vec<_>>())?,
        other_files: None,
        other_worktrees: None,
        unfound: BTreeMap::new(),
    };
    for batch in
        tracer.batches(&Vec::from_iter(wanted.into_iter().zip(versions)), |(_, version)| version)
    {
        let bases = tracer.bases_of(&Vec::from_iter(batch.iter().map(|(_, version)| *version)))?;
        for &(at, version) in batch {
            let own = in_git.get(&version.path).map_or(&[][..], Vec::as_slice);
            holders[at] = search.holder_of(at, &sought[at], bases.get(&version.path), own)?;
        }
    }
    for (head, unfound) in search.unfound {
        for (at, holder) in anywhere_in_git(tracer.repo, head.as_ref(), unfound)? {
            holders[at] = Some(holder);
        }
    }
    Ok(holders)
}

/// Each path's versions in the stashes, and in the commits that its keep's HEAD lacked.
fn versions_in_git(repo: &Repo, versions: &[&Version]) -> Result<BTreeMap<RepoPath, Vec<InGit>>> {
    let mut by_head = BTreeMap::<_, Vec<_>>::new();
    for version in versions {
        by_head.entry(version.origin.head.as_ref()).or_default().push(&version.path);
    }
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (head, paths) in by_head {
        for (path, steps) in repo.steps_on_any_ref(head, &paths)? {
            let held = steps
                .into_iter()
                .filter_map(|it| Some((Holder::Commit(it.commit.clone()?), blob_of(it))));
            found.entry(path).or_default().extend(held);
        }
    }
    let stashes = repo.stashes_and_autostash()?;
    if !stashes.is_empty() {
        let paths: Vec<_> = versions.iter().map(|version| &version.path).collect();
        for (stash, changes) in stashes.iter().zip(repo.stashed_changes(&stashes, &paths)?) {
            for (path, step) in changes {
                let held = (Holder::Stash(stash.commit.clone()), blob_of(step));
                found.entry(path).or_default().push(held);
            }
        }
    }
    Ok(found)
}

fn blob_of(step: Step) -> Option<ObjectId> {
    step.new.map(|blob| blob.id)
}

/// What is costly to find out is found out once, and only if it is needed.
struct HolderSearch<'a> {
    tracer: &'a Tracer<'a>,
    filtered: BTreeMap<RepoPath, String>,
    other_files: Option<Vec<OtherFile>>,
    other_worktrees: Option<Vec<std::path::PathBuf>>,
    /// What is nowhere near, by the HEAD that it was kept at.
    unfound: BTreeMap<Option<ObjectId>, Vec<Unfound>>,
}

struct Unfound {
    index: usize,
    path: RepoPath,
    ids: Vec<ObjectId>,
}

struct OtherFile {
    path: RepoPath,
    is_new: bool,
    bytes: Vec<u8>,
}

impl HolderSearch<'_> {
    fn holder_of(
        &mut self,
        index: usize,
        sought: &Sought,
        base: Option<&Vec<u8>>,
        in_git: &[InGit],
    ) -> Result<Option<Holder>> {
        let version = sought.version;
        if version.file.kind == Kind::Absent {
            return Ok(in_git.iter().find(|(_, blob)| blob.is_none()).map(|(it, _)| it.clone()));
        }
        let Some(bytes) = self.tracer.bytes_of(version) else { return Ok(None) };
        let ids = self.ids_of(&version.path, &bytes)?;
        let exact =
            in_git.iter().find(|(_, blob)| blob.as_ref().is_some_and(|id| ids.contains(id)));
        if let Some((holder, _)) = exact {
            return Ok(Some(holder.clone()));
        }
        let Some(base) = base else { return Ok(None) };
        // An empty file, or a change of mode alone, would be found anywhere.
        if bytes.is_empty() || bytes == *base {
            return Ok(None);
        }
        let change = TextChange::between(base, &bytes);
        let by_lines = self.by_its_lines(&change, bytes.len(), in_git)?;
        if by_lines.is_some() || !sought.is_gone {
            return Ok(by_lines);
        }
        if let Some(holder) = self.in_another_file(sought, &change)? {
            return Ok(Some(holder));
        }
        if let Some(holder) = self.in_another_worktree(&version.path, &change)? {
            return Ok(Some(holder));
        }
        let unfound = Unfound { index, path: version.path.clone(), ids };
        self.unfound.entry(version.origin.head.clone()).or_default().push(unfound);
        Ok(None)
    }

    /// The ids that git may have stored these bytes under.
    fn ids_of(&self, path: &RepoPath, bytes: &[u8]) -> Result<Vec<ObjectId>> {
        let repo = self.tracer.repo;
        let mut ids = vec![repo.hash_bytes(bytes)?];
        if bytes.contains(&b'\r') {
            ids.push(repo.hash_bytes(&with_line_feeds_alone(bytes))?);
        }
        if self.filtered.contains_key(path) {
            ids.push(repo.hash_through_filters(path, bytes)?);
        }
        Ok(ids)
    }

    /// The newest and the oldest versions are read, and fewer of a large file.
    fn by_its_lines(
        &self,
        change: &TextChange,
        size: usize,
        in_git: &[InGit],
    ) -> Result<Option<Holder>> {
        let each_end = (MAX_FILE_BYTES as usize / size / 2).clamp(1, VERSIONS_READ / 2);
        let (stashed, committed): (Vec<_>, Vec<_>) =
            in_git.iter().partition(|(holder, _)| matches!(holder, Holder::Stash(_)));
        let ends = committed.iter().rev().take(each_end).chain(committed.iter().take(each_end));
        let chosen: Vec<_> = ends.chain(stashed.iter().take(each_end)).collect();
        for batch in chosen.chunks(each_end) {
            let ids: Vec<_> = batch.iter().filter_map(|(_, blob)| blob.as_ref()).collect();
            let texts = self.tracer.repo.read_blobs(&ids, MAX_FILE_BYTES)?;
            for (holder, blob) in batch {
                let text = blob.as_ref().and_then(|id| texts.get(id));
                if text.is_some_and(|text| change.is_in(text, self.tracer.share)) {
                    return Ok(Some(holder.clone()));
                }
            }
        }
        Ok(None)
    }

    /// The file was renamed, or the work's lines were moved out of it.
    fn in_another_file(&mut self, sought: &Sought, change: &TextChange) -> Result<Option<Holder>> {
        if self.other_files.is_none() {
            self.other_files = Some(other_files(self.tracer.repo, sought.version)?);
        }
        let others =
            self.other_files.iter().flatten().filter(|other| other.path != sought.version.path);
        for OtherFile { path, is_new, bytes } in others {
            let was_renamed = sought.is_absent && *is_new && change.is_the_file_in(bytes);
            let has_the_work = match was_renamed {
                true if self.tracer.were_lost => change.is_in(bytes, Share::Half),
                true => change.is_in(bytes, Share::Half) || !change.was_undone_in(bytes),
                false => change.has_moved_to(bytes) || sought.version.typed.have_moved_to(bytes),
            };
            if has_the_work {
                return Ok(Some(Holder::Path(path.clone())));
            }
        }
        Ok(None)
    }

    fn in_another_worktree(
        &mut self,
        path: &RepoPath,
        change: &TextChange,
    ) -> Result<Option<Holder>> {
        let repo = self.tracer.repo;
        if self.other_worktrees.is_none() {
            let has_others = repo.common_dir().join("worktrees").exists();
            let mut roots = if has_others { repo.other_worktrees()? } else { Vec::new() };
            roots.extend(self.tracer.is_removed.then(|| repo.root.clone()));
            self.other_worktrees = Some(roots);
        }
        for root in self.other_worktrees.iter().flatten() {
            if files::metadata(root, path).is_some_and(|about| about.len() <= MAX_FILE_BYTES)
                && change.is_in(&files::read(root, path)?.1, self.tracer.share)
            {
                return Ok(Some(Holder::Worktree(root.clone())));
            }
        }
        Ok(None)
    }
}

/// Under another name in a commit or a stash, or as an earlier version of the same path.
fn anywhere_in_git(
    repo: &Repo,
    head: Option<&ObjectId>,
    mut unfound: Vec<Unfound>,
) -> Result<Vec<(usize, Holder)>> {
    // History is slow to walk, so it is walked only for bytes that git has seen.
    let ids = Vec::from_iter(unfound.iter().flat_map(|it| &it.ids).map(ObjectId::as_str));
    let mut sizes = repo.sizes(&ids)?.into_iter();
    unfound.retain(|it| sizes.by_ref().take(it.ids.len()).flatten().count() > 0);
    if unfound.is_empty() {
        return Ok(Vec::new());
    }
    let objects = repo.objects_beyond(head)?;
    let paths = Vec::from_iter(unfound.iter().map(|it| &it.path));
    let earlier = head.map_or(Ok(BTreeMap::new()), |head| repo.latest_steps(head, &paths))?;
    let mut found = Vec::new();
    for Unfound { index, path, ids } in unfound {
        let holder = match ids.iter().find(|id| objects.contains(id)) {
            Some(id) => repo.commit_that_brought(id, head)?.map(|(commit, is_a_stash)| {
                if is_a_stash { Holder::Stash(commit) } else { Holder::Commit(commit) }
            }),
            None => {
                let mut steps = earlier.get(&path).into_iter().flatten();
                let step =
                    steps.find(|step| step.new.as_ref().is_some_and(|blob| ids.contains(&blob.id)));
                step.and_then(|step| step.commit.clone()).map(Holder::Commit)
            }
        };
        found.extend(holder.map(|holder| (index, holder)));
    }
    Ok(found)
}

/// The files that are dirty, or that commits have changed since the version was kept, new ones first.
fn other_files(repo: &Repo, version: &Version) -> Result<Vec<OtherFile>> {
    let status = repo.status()?;
    let dirty = status.changes.iter().map(|(path, it)| (path.clone(), it.in_head.is_none()));
    let mut paths = BTreeMap::from_iter(dirty);
    let kept_at = version.origin.head.as_ref();
    if kept_at.map_or(Ok(true), |head| repo.has(head))? {
        for (path, step) in repo.changes(kept_at, status.head.as_ref())? {
            *paths.entry(path).or_default() |= step.old.is_none();
        }
    }
    let name = version.path.as_str().rsplit('/').next();
    let mut paths: Vec<_> = paths.into_iter().collect();
    paths.sort_by_key(|(path, is_new)| (!is_new, path.as_str().rsplit('/').next() != name));
    let mut others = Vec::new();
    let mut room = 4 * MAX_FILE_BYTES;
    for (path, is_new) in paths {
        let Some(about) = files::metadata(&repo.root, &path) else { continue };
        let limit = if is_new { MAX_FILE_BYTES } else { OTHER_FILE_BYTES };
        if about.len() <= limit.min(room) && (is_new || others.len() < OTHER_FILES) {
            room -= about.len();
            others.push(OtherFile { bytes: files::read(&repo.root, &path)?.1, path, is_new });
        }
    }
    Ok(others)
}

impl Holder {
    /// Words that follow "it is", such as "on branch lexer".
    pub fn in_words(&self, repo: &Repo) -> Result<String> {
        Ok(match self {
            Self::Stash(id) => {
                let stash = repo.stashes_and_autostash()?.into_iter().find(|it| it.commit == *id);
                format!("in {}", stash.map_or("a stash".into(), |stash| stash.name))
            }
            Self::Commit(id) => match repo.other_branch_with(id)? {
                Some(branch) => format!("on branch {branch}, in commit {}", id.short()),
                None => format!("in commit {}", id.short()),
            },
            Self::Worktree(root) => format!("in the worktree at {}", root.display()),
            Self::Path(path) => format!("in {path}"),
            Self::Index(_) => "staged in git's index".into(),
        })
    }
}
