use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use crate::cli::flags::Global;
use crate::cli::output;
use crate::context::Context;
use crate::format::{draft, formats, secrets, validate};
use crate::model::{Error, Result, Role};
use crate::notes::named::read_named;

/// Check the form of a draft, a note's file (a checkpoint), a log's newest entry or a next-session file
#[derive(Args)]
#[command(after_help = "Example:\n  handoff lint RepoHandover.md")]
pub struct Lint {
    /// The file; its format is told from its content
    file: PathBuf,
}

impl Lint {
    pub fn run(self, global: &Global) -> Result<()> {
        let format = lint(&global.context()?, &self.file)?;
        match global.json {
            true => output::json(&json!({ "format": format })),
            false => output::text(&format!("{} is a valid {format}.", self.file.display())),
        }
        Ok(())
    }
}

/// Checks a file against the format that its content shows, and returns that format's name.
fn lint(context: &Context, name: &Path) -> Result<&'static str> {
    let text = read_named(context, name)?;
    check(context, &text).map_err(|error| error.within(name.display()))
}

fn check(context: &Context, text: &str) -> Result<&'static str> {
    validate::no_conflict(text)?;
    if let Some(format) = formats::attempted_by(text) {
        (format.lint)(text, context.now())?;
        secrets::refuse(text)?;
        return Ok(format.name);
    }
    let draft::Parsed { title, sections, .. } = draft::parse(text);
    if title.is_empty() || sections.get(Role::Next).is_empty() {
        let cause = if text.trim().is_empty() {
            "it is empty"
        } else {
            "it is not a saved note, a log, a next-session file or a draft"
        };
        return Err(Error::declined(
            cause,
            "`handoff draft` prints a template, and `handoff adopt` takes any Markdown.",
        ));
    }
    validate::text(text)?;
    Ok("draft")
}
