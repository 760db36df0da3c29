//! The log store: every note is an entry in `RepoHandover.md`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::TrackRule;
use super::interface::{Listing, Store};
use super::local::{no_longer_there, number_and_mark, worktrees};
use super::progress::{Progress, delete, keep_copy};
use crate::context::Context;
use crate::format::log::{self, LogEntry};
use crate::format::validate;
use crate::model::{Error, Header, Location, Note, Place, Result, StoreKind};
use crate::{disk, links};

const FILE: &str = StoreKind::LOG_FILE;

pub(super) fn sign(context: &Context) -> Result<Option<&'static str>> {
    Ok(path(context).exists().then_some(FILE))
}

fn path(context: &Context) -> PathBuf {
    disk::any_case(&context.root, FILE)
}

pub(super) struct Log<'p> {
    context: &'p Context,
    path: PathBuf,
    /// The file as it was last listed, which is what the listed ids refer to.
    loaded: RefCell<(String, Vec<LogEntry>)>,
}

/// Entries are numbered from the oldest, so that a new one renames none. A deletion or a merge
/// does, and so the name ends in the entry's mark.
fn id(number: usize, entry: &LogEntry, log: &str) -> String {
    format!("{FILE}#{number}-{}", entry.mark(log))
}

/// What follows the `#` in a name, if it is one of this store's.
fn ending(name: &str) -> Option<&str> {
    let (file, ending) = name.split_once('#')?;
    file.eq_ignore_ascii_case(FILE).then_some(ending)
}

/// The present number of the entry that a name means.
fn number_of(name: &str, entries: &[LogEntry], log: &str) -> Result<usize> {
    let (number, mark) =
        ending(name).and_then(number_and_mark).ok_or_else(|| no_longer_there(name))?;
    let mut fitting = Vec::new();
    for (entry, present) in entries.iter().rev().zip(1..) {
        if present == number && mark.is_none_or(|mark| entry.mark(log) == mark) {
            return Ok(number);
        }
        fitting.push((entry, present));
    }
    fitting.retain(|(entry, _)| Some(entry.mark(log).as_str()) == mark);
    match fitting[..] {
        [(_, present)] => Ok(present),
        _ => Err(no_longer_there(name)),
    }
}

fn entry<'a>(entries: &'a [LogEntry], log: &str, header: &Header) -> Result<&'a LogEntry> {
    Ok(&entries[entries.len() - number_of(&header.id, entries, log)?])
}

fn delete_entry(
    path: &Path,
    log: &str,
    entry: &LogEntry,
    name: &str,
    progress: &mut Progress,
) -> Result<()> {
    if progress.allows(format_args!("delete {name}")) {
        let range = entry.own_range(log);
        disk::replace(path, &[&log[..range.start], &log[range.end..]].concat())?;
        progress.steps.push(format!("deleted {name}"));
    }
    Ok(())
}

fn copy_name(header: &Header) -> String {
    format!("{}-{}.md", header.created_at.format("%Y%m%d-%H%M%S%.3f"), header.track)
}

impl<'p> Log<'p> {
    pub fn new(context: &'p Context) -> Self {
        Self { context, path: path(context), loaded: RefCell::default() }
    }

    fn load(&self) -> Result<()> {
        let text = self.context.read(&self.path)?.unwrap_or_default();
        validate::no_conflict(&text).map_err(|error| error.within(FILE))?;
        if text.contains('\r') && !text.contains('\n') {
            return Err(Error::declined(
                "its lines end in CR alone",
                "Save it with LF or CRLF line endings.",
            )
            .within(FILE));
        }
        let entries = log::entries(&text);
        self.loaded.replace((text, entries));
        Ok(())
    }
}

