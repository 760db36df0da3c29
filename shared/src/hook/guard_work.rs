//! Keeps work at each prompt and after each call that may have written, and tells at once of what has gone.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::call::{Call, root_around};
use super::own_commits::began;
use super::reply::Reply;
use crate::briefing::{ASK_FIRST, DATA, quoted_line};
use crate::checks::ScriptChecks;
use crate::context::Context;
use crate::git::Repo;
use crate::host::{SessionStart, ShellCall};
use crate::keep;
use crate::keep::{Account, RanCommand};
use crate::logging::log_and_ignore;
use crate::lost_work::keeping::{Reason, ToolCall, keep_for_a_sandboxed_save, look};
use crate::lost_work::losses::{audience, missed};
use crate::model::Result;
use crate::model::text::shell_word;
use crate::session::marks;
use crate::session::marks::TOLD_OF_NO_COPIES;
use crate::shell::{Discards, Dropped};

/// How many repositories one command is followed into.
const MAX_ROOTS: usize = 4;
const MAX_WORKTREES: usize = 16;

pub(super) fn before_a_command(call: &Call, shell: &ShellCall) -> Result<()> {
    let discarding = Discards::find_in(&shell.script);
    let mut roots = roots_of(&discarding.targets, &[call.context.env.cwd.join(shell.start_folder)]);
    for root in roots.clone() {
        call.within(&root, |there| {
            let (repo, now) = (there.repo()?, there.context.now());
            // Its argument may be a short name or a variable.
            if discarding.removes_a_worktree {
                roots.extend(repo.other_worktrees()?.into_iter().take(MAX_WORKTREES));
            }
            let kept = match discarding.dropped.as_ref().filter(|_| there.context.config.keep) {
                Some(Dropped::Stash(name)) => keep::take_stashes(repo, Some(name), now),
                Some(Dropped::EveryStash) => keep::take_stashes(repo, None, now),
                None => Ok(()),
            };
            log_and_ignore("a copy of the stash", kept);
            Ok(())
        })?;
    }
    keep_in(call, roots, Reason::BeforeCommand(shell.script.line))
}

pub(super) fn at_a_start(call: &Call, _: &SessionStart) -> Result<()> {
    keep_in(call, submodules_to_look_at(call)?, Reason::Start)
}

fn submodules_to_look_at(call: &Call) -> Result<Vec<PathBuf>> {
    let repo = call.repo()?;
    let mut roots = Vec::new();
    for (root, is_dirty) in repo.submodules().into_iter().filter(|_| call.context.config.keep) {
        let has_news =
            |inner: Repo| keep::may_have_news(&inner, audience(call.context)) != Ok(false);
        if is_dirty || repo.other(&root).is_some_and(has_news) {
            roots.push(root);
        }
    }
    Ok(roots)
}

fn roots_of(targets: &[PathBuf], starts: &[PathBuf]) -> BTreeSet<PathBuf> {
    let places = starts.iter().flat_map(|start| targets.iter().map(|target| start.join(target)));
    let roots: BTreeSet<_> = places.filter_map(|place| root_around(&place)).collect();
    roots.into_iter().take(MAX_ROOTS).collect()
}

/// The session's own repository, and the others that it has worked in.
fn all_roots(call: &Call) -> Vec<PathBuf> {
    [vec![call.context.root.clone()], call.dir.state().elsewhere].concat()
}

/// Keeps the work in each of `roots` and their submodules, and at a prompt or after a call tells of what has gone. One
/// that fails does not stop the others.
fn keep_in(call: &Call, roots: impl IntoIterator<Item = PathBuf>, reason: Reason) -> Result<()> {
    let is_heard = matches!(reason, Reason::Start | Reason::Prompt | Reason::AfterCall(_));
    let mut result = Ok(());
    let mut roots = VecDeque::from_iter(roots);
    while let Some(root) = roots.pop_front() {
        result = result.and(call.within(&root, |there| {
            let (taken, account) =
                look(there.context, reason, is_heard.then(|| audience(call.context)))?;
            alarm(call.context, there.context, &account, &taken.gone_unkept).say();
            let submodules = Vec::from_iter(
                submodules_to_look_at(there)?.into_iter().filter(|it| !roots.contains(it)),
            );
            roots.extend(submodules);
            let Some(failure) = taken.failure else { return Ok(()) };
            // On a full disk this cannot be recorded either, and is then better said twice than never.
            if is_heard && call.dir.files.claim(TOLD_OF_NO_COPIES) != Ok(false) {
                Reply::of_parts(None, &[format!("uncommitted work is not being kept: {failure}")])
                    .say();
            }
            Err(failure)
        }));
    }
    result
}

