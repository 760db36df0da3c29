//! Writes a note's next round from the note itself and a few changes.

use super::save::Written;
use super::{Notes, Progress, Request, Saved, working_set};
use crate::drift::Standing;
use crate::format::amend::{Amended, amended};
use crate::format::{steps, validate};
use crate::logging::go_on_without;
use crate::model::text::{clip, fingerprint, shell_word};
use crate::model::{Advice, Error, Note, Result, Status};
use crate::session::{Deed, JournalRecord, Shown};

/// What `save --amend` changes, besides the items and the resolutions of its [`Request`].
#[derive(Clone, Debug, Default)]
pub struct Amendment {
    /// The next actions that are done, by their numbers from 1.
    pub done: Vec<usize>,
    /// Actions to add after those that are left.
    pub next: Vec<String>,
    /// `None` keeps the title.
    pub title: Option<String>,
    /// With `None`, a note that has no action left is done, and a blocked one stays so until one is done.
    pub status: Option<Status>,
}

/// Stores write the same actions a little differently, so only their letters and digits count.
fn version_of(note: &Note) -> String {
    let mut text = steps::next_actions(&note.sections).join("\n");
    text.retain(|c| c.is_alphanumeric() || c == '\n');
    fingerprint(format!("{} {text}", note.header.created_at.timestamp_millis()).as_bytes())
}

impl Notes<'_> {
    /// Stores the next round of the note that `resume` would take, with a fresh snapshot.
    pub fn amend(
        &self,
        amendment: &Amendment,
        request: &Request,
        progress: &mut Progress,
    ) -> Result<Saved> {
        self.require_approval_to_save(request, progress)?;
        let mut texts = request.items_by_flag();
        texts.extend(amendment.next.iter().map(|text| ("--next", text)));
        texts.extend(amendment.title.iter().map(|text| ("--title", text)));
        validate::flags(&texts)?;

        let lock = self.lock()?;
        let note = self.choose()?.ok_or_else(|| self.nothing_to_amend())?;
        self.refuse_what_was_not_shown(&note)?;
        let next: Vec<_> =
            amendment.next.iter().map(|text| self.project.without_local_paths(text)).collect();
        let Amended { sections, done, has_actions } =
            amended(&note, &amendment.done, &next, self.has_work_gone_on(&note))?;
        let status = match amendment.status {
            Some(status) => status,
            None if done.is_empty() => note.header.status,
            None if has_actions => Status::InProgress,
            None => Status::Done,
        };
        let title = amendment.title.clone().unwrap_or(note.header.title.clone());
        validate::content(&title, &sections, status)?;
        if status != Status::Done {
            self.refuse_another_branchs_work(&note)?;
        }

        let mut relevant = note.relevant_paths();
        let mut added = working_set::relevant(self.project, "", &request.relevant)?;
        self.project.warnings().extend(working_set::absent(self.project, &added));
        added.retain(|path| !relevant.contains(path));
        relevant.extend(added);
        let mut request = Request { status, ..request.clone() };
        request.options.audience = note.origin.audience;
        request.options.detail = note.origin.detail;
        // Having been shown this very round, the session replaces nothing unseen.
        request.supersede = self.was_shown(&note);
        let checks = note.checks().to_vec();
        let written = Written { title, sections, relevant, checks, at: None };
        let saved = self.write_on(note.header.track, written, &request, &lock, progress)?;
        Ok(Saved { done, ..saved })
    }

    /// Committing the work as it stood is not going on with it.
    fn has_work_gone_on(&self, note: &Note) -> bool {
        let has_edited = JournalRecord::recent(self.project).iter().any(|record| {
            let is_own = record.session.is_some() && record.session == self.project.env.session;
            is_own && record.at > note.header.created_at && matches!(record.event, Deed::Edit(_))
        });
        has_edited || self.verdict(note).advice != Advice::Continue
    }

    fn nothing_to_amend(&self) -> Error {
        let Error { cause, .. } = self.no_note();
        Error::declined(
            format!("{cause}, so there is nothing to amend"),
            "Save one with `handoff save --title TITLE --next STEP`; `handoff reopen` brings back one that was closed.",
        )
    }

    /// If this cannot be written, an amendment is checked only as any other save is.
    pub fn remember_as_shown(&self, notes: &[Note]) {
        let at = self.project.now();
        let shown = notes.iter().map(|note| Shown {
            track: note.header.track.clone(),
            version: version_of(note),
            at,
        });
        go_on_without("the record of what was shown", Shown::record(self.project, shown.collect()));
    }

    /// Whether the running session has been shown this round as it is now.
    pub fn was_shown(&self, note: &Note) -> bool {
        let shown = Shown::all(self.project).into_iter().find(|it| it.track == note.header.track);
        shown.is_some_and(|shown| shown.version == version_of(note))
    }

    fn refuse_what_was_not_shown(&self, note: &Note) -> Result<()> {
        let all = Shown::all(self.project);
        let (track, title) = (&note.header.track, clip(&note.header.title, 60));
        // A session whose own note has been closed must not go on to whichever other is open.
        let means_another =
            !all.is_empty() && self.project.env.session.is_some() && self.scope.track.is_none();
        let cause = match all.iter().find(|shown| shown.track == *track) {
            Some(shown) if shown.version == version_of(note) => return Ok(()),
            Some(shown) => format!(
                "\"{title}\" has changed since it was shown to you {}, and its actions may have other numbers",
                self.project.ago(shown.at)
            ),
            None if means_another => {
                format!(
                    "the open note here is \"{title}\", which is not the one that you were shown"
                )
            }
            None => return Ok(()),
        };
        Err(Error::declined(
            cause,
            format!(
                "Nothing was saved. Read it with `handoff resume --track {track}`, then amend it."
            ),
        ))
    }

    /// A fresh snapshot of another branch would make the note forget where its work is.
    fn refuse_another_branchs_work(&self, note: &Note) -> Result<()> {
        let (Some(repo), Some(branch)) = (&self.project.repo, &note.header.branch) else {
            return Ok(());
        };
        let Some(saved) = note.head() else {
            return Ok(());
        };
        if repo.branch().as_ref() == Some(branch) || repo.tips(Some(branch))?.is_empty() {
            return Ok(());
        }
        let is_here = match repo.head()? {
            Some(head) => repo.has(saved)? && repo.is_ancestor(saved, &head)?,
            None => false,
        };
        if is_here || self.try_standing(note)? == Standing::Landed {
            return Ok(());
        }
        Err(Error::declined(
            format!(
                "\"{}\" is about branch {branch}, whose work is not here",
                clip(&note.header.title, 60)
            ),
            format!("Nothing was saved. Amend it after `git switch {}`.", shell_word(branch)),
        ))
    }
}
