//! Keeps work just before a command that could discard it, and tells at once of what has gone.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::record::root_around;
use super::{Call, Reply, moved};
use crate::Project;
use crate::host::Payload;
use crate::keep::{self, Account, Asking, Audience, Cause, Command};
use crate::model::Result;
use crate::model::text::one_line;
use crate::ops::briefing::{ASK_FIRST, DATA, quoted_line};
use crate::ops::keeping::{Reason, keep_work, with_cause};
use crate::ops::losses::{account, audience, missed};
use crate::session::state::ELSEWHERE;
use crate::session::{Authorship, Memory};
use crate::shell::{Discarding, Dropped, Script};

/// How many repositories one command is followed into.
const MAX_ROOTS: usize = 4;

/// The whole of `work-keeper`. It never says anything, so it cannot stop the command.
pub fn before_a_command(project: &Project, payload: &Payload) -> Result<Reply> {
    let Some(line) = payload.command() else { return Ok(Reply::default()) };
    let script = Script::parse(line, project.env.home.as_deref());
    let discarding = Discarding::of(&script);
    for root in roots_of(&discarding.targets, &[start_folder(project, payload)]) {
        Call::within(project, payload, &root, |call| {
            keep_work(call.project, Reason::BeforeCommand(line))?;
            match discarding.dropped.as_ref().filter(|_| call.project.config.keep) {
                Some(Dropped::Stash(name)) => {
                    keep::take_stashes(call.repo, Some(name), project.now())
                }
                Some(Dropped::EveryStash) => keep::take_stashes(call.repo, None, project.now()),
                None => Ok(()),
            }
        })?;
    }
    if script.may_move_head()
        && let Some(call) = Call::new(project, payload)?
    {
        moved::before_a_command(&call, &script)?;
    }
    Ok(Reply::default())
}

fn start_folder(project: &Project, payload: &Payload) -> PathBuf {
    project.env.cwd.join(payload.start_folder().unwrap_or("."))
}

fn roots_of(targets: &[PathBuf], starts: &[PathBuf]) -> BTreeSet<PathBuf> {
    let places = starts.iter().flat_map(|start| targets.iter().map(|target| start.join(target)));
    let roots: BTreeSet<_> = places.filter_map(|place| root_around(&place)).collect();
    roots.into_iter().take(MAX_ROOTS).collect()
}

/// The session's own repository, and the others that it has worked in.
fn all_roots(project: &Project) -> Result<Vec<PathBuf>> {
    let mut roots = vec![project.root.clone()];
    if let Some(id) = &project.env.session {
        roots.extend(Memory::of_session(project, id)?.get_or_empty(ELSEWHERE));
    }
    Ok(roots)
}

/// One that fails does not stop the others.
pub(super) fn at_a_stop(project: &Project, payload: &Payload) -> Result<()> {
    let mut kept = Ok(());
    for root in all_roots(project)? {
        kept = kept.and(
            Call::within(project, payload, &root, |call| keep_work(call.project, Reason::Stop))
                .map(drop),
        );
    }
    kept
}

/// `line` could have changed files.
pub(super) fn after_a_command(own: &Project, payload: &Payload, script: &Script) -> Result<Reply> {
    let (line, discarding) = (script.line, Discarding::of(script));
    // Some hosts report the folder that the shell ended up in, so a path may be from either.
    let mut starts = vec![start_folder(own, payload)];
    let last_entered = discarding.entered.last().filter(|folder| starts[0].ends_with(folder));
    starts.extend(
        last_entered
            .and_then(|it| starts[0].ancestors().nth(it.components().count()))
            .map(PathBuf::from),
    );
    let mut roots = roots_of(&discarding.targets, &starts);
    roots.insert(own.root.clone());
    if let Some(id) = &own.env.session {
        for root in roots_of(&discarding.entered, &starts).iter().filter(|root| **root != own.root)
        {
            Memory::of_session(own, id)?.note_elsewhere(root)?;
        }
    }
    let mut reply = Reply::default();
    for root in roots {
        let told = Call::within(own, payload, &root, |call| {
            Ok(alarm(
                own,
                call.project,
                &lost_to_a_command(call.project, line, &discarding, &starts)?,
            ))
        })?;
        reply = reply.and(told);
    }
    Ok(reply)
}

/// A patch can delete a file, which is as if `rm` had named it.
pub(super) fn after_an_edit(project: &Project, mut files: Vec<PathBuf>) -> Result<Reply> {
    files.retain(|file| file.symlink_metadata().is_err());
    if files.is_empty() {
        return Ok(Reply::default());
    }
    let patch = Discarding { mentioned: files, ..Discarding::default() };
    let lost = lost_to_a_command(project, "", &patch, &[PathBuf::new()])?;
    Ok(alarm(project, project, &lost))
}

fn lost_to_a_command(
    project: &Project,
    line: &str,
    discarding: &Discarding,
    starts: &[PathBuf],
) -> Result<Account> {
    let Some(repo) = &project.repo else { return Ok(Account::default()) };
    if discarding.shown.is_none() && !keep::has_a_file_vanished(repo)? {
        return Ok(Account::default());
    }
    let places =
        starts.iter().flat_map(|start| discarding.aimed_at().iter().map(|path| start.join(path)));
    let named: Vec<_> = places.filter_map(|place| project.inside(&place)).collect();
    let command = Command {
        line,
        shown: discarding.shown.clone(),
        only_discards: discarding.shown.is_some() && !discarding.also_edits,
    };
    let authorship = Authorship::of(project);
    let is_meant = |version: &_| {
        authorship.is_meant(version, Some(&named)) || authorship.is_meant(version, None)
    };
    with_cause(project, |cause| {
        let cause = Cause { command: Some(&command), is_meant: &is_meant, ..cause };
        keep::account(repo, cause, Asking::ToTell(Audience::User))
    })
}

/// Adds to `reply` the work that went while the agent was not at work. With nothing moved, it starts no git.
pub(super) fn at_a_prompt(own: &Project, payload: &Payload, mut reply: Reply) -> Result<Reply> {
    for root in all_roots(own)? {
        Call::within(own, payload, &root, |&Call { project, repo, ref memory, .. }| {
            memory.begin_turn()?;
            if keep::may_have_news(repo, audience(project))? {
                let lost =
                    alarm(own, project, &account(project, Asking::ToTell(audience(project)))?);
                reply = lost.and(reply.clone());
                reply.keep_for_the_deadline();
                keep_work(project, Reason::Start)?;
            }
            Ok(())
        })?;
    }
    Ok(reply)
}

/// One line each for the agent and the user, if anything is missed.
fn alarm(own: &Project, project: &Project, account: &Account) -> Reply {
    let losses: Vec<_> =
        missed(account, &[]).iter().take(3).map(|it| it.in_words(project.now())).collect();
    if losses.is_empty() {
        return Reply::default();
    }
    let place = if project.root == own.root {
        String::new()
    } else {
        format!("In {}: ", project.root.display())
    };
    let words = format!("{place}{}", losses.join(". "));
    Reply {
        to_agent: Some(format!("[handoff:lost] {ASK_FIRST} {} {DATA}", quoted_line(&words))),
        to_user: Some(one_line(&format!("handoff: {words}"))),
    }
}
