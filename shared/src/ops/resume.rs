use super::Notes;
use crate::drift::{self, Journalled, Standing, WorkTree};
use crate::model::{Check, Header, Note, Result, Role, Verdict};
use crate::note::{evidence, items};
use crate::session::{self, JournalRecord};

#[derive(Debug)]
#[non_exhaustive]
pub struct Resumed {
    pub header: Header,
    pub verdict: Verdict,
    pub next: Vec<String>,
    /// The note without its snapshot, each recorded check marked current or stale.
    pub body: String,
    /// The rounds before it, newest first.
    pub history: Vec<Header>,
}

/// A check is current while the tree has the content that it ran on.
pub(super) fn freshness(tree: Option<&WorkTree>, check: &Check) -> &'static str {
    let holds = tree
        .zip(check.tree.as_ref())
        .is_some_and(|(tree, state)| tree.is_still(state).unwrap_or(false));
    if holds { "current" } else { "stale" }
}

impl Notes<'_> {
    pub(super) fn tree(&self) -> Option<WorkTree<'_>> {
        self.project.repo.as_ref().map(WorkTree::new)
    }

    pub(super) fn verdict(&self, tree: Option<&WorkTree>, note: &Note) -> Verdict {
        drift::compare(&self.project.root, tree, &note.snapshot, &self.journalled(note))
    }

    /// If it cannot be told, a warning says why and the note counts as open.
    pub(super) fn standing(&self, note: &Note) -> Standing {
        let Some(repo) = &self.project.repo else { return Standing::Open };
        drift::standing(repo, &note.snapshot, &self.journalled(note)).unwrap_or_else(|error| {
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

    pub fn compare(&self, name: Option<&str>) -> Result<Verdict> {
        Ok(self.verdict(self.tree().as_ref(), &self.named_or_chosen(name)?))
    }

    pub fn resume(&self, name: Option<&str>, history: usize) -> Result<Resumed> {
        // Where the state folder cannot be written, only a renamed project's recovery is lost.
        let _ = session::check_in(self.project);
        let note = self.named_or_chosen(name)?;
        let tree = self.tree();
        let mark =
            |body: String, check| evidence::mark(&body, check, freshness(tree.as_ref(), check));
        let earlier = match history {
            0 => Vec::new(),
            _ => self.walk(note.header.clone(), Some(history.saturating_add(1)), None)?.rounds,
        };
        Ok(Resumed {
            verdict: self.verdict(tree.as_ref(), &note),
            next: items::steps(note.sections.get(Role::Next)),
            body: note.checks().iter().fold(note.body.clone(), mark),
            history: earlier.into_iter().skip(1).map(|round| round.header).collect(),
            header: note.header,
        })
    }
}
