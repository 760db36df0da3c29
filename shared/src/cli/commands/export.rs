use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report;
use crate::briefing::TaskReport;
use crate::cli::flags::Global;
use crate::cli::output::{self, GOOD, PLAIN};
use crate::context::Context;
use crate::format::{checkpoint, secrets};
use crate::git::Repo;
use crate::history::{History, Session, TravellingTask};
use crate::keep::archive::{Archive, over_the_limit};
use crate::keep::{KeepStore, archive, bundle, commit_scan, foreign};
use crate::model::text::{count, shell_word, some_of};
use crate::model::{Error, Header, Note, ObjectId, Result, Unread, Work};
use crate::notes::Notes;
use crate::notes::choose::{choose_note, named_or_chosen, notes_here};
use crate::notes::kept_work::{Kept, kept_for};
use crate::notes::verdict::verdict_of;
use crate::store::Progress;
use crate::{briefing, drift, keep};

/// Write one file with the work as it is now, its unpushed commits and any note, for another machine
#[derive(Args)]
#[command(after_help = "Example:\n  handoff export --output ~/lexer.handoff")]
pub struct Export {
    /// A note [default: this branch's open note, if it has one]
    file: Option<String>,
    /// The new file to write
    #[arg(long, value_name = "OUT")]
    output: PathBuf,
    /// Include what was asked and answered, so that the next session there is told it
    #[arg(long)]
    with_prompts: bool,
    /// Export the commits even if they add a private file or a likely secret
    #[arg(long)]
    allow_secrets: bool,
    /// Say what it would hold, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Export {
    pub fn run(self, global: &Global) -> Result<()> {
        let exported =
            global.write(self.dry_run, |notes, progress| export_to(notes, &self, progress))?;
        let name = self.output.display().to_string();
        if global.json {
            let more = json!({ "output": name, "commits": exported.commits, "files": exported.files, "left_out": exported.left_out, "prompts": exported.prompts, "dry_run": self.dry_run });
            output::json(
                &exported
                    .header
                    .as_ref()
                    .map_or(more.clone(), |header| report::note_json(header, more)),
            );
            return Ok(());
        }
        if let Some(header) = &exported.header {
            output::labelled("Note:", PLAIN, &report::summary(header));
        }
        let mut with = format!(
            "{}, {}",
            count(exported.commits, "unpushed commit"),
            count(exported.files, "uncommitted file")
        );
        with.extend(
            (exported.prompts > 0)
                .then(|| format!(", {} and what was answered", count(exported.prompts, "prompt"))),
        );
        output::labelled("With:", PLAIN, &with);
        for left_out in &exported.left_out {
            output::labelled("Left out:", PLAIN, left_out);
        }
        if !self.dry_run {
            output::labelled("Wrote:", GOOD, &name);
            output::text(&format!(
                "In a clone on the other machine: handoff import {}",
                shell_word(&name)
            ));
        }
        Ok(())
    }
}

/// What `export` wrote.
#[derive(Debug, Default)]
struct Exported {
    /// The note that it holds.
    header: Option<Header>,
    /// How many of the user's prompts it holds.
    prompts: usize,
    /// How many unpushed commits it holds.
    commits: usize,
    /// How many uncommitted files it holds.
    files: usize,
    /// The uncommitted files that are not in it, and why.
    left_out: Vec<String>,
}

