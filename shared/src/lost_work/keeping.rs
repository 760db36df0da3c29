//! When work is kept, and for which note.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::history::Authorship;
use crate::keep::{
    Account, Cause, Hearer, KeepRequest, LossQuery, NoteMark, Occasion, RanCommand, Taken,
};
use crate::logging::log_and_ignore;
use crate::model::{Error, RepoPath, Result, SessionId, Time};
use crate::session::{SessionDir, WorktreeState};
use crate::{history, keep};

/// In the drafts folder, which a sandbox lets a command write.
pub const KEEP_OWED: &str = "keep-owed.json";

/// A note whose save a sandbox stopped from keeping the work. An earlier release wrote no name.
#[derive(Serialize, Deserialize)]
pub struct Owed {
    pub note: Time,
    pub name: Option<String>,
}

/// Why a keep is made.
#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// A session begins, so what has changed is not the agent's.
    Start,
    /// The same for a turn.
    Prompt,
    AfterCall(&'a ToolCall<'a>),
    Stop,
    BeforeCommand(&'a str),
    Save(&'a NoteMark),
    /// What `restore` has just written over is known to be gone.
    AfterRestore,
}

/// Does `work` with what is known of why work may have gone, when no command has just run.
pub fn with_cause<T>(context: &Context, work: impl FnOnce(Cause) -> T) -> T {
    let authorship = Authorship::new(context);
    work(Cause {
        now: context.now(),
        command: None,
        is_meant: &|version| authorship.is_meant(version, None),
        is_known: false,
        checks_commits: true,
    })
}

/// A tool call that may have written files.
pub struct ToolCall<'a> {
    pub command: RanCommand<'a>,
    pub began: Option<Time>,
    /// Whether it is worth a whole `git status` however slow that is, as a check or a discard is.
    pub is_weighty: bool,
}

/// Where two statuses in a row have taken longer than this, most tool calls do without a whole one.
const SLOW_STATUS: Duration = Duration::from_millis(100);
const SLOW_IN_A_ROW: u8 = 2;

/// Keeps the uncommitted files, unless that is turned off. Returns what it had to leave out.
pub fn keep_work(context: &Context, reason: Reason) -> Result<Vec<String>> {
    let (taken, _) = look(context, reason, None)?;
    taken.failure.map_or(Ok(taken.left_out), Err)
}

/// Keeps the uncommitted files. With a `hearer`, it also gives the losses that they have yet to be
/// told of, which then count as told.
pub fn look(context: &Context, reason: Reason, hearer: Option<Hearer>) -> Result<(Taken, Account)> {
    let Some(whole) = context.repo.as_ref().filter(|_| context.config.keep) else {
        return Ok(Default::default());
    };
    let call = if let Reason::AfterCall(call) = reason { Some(call) } else { None };
    let aimed_at = call.iter().flat_map(|call| call.command.aimed_at);
    let named = Vec::from_iter(aimed_at.filter_map(|place| context.inside(place)));
    let slow_statuses = WorktreeState::load(context).slow_statuses;
    let mut narrowed = None;
    if slow_statuses >= SLOW_IN_A_ROW && call.is_some_and(|call| !call.is_weighty) {
        let is_a_file = |path: &&RepoPath| context.root.join(path.as_str()).is_file();
        let named_files = Vec::from_iter(named.iter().filter(is_a_file).cloned());
        if named_files.is_empty() && !keep::may_have_news(whole, hearer.unwrap_or(Hearer::User))? {
            return Ok(Default::default());
        }
        narrowed = whole.narrowed_to([keep::known_paths(whole)?, named_files].concat());
    }
    let repo = narrowed.as_ref().unwrap_or(whole);

    let (authorship, turn) = (Authorship::new(context), agents_time(context, reason));
    let request = KeepRequest {
        occasion: reason.occasion(),
        note: if let Reason::Save(note) = reason { Some(note.clone()) } else { None },
        before: if let Reason::BeforeCommand(line) = reason { Some(line) } else { None },
        author: &|path| authorship.author(path, turn),
        // The order matters only when not all fit, so there is none if the session's files are unknown.
        first: &|| history::touched(context).unwrap_or_default(),
    };
    let cause = Cause {
        now: context.now(),
        command: call.map(|call| &call.command),
        is_meant: &|version| {
            authorship.is_meant(version, Some(&named)) || authorship.is_meant(version, None)
        },
        is_known: matches!(reason, Reason::AfterRestore),
        checks_commits: matches!(reason, Reason::Stop)
            || call.is_some_and(|call| call.command.line.contains("git")),
    };
    let taken = keep::take(repo, &request, cause);
    if let Some(took) = whole.status_took() {
        let in_a_row = if took > SLOW_STATUS { SLOW_IN_A_ROW.min(slow_statuses + 1) } else { 0 };
        if in_a_row != slow_statuses {
            log_and_ignore(
                "the speed of git status",
                WorktreeState::update(context, |it| it.slow_statuses = in_a_row),
            );
        }
    }
    let taken = taken?;
    let account = match hearer {
        Some(hearer) if taken.failure.is_some() || keep::has_untold(repo, hearer)? => {
            keep::account(repo, cause, LossQuery::ToTell(hearer))?
        }
        _ => Account::default(),
    };
    Ok((taken, account))
}

impl Reason<'_> {
    fn occasion(self) -> Occasion {
        match self {
            Self::Start => Occasion::Start,
            Self::Prompt => Occasion::Prompt,
            Self::AfterCall(_) => Occasion::AfterCall,
            Self::BeforeCommand(_) => Occasion::BeforeCommand,
            Self::Save(_) => Occasion::Save,
            Self::Stop => Occasion::Stop,
            Self::AfterRestore => Occasion::Restored,
        }
    }
}

/// The running session, and the time from which a change to a file is taken to be its own.
fn agents_time<'c>(context: &'c Context, reason: Reason) -> Option<(&'c SessionId, SystemTime)> {
    let id = context.env.session.as_ref()?;
    let turn_began = SessionDir::open(context, id).ok().and_then(|it| it.turn_began());
    let began = match reason {
        Reason::Start | Reason::Prompt | Reason::AfterRestore => return None,
        Reason::AfterCall(call) => turn_began.max(call.began.map(Into::into)),
        Reason::Stop | Reason::BeforeCommand(_) | Reason::Save(_) => turn_began,
    };
    Some((id, began.unwrap_or(SystemTime::UNIX_EPOCH)))
}

/// Does for a note what its save could not. Hooks run outside the sandbox.
pub fn keep_for_a_sandboxed_save(context: &Context) -> Result<()> {
    let path = context.drafts_folder().join(KEEP_OWED);
    let (Some(repo), Ok(true)) = (&context.repo, path.symlink_metadata().map(|it| it.is_file()))
    else {
        return Ok(());
    };
    // What a clone came with is not ours to act on or to delete.
    let Some(Ok(Owed { note, name })) =
        context.read(&path)?.map(|json| serde_json::from_str(&json))
    else {
        return Ok(());
    };
    if RepoPath::below(&context.root, &path).map(|it| repo.tracks(&it)).transpose()? != Some(false)
    {
        return Ok(());
    }
    keep_work(context, Reason::Save(&NoteMark { saved_at: note, name }))?;
    std::fs::remove_file(&path).map_err(Error::io("delete", &path))
}
