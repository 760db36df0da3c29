//! The names of tracks, and the list of those that are open.

use super::authors::other_author;
use super::project_notes::Notes;
use super::verdict::standing_of;
use crate::drift::Standing;
use crate::format::steps;
use crate::history::NoteFacts;
use crate::model::text::slug;
use crate::model::{Error, Header, Host, RepoPath, Result, SessionId, Track};
use crate::store::TrackRule;

const TITLE_CHARS_IN_A_TRACK: usize = 32;

/// A line of `handoff tracks`.
#[derive(Debug)]
pub struct OpenTrack {
    /// The track's open note.
    pub header: Header,
    /// Whether its work has reached the default branch.
    pub landed: bool,
    /// Whether its branch no longer exists, with nothing to show that the work has landed.
    pub branch_gone: bool,
    /// Whether it is older than the `stale_days` setting.
    pub stale: bool,
    /// Its author's name, if that is someone else.
    pub other_author: Option<String>,
    pub saved_in: Host,
    /// The session that saved it.
    pub saver: Option<SessionId>,
    /// The files that were its uncommitted work.
    pub uncommitted: Vec<RepoPath>,
    pub next_action: Option<String>,
}

impl OpenTrack {
    pub fn facts(&self) -> NoteFacts<'_> {
        NoteFacts {
            saved_at: self.header.created_at,
            saver: self.saver.clone(),
            track: &self.header.track,
        }
    }
}

/// The open notes, newest first.
pub fn open_tracks(notes: &Notes) -> Result<Vec<OpenTrack>> {
    let open = notes.read_open(|headers| {
        headers.iter().filter(|header| notes.scope.takes_in(&header.track)).collect()
    })?;
    let mut tracks = Vec::new();
    for note in open.notes {
        let standing = standing_of(notes.context, &note);
        tracks.push(OpenTrack {
            stale: notes.context.is_stale(&note.header),
            other_author: other_author(notes.context, &note).map(Into::into),
            saved_in: note.origin.source_host,
            saver: note.origin.session_id.as_deref().map(SessionId::from_host),
            uncommitted: note
                .record()
                .into_iter()
                .flat_map(super::own_files::uncommitted_work)
                .cloned()
                .collect(),
            next_action: steps::next_actions(&note.sections).into_iter().next(),
            header: note.header,
            landed: standing == Standing::Landed,
            branch_gone: standing == Standing::BranchGone,
        });
    }
    Ok(tracks)
}

/// Where many tasks share a branch: the default one, or anywhere if the store ignores branches.
pub fn is_on_the_trunk(notes: &Notes) -> bool {
    own_track(notes) == Track::default()
}

/// The track that a note goes on here, if nothing says otherwise.
pub fn own_track(notes: &Notes) -> Track {
    let (Some(repo), TrackRule::ByBranch) = (&notes.context.repo, notes.store.tracks()) else {
        return Track::default();
    };
    match (repo.branch(), repo.detached_worktree()) {
        (Some(branch), _) => notes.context.track_of(Some(&branch)),
        (None, Some(worktree)) => Track::from_words(&format!("detached-{worktree}")),
        (None, None) => Track::from_words("detached"),
    }
}

/// A track that no note has ever had, named from the first words of `title`.
pub fn new_track(notes: &Notes, title: &str) -> Result<Track> {
    if notes.store.tracks() == TrackRule::OnlyDefault {
        return Err(Error::declined(
            format!("the {} store has only one track, and cannot keep two notes open", notes.kind),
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
    let all = notes.store.every_round()?;
    Ok(unused(
        if name.is_empty() { "work" } else { &name },
        all.iter().map(|it| &it.track).collect(),
    ))
}

pub fn unused(name: &str, taken: Vec<&Track>) -> Track {
    let mut track = Track::from_words(name);
    let mut number = 1;
    while taken.contains(&&track) {
        number += 1;
        track = Track::from_words(&format!("{name:.70}-{number}"));
    }
    track
}
