//! Tells the agent when a commit may be worth a note.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::own_commits::{DETECTOR, DETECTOR_IN_SUBAGENTS};
use super::significance::{self, Substance};
use super::{Call, Reply, reader};
use crate::config::Config;
use crate::git::Commit;
use crate::host::Start;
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
    /// Counts the commits, and returns the last that is substantive, with why it is.
    fn add<'c>(
        &mut self,
        commits: &'c [Commit],
        config: &Config,
    ) -> Option<(&'c Commit, Substance)> {
        let mut substantive = None;
        for commit in commits.iter().filter(|commit| !significance::is_noise(commit, config)) {
            if let Some(why) = significance::substance(commit, !self.any_so_far, config) {
                substantive = Some((commit, why));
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
    if !call.has_moved(DETECTOR) {
        return Ok(Reply::default());
    }
    let commits = call.own_commits(DETECTOR)?;
    let on_the_branch = if call.is_new_to_the_branch()? {
        reader::ask(call, Start::AFTER_A_SWITCH)?
    } else {
        Reply::default()
    };
    if commits.is_empty() {
        return Ok(on_the_branch);
    }
    let mut tally: Tally = call.memory.get(TALLY).unwrap_or_default();
    let last_save = Baseline::of_last_save(call.project).map(|save| save.taken_at);
    if tally.since != last_save {
        tally = Tally { any_so_far: tally.any_so_far, since: last_save, ..Tally::default() };
    }
    let substantive = tally.add(&commits, &call.project.config);
    call.memory.set(TALLY, &tally)?;
    let Some((commit, why)) = substantive else { return Ok(on_the_branch) };
    Ok(Reply::to_agent(signal(commit, why, &tally)).and(on_the_branch))
}

/// The subject is left out: the agent wrote it, and here it would have the system's standing.
fn signal(commit: &Commit, why: Substance, tally: &Tally) -> String {
    let why = match why {
        Substance::First => "it is this session's first".into(),
        Substance::ManyFiles => {
            format!("it changes {}", count(commit.work_files().count(), "file"))
        }
        Substance::LongMessage => "it has a long message".to_owned(),
    };
    format!(
        "[handoff:commit] Commit {} is substantive: {why}. Since the last handoff this session has made {} touching {}. \
         Invoke the handoff skill to save a note only at a natural break: the user's request is finished, and \
         something remains that a later session needs. Otherwise carry on and say nothing of this.",
        commit.id.short(),
        count(tally.commits, "commit"),
        count(tally.files.len(), "file"),
    )
}
