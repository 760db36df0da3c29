//! Stores a note as its track's next round.

use std::path::Path;

use super::Notes;
use super::compose::{add_evidence, measure};
use super::kept_work::{accept_losses_of, keep_for_note, release_keep};
use super::reminders::{remember_copy, remember_issue};
use super::request::Request;
use super::round::{NextRound, next_round, track_to_write};
use super::shown::remember_as_shown;
use crate::context::Context;
use crate::format::markdown::list_item;
use crate::format::{carry, checkpoint, reading, steps};
use crate::history::record_save;
use crate::logging::log_and_ignore;
use crate::model::text::{count, shell_word};
use crate::model::{
    Check, Header, Host, Location, Note, Place, RepoPath, Result, Role, Sections, StoreKind, Time,
    Track,
};
use crate::session::Hold;
use crate::store::{Progress, keep_copy};
use crate::{disk, session, store};

/// What a save has done.
#[derive(Debug)]
pub struct Saved {
    /// The new note.
    pub header: Header,
    /// Its next actions, in the order that an amendment numbers them.
    pub next: Vec<String>,
    /// The actions that an amendment took as done.
    pub done: Vec<String>,
    /// What exists only on this machine.
    pub local_only: Vec<String>,
    /// Anything else that the user should be told.
    pub remarks: Vec<String>,
    /// The open note that this one took the place of.
    pub replaces: Option<Header>,
    /// What the note says waits for the user's answer.
    pub questions: Vec<String>,
}

impl Saved {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            next: Vec::new(),
            done: Vec::new(),
            local_only: Vec::new(),
            remarks: Vec::new(),
            replaces: None,
            questions: Vec::new(),
        }
    }
}

/// What an author has written, checked and ready to be stored.
pub struct Written {
    pub title: String,
    pub sections: Sections,
    pub relevant: Vec<RepoPath>,
    /// The results that an amended note had recorded.
    pub checks: Vec<Check>,
    /// When it was written, if that was not just now.
    pub at: Option<Time>,
}

pub fn write_note(
    notes: &Notes,
    written: Written,
    request: &Request,
    progress: &mut Progress,
) -> Result<Saved> {
    let lock = notes.lock()?;
    let track = track_to_write(notes, &written.title, &written.relevant, request)?;
    write_on_track(notes, track, written, request, &lock, progress)
}

pub fn write_on_track(
    notes: &Notes,
    track: Track,
    written: Written,
    request: &Request,
    _: &disk::Lock,
    progress: &mut Progress,
) -> Result<Saved> {
    if request.note.output.is_none() {
        store::refuse_a_split(notes.context, notes.kind)?;
    }
    let NextRound { mut note, replaces } = next_round(notes, &written.title, track, request)?;
    let previous = replaces.as_ref().map(|note| &note.header);
    if let Some(time) = written.at {
        // A round is never older than the one that it follows.
        note.header.created_at = previous.map_or(time, |header| time.max(header.created_at));
    }
    note.sections = written.sections;
    for (_, role, texts) in request.items() {
        let texts = texts.iter().map(|text| notes.context.without_local_paths(text));
        let list: Vec<_> = texts.map(|text| list_item("-", &text)).collect();
        note.sections.add(role, &list.join("\n"));
    }
    let inherited = replaces.as_ref().map_or_else(Sections::default, |note| note.sections.clone());
    carry::forward(&mut note.sections, &inherited, &request.resolve)?;
    note.sections.add(Role::Parked, &notes.store.parked()?);
    measure(notes, &mut note, &written.relevant, replaces.as_ref(), request.note.include_diff);
    add_evidence(notes, &mut note, written.checks, previous);
    if let Some(path) = &request.note.output {
        let exported = write_checkpoint(notes.context, &note, path, progress);
        if progress.dry_run || exported.is_err() {
            progress.unwritten = Some(checkpoint::render(&note));
        }
        let note = note.at(exported?);
        mark_the_work_as_saved(notes.context, &note, progress);
        return Ok(describe_save(notes.context, note));
    }

    let is_first = note.header.round == 1 && notes.store.list(&[])?.headers.is_empty();
    if request.private {
        notes.store.keep_private(progress)?;
    }
    let appended = notes.store.append(&note, previous, progress);
    if progress.dry_run || (appended.is_err() && !progress.holds_the_note) {
        progress.unwritten = Some(notes.store.render(&note));
    }
    let note = note.at(appended?);
    if let Some(closed) = replaces.as_ref().filter(|_| !note.header.is_open() && !progress.dry_run)
    {
        accept_losses_of(notes, closed, progress);
    }
    mark_the_work_as_saved(notes.context, &note, progress);
    let to_share = replaces
        .as_ref()
        .and_then(|replaced| reminder_to_commit(notes, &replaced.header, &note.header));
    let is_by_hand = note.origin.source_host == Host::Generic;
    let mut saved = finish_round(notes.context, note, replaces, progress);
    saved.remarks.extend(to_share);
    if is_first || request.private {
        saved.remarks.push(notes.store.introduction().into());
    }
    if is_first && is_by_hand {
        saved.remarks.push(
            "No agent was detected, so the note is generic: any agent can take it up.".into(),
        );
    }
    Ok(saved)
}

