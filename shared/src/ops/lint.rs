use std::path::Path;

use super::named::read_named;
use crate::Project;
use crate::model::{Error, Result, Role, StoreKind};
use crate::note::format::{self, checkpoint, draft, log, next};
use crate::note::{secrets, validate};

/// Checks a file against the format that its content shows, and returns that format's name.
pub fn lint(project: &Project, name: &Path) -> Result<&'static str> {
    let text = read_named(project, name)?;
    check(project, &text).map_err(|error| error.within(name.display()))
}

fn check(project: &Project, text: &str) -> Result<&'static str> {
    validate::no_conflict(text)?;
    match format::detect(text) {
        Some(StoreKind::Files) => {
            let (note, _) = checkpoint::parse(text)?;
            validate::content(&note.header.title, &note.sections, note.header.status)?;
            secrets::refuse(text).map(|()| "checkpoint")
        }
        Some(StoreKind::Next) => {
            next::parse(text, project.now())?;
            match next::missing_sections(text).first() {
                Some(heading) => Err(Error::declined(
                    format!("the section `## {heading}` is missing"),
                    "Add it; all five are always there.",
                )),
                None => secrets::refuse(text).map(|()| "next-session file"),
            }
        }
        _ if !log::entries(text).is_empty() => {
            log::lint(text)?;
            secrets::refuse(text).map(|()| "log")
        }
        _ => {
            let draft::Draft { title, sections, .. } = draft::parse(text);
            if title.is_empty() || sections.get(Role::Next).is_empty() {
                let cause = if text.trim().is_empty() {
                    "it is empty"
                } else {
                    "it is not a checkpoint, a log, a next-session file or a draft"
                };
                return Err(Error::declined(
                    cause,
                    "`handoff draft` prints a template, and `handoff adopt` takes any Markdown.",
                ));
            }
            validate::text(text).map(|()| "draft")
        }
    }
}