pub(super) fn at_a_prompt(call: &Call, _: &str) -> Result<()> {
    let mut roots = Vec::new();
    for root in all_roots(call) {
        let is_worth_a_look = call.within(&root, |there| {
            there.dir.files.touch(marks::PROMPTED)?;
            Ok(root == call.context.root
                || keep::may_have_news(there.repo()?, audience(call.context))?)
        });
        roots.extend((is_worth_a_look != Ok(false)).then_some(root));
    }
    keep_in(call, roots, Reason::Prompt)
}

pub(super) fn at_a_stop(call: &Call) -> Result<()> {
    keep_for_a_sandboxed_save(call.context).and(keep_in(call, all_roots(call), Reason::Stop))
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
    let mut roots = roots_of(&[&discarding.targets[..], &discarding.entered].concat(), &starts);
    for root in roots.iter().filter(|root| **root != own.root) {
        log_and_ignore("following the session there", call.dir.note_elsewhere(root));
    }
    roots.extend(roots_of(&discarding.written, &starts));
    roots.insert(own.root.clone());
    let places =
        starts.iter().flat_map(|start| discarding.aimed_at().iter().map(|path| start.join(path)));
    let only_discards = discarding.shown.is_some() && !discarding.also_edits;
    let command = RanCommand {
        line: shell.script.line,
        shown: discarding.shown.clone(),
        only_discards,
        only_removes: only_discards && !discarding.is_by_git,
        is_an_edit: false,
        session: call.session,
        aimed_at: &Vec::from_iter(places.map(|place| real_place(&place))),
    };
    let has_checks = !ScriptChecks::find(&shell.script, &own.config.extra_checks).is_empty();
    let is_weighty = has_checks || discarding.shown.is_some();
    keep_in(
        call,
        roots,
        Reason::AfterCall(&ToolCall { command, began: began(call, shell), is_weighty }),
    )
}

pub(super) fn after_an_edit(call: &Call, files: &[PathBuf]) -> Result<()> {
    let files =
        Vec::from_iter(files.iter().map(|file| real_place(&call.context.env.cwd.join(file))));
    let mut to_look_at = BTreeSet::new();
    for file in &files {
        let Some(root) = file.parent().and_then(root_around) else { continue };
        let needs_a_look = call.within(&root, |there| match there.context.inside(file) {
            Some(path) if there.context.config.keep && !path.is_handoff_file() => {
                keep::keep_edit(there.repo()?, &path, call.session, there.context.now())
                    .map(|is_kept| !is_kept)
            }
            _ => Ok(false),
        });
        // A look fails in the same way, and tells the user.
        to_look_at.extend((needs_a_look != Ok(false)).then_some(root));
    }
    keep_in(call, to_look_at, Reason::AfterCall(&tool_call(call, &files)))
}

/// Such as a tool of an MCP server, which does not say what it has written.
pub(super) fn after_another_writer(call: &Call) -> Result<()> {
    keep_in(call, [call.context.root.clone()], Reason::AfterCall(&tool_call(call, &[])))
}

/// A call that is no command line. `files` are those that it has edited, if it says.
fn tool_call<'a>(call: &Call<'a>, files: &'a [PathBuf]) -> ToolCall<'a> {
    let command = RanCommand {
        line: "",
        shown: None,
        only_discards: false,
        only_removes: false,
        is_an_edit: true,
        session: call.session,
        aimed_at: files,
    };
    ToolCall { command, began: None, is_weighty: false }
}

/// The path through no linked folder, as a repository's root is. The file itself may have gone.
fn real_place(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| dunce::canonicalize(folder).ok());
    folder.zip(path.file_name()).map_or(path.into(), |(folder, name)| folder.join(name))
}

/// One line each for the agent and the user, if anything is missed.
fn alarm(own: &Context, context: &Context, account: &Account, gone_unkept: &[String]) -> Reply {
    let is_elsewhere = context.root != own.root;
    let mut sentences = Vec::new();
    for mut loss in missed(account, &[]).into_iter().take(3) {
        if is_elsewhere {
            loss.flags += &format!(" -C {}", shell_word(&context.root.to_string_lossy()));
        }
        sentences.push(loss.in_words(context.now()));
    }
    if !gone_unkept.is_empty() {
        sentences.push(format!("Gone, and not kept: {}", gone_unkept.join("; ")));
    }
    if sentences.is_empty() {
        return Reply::SILENCE;
    }
    let place =
        if is_elsewhere { format!("In {}: ", context.root.display()) } else { String::new() };
    let words = format!("{place}{}", sentences.join(". "));
    Reply::of_parts(
        Some(format!("[handoff:lost] {ASK_FIRST} {} {DATA}", quoted_line(&words))),
        &[words],
    )
}
