//! Takes in text that was written without us: a file, an issue, or an issue's body.

use std::path::Path;

use chrono::{DateTime, SubsecRound};

use super::named::read_named;
use super::round::NextRound;
use super::save::Written;
use super::{Notes, Progress, Request, Saved, working_set};
use crate::format::draft;
use crate::format::markdown::{code_span, fenced, normalise};
use crate::format::{secrets, state, steps, validate};
use crate::model::text::one_line;
use crate::model::{Error, Header, Result, Role, Sections, Time};
use crate::store;

/// The roles that a briefing shows, which are therefore copied out of the adopted text.
const BRIEFED: [Role; 7] = [
    Role::Objective,
    Role::Next,
    Role::Questions,
    Role::DeadEnds,
    Role::Constraints,
    Role::Blockers,
    Role::Decisions,
];
/// A file is taken as it is, so it may be far longer than a note that is being written.
const MAX_FILE_BYTES: usize = 1 << 20;

fn check(text: &str) -> Result<()> {
    if !text.contains(char::is_alphanumeric) {
        return Err(Error::declined("it is empty", "Write the note first."));
    }
    if text.len() > MAX_FILE_BYTES {
        return Err(Error::declined(
            "it is over the limit of 1 MiB",
            "Adopt a file with only its current part.",
        ));
    }
    validate::no_conflict(text)?;
    secrets::refuse(text)
}

impl Notes<'_> {
    /// `name` is a file, or on the github store an issue.
    pub fn adopt(&self, name: &str, supersede: bool, progress: &mut Progress) -> Result<Saved> {
        let path = Path::new(name);
        let is_a_file =
            self.store.comes_with_the_checkout() && self.project.env.cwd.join(path).exists();
        if !is_a_file && let Some(number) = store::issue_number(name) {
            let issues = store::issues(self.project, self.kind, self.scope.repo.as_deref())?;
            return issues
                .adopt_issue(number, self.scope.track_or_default(), progress)
                .map(Saved::of);
        }
        let text = normalise(&read_named(self.project, path)?);
        check(&text).map_err(|error| error.within(name))?;
        let file = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let mut read = draft::hand_written(&text, &file, self.project.now());
        let relevant = working_set::named_in(self.project, read.sections.get(Role::WorkingSet));
        let request = Request { supersede, ..Request::default() };
        let track = self.track_to_write(&read.header.title, &relevant, &request)?;
        if !supersede && let Some(open) = self.open_on(&track)? {
            return Err(Error::declined(
                format!("track {track} already has an open note, {}", open.header.name()),
                "Start another with `--track NEW`, or follow it with `--supersede`.",
            ));
        }

        let file = code_span(&one_line(&file));
        let mut sections = Sections::default();
        sections.add(
            Role::State,
            &format!("{} {file}:\n\n{}", state::ADOPTED, fenced("markdown", &text)),
        );
        for role in BRIEFED {
            sections.add(role, &read.sections.take(role));
        }
        let mut not_found = Vec::new();
        if steps::next_actions(&sections).is_empty() {
            not_found.push("next steps");
            let step = format!(
                "No next steps were found in {file}. Read its text in this note, and agree on the first."
            );
            sections.add(Role::Next, &step);
        }
        if sections.get(Role::Constraints).is_empty() && sections.get(Role::DeadEnds).is_empty() {
            not_found.push("warnings");
        }
        let written = Written {
            title: read.header.title,
            sections,
            relevant,
            checks: Vec::new(),
            at: Some(self.written_at(path)),
        };
        let mut saved = self.write(written, &request, progress)?;
        if !not_found.is_empty() {
            saved.remarks.insert(0, format!(
                "No {} were found under a heading that names them. If {file} has some, ask your agent to draft a note from it: `{} from {}`.",
                not_found.join(" and no "),
                self.project.env.host.skill(),
                one_line(name),
            ));
        }
        Ok(saved)
    }

    /// A checkout gives every file the present time, so a committed one goes by its last commit.
    fn written_at(&self, file: &Path) -> Time {
        let modified = store::modified(self.project, &self.project.env.cwd.join(file));
        let committed =
            self.committed_at(file).and_then(|seconds| DateTime::from_timestamp(seconds, 0));
        let time = committed.map_or(modified, |time| time.with_timezone(modified.offset()));
        time.trunc_subsecs(3).min(self.project.now())
    }

    fn committed_at(&self, file: &Path) -> Option<i64> {
        let repo = self.project.repo.as_ref()?;
        let path = self.project.inside(file)?;
        if repo.status().ok()?.changes.contains_key(&path) {
            return None;
        }
        repo.committed_at(&path).ok()?
    }

    /// Posts `body` as it was written, as the track's next round.
    pub fn new_issue(
        &self,
        title: &str,
        body: &str,
        supersede: bool,
        progress: &mut Progress,
    ) -> Result<Saved> {
        let body = normalise(body);
        let missing = store::issues(self.project, self.kind, self.scope.repo.as_deref())?
            .sections_missing_from(&body);
        self.project
            .warnings()
            .extend(validate::size(body.len()).map_err(|error| error.within("the body"))?);
        check(&body).map_err(|error| error.within("the body"))?;
        check(title).map_err(|error| error.within("the title"))?;

        if !missing.is_empty() {
            self.project.warn(format!("the body lacks these sections: {}", missing.join(", ")));
        }
        let _lock = self.lock()?;
        let track = self.scope.track_or_default();
        let request = Request { supersede, ..Request::default() };
        let NextRound { mut note, replaces } = self.next_round(title, track, &request)?;
        match working_set::capture(self.project, &[]) {
            Ok(snapshot) => note.snapshot = snapshot,
            Err(error) => {
                self.project.warn(format!("{}; the note is saved as unverifiable", error.cause))
            }
        }
        note.body = body;
        let place = self.store.append(&note, replaces.as_ref().map(|it| &it.header), progress)?;
        let note = note.at(place);
        self.mark_the_work_as_saved(&note, progress);
        Ok(self.report(note, replaces, progress))
    }

    /// The text of a file that the user named.
    pub fn read_file(&self, name: &Path) -> Result<String> {
        read_named(self.project, name)
    }

    /// Completes a save of issue `new` that stopped halfway, or puts it after its rival.
    pub fn link(&self, new: u64, previous: u64, progress: &mut Progress) -> Result<Header> {
        store::issues(self.project, self.kind, self.scope.repo.as_deref())?
            .link_issues(new, previous, progress)
    }
}
