//! Brings in the sessions of the releases that filed them by a worktree's path, with a file for each fact.
//! Each step can be repeated, so a hook that is killed here loses nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::exchange::{Entry, Said};
use super::index::Index;
use super::journal::{JournalEvent, JournalRecord};
use super::projects::Root;
use super::session_dir::SessionDir;
use super::stamps::Baseline;
use super::state::{Bookmarks, Conversation, Snapshots, TurnState};
use super::state_dir::StateDir;
use super::worktree::{Hold, Shown, WorktreeState};
use super::{exchange, marks, worktree};
use crate::context::Context;
use crate::environment::Environment;
use crate::git::MAIN_WORKTREE;
use crate::model::short_prompts::opens_by_going_on;
use crate::model::text::fingerprint;
use crate::model::{Error, Host, Result, SessionId, Time};
use crate::{disk, links};

/// In each git directory, those releases noted the path that its worktree had.
const FORMER_ROOT: &str = "root.json";

pub fn migrate(context: &Context) -> Result<()> {
    let Ok(all) = context.env.all_sessions_folder() else { return Ok(()) };
    let filed_under = |root: &Path| StateDir { folder: all.join(Environment::key_of(root)) };
    let notes_of = |git_dir: &Path| StateDir { folder: git_dir.join("handoff") };
    let is_noted =
        context.repo.as_ref().is_some_and(|repo| notes_of(repo.git_dir()).has(FORMER_ROOT));
    if !is_noted && !filed_under(&context.root).folder.exists() {
        return Ok(());
    }
    let project = StateDir::to_write_in(context)?;
    let _lock = StateDir { folder: all.clone() }.lock()?;
    migrate_worktree(
        context,
        &filed_under(&context.root),
        &project,
        &context.worktree_key(),
        &context.root,
    )?;
    if let Some(repo) = &context.repo {
        let linked = disk::entries(&repo.common_dir().join("worktrees"));
        let linked = linked.map(|it| (it.path(), fingerprint(it.file_name().as_encoded_bytes())));
        for (git_dir, key) in linked.chain([(repo.common_dir(), MAIN_WORKTREE.into())]) {
            let Some(Root { root }) = notes_of(&git_dir).get(FORMER_ROOT) else { continue };
            // If another repository is still at that path, this one is a copy of it.
            if repo.other(&root).is_none_or(|there| there.common_dir() == repo.common_dir()) {
                migrate_worktree(context, &filed_under(&root), &project, &key, &root)?;
            }
            notes_of(&git_dir).release(FORMER_ROOT);
        }
    }
    Ok(())
}

fn migrate_worktree(
    context: &Context,
    old: &StateDir,
    project: &StateDir,
    key: &str,
    root: &Path,
) -> Result<()> {
    if !old.folder.exists() {
        return Ok(());
    }
    let sessions = SessionDir::all_in(old, key)?;
    let drafts = StateDir { folder: root.join(".handoffs").join("drafts") };
    let drafts = links::guard(root, &drafts.folder).map_or(old.clone(), |()| drafts);
    let mut shared = worktree_state(old, &sessions)?;
    shared.take_in(worktree_state(&drafts, &sessions)?);
    if !project.has(&worktree::file_of(key)) {
        project.set(
            &worktree::file_of(key),
            &WorktreeState { root: root.display().to_string(), ..shared },
        )?;
    }
    for session in &sessions {
        Index::discard(project);
        migrate_session(context, session, &SessionDir::new(project, &session.id, key), root)?;
        delete(&session.files)?;
    }
    Index::update(project, |_| ())?;
    for name in disk::names(&drafts.folder)?
        .iter()
        .filter(|name| list_named(name).is_some() || *name == "last-save.json")
    {
        drafts.release(name);
    }
    delete(old)
}

fn delete(dir: &StateDir) -> Result<()> {
    fs::remove_dir_all(&dir.folder).map_err(Error::io("delete", &dir.folder))
}

/// Which list a file such as `held-by-ID.json` or `shown.json` is a part of, and whose.
fn list_named(name: &str) -> Option<(&'static str, Option<&str>)> {
    match name.strip_suffix(".json")? {
        "held" => Some(("held", None)),
        "shown" => Some(("shown", None)),
        stem => (stem.strip_prefix("held-by-").map(|id| ("held", Some(id))))
            .or(stem.strip_prefix("shown-to-").map(|id| ("shown", Some(id)))),
    }
}

