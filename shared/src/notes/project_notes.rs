//! A project's store, opened for some of its tracks.

use crate::context::Context;
use crate::model::text::clip;
use crate::model::{Error, Result, StoreKind, Track};
use crate::store::Store;
use crate::store::TrackRule;
use crate::{disk, store};

/// The flags that say which notes are meant.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The one track that is meant.
    pub track: Option<Track>,
    /// A track as a hand-written log spells it, such as `Lexer work`. It must exist.
    pub track_as_spelled: Option<String>,
    /// The store to use in place of the project's own.
    pub store: Option<StoreKind>,
    /// Implies the github store.
    pub repo: Option<String>,
    /// The store to begin if the project has none yet.
    pub preferred: Option<StoreKind>,
}

impl Scope {
    pub fn track_or_default(&self) -> Track {
        self.track.clone().unwrap_or_default()
    }

    /// With no track named, every track is meant.
    pub fn takes_in(&self, track: &Track) -> bool {
        self.track.as_ref().is_none_or(|named| named == track)
    }
}

/// A project's notes.
pub struct Notes<'p> {
    pub context: &'p Context,
    pub scope: Scope,
    pub kind: StoreKind,
    pub store: Box<dyn Store + 'p>,
}

impl<'p> Notes<'p> {
    /// Opens the store that `scope` or the project names.
    pub fn open(context: &'p Context, mut scope: Scope) -> Result<Self> {
        let meant = store::meant(context, scope.store, scope.repo.as_deref())?;
        let kind = meant.or(scope.preferred).unwrap_or_default();
        let store = store::open(context, kind, scope.repo.as_deref())?;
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
        if store.tracks() == TrackRule::OnlyDefault
            && scope.track.as_ref().is_some_and(|track| *track != Track::default())
        {
            return Err(Error::declined(
                format!("the {kind} store has only the track `default`"),
                "Drop --track.",
            ));
        }
        Ok(Self { context, scope, kind, store })
    }

    /// The project's notes, or `None` if reading them would take the network.
    pub fn if_local(context: &'p Context) -> Result<Option<Self>> {
        let Some(kind) = store::within_reach(context)? else { return Ok(None) };
        Self::open(context, Scope { store: Some(kind), ..Scope::default() }).map(Some)
    }

    /// One writer at a time, across all of a repository's worktrees.
    pub fn lock(&self) -> Result<disk::Lock> {
        disk::lock(
            &self.context.repo.as_ref().map_or(self.context.root.clone(), |repo| repo.common_dir()),
        )
    }
}
