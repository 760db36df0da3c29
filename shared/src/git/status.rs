//! What `git status` says: the paths that differ between HEAD, the index and the work tree.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::answers::{Change, GitStatus};
use super::{Blob, Repo, bulk, cached};
use crate::model::{ObjectId, Privacy, RepoPath, Result, StatusLine};
use crate::{disk, process};

const TRACKED: &str = "status --porcelain=v2 -z -uno --branch --no-ahead-behind --no-renames --ignore-submodules=none";
const UNTRACKED: &str = "ls-files -z --others --exclude-standard";

impl Repo {
    pub fn status(&self) -> Result<&GitStatus> {
        cached(&self.known.status, || {
            // One `git status` would look for new files only after it had checked the others.
            let paths = || std::iter::once("--").chain(self.only.iter().map(RepoPath::as_str));
            let calls =
                [TRACKED, UNTRACKED].map(|call| Vec::from_iter(call.split(' ').chain(paths())));
            let started = Instant::now();
            let index_time = || disk::modified(&self.git_dir.join("index"));
            let before = index_time();
            let mut texts = process::on_threads(&calls, |call| self.text(call));
            // A file that was added between their readings of the index would be in neither list.
            if index_time() != before {
                texts = process::on_threads(&calls, |call| self.text(call));
            }
            self.known.status_took.get_or_init(|| started.elapsed());
            let texts = texts.into_iter().collect::<Result<Vec<_>>>()?;
            let mut status = parse(&texts[0], &texts[1]);
            status.changes.retain(|path, change| !self.is_no_file_of_ours(path, change));
            Ok(status)
        })
    }

    /// Git also lists the devices that a sandbox mounts over settings files, and a linked
    /// worktree that lies inside this one. Neither is a change to the project.
    fn is_no_file_of_ours(&self, path: &RepoPath, change: &Change) -> bool {
        let file = self.root.join(path.as_str());
        match file.symlink_metadata() {
            Ok(about) if about.is_dir() => change.is_new() && file.join(".git").is_file(),
            Ok(about) => !about.is_file() && !about.is_symlink(),
            Err(_) => false,
        }
    }

    /// Whether the index plainly has the path, which shows without starting git. An entry ends in
    /// the path's length, the path and a zero.
    pub fn is_surely_tracked(&self, path: &RepoPath) -> bool {
        let name = path.as_str().as_bytes();
        let entry = [&(name.len() as u16).to_be_bytes()[..], name, b"\0"].concat();
        std::fs::read(self.git_dir.join("index"))
            .is_ok_and(|index| memchr::memmem::find(&index, &entry).is_some())
    }

    /// The roots of the submodules that are checked out, each with whether it may have uncommitted
    /// changes. That is taken not to be so unless the status has been asked for already.
    pub fn submodules(&self) -> Vec<(PathBuf, bool)> {
        let listed = std::fs::read_to_string(self.root.join(".gitmodules")).unwrap_or_default();
        let paths = listed
            .lines()
            .filter_map(|line| line.trim().strip_prefix("path")?.trim_start().strip_prefix('='));
        let status = self.known.status.get().and_then(|status| status.as_ref().ok());
        let mut found = Vec::new();
        for path in paths.filter_map(|path| path.trim().trim_matches('"').parse::<RepoPath>().ok())
        {
            let root = self.root.join(path.as_str());
            if root.join(".git").exists()
                && dunce::canonicalize(&root).is_ok_and(|real| real == root)
            {
                let change = status.and_then(|status| status.changes.get(&path));
                found.push((root, change.is_some_and(|it| it.dirty_inside)));
            }
        }
        found
    }

    /// How long the status took, if it has been asked for.
    pub fn status_took(&self) -> Option<Duration> {
        self.known.status_took.get().copied()
    }

    /// The same repository, with a status of nothing but these paths, if they are few enough.
    pub fn narrowed_to(&self, paths: Vec<RepoPath>) -> Option<Self> {
        let narrowed = self.other(&self.root).filter(|_| paths.len() <= super::PATHS_A_CALL)?;
        Some(Self { only: paths, ..narrowed })
    }

    pub fn tracks(&self, path: &RepoPath) -> Result<bool> {
        Ok(!self.text_for_paths(&["ls-files"], &[path])?.is_empty())
    }

    /// Whether the file's content must not be quoted, or leave this machine.
    pub fn is_private(&self, path: &RepoPath) -> Result<bool> {
        if path.privacy() != Privacy::UntilCommitted {
            return Ok(path.may_be_private());
        }
        match &self.status()?.head {
            Some(head) => Ok(self.blobs_in(head, &[path])?.is_empty()),
            None => Ok(true),
        }
    }

    pub fn ignores(&self, path: &RepoPath) -> Result<bool> {
        Ok(!self.ignored(&[path])?.is_empty())
    }

    /// The status in the form that other tools record.
    pub fn status_lines(&self) -> Result<Vec<StatusLine>> {
        let text = self.text(&["status", "--porcelain=v1", "-z", "-uall"])?;
        let mut fields = text.split('\0');
        let mut lines = Vec::new();
        // A field is two letters, a space and a path. After a rename or a copy, the next is the old path.
        while let Some((start, path)) = fields.next().and_then(|field| field.split_at_checked(3)) {
            let status = &start[..2];
            let original_path =
                if status.contains(['R', 'C']) { fields.next().map(Into::into) } else { None };
            lines.push(StatusLine { status: status.into(), path: path.into(), original_path });
        }
        lines.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(lines)
    }
}

fn changed_path(listed: &str) -> Option<RepoPath> {
    // A nested repository is listed as a folder, with a final slash.
    listed.trim_end_matches('/').parse::<RepoPath>().ok().filter(|path| !path.is_handoff_file())
}

fn mode(octal: &str) -> Option<u32> {
    u32::from_str_radix(octal, 8).ok().filter(|mode| *mode != 0)
}

fn parse(tracked: &str, untracked: &str) -> GitStatus {
    let untracked = untracked.split_terminator('\0').filter(|path| !path.starts_with(".handoffs/"));
    let (untracked, bulk) = bulk::sum_up(untracked.collect());
    let mut status = GitStatus { bulk, ..GitStatus::default() };
    for path in untracked.into_iter().filter_map(changed_path) {
        status
            .changes
            .insert(path, Change { untracked: true, unstaged: true, ..Change::default() });
    }
    for line in tracked.split('\0') {
        if let Some(id) = line.strip_prefix("# branch.oid ") {
            status.head = ObjectId::from_git(id);
        }
        let width = match line.bytes().next() {
            Some(b'1') => 9,
            Some(b'u') => 11,
            _ => continue,
        };
        let fields: Vec<_> = line.splitn(width, ' ').collect();
        let Some(path) = fields.last().copied().and_then(changed_path) else { continue };
        // After `git rm --cached` a path is listed twice: as deleted, and as untracked.
        let change = status.changes.entry(path).or_default();

        match fields[..] {
            ["1", codes, submodule, head_mode, index_mode, disk_mode, head_id, index_id, _] => {
                change.in_head = Blob::parse(head_mode, head_id);
                change.in_index = Blob::parse(index_mode, index_id);
                change.mode = mode(disk_mode);
                change.unstaged |= !codes.ends_with('.');
                change.dirty_inside = submodule.contains(['M', 'U']);
            }
            ["u", _, _, _, our_mode, _, disk_mode, _, our_id, _, _] => {
                change.in_head = Blob::parse(our_mode, our_id);
                change.in_index = change.in_head.clone();
                change.mode = mode(disk_mode);
                change.unstaged = true;
            }
            _ => change.unstaged = true,
        }
    }
    status
}
