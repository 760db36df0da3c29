//! The files store: one file a note in `.handoffs/`, never edited once written.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::{Listing, Progress, Store, Tracks, delete, lineage, worktrees};
use crate::model::text::slug;
use crate::model::{Error, Header, Location, Note, Result, StoreKind};
use crate::note::format::{self, checkpoint};
use crate::{Project, disk};

const FOLDER: &str = ".handoffs";
const STAMP_LENGTH: usize = "YYYYMMDD-HHMMSS".len();

pub(super) struct Files<'p> {
    project: &'p Project,
    folder: PathBuf,
    copies: Option<PathBuf>,
}

fn id(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn name(id: &str) -> &str {
    id.rsplit(['/', '\\']).next().unwrap_or(id)
}

fn is_dated(name: &str) -> bool {
    name.get(..STAMP_LENGTH).is_some_and(|stamp| {
        stamp.bytes().enumerate().all(|(i, b)| if i == 8 { b == b'-' } else { b.is_ascii_digit() })
    })
}

impl<'p> Files<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, folder: project.root.join(FOLDER), copies: project.safe_folder("notes") }
    }

    /// Safety copies first, so that the work tree's file of the same name wins.
    fn markdown_files(&self) -> impl Iterator<Item = (String, std::fs::DirEntry)> {
        let folder =
            disk::confine(&self.project.root, &self.folder).is_ok().then_some(&self.folder);
        let entries = self.copies.iter().chain(folder).flat_map(|folder| disk::entries(folder));
        let named =
            entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)));
        named.filter(|(name, _)| name.to_lowercase().ends_with(".md"))
    }

    pub fn has_notes(&self) -> bool {
        self.markdown_files().any(|(name, _)| is_dated(&name))
    }

    fn text(&self, path: &Path, is_link: bool) -> Result<String> {
        let text = if is_link { self.project.read(path) } else { disk::read(path) };
        text?.ok_or_else(|| Error::declined("it has just been deleted", "Try again."))
    }

    /// `None` for Markdown that does not claim to be a checkpoint.
    fn header(&self, name: &str, entry: &std::fs::DirEntry) -> Result<Option<checkpoint::Listed>> {
        let path = entry.path();
        let text = match self.text(&path, entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            Err(_) if !is_dated(name) => return Ok(None),
            other => other?,
        };
        let (mut header, chained) = match checkpoint::skim(&text) {
            Some(listed) => listed,
            None if !is_dated(name) && format::detect(&text) != Some(StoreKind::Files) => {
                return Ok(None);
            }
            None => checkpoint::parse(&text).map(|(note, chained)| (note.header, chained))?,
        };
        header.previous = header.previous.map(|previous| id(self::name(&previous)));
        (header.id, header.location) = (id(name), Location::Path(path));
        Ok(Some((header, chained)))
    }
}

impl Store for Files<'_> {
    fn tracks(&self) -> Tracks {
        Tracks::ByBranch
    }

    fn list(&self, malformed: &[String]) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut notes = Vec::new();
        // The latest time in the name of a readable note, and of an unreadable one.
        let (mut newest_read, mut newest_unread) = (None, None);
        let stamp = |name: &str| is_dated(name).then(|| name[..STAMP_LENGTH].to_owned());
        for (name, entry) in self.markdown_files().collect::<BTreeMap<_, _>>() {
            match self.header(&name, &entry) {
                Ok(None) => {}
                Ok(Some(listed)) => {
                    newest_read = newest_read.max(stamp(&name));
                    notes.extend((!malformed.contains(&listed.0.id)).then_some(listed));
                }
                Err(error) => {
                    newest_unread = newest_unread.max(stamp(&name));
                    listing.unreadable.push(error.within(id(&name)));
                }
            }
        }
        listing.newest_is_unreadable = newest_unread >= newest_read;
        let mut tracks = HashMap::new();
        for (header, _) in notes.iter_mut().filter(|(_, chained)| !chained) {
            let track = tracks
                .entry(header.branch.clone())
                .or_insert_with(|| self.project.track_of(header.branch.as_deref()));
            header.track = track.clone();
        }
        notes.sort_by_key(|(header, _)| (header.created_at, header.round, header.id.len()));
        notes.reverse();
        Ok(Listing { headers: lineage::link(notes), ..listing })
    }

    fn find(&self, wanted: &str) -> Result<Option<Header>> {
        let file = name(wanted);
        let in_copies =
            self.copies.as_ref().is_some_and(|copies| Path::new(wanted) == copies.join(file));
        let bare = wanted == file && !self.project.env.cwd.join(file).exists();
        let entry = self.markdown_files().filter(|(name, _)| name == file).last();
        let Some((_, entry)) = entry.filter(|_| wanted == id(file) || in_copies || bare) else {
            return Ok(None);
        };
        self.header(file, &entry).map_err(|error| error.within(id(file)))?;
        Ok(self.list(&[])?.headers.into_iter().find(|header| header.id == id(file)))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let path = PathBuf::from(header.location.to_string());
        let parsed = self.text(&path, path.is_symlink()).and_then(|text| checkpoint::parse(&text));
        let (note, _) = parsed.map_err(|error| error.within(&header.id))?;
        Ok(Note { header: header.clone(), ..note })
    }

    fn render(&self, note: &Note) -> String {
        checkpoint::render(note)
    }

    fn append(
        &self,
        note: &mut Note,
        _open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<()> {
        disk::confine(&self.project.root, &self.folder)?;
        let text = self.render(note);
        let words = Some(slug(&note.header.title, 48)).filter(|words| !words.is_empty());
        let stem = format!(
            "{}-{}",
            note.header.created_at.format("%Y%m%d-%H%M%S"),
            words.as_deref().unwrap_or("note")
        );
        for attempt in 1.. {
            let name =
                if attempt == 1 { format!("{stem}.md") } else { format!("{stem}-{attempt}.md") };
            let path = self.folder.join(&name);
            if path.exists()
                || self.copies.as_ref().is_some_and(|copies| copies.join(&name).exists())
            {
                continue;
            }
            if progress.allows(format_args!("write {}", id(&name))) {
                if !self.project.config.share {
                    disk::create_ignored_folder(&self.folder)?;
                }
                if !disk::create(&path, &text, None)? {
                    continue;
                }
                progress.keep_copy(self.copies.as_deref(), &name, &text);
            }
            (note.header.id, note.header.location) = (id(&name), Location::Path(path));
            break;
        }
        Ok(())
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let mut folders = Vec::from_iter(self.copies.clone());
        for root in worktrees(self.project)? {
            let folder = root.join(FOLDER);
            if disk::confine(&root, &folder).is_ok() {
                folders.push(folder);
            }
        }
        delete(folders.iter().map(|folder| folder.join(name(&header.id))), progress)
    }

    fn introduction(&self) -> &'static str {
        if !self.project.config.share {
            return "With `share = false`, git ignores .handoffs/, so these notes stay on this machine.";
        }
        "Commit .handoffs/ to share notes with teammates and other machines. To keep them to yourself, \
         set `share = false` in .handoff.toml or add it to .gitignore."
    }
}