impl Store for Log<'_> {
    fn tracks(&self) -> TrackRule {
        TrackRule::ByBranch
    }

    fn list(&self, malformed: &[String]) -> Result<Listing> {
        self.load()?;
        let (text, entries) = &*self.loaded.borrow();
        let mut listing = Listing::default();
        let mut on_track = HashMap::<_, Vec<usize>>::new();
        for (index, entry) in entries.iter().rev().enumerate() {
            let id = id(index + 1, entry, text);
            let header = entry.header(text);
            listing.newest_is_unreadable = header.is_err();
            match header {
                Err(error) => listing.unreadable.push(error.within(id)),
                Ok(_) if malformed.contains(&id) => {}
                Ok(header) => {
                    let mut header =
                        Header { id, location: Location::Path(self.path.clone()), ..header };
                    let earlier = on_track.entry(header.track.clone()).or_default();
                    if let Some(last) = earlier.last() {
                        header.follow(&listing.headers[*last]);
                    }
                    // We mark what we supersede, so two open entries of ours are a real fork.
                    // People who write entries by hand often leave the old status as it is.
                    if !entry.is_ours() {
                        for older in earlier.drain(..) {
                            listing.headers[older]
                                .superseded_by
                                .get_or_insert_with(|| header.date());
                        }
                    }
                    earlier.push(listing.headers.len());
                    listing.headers.push(header);
                }
            }
        }
        if let Some(flaw) = log::flaw_of_the_whole(text, entries) {
            listing.unreadable.push(flaw.within(FILE));
            listing.newest_is_unreadable = true;
        }
        listing.headers.reverse();
        Ok(listing)
    }

    fn find(&self, name: &str) -> Result<Option<Header>> {
        if !name.eq_ignore_ascii_case(FILE) && ending(name).and_then(number_and_mark).is_none() {
            return Ok(None);
        }
        let listing = self.list(&[])?;
        let (text, entries) = &*self.loaded.borrow();
        let number = match ending(name) {
            Some(_) => number_of(name, entries, text)?,
            None if entries.is_empty() => return Ok(None),
            None => entries.len(),
        };
        let id = id(number, &entries[entries.len() - number], text);
        match listing.unreadable.into_iter().find(|error| error.subject.as_ref() == Some(&id)) {
            Some(error) => Err(error),
            None => Ok(listing.headers.into_iter().find(|header| header.id == id)),
        }
    }

    fn bare_number(&self, name: &str) -> Option<usize> {
        name.rsplit_once('#')?.1.parse().ok()
    }

    fn renumbered_by_forgetting(&self, header: &Header) -> Result<Option<usize>> {
        let (text, entries) = &*self.loaded.borrow();
        let number = number_of(&header.id, entries, text)?;
        Ok((number < entries.len()).then_some(number))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let (text, entries) = &*self.loaded.borrow();
        entry(entries, text, header)?
            .note(text, header.clone())
            .map_err(|error| error.within(&header.id))
    }

    fn render(&self, note: &Note) -> String {
        log::render(note)
    }

    fn append(&self, note: &Note, open: Option<&Header>, progress: &mut Progress) -> Result<Place> {
        self.load()?;
        let (text, entries) = &*self.loaded.borrow();
        let superseded = open.map(|header| entry(entries, text, header)).transpose()?;
        let updated = log::prepend(text, note, entries.first(), superseded);
        if updated.len() as u64 > disk::MAX_FILE_BYTES {
            let cause = format!("this entry would take {FILE} over the limit of 16 MiB");
            return Err(Error::declined(cause, "Move its oldest entries to another file."));
        }
        if progress.allows(format_args!("add an entry to {FILE}")) {
            disk::replace(&self.path, &updated)?;
            progress.unread_copy = keep_copy(
                self.context,
                self.context.safe_folder("log").as_deref(),
                &copy_name(&note.header),
                &self.render(note),
            );
        }
        let rendered = self.render(note);
        let id = match log::entries(&rendered).first() {
            Some(entry) => id(entries.len() + 1, entry, &rendered),
            None => FILE.into(),
        };
        Ok(Place::file(id, &self.path))
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let exact = self.read(header).map_or_else(|_| header.clone(), |note| note.header);
        let (text, entries) = &*self.loaded.borrow();
        let doomed = entry(entries, text, header)?;
        let others = worktrees(self.context)?.into_iter().skip(1);
        delete_entry(&self.path, text, doomed, &header.id, progress)?;
        for root in others {
            let path = disk::any_case(&root, FILE);
            let Some(theirs) = links::read(&root, &path)? else { continue };
            let mark = doomed.mark(text);
            if let Some(copy) =
                log::entries(&theirs).iter().find(|entry| entry.mark(&theirs) == mark)
            {
                delete_entry(
                    &path,
                    &theirs,
                    copy,
                    &format!("its copy in {}", path.display()),
                    progress,
                )?;
            }
        }
        delete(
            self.context.safe_folder("log").map(|folder| folder.join(copy_name(&exact))),
            progress,
        )
    }

    fn introduction(&self) -> &'static str {
        "For agents without the hooks, add this line to CLAUDE.md: \
         Read the newest entry of RepoHandover.md before starting work."
    }
}
