//! Begins a track's next round, unless that would replace a note which its saver has not seen.

use super::Notes;
use super::authors::{origin_here, other_author};
use super::held::held_among;
use super::placement::place_note;
use super::request::Request;
use super::tracks::new_track;
use crate::context::Context;
use crate::model::text::clip;
use crate::model::{Error, Header, Note, Origin, RepoPath, Result, Sections, Track};
use crate::session::{Hold, SessionDir};
use crate::store::TrackRule;

pub struct NextRound {
    /// It has no text and no snapshot yet.
    pub note: Note,
    /// The open note that it will supersede.
    pub replaces: Option<Note>,
}

pub fn track_to_write(
    notes: &Notes,
    title: &str,
    listed: &[RepoPath],
    request: &Request,
) -> Result<Track> {
    if request.new && notes.scope.track.is_some() {
        return Err(Error::declined(
            "--new and --track both say where the note goes",
            "Drop one of them.",
        ));
    }
    if request.new {
        return new_track(notes, title);
    }
    let placement = place_note(notes, listed)?;
    match (placement.track, &placement.others[..]) {
        (Some(track), _) => Ok(track),
        // Asked to replace a note, it is not to be saved beside the only one there is.
        (None, [only]) if request.supersede => Ok(only.header.track.clone()),
        (None, _) => new_track(notes, title),
    }
}

pub fn next_round(
    notes: &Notes,
    title: &str,
    track: Track,
    request: &Request,
) -> Result<NextRound> {
    let replaces = notes.open_on(&track)?;
    let mut header = Header {
        status: request.status.unwrap_or_default(),
        ..Header::new(title, notes.context.now())
    };
    if let Some(open) = &replaces {
        if !request.supersede && request.note.output.is_none() {
            refuse_parallel_save(notes.context, open)?;
            refuse_anothers_only_track(notes, open)?;
        }
        header.follow(&open.header);
    } else if let Some(last) = notes.store.last_closed(&track)? {
        header.follow(&last);
    }
    header.track = track;
    let origin = Origin {
        audience: request.note.audience.unwrap_or_default(),
        detail: request.note.detail(),
        target_host: request.note.target().unwrap_or(notes.context.env.host),
        ..origin_here(notes.context)
    };
    Ok(NextRound { note: Note { origin, ..Note::new(header, Sections::default()) }, replaces })
}

fn refuse_parallel_save(context: &Context, open: &Note) -> Result<()> {
    let Some(session) = &context.env.session else { return Ok(()) };
    let header = &open.header;
    let is_another_sessions = match &open.origin.session_id {
        Some(id) => id != session.as_str(),
        // Any other note without a session's id was saved by hand.
        None => open.origin.source_host.hides_its_session_id(),
    };
    let Some(started) = SessionDir::open(context, session).ok().and_then(|dir| dir.state().started)
    else {
        return Ok(());
    };
    let has_read_it = Hold::all(context)
        .iter()
        .any(|hold| hold.track == header.track && hold.since >= header.created_at);
    let is_since_the_start = header.created_at > started && header.created_at <= context.now();
    if !is_another_sessions || !is_since_the_start || has_read_it {
        return Ok(());
    }
    let age = context.ago(header.created_at);
    Err(Error::declined(
        format!(
            "another session saved \"{}\" on track {} {age}, after this one began",
            clip(&header.title, 60),
            header.track
        ),
        format!(
            "Keep both with `--new` or `--track NEW`; or read it with `handoff show --track {}` and replace it with `--supersede`.",
            header.track
        ),
    ))
}

/// In any other store, the save would have gone on a new track.
fn refuse_anothers_only_track(notes: &Notes, open: &Note) -> Result<()> {
    let is_unasked = notes.store.tracks() == TrackRule::OnlyDefault
        && notes.scope.track.is_none()
        && held_among(notes.context, std::slice::from_ref(open)).is_none();
    match other_author(notes.context, open) {
        Some(author) if is_unasked => Err(Error::declined(
            format!(
                "the open note, \"{}\", is {}'s",
                clip(&open.header.title, 60),
                clip(author, 60)
            ),
            "Read it with `handoff resume` and then save, or replace it with `--supersede`.",
        )),
        _ => Ok(()),
    }
}
