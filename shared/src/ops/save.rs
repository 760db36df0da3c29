use std::path::{Path, PathBuf};

use super::named::read_named;
use super::{Notes, Progress, working_set};
use crate::disk;
use crate::model::text::{ago, count, one_line};
use crate::model::{
    Audience, Detail, Error, Header, Host, Location, Note, Origin, RepoPath, Result, Role,
    Sections, Status,
};
use crate::note::format::{checkpoint, draft};
use crate::note::markdown::normalise;
use crate::note::{carry, items, validate};
use crate::session::{Baseline, Memory};

/// What `draft` and `save` both take.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub detail: Detail,
    pub audience: Audience,
    /// `None` for the host that is running.
    pub target: Option<Host>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    Draft(PathBuf),
    Text(String),
    Steps { title: String, next: Vec<String> },
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    pub options: Options,
    pub status: Status,
    pub relevant: Vec<PathBuf>,
    pub resolve: Vec<String>,
    pub supersede: bool,
    pub include_diff: bool,
    /// A new file to write, in place of the store.
    pub output: Option<PathBuf>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Saved {
    pub header: Header,
    pub first_step: Option<String>,
    /// What exists only on this machine.
    pub local_only: Vec<String>,
    pub remarks: Vec<String>,
}

fn step(number: usize, text: &str) -> String {
    let text = one_line(text);
    let escape = if text.starts_with("```") || text.starts_with("~~~") { "\\" } else { "" };
    format!("{number}. {escape}{text}\n")
}

