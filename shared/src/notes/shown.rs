//! Which round of a note a session has been shown.

use crate::context::Context;
use crate::format::steps;
use crate::logging::log_and_ignore;
use crate::model::Note;
use crate::model::text::fingerprint;
use crate::session::Shown;

/// Stores write the same actions a little differently, so only their letters and digits count.
pub fn version_of(note: &Note) -> String {
    let mut text = steps::next_actions(&note.sections).join("\n");
    text.retain(|c| c.is_alphanumeric() || c == '\n');
    fingerprint(format!("{} {text}", note.header.created_at.timestamp_millis()).as_bytes())
}

/// If this cannot be written, an amendment is checked only as any other save is.
pub fn remember_as_shown(context: &Context, notes: &[Note]) {
    let at = context.now();
    let shown = notes.iter().map(|note| Shown {
        track: note.header.track.clone(),
        version: version_of(note),
        at,
    });
    log_and_ignore("the record of what was shown", Shown::record(context, shown.collect()));
}

/// Whether the running session has been shown this round as it is now.
pub fn was_shown(context: &Context, note: &Note) -> bool {
    let shown = Shown::all(context).into_iter().find(|it| it.track == note.header.track);
    shown.is_some_and(|shown| shown.version == version_of(note))
}
