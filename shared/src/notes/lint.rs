//! Checks a file against the exact form of its format.

use std::path::Path;

use super::named::read_named;
use crate::format::{self, draft, formats, secrets, validate};
use crate::model::{Error, Result, Role};
use crate::project::Project;

/// Checks a file against the format that its content shows, and returns that format's name.
pub fn lint(project: &Project, name: &Path) -> Result<&'static str> {
    let text = read_named(project, name)?;
    check(project, &text).map_err(|error| error.within(name.display()))
}

fn check(project: &Project, text: &str) -> Result<&'static str> {
    validate::no_conflict(text)?;
    if let Some(format) = formats::attempted_by(text) {
        (format.lint)(text, project.now())?;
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