impl Notes<'_> {
    pub fn save(
        &self,
        source: &Source,
        request: &Request,
        progress: &mut Progress,
    ) -> Result<Saved> {
        let text = match source {
            Source::Draft(path) => read_named(self.project, path)?,
            Source::Text(text) => text.clone(),
            Source::Steps { title, next } => {
                let steps: String =
                    next.iter().zip(1..).map(|(text, number)| step(number, text)).collect();
                format!("# {} #\n## Next Actions\n{steps}", one_line(title))
            }
        };
        let text = normalise(&text);
        let checked = || {
            validate::text(&text)?;
            let (title, sections) = draft::parse(&self.project.without_local_paths(&text));
            validate::content(&title, &sections, request.status)?;
            let relevant = working_set::relevant(
                self.project,
                sections.get(Role::WorkingSet),
                &request.relevant,
            )?;
            Ok((title, sections, relevant))
        };
        let (title, sections, relevant) = checked().map_err(|error: Error| match source {
            Source::Draft(path) => error.within(path.display()),
            _ => error,
        })?;
        progress.warnings.extend(validate::size(text.len())?);
        progress.warnings.extend(working_set::absent(self.project, &relevant));
        if request.options.audience != Audience::Myself && sections.get(Role::Audience).is_empty() {
            progress.warnings.push(format!(
                "a note for `{}` should have Audience Notes, and this has none",
                request.options.audience
            ));
        }

        let saved = self.write(&title, sections, &relevant, request, progress);
        let saved = saved.inspect_err(|_| {
            // A draft is still on disk, but text from a pipe or from flags is nowhere else.
            if !matches!(source, Source::Draft(_)) {
                progress.unwritten.get_or_insert(text);
            }
        })?;
        if let (Source::Draft(path), false) = (source, progress.dry_run) {
            self.remove_draft(path, progress);
        }
        Ok(saved)
    }

    /// Only a file in the drafts folder is ours to remove.
    fn remove_draft(&self, path: &Path, progress: &mut Progress) {
        let ours = self.project.inside(path).filter(|path| path.is_under(".handoffs/drafts"));
        if let Some(Err(error)) =
            ours.map(|path| std::fs::remove_file(self.project.root.join(path.as_str())))
        {
            progress.warnings.push(format!("the draft could not be removed: {error}"));
        }
    }

    /// Starts the next round of the track. Returns it with the open note that it supersedes.
    pub(super) fn next_round(
        &self,
        title: &str,
        request: &Request,
    ) -> Result<(Note, Option<Note>)> {
        let track = self.track_to_write()?;
        let open = self.open_on(&track)?;
        if let Some(open) = open.as_ref().filter(|_| !request.supersede && request.output.is_none())
        {
            self.refuse_parallel_save(open)?;
        }
        let mut header =
            Header { status: request.status, ..Header::new(title, self.project.now()) };
        let last = open
            .as_ref()
            .map_or_else(|| self.store.last_closed(&track), |note| Ok(Some(note.header.clone())))?;
        last.iter().for_each(|last| header.follow(last));
        header.track = track;
        let env = &self.project.env;
        let origin = Origin {
            audience: request.options.audience,
            detail: request.options.detail,
            source_host: env.host,
            target_host: request.options.target.unwrap_or(env.host),
            session_id: env.session.as_ref().map(ToString::to_string),
        };
        Ok((Note { origin, ..Note::new(header, Sections::default()) }, open))
    }

    fn refuse_parallel_save(&self, open: &Note) -> Result<()> {
        let Some(session) = &self.project.env.session else { return Ok(()) };
        let started =
            Memory::of_session(self.project, session).ok().and_then(|memory| memory.started());
        // Gemini gives its shell no session id. Any other note without one was saved by hand.
        let by_another = open
            .origin
            .session_id
            .as_ref()
            .map_or(open.origin.source_host == Host::Gemini, |id| id != session.as_str());
        if !by_another || started.is_none_or(|started| open.header.created_at <= started) {
            return Ok(());
        }
        let header = &open.header;
        Err(Error::declined(
            format!(
                "another session saved {} on track {} {}, after this one began",
                self.name(header),
                header.track,
                ago(self.project.now() - header.created_at)
            ),
            "Keep both with `--track NEW`, or read it with `handoff show` and replace it with `--supersede`.",
        ))
    }

    pub(super) fn write(
        &self,
        title: &str,
        sections: Sections,
        relevant: &[RepoPath],
        request: &Request,
        progress: &mut Progress,
    ) -> Result<Saved> {
        if request.output.is_none() {
            self.keep_to_one_store()?;
        }
        let _lock = self.lock()?;
        let (mut note, open) = self.next_round(title, request)?;
        let previous = open.as_ref().map(|note| &note.header);
        note.sections = sections;
        carry::forward(
            &mut note.sections,
            &open.as_ref().map(|note| note.sections.clone()).unwrap_or_default(),
            &request.resolve,
        )?;
        note.sections.add(Role::Parked, &self.store.parked()?);
        self.measure(&mut note, relevant, previous, request.include_diff);

        let mut remarks = Vec::new();
        let written = match &request.output {
            Some(path) => self.export(&mut note, path, progress),
            None => {
                let is_first = note.header.round == 1 && self.store.list(&[])?.headers.is_empty();
                remarks.extend(is_first.then(|| self.store.introduction().to_owned()));
                self.store.append(&mut note, previous, progress)
            }
        };
        if progress.dry_run || (written.is_err() && note.header.id.is_empty()) {
            progress.unwritten = Some(if request.output.is_some() {
                checkpoint::render(&note)
            } else {
                self.store.render(&note)
            });
        }
        written?;
        if note.origin.source_host == Host::Generic {
            remarks.push("No agent was detected, so the note's host is generic.".into());
        }
        Ok(Saved { remarks, ..self.saved(note, progress) })
    }

    /// Does what follows any save, and says what the user should know of it.
    pub(super) fn saved(&self, note: Note, progress: &mut Progress) -> Saved {
        if !progress.dry_run {
            self.remember(&note.header);
            progress.unread_copy.iter().for_each(|copy| self.remember_copy(&note.header, copy));
            // At worst, the hooks offer once more to save what is already saved.
            let _ = Baseline::record_save(self.project, &note.relevant_paths());
        }
        let mut local_only = Vec::from_iter(
            matches!(note.header.location, Location::Path(_)).then(|| "this note".to_owned()),
        );
        if let Some((repo, status)) =
            self.project.repo.as_ref().and_then(|repo| Some((repo, repo.status().ok()?)))
        {
            let unpushed =
                status.head.as_ref().and_then(|head| repo.unpushed(head).ok()).unwrap_or_default();
            let counts =
                [(unpushed, "unpushed commit"), (status.changes.len(), "uncommitted file")];
            local_only
                .extend(counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)));
        }
        let first_step = items::steps(note.sections.get(Role::Next)).into_iter().next();
        Saved { header: note.header, first_step, local_only, remarks: Vec::new() }
    }

    /// A checkpoint is the one format that stands alone as a file.
    fn export(&self, note: &mut Note, name: &Path, progress: &mut Progress) -> Result<()> {
        let path = self.project.env.cwd.join(name);
        let text = checkpoint::render(note);
        let taken = Error::declined(
            format!("{} already exists", name.display()),
            "Give --output a new file's name; nothing is overwritten.",
        );
        if path.symlink_metadata().is_ok() {
            return Err(taken);
        }
        if progress.allows(format_args!("write {}", name.display())) {
            if !disk::create(&path, &text, None)? {
                return Err(taken);
            }
            let copy = format!("{}.md", note.header.created_at.format("%Y%m%d-%H%M%S%.3f"));
            progress.keep_copy(self.project.safe_folder("exports").as_deref(), &copy, &text);
        }
        (note.header.id, note.header.location) = (name.display().to_string(), Location::Path(path));
        Ok(())
    }
}
