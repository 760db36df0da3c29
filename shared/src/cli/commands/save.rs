use std::path::{Path, PathBuf};

use crate::disk;
use crate::model::{Error, Result, Status};
use crate::notes::{Amendment, Request, Source};
use clap::{ArgGroup, Args};

use super::report;
use crate::cli::flags::{Global, NoteFlags, one_of};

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
    /// What was decided, and why; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    decision: Vec<String>,
    /// A rule that the user set; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    constraint: Vec<String>,
    /// An attempt, and why it failed; repeat it for more
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    dead_end: Vec<String>,
    #[command(flatten)]
    note: NoteFlags,
    /// Where the work stands [default: in-progress]
    #[arg(long, value_parser = one_of::<Status>(Status::WORDS))]
    status: Option<Status>,
    /// A file or folder whose change would make the note untrue
    #[arg(long, value_name = "PATH")]
    relevant: Vec<PathBuf>,
    /// Stop carrying an item forward; the answer to a question is kept as a decision
    #[arg(long, value_name = "ID[=ANSWER]")]
    resolve: Vec<String>,
    /// Start a new track, named from the title, and leave the open notes as they are
    #[arg(long, conflicts_with = "supersede")]
    new: bool,
    /// Replace a note that another session saved meanwhile
    #[arg(long)]
    supersede: bool,
    /// Make .handoffs/ ignore itself, so that git does not take the notes in
    #[arg(long, conflicts_with = "output")]
    private: bool,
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
        let mut amendment = Amendment::default();
        amendment.done = self.done;
        amendment.next.clone_from(&self.next);
        amendment.title.clone_from(&self.title);
        amendment.status = self.status;
        let source = match self.draft {
            Some(path) => piped(&path).transpose()?.map_or(Source::Draft(path), Source::Text),
            None => Source::Steps { title: self.title.unwrap_or_default(), next: self.next },
        };
        let mut request = Request::default();
        request.options = self.note.options();
        request.status = self.status.unwrap_or_default();
        request.relevant = self.relevant;
        request.resolve = self.resolve;
        request.decisions = self.decision;
        request.constraints = self.constraint;
        request.dead_ends = self.dead_end;
        request.private = self.private;
        request.supersede = self.supersede;
        request.new_track = self.new;
        request.include_diff = self.note.include_diff;
        request.output = self.note.output;
        let saved = global.write(self.dry_run, |notes, progress| match self.amend {
            true => notes.amend(&amendment, &request, progress),
            false => notes.save(&source, &request, progress),
        })?;
        if self.amend && !global.json && !self.dry_run {
            report::amended(&saved);
        } else {
            report::saved(global, &saved, self.dry_run);
        }
        Ok(())
    }
}