fn worktree_state(old: &StateDir, sessions: &[SessionDir]) -> Result<WorktreeState> {
    let mut state = WorktreeState {
        last_save: old.get("last-save.json"),
        claims: old.get("claims.json").unwrap_or_default(),
        last_issue: old.get("last-issue.json").flatten(),
        last_copy: old.get("last-copy.json"),
        imported: old.get("imported.json").unwrap_or_default(),
        renumbered: old.get("renumbered.json"),
        ..WorktreeState::default()
    };
    state.claims.reverse();
    if let (Some(save), Some(whole)) = (&state.last_save, old.get::<Value>("last-save.json")) {
        let saves: Vec<(Option<SessionId>, Time)> =
            serde_json::from_value(whole["saves"].clone()).unwrap_or(vec![(None, save.taken_at)]);
        for (saver, at) in saves {
            // A save at a terminal took in every session's work.
            let covered =
                saver.map_or(sessions.iter().map(|it| it.id.clone()).collect(), |id| vec![id]);
            state.saves.extend(covered.into_iter().map(|id| (id, at)));
        }
    }
    for name in disk::names(&old.folder)? {
        let Some((list, session)) = list_named(&name) else { continue };
        let session = session.map(SessionId::from_host);
        if list == "held" {
            let holds = old.get::<Vec<Hold>>(&name).into_iter().flatten();
            state.holds.extend(holds.map(|it| Hold { session: session.clone(), ..it }));
        } else {
            let shown = old.get::<Vec<Shown>>(&name).into_iter().flatten();
            state.shown.extend(shown.map(|it| Shown { session: session.clone(), ..it }));
        }
    }
    Ok(state)
}

fn migrate_session(
    context: &Context,
    old: &SessionDir,
    new: &SessionDir,
    root: &Path,
) -> Result<()> {
    let files = &old.files;
    disk::create_private_folder(&new.files.folder)?;
    let (start, stop): (Option<Baseline>, Option<Baseline>) =
        (files.get("baseline.json"), files.get("at-stop.json"));
    let last_command = files
        .modified(marks::ACTIVE)
        .map(|time| chrono::DateTime::<chrono::Local>::from(time).fixed_offset());
    let bookmarks = Bookmarks {
        detector: files.get("detector.json"),
        subagents: files.get("subagents.json"),
        recorder: files.get("recorder.json"),
        disowned: files.get("disowned.json").unwrap_or_default(),
        tally: files.get("tally.json").unwrap_or_default(),
        position: files.get("position.json"),
        reached_by_others: None,
        last_command,
        owes_a_look: last_command > stop.as_ref().map(|it| it.taken_at),
    };
    let mut records = old.journal();
    let marked_by = disk::read(&files.folder.join(marks::ACTIVE))
        .ok()
        .flatten()
        .map(|it| Host::from_stored(&it));
    let host = records.last().map(JournalRecord::host).or(marked_by).unwrap_or_default();
    if let (Some(start), Some(stop)) = (&start, &stop) {
        let at = records
            .iter()
            .map(|it| it.at)
            .chain(last_command)
            .filter(|at| *at <= stop.taken_at)
            .max();
        records.extend(left_at_the_stop(
            &records,
            start,
            stop,
            at.unwrap_or(stop.taken_at),
            host,
            &bookmarks,
        ));
        records.sort_by_key(|record| record.at);
    }
    for record in &mut records {
        record.worktree = Some(new.worktree.clone());
    }
    new.add_to_journal(&records)?;
    // The rest are the exchange and the marks, whose names have not changed.
    for name in disk::names(&files.folder)?
        .iter()
        .filter(|name| *name == exchange::FILE || !name.contains('.'))
    {
        let path = new.files.folder.join(name);
        if !path.exists() {
            fs::rename(files.folder.join(name), &path).map_err(Error::io("write", &path))?;
        }
    }
    new.update_snapshots(|it| {
        *it = Snapshots {
            last_look: stop.or(start.clone()),
            start,
            own_files: files.get("bearings.json").unwrap_or_default(),
        }
    })?;
    let branch = records.last().and_then(|record| record.branch.clone());
    let place = Conversation {
        host,
        branch,
        worktree: new.worktree.clone(),
        root: root.display().to_string(),
        ..Conversation::default()
    };
    let conversation = conversation_of(context, files, new, place)?;
    let started = files.get("started.json");
    if started.is_some() {
        new.files.claim(marks::BEGAN_HERE)?;
    }
    new.update(|state| {
        if conversation.at >= state.conversation.at
            && (started.is_some() || state.started.is_none())
        {
            (state.started, state.conversation) = (started, conversation);
            state.context = files.get("context.json").unwrap_or_default();
            state.elsewhere = files.get("elsewhere.json").unwrap_or_default();
        }
        state.worktrees.insert(new.worktree.clone(), bookmarks);
    })
}

