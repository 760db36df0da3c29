//! The log store: every note is an entry in `RepoHandover.md`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use super::{Listing, Progress, Store, Tracks, delete};
use crate::model::{Error, Header, Location, Note, Result};
use crate::note::format::log::{self, Entry};
use crate::note::validate;
use crate::{Project, disk};

pub(super) const FILE: &str = "RepoHandover.md";

pub(super) fn path(project: &Project) -> PathBuf {
    disk::any_case(&project.root, FILE)
}

pub(super) struct Log<'p> {
    project: &'p Project,
    path: PathBuf,
    /// The file as it was last listed, which is what the listed ids refer to.
    loaded: RefCell<(String, Vec<Entry>)>,
}

/// Entries are numbered from the oldest, so that a new one renames none.
fn id(number: usize) -> String {
    format!("{FILE}#{number}")
}

fn entry<'a>(entries: &'a [Entry], header: &Header) -> Result<&'a Entry> {
    let number = header.id.rsplit('#').next().and_then(|number| number.parse().ok());
    let found = number.and_then(|number| entries.get(entries.len().checked_sub(number)?));
    found.ok_or_else(|| {
        Error::declined(format!("{} is no longer in the log", header.id), "Try again.")
    })
}

fn copy_name(header: &Header) -> String {
    format!("{}-{}.md", header.created_at.format("%Y%m%d-%H%M%S%.3f"), header.track)
}

impl<'p> Log<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, path: path(project), loaded: RefCell::default() }
    }

    fn load(&self) -> Result<()> {
        let text = self.project.read(&self.path)?.unwrap_or_default();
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
    fn tracks(&self) -> Tracks {
        Tracks::ByBranch
    }

    fn list(&self, malformed: &[String]) -> Result<Listing> {
        self.load()?;
        let (text, entries) = &*self.loaded.borrow();
        let mut listing = Listing::default();
        let mut on_track = HashMap::<_, Vec<usize>>::new();
        for (index, entry) in entries.iter().rev().enumerate() {
            let id = id(index + 1);
            let header = entry.header(text);
            listing.newest_is_unreadable = header.is_err();
            match header {
                Err(error) => listing.unreadable.push(error.within(id)),
                Ok(_) if malformed.contains(&id) => {}
                Ok(header) => {
                    let mut header =
                        Header { id, location: Location::Path(self.path.clone()), ..header };
                    let earlier = on_track.entry(header.track.clone()).or_default();
                    earlier
                        .last()
                        .into_iter()
                        .for_each(|last| header.follow(&listing.headers[*last]));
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
        if let Some(doubt) = log::doubt(text, entries) {
            listing.unreadable.push(doubt.within(FILE));
            listing.newest_is_unreadable = true;
        }
        listing.headers.reverse();
        Ok(listing)
    }

    fn find(&self, name: &str) -> Result<Option<Header>> {
        let (file, number) =
            name.split_once('#').map_or((name, None), |(file, number)| (file, Some(number)));
        if !file.eq_ignore_ascii_case(FILE) {
            return Ok(None);
        }
        let listing = self.list(&[])?;
        let Some(number) =
            number.map_or(Some(self.loaded.borrow().1.len()), |number| number.parse().ok())
        else {
            return Ok(None);
        };
        let unreadable =
            listing.unreadable.into_iter().find(|error| error.subject == Some(id(number)));
        unreadable
            .map_or(Ok(listing.headers.into_iter().find(|header| header.id == id(number))), Err)
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let (text, entries) = &*self.loaded.borrow();
        entry(entries, header)?.note(text, header.clone()).map_err(|error| error.within(&header.id))
    }

    fn render(&self, note: &Note) -> String {
        log::render(note)
    }

    fn append(
        &self,
        note: &mut Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<()> {
        self.load()?;
        let (text, entries) = &*self.loaded.borrow();
        let superseded = open.map(|header| entry(entries, header)).transpose()?;
        let updated = log::prepend(text, note, entries.first(), superseded);
        if updated.len() as u64 > disk::MAX_FILE_BYTES {
            let cause = format!("this entry would take {FILE} over the limit of 16 MiB");
            return Err(Error::declined(cause, "Move its oldest entries to another file."));
        }
        if progress.allows(format_args!("add an entry to {FILE}")) {
            disk::replace(&self.path, &updated)?;
            progress.unread_copy = progress.keep_copy(
                self.project.safe_folder("log").as_deref(),
                &copy_name(&note.header),
                &self.render(note),
            );
        }
        (note.header.id, note.header.location) =
            (id(entries.len() + 1), Location::Path(self.path.clone()));
        Ok(())
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let exact = self.read(header).map_or_else(|_| header.clone(), |note| note.header);
        let (text, entries) = &*self.loaded.borrow();
        let range = entry(entries, header)?.own_range(text);
        if progress.allows(format_args!("delete {}", header.id)) {
            disk::replace(&self.path, &[&text[..range.start], &text[range.end..]].concat())?;
            progress.steps.push(format!("deleted {}", header.id));
        }
        delete(
            self.project.safe_folder("log").map(|folder| folder.join(copy_name(&exact))),
            progress,
        )
    }

    fn introduction(&self) -> &'static str {
        "For agents without the hooks, add this line to CLAUDE.md: \
         Read the newest entry of RepoHandover.md before starting work."
    }
}
