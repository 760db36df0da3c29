//! Tells the agent when a commit may be worth a note.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::own_commits::{DETECTOR, DETECTOR_IN_SUBAGENTS};
use super::{Call, Reply};
use crate::config::Config;
use crate::git::Commit;
use crate::model::text::count;
use crate::model::{RepoPath, Result, Time};
use crate::session::Baseline;

const TALLY: &str = "tally.json";

/// The session's commits that are not noise.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Tally {
    any_so_far: bool,
    /// The save from which the rest is counted.
    since: Option<Time>,
    commits: usize,
    files: BTreeSet<RepoPath>,
}

impl Tally {
    /// Counts the commits, and returns the last that is substantive.
    fn add<'c>(&mut self, commits: &'c [Commit], config: &Config) -> Option<&'c Commit> {
        let mut substantive = None;
        for commit in commits.iter().filter(|commit| !commit.is_noise(config)) {
            if commit.is_substantive(!self.any_so_far, config) {
                substantive = Some(commit);
            }
            self.any_so_far = true;
            self.commits += 1;
            self.files.extend(commit.work_files().cloned());
        }
        substantive
    }
}

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    // A subagent's commits are claimed now, while it can be told whose they are, for its parent to hear of.
    if call.payload.agent_id.is_some() {
        call.own_commits(DETECTOR_IN_SUBAGENTS)?;
        return Ok(Reply::default());
    }
    let commits = call.own_commits(DETECTOR)?;
    if commits.is_empty() {
        return Ok(Reply::default());
    }
    let mut tally: Tally = call.memory.get(TALLY).unwrap_or_default();
    let last_save = Baseline::of_last_save(call.project).map(|save| save.taken_at);
    if tally.since != last_save {
        tally = Tally { any_so_far: tally.any_so_far, since: last_save, ..Tally::default() };
    }
    let substantive = tally.add(&commits, &call.project.config);
    call.memory.set(TALLY, &tally)?;
    // The subject is left out: the agent wrote it, and here it would have the system's standing.
    Ok(substantive.map_or_else(Reply::default, |commit| {
        Reply::to_agent(format!(
            "[handoff:commit] Commit {} is substantive. Since the last handoff this session has made {} touching {}. \
             If this is a natural break, invoke the handoff skill to save a note; otherwise carry on and say nothing of this.",
            commit.id.short(),
            count(tally.commits, "commit"),
            count(tally.files.len(), "file"),
        ))
    }))
}
