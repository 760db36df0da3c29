//! The files store: one file a note in `.handoffs/`, never edited once written.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::interface::{Listing, Store};
use super::local::worktrees;
use super::progress::{Progress, delete, keep_copy};
use super::{TrackRule, lineage};
use crate::context::Context;
use crate::format::checkpoint;
use crate::model::text::slug;
use crate::model::{Error, Header, Location, Note, Place, Result, StoreKind};
use crate::{disk, links};

const FOLDER: &str = StoreKind::FILES_FOLDER;

pub(super) fn sign(context: &Context) -> Result<Option<&'static str>> {
    let has_notes = Files::new(context).markdown_files()?.keys().any(|name| is_dated(name));
    Ok(has_notes.then_some("notes in .handoffs/"))
}

pub(super) struct Files<'p> {
    context: &'p Context,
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
    links::stamp_of(name).is_some()
}

impl<'p> Files<'p> {
    pub fn new(context: &'p Context) -> Self {
        Self { context, folder: context.root.join(FOLDER), copies: context.safe_folder("notes") }
    }

    /// By name. The work tree's file wins over the safety copy of the same name.
    fn markdown_files(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::new();
        links::guard(&self.context.root, &self.folder)?;
        for folder in self.copies.iter().chain([&self.folder]) {
            for name in disk::names(folder)? {
                if name.to_lowercase().ends_with(".md") {
                    files.insert(name.clone(), folder.join(name));
                }
            }
        }
        Ok(files)
    }

    fn text(&self, path: &Path) -> Result<String> {
        let text = if path.is_symlink() { self.context.read(path) } else { disk::read(path) };
        text?.ok_or_else(|| Error::declined("it has just been deleted", "Try again."))
    }

    /// In the git directory, so that it holds for every worktree and outlasts `git clean -x`.
    fn mark_of_privacy(&self) -> Option<PathBuf> {
        self.context.safe_folder("private")
    }

    fn is_ignored(&self) -> bool {
        self.folder.join(".gitignore").exists()
    }

    fn ignore_if_private(&self) -> Result<()> {
        let mark = self.mark_of_privacy().filter(|mark| mark.exists());
        match (self.context.config.share, mark) {
            (Some(false), _) => disk::create_ignored_folder(&self.folder),
            (None, Some(mark)) if !self.is_ignored() => {
                let mut names = disk::entries(&self.folder).map(|entry| entry.file_name());
                if names.any(|name| is_dated(&name.to_string_lossy())) {
                    // The user has deleted the .gitignore, which is how notes come to be shared.
                    return std::fs::remove_file(&mark).map_err(Error::io("delete", &mark));
                }
                disk::create_ignored_folder(&self.folder)
            }
            _ => Ok(()),
        }
    }

    /// Writes a note in `folder` under a name that is free.
    fn write_in(&self, folder: &Path, note: &Note, progress: &mut Progress) -> Result<Place> {
        links::guard(&self.context.root, &self.folder)?;
        let text = self.render(note);
        let words = slug(&note.header.title, 48);
        let stem = format!(
            "{}-{}",
            note.header.created_at.format("%Y%m%d-%H%M%S"),
            if words.is_empty() { "note" } else { &words }
        );
        let mut name = format!("{stem}.md");
        let mut attempt = 1;
        while !self.write_unless_taken(folder, &name, &text, progress)? {
            attempt += 1;
            name = format!("{stem}-{attempt}.md");
        }
        Ok(Place::file(id(&name), folder.join(name)))
    }

    /// Returns false if a note or a safety copy has that name.
    fn write_unless_taken(
        &self,
        folder: &Path,
        name: &str,
        text: &str,
        progress: &mut Progress,
    ) -> Result<bool> {
        if self.copies.iter().chain([&self.folder]).any(|folder| folder.join(name).exists()) {
            return Ok(false);
        }
        if folder != self.folder {
            let path = folder.join(name);
            return Ok(!progress.allows(format_args!("write {}", path.display()))
                || disk::create(&path, text, None)?);
        }
        if progress.allows(format_args!("write {}", id(name))) {
            self.ignore_if_private()?;
            if !disk::create(&self.folder.join(name), text, None)? {
                return Ok(false);
            }
            keep_copy(self.context, self.copies.as_deref(), name, text);
        }
        Ok(true)
    }

    /// The safety copy of a note that a crash or an editor has emptied or cut short.
    fn whole_copy(&self, name: &str, path: &Path) -> Option<PathBuf> {
        let copy = self.copies.as_ref()?.join(name);
        let whole = self.text(&copy).ok()?;
        let left = self.text(path).ok()?;
        let left = left.trim_matches(['\0', '\n', '\r', ' ']);
        (whole.starts_with(left) && whole.trim() != left).then_some(copy)
    }

    /// The same as `header`, from the safety copy if need be, with a caution if it was.
    fn header_or_its_copys(
        &self,
        name: &str,
        path: &Path,
        cautions: &mut Vec<String>,
    ) -> Result<Option<checkpoint::ListedNote>> {
        self.header(name, path).or_else(|error| {
            let copy = self.whole_copy(name, path).ok_or(error)?;
            cautions
                .push(format!("{} is empty or cut short, so its safety copy is used", id(name)));
            self.header(name, &copy)
        })
    }

