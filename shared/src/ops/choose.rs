//! Which note is meant. When several fit, they are listed and none is taken.

use super::Notes;
use crate::model::text::{ago, clip, shell_word, some_of};
use crate::model::{Error, Header, Location, Note, Result, Track};
use crate::store::{Listing, Tracks};
use crate::{disk, drift};

const HAND_WRITTEN: [&str; 3] = ["HANDOFF.md", "HANDOVER.md", "NEXT_SESSION.md"];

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
                            // Where there are several there may be hundreds, so all are found at once.
                            if malformed.len() == 3 {
                                for header in self.store.list(&malformed)?.headers {
                                    let error = self.store.read(&header).err();
                                    malformed.extend(error.is_some().then_some(header.id));
                                    errors.splice(..0, error);
                                }
                            }
                            continue 'list;
                        }
                    }
                }
                if foreign.is_empty() {
                    listing.newest_is_unreadable |= !errors.is_empty();
                    listing.unreadable.extend(errors);
                    self.warn_of(&listing.unreadable);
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

    fn warn_of(&self, unreadable: &[Error]) {
        unreadable.iter().rev().take(5).for_each(|error| self.warn(format!("passed over {error}")));
        if unreadable.len() > 5 {
            self.warn(format!("passed over {} more that cannot be read", unreadable.len() - 5));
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
            let on = |name: &String| {
                headers.iter().filter(|h| h.branch.as_ref() == Some(name)).collect::<Vec<_>>()
            };
            let renamed =
                std::iter::once_with(|| self.former_names(branch.as_deref(), headers)).flatten();
            let on_branch = branch
                .iter()
                .cloned()
                .chain(renamed)
                .map(|name| on(&name))
                .find(|notes| !notes.is_empty());
            on_branch.unwrap_or_else(|| {
                headers.iter().find(|header| header.branch.is_none()).into_iter().collect()
            })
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

    /// A note follows its branch through `git branch -m`.
    fn former_names(&self, branch: Option<&str>, open: &[Header]) -> Vec<String> {
        let known = self.project.repo.as_ref().zip(branch).filter(|_| !open.is_empty());
        known.map(|(repo, branch)| repo.former_names(branch)).unwrap_or_default()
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
        self.misplaced(&open.notes).into_iter().for_each(|warning| self.warn(warning));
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
                let name = shell_word(&name);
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
}
