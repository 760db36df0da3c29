use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, GOOD, PLAIN};
use crate::context::Context;
use crate::format::{checkpoint, secrets};
use crate::git::Repo;
use crate::history::TravellingTask;
use crate::keep::archive::{Archive, Contents, over_the_limit};
use crate::keep::{KeepStore, NoteMark, Occasion, archive, bundle, foreign};
use crate::model::text::count;
use crate::model::{Error, Header, Note, ObjectId, Record, Result, Role};
use crate::notes::Notes;
use crate::notes::reminders::remember_import;
use crate::notes::request::Request;
use crate::notes::round::{NextRound, next_round};
use crate::notes::tracks::{new_track, own_track};
use crate::notes::verdict::way_to;
use crate::notes::write::{Saved, finish_round};
use crate::store;
use crate::store::Progress;

/// Take in what `export` wrote; it changes none of your files and moves no branch
#[derive(Args)]
#[command(after_help = "Example:\n  handoff import ~/lexer.handoff")]
pub struct Import {
    /// The exported file
    #[arg(value_name = "OUT")]
    file: PathBuf,
    /// Check the file and list the steps, and store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub fn run(self, global: &Global) -> Result<()> {
        let imported = global
            .write(self.dry_run, |notes, progress| import_file(notes, &self.file, progress))?;
        let replaces = imported.saved.as_ref().and_then(|saved| saved.replaces.as_ref());
        if global.json {
            let more = json!({ "then": imported.then, "replaces": replaces.map(|old| report::note_json(old, json!({}))), "dry_run": self.dry_run });
            output::json(
                &imported
                    .saved
                    .as_ref()
                    .map_or(more.clone(), |saved| report::note_json(&saved.header, more)),
            );
        } else if self.dry_run {
            output::text("Nothing was changed.");
        } else {
            output::labelled(
                "Imported:",
                GOOD,
                &imported
                    .saved
                    .as_ref()
                    .map_or("work with no note".into(), |saved| report::summary(&saved.header)),
            );
            if let Some(old) = replaces {
                output::labelled("Replaces:", PLAIN, &report::summary(old));
            }
            if !imported.then.is_empty() {
                output::text(&format!(
                    "To go on from where it stopped, run:\n  {}",
                    imported.then.join("\n  ")
                ));
            }
        }
        Ok(())
    }
}

/// What `import` stored.
#[derive(Debug)]
struct Imported {
    /// The note, in this project's store.
    saved: Option<Saved>,
    /// The commands that make this work tree as the exported one was, in order.
    then: Vec<String>,
}

/// Stores what `export_to` wrote. It changes no file of the work and moves no ref.
fn import_file(notes: &Notes, file: &Path, progress: &mut Progress) -> Result<Imported> {
    let (context, repo) = (notes.context, notes.context.repository()?);
    let Arrival { mut archive, note, record, task } =
        read_export(context, repo, file).map_err(|error| error.within(file.display()))?;
    store::refuse_a_split(context, notes.kind)?;
    let _lock = notes.lock()?;
    let mut then = Vec::from_iter(way_to(repo, record.head.as_ref(), record.branch.as_ref())?);
    let stored = note.as_ref().map(|note| same_note(notes, note)).transpose()?.flatten();
    let round = note
        .as_ref()
        .filter(|_| stored.is_none())
        .map(|note| round_for(notes, note))
        .transpose()?;
    let lacks_the_commits =
        record.head.as_ref().map(|head| repo.has(head)).transpose()? == Some(false);
    if lacks_the_commits
        && !archive.bundle.is_empty()
        && progress.allows("add its commits to git's objects")
    {
        bundle::take_in(repo, &archive.bundle)?;
    }
    if let Some(mut keep) = archive.contents.keep.filter(|keep| !keep.files.is_empty()) {
        keep.occasion = Occasion::Import;
        keep.follows = round
            .as_ref()
            .and_then(|round| round.replaces.as_ref())
            .map(|note| note.header.created_at);
        keep.at = keep.at.min(context.now());
        for file in keep.files.values_mut() {
            (file.stamp, file.staged) = (None, None);
        }
        foreign::fit_to_this_checkout(repo, &mut keep, &mut archive.blobs, &record)?;
        let placed = round.as_ref().map(|it| &it.note.header).or(stored.as_ref());
        let mark = note.as_ref().zip(placed).map(|(note, placed)| NoteMark {
            saved_at: note.header.created_at,
            ..NoteMark::of(placed)
        });
        let may_keep = progress.allows(format_args!("keep {}", count(keep.files.len(), "file")));
        let id = may_keep
            .then(|| KeepStore::new(repo).add(&keep, &archive.blobs, mark.as_ref()))
            .transpose()?;
        // A plain `restore` might take another note's work, or none.
        then.push(format!("handoff restore --at {}", id.as_deref().unwrap_or("ID")));
    }
    let saved = match round {
        Some(NextRound { note, replaces }) => {
            let place =
                notes.store.take_in(&note, replaces.as_ref().map(|open| &open.header), progress)?;
            Some(finish_round(context, note.at(place), replaces, progress))
        }
        None => stored.map(Saved::new),
    };
    if let Some(saved) = saved.as_ref().filter(|_| !progress.dry_run) {
        remember_import(context, &saved.header);
    }
    if let Some(task) = task.filter(|_| progress.allows("record its task")) {
        task.arrive(context)?;
    }
    Ok(Imported { saved, then })
}

