//! The files that a note is about.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::drift;
use crate::format::items::items;
use crate::format::markdown::{fenced, normalise, without_list_marker};
use crate::format::secrets;
use crate::git::Repo;
use crate::model::text::some_of;
use crate::model::{Error, RepoPath, Result, Snapshot};

const MAX_DIFF_BYTES: usize = 1 << 20;

fn outside(name: impl std::fmt::Display) -> Error {
    Error::declined(
        format!("{name} is outside the project"),
        "Take it out of the working set or --relevant, and mention it in the text instead.",
    )
}

/// Refuses a path that is below the root only by way of a link.
fn contained(context: &Context, path: &Path) -> Result<Option<RepoPath>> {
    let Some(inside) = context.inside(path) else {
        let is_root = dunce::canonicalize(context.env.cwd.join(path))
            .is_ok_and(|real| real == context.root || real.starts_with(context.root.join(".git")));
        return if is_root { Ok(None) } else { Err(outside(path.display())) };
    };
    let file = context.root.join(inside.as_str());
    crate::disk::confine(&context.root, file.parent().unwrap_or(&file))
        .map_err(|_| outside(path.display()))?;
    Ok(Some(inside))
}

/// The names in an entry's first cell, or before its explanation.
fn names(mut entry: &str) -> Vec<&str> {
    for dash in [" — ", " - "] {
        if let Some((before_the_explanation, _)) = entry.split_once(dash) {
            entry = before_the_explanation;
        }
    }
    if let Some((_, target)) = entry.strip_prefix('[').and_then(|link| link.split_once("](")) {
        return target.split(')').take(1).collect();
    }
    let spans: Vec<_> = entry.split('`').skip(1).step_by(2).collect();
    if !spans.is_empty() {
        return spans;
    }
    // In plain words, a path comes first in a list of them, or shows by its ending.
    let mut words: Vec<_> =
        entry.split(", ").filter_map(|part| part.split_whitespace().next()).collect();
    words.push(entry);
    words.extend(
        entry.split_whitespace().filter(|word| is_a_path_with_an_ending(without_punctuation(word))),
    );
    words.into_iter().map(without_punctuation).collect()
}

fn without_punctuation(word: &str) -> &str {
    word.trim_matches(['*', ',', ':', ';', '(', ')']).trim_end_matches('.')
}

fn is_a_path_with_an_ending(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, ending)| stem.contains('/') && !ending.is_empty())
}

/// A link that leads nowhere is there too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// `None` for a name that is a symbol, a route or an address.
fn path_named(context: &Context, name: &str) -> Result<Option<RepoPath>> {
    if name.is_empty() || name.contains("://") {
        return Ok(None);
    }
    let name = match name.find(['*', '{']) {
        _ if exists(&context.root.join(name)) => name,
        // A pattern stands for the folder that it starts in.
        Some(wildcard) => name[..wildcard].rsplit_once('/').map_or(".", |(folder, _)| folder),
        None => name.split([':', '#']).next().unwrap_or(name),
    };
    let from_root = context.root.join(name);
    let from_cwd = context.env.cwd.join(name);
    // `/api/users` is a route, and `/etc/hosts` is a file.
    let top_exists = exists(&Path::new(name).iter().take(2).collect::<PathBuf>());
    let looks_like_path = name.contains('/')
        && !name.contains([' ', '*', '('])
        && (!name.starts_with('/') || top_exists);
    match name {
        _ if name.starts_with("~/") => Err(outside(name)),
        _ if !exists(&from_root) && exists(&from_cwd) => contained(context, &from_cwd),
        _ if exists(&from_root) || looks_like_path || is_deleted(context, name) => {
            contained(context, &from_root).map_err(|_| outside(name))
        }
        _ => Ok(None),
    }
}

/// The paths in a working set that is taken as it is, less any that are outside the project.
pub fn named_in(context: &Context, section: &str) -> Vec<RepoPath> {
    let names = names_in(section);
    names.iter().filter_map(|name| path_named(context, name).ok().flatten()).collect()
}

fn names_in(section: &str) -> Vec<String> {
    let mut found = Vec::new();
    for item in items(section) {
        let text = item.markdown();
        for entry in item.cells.first().map_or(text.lines().collect(), |cell| vec![*cell]) {
            found.extend(names(without_list_marker(entry.trim())).into_iter().map(String::from));
        }
    }
    found
}

/// The paths in the working set's section, then those given as flags.
pub fn relevant(context: &Context, section: &str, flags: &[PathBuf]) -> Result<Vec<RepoPath>> {
    let mut paths = Vec::new();
    for name in names_in(section) {
        paths.extend(path_named(context, &name)?);
    }
    for flag in flags {
        paths.extend(contained(context, flag)?);
    }
    let mut seen = std::collections::BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
}

/// A warning that names the relevant paths that are nowhere, as a slip of the pen is.
pub fn absent(context: &Context, relevant: &[RepoPath]) -> Option<String> {
    let mut absent = relevant.to_vec();
    absent.retain(|path| {
        !exists(&context.root.join(path.as_str())) && !is_deleted(context, path.as_str())
    });
    if absent.is_empty() {
        return None;
    }
    let verb = if absent.len() == 1 { "does" } else { "do" };
    Some(format!("{} {verb} not exist; check the path", some_of(absent, 5)))
}

fn is_deleted(context: &Context, name: &str) -> bool {
    let (Some(repo), Ok(path)) = (&context.repo, name.parse::<RepoPath>()) else { return false };
    repo.status().is_ok_and(|status| status.changes.contains_key(&path))
}

pub fn capture(context: &Context, relevant: &[RepoPath]) -> Result<Snapshot> {
    match context.repo {
        Some(_) => drift::capture(&context.tree()?, relevant),
        None => Ok(drift::outside_git(&context.root, relevant)),
    }
}

/// The uncommitted changes to the relevant files, and which of them were left out.
pub fn diff_appendix(repo: &Repo, relevant: &[RepoPath]) -> Result<String> {
    let status = repo.status()?;

    let mut patches = String::new();
    let mut left_out = Vec::new();
    for (path, change) in &status.changes {
        if !relevant.iter().any(|named| path.is_at_or_under(named)) {
            continue;
        }
        let patch = match &status.head {
            _ if repo.is_private(path)? => Err("private"),
            _ if drift::is_huge(repo, path, change) => Err("over 8 MiB"),
            Some(head) if !change.is_new() => {
                match String::from_utf8(repo.patch(head, None, &[path.as_str()])?) {
                    Ok(patch) if patches.len() + patch.len() > MAX_DIFF_BYTES => Err("past 1 MiB"),
                    Ok(patch) if secrets::holds_one(&patch) => Err("holds a likely secret"),
                    Ok(patch) if !patch.contains("\nGIT binary patch\n") => Ok(patch),
                    _ => Err("not text"),
                }
            }
            _ => Err("untracked"),
        };
        match patch {
            Ok(patch) => patches += &normalise(&patch),
            Err(why) => {
                left_out.push(format!("{} ({why})", crate::model::text::one_line(path.as_str())))
            }
        }
    }
    let patches = if patches.is_empty() {
        "The working set has no uncommitted changes to show.".into()
    } else {
        fenced("diff", &patches)
    };
    Ok(if left_out.is_empty() {
        patches
    } else {
        format!("{patches}\n\nLeft out: {}.", some_of(left_out, 50))
    })
}
