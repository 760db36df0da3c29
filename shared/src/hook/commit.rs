//! Tells the agent when a commit may be worth a note.

use super::call::Call;
use super::own_commits::{has_moved, own_commits};
use super::reader;
use super::reply::Reply;
use super::significance::{self, Substance};
use crate::config::Config;
use crate::git::Commit;
use crate::host::{Question, ShellCall};
use crate::model::text::count;
use crate::model::{Result, Time};
use crate::session::{Tally, WorktreeState};

impl Tally {
    /// Counts the commits, and returns the last that is substantive, with why it is.
    fn add<'c>(
        &mut self,
        commits: &'c [Commit],
        config: &Config,
    ) -> Option<(&'c Commit, Substance)> {
        let mut substantive = None;
        for commit in commits {
            if significance::is_noise(commit, config) {
                log::debug!(
                    "commit {} is noise, by its subject's prefix or its files",
                    commit.id.short()
                );
                continue;
            }
            match significance::substance(commit, !self.any_so_far, config) {
                Some(why) => substantive = Some((commit, why)),
                None => log::debug!(
                    "commit {} is small, and not the session's first",
                    commit.id.short()
                ),
            }
            self.any_so_far = true;
            self.commits += 1;
            self.files.extend(commit.work_files().cloned());
        }
        substantive
    }
}

pub(super) fn signal_new_commits(call: &Call, shell: &ShellCall) -> Result<()> {
    // A subagent's commits are claimed now, while it can be told whose they are, for its parent to hear of.
    if call.event.is_in_a_subagent {
        return own_commits(call, shell, |it| &mut it.subagents).map(drop);
    }
    if !has_moved(call, shell, |it| &mut it.detector)? {
        return Ok(());
    }
    let commits = own_commits(call, shell, |it| &mut it.detector)?;
    if !commits.is_empty() {
        let last_save = WorktreeState::load(call.context).last_save.map(|save| save.taken_at);
        call.dir
            .update_bookmarks(|it| judge(&mut it.tally, &commits, last_save, &call.context.config))?
            .say();
    }
    if call.is_new_to_the_branch()? {
        reader::ask(call, Question::NoteOfTheBranch)?;
    }
    Ok(())
}

/// Adds new commits to the session's tally, and says what the agent is told of them.
fn judge(tally: &mut Tally, commits: &[Commit], last_save: Option<Time>, config: &Config) -> Reply {
    if tally.since != last_save {
        *tally = Tally { any_so_far: tally.any_so_far, since: last_save, ..Tally::default() };
    }
    match tally.add(commits, config) {
        Some((commit, why)) => Reply::to_agent(signal(commit, why, tally)),
        None => Reply::SILENCE,
    }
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

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn commit(subject: &str, files: usize) -> Commit {
        Commit {
            id: "4c1d07be".parse().unwrap(),
            tree: String::new(),
            parents: Vec::new(),
            time: 0,
            message: subject.into(),
            files: (0..files).map(|number| format!("{subject}{number}").parse().unwrap()).collect(),
        }
    }

    #[rstest]
    #[case::the_first(&[], false, commit("Add", 1), Some("this session's first. Since the last handoff this session has made 1 commit "))]
    #[case::noise_was_first(&[commit("docs: x", 9)], false, commit("Add", 1), Some("this session's first"))]
    #[case::noise(&[], false, commit("docs: x", 9), None)]
    #[case::a_small_second(&[commit("One", 1)], false, commit("Two", 1), None)]
    #[case::a_large_second(&[commit("One", 1)], false, commit("Two", 4), Some("2 commits touching 5 files"))]
    #[case::after_a_save(&[commit("One", 1)], true, commit("Two", 4), Some("1 commit touching 4 files"))]
    #[case::a_save_makes_no_new_first(&[commit("One", 1)], true, commit("Two", 1), None)]
    fn what_a_commit_brings(
        #[case] earlier: &[Commit],
        #[case] was_saved_since: bool,
        #[case] new: Commit,
        #[case] expected: Option<&str>,
    ) {
        let config = Config::default();
        let mut tally = Tally::default();
        judge(&mut tally, earlier, None, &config);
        let said = judge(&mut tally, &[new], was_saved_since.then(Time::default), &config).to_agent;
        assert_eq!(said.is_some(), expected.is_some(), "{said:?}");
        assert!(said.zip(expected).is_none_or(|(said, expected)| said.contains(expected)));
    }
}