/// Those releases told a session's files by comparing its start with its stop. The journal now has them.
fn left_at_the_stop(
    records: &[JournalRecord],
    start: &Baseline,
    stop: &Baseline,
    at: Time,
    host: Host,
    bookmarks: &Bookmarks,
) -> Vec<JournalRecord> {
    let edited = BTreeSet::from_iter(
        records.iter().filter(|it| it.at <= at).filter_map(|it| it.event.changed_path()),
    );
    let mut left = Vec::new();
    for (path, stamp) in stop.dirty.iter().flatten() {
        if edited.contains(path)
            || start.dirty.as_ref().is_some_and(|found| found.get(path) != Some(stamp))
        {
            let mut record = JournalRecord::bare(at, host, JournalEvent::Write(path.clone()));
            (record.stamp, record.head) =
                (Some(stamp.clone()), bookmarks.position.as_ref().and_then(|it| it.head.clone()));
            left.push(record);
        }
    }
    let cleaned = edited.into_iter().filter(|path| stop.was_clean(path));
    left.extend(cleaned.map(|path| {
        JournalRecord::bare(at, host, JournalEvent::Clean { path: path.clone(), by_itself: true })
    }));
    left
}

fn conversation_of(
    context: &Context,
    old: &StateDir,
    new: &SessionDir,
    mut conversation: Conversation,
) -> Result<Conversation> {
    let entries = new.stored_exchange();
    if let Some(last) = entries.last() {
        (conversation.at, conversation.host, conversation.branch) =
            (Some(last.at), last.host, last.branch.clone());
        conversation.is_unattended = !last.attended;
        conversation.turn =
            if last.said.times_the_user_spoke() > 0 { TurnState::Open } else { TurnState::Ended };
    }
    let last_turn = old.get::<Value>("last-turn.json").unwrap_or_default();
    let mut said = Vec::new();
    if let Ok(at) = serde_json::from_value::<Time>(last_turn["at"].clone())
        && Some(at) >= conversation.at
    {
        let failure = &last_turn["failure"];
        conversation.at = Some(at);
        conversation.transcript = failure["transcript"].as_str().map(Into::into);
        match failure["is_a_usage_limit"].as_bool() {
            Some(true) => conversation.turn = TurnState::AtALimit,
            Some(false) => conversation.turn = TurnState::Failed,
            None => {}
        }
        said.extend(last_turn["reply"].as_str().map(|reply| Said::Reply(Some(reply.into()))));
    }
    said.splice(
        ..0,
        old.get::<String>("plan.json").map(|path| Said::Plan(format!("(It is in {path}.)"))),
    );
    said.retain(|it| it.is_allowed_by(&context.config));
    let at = conversation.at.unwrap_or(context.now());
    new.add_to_exchange(&Vec::from_iter(
        said.iter().map(|it| Entry::new(at, &conversation, it.clone())),
    ))?;
    let first_request = entries.iter().find_map(|entry| entry.said.request());
    let inheritance = old.get::<Value>("inheritance.json").unwrap_or_default();
    conversation.briefed_on =
        inheritance["lines"][0]["sessions"][0].as_str().map(SessionId::from_host);
    conversation.goes_on = new.files.has("resumed") || first_request.is_some_and(opens_by_going_on);
    Ok(Conversation {
        continues: conversation.briefed_on.clone().filter(|_| conversation.goes_on),
        has_words: !entries.is_empty() || !said.is_empty(),
        has_been_prompted: !entries.is_empty(),
        has_ended: old.has("ended.json"),
        heard_until: conversation.at,
        ..conversation
    })
}
