//! Which track a save goes on. docs/commands.md has the rules as a table.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Notes, working_set};
use crate::model::text::{clip, slug};
use crate::model::{Error, Note, RepoPath, Result, Role, Track};
use crate::session::{self, Shown};
use crate::store::Tracks;

/// Unrelated tasks change these too, so they say nothing about which work is which.
const CHANGED_BY_ALL: [&str; 6] =
    [".lock", "-lock.json", "-lock.yaml", "go.sum", "changelog.md", "changes.rst"];
const TITLE_CHARS_IN_A_TRACK: usize = 32;

pub struct Placement {
    /// `None` for a new track, which is named from the note's title.
    pub track: Option<Track>,
    /// Why, in words that follow "because".
    pub why: String,
    /// The open notes here that it leaves alone, newest first.
    pub others: Vec<Note>,
}

/// Whether a save continues an open note, and why.
struct Choice {
    index: Option<usize>,
    why: String,
}

impl Choice {
    fn of(index: Option<usize>, why: impl Into<String>) -> Self {
        Self { index, why: why.into() }
    }

    fn both_are_about(index: usize, path: &RepoPath) -> Self {
        Self::of(Some(index), format!("both are about {}", clip(path.as_str(), 80)))
    }
}

impl Notes<'_> {
    /// `listed` is the note's working set, as far as it is known yet.
    pub fn placement(&self, listed: &[RepoPath]) -> Result<Placement> {
        if self.scope.track.is_some() {
            let why = "you named it".into();
            return Ok(Placement { track: self.scope.track.clone(), why, others: Vec::new() });
        }
        let here = self.here()?;
        let mut notes = self.in_reach(&here)?;
        let Choice { index, why } = self.choice(&notes, listed);
        if let Some(index) = index {
            let track = Some(notes.remove(index).header.track);
            return Ok(Placement { track, why, others: notes });
        }

        let own = self.own_track();
        let is_taken = notes.iter().any(|note| note.header.track == own);
        let track = if self.store.tracks() == Tracks::OnlyDefault {
            Some(own)
        } else if is_taken || (self.is_on_the_trunk() && self.project.env.session.is_some()) {
            None
        } else {
            // `fix/login` and `fix-login` are different branches with one slug.
            let has_another_branch_its_name = here.listing.headers.iter().any(|header| {
                header.track == own
                    && self.project.branch().is_some()
                    && header
                        .branch
                        .as_ref()
                        .is_some_and(|it| self.project.track_of(Some(it)) == own)
            });
            let open = here.listing.headers.iter().map(|header| &header.track);
            Some(if has_another_branch_its_name {
                unused(own.as_str(), open.collect())
            } else {
                own
            })
        };
        Ok(Placement { track, why, others: notes })
    }

    fn choice(&self, notes: &[Note], listed: &[RepoPath]) -> Choice {
        if notes.is_empty() {
            return Choice::of(None, "there is no open note here");
        }
        if let Some(held) = self.saved_or_resumed_among(notes) {
            return Choice::of(Some(held), "this session has saved or resumed it");
        }
        if let Some((index, path)) = self.briefed_and_worked_on(notes) {
            return Choice::both_are_about(index, &path);
        }
        let on_the_trunk = self.is_on_the_trunk();
        let mut free: Vec<_> = notes.iter().enumerate().collect();
        free.retain(|(_, note)| !on_the_trunk || self.other_author(note).is_none());
        if free.is_empty() {
            return Choice::of(None, "what is open here is someone else's");
        }
        if self.store.tracks() == Tracks::OnlyDefault {
            return Choice::of(Some(0), "this store has only one track");
        }

        let mut own = listed.to_vec();
        if self.project.env.session.is_some() {
            // If git fails, the save says so, and goes by the working set alone.
            own.extend(session::touched(self.project).into_iter().flatten());
        }
        if on_the_trunk && self.project.env.session.is_some() {
            return self.by_paths(&free, &own);
        }
        // An entry that someone wrote by hand may be about anything, so it needs a sign of kinship.
        free.retain(|(_, note)| {
            let is_on_its_track =
                self.store.tracks() == Tracks::ByBranch || note.header.track == Track::default();
            let is_akin = note.snapshot.is_taken()
                || own.is_empty()
                || shared(&self.paths_of(note), &own).next().is_some();
            is_on_its_track && (is_akin || self.store.tracks() == Tracks::ByName)
        });
        match free.first() {
            Some((index, _)) => Choice::of(Some(*index), "it is this branch's open note"),
            None => Choice::of(None, "no open note here is about the same files"),
        }
    }

    fn by_paths(&self, notes: &[(usize, &Note)], own: &[RepoPath]) -> Choice {
        if let Some((index, path)) = self.sharing_most(notes, own) {
            return Choice::both_are_about(index, &path);
        }
        let mut without_evidence = notes.to_vec();
        without_evidence.retain(|(_, note)| {
            own.is_empty() || (note.snapshot.is_taken() && self.paths_of(note).is_empty())
        });
        match without_evidence[..] {
            [(only, _)] => Choice::of(Some(only), "no files show that this is other work"),
            [] => Choice::of(None, "no open note here is about the same files"),
            _ => Choice::of(None, "nothing shows which open note this continues"),
        }
    }

    /// The index of the note that this session was shown, and whose files it has worked on most,
    /// with one of those files.
    pub fn briefed_and_worked_on(&self, notes: &[Note]) -> Option<(usize, RepoPath)> {
        self.project.env.session.as_ref()?;
        let shown = Shown::all(self.project);
        let mut briefed: Vec<_> = notes.iter().enumerate().collect();
        briefed.retain(|(_, note)| shown.iter().any(|it| it.track == note.header.track));
        if briefed.is_empty() {
            return None;
        }
        // If git cannot say what it has touched, it is not known to hold any.
        self.sharing_most(&briefed, &session::touched(self.project).ok()?)
    }

    fn sharing_most(
        &self,
        notes: &[(usize, &Note)],
        own: &[RepoPath],
    ) -> Option<(usize, RepoPath)> {
        let mut sharing = Vec::new();
        for &(index, note) in notes {
            let theirs = self.paths_of(note);
            let common: BTreeSet<_> = shared(&theirs, own).collect();
            sharing
                .extend(common.first().map(|path| (Reverse(common.len()), index, (*path).clone())));
        }
        sharing.into_iter().min().map(|(_, index, path)| (index, path))
    }

    /// The files and folders that a note is about.
    fn paths_of(&self, note: &Note) -> Vec<RepoPath> {
        let mut paths = note.relevant_paths();
        match note.record() {
            Some(record) if record.touched.is_empty() && note.origin.machine.is_none() => {
                let dirty = record.paths.iter().filter(|(_, saved)| saved.dirty);
                paths.extend(dirty.map(|(path, _)| path.clone()));
            }
            Some(record) => paths.extend_from_slice(&record.touched),
            None => paths
                .extend(working_set::named_in(self.project, note.sections.get(Role::WorkingSet))),
        }
        paths
    }

    /// Where many tasks share a branch: the default one, or anywhere if the store ignores branches.
    pub fn is_on_the_trunk(&self) -> bool {
        self.own_track() == Track::default()
    }

    /// The track that a note goes on here, if nothing says otherwise.
    pub fn own_track(&self) -> Track {
        let (Some(repo), Tracks::ByBranch) = (&self.project.repo, self.store.tracks()) else {
            return Track::default();
        };
        match (repo.branch(), repo.detached_worktree()) {
            (Some(branch), _) => self.project.track_of(Some(&branch)),
            (None, Some(worktree)) => Track::from_words(&format!("detached-{worktree}")),
            (None, None) => Track::from_words("detached"),
        }
    }

    /// A track that no note has ever had, named from the first words of `title`.
    pub fn new_track(&self, title: &str) -> Result<Track> {
        if self.store.tracks() == Tracks::OnlyDefault {
            return Err(Error::declined(
                format!(
                    "the {} store has only one track, and cannot keep two notes open",
                    self.kind
                ),
                "Close the open note first, or choose another store.",
            ));
        }
        let words = slug(title, usize::MAX);
        let mut name = slug(title, TITLE_CHARS_IN_A_TRACK);
        if name != words
            && !words[name.len()..].starts_with('-')
            && let Some((whole_words, _)) = name.rsplit_once('-')
        {
            name = whole_words.into();
        }
        let all = self.store.every_round()?;
        Ok(unused(
            if name.is_empty() { "work" } else { &name },
            all.iter().map(|it| &it.track).collect(),
        ))
    }

    /// The name of a note's author, if that is known to be someone else.
    pub fn other_author<'n>(&self, note: &'n Note) -> Option<&'n str> {
        let repo = self.project.repo.as_ref()?;
        note.origin.author.as_deref().filter(|author| repo.may_be_the_user(author) == Ok(false))
    }
}

fn shared<'a>(theirs: &'a [RepoPath], own: &'a [RepoPath]) -> impl Iterator<Item = &'a RepoPath> {
    theirs.iter().filter(move |path| {
        let name = path.as_str().to_lowercase();
        let says_little =
            own.len() > 1 && CHANGED_BY_ALL.iter().any(|ending| name.ends_with(ending));
        !says_little
            && own
                .iter()
                .any(|it| it == *path || it.is_under(path.as_str()) || path.is_under(it.as_str()))
    })
}

fn unused(name: &str, taken: Vec<&Track>) -> Track {
    let mut track = Track::from_words(name);
    let mut number = 1;
    while taken.contains(&&track) {
        number += 1;
        track = Track::from_words(&format!("{name:.70}-{number}"));
    }
    track
}
