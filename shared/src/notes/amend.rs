//! Writes a note's next round from the note itself and a few changes.

use super::choose::{choose_note, no_note};
use super::request::Request;
use super::shown::{all_shown, version_of, was_shown};
use super::verdict::{try_standing, verdict_of};
use super::write::{Saved, Written, write_on_track};
use super::{Notes, working_set};
use crate::context::Context;
use crate::drift::Standing;
use crate::format::amend::{Amended, amended};
use crate::format::steps::next_actions;
use crate::format::validate;
use crate::history::recent_records;
use crate::model::text::{clip, shell_word, words_of};
use crate::model::{Advice, Detail, Error, Note, Result, Sections, Status};
use crate::store::Progress;

/// Stores the next round of the note that `resume` would take, with a fresh snapshot. `done` has
/// the numbers of the actions to drop, and `next` those to add.
pub fn amend(
    notes: &Notes,
    title: Option<&String>,
    done: &[usize],
    next: &[String],
    request: &Request,
    progress: &mut Progress,
) -> Result<Saved> {
    let mut texts = request.items_by_flag();
    texts.extend(next.iter().map(|text| ("--next", text)));
    texts.extend(title.map(|text| ("--title", text)));
    validate::flags(&texts)?;

    let lock = notes.lock()?;
    let note = choose_note(notes)?.ok_or_else(|| nothing_to_amend(notes))?;
    refuse_what_was_not_shown(notes, &note)?;
    let next: Vec<_> = next.iter().map(|text| notes.context.without_local_paths(text)).collect();
    let Amended { sections, done, has_actions } =
        amended(&note, done, &next, has_work_gone_on(notes, &note))?;
    let status = match request.status {
        Some(status) => status,
        None if done.is_empty() => note.header.status,
        None if has_actions => Status::InProgress,
        None => Status::Done,
    };
    let title = title.cloned().unwrap_or_else(|| title_after(&note.header.title, &done, &sections));
    validate::content(&title, &sections, status)?;
    if status != Status::Done {
        refuse_another_branchs_work(notes.context, &note)?;
    }

    let mut relevant = note.relevant_paths();
    let mut added = working_set::relevant(notes.context, "", &request.relevant)?;
    notes.context.warnings().extend(working_set::absent(notes.context, &added));
    added.retain(|path| !relevant.contains(path));
    relevant.extend(added);
    let mut request = Request { status: Some(status), ..request.clone() };
    request.note.audience = Some(note.origin.audience);
    request.note.full = note.origin.detail == Detail::Full;
    request.note.compact = note.origin.detail == Detail::Compact;
    // Having been shown this very round, the session replaces nothing unseen.
    request.supersede = was_shown(notes.context, &note);
    let checks = note.checks().to_vec();
    let written = Written { title, sections, relevant, checks, at: None };
    let saved = write_on_track(notes, note.header.track, written, &request, &lock, progress)?;
    Ok(Saved { done, ..saved })
}

/// A title that only names an action which is now done gives way to the next action.
fn title_after(title: &str, done: &[String], sections: &Sections) -> String {
    let is_done = done.iter().any(|action| words_of(action) == words_of(title));
    match next_actions(sections).first() {
        Some(next) if is_done => clip(next, 60),
        _ => title.into(),
    }
}

/// Committing the work as it stood is not going on with it.
fn has_work_gone_on(notes: &Notes, note: &Note) -> bool {
    let has_edited = recent_records(notes.context).iter().any(|record| {
        let is_own = record.session.is_some() && record.session == notes.context.env.session;
        is_own && record.at > note.header.created_at && record.event.changed_path().is_some()
    });
    has_edited || verdict_of(notes, note).advice != Advice::Continue
}

fn nothing_to_amend(notes: &Notes) -> Error {
    let Error { cause, .. } = no_note(notes);
    Error::declined(
        format!("{cause}, so there is nothing to amend"),
        "Save one with `handoff save --title TITLE --next STEP`; `handoff reopen` brings back one that was closed.",
    )
}

fn refuse_what_was_not_shown(notes: &Notes, note: &Note) -> Result<()> {
    let all = all_shown(notes.context);
    let (track, title) = (&note.header.track, clip(&note.header.title, 60));
    // A session whose own note has been closed must not go on to whichever other is open.
    let means_another =
        !all.is_empty() && notes.context.env.session.is_some() && notes.scope.track.is_none();
    let cause = match all.iter().find(|shown| shown.track == *track) {
        Some(shown) if shown.version == version_of(note) => return Ok(()),
        Some(shown) => format!(
            "\"{title}\" has changed since it was shown to you {}, and its actions may have other numbers",
            notes.context.ago(shown.at)
        ),
        None if means_another => {
            format!("the open note here is \"{title}\", which is not the one that you were shown")
        }
        None => return Ok(()),
    };
    Err(Error::declined(
        cause,
        format!("Nothing was saved. Read it with `handoff resume --track {track}`, then amend it."),
    ))
}

/// A fresh snapshot of another branch would make the note forget where its work is.
fn refuse_another_branchs_work(context: &Context, note: &Note) -> Result<()> {
    let (Some(repo), Some(branch)) = (&context.repo, &note.header.branch) else {
        return Ok(());
    };
    let Some(saved) = note.head() else {
        return Ok(());
    };
    if repo.branch().as_ref() == Some(branch) || repo.tips(Some(branch))?.is_empty() {
        return Ok(());
    }
    let is_here = match repo.head()? {
        Some(head) => repo.has(saved)? && repo.is_ancestor(saved, &head)?,
        None => false,
    };
    if is_here || try_standing(context, note)? == Standing::Landed {
        return Ok(());
    }
    Err(Error::declined(
        format!(
            "\"{}\" is about branch {branch}, whose work is not here",
            clip(&note.header.title, 60)
        ),
        format!("Nothing was saved. Amend it after `git switch {}`.", shell_word(branch)),
    ))
}
