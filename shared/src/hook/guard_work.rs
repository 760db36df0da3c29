//! Keeps work just before a command that could discard it, and tells at once of what has gone.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::call::{Call, root_around};
use super::reply::Reply;
use crate::briefing::{ASK_FIRST, DATA, quoted_line};
use crate::context::Context;
use crate::host::ShellCall;
use crate::keep::{self, Account, Cause, Hearer, LossQuery, RanCommand};
use crate::lost_work::keeping::{Reason, keep_for_a_sandboxed_save, keep_work, with_cause};
use crate::lost_work::losses::{account, audience, missed};
use crate::model::Result;
use crate::model::text::one_line;
use crate::session::Authorship;
use crate::session::state::ELSEWHERE;
use crate::shell::{Discards, Dropped};

/// How many repositories one command is followed into.
const MAX_ROOTS: usize = 4;

pub(super) fn before_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    let discarding = Discards::find_in(&shell.script);
    for root in roots_of(&discarding.targets, &[call.context.env.cwd.join(shell.start_folder)]) {
        call.within(&root, |there| {
            let (context, repo) = (there.context, there.repo()?);
            keep_work(context, Reason::BeforeCommand(shell.script.line))?;
            match discarding.dropped.as_ref().filter(|_| context.config.keep) {
                Some(Dropped::Stash(name)) => keep::take_stashes(repo, Some(name), context.now()),
                Some(Dropped::EveryStash) => keep::take_stashes(repo, None, context.now()),
                None => Ok(()),
            }
        })?;
    }
    Ok(())
}

fn roots_of(targets: &[PathBuf], starts: &[PathBuf]) -> BTreeSet<PathBuf> {
    let places = starts.iter().flat_map(|start| targets.iter().map(|target| start.join(target)));
    let roots: BTreeSet<_> = places.filter_map(|place| root_around(&place)).collect();
    roots.into_iter().take(MAX_ROOTS).collect()
}

/// The session's own repository, and the others that it has worked in.
fn all_roots(call: &Call) -> Vec<PathBuf> {
    [vec![call.context.root.clone()], call.state_dir.get_or_empty(ELSEWHERE)].concat()
}

/// One that fails does not stop the others.
pub(super) fn at_a_stop(call: &Call) -> Result<()> {
    let mut kept = keep_for_a_sandboxed_save(call.context);
    for root in all_roots(call) {
        kept =
            kept.and(call.within(&root, |there| keep_work(there.context, Reason::Stop).map(drop)));
    }
    kept
}

pub(super) fn after_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    if shell.script.only_reads() {
        return Ok(());
    }
    let (own, discarding) = (call.context, Discards::find_in(&shell.script));
    // Some hosts report the folder that the shell ended up in, so a path may be from either.
    let mut starts = vec![own.env.cwd.join(shell.start_folder)];
    let last_entered = discarding.entered.last().filter(|folder| starts[0].ends_with(folder));
    starts.extend(
        last_entered
            .and_then(|it| starts[0].ancestors().nth(it.components().count()))
            .map(PathBuf::from),
    );
    let mut roots = roots_of(&discarding.targets, &starts);
    roots.insert(own.root.clone());
    for root in roots_of(&discarding.entered, &starts).iter().filter(|root| **root != own.root) {
        call.state_dir.note_elsewhere(root)?;
    }
    for root in roots {
        call.within(&root, |there| {
            let lost = lost_to_a_command(there.context, shell.script.line, &discarding, &starts)?;
            alarm(own, there.context, &lost).say();
            Ok(())
        })?;
    }
    Ok(())
}

/// A patch can delete a file, which is as if `rm` had named it.
pub(super) fn after_an_edit(call: &Call, files: &[PathBuf]) -> Result<()> {
    let context = call.context;
    let mut files: Vec<_> = files.iter().map(|file| context.env.cwd.join(file)).collect();
    files.retain(|file| file.symlink_metadata().is_err());
    if !files.is_empty() {
        let patch = Discards { mentioned: files, ..Discards::default() };
        alarm(context, context, &lost_to_a_command(context, "", &patch, &[PathBuf::new()])?).say();
    }
    Ok(())
}

fn lost_to_a_command(
    context: &Context,
    line: &str,
    discarding: &Discards,
    starts: &[PathBuf],
) -> Result<Account> {
    let Some(repo) = &context.repo else { return Ok(Account::default()) };
    if discarding.shown.is_none() && !keep::has_a_file_vanished(repo)? {
        return Ok(Account::default());
    }
    let places =
        starts.iter().flat_map(|start| discarding.aimed_at().iter().map(|path| start.join(path)));
    let named: Vec<_> = places.filter_map(|place| context.inside(&place)).collect();
    let command = RanCommand {
        line,
        shown: discarding.shown.clone(),
        only_discards: discarding.shown.is_some() && !discarding.also_edits,
    };
    let authorship = Authorship::new(context);
    let is_meant = |version: &_| {
        authorship.is_meant(version, Some(&named)) || authorship.is_meant(version, None)
    };
    with_cause(context, |cause| {
        let cause = Cause { command: Some(&command), is_meant: &is_meant, ..cause };
        keep::account(repo, cause, LossQuery::ToTell(Hearer::User))
    })
}

/// Tells of the work that went while the agent was not at work. With nothing moved, it starts no git.
pub(super) fn at_a_prompt(call: &Call, _: &str) -> Result<()> {
    for root in all_roots(call) {
        call.within(&root, |there| {
            let context = there.context;
            there.state_dir.begin_turn()?;
            if keep::may_have_news(there.repo()?, audience(context))? {
                alarm(
                    call.context,
                    context,
                    &account(context, LossQuery::ToTell(audience(context)))?,
                )
                .say();
                keep_work(context, Reason::Start)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// One line each for the agent and the user, if anything is missed.
fn alarm(own: &Context, context: &Context, account: &Account) -> Reply {
    let losses: Vec<_> =
        missed(account, &[]).iter().take(3).map(|it| it.in_words(context.now())).collect();
    if losses.is_empty() {
        return Reply::SILENCE;
    }
    let place = if context.root == own.root {
        String::new()
    } else {
        format!("In {}: ", context.root.display())
    };
    let words = format!("{place}{}", losses.join(". "));
    Reply {
        to_agent: Some(format!("[handoff:lost] {ASK_FIRST} {} {DATA}", quoted_line(&words))),
        to_user: Some(one_line(&format!("handoff: {words}"))),
    }
}
