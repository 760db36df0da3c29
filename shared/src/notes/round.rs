//! Begins a track's next round, unless that would replace a note which its saver has not seen.

use super::{Notes, Request};
use crate::model::text::clip;
use crate::model::{Error, Header, Note, Origin, RepoPath, Result, Sections, Track};
use crate::session::state::STARTED;
use crate::session::{self, Hold, Memory};
use crate::store::Tracks;

pub struct NextRound {
    /// It has no text and no snapshot yet.
    pub note: Note,
    /// The open note that it will supersede.
    pub replaces: Option<Note>,
}

impl Notes<'_> {
    pub fn track_to_write(
        &self,
        title: &str,
        listed: &[RepoPath],
        request: &Request,
    ) -> Result<Track> {
        if request.new_track && self.scope.track.is_some() {
            return Err(Error::declined(
                "--new and --track both say where the note goes",
                "Drop one of them.",
            ));
        }
        if request.new_track {
            return self.new_track(title);
        }
        let placement = self.placement(listed)?;
        match (placement.track, &placement.others[..]) {
            (Some(track), _) => Ok(track),
            // Asked to replace a note, it is not to be saved beside the only one there is.
            (None, [only]) if request.supersede => Ok(only.header.track.clone()),
            (None, _) => self.new_track(title),
        }
    }

    pub fn next_round(&self, title: &str, track: Track, request: &Request) -> Result<NextRound> {
        let replaces = self.open_on(&track)?;
        let mut header =
            Header { status: request.status, ..Header::new(title, self.project.now()) };
        if let Some(open) = &replaces {
            if !request.supersede && request.output.is_none() {
                self.refuse_parallel_save(open)?;
                self.refuse_anothers_only_track(open)?;
            }
            header.follow(&open.header);
        } else if let Some(last) = self.store.last_closed(&track)? {
            header.follow(&last);
        }
        header.track = track;
        let origin = Origin {
            audience: request.options.audience,
            detail: request.options.detail,
            target_host: request.options.target.unwrap_or(self.project.env.host),
            ..self.origin()
        };
        Ok(NextRound { note: Note { origin, ..Note::new(header, Sections::default()) }, replaces })
    }

    /// Who is writing, and where.
    pub fn origin(&self) -> Origin {
        let env = &self.project.env;
        // A note without its author or its machine is still a note.
        let author = self.project.repo.as_ref().and_then(|repo| repo.user_name().ok()?);
        Origin {
            source_host: env.host,
            session_id: env.session.as_ref().map(ToString::to_string),
            author: author.map(Into::into),
            machine: session::machine(env),
            ..Origin::default()
        }
    }

    fn refuse_parallel_save(&self, open: &Note) -> Result<()> {
        let Some(session) = &self.project.env.session else { return Ok(()) };
        let header = &open.header;
        let is_another_sessions = match &open.origin.session_id {
            Some(id) => id != session.as_str(),
            // Any other note without a session's id was saved by hand.
            None => open.origin.source_host.hides_its_session_id(),
        };
        let memory = Memory::of_session(self.project, session).ok();
        let Some(started) = memory.and_then(|memory| memory.get(STARTED)) else { return Ok(()) };
        let has_read_it = Hold::all(self.project)
            .iter()
            .any(|hold| hold.track == header.track && hold.since >= header.created_at);
        let is_since_the_start =
            header.created_at > started && header.created_at <= self.project.now();
        if !is_another_sessions || !is_since_the_start || has_read_it {
            return Ok(());
        }
        let age = self.project.ago(header.created_at);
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
    fn refuse_anothers_only_track(&self, open: &Note) -> Result<()> {
        let is_unasked = self.store.tracks() == Tracks::OnlyDefault
            && self.scope.track.is_none()
            && self.held_among(std::slice::from_ref(open)).is_none();
        match self.other_author(open) {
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
}
