use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use handoff_shared::disk;
use handoff_shared::model::{Result, Status};
use handoff_shared::ops::{Request, Source};

use super::report;
use crate::cli::{Global, NoteFlags, one_of};

/// Check a note, add what can be measured, and store it
#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["draft", "title"])))]
#[command(
    after_help = "Example:\n  handoff save --title 'Lexer' --next 'Handle raw strings' --relevant src/lex.rs"
)]
pub struct Save {
    /// A Markdown file, or - for standard input
    draft: Option<PathBuf>,
    /// Save without a draft, under this title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// A next action; repeat it for more
    #[arg(long, value_name = "STEP", conflicts_with = "draft", num_args = 1..)]
    next: Vec<String>,
    #[command(flatten)]
    note: NoteFlags,
    /// Where the work stands [default: in-progress]
    #[arg(long, value_parser = one_of::<Status>(Status::WORDS))]
    status: Option<Status>,
    /// A file or folder whose change would make the note untrue
    #[arg(long, value_name = "PATH")]
    relevant: Vec<PathBuf>,
    /// Stop carrying a dead end, question or constraint forward; an answer is kept as a decision
    #[arg(long, value_name = "ID[=ANSWER]")]
    resolve: Vec<String>,
    /// Start a new track, named from the title, and leave the open notes as they are
    #[arg(long, conflicts_with = "supersede")]
    new: bool,
    /// Replace a note that another session saved meanwhile
    #[arg(long)]
    supersede: bool,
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
        let source = match self.draft {
            Some(path) => piped(&path).transpose()?.map_or(Source::Draft(path), Source::Text),
            None => Source::Steps { title: self.title.unwrap_or_default(), next: self.next },
        };
        let mut request = Request::default();
        request.options = self.note.options();
        request.status = self.status.unwrap_or_default();
        request.relevant = self.relevant;
        request.resolve = self.resolve;
        request.supersede = self.supersede;
        request.new_track = self.new;
        request.include_diff = self.note.include_diff;
        request.output = self.note.output;
        global.with_notes(|_, notes| {
            let saved = report::write(global, self.dry_run, |progress| {
                notes.save(&source, &request, progress)
            })?;
            report::saved(global, &saved, self.dry_run);
            Ok(())
        })
    }
}
