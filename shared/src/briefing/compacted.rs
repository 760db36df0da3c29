//! What a context that lacks the conversation is told: a session after compaction, or a subagent.

use super::briefer::Briefer;
use super::fit::{Block, fit};
use super::{Briefing, DATA, journal, note_text};
use crate::context::Context;
use crate::format::steps::Agenda;
use crate::history::recent_records;
use crate::model::{Note, Result};
use crate::notes::authors::is_this_sessions;
use crate::notes::choose::{keep_the_current, notes_here};
use crate::notes::held::held_among;
use crate::notes::shown::was_shown;
use crate::session::SessionDir;

const SUBAGENT_CHARS: usize = 800;

/// `note` is the title line of the note that `blocks` are from, if there is one.
pub(super) fn compacted(
    context: &Context,
    note: Option<String>,
    mut blocks: Vec<Block>,
) -> Briefing {
    blocks.push(journal::this_session(context));
    if note.is_none() && blocks.iter().all(Block::is_empty) {
        return Briefing::default();
    }
    let pointer = if note.is_some() { " `handoff resume` prints the whole note." } else { "" };
    let instruction = format!(
        "The conversation was compacted. If you are still on this work, keep to what follows and carry on, \
         repeating nothing that is done.{pointer} {DATA}"
    );
    Briefing::new(
        fit(&instruction, note.as_slice(), &blocks, context.config.briefing_chars),
        Vec::new(),
    )
}

impl Briefer<'_> {
    /// An older note's next actions are left out, since the session may have carried them out.
    pub(super) fn after_compaction(&self) -> Result<Briefing> {
        let Some(note) = self.note_in_hand()? else {
            return Ok(compacted(self.context, None, Vec::new()));
        };
        let mut blocks = vec![note_text::objective(&note), note_text::stopped_at(&note)];
        if self.was_saved_for_this_compaction(&note)? {
            blocks.push(note_text::next_actions(&note, &Agenda::parse(&note.sections)));
        }
        blocks.extend(note_text::guardrails(&note));
        blocks.push(note_text::decisions(&note));
        Ok(compacted(self.context, Some(self.title_line(&note)), blocks))
    }

    /// It was saved on the signal, or the session has recorded nothing since.
    fn was_saved_for_this_compaction(&self, note: &Note) -> Result<bool> {
        let Some(session) = &self.context.env.session else { return Ok(false) };
        if !is_this_sessions(self.context, note) {
            return Ok(false);
        }
        let saved_at = note.header.created_at;
        let cycle = SessionDir::open(self.context, session)?.state().context;
        if cycle.signalled_at().is_some_and(|signal| signal <= saved_at) {
            return Ok(true);
        }
        let records = recent_records(self.context);
        Ok(!records.iter().any(|record| {
            record.session.as_ref() == Some(session)
                && record.at > saved_at
                && record.event.is_the_sessions_doing()
        }))
    }

    /// Of several tracks on this branch, only one that this session holds is surely its own.
    fn note_in_hand(&self) -> Result<Option<Note>> {
        let mut notes = notes_here(self.notes)?.notes;
        if let Some(held) = held_among(self.context, &notes) {
            return Ok(Some(notes.swap_remove(held)));
        }
        keep_the_current(self.context, &mut notes);
        Ok(if notes.len() == 1 { notes.pop() } else { None })
    }

    pub(super) fn for_a_subagent(&self) -> Result<Briefing> {
        let notes = notes_here(self.notes)?.notes;
        let was_taken_up = || {
            matches!(&notes[..], [note] if was_shown(self.context, note))
                && self.context.env.session.as_ref().is_some_and(|id| {
                    SessionDir::open(self.context, id)
                        .is_ok_and(|dir| dir.state().conversation.goes_on)
                })
        };
        let Some(held) = held_among(self.context, &notes).or_else(|| was_taken_up().then_some(0))
        else {
            log::debug!("no rules for the subagent: its session has not taken up a note");
            return Ok(Briefing::default());
        };
        let [dead_ends, constraints] = note_text::guardrails(&notes[held]);
        let blocks = [constraints.whole(), dead_ends];
        if blocks.iter().all(Block::is_empty) {
            return Ok(Briefing::default());
        }
        let instruction = format!("These hold for the work that your task is part of. {DATA}");
        Ok(Briefing::new(fit(&instruction, &[], &blocks, SUBAGENT_CHARS), Vec::new()))
    }
}
