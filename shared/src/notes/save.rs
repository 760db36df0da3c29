//! Turns a draft into a stored note.

use std::path::{Path, PathBuf};

use super::named::read_named;
use super::round::NextRound;
use super::{Notes, Progress, working_set};
use crate::format::checkpoint;
use crate::format::draft::{self, Parsed};
use crate::format::markdown::{list_item, normalise};
use crate::format::{carry, reading, steps, validate};
use crate::logging::go_on_without;
use crate::model::text::{clip, count, one_line, some_of};
use crate::model::{
    Audience, Check, Detail, Header, Host, Location, Note, Place, RepoPath, Result, Role, Sections,
    Status, StoreKind, Time, Track,
};
use crate::session::{self, Baseline, Hold};
use crate::store::keep_copy;
use crate::{disk, store};

/// What `draft` and `save` both take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How much the note should say.
    pub detail: Detail,
    /// Who will read it.
    pub audience: Audience,
    /// `None` for the host that is running.
    pub target: Option<Host>,
}

/// Where a new note's text comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A Markdown file. One in the drafts folder is deleted once it is saved.
    Draft(PathBuf),
    /// Markdown.
    Text(String),
    /// The least that makes a note.
    Steps {
        /// What the work is.
        title: String,
        /// The next actions, in order.
        next: Vec<String>,
    },
}

/// How a note is to be saved.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Its reader and its detail.
    pub options: Options,
    /// How the work stands.
    pub status: Status,
    /// Files and folders to watch, besides those in its working set.
    pub relevant: Vec<PathBuf>,
    /// The ids of carried items that are not to be carried any further.
    pub resolve: Vec<String>,
    /// Replace the track's open note even if this session has not seen it.
    pub supersede: bool,
    /// Start a track, named from the title, whatever is open.
    pub new_track: bool,
    /// Append the working set's uncommitted patch.
    pub include_diff: bool,
    /// A new file to write, in place of the store.
    pub output: Option<PathBuf>,
    /// Decisions to add to those in the note's text.
    pub decisions: Vec<String>,
    /// Constraints to add.
    pub constraints: Vec<String>,
    /// Dead ends to add.
    pub dead_ends: Vec<String>,
    /// Make the folder of notes ignore itself, so that git does not take them in.
    pub private: bool,
}

impl Request {
    fn items(&self) -> [(&'static str, Role, &[String]); 3] {
        [
            ("--decision", Role::Decisions, &self.decisions),
            ("--constraint", Role::Constraints, &self.constraints),
            ("--dead-end", Role::DeadEnds, &self.dead_ends),
        ]
    }

    pub fn items_by_flag(&self) -> Vec<(&'static str, &String)> {
        let lists = self.items().into_iter();
        lists.flat_map(|(flag, _, texts)| texts.iter().map(move |text| (flag, text))).collect()
    }
}

/// What a save has done.
#[derive(Debug)]
pub struct Saved {
    /// The new note.
    pub header: Header,
    /// Its next actions, in the order that an amendment numbers them.
    pub next: Vec<String>,
    /// The actions that an amendment took as done.
    pub done: Vec<String>,
    /// What exists only on this machine.
    pub local_only: Vec<String>,
    /// Anything else that the user should be told.
    pub remarks: Vec<String>,
    /// The open note that this one took the place of.
    pub replaces: Option<Header>,
    /// What the note says waits for the user's answer.
    pub questions: Vec<String>,
}

impl Saved {
    pub fn of(header: Header) -> Self {
        Self {
            header,
            next: Vec::new(),
            done: Vec::new(),
            local_only: Vec::new(),
            remarks: Vec::new(),
            replaces: None,
            questions: Vec::new(),
        }
    }
}

/// What an author has written, checked and ready to be stored.
pub struct Written {
    pub title: String,
    pub sections: Sections,
    pub relevant: Vec<RepoPath>,
    /// The results that an amended note had recorded.
    pub checks: Vec<Check>,
    /// When it was written, if that was not just now.
    pub at: Option<Time>,
}

impl Notes<'_> {
    /// Checks a note, takes its snapshot, and stores it as its track's next round.
    pub fn save(
        &self,
        source: &Source,
        request: &Request,
        progress: &mut Progress,
    ) -> Result<Saved> {
        self.require_approval_to_save(request, progress)?;
        let text = match source {
            Source::Draft(path) => {
                let what = "reading a draft from outside .handoffs/drafts";
                self.project.require_approval(what, || self.project.is_a_draft(path))?;
                read_named(self.project, path)?
            }
            Source::Text(text) => text.clone(),
            Source::Steps { title, next } => {
                for (flag, text) in next.iter().map(|it| ("--next", it)).chain([("--title", title)])
                {
                    validate::text(text).map_err(|error| error.within(flag))?;
                }
                let steps = next.iter().zip(1..);
                let steps: String = steps
                    .map(|(text, number)| list_item(&format!("{number}."), text) + "\n")
                    .collect();
                format!("# {} #\n## Next Actions\n{steps}", one_line(title))
            }
        };
        let text = normalise(&text);
        validate::flags(&request.items_by_flag())?;
        let written = self.check(&text, request).map_err(|error| match source {
            Source::Draft(path) => error.within(path.display()),
            _ => error,
        })?;
        let saved = self.write(written, request, progress);
        match (source, &saved) {
            (Source::Draft(path), Ok(_)) if !progress.dry_run => self.remove_draft(path),
            // A draft is still on disk, but text from a pipe or from flags is nowhere else.
            (Source::Text(_) | Source::Steps { .. }, Err(_)) => {
                progress.unwritten.get_or_insert(text);
            }
            _ => {}
        }
        saved
    }