/// An export that has been checked.
struct Arrival {
    archive: Archive,
    note: Option<Note>,
    /// Where the repository stood.
    record: Record,
    task: Option<TravellingTask>,
}

fn read_export(context: &Context, repo: &Repo, file: &Path) -> Result<Arrival> {
    let path = context.env.cwd.join(file);
    let about = path.metadata().ok().filter(fs::Metadata::is_file);
    let about = about.ok_or_else(|| Error::declined("there is no such file", "Check the name."))?;
    if about.len() > archive::MAX_BYTES {
        return Err(over_the_limit("it is"));
    }
    let mut archive = Archive::parse(&fs::read(&path).map_err(Error::io("read", &path))?)?;
    let text = archive.contents.note.as_deref();
    let note = text.map(checkpoint::parse).transpose()?.map(|(note, _)| note);
    text.map(secrets::refuse).transpose()?;
    let not_valid = |what: &str| {
        Error::declined(format!("its {what} is not valid"), "Nothing was stored. Export it again.")
    };
    let record = archive
        .contents
        .now
        .take()
        .or(note.as_ref().and_then(|it| it.record().cloned()))
        .ok_or_else(|| not_valid("snapshot"))?;
    let task = archive
        .contents
        .task
        .take()
        .map(serde_json::from_value)
        .transpose()
        .map_err(|_| not_valid("task"))?;
    let has_its_remote = record.remote.as_ref().map_or(Ok(false), |it| repo.has_remote(it))?;
    let Contents { roots, needs, .. } = &archive.contents;
    let shares_a_commit = first_missing(repo, roots)?.is_none()
        || (!needs.is_empty() && first_missing(repo, needs)?.is_none())
        || record.head.as_ref().map(|head| repo.has(head)).transpose()? == Some(true);
    if !has_its_remote && !shares_a_commit && repo.head()?.is_some() {
        return Err(Error::declined(
            format!(
                "it is from another project ({})",
                record.remote.as_deref().unwrap_or("no remote")
            ),
            "Nothing was stored. Import it in a clone of that one.",
        ));
    }
    if let Some(missing) = first_missing(repo, needs)? {
        return Err(Error::declined(
            format!("it builds on commit {missing}, which this clone lacks"),
            "Nothing was stored. Run `git fetch`, then import it again.",
        ));
    }
    Ok(Arrival { archive, note, record, task })
}

fn same_note(notes: &Notes, note: &Note) -> Result<Option<Header>> {
    for header in notes.store.every_round()? {
        let is_as_old = |stored: Note| stored.header.created_at == note.header.created_at;
        if header.title == note.header.title && notes.store.read(&header).is_ok_and(is_as_old) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// It follows its track's open note only if it is plainly a later round of the same author's.
fn round_for(notes: &Notes, note: &Note) -> Result<NextRound> {
    let header = &note.header;
    let mut track = notes.scope.track.clone().unwrap_or(header.track.clone());
    if notes.store.tracks() == crate::store::TrackRule::OnlyDefault {
        track = own_track(notes);
    } else if let Some(open) = notes.open_on(&track)? {
        let is_later =
            header.round > open.header.round && header.created_at > open.header.created_at;
        if !is_later || open.origin.author != note.origin.author {
            track = new_track(notes, &header.title)?;
        }
    }
    let request = Request { status: Some(header.status), supersede: true, ..Request::default() };
    let mut round = next_round(notes, &header.title, track, &request)?;
    let header = Header {
        created_at: header.created_at,
        branch: header.branch.clone(),
        ..round.note.header
    };
    round.note = Note { header, body: String::new(), ..note.clone() };
    round.note.sections.take(Role::Bootstrap);
    Ok(round)
}

fn first_missing<'a>(repo: &Repo, commits: &'a [ObjectId]) -> Result<Option<&'a ObjectId>> {
    for commit in commits.iter().take(100) {
        if !repo.has(commit)? {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}