/// Writes one new file with the work, its unpushed commits, and its note and its task if it has them.
fn export_to(notes: &Notes, request: &Export, progress: &mut Progress) -> Result<Exported> {
    let (context, repo) = (notes.context, notes.context.repository()?);
    let history = History::new(context, Session::nearby(context));
    let mut note = note_to_export(notes, request, history.latest().is_some())?;
    // The work of an earlier round, or of another branch, is not in the files.
    let as_it_was = note.as_ref().filter(|it| {
        !it.header.is_open()
            || it.header.branch.as_ref().is_some_and(|name| !history.branches.contains(name))
    });
    let (record, kept) = match as_it_was {
        Some(note) => (
            note.record().cloned(),
            kept_for(context, note)?.map(|kept| kept.loaded(&KeepStore::new(repo))),
        ),
        None => {
            let (keep, blobs) = keep::gather(repo, context.now())?;
            (drift::capture(&context.tree()?, &[])?.record, Some(Kept { id: None, keep, blobs }))
        }
    };
    let mut record = record.ok_or_else(|| {
        Error::declined("that note has no snapshot of ours", "Save a note first.")
    })?;
    let is_as_it_is = as_it_was.is_none();
    if let Some(note) = note.as_ref().filter(|note| {
        is_as_it_is && matches!(verdict_of(notes, note).work, Work::Missing | Work::Stashed)
    }) {
        context.warn(format!("some of the work of {} is not in the files, and stays behind; `handoff compare` says where it is", note.header.name()));
    }
    let mut exported =
        Exported { header: note.as_ref().map(|it| it.header.clone()), ..Exported::default() };
    let mut archive = Archive::default();
    add_commits(repo, record.head.as_ref(), request, &mut archive, &mut exported)?;
    match kept {
        Some(mut kept) => {
            foreign::leave_out_what_is_private(repo, &mut kept.keep, &mut kept.blobs)?;
            exported.files = kept.keep.files.len();
            exported.left_out.extend(kept.keep.left_out.clone());
            (archive.contents.keep, archive.blobs) = (Some(kept.keep), kept.blobs);
        }
        None if record.paths.values().any(|path| path.dirty) => exported
            .left_out
            .push("all of the note's uncommitted work (this clone has no copy)".into()),
        None => {}
    }
    for (path, what) in std::mem::take(&mut record.unread) {
        match what {
            Unread::Staged(_) => exported.left_out.push(format!("{path} (what is only staged)")),
            Unread::Submodule(_) => {
                exported.left_out.push(format!("{path} (the work in a submodule)"))
            }
            // The keep names those.
            Unread::Written(_) => {}
        }
    }
    if let Some(note) = &mut note {
        if let Some(saved) = &mut note.snapshot.record {
            saved.unread.clear();
        }
        let text = checkpoint::render(note);
        secrets::refuse(&text).map_err(|error| error.within("the note"))?;
        archive.contents.note = Some(text);
    }
    if is_as_it_is {
        archive.contents.now = Some(record);
        archive.contents.task =
            task_to_export(context, &history, note.as_ref(), request, &mut exported);
    }
    if note.is_none() && exported.commits + exported.files + exported.prompts == 0 {
        let left_out = if exported.left_out.is_empty() {
            String::new()
        } else {
            format!(" but {}", exported.left_out.join("; "))
        };
        let cause = format!(
            "there is no note, no unpushed commit and no uncommitted file to export{left_out}"
        );
        return Err(Error::declined(
            cause,
            "`--with-prompts` exports what was said, even with none of those.",
        ));
    }
    let bytes = archive.to_bytes();
    if bytes.len() as u64 > archive::MAX_BYTES {
        return Err(over_the_limit("the export would be"));
    }
    progress.write_output(&context.env.cwd, &request.output, &bytes, Some(0o600))?;
    Ok(exported)
}

/// Another branch's note is meant only if it is named, or there is no work here.
fn note_to_export(notes: &Notes, request: &Export, has_a_task: bool) -> Result<Option<Note>> {
    if request.file.is_some() || notes.scope.track.is_some() {
        return named_or_chosen(notes, request.file.as_deref()).map(Some);
    }
    let has_work = has_a_task || !notes.context.repository()?.status()?.changes.is_empty();
    if has_work && notes_here(notes)?.notes.is_empty() { Ok(None) } else { choose_note(notes) }
}

fn add_commits(
    repo: &Repo,
    head: Option<&ObjectId>,
    request: &Export,
    archive: &mut Archive,
    exported: &mut Exported,
) -> Result<()> {
    let Some(head) = head else { return Ok(()) };
    let unpushed = bundle::unpushed(repo, head)?;
    if !request.allow_secrets {
        refuse_secrets_in_commits(repo, head, &unpushed.needs)?;
    }
    let changed = repo.changes(unpushed.needs.last(), Some(head))?;
    let filters = repo.attribute(
        "filter",
        &Vec::from_iter(
            changed.iter().filter(|(_, step)| step.new.is_some()).map(|(path, _)| path),
        ),
    )?;
    let in_lfs =
        some_of(filters.iter().filter(|(_, filter)| *filter == "lfs").map(|(path, _)| path), 5);
    exported.left_out.extend(
        (!in_lfs.is_empty())
            .then(|| format!("{in_lfs} (the content in LFS, which only a push carries)")),
    );
    (archive.contents.roots, archive.contents.needs) = (repo.roots(head)?, unpushed.needs);
    (exported.commits, archive.bundle) = (unpushed.commits, unpushed.bundle);
    Ok(())
}

/// The task that "go on" would mean here.
fn task_to_export(
    context: &Context,
    history: &History,
    note: Option<&Note>,
    request: &Export,
    exported: &mut Exported,
) -> Option<serde_json::Value> {
    let task = history.outline(note.map(briefing::facts_of).as_ref()).lead?;
    let report = Some(TaskReport::new(context, task)).filter(|it| !it.is_empty())?;
    let prompts = report.entries.iter().filter_map(|entry| entry.said.request()).count();
    match request.with_prompts {
        true => exported.prompts = prompts,
        false if prompts > 0 => {
            exported.left_out.push("what was asked and answered (`--with-prompts` adds it)".into())
        }
        false => {}
    }
    Some(json!(TravellingTask::new(
        context,
        task,
        if request.with_prompts { report.entries } else { Vec::new() }
    )))
}

fn refuse_secrets_in_commits(repo: &Repo, head: &ObjectId, pushed: &[ObjectId]) -> Result<()> {
    let found = commit_scan::secrets_in_unpushed(repo, head, pushed)?;
    if found.is_empty() {
        return Ok(());
    }
    Err(Error::declined(
        format!("the unpushed commits would carry {}", some_of(found, 10)),
        "Nothing was written. Rewrite the commits that added it, since a later deletion leaves it in them, or pass --allow-secrets.",
    ))
}