    pub fn require_approval_to_save(&self, request: &Request, progress: &Progress) -> Result<()> {
        let project = self.project;
        project.require_approval("writing a file with --output", || request.output.is_none())?;
        project.require_approval("copying files' content with --include-diff", || {
            !request.include_diff
        })?;
        project.require_approval("publishing an issue", || {
            self.kind != StoreKind::Github || progress.dry_run
        })
    }

    fn check(&self, text: &str, request: &Request) -> Result<Written> {
        validate::text(text)?;
        let Parsed { title, sections, unplaced } =
            draft::parse(&self.project.without_local_paths(text));
        validate::content(&title, &sections, request.status)?;
        let relevant =
            working_set::relevant(self.project, sections.get(Role::WorkingSet), &request.relevant)?;
        self.project.warnings().extend(validate::size(text.len())?);
        self.project.warnings().extend(working_set::absent(self.project, &relevant));
        if !unplaced.is_empty() {
            let headings = some_of(unplaced.iter().map(|it| format!("\"{}\"", clip(it, 40))), 5);
            self.project.warn(format!(
                "the text under {headings} is saved as part of the state, which a briefing may have no room for; `handoff draft` shows the headings that are known"
            ));
        }
        if request.options.audience != Audience::Myself && sections.get(Role::Audience).is_empty() {
            self.project.warn(format!(
                "a note for `{}` should have Audience Notes, and this has none",
                request.options.audience
            ));
        }

        Ok(Written { title, sections, relevant, checks: Vec::new(), at: None })
    }

    /// Only a file in the drafts folder is ours to remove.
    fn remove_draft(&self, path: &Path) {
        let ours = self.project.inside(path).filter(|path| path.is_under(".handoffs/drafts"));
        if let Some(Err(error)) =
            ours.map(|path| std::fs::remove_file(self.project.root.join(path.as_str())))
        {
            self.project.warn(format!("the draft could not be removed: {error}"));
        }
    }

    pub fn write(
        &self,
        written: Written,
        request: &Request,
        progress: &mut Progress,
    ) -> Result<Saved> {
        let lock = self.lock()?;
        let track = self.track_to_write(&written.title, &written.relevant, request)?;
        self.write_on(track, written, request, &lock, progress)
    }

