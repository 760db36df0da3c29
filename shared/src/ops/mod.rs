//! What the command line and the hooks both call. It is written once, above the store trait.

mod adopt;
pub(crate) mod briefing;
mod chain;
mod choose;
mod close;
mod compose;
mod draft;
mod everywhere;
mod forget;
pub(crate) mod keeping;
mod lint;
mod named;
mod open;
mod placement;
mod reminders;
mod reopen;
mod restore;
mod resume;
mod round;
mod save;
mod transfer;
mod working_set;

pub use chain::{Chain, OpenTrack, Round};
pub use close::Closing;
pub use draft::Draft;
pub use everywhere::{Everywhere, ProjectWork, everywhere};
pub use lint::lint;
pub use restore::{KeepSummary, Restored, Restoring};
pub use resume::Resumed;
pub use save::{Options, Request, Saved, Source};
pub use transfer::{Exported, Imported};
pub use working_set::snapshot;

pub use crate::store::Progress;

use crate::config::PROJECT_FILE;
use crate::model::text::clip;
use crate::model::{Error, Result, StoreKind, Track};
use crate::store::github::Github;
use crate::store::{self, Store, Tracks};
use crate::{Project, disk};

/// The flags that say which notes are meant.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    pub track: Option<Track>,
    /// A track as a hand-written log spells it, such as `Lexer work`. It must exist.
    pub track_as_spelled: Option<String>,
    pub store: Option<StoreKind>,
    /// Implies the github store.
    pub repo: Option<String>,
    /// The store to begin if the project has none yet.
    pub preferred: Option<StoreKind>,
}

/// A project's notes.
pub struct Notes<'p> {
    project: &'p Project,
    scope: Scope,
    kind: StoreKind,
    store: Box<dyn Store + 'p>,
    warnings: std::cell::RefCell<Vec<String>>,
}

impl<'p> Notes<'p> {
    pub fn open(project: &'p Project, mut scope: Scope) -> Result<Self> {
        let kind = match (scope.store, &scope.repo) {
            (Some(kind), Some(_)) if !kind.is_remote() => {
                return Err(Error::declined(
                    format!("--repo means the github store, not {kind}"),
                    "Drop one of the two flags.",
                ));
            }
            (_, Some(_)) => StoreKind::Github,
            (Some(kind), None) => kind,
            (None, None) => store::in_use(project)?.or(scope.preferred).unwrap_or_default(),
        };
        let store = store::open(project, kind, scope.repo.as_deref())?;
        if let Some(spelled) = &scope.track_as_spelled {
            let track = Track::from_words(spelled);
            let has_words = spelled.contains(char::is_alphanumeric);
            if !has_words || store.list(&[])?.headers.iter().all(|header| header.track != track) {
                return Err(Error::declined(
                    format!("there is no track `{}`", clip(spelled, 80)),
                    "A new one needs a kebab-case name of at most 80 characters, such as `fix-lexer`.",
                ));
            }
            scope.track = Some(track);
        }
        if store.tracks() == Tracks::OnlyDefault
            && scope.track.as_ref().is_some_and(|track| *track != Track::default())
        {
            return Err(Error::declined(
                format!("the {kind} store has only the track `default`"),
                "Drop --track.",
            ));
        }
        Ok(Self { project, scope, kind, store, warnings: Default::default() })
    }

    pub fn kind(&self) -> StoreKind {
        self.kind
    }

    /// What was passed over on the way, such as malformed notes.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    fn warn(&self, warning: String) {
        let mut warnings = self.warnings.borrow_mut();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// One writer at a time, across all of a repository's worktrees.
    fn lock(&self) -> Result<disk::Lock> {
        disk::lock(
            &self.project.repo.as_ref().map_or(self.project.root.clone(), |repo| repo.common_dir()),
        )
    }

    /// Refuses to start a second local store beside the one in use.
    fn keep_to_one_store(&self) -> Result<()> {
        let Ok(Some(used)) = store::in_use(self.project) else { return Ok(()) };
        let has_notes = || {
            store::open(self.project, used, None)?
                .list(&[])
                .map(|listing| !listing.headers.is_empty())
        };
        if used == self.kind
            || self.kind.is_remote()
            || (self.project.config.store.is_none() && !has_notes()?)
        {
            return Ok(());
        }
        Err(Error::declined(
            format!("this project uses the {used} store, and its notes would be split"),
            format!("Drop --store, or switch with `store = \"{}\"` in {PROJECT_FILE}.", self.kind),
        ))
    }

    /// For the commands that only the github store has.
    fn github(&self) -> Result<Github<'p>> {
        if !self.kind.is_remote() {
            return Err(Error::declined(
                "this works only on the github store",
                "Pass --repo OWNER/NAME.",
            ));
        }
        Github::new(self.project, self.scope.repo.as_deref())
    }
}