    /// `None` for Markdown that does not claim to be a checkpoint.
    fn header(&self, name: &str, path: &Path) -> Result<Option<checkpoint::ListedNote>> {
        let text = match self.text(path) {
            Err(_) if !is_dated(name) => return Ok(None),
            other => other?,
        };
        let (mut header, chained) = match checkpoint::skim(&text) {
            Some(listed) => listed,
            None if !is_dated(name) && !checkpoint::is_one(&text) => {
                return Ok(None);
            }
            None => checkpoint::parse(&text).map(|(note, chained)| (note.header, chained))?,
        };
        header.previous = header.previous.map(|previous| id(self::name(&previous)));
        header.id = id(name);
        header.location = Location::Path(path.into());
        Ok(Some((header, chained)))
    }
}

impl Store for Files<'_> {
    fn tracks(&self) -> TrackRule {
        TrackRule::ByBranch
    }

    fn list(&self, malformed: &[String]) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut notes = Vec::new();
        // The latest time in the name of a readable note, and of an unreadable one.
        let mut newest_read = None;
        let mut newest_unread = None;
        for (name, path) in self.markdown_files()? {
            let stamp = links::stamp_of(&name).map(String::from);
            match self.header_or_its_copys(&name, &path, &mut listing.cautions) {
                Ok(None) => {}
                Ok(Some(listed)) => {
                    newest_read = newest_read.max(stamp);
                    notes.extend((!malformed.contains(&listed.0.id)).then_some(listed));
                }
                Err(error) => {
                    newest_unread = newest_unread.max(stamp);
                    listing.unreadable.push(error.within(id(&name)));
                }
            }
        }
        listing.newest_is_unreadable = newest_unread >= newest_read;
        let mut tracks = HashMap::new();
        for (header, _) in notes.iter_mut().filter(|(_, chained)| !chained) {
            let track = tracks
                .entry(header.branch.clone())
                .or_insert_with(|| self.context.track_of(header.branch.as_deref()));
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
        let bare = wanted == file && !self.context.env.cwd.join(file).exists();
        let files = self.markdown_files()?;
        let Some(path) = files.get(file) else { return Ok(None) };
        if wanted != id(file) && !in_copies && !bare {
            return Ok(None);
        }
        self.header_or_its_copys(file, path, &mut Vec::new())
            .map_err(|error| error.within(id(file)))?;
        Ok(self.list(&[])?.headers.into_iter().find(|header| header.id == id(file)))
    }

    fn read(&self, header: &Header) -> Result<Note> {
        let Location::Path(path) = &header.location else {
            return Err(Error::declined(format!("{} is not a file", header.id), "Name a file."));
        };
        let parsed = self.text(path).and_then(|text| checkpoint::parse(&text));
        let (note, _) = parsed.map_err(|error| error.within(&header.id))?;
        Ok(Note { header: header.clone(), ..note })
    }

    fn render(&self, note: &Note) -> String {
        checkpoint::render(note)
    }

    fn append(
        &self,
        note: &Note,
        _open: Option<&Header>,
        progress: &mut Progress,
    ) -> Result<Place> {
        self.write_in(&self.folder, note, progress)
    }

    /// The safety copies are read as notes, and a file of the same name that arrives later wins.
    fn take_in(&self, note: &Note, _: Option<&Header>, progress: &mut Progress) -> Result<Place> {
        self.write_in(self.copies.as_ref().unwrap_or(&self.folder), note, progress)
    }

    fn keep_private(&self, progress: &mut Progress) -> Result<()> {
        links::guard(&self.context.root, &self.folder)?;
        if progress.allows(format_args!("make {FOLDER}/ ignore itself")) {
            disk::create_ignored_folder(&self.folder)?;
            if let Some(mark) = self.mark_of_privacy() {
                // A sandbox may forbid this, and then only this worktree's notes are private.
                let _ = disk::create(&mark, "", None);
            }
        }
        Ok(())
    }

    fn forget(&self, header: &Header, progress: &mut Progress) -> Result<()> {
        let mut folders = Vec::from_iter(self.copies.clone());
        for root in worktrees(self.context)? {
            let folder = root.join(FOLDER);
            if links::guard(&root, &folder).is_ok() {
                folders.push(folder);
            }
        }
        delete(folders.iter().map(|folder| folder.join(name(&header.id))), progress)
    }

    fn introduction(&self) -> &'static str {
        let Some(repo) = &self.context.repo else { return "Notes are kept in .handoffs/." };
        if self.context.config.share == Some(false) {
            return "With `share = false`, git ignores .handoffs/, so these notes stay on this machine.";
        }
        if self.is_ignored() {
            return "Git ignores these notes. To share them, delete .handoffs/.gitignore and commit the folder.";
        }
        if id("note.md").parse().is_ok_and(|note| repo.ignores(&note) == Ok(true)) {
            return "Git ignores .handoffs/, so these notes stay on this machine.";
        }
        "Commit .handoffs/ to share notes with teammates and other machines. To keep them to yourself, \
         set `share = false` in .handoff.toml or add .handoffs/ to .gitignore."
    }
}
