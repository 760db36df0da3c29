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
use crate::keep::archive::{Archive, Contents, over_the_limit};
use crate::keep::{KeepStore, NoteMark, Occasion, archive, bundle, foreign};
use crate::model::text::count;
use crate::model::{Error, Header, Note, ObjectId, Result, Role};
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
        let header = &imported.saved.header;
        let replaces = imported.saved.replaces.as_ref();
        if global.json {
            let replaces = replaces.map(|old| report::note_json(old, json!({})));
            output::json(&report::note_json(
                header,
                json!({ "then": imported.then, "replaces": replaces, "dry_run": self.dry_run }),
            ));
        } else if self.dry_run {
            output::text("Nothing was changed.");
        } else {
            output::labelled("Imported:", GOOD, &report::summary(header));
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
    saved: Saved,
    /// The commands that make this work tree as the note found its own, in order.
    then: Vec<String>,
}

/// Stores what `export_to` wrote. It changes no file of the work and moves no ref.
fn import_file(notes: &Notes, file: &Path, progress: &mut Progress) -> Result<Imported> {
    let repo = notes.context.repository()?;
    let (mut archive, note) =
        read_export(notes.context, repo, file).map_err(|error| error.within(file.display()))?;
    store::refuse_a_split(notes.context, notes.kind)?;
    let _lock = notes.lock()?;
    let mut then = Vec::from_iter(way_to(repo, &note)?);
    let stored = same_note(notes, &note)?;
    let round = match &stored {
        Some(_) => None,
        None => Some(round_for(notes, &note)?),
    };

    let lacks_the_commits = note.head().map(|head| repo.has(head)).transpose()? == Some(false);
    if lacks_the_commits
        && !archive.bundle.is_empty()
        && progress.allows("add its commits to git's objects")
    {
        bundle::take_in(repo, &archive.bundle)?;
    }
    if let Some(mut keep) = archive.contents.keep.filter(|keep| !keep.files.is_empty()) {
        then.push("handoff restore".into());
        keep.occasion = Occasion::Import;
        let replaced = round.as_ref().and_then(|round| round.replaces.as_ref());
        keep.follows = replaced.map(|note| note.header.created_at);
        keep.at = note.header.created_at.min(notes.context.now());
        for file in keep.files.values_mut() {
            (file.stamp, file.staged) = (None, None);
        }
        if let Some(record) = note.record() {
            foreign::fit_to_this_checkout(repo, &mut keep, &mut archive.blobs, record)?;
        }
        let placed = round.as_ref().map(|it| &it.note.header).or(stored.as_ref());
        let mark = NoteMark {
            saved_at: note.header.created_at,
            ..NoteMark::of(placed.unwrap_or(&note.header))
        };
        if progress.allows(format_args!("keep {}", count(keep.files.len(), "file"))) {
            KeepStore::new(repo).add(&keep, &archive.blobs, Some(&mark))?;
        }
    }
    let saved = match (round, stored) {
        (Some(NextRound { note, replaces }), _) => {
            let open = replaces.as_ref().map(|open| &open.header);
            let place = notes.store.take_in(&note, open, progress)?;
            let note = note.at(place);
            finish_round(notes.context, note, replaces, progress)
        }
        (None, stored) => Saved::new(stored.unwrap_or(note.header)),
    };
    if !progress.dry_run {
        remember_import(notes.context, &saved.header);
    }
    Ok(Imported { saved, then })
}

fn read_export(context: &Context, repo: &Repo, file: &Path) -> Result<(Archive, Note)> {
    let path = context.env.cwd.join(file);
    let about = path.metadata().ok().filter(fs::Metadata::is_file);
    let about = about.ok_or_else(|| Error::declined("there is no such file", "Check the name."))?;
    if about.len() > archive::MAX_BYTES {
        return Err(over_the_limit("it is"));
    }
    let archive = Archive::parse(&fs::read(&path).map_err(Error::io("read", &path))?)?;
    let (note, _) = checkpoint::parse(&archive.contents.note)?;
    secrets::refuse(&archive.contents.note)?;
    let has_its_remote = note.snapshot.remote().map_or(Ok(false), |it| repo.has_remote(it))?;
    let Contents { roots, needs, .. } = &archive.contents;
    let shares_a_commit = first_missing(repo, roots)?.is_none()
        || (!needs.is_empty() && first_missing(repo, needs)?.is_none())
        || note.head().map(|head| repo.has(head)).transpose()? == Some(true);
    if !has_its_remote && !shares_a_commit && repo.head()?.is_some() {
        return Err(Error::declined(
            format!(
                "it is from another project ({})",
                note.snapshot.remote().unwrap_or("no remote")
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
    Ok((archive, note))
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
