//! Compares a snapshot that has only the keys common to all tools.

use std::fs;
use std::path::Path;

use super::position::{Ancestry, NAMED, operation, position};
use super::tree::{WorkTree, is_opaque, on_disk};
use crate::model::Classification::{Drifted, Exact, Unverifiable};
use crate::model::text::{sha256, shell_word, some_of};
use crate::model::{CommonKeys, FileRecord, GitKeys, ObjectId, RepoPath, Result, Verdict, Work};

pub(super) fn file_record(root: &Path, path: &RepoPath, tracked: bool) -> FileRecord {
    let found = on_disk(root, path);
    let readable = found
        .as_ref()
        .filter(|(_, about)| about.is_file() && !is_opaque(path, about, path.may_be_private()));
    let sha256 = readable.and_then(|(file, _)| fs::read(file).ok()).map(|bytes| sha256(&bytes));
    FileRecord { exists: found.is_some(), tracked, sha256, sensitive: is_marked_sensitive(path) }
}

/// The rule by which all tools fill in `sensitive` and `sensitive_paths`. It is part of the format,
/// and decides nothing here.
pub(super) fn is_marked_sensitive(path: &RepoPath) -> bool {
    let path = path.as_str().to_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    matches!(name, ".env" | "credentials.json" | "secrets.json" | "id_rsa" | "id_ed25519")
        || name.starts_with(".env.")
        || [".key", ".pem", ".p12", ".pfx"].iter().any(|ending| name.ends_with(ending))
        || folders.split('/').any(|folder| matches!(folder, "secrets" | "credentials" | ".ssh"))
}

fn report(verdict: &mut Verdict, work: Work, what: &str, paths: &[&str]) {
    if !paths.is_empty() {
        verdict.add(Drifted, format!("{what}: {}", some_of(paths, NAMED)));
        verdict.work = verdict.work.max(work);
    }
}

fn relevant_files(root: &Path, common: &CommonKeys, verdict: &mut Verdict) {
    let mut missing = Vec::new();
    let mut changed = Vec::new();
    let mut unread = Vec::new();
    for (path, saved) in common.relevant_files.iter().filter(|(path, _)| !path.is_handoff_file()) {
        let now = file_record(root, path, saved.tracked);
        match (&saved.sha256, &now.sha256) {
            _ if saved.exists && !now.exists => missing.push(path.as_str()),
            _ if saved.exists != now.exists => changed.push(path.as_str()),
            (Some(before), Some(after)) if before != after => changed.push(path.as_str()),
            (Some(_), None) => unread.push(path),
            _ => {}
        }
    }
    report(verdict, Work::Missing, "missing", &missing);
    report(verdict, Work::Changed, "changed since the note", &changed);
    if !unread.is_empty() {
        verdict.add(
            Exact,
            format!("not compared, being private, huge or a link: {}", some_of(unread, NAMED)),
        );
    }
}

pub(super) fn without_git(root: &Path, common: &CommonKeys) -> Verdict {
    let mut verdict = Verdict::unknown(
        Unverifiable,
        "the note was saved without git, so only its relevant files are compared",
    );
    relevant_files(root, common, &mut verdict);
    verdict
}

pub(super) fn compare(tree: &WorkTree, common: &CommonKeys) -> Result<Verdict> {
    let repo = tree.repo;
    let Some(git) = &common.git else { return Ok(without_git(&repo.root, common)) };
    let mut verdict = Verdict::exact();
    let ancestry = position(tree, git.branch.as_deref(), git.head.as_ref(), &mut verdict)?;
    operation(repo, None, &mut verdict)?;
    relevant_files(&repo.root, common, &mut verdict);

    let mut tracked = Vec::new();
    let mut untracked = Vec::new();
    for line in &git.status {
        let paths = std::iter::once(&line.path)
            .chain(&line.original_path)
            .filter_map(|path| path.parse::<RepoPath>().ok());
        if line.status == "??" { untracked.extend(paths) } else { tracked.extend(paths) }
    }
    untracked.retain(|path| !path.is_handoff_file());
    let gone = untracked.iter().filter(|path| on_disk(&repo.root, path).is_none());
    let gone: Vec<_> = gone.map(RepoPath::as_str).collect();
    report(&mut verdict, Work::Missing, "missing", &gone);
    let edited = tree.delta(tree.status()?.head.as_ref(), false)?;
    let unknown = edited.keys().filter(|path| !tracked.contains(path) && !untracked.contains(path));
    let unknown: Vec<_> = unknown.map(RepoPath::as_str).collect();
    report(&mut verdict, Work::Intact, "uncommitted changes that the note does not know", &unknown);

    if let Some(head) = &git.head
        && ancestry != Ancestry::Unknown
    {
        uncommitted(tree, git, head, &tracked, &mut verdict)?;
    }
    untracked.retain(|path| !common.relevant_files.contains_key(path));
    if !untracked.is_empty() {
        verdict.add(
            Exact,
            format!("not compared: the content of untracked {}", some_of(untracked, NAMED)),
        );
    }
    // These keys cannot tell lost work from work that a rebase moved.
    if matches!(ancestry, Ancestry::Apart | Ancestry::Unknown) {
        verdict.work = Work::Unknown;
    }
    Ok(verdict)
}

fn uncommitted(
    tree: &WorkTree,
    git: &GitKeys,
    head: &ObjectId,
    paths: &[RepoPath],
    verdict: &mut Verdict,
) -> Result<()> {
    let work: Vec<_> =
        paths.iter().filter(|path| !path.is_handoff_file()).map(RepoPath::as_str).collect();
    if work.is_empty() {
        return Ok(());
    }

    let patch =
        tree.repo.patch(head, None, &paths.iter().map(RepoPath::as_str).collect::<Vec<_>>())?;
    if is_the_saved_patch(&patch, git) {
        return Ok(());
    }
    for stash in tree.repo.stashes()? {
        if is_the_saved_patch(&tree.repo.patch(&stash.parent, Some(&stash.commit), &[])?, git) {
            let remedy = format!("`git stash apply {}` brings them back", shell_word(&stash.name));
            verdict
                .add(Drifted, format!("the uncommitted changes are in {}; {remedy}", stash.name));
            verdict.work = Work::Stashed;
            return Ok(());
        }
    }
    if patch.is_empty() {
        report(verdict, Work::Missing, "the uncommitted changes are missing", &work);
    } else {
        report(verdict, Work::Changed, "the uncommitted changes differ", &work);
    }
    Ok(())
}

fn is_the_saved_patch(patch: &[u8], git: &GitKeys) -> bool {
    Some(sha256(patch)) == git.dirty_patch_sha256
}
