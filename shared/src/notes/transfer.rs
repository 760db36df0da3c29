//! Carries a note, its unpushed commits and its kept work to another machine.

use std::fs;
use std::path::Path;

use super::round::NextRound;
use super::{Notes, Progress, Request, Saved};
use crate::format::{checkpoint, secrets};
use crate::git::Repo;
use crate::keep::archive::{self, Archive, Contents};
use crate::keep::{self, Blobs, NoteMark, Occasion, Shelf, bundle, commit_scan, foreign};
use crate::lost_work::keeping::Kept;
use crate::model::text::{count, shell_word, some_of};
use crate::model::{Classification, Error, Header, Note, ObjectId, Result, Role};
use crate::store;

/// What `export` wrote.
#[derive(Debug)]
pub struct Exported {
    /// The note that it holds.
    pub header: Header,
    /// How many unpushed commits it holds.
    pub commits: usize,
    /// How many uncommitted files it holds.
    pub files: usize,
    /// The uncommitted files that are not in it, and why.
    pub left_out: Vec<String>,
}

/// What `import` stored.
#[derive(Debug)]
pub struct Imported {
    /// The note, in this project's store.
    pub saved: Saved,
    /// The commands that make this work tree as the note found its own, in order.
    pub then: Vec<String>,
}

fn over_the_limit(what: &str) -> Error {
    Error::declined(
        format!("{what} over the limit of 256 MiB"),
        "Push the commits, so that the export need not carry them.",
    )
}

fn refuse_secrets_in_commits(repo: &Repo, head: &ObjectId, pushed: &[ObjectId]) -> Result<()> {
    let found = commit_scan::secrets_in_unpushed(repo, head, pushed)?;
    if found.is_empty() {
        return Ok(());
    }
    Err(Error::declined(
        format!("the unpushed commits would carry {}", some_of(found, 10)),
        "Nothing was written. Rewrite the commits that added it, since a later deletion leaves it in them, or pass --allow-secrets.",
    ))
}

