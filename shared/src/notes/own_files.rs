//! Which uncommitted files a note answers for, where several tasks share a work tree.

use std::collections::BTreeSet;

use super::Notes;
use crate::history;
use crate::model::{Header, Note, Record, RepoPath, Result};

/// How many paths a note remembers its track by.
const MAX_TOUCHED: usize = 30;
/// How many other tracks' notes are read for their files.
const OTHER_TASKS: usize = 10;

/// The files that a note shows to be its own.
fn claimed_by(note: &Note) -> BTreeSet<RepoPath> {
    let mut paths = BTreeSet::from_iter(note.relevant_paths());
    let Some(record) = note.record() else { return paths };
    if note.origin.session_id.is_some() {
        paths.extend(record.touched.iter().cloned());
    } else if paths.is_empty() {
        // Someone at a terminal who names no file means whatever is uncommitted.
        paths.extend(uncommitted_work(record).cloned());
    }
    paths
}

pub fn uncommitted_work(record: &Record) -> impl Iterator<Item = &RepoPath> {
    record.paths.iter().filter(|(_, saved)| saved.dirty && !saved.beside).map(|(path, _)| path)
}

/// The last round of each other task on a note's branch that is open, or was when it was saved.
fn other_tasks(notes: &Notes, own: &Header) -> Result<Vec<Note>> {
    // Each issue would take a request, and an issue does not say its branch until it is read.
    if !notes.store.comes_with_the_checkout() {
        return Ok(Vec::new());
    }
    let mut tracks = BTreeSet::from([own.track.clone()]);
    let mut headers = notes.store.list(&[])?.headers;
    headers.retain(|header| tracks.insert(header.track.clone()));
    headers.retain(|header| {
        let is_here = header.branch.is_none() || header.branch == own.branch;
        is_here && (header.is_open() || header.created_at > own.created_at)
    });
    // One that cannot be read is reported where notes are chosen.
    let notes = headers.iter().take(OTHER_TASKS).filter_map(|it| notes.store.read(it).ok());
    Ok(notes.filter(|note| note.header.branch == own.branch).collect())
}

/// The files that other notes show to be theirs, and `note` does not.
pub fn files_of_other_tasks(notes: &Notes, note: &Note) -> Result<BTreeSet<RepoPath>> {
    let (own, Some(record)) = (claimed_by(note), note.record()) else {
        return Ok(BTreeSet::new());
    };
    let mut paths = BTreeSet::new();
    for other in other_tasks(notes, &note.header)? {
        // What is done to a finished task's files later on is no longer that task's.
        let theirs = claimed_by(&other).into_iter();
        paths.extend(theirs.filter(|it| other.header.is_open() || record.paths.contains_key(it)));
    }
    paths.retain(|path| {
        !own.iter().any(|it| path.is_at_or_under(it)) && !is_committed_on_its_branch(record, path)
    });
    Ok(paths)
}

/// Those, and the ones that were known not to be its own when it was saved.
pub fn not_its_own(notes: &Notes, note: &Note) -> Result<BTreeSet<RepoPath>> {
    let mut paths = files_of_other_tasks(notes, note)?;
    let listed = note.record().into_iter().flat_map(|record| &record.paths);
    paths.extend(listed.filter(|(_, saved)| saved.beside).map(|(path, _)| path.clone()));
    Ok(paths)
}

/// Records what a new round's track has touched, and marks the files that are not its own.
pub fn mark_whose_files(
    notes: &Notes,
    record: &mut Record,
    header: &Header,
    previous: Option<&Note>,
) {
    // If git fails here it has failed for the snapshot too, and the save has said so.
    let touched = history::touched(notes.context).unwrap_or_default();
    let previous = previous.and_then(Note::record);
    let mut others = match not_this_rounds(notes, record, header, &touched, previous) {
        Ok(paths) => paths,
        Err(error) => {
            notes
                .context
                .warn(format!("{}; the note answers for every uncommitted file", error.cause));
            BTreeSet::new()
        }
    };
    others.retain(|path| !is_committed_on_its_branch(record, path));
    for (path, saved) in &mut record.paths {
        saved.beside = saved.dirty && !saved.relevant && others.contains(path);
    }
    let inherited = previous.into_iter().flat_map(|previous| &previous.touched);
    for path in touched.iter().filter(|path| !others.contains(path)).chain(inherited) {
        if record.touched.len() < MAX_TOUCHED && !record.touched.contains(path) {
            record.touched.push(path.clone());
        }
    }
}

fn not_this_rounds(
    notes: &Notes,
    record: &Record,
    header: &Header,
    touched: &[RepoPath],
    previous: Option<&Record>,
) -> Result<BTreeSet<RepoPath>> {
    let mut paths = BTreeSet::new();
    if uncommitted_work(record).next().is_none() {
        return Ok(paths);
    }
    let is_unchanged = |other: &Record, path: &RepoPath| {
        let versions = other.paths.get(path).zip(record.paths.get(path));
        versions.is_some_and(|(then, now)| then.content == now.content)
    };
    for other in other_tasks(notes, header)?.iter().filter(|other| other.header.is_open()) {
        let Some(theirs) = other.record() else { continue };
        paths.extend(claimed_by(other).into_iter().filter(|path| {
            is_unchanged(theirs, path)
                || (notes.context.env.session.is_some() && !touched.contains(path))
        }));
    }
    // A second note on the very same work, naming no file, is about that work too.
    let mut listed = record.paths.iter();
    let has_other_files =
        listed.any(|(path, saved)| saved.relevant || (saved.dirty && !paths.contains(path)));
    if !has_other_files && touched.iter().any(|path| paths.contains(path)) {
        paths.clear();
    }
    paths.extend(history::left_alone(notes.context)?);
    if let Some(previous) = previous {
        let beside = previous.paths.iter().filter(|(_, saved)| saved.beside);
        paths.extend(beside.map(|(path, _)| path.clone()).filter(|it| is_unchanged(previous, it)));
        for own in uncommitted_work(previous) {
            paths.remove(own);
        }
    }
    Ok(paths)
}

/// All that a side branch's commits change is its note's work.
fn is_committed_on_its_branch(record: &Record, path: &RepoPath) -> bool {
    record.on_side_branch() && record.paths.get(path).is_some_and(|saved| saved.earlier.len() > 1)
}
