use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output::{self, GOOD, PLAIN};
use crate::format::{checkpoint, secrets};
use crate::git::Repo;
use crate::keep;
use crate::keep::archive::{Archive, Contents, over_the_limit};
use crate::keep::{Blobs, KeepStore, NoteMark, archive, bundle, commit_scan, foreign};
use crate::model::text::{count, shell_word, some_of};
use crate::model::{Classification, Error, Header, Note, ObjectId, Result, Unread};
use crate::notes::Notes;
use crate::notes::choose::named_or_chosen;
use crate::notes::kept_work::{Kept, kept_for};
use crate::notes::verdict::verdict_of;
use crate::store::Progress;

/// Write one file with a note, its unpushed commits and its uncommitted work, for another machine
#[derive(Args)]
#[command(after_help = "Example:\n  handoff export --output ~/lexer.handoff")]
pub struct Export {
    /// A note [default: this branch's open note]
    file: Option<String>,
    /// The new file to write
    #[arg(long, value_name = "OUT")]
    output: PathBuf,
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
            let more = json!({ "output": name, "commits": exported.commits, "files": exported.files, "left_out": exported.left_out, "dry_run": self.dry_run });
            output::json(&report::note_json(&exported.header, more));
            return Ok(());
        }
        output::labelled("Note:", PLAIN, &report::summary(&exported.header));
        let with = format!(
            "{}, {}",
            count(exported.commits, "unpushed commit"),
            count(exported.files, "uncommitted file")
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
#[derive(Debug)]
struct Exported {
    /// The note that it holds.
    header: Header,
    /// How many unpushed commits it holds.
    commits: usize,
    /// How many uncommitted files it holds.
    files: usize,
    /// The uncommitted files that are not in it, and why.
    left_out: Vec<String>,
}

/// Writes one new file with a note, its unpushed commits and its kept work.
fn export_to(notes: &Notes, request: &Export, progress: &mut Progress) -> Result<Exported> {
    let repo = notes.context.repository()?;
    let mut note = named_or_chosen(notes, request.file.as_deref())?;
    let unread = note.snapshot.record.as_mut().map(|record| std::mem::take(&mut record.unread));
    let record = note.record().ok_or_else(|| {
        Error::declined(
            format!("{} has no snapshot of ours", note.header.name()),
            "Save a note first.",
        )
    })?;
    let mut contents = Contents {
        note: checkpoint::render(&note),
        roots: Vec::new(),
        needs: Vec::new(),
        keep: None,
    };
    secrets::refuse(&contents.note).map_err(|error| error.within("the note"))?;
    let mut exported =
        Exported { header: note.header.clone(), commits: 0, files: 0, left_out: Vec::new() };
    let mut bundle = Vec::new();
    if let Some(head) = &record.head {
        let unpushed = bundle::unpushed(repo, head)?;
        if !request.allow_secrets {
            refuse_secrets_in_commits(repo, head, &unpushed.needs)?;
        }
        contents.roots = repo.roots(head)?;
        contents.needs = unpushed.needs;
        exported.commits = unpushed.commits;
        bundle = unpushed.bundle;
    }
    let mut blobs = Blobs::new();
    match work_to_export(notes, repo, &note)? {
        Some(mut kept) => {
            let (present, _) = keep::gather(repo, notes.context.now())?;
            if present.head != kept.keep.head || !present.has_the_same_work_as(&kept.keep) {
                notes.context.warn("the work has changed since this note, and is exported as it was then; save a new note to export it as it is".into());
            }
            foreign::leave_out_what_is_private(repo, &mut kept.keep, &mut kept.blobs)?;
            exported.files = kept.keep.files.len();
            exported.left_out.clone_from(&kept.keep.left_out);
            blobs = kept.blobs;
            contents.keep = Some(kept.keep);
        }
        None if record.paths.values().any(|path| path.dirty) => {
            exported
                .left_out
                .push("all of the note's uncommitted work (this clone has no copy)".into());
        }
        None => {}
    }

    for (path, what) in unread.into_iter().flatten() {
        match what {
            Unread::Staged(_) => exported.left_out.push(format!("{path} (what is only staged)")),
            Unread::Submodule(_) => {
                exported.left_out.push(format!("{path} (the work in a submodule)"))
            }
            // The keep names those.
            Unread::Written(_) => {}
        }
    }
    let bytes = Archive { contents, bundle, blobs }.to_bytes();
    if bytes.len() as u64 > archive::MAX_BYTES {
        return Err(over_the_limit("the export would be"));
    }
    progress.write_output(&notes.context.env.cwd, &request.output, &bytes, Some(0o600))?;
    Ok(exported)
}

/// Without a keep, the work tree will do for as long as it is as the note found it.
fn work_to_export(notes: &Notes, repo: &Repo, note: &Note) -> Result<Option<Kept>> {
    let has_a_keep = !KeepStore::new(repo).of_note(&NoteMark::of(&note.header))?.is_empty();
    if !has_a_keep && verdict_of(notes, note).classification == Classification::Exact {
        let (keep, blobs) = keep::gather(repo, note.header.created_at)?;
        return Ok(Some(Kept { id: None, keep, blobs }));
    }
    Ok(kept_for(notes.context, note)?.map(|kept| kept.loaded(&KeepStore::new(repo))))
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
