//! Takes in text that was written without us: a file, an issue, or an issue's body.

use std::path::Path;

use super::named::read_named;
use super::{Notes, Progress, Request, Saved, working_set};
use crate::model::text::one_line;
use crate::model::{Error, Header, Result, Role, Sections};
use crate::note::format::draft;
use crate::note::layout::GITHUB;
use crate::note::markdown::{code_span, fenced, normalise};
use crate::note::{items, secrets, validate};
use crate::store::github::issue_number;

/// The roles that a briefing shows, which are therefore copied out of the adopted text.
const BRIEFED: [Role; 4] = [Role::Next, Role::Questions, Role::DeadEnds, Role::Constraints];

fn checked(text: &str, progress: &mut Progress) -> Result<()> {
    if !text.contains(char::is_alphanumeric) {
        return Err(Error::declined("it is empty", "Write the note first."));
    }
    progress.warnings.extend(validate::size(text.len())?);
    validate::no_conflict(text)?;
    secrets::refuse(text)
}

impl Notes<'_> {
    /// `name` is a file, or on the github store an issue.
    pub fn adopt(&self, name: &str, supersede: bool, progress: &mut Progress) -> Result<Saved> {
        let path = Path::new(name);
        if let Some(number) = issue_number(name)
            .filter(|_| self.kind.is_remote() || !self.project.env.cwd.join(path).exists())
        {
            let header = self.github()?.adopt(
                number,
                self.scope.track.clone().unwrap_or_default(),
                progress,
            )?;
            return Ok(Saved {
                header,
                first_step: None,
                local_only: Vec::new(),
                remarks: Vec::new(),
            });
        }
        let text = normalise(&read_named(self.project, path)?);
        checked(&text, progress).map_err(|error| error.within(name))?;
        if let Some(open) = self.open_on(&self.track_to_write()?)?.filter(|_| !supersede) {
            return Err(Error::declined(
                format!(
                    "track {} already has an open note, {}",
                    open.header.track,
                    self.name(&open.header)
                ),
                "Start another with `--track NEW`, or follow it with `--supersede`.",
            ));
        }

        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let mut read = draft::hand_written(&text, &file, self.project.now());
        let file = code_span(&one_line(&file));
        let mut sections = Sections::default();
        sections.add(
            Role::State,
            &format!("Adopted whole from {file}:\n\n{}", fenced("markdown", &text)),
        );
        BRIEFED.into_iter().for_each(|role| sections.add(role, &read.sections.take(role)));
        if items::steps(sections.get(Role::Next)).is_empty() {
            sections.add(Role::Next, &format!("No next steps were found in {file}. Read its text in this note, and agree on the first."));
        }
        // The file is taken as it is, so a working set that reaches outside is not held against it.
        let relevant =
            working_set::relevant(self.project, read.sections.get(Role::WorkingSet), &[])
                .unwrap_or_default();
        self.write(
            &read.header.title,
            sections,
            &relevant,
            &Request { supersede, ..Request::default() },
            progress,
        )
    }

    /// Posts `body` as it was written, as the track's next round.
    pub fn new_issue(
        &self,
        title: &str,
        body: &str,
        supersede: bool,
        progress: &mut Progress,
    ) -> Result<Saved> {
        self.github()?;
        let body = normalise(body);
        checked(&body, progress).map_err(|error| error.within("the body"))?;
        checked(title, progress).map_err(|error| error.within("the title"))?;
        let missing = GITHUB.missing_from(&body);
        if !missing.is_empty() {
            progress
                .warnings
                .push(format!("the body lacks these sections: {}", missing.join(", ")));
        }
        let _lock = self.lock()?;
        let (mut note, open) =
            self.next_round(title, &Request { supersede, ..Request::default() })?;
        note.snapshot =
            working_set::capture(self.project, self.tree().as_ref(), &[]).unwrap_or_default();
        note.body = body;
        self.store.append(&mut note, open.as_ref().map(|open| &open.header), progress)?;
        Ok(self.saved(note, progress))
    }

    /// The text of a file that the user named.
    pub fn read_file(&self, name: &Path) -> Result<String> {
        read_named(self.project, name)
    }

    pub fn link(&self, new: u64, previous: u64, progress: &mut Progress) -> Result<Header> {
        self.github()?.link(new, previous, progress)
    }
}
