//! Which note is meant. When several fit, they are listed and none is taken.

use std::path::Path;

use super::Notes;
use crate::model::text::{ago, clip, some_of};
use crate::model::{Error, ErrorKind, Header, Location, Note, Result, StoreKind, Track};
use crate::note::format::{self, checkpoint, draft, log, next};
use crate::note::validate;
use crate::session::Memory;
use crate::store::{self, Listing, Tracks};
use crate::{Project, disk, drift};

const HAND_WRITTEN: [&str; 3] = ["HANDOFF.md", "HANDOVER.md", "NEXT_SESSION.md"];
pub(super) const LAST_SEEN: &str = "last-issue.json";

pub(super) struct Open {
    /// The notes that were picked, read whole.
    pub notes: Vec<Note>,
    /// Every open note that is not known to be malformed or another project's.
    pub listing: Listing,
}

impl Notes<'_> {
    /// Reads the open notes that `pick` asks for. Should one turn out to be malformed or another
    /// project's, it is passed over and `pick` is asked again.
    pub(super) fn read_open(&self, pick: impl Fn(&[Header]) -> Vec<&Header>) -> Result<Open> {
        let (mut malformed, mut errors) = (Vec::new(), Vec::new());
        'list: loop {
            let mut listing = self.store.list(&malformed)?;
            listing.headers.retain(|header| header.is_open() && !malformed.contains(&header.id));
            loop {
                let (mut notes, mut foreign) = (Vec::new(), Vec::new());
                for header in pick(&listing.headers) {
                    match self.store.read(header) {
                        Ok(note) if self.is_foreign(&note) => foreign.push(note.header.id),
                        Ok(note) => notes.push(note),
                        Err(error) => {
                            malformed.push(header.id.clone());
                            errors.push(error);
                            continue 'list;
                        }
                    }
                }
                if foreign.is_empty() {
                    listing.newest_is_unreadable |= !errors.is_empty();
                    listing.unreadable.extend(errors);
                    listing
                        .unreadable
                        .iter()
                        .for_each(|error| self.warn(format!("passed over {error}")));
                    return Ok(Open { notes, listing });
                }
                self.warn(format!(
                    "passed over {}, saved in another project",
                    some_of(&foreign, 3)
                ));
                listing.headers.retain(|header| !foreign.contains(&header.id));
            }
        }
    }

    /// A remote store was named by the user, and so is never another project's.
    pub(super) fn is_foreign(&self, note: &Note) -> bool {
        let repo = self.project.repo.as_ref().filter(|_| !self.kind.is_remote());
        repo.is_some_and(|repo| drift::is_of_another_project(repo, &note.snapshot))
    }

    /// The open notes of the track that was named, else of the current branch, newest first.
    pub(super) fn here(&self) -> Result<Open> {
        let branch = self.project.branch();
        let by_branch = self.scope.track.is_none() && self.store.tracks() == Tracks::ByBranch;
        let track = self.scope.track.clone().unwrap_or_default();
        let mut open = self.read_open(|headers| {
            if !by_branch {
                return headers.iter().filter(|header| header.track == track).collect();
            }
            let on_branch: Vec<_> =
                headers.iter().filter(|h| branch.is_some() && h.branch == branch).collect();
            let branchless = headers.iter().find(|header| header.branch.is_none());
            if on_branch.is_empty() { branchless.into_iter().collect() } else { on_branch }
        })?;
        // A note saved on a detached HEAD does not belong to every branch.
        open.notes.retain(|note| {
            let detached = by_branch && note.header.branch.is_none() && note.snapshot.is_of_git();
            !detached
                || branch.is_none()
                || note.header.track == self.project.track_of(branch.as_deref())
        });
        Ok(open)
    }

    /// The one open note of `track`, if it has one.
    pub(super) fn open_on(&self, track: &Track) -> Result<Option<Note>> {
        let mut open =
            self.read_open(|headers| headers.iter().filter(|h| h.track == *track).collect())?;
        self.refuse_fork(&open.notes.iter().map(|note| &note.header).collect::<Vec<_>>())?;
        Ok(open.notes.pop())
    }

    pub(super) fn refuse_fork(&self, on_one_track: &[&Header]) -> Result<()> {
        let [newer, older, ..] = on_one_track else { return Ok(()) };
        let names: Vec<_> = on_one_track.iter().map(|header| self.name(header)).collect();
        Err(Error::declined(
            format!(
                "track {} has {} open notes: {}",
                newer.track,
                names.len(),
                names.join(" and ")
            ),
            self.store.fork_remedy(newer, older),
        ))
    }

    /// A note's id as it reads in a sentence.
    pub fn name(&self, header: &Header) -> String {
        let mark = if matches!(header.location, Location::Url(_)) { "#" } else { "" };
        format!("{mark}{}", header.id)
    }

    /// The note for this branch or track, else the project's only open one.
    pub(super) fn choose(&self) -> Result<Option<Note>> {
        let mut open = self.here()?;
        if open.notes.is_empty() && self.scope.track.is_none() {
            open = self.read_open(|headers| headers.iter().take(5).collect())?;
        }
        let Some(first) = open.notes.first() else {
            // With nothing else to go on, why a note could not be read is the answer.
            let cause = open.listing.unreadable.pop().filter(|_| open.listing.headers.is_empty());
            return cause.map_or(Ok(None), |error| {
                self.warnings.borrow_mut().retain(|warning| !warning.contains(&error.cause));
                Err(error)
            });
        };
        if open.notes.iter().any(|note| note.header.track != first.header.track) {
            let line = |note: &Note| format!("\n  {}", self.describe(&note.header));
            let lines: String = open.notes.iter().take(5).map(line).collect();
            return Err(Error::declined(
                format!("several open notes could be meant:{lines}"),
                "Choose one with --track; `handoff tracks` lists them all.",
            ));
        }
        let on_track: Vec<_> =
            open.listing.headers.iter().filter(|h| h.track == first.header.track).collect();
        let note =
            if on_track.len() > 1 { self.open_on(&first.header.track)? } else { open.notes.pop() };
        note.iter().for_each(|note| self.remember(&note.header));
        Ok(note)
    }

    pub(super) fn describe(&self, header: &Header) -> String {
        let branch = header
            .branch
            .as_ref()
            .map_or(String::new(), |branch| format!(" on {}", clip(branch, 60)));
        let age = ago(self.project.now() - header.created_at);
        format!(
            "{}: \"{}\"{branch}, {age} ({})",
            header.track,
            clip(&header.title, 80),
            self.name(header)
        )
    }

    /// Hooks never use the network, so they go by the issue that a command last saw.
    pub(super) fn remember(&self, header: &Header) {
        if let Location::Url(_) = header.location {
            let seen = header.is_open().then(|| {
                format!(
                    "#{}, \"{}\", on track {}",
                    header.id,
                    clip(&header.title, 80),
                    header.track
                )
            });
            // Losing this costs only a name in the next briefing.
            let _ =
                Memory::of_worktree(self.project).and_then(|memory| memory.set(LAST_SEEN, &seen));
        }
    }

    pub(super) fn no_note(&self) -> Error {
        let cause = match &self.scope.track {
            Some(track) => format!("there is no open note on track {track}"),
            None => "there is no open note in this project".into(),
        };
        let mut files = HAND_WRITTEN.iter().map(|name| disk::any_case(&self.project.root, name));
        let hint = match files.find(|path| path.is_file()) {
            Some(path) => {
                let name =
                    path.strip_prefix(&self.project.env.cwd).unwrap_or(&path).to_string_lossy();
                let name = crate::model::text::shell_word(&name);
                format!(
                    "It has {name}: read that with `handoff resume {name}`, or start a chain from it with `handoff adopt {name}`."
                )
            }
            None => {
                "Save one with /handoff, or with `handoff save --title TITLE --next STEP`.".into()
            }
        };
        Error::declined(cause, hint)
    }

    /// The store's own note of this name, if it has one.
    pub(super) fn stored(&self, name: &str) -> Result<Option<Header>> {
        let inside = self.project.inside(Path::new(name)).map(|path| path.to_string());
        let by_path = inside
            .filter(|path| path != name && !self.kind.is_remote())
            .map(|path| self.store.find(&path));
        by_path
            .transpose()?
            .flatten()
            .map_or_else(|| self.store.find(name), |header| Ok(Some(header)))
    }

    /// The note that was named, whether or not it is in the store, else the chosen one.
    pub(super) fn named_or_chosen(&self, name: Option<&str>) -> Result<Note> {
        let Some(name) = name else { return self.choose()?.ok_or_else(|| self.no_note()) };
        match self.stored(name)? {
            Some(header) => self.store.read(&header),
            None => read_any(self.project, Path::new(name)),
        }
    }

    pub fn current(&self) -> Result<Header> {
        Ok(self.named_or_chosen(None)?.header)
    }

    /// A note's text without its snapshot.
    pub fn show(&self, name: Option<&str>) -> Result<(Header, String)> {
        self.named_or_chosen(name).map(|note| (note.header, note.body))
    }
}

