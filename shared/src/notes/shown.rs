//! Which round of a note a session has been shown.

use crate::context::Context;
use crate::format::steps;
use crate::history::Session;
use crate::logging::log_and_ignore;
use crate::model::Note;
use crate::model::text::fingerprint;
use crate::session::{Shown, WorktreeState};

/// Stores write the same actions a little differently, so only their letters and digits count.
pub fn version_of(note: &Note) -> String {
    let mut text = steps::next_actions(&note.sections).join("\n");
    text.retain(|c| c.is_alphanumeric() || c == '\n');
    fingerprint(format!("{} {text}", note.header.created_at.timestamp_millis()).as_bytes())
}

/// If this cannot be written, an amendment is checked only as any other save is.
pub fn remember_as_shown(context: &Context, notes: &[Note]) {
    let (at, session) = (context.now(), Session::running(context));
    let shown = notes.iter().map(|note| Shown {
        session: session.clone(),
        track: note.header.track.clone(),
        version: version_of(note),
        at,
    });
    let shown = Vec::from_iter(shown);
    let recorded = WorktreeState::update_past_a_sandbox(context, |state| {
        state
            .shown
            .retain(|it| it.session != session || shown.iter().all(|new| new.track != it.track));
        state.shown.splice(..0, shown.clone());
    });
    log_and_ignore("the record of what was shown", recorded);
}

/// Whether the running session has been shown this round as it is now.
pub fn was_shown(context: &Context, note: &Note) -> bool {
    let shown = all_shown(context).into_iter().find(|it| it.track == note.header.track);
    shown.is_some_and(|shown| shown.version == version_of(note))
}

/// What the running session has been shown, the latest first.
pub fn all_shown(context: &Context) -> Vec<Shown> {
    let (mut shown, session) = (WorktreeState::load(context).shown, Session::running(context));
    shown.retain(|it| it.session == session);
    shown
}