    pub fn write_on(
        &self,
        track: Track,
        written: Written,
        request: &Request,
        _: &disk::Lock,
        progress: &mut Progress,
    ) -> Result<Saved> {
        if request.output.is_none() {
            store::refuse_a_split(self.project, self.kind)?;
        }
        let NextRound { mut note, replaces } = self.next_round(&written.title, track, request)?;
        let previous = replaces.as_ref().map(|note| &note.header);
        if let Some(time) = written.at {
            // A round is never older than the one that it follows.
            note.header.created_at = previous.map_or(time, |header| time.max(header.created_at));
        }
        note.sections = written.sections;
        for (_, role, texts) in request.items() {
            let texts = texts.iter().map(|text| self.project.without_local_paths(text));
            let list: Vec<_> = texts.map(|text| list_item("-", &text)).collect();
            note.sections.add(role, &list.join("\n"));
        }
        let inherited =
            replaces.as_ref().map_or_else(Sections::default, |note| note.sections.clone());
        carry::forward(&mut note.sections, &inherited, &request.resolve)?;
        note.sections.add(Role::Parked, &self.store.parked()?);
        self.measure(&mut note, &written.relevant, replaces.as_ref(), request.include_diff);
        self.add_evidence(&mut note, written.checks, previous);
        if let Some(path) = &request.output {
            let exported = self.export(&note, path, progress);
            if progress.dry_run || exported.is_err() {
                progress.unwritten = Some(checkpoint::render(&note));
            }
            let note = note.at(exported?);
            self.mark_the_work_as_saved(&note, progress);
            return Ok(self.summary(note));
        }

        let is_first = note.header.round == 1 && self.store.list(&[])?.headers.is_empty();
        if request.private {
            self.store.keep_private(progress)?;
        }
        let appended = self.store.append(&note, previous, progress);
        if progress.dry_run || (appended.is_err() && !progress.holds_the_note) {
            progress.unwritten = Some(self.store.render(&note));
        }
        let note = note.at(appended?);
        if let Some(closed) =
            replaces.as_ref().filter(|_| !note.header.is_open() && !progress.dry_run)
        {
            self.accept_losses_of(closed, progress);
        }
        self.mark_the_work_as_saved(&note, progress);
        let is_by_hand = note.origin.source_host == Host::Generic;
        let mut saved = self.report(note, replaces, progress);
        if is_first || request.private {
            saved.remarks.push(self.store.introduction().into());
        }
        if is_first && is_by_hand {
            saved.remarks.push(
                "No agent was detected, so the note is generic: any agent can take it up.".into(),
            );
        }
        Ok(saved)
    }

    /// Keeps the uncommitted files, and tells the hooks that this session's work so far has a note.
    pub fn mark_the_work_as_saved(&self, note: &Note, progress: &mut Progress) {
        if !progress.dry_run {
            self.keep_for(note);
            // At worst, the hooks offer once more to save what is already saved.
            go_on_without(
                "the record of the save",
                Baseline::record_save(self.project, &note.relevant_paths()),
            );
        }
    }

    /// Does what follows any new round, and says what the user should know of it.
    pub fn report(&self, note: Note, replaces: Option<Note>, progress: &Progress) -> Saved {
        if !progress.dry_run {
            self.remember(&note.header);
            self.remember_as_shown(std::slice::from_ref(&note));
            for closed in replaces.iter().chain(Some(&note).filter(|note| !note.header.is_open())) {
                self.release_keep(closed);
            }
            if let Some(copy) = &progress.unread_copy {
                self.remember_copy(&note.header, copy);
            }
            // The note names its session too, so it is still held if this cannot be written.
            go_on_without(
                "the session's hold on its track",
                Hold::take(self.project, &note.header.track, true),
            );
            // This costs only the project's line in `tracks --all`.
            go_on_without("the list of projects", session::check_in(self.project));
        }
        Saved { replaces: replaces.map(|note| note.header), ..self.summary(note) }
    }

    fn summary(&self, note: Note) -> Saved {
        let mut local_only = Vec::new();
        if let Location::Path(_) = note.header.location {
            local_only.push("this note".to_owned());
        }
        // If git fails, the save has already said so.
        if let Some(repo) = &self.project.repo
            && let Ok(status) = repo.status()
        {
            if let Some(Ok(unpushed @ 1..)) = status.head.as_ref().map(|head| repo.unpushed(head)) {
                local_only.push(count(unpushed, "unpushed commit"));
            }
            if !status.changes.is_empty() {
                local_only.push(count(status.changes.len(), "uncommitted file"));
            }
        }
        let mut questions = reading::listed(&note, Role::Questions);
        let issues = note.sections.get(Role::Parked).lines();
        questions.extend(issues.filter_map(|line| line.strip_prefix("- ")).map(String::from));
        let next = steps::next_actions(&note.sections);
        Saved { next, local_only, questions, ..Saved::of(note.header) }
    }

    /// A checkpoint is the one format that stands alone as a file.
    fn export(&self, note: &Note, name: &Path, progress: &mut Progress) -> Result<Place> {
        let (cwd, text) = (&self.project.env.cwd, checkpoint::render(note));
        progress.write_output(cwd, name, text.as_bytes(), None)?;
        if !progress.dry_run {
            let copy = format!("{}.md", note.header.created_at.format("%Y%m%d-%H%M%S%.3f"));
            keep_copy(self.project, self.project.safe_folder("exports").as_deref(), &copy, &text);
        }
        Ok(Place::file(name.display().to_string(), cwd.join(name)))
    }
}
