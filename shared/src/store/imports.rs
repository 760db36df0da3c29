//! A log or a next file is one tracked file, so a pull would refuse to bring a change to it once an
//! import had made one. An imported note therefore waits in the git directory, and reads as the
//! newest of its track, until a pull brings it or a round is written after it.

use std::path::PathBuf;

use super::TrackRule;
use super::interface::{Listing, Store};
use super::local::no_longer_there;
use super::progress::{Progress, delete};
use crate::context::Context;
use crate::disk;
use crate::format::checkpoint;
use crate::model::{Error, Header, Location, Note, Place, Result, Track};

const PREFIX: &str = "imported-";

pub(super) struct WithImports<'p, S> {
    context: &'p Context,
    inner: S,
    /// Whether the project shows signs of using any store yet.
    has_a_store: fn(&Context) -> bool,
    folder: Option<PathBuf>,
}

fn is_an_import(header: &Header) -> bool {
    header.id.starts_with(PREFIX)
}

/// Whether `stored` is the imported note itself, or a round that came after it.
fn has_overtaken(stored: &Header, imported: &Header) -> bool {
    // A log's headings give the time only to the minute.
    let earlier_by = (imported.created_at - stored.created_at).num_seconds();
    let is_the_same = stored.title == imported.title && (0..60).contains(&earlier_by);
    is_the_same || (stored.track == imported.track && stored.created_at >= imported.created_at)
}

impl<'p, S: Store> WithImports<'p, S> {
    pub fn new(context: &'p Context, inner: S, has_a_store: fn(&Context) -> bool) -> Self {
        Self { context, inner, has_a_store, folder: context.safe_folder("imported") }
    }

    /// Every imported note, oldest first.
    fn imports(&self) -> Result<Vec<Note>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        let mut notes = Vec::new();
        for entry in disk::list(folder)? {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with(PREFIX)
                && let Some(text) = disk::read(&path)?
            {
                let (note, _) = checkpoint::parse(&text).map_err(|it| it.within(path.display()))?;
                notes.push(note.at(Place::file(name, path)));
            }
        }
        notes.sort_by_key(|note| note.header.created_at);
        Ok(notes)
    }

    /// `headers`, which are newest first, after the imports that still wait.
    fn with_those_waiting(&self, mut headers: Vec<Header>) -> Result<Vec<Header>> {
        let mut imports = self.imports()?;
        imports.retain(|note| !headers.iter().any(|stored| has_overtaken(stored, &note.header)));
        for Note { mut header, .. } in imports {
            let earlier = headers.iter_mut().find(|stored| stored.track == header.track);
            header.previous = earlier.map(|earlier| {
                earlier.superseded_by.get_or_insert(header.date());
                earlier.id.clone()
            });
            headers.insert(0, header);
        }
        Ok(headers)
    }

    /// Moves a track's imports into the store. Returns the track's open note there.
    fn settle(&self, track: &Track, progress: &mut Progress) -> Result<Option<Header>> {
        let open = || {
            let mut headers = self.inner.list(&[])?.headers.into_iter();
            Ok::<_, Error>(headers.find(|header| header.track == *track && header.is_open()))
        };
        let mut waiting = self.list(&[])?.headers;
        waiting.retain(|it| is_an_import(it) && it.track == *track && !progress.dry_run);
        for header in waiting.iter().rev() {
            let mut note = Note { body: String::new(), ..self.read(header)? };
            note.header.superseded_by = None;
            self.inner.append(&note, open()?.as_ref(), progress)?;
            self.forget(header, &mut Progress::default())?;
        }
        open()
    }
}

impl<S: Store> Store for WithImports<'_, S> {
    fn tracks(&self) -> TrackRule {
        self.inner.tracks()
    }

    fn list(&self, malformed: &[String]) -> Result<Listing> {
        let listing = self.inner.list(malformed)?;
        Ok(Listing { headers: self.with_those_waiting(listing.headers)?, ..listing })
    }

    fn every_round(&self) -> Result<Vec<Header>> {
        self.with_those_waiting(self.inner.every_round()?)
    }

    fn bare_number(&self, name: &str) -> Option<usize> {
        self.inner.bare_number(name)
    }

    fn renumbered_by_forgetting(&self, header: &Header) -> Result<Option<usize>> {
        if is_an_import(header) { Ok(None) } else { self.inner.renumbered_by_forgetting(header) }
    }

    fn find(&self, name: &str) -> Result<Option<Header>> {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
        if file.starts_with(PREFIX) {
            return Ok(self.list(&[])?.headers.into_iter().find(|header| header.id == file));
        }
        let Some(found) = self.inner.find(name)? else { return Ok(None) };
        if self.imports()?.is_empty() {
            return Ok(Some(found));
        }
        let listed = self.list(&[])?.headers.into_iter().find(|header| header.id == found.id);
        Ok(listed.or(Some(found)))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        if !is_an_import(header) {
            return self.inner.read(header);
        }
        match self.imports()?.into_iter().find(|note| note.header.id == header.id) {
            Some(note) => Ok(Note { header: header.clone(), ..note }),
            None => Err(no_longer_there(&header.id)),
        }
    }

    fn previous(&self, header: &Header) -> Result<Option<Header>> {
        match &header.previous {
            Some(id) if is_an_import(header) => self.find(id),
            None if is_an_import(header) => Ok(None),
            _ => self.inner.previous(header),
        }
    }

    fn render(&self, note: &Note) -> String {
        self.inner.render(note)
    }

    fn append(&self, note: &Note, open: Option<&Header>, progress: &mut Progress) -> Result<Place> {
        match open {
            Some(open) if is_an_import(open) => {
                let open = self.settle(&open.track, progress)?;
                self.inner.append(note, open.as_ref(), progress)
            }
            _ => self.inner.append(note, open, progress),
        }
    }

    fn take_in(
        &self,
        note: &Note,
        open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        let stored = self.inner.list(&[])?.headers;
        // A note cannot wait if it begins the store, or if it would not read as its track's newest.
        let can_wait = (self.has_a_store)(self.context)
            && !stored.iter().any(|it| has_overtaken(it, &note.header));
        let Some(folder) = self.folder.as_ref().filter(|_| can_wait) else {
            return self.append(note, open, progress);
        };
        let name = format!("{PREFIX}{}.md", note.header.created_at.format("%Y%m%d-%H%M%S%.3f"));
        let path = folder.join(&name);
        if progress.allows(format_args!("write {}", path.display())) {
            disk::replace(&path, &checkpoint::render(note))?;
        }
        Ok(Place::file(name, path))
    }

    /// An import that a pull has overtaken is a copy of the stored note, and goes with it.
    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let mut copies = self.imports()?;
        copies.retain(|note| match is_an_import(header) {
            true => note.header.id == header.id,
            false => has_overtaken(header, &note.header),
        });
        if !is_an_import(header) {
            self.inner.forget(header, progress)?;
        }
        let paths = copies.into_iter().filter_map(|note| match note.header.location {
            Location::Path(path) => Some(path),
            Location::Url(_) => None,
        });
        delete(paths, progress)
    }

    fn introduction(&self) -> &'static str {
        self.inner.introduction()
    }
}