impl Notes<'_> {
    /// Writes one new file with a note, its unpushed commits and its kept work.
    pub fn export_to(
        &self,
        name: Option<&str>,
        output: &Path,
        allows_secrets: bool,
        progress: &mut Progress,
    ) -> Result<Exported> {
        let repo = self.project.repository()?;
        let note = self.named_or_chosen(name)?;
        let record = note.record().ok_or_else(|| {
            Error::declined(
                format!("{} has no snapshot of ours", note.header.name()),
                "Save a note first.",
            )
        })?;
        let mut contents = Contents {
            note: checkpoint::render(&note),
            roots: Vec::new(),
            needs: Vec::new(),
            keep: None,
        };
        secrets::refuse(&contents.note).map_err(|error| error.within("the note"))?;
        let mut exported =
            Exported { header: note.header.clone(), commits: 0, files: 0, left_out: Vec::new() };
        let mut bundle = Vec::new();
        if let Some(head) = &record.head {
            let unpushed = bundle::unpushed(repo, head)?;
            if !allows_secrets {
                refuse_secrets_in_commits(repo, head, &unpushed.needs)?;
            }
            contents.roots = repo.roots(head)?;
            contents.needs = unpushed.needs;
            exported.commits = unpushed.commits;
            bundle = unpushed.bundle;
        }
        let mut blobs = Blobs::new();
        match self.work_to_export(repo, &note)? {
            Some(mut kept) => {
                let (present, _) = keep::gather(repo, self.project.now())?;
                if present.head != kept.keep.head || !present.has_the_same_work_as(&kept.keep) {
                    self.project.warn("the work has changed since this note, and is exported as it was then; save a new note to export it as it is".into());
                }
                foreign::leave_out_what_is_private(repo, &mut kept.keep, &mut kept.blobs)?;
                exported.files = kept.keep.files.len();
                exported.left_out.clone_from(&kept.keep.left_out);
                blobs = kept.blobs;
                contents.keep = Some(kept.keep);
            }
            None if record.paths.values().any(|path| path.dirty) => {
                exported
                    .left_out
                    .push("all of the note's uncommitted work (this clone has no copy)".into());
            }
            None => {}
        }

        let bytes = Archive { contents, bundle, blobs }.to_bytes();
        if bytes.len() as u64 > archive::MAX_BYTES {
            return Err(over_the_limit("the export would be"));
        }
        progress.write_output(&self.project.env.cwd, output, &bytes, Some(0o600))?;
        Ok(exported)
    }

    /// Without a keep, the work tree will do for as long as it is as the note found it.
    fn work_to_export(&self, repo: &Repo, note: &Note) -> Result<Option<Kept>> {
        let has_a_keep = !Shelf::of(repo).of_note(&NoteMark::of(&note.header))?.is_empty();
        if !has_a_keep && self.verdict(note).classification == Classification::Exact {
            let (keep, blobs) = keep::gather(repo, note.header.created_at)?;
            return Ok(Some(Kept { id: None, keep, blobs }));
        }
        Ok(self.kept_for(note)?.map(|kept| kept.loaded(&Shelf::of(repo))))
    }

    /// Stores what `export_to` wrote. It changes no file of the work and moves no ref.
    pub fn import(&self, file: &Path, progress: &mut Progress) -> Result<Imported> {
        let repo = self.project.repository()?;
        let (mut archive, note) =
            self.read_export(repo, file).map_err(|error| error.within(file.display()))?;
        store::refuse_a_split(self.project, self.kind)?;
        let _lock = self.lock()?;
        let mut then = Vec::from_iter(way_to(repo, &note)?);
        let stored = self.same_note(&note)?;
        let round = match &stored {
            Some(_) => None,
            None => Some(self.round_for(&note)?),
        };

        let lacks_the_commits = note.head().map(|head| repo.has(head)).transpose()? == Some(false);
        if lacks_the_commits
            && !archive.bundle.is_empty()
            && progress.allows("add its commits to git's objects")
        {
            bundle::take_in(repo, &archive.bundle)?;
        }
        if let Some(mut keep) = archive.contents.keep.filter(|keep| !keep.files.is_empty()) {
            then.push("handoff restore".into());
            keep.occasion = Occasion::Import;
            let replaced = round.as_ref().and_then(|round| round.replaces.as_ref());
            keep.follows = replaced.map(|note| note.header.created_at);
            keep.at = note.header.created_at.min(self.project.now());
            for file in keep.files.values_mut() {
                (file.stamp, file.staged) = (None, None);
            }
            if let Some(record) = note.record() {
                foreign::fit_to_this_checkout(repo, &mut keep, &mut archive.blobs, record)?;
            }
            let placed = round.as_ref().map(|it| &it.note.header).or(stored.as_ref());
            let mark = NoteMark {
                saved_at: note.header.created_at,
                ..NoteMark::of(placed.unwrap_or(&note.header))
            };
            if progress.allows(format_args!("keep {}", count(keep.files.len(), "file"))) {
                Shelf::of(repo).add(&keep, &archive.blobs, Some(&mark))?;
            }
        }
        let saved = match (round, stored) {
            (Some(NextRound { note, replaces }), _) => {
                let open = replaces.as_ref().map(|open| &open.header);
                let place = self.store.take_in(&note, open, progress)?;
                let note = note.at(place);
                self.report(note, replaces, progress)
            }
            (None, stored) => Saved::of(stored.unwrap_or(note.header)),
        };
        if !progress.dry_run {
            self.remember_import(&saved.header);
        }
        Ok(Imported { saved, then })
    }

    /// Words on how to reach an imported note's commits, if this work tree is not there yet.
    pub fn way_to_an_import(&self, note: &Note) -> Result<Option<String>> {
        let (Some(repo), Some(record)) = (&self.project.repo, note.record()) else {
            return Ok(None);
        };
        let Some(saved) = record.head.as_ref().filter(|_| self.was_imported(&note.header)) else {
            return Ok(None);
        };
        let branch_tip = note.header.branch.as_ref().map(|it| repo.local_tip(it)).transpose()?;
        let has_arrived = match branch_tip.flatten() {
            Some(tip) => repo.has(saved)? && repo.is_ancestor(saved, tip)?,
            None => repo.head()?.as_ref() == Some(saved),
        };
        let way = if has_arrived || !repo.has(saved)? { None } else { way_to(repo, note)? };
        let has_files = record.paths.values().any(|saved| saved.dirty);
        let restore = if has_files { ", and then `handoff restore`," } else { "" };
        Ok(way.map(|command| format!("`{command}`{restore} will reach its work")))
    }

    fn read_export(&self, repo: &Repo, file: &Path) -> Result<(Archive, Note)> {
        let path = self.project.env.cwd.join(file);
        let about = path.metadata().ok().filter(fs::Metadata::is_file);
        let about =
            about.ok_or_else(|| Error::declined("there is no such file", "Check the name."))?;
        if about.len() > archive::MAX_BYTES {
            return Err(over_the_limit("it is"));
        }
        let archive = Archive::parse(&fs::read(&path).map_err(Error::io("read", &path))?)?;
        let (note, _) = checkpoint::parse(&archive.contents.note)?;
        secrets::refuse(&archive.contents.note)?;
        let has_its_remote = note.snapshot.remote().map_or(Ok(false), |it| repo.has_remote(it))?;
        let Contents { roots, needs, .. } = &archive.contents;
        let shares_a_commit = first_missing(repo, roots)?.is_none()
            || (!needs.is_empty() && first_missing(repo, needs)?.is_none())
            || note.head().map(|head| repo.has(head)).transpose()? == Some(true);
        if !has_its_remote && !shares_a_commit && repo.head()?.is_some() {
            return Err(Error::declined(
                format!(
                    "it is from another project ({})",
                    note.snapshot.remote().unwrap_or("no remote")
                ),
                "Nothing was stored. Import it in a clone of that one.",
            ));
        }
        if let Some(missing) = first_missing(repo, needs)? {
            return Err(Error::declined(
                format!("it builds on commit {missing}, which this clone lacks"),
                "Nothing was stored. Run `git fetch`, then import it again.",
            ));
        }
        Ok((archive, note))
    }

    fn same_note(&self, note: &Note) -> Result<Option<Header>> {
        for header in self.store.every_round()? {
            let is_as_old = |stored: Note| stored.header.created_at == note.header.created_at;
            if header.title == note.header.title && self.store.read(&header).is_ok_and(is_as_old) {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    /// It follows its track's open note only if it is plainly a later round of the same author's.
    fn round_for(&self, note: &Note) -> Result<NextRound> {
        let header = &note.header;
        let mut track = self.scope.track.clone().unwrap_or(header.track.clone());
        if self.store.tracks() == crate::store::Tracks::OnlyDefault {
            track = self.own_track();
        } else if let Some(open) = self.open_on(&track)? {
            let is_later =
                header.round > open.header.round && header.created_at > open.header.created_at;
            if !is_later || open.origin.author != note.origin.author {
                track = self.new_track(&header.title)?;
            }
        }
        let request = Request { status: header.status, supersede: true, ..Request::default() };
        let mut round = self.next_round(&header.title, track, &request)?;
        let header = Header {
            created_at: header.created_at,
            branch: header.branch.clone(),
            ..round.note.header
        };
        round.note = Note { header, body: String::new(), ..note.clone() };
        round.note.sections.take(Role::Bootstrap);
        Ok(round)
    }
}

fn first_missing<'a>(repo: &Repo, commits: &'a [ObjectId]) -> Result<Option<&'a ObjectId>> {
    for commit in commits.iter().take(100) {
        if !repo.has(commit)? {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

/// The git command that reaches a note's commit, on its branch. If both sides have gone on, it merges them.
fn way_to(repo: &Repo, note: &Note) -> Result<Option<String>> {
    let Some(head) = note.head() else { return Ok(None) };
    let Some(branch) = note.header.branch.as_ref().filter(|name| !name.starts_with('-')) else {
        return Ok(Some(format!("git switch --detach {head}")));
    };
    let name = shell_word(branch);
    let is_on_it = repo.branch().as_ref() == Some(branch);
    Ok(match repo.local_tip(branch)? {
        None => Some(format!("git switch -c {name} {head}")),
        Some(tip) if tip == head => (!is_on_it).then(|| format!("git switch {name}")),
        Some(_) if is_on_it => Some(format!("git merge --ff {head}")),
        Some(_) => Some(format!("git switch {name} && git merge --ff {head}")),
    })
}
