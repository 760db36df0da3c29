use super::{EarlierWork, Notes};
use crate::drift::{self, Journalled, Standing, WorkTree};
use crate::model::text::clip;
use crate::model::{Check, Header, Note, Result, Verdict, words};
use crate::note::{evidence, reading, steps};
use crate::session::{self, Hold, JournalRecord};

/// A note, read and compared with the repository.
#[derive(Debug)]
#[non_exhaustive]
pub struct Resumed {
    /// Which note it is.
    pub header: Header,
    /// Whether it is still true.
    pub verdict: Verdict,
    /// Its next actions, in order.
    pub next: Vec<String>,
    /// The note without its snapshot, each recorded check marked current or stale.
    pub body: String,
    /// The same for a reader: next actions first, and no empty sections.
    pub text: String,
    /// Such as " by Ada" if the note is someone else's, and otherwise empty.
    pub attribution: String,
    /// The rounds before it, newest first.
    pub history: Vec<Header>,
    /// What sessions have asked and done since, if it is an open note of the store's.
    pub since: Vec<EarlierWork>,
}

words! {
    /// A check is current while the tree has the content that it ran on.
    pub(super) enum Freshness {
        Current = "current",
        /// The content has changed, or it cannot be shown that it has not.
        Stale = "stale",
    }
}

impl Freshness {
    pub(super) fn of(tree: Option<&WorkTree>, check: &Check) -> Self {
        match (tree, &check.tree) {
            (Some(tree), Some(state)) if tree.is_still(state) == Ok(true) => Self::Current,
            _ => Self::Stale,
        }
    }
}

impl Notes<'_> {
    pub(super) fn tree(&self) -> Option<WorkTree<'_>> {
        self.project.repo.as_ref().map(WorkTree::new)
    }

    fn try_verdict(&self, tree: Option<&WorkTree>, note: &Note) -> Result<Verdict> {
        drift::compare(&self.project.root, tree, &note.snapshot, &self.journalled(note), &|| {
            self.sources(note)
        })
    }

    /// For when the note is worth showing even if git fails. The reason then says how it did.
    pub(super) fn verdict(&self, tree: Option<&WorkTree>, note: &Note) -> Verdict {
        self.try_verdict(tree, note).unwrap_or_else(|error| drift::unverifiable(&error.cause))
    }

    pub(super) fn try_standing(&self, note: &Note) -> Result<Standing> {
        match &self.project.repo {
            Some(repo) => drift::standing(repo, &note.snapshot, &self.journalled(note)),
            None => Ok(Standing::Open),
        }
    }

    /// If it cannot be told, a warning says why and the note counts as open.
    pub(super) fn standing(&self, note: &Note) -> Standing {
        self.try_standing(note).unwrap_or_else(|error| {
            let name = self.name(&note.header);
            self.warn(format!("cannot tell whether {name} has landed: {}", error.cause));
            Standing::Open
        })
    }

    fn journalled<'a>(&'a self, note: &'a Note) -> Journalled<'a> {
        Journalled::new(Box::new(|| match &note.header.branch {
            Some(branch) => JournalRecord::commits_on(self.project, branch),
            None => Vec::new(),
        }))
    }

    /// Words that follow a note's title if it is someone else's, or from another machine.
    pub(super) fn attribution(&self, note: &Note) -> String {
        if let Some(author) = self.other_author(note) {
            return format!(" by {}", clip(author, 40));
        }
        match (&note.origin.machine, session::machine(&self.project.env)) {
            (Some(there), Some(here)) if *there != here => " from another machine".into(),
            _ => String::new(),
        }
    }

    fn is_open_in_the_store(&self, name: Option<&str>, note: &Note) -> Result<bool> {
        match name {
            Some(name) => Ok(note.header.is_open() && self.stored(name)?.is_some()),
            None => Ok(true),
        }
    }

    /// Compares the note `name`, or the current one, with the repository.
    pub fn compare(&self, name: Option<&str>) -> Result<Verdict> {
        self.try_verdict(self.tree().as_ref(), &self.named_or_chosen(name)?)
    }

    /// The same, with its text and up to `history` earlier rounds. The session takes up its track.
    pub fn resume(&self, name: Option<&str>, history: usize) -> Result<Resumed> {
        self.resume_if_any(name, history)?.ok_or_else(|| self.no_note())
    }

    /// The same, but `None` if no note is named and none is open.
    pub fn resume_if_any(&self, name: Option<&str>, history: usize) -> Result<Option<Resumed>> {
        // Where the state folder cannot be written, only a renamed project's recovery is lost.
        let _ = session::check_in(self.project);
        let note = if name.is_some() { Some(self.named_or_chosen(name)?) } else { self.choose()? };
        let Some(note) = note else { return Ok(None) };
        let tree = self.tree();
        let mut body = note.body.clone();
        // A note that we did not write is shown as its author laid it out.
        let mut text = if note.snapshot.is_taken() {
            reading::to_resume(&note.sections)
        } else {
            body.clone()
        };
        for check in note.checks() {
            let freshness = Freshness::of(tree.as_ref(), check).as_str();
            body = evidence::mark(&body, check, freshness);
            text = evidence::mark(&text, check, freshness);
        }
        let is_current = self.is_open_in_the_store(name, &note)?;
        if is_current && let Err(error) = Hold::take(self.project, &note.header.track, false) {
            let track = &note.header.track;
            self.warn(format!("{}, so pass `--track {track}` when you save", error.cause));
        }
        let earlier = match history {
            0 => Vec::new(),
            _ => self.walk(note.header.clone(), Some(history.saturating_add(1)), None)?.rounds,
        };
        Ok(Some(Resumed {
            since: if is_current {
                self.resume_earlier_work(Some(&note.header))
            } else {
                Vec::new()
            },
            verdict: self.verdict(tree.as_ref(), &note),
            next: steps::next_actions(&note.sections),
            body,
            text,
            attribution: self.attribution(&note),
            history: earlier.into_iter().skip(1).map(|round| round.header).collect(),
            header: note.header,
        }))
    }
}
