use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::report;
use crate::cli::flags::Global;
use crate::context::Context;
use crate::disk;
use crate::format::draft::Parsed;
use crate::format::markdown::{list_item, normalise};
use crate::format::{draft, validate};
use crate::model::text::{clip, one_line, some_of};
use crate::model::{Audience, Error, Result, Role, StoreKind};
use crate::notes::amend::amend;
use crate::notes::named::read_named;
use crate::notes::request::Request;
use crate::notes::write::{Saved, Written, write_note};
use crate::notes::{Notes, working_set};
use crate::store::Progress;

/// Check a note, add what can be measured, and store it
#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).multiple(true).args(["draft", "title", "amend"])))]
#[command(after_help = "\
Example:
  handoff save --title 'Lexer' --next 'Handle raw strings' --relevant src/lex.rs
  handoff save --amend --done 1 --next 'Handle byte strings' --decision 'Tabs count as 4 spaces'")]
pub struct Save {
    /// A Markdown file, or - for standard input
    draft: Option<PathBuf>,
    /// Save without a draft, under this title
    #[arg(long, allow_hyphen_values = true, conflicts_with = "draft")]
    title: Option<String>,
    /// Update the note that `resume` would take; with no action left, it is done
    #[arg(long, conflicts_with_all = ["draft", "new", "supersede", "output", "full", "compact", "audience"])]
    amend: bool,
    /// With --amend, an action that is done, by its number in the briefing or in `resume`
    #[arg(long, value_name = "N", num_args = 1.., value_delimiter = ',')]
    done: Vec<usize>,
    /// A next action; repeat it for more
    #[arg(long, value_name = "STEP", conflicts_with = "draft", num_args = 1..)]
    next: Vec<String>,
    #[command(flatten)]
    request: Request,
    /// Print the note and the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The text on standard input, if `path` is `-`.
pub fn piped(path: &Path) -> Option<Result<String>> {
    (path == Path::new("-")).then(|| disk::read_from(std::io::stdin(), Path::new("standard input")))
}

impl Save {
    pub fn run(self, global: &Global) -> Result<()> {
        if !self.done.is_empty() && !self.amend {
            return Err(Error::declined("--done marks an action of the open note", "Add --amend."));
        }
        let saved = global.write(self.dry_run, |notes, progress| {
            require_approval_to_save(notes, &self.request, progress)?;
            match self.amend {
                true => amend(
                    notes,
                    self.title.as_ref(),
                    &self.done,
                    &self.next,
                    &self.request,
                    progress,
                ),
                false => self.save(notes, progress),
            }
        })?;
        if self.amend && !global.json && !self.dry_run {
            report::amended(&saved);
        } else {
            report::saved(global, &saved, self.dry_run);
        }
        Ok(())
    }

    fn save(&self, notes: &Notes, progress: &mut Progress) -> Result<Saved> {
        let (context, request) = (notes.context, &self.request);
        let file = self.draft.as_ref().filter(|path| *path != Path::new("-"));
        let text = normalise(&self.text(context)?);
        validate::flags(&request.items_by_flag())?;
        let written = check_draft(context, &text, request).map_err(|error| match file {
            Some(path) => error.within(path.display()),
            None => error,
        })?;
        let saved = write_note(notes, written, request, progress);
        match (file, &saved) {
            (Some(path), Ok(_)) if !progress.dry_run => remove_draft(context, path),
            // A draft is still on disk, but text from a pipe or from flags is nowhere else.
            (None, Err(_)) => drop(progress.unwritten.get_or_insert(text)),
            _ => {}
        }
        saved
    }

    fn text(&self, context: &Context) -> Result<String> {
        if let Some(path) = &self.draft {
            return piped(path).unwrap_or_else(|| {
                let what = "reading a draft from outside .handoffs/drafts";
                context.require_approval(what, || context.is_a_draft(path))?;
                read_named(context, path)
            });
        }
        let mut texts = Vec::from_iter(self.next.iter().map(|text| ("--next", text)));
        texts.extend(self.title.iter().map(|text| ("--title", text)));
        for (flag, text) in texts {
            validate::text(text).map_err(|error| error.within(flag))?;
        }
        let mut text = format!(
            "# {} #\n## Next Actions\n",
            one_line(self.title.as_deref().unwrap_or_default())
        );
        for (step, number) in self.next.iter().zip(1..) {
            text += &(list_item(&format!("{number}."), step) + "\n");
        }
        Ok(text)
    }
}

fn require_approval_to_save(notes: &Notes, request: &Request, progress: &Progress) -> Result<()> {
    let context = notes.context;
    context.require_approval("writing a file with --output", || request.note.output.is_none())?;
    context.require_approval("copying files' content with --include-diff", || {
        !request.note.include_diff
    })?;
    context.require_approval("publishing an issue", || {
        notes.kind != StoreKind::Github || progress.dry_run
    })
}

fn check_draft(context: &Context, text: &str, request: &Request) -> Result<Written> {
    validate::text(text)?;
    let Parsed { title, sections, unplaced } = draft::parse(&context.without_local_paths(text));
    validate::content(&title, &sections, request.status.unwrap_or_default())?;
    let relevant =
        working_set::relevant(context, sections.get(Role::WorkingSet), &request.relevant)?;
    context.warnings().extend(validate::size(text.len())?);
    context.warnings().extend(working_set::absent(context, &relevant));
    if !unplaced.is_empty() {
        let headings = some_of(unplaced.iter().map(|it| format!("\"{}\"", clip(it, 40))), 5);
        context.warn(format!(
            "the text under {headings} is saved as part of the state, which a briefing may have no room for; `handoff draft` shows the headings that are known"
        ));
    }
    if request.note.audience.unwrap_or_default() != Audience::Myself
        && sections.get(Role::Audience).is_empty()
    {
        context.warn(format!(
            "a note for `{}` should have Audience Notes, and this has none",
            request.note.audience.unwrap_or_default()
        ));
    }

    Ok(Written { title, sections, relevant, checks: Vec::new(), at: None })
}

/// Only a file in the drafts folder is ours to remove.
fn remove_draft(context: &Context, path: &Path) {
    let ours = context.inside(path).filter(|path| path.is_under(".handoffs/drafts"));
    if let Some(Err(error)) =
        ours.map(|path| std::fs::remove_file(context.root.join(path.as_str())))
    {
        context.warn(format!("the draft could not be removed: {error}"));
    }
}
