//! Gathers what `resume` prints of a note.

use crate::briefing::earlier::{EarlierWork, Wanted, resume_earlier_work};
use crate::context::Context;
use crate::format::steps::Agenda;
use crate::format::{evidence, reading, steps};
use crate::logging::log_and_ignore;
use crate::model::{Check, Header, Note, Result, Role, Verdict};
use crate::notes::Notes;
use crate::notes::authors::attribution;
use crate::notes::chain::walk_chain;
use crate::notes::choose::{choose_note, named_or_chosen, notes_here};
use crate::notes::named::find_stored;
use crate::notes::reminders::newer_finished_entry;
use crate::notes::results::{Freshness, latest_results};
use crate::notes::shown::remember_as_shown;
use crate::notes::verdict::verdict_of;
use crate::session;
use crate::session::Hold;

/// A note, read and compared with the repository.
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
    pub since: Option<EarlierWork>,
    /// Whether the note is another branch's, so that this worktree's own work comes before it.
    pub is_from_elsewhere: bool,
    /// Whether it is such a note, which an amendment can follow.
    pub is_amendable: bool,
}

/// A note's `body` and `text`, as [`Resumed`] has them.
fn with_latest_results(context: &Context, note: &Note, told: &[Check]) -> (String, String) {
    let results = latest_results(context, note, told);
    let brought_up_to_date = |text: &str| {
        let mut text = text.to_owned();
        for (check, latest) in note.checks().iter().zip(&results) {
            text = evidence::update(&text, check, latest.as_ref());
            if let Some(latest) = latest {
                text = evidence::mark(&text, latest, Freshness::of(context, latest).as_str());
            }
        }
        text
    };
    let body = brought_up_to_date(&note.body);
    let agenda = Agenda::parse(&note.sections).as_a_numbered_list();
    let text = if note.snapshot.is_taken() {
        let mut sections = note.sections.clone();
        let evidence = brought_up_to_date(sections.get(Role::Evidence));
        sections.set(Role::Evidence, &evidence::claims_in(&evidence, &[]));
        reading::to_resume(&sections)
    } else if agenda.is_empty() {
        body.clone()
    } else {
        // A note that we did not write is shown as its author laid it out.
        format!("{body}\n\nThe next actions that were found in it:\n{}", agenda.trim_end())
    };
    (body, text)
}

fn is_open_in_the_store(notes: &Notes, name: Option<&str>, note: &Note) -> Result<bool> {
    match name {
        Some(name) => Ok(note.header.is_open() && find_stored(notes, name)?.is_some()),
        None => Ok(true),
    }
}

/// Reads and compares a note, whose track the session takes up. `None` if none is named or open.
pub fn resume_if_any(
    notes: &Notes,
    name: Option<&str>,
    history: usize,
    is_full: bool,
) -> Result<Option<Resumed>> {
    // Where the state folder cannot be written, only its place in `tracks --all` is lost.
    log_and_ignore("the list of projects", session::check_in(notes.context));
    let note =
        if name.is_some() { Some(named_or_chosen(notes, name)?) } else { choose_note(notes)? };
    let Some(note) = note else { return Ok(None) };
    let is_current = is_open_in_the_store(notes, name, &note)?;
    if is_current && let Err(error) = Hold::take(notes.context, &note.header.track, false) {
        let track = &note.header.track;
        notes.context.warn(format!("{}, so pass `--track {track}` when you save", error.cause));
    }
    let is_named = name.is_some() || notes.scope.track.is_some();
    let is_from_elsewhere =
        !is_named && note.header.branch.is_some() && notes_here(notes)?.notes.is_empty();
    let mut since = None;
    if is_current {
        remember_as_shown(notes.context, std::slice::from_ref(&note));
        let wanted = Wanted {
            session: None,
            is_full,
            note: Some(&note).filter(|_| !is_from_elsewhere),
            is_only_the_notes: is_named,
        };
        since = Some(resume_earlier_work(notes.context, wanted)?);
    }
    let told = since.as_ref().map_or(Vec::new(), |work| work.recap.checks());
    if name.is_none()
        && let Some(remark) = newer_finished_entry(notes, &note.header)?
    {
        notes.context.warn(remark);
    }
    let (body, text) = with_latest_results(notes.context, &note, &told);
    let earlier = match history {
        0 => Vec::new(),
        _ => walk_chain(notes, note.header.clone(), Some(history.saturating_add(1)), None)?.rounds,
    };
    Ok(Some(Resumed {
        since,
        is_from_elsewhere,
        is_amendable: is_current,
        verdict: verdict_of(notes, &note),
        next: steps::next_actions(&note.sections),
        body,
        text,
        attribution: attribution(notes.context, &note),
        history: earlier.into_iter().skip(1).map(|round| round.header).collect(),
        header: note.header,
    }))
}
