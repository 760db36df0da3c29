use super::Notes;
use super::results::Freshness;
use crate::briefing::EarlierWork;
use crate::drift;
use crate::drift::{Journalled, Lookups, Standing};
use crate::format::steps::Agenda;
use crate::format::{evidence, reading, steps};
use crate::logging::go_on_without;
use crate::model::text::clip;
use crate::model::{Advice, Check, Header, NeverHere, Note, Result, Role, Verdict};
use crate::session::{self, Hold, JournalRecord};

/// A note, read and compared with the repository.
#[derive(Debug)]
pub struct Resumed {
    /// Which note it is.
    pub header: Header,
    /// Whether it is still true.
    pub verdict: Verdict,
    /// Its next actions, in order.
    pub next: Vec<String>,
    /// The note without its snapshot, each recorded check marked current or stale.
    pub body: String,
    /// The same for a reader: next actions first, and no empty sections.
    pub text: String,
    /// Such as " by Ada" if the note is someone else's, and otherwise empty.
    pub attribution: String,
    /// The rounds before it, newest first.
    pub history: Vec<Header>,
    /// What sessions have asked and done since, if it is an open note of the store's.
    pub since: Vec<EarlierWork>,
    /// Whether it is such a note, which an amendment can follow.
    pub is_amendable: bool,
}

impl Notes<'_> {
    fn try_verdict(&self, note: &Note) -> Result<Verdict> {
        let lookups = Lookups {
            journalled: &self.journalled(note),
            restorable: &|| self.sources(note),
            other_tasks: &|| self.files_of_other_tasks(note),
        };
        let mut verdict = drift::compare(
            &self.project.root,
            self.project.tree().ok().as_ref(),
            &note.snapshot,
            &lookups,
        )?;
        if verdict.advice == Advice::Ask
            && let Some(way) = self.way_to_an_import(note)?
        {
            verdict.reasons = vec![format!("it was imported; {way}")];
            verdict.never_here = Some(NeverHere::Imported);
        }
        log::debug!(
            "{}: {}, {}, so the advice is to {}",
            note.header.id,
            verdict.classification,
            verdict.headline(),
            verdict.advice
        );
        for reason in &verdict.reasons {
            log::debug!("because {reason}");
        }
        Ok(verdict)
    }

    /// For when the note is worth showing even if git fails. The reason then says how it did.
    pub fn verdict(&self, note: &Note) -> Verdict {
        self.try_verdict(note).unwrap_or_else(|error| drift::unverifiable(&error.cause))
    }

    pub fn try_standing(&self, note: &Note) -> Result<Standing> {
        let Some(repo) = &self.project.repo else { return Ok(Standing::Open) };
        match drift::standing(repo, &note.snapshot, &self.journalled(note))? {
            // The branch of an imported note has never been here.
            Standing::BranchGone if self.was_imported(&note.header) => Ok(Standing::Open),
            other => Ok(other),
        }
    }

    /// If it cannot be told, a warning says why and the note counts as open.
    pub fn standing(&self, note: &Note) -> Standing {
        self.try_standing(note).unwrap_or_else(|error| {
            let name = note.header.name();
            self.project.warn(format!("cannot tell whether {name} has landed: {}", error.cause));
            Standing::Open
        })
    }

    fn journalled<'a>(&'a self, note: &'a Note) -> Journalled<'a> {
        Journalled::new(Box::new(|| match &note.header.branch {
            Some(branch) => JournalRecord::commits_on(self.project, branch),
            None => Vec::new(),
        }))
    }

    /// Words that follow a note's title if it is someone else's, or from another machine.
    pub fn attribution(&self, note: &Note) -> String {
        if let Some(author) = self.other_author(note) {
            return format!(" by {}", clip(author, 40));
        }
        match (&note.origin.machine, session::machine(&self.project.env)) {
            (Some(there), Some(here)) if *there != here => " from another machine".into(),
            _ => String::new(),
        }
    }

    /// A note's `body` and `text`, as [`Resumed`] has them.
    fn with_latest_results(&self, note: &Note, told: &[Check]) -> (String, String) {
        let results = self.latest_results(note, told);
        let brought_up_to_date = |text: &str| {
            let mut text = text.to_owned();
            for (check, latest) in note.checks().iter().zip(&results) {
                text = evidence::update(&text, check, latest.as_ref());
                if let Some(latest) = latest {
                    text =
                        evidence::mark(&text, latest, Freshness::of(self.project, latest).as_str());
                }
            }
            text
        };
        let body = brought_up_to_date(&note.body);
        let agenda = Agenda::of(&note.sections).as_a_numbered_list();
        let text = if note.snapshot.is_taken() {
            let mut sections = note.sections.clone();
            let evidence = brought_up_to_date(sections.get(Role::Evidence));
            sections.set(Role::Evidence, &evidence::claims_in(&evidence, &[]));
            reading::to_resume(&sections)
        } else if agenda.is_empty() {
            body.clone()
        } else {
            // A note that we did not write is shown as its author laid it out.
            format!("{body}\n\nThe next actions that were found in it:\n{}", agenda.trim_end())
        };
        (body, text)
    }

    fn is_open_in_the_store(&self, name: Option<&str>, note: &Note) -> Result<bool> {
        match name {
            Some(name) => Ok(note.header.is_open() && self.stored(name)?.is_some()),
            None => Ok(true),
        }
    }

    /// Compares the note `name`, or the current one, with the repository.
    pub fn compare(&self, name: Option<&str>) -> Result<Verdict> {
        self.try_verdict(&self.named_or_chosen(name)?)
    }

    /// Reads and compares a note, whose track the session takes up. `None` if none is named or open.
    pub fn resume_if_any(&self, name: Option<&str>, history: usize) -> Result<Option<Resumed>> {
        // Where the state folder cannot be written, only a renamed project's recovery is lost.
        go_on_without("the list of projects", session::check_in(self.project));
        let note = if name.is_some() { Some(self.named_or_chosen(name)?) } else { self.choose()? };
        let Some(note) = note else { return Ok(None) };
        let is_current = self.is_open_in_the_store(name, &note)?;
        if is_current && let Err(error) = Hold::take(self.project, &note.header.track, false) {
            let track = &note.header.track;
            self.project.warn(format!("{}, so pass `--track {track}` when you save", error.cause));
        }
        let (mut since, mut told) = (Vec::new(), Vec::new());
        if is_current {
            self.remember_as_shown(std::slice::from_ref(&note));
            (since, told) = self.earlier_work_and_checks(Some(&note.header));
        }
        if name.is_none()
            && let Some(remark) = self.newer_finished_entry(&note.header)?
        {
            self.project.warn(remark);
        }
        let (body, text) = self.with_latest_results(&note, &told);
        let earlier = match history {
            0 => Vec::new(),
            _ => self.walk(note.header.clone(), Some(history.saturating_add(1)), None)?.rounds,
        };
        Ok(Some(Resumed {
            since,
            is_amendable: is_current,
            verdict: self.verdict(&note),
            next: steps::next_actions(&note.sections),
            body,
            text,
            attribution: self.attribution(&note),
            history: earlier.into_iter().skip(1).map(|round| round.header).collect(),
            header: note.header,
        }))
    }
}