/// The text of a file that the user named. One in the project may not be a link out of it.
pub(super) fn read_named(project: &Project, name: &Path) -> Result<String> {
    let path = project.env.cwd.join(name);
    let in_project = crate::model::RepoPath::below(&project.root, &path).is_some();
    let text = if in_project { project.read(&path) } else { disk::read(&path) };
    let text = text.map_err(|error| Error { kind: ErrorKind::Declined, ..error })?;
    text.ok_or_else(|| {
        Error::declined(
            format!("there is no file {}", name.display()),
            "Check the name; `handoff tracks` lists the open notes.",
        )
    })
}

/// Reads a file in whichever format it is in.
fn read_any(project: &Project, name: &Path) -> Result<Note> {
    let text = read_named(project, name)?;
    let path = project.env.cwd.join(name);
    let modified = store::modified(project, &path);
    let parse = || {
        validate::no_conflict(&text)?;
        let entries = log::entries(&text);
        let newest_entry = entries.first().map(|entry| entry.note(&text, entry.header(&text)?));
        match (format::detect(&text), newest_entry) {
            (Some(StoreKind::Files), _) => Ok(checkpoint::parse(&text)?.0),
            (Some(StoreKind::Next), _) => next::parse(&text, modified),
            (Some(StoreKind::Log), Some(Ok(note))) => Ok(note),
            _ if text.contains(char::is_alphanumeric) => {
                Ok(draft::hand_written(&text, &name.to_string_lossy(), modified))
            }
            _ => Err(Error::declined("it is empty", "Name a file that holds a note.")),
        }
    };
    let mut note = parse().map_err(|error| error.within(name.display()))?;
    note.header.id = name.display().to_string();
    note.header.location = Location::Path(path);
    Ok(note)
}