/// Keeps the uncommitted files, and tells the hooks that this session's work so far has a note.
pub fn mark_the_work_as_saved(context: &Context, note: &Note, progress: &mut Progress) {
    if !progress.dry_run {
        keep_for_note(context, note);
        let beside = note
            .record()
            .into_iter()
            .flat_map(|record| &record.paths)
            .filter(|(_, saved)| saved.beside);
        // At worst, the hooks offer once more to save what is already saved.
        log_and_ignore(
            "the record of the save",
            record_save(
                context,
                &note.relevant_paths(),
                &Vec::from_iter(beside.map(|(path, _)| path)),
            ),
        );
    }
}

/// Does what follows any new round, and says what the user should know of it.
pub fn finish_round(
    context: &Context,
    note: Note,
    replaces: Option<Note>,
    progress: &Progress,
) -> Saved {
    if !progress.dry_run {
        remember_issue(context, &note.header);
        remember_as_shown(context, std::slice::from_ref(&note));
        for closed in replaces.iter().chain(Some(&note).filter(|note| !note.header.is_open())) {
            release_keep(context, closed);
        }
        if let Some(copy) = &progress.unread_copy {
            remember_copy(context, &note.header, copy);
        }
        // The note names its session too, so it is still held if this cannot be written.
        log_and_ignore(
            "the session's hold on its track",
            Hold::take(context, &note.header.track, true),
        );
        // This costs only the project's line in `tracks --all`.
        log_and_ignore("the list of projects", session::check_in(context));
    }
    Saved { replaces: replaces.map(|note| note.header), ..describe_save(context, note) }
}

fn describe_save(context: &Context, note: Note) -> Saved {
    let mut local_only = Vec::new();
    if let Location::Path(_) = note.header.location {
        local_only.push("this note".to_owned());
    }
    // If git fails, the save has already said so.
    if let Some(repo) = &context.repo
        && let Ok(status) = repo.status()
    {
        if let Some(Ok(unpushed @ 1..)) = status.head.as_ref().map(|head| repo.unpushed(head)) {
            local_only.push(count(unpushed, "unpushed commit"));
        }
        if !status.changes.is_empty() {
            local_only.push(count(status.changes.len(), "uncommitted file"));
        }
    }
    let mut questions = reading::listed(&note, Role::Questions);
    let issues = note.sections.get(Role::Parked).lines();
    questions.extend(issues.filter_map(|line| line.strip_prefix("- ")).map(String::from));
    let next = steps::next_actions(&note.sections);
    Saved { next, local_only, questions, ..Saved::new(note.header) }
}

/// A checkpoint is the one format that stands alone as a file.
fn write_checkpoint(
    context: &Context,
    note: &Note,
    name: &Path,
    progress: &mut Progress,
) -> Result<Place> {
    let (cwd, text) = (&context.env.cwd, checkpoint::render(note));
    progress.write_output(cwd, name, text.as_bytes(), None)?;
    if !progress.dry_run {
        let copy = format!("{}.md", note.header.created_at.format("%Y%m%d-%H%M%S%.3f"));
        keep_copy(context, context.safe_folder("exports").as_deref(), &copy, &text);
    }
    Ok(Place::file(name.display().to_string(), cwd.join(name)))
}

/// Whoever shared the last round expects the next, which in the files store is a new file that git does not know.
fn reminder_to_commit(notes: &Notes, replaced: &Header, new: &Header) -> Option<String> {
    let repo = notes.context.repo.as_ref().filter(|_| notes.kind == StoreKind::Files)?;
    let was_shared = repo.tracks(&replaced.id.parse().ok()?) == Ok(true);
    was_shared.then(|| {
        format!("The last round is in git. Commit {} to share this one.", shell_word(&new.id))
    })
}
