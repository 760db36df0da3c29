//! The parts of a note that are measured rather than written.

use super::own_files::mark_whose_files;
use super::results::{Freshness, later_checks, latest_result};
use super::tracks::is_on_the_trunk;
use super::{Notes, working_set};
use crate::context::Context;
use crate::drift;
use crate::format::{amend, evidence, secrets};
use crate::history::{Activity, recent_records};
use crate::model::text::{clip, count};
use crate::model::{Check, Header, Note, RepoPath, Result, Role, SessionId, Time};
use crate::session::{Hold, JournalRecord, WorktreeState};

const MAX_CHECKS: usize = 12;

/// The part of the journal that the note being written accounts for.
pub struct ThisRound {
    since: Option<Time>,
    branch: Option<String>,
    session: Option<SessionId>,
    /// Whether other sessions' records count, as they do on a track that they worked on too.
    is_shared: bool,
}

impl ThisRound {
    pub fn has(&self, record: &JournalRecord) -> bool {
        let is_on_the_branch = record.branch.is_none() || record.branch == self.branch;
        Some(record.at) > self.since
            && (record.session == self.session || (self.is_shared && is_on_the_branch))
    }
}

/// `previous` is the track's last round, if it has had one.
pub fn this_round(notes: &Notes, previous: Option<&Header>) -> ThisRound {
    let context = notes.context;
    let saved_at = previous.map(|header| header.created_at);
    let mut since = saved_at.filter(|time| *time <= context.now()).or(Hold::last_save(context));
    if since.is_none() && context.env.session.is_none() {
        since = WorktreeState::load(context).last_save.map(|save| save.taken_at);
    }
    ThisRound {
        since,
        branch: context.branch_hint(),
        session: context.env.session.clone(),
        is_shared: context.env.session.is_none() || !is_on_the_trunk(notes),
    }
}

/// The result of each check that ran in this round or that still holds.
pub fn standing_checks(
    context: &Context,
    records: &[JournalRecord],
    round: &ThisRound,
) -> Vec<Check> {
    let latest = Activity::sum_up(records.iter()).checks.into_iter().take(4 * MAX_CHECKS);
    let kept = latest.filter(|(record, check)| {
        round.has(record) || Freshness::of(context, check) == Freshness::Current
    });
    kept.take(MAX_CHECKS).map(|(_, check)| check.clone()).collect()
}

/// "feat @ 4c1d07be (dirty: 3 files)".
pub fn position_in_words(context: &Context) -> Result<String> {
    let Some(repo) = &context.repo else { return Ok("(not a git repository)".into()) };
    let status = repo.status()?;
    let branch = repo.branch().unwrap_or("(detached)".into());
    let head = status.head.as_ref().map_or("(no commits)", |head| head.short());
    Ok(match status.changes.len() {
        0 => format!("{branch} @ {head} (clean)"),
        dirty => format!("{branch} @ {head} (dirty: {})", count(dirty, "file")),
    })
}

/// Takes the snapshot and fills the mechanical sections. If git fails, the note says so.
pub fn measure(
    notes: &Notes,
    note: &mut Note,
    relevant: &[RepoPath],
    previous: Option<&Note>,
    with_diff: bool,
) {
    // What an author put under a mechanical heading is kept, as part of the state.
    for (role, heading) in
        [(Role::Repository, "On the repository"), (Role::Bootstrap, "On getting started")]
    {
        let written = note.sections.take(role).replace("\n### ", "\n#### ");
        if !written.is_empty() {
            note.sections.add(Role::State, &format!("### {heading}\n\n{written}"));
        }
    }
    note.header.branch = notes.context.branch();
    if let Err(error) = measure_with_git(notes.context, note, relevant, with_diff) {
        let cause = secrets::mask(&notes.context.without_local_paths(&error.cause));
        notes.context.warn(format!("{cause}; the note is saved as unverifiable"));
        note.snapshot = drift::outside_git(&notes.context.root, relevant);
        note.sections.set(
            Role::Repository,
            &format!("{} (unverifiable)", note.header.branch.as_deref().unwrap_or("(unknown)")),
        );
        note.sections.add(Role::Blockers, &format!("{} {cause}", amend::UNREADABLE));
    }
    if let Some(record) = &mut note.snapshot.record {
        mark_whose_files(notes, record, &note.header, previous);
    }
}

/// Adds the journal's results, and those of `inherited` that none of them has outdated.
pub fn add_evidence(
    notes: &Notes,
    note: &mut Note,
    mut inherited: Vec<Check>,
    previous: Option<&Header>,
) {
    let records = recent_records(notes.context);
    let mut checks = standing_checks(notes.context, &records, &this_round(notes, previous));
    if let Some(previous) = previous {
        let later = later_checks(&records, previous);
        inherited = inherited.iter().map(|check| latest_result(check, &later).clone()).collect();
    }
    for check in inherited {
        if checks.len() < MAX_CHECKS && checks.iter().all(|it| it.command != check.command) {
            checks.push(check);
        }
    }
    let written = note.sections.take(Role::Evidence);
    note.sections.set(Role::Evidence, &evidence::compose(&written, &checks));
    if let Some(record) = &mut note.snapshot.record {
        record.checks = checks;
    }
}

fn measure_with_git(
    context: &Context,
    note: &mut Note,
    relevant: &[RepoPath],
    with_diff: bool,
) -> Result<()> {
    note.snapshot = working_set::capture(context, relevant)?;
    note.sections.set(Role::Repository, &position_in_words(context)?);
    let Some(repo) = &context.repo else { return Ok(()) };
    if let Some(head) = &repo.status()?.head {
        let mut list = String::new();
        for commit in repo.subjects(head, None, 5)? {
            list += &format!("- {}\n", clip(&secrets::mask(&commit), 120));
        }
        note.sections.add(Role::Repository, &list);
    }
    if with_diff {
        note.sections.add(Role::Diff, &working_set::diff_appendix(repo, relevant)?);
    }
    Ok(())
}
