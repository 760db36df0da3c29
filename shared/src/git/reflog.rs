//! Finds the commits made since a given moment. While there are none, no process is started.

use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::{Commit, Repo};
use crate::disk;
use crate::model::text::fingerprint;
use crate::model::{Error, ObjectId, Result};

/// How much of the reflog's end is searched when `git gc` has rewritten it.
const WINDOW_BYTES: u64 = 1 << 20;
const MAX_COMMITS: usize = 100;

/// A moment in the history of HEAD.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    /// Changes whenever HEAD may have moved, and is cheap to compute.
    stamp: String,
    /// The reflog's last entry, up to its message, which may hold a secret. An offset alone would
    /// not survive `git gc`. Version 1 of the state may have the message too.
    last: Option<String>,
    /// Known only where there is no reflog.
    head: Option<ObjectId>,
    time: i64,
}

fn without_message(line: &str) -> &str {
    line.split_once('\t').map_or(line, |(about, _)| about)
}

impl Cursor {
    /// A moment known only by the clock.
    pub fn at(time: i64) -> Self {
        Self { time, ..Self::default() }
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        self.stamp == other.stamp
    }

    /// When HEAD had last moved, in seconds since 1970, if there is a reflog.
    pub fn last_move(&self) -> Option<i64> {
        Some(ReflogEntry::parse(self.last.as_deref()?)?.time)
    }

    fn is_at(&self, line: &str) -> bool {
        self.last.as_deref().is_some_and(|last| without_message(last) == without_message(line))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct ReflogEntry<'a> {
    old: Option<ObjectId>,
    new: ObjectId,
    time: i64,
    action: &'a str,
    subject: &'a str,
}

impl<'a> ReflogEntry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (about, message) = line.split_once('\t').unwrap_or((line, ""));
        let (action, subject) =
            message.split_once(": ").unwrap_or((message.trim_end_matches(':'), ""));
        let mut ids = about.split(' ');
        let old = ObjectId::from_git(ids.next()?);
        let new = ObjectId::from_git(ids.next()?)?;
        Some(Self { old, new, time: about.rsplit(' ').nth(1)?.parse().ok()?, action, subject })
    }

    fn is_plain_commit(&self) -> bool {
        matches!(self.action, "commit" | "commit (initial)" | "revert")
    }

    /// `GIT_REFLOG_ACTION` can replace the word "commit", so an unknown action might be one.
    fn may_be_commit(&self) -> bool {
        const OTHERS: &[&str] = &[
            "am",
            "branch",
            "Branch",
            "checkout",
            "cherry-pick",
            "clone",
            "fetch",
            "initial",
            "merge",
            "pull",
            "rebase",
            "reset",
        ];
        let (word, _) = self.action.split_once(' ').unwrap_or((self.action, ""));
        self.is_plain_commit()
            || self.action == "commit (amend)"
            || !(self.subject.is_empty() || self.action.ends_with(')') || OTHERS.contains(&word))
    }

    /// The commit among `known` that this entry made, if it made one with new work.
    fn made<'c>(&self, known: &'c [Commit]) -> Option<&'c Commit> {
        let commit = known.iter().find(|commit| commit.id == self.new)?;
        let is_new_work = if self.action == "commit (amend)" {
            known.iter().any(|old| Some(&old.id) == self.old.as_ref() && old.tree != commit.tree)
        } else {
            self.is_plain_commit()
                || (commit.parents == self.old.as_slice() && commit.subject() == self.subject)
        };
        is_new_work.then_some(commit)
    }
}

/// The entries after `cursor` that may be new commits, oldest first.
pub fn candidates<'a>(log: &'a str, cursor: &Cursor, rebasing: bool) -> Vec<ReflogEntry<'a>> {
    let anchored = log.lines().rev().any(|line| cursor.is_at(line));
    let fresh =
        log.lines().rev().take_while(|line| !cursor.is_at(line)).filter_map(ReflogEntry::parse);
    let mut in_rebase = rebasing;
    let mut found = Vec::new();
    for entry in fresh.take_while(|entry| anchored || entry.time >= cursor.time) {
        if entry.action.ends_with("(finish)") || entry.action.ends_with("(abort)") {
            in_rebase = true;
        } else if entry.action.ends_with("(start)") {
            in_rebase = false;
        } else if !in_rebase && entry.may_be_commit() && found.len() < MAX_COMMITS {
            found.push(entry);
        }
    }
    found.reverse();
    found
}

impl Repo {
    fn reflog_end(&self, bytes: u64) -> io::Result<(u64, String)> {
        disk::read_end(&self.git_dir.join("logs/HEAD"), bytes)
    }

    fn stamp(&self) -> String {
        if let Ok((length, end)) = self.reflog_end(256) {
            return format!("{length}:{}", fingerprint(end.as_bytes()));
        }
        let branch = self.head_ref().map(|name| self.common_dir().join(name));
        let files = ["HEAD", "reftable/tables.list"].map(|name| self.git_dir.join(name));
        let contents = files.into_iter().chain(branch).filter_map(|file| fs::read(file).ok());
        fingerprint(&contents.flatten().collect::<Vec<_>>())
    }

    pub fn moved_since(&self, cursor: &Cursor) -> bool {
        self.stamp() != cursor.stamp
    }

    /// The end of the reflog in the format of its file, or `None` if there is no reflog.
    fn reflog(&self, bytes: u64) -> Result<Option<String>> {
        match self.reflog_end(bytes) {
            Ok((_, end)) => return Ok(Some(end)),
            Err(_) if self.is_reftable() => {}
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(Error::io("read", &self.git_dir.join("logs/HEAD"))(error)),
        }
        let log = [
            "log",
            "-g",
            "-n500",
            "--date=unix",
            "--format=%H %gd %gs",
            "--ignore-missing",
            "HEAD",
            "--",
        ];
        let mut old = "0000";
        let mut lines = String::new();
        let text = self.text(&log)?;
        for line in text.lines().rev() {
            let [id, selector, message] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let time = selector.trim_matches(|c: char| !c.is_ascii_digit());
            lines += &format!("{old} {id} {time} +0000\t{message}\n");
            old = id;
        }
        Ok(Some(lines).filter(|lines| !lines.is_empty()))
    }

    /// The commits at which this worktree, or another, last left a branch. Newest first.
    pub fn left_at(&self, branch: &str) -> Result<Vec<ObjectId>> {
        let mut logs = Vec::from_iter(self.reflog(WINDOW_BYTES)?);
        let common = self.common_dir();
        let linked = disk::entries(&common.join("worktrees")).map(|entry| entry.path());
        for git_dir in linked.chain([common.clone()]) {
            if git_dir != self.git_dir {
                logs.extend(
                    disk::read_end(&git_dir.join("logs/HEAD"), WINDOW_BYTES).map(|(_, end)| end),
                );
            }
        }
        let departure = format!("moving from {branch} to ");
        let mut found = Vec::new();
        for entry in logs.iter().flat_map(|log| log.lines()).filter_map(ReflogEntry::parse) {
            if entry.action == "checkout" && entry.subject.starts_with(&departure) {
                found.extend(entry.old.map(|tip| (entry.time, tip)));
            }
        }
        found.sort_by_key(|(time, _)| *time);
        Ok(found.into_iter().rev().map(|(_, tip)| tip).collect())
    }

    pub fn cursor(&self, now: i64) -> Result<Cursor> {
        let stamp = self.stamp();
        self.cursor_after(stamp, self.reflog(16 << 10)?.as_deref(), now)
    }

    fn cursor_after(&self, stamp: String, log: Option<&str>, time: i64) -> Result<Cursor> {
        let last =
            log.and_then(|log| log.lines().next_back()).map(|line| without_message(line).into());
        Ok(Cursor { stamp, last, head: if log.is_none() { self.head()? } else { None }, time })
    }

    /// The commits made in this worktree since `cursor`, oldest first, and a cursor for `now`.
    pub fn commits_since(&self, cursor: &Cursor, now: i64) -> Result<(Vec<Commit>, Cursor)> {
        let stamp = self.stamp();
        if stamp == cursor.stamp {
            return Ok((Vec::new(), cursor.clone()));
        }
        // Nearly always the cursor is within the last few entries.

        let log = match self.reflog_end(8 << 10) {
            Ok((_, end)) if end.lines().any(|line| cursor.is_at(line)) => Some(end),
            _ => self.reflog(WINDOW_BYTES)?,
        };
        let next = self.cursor_after(stamp, log.as_deref(), now)?;
        let Some(log) = log else { return Ok((self.commits_without_reflog(cursor)?, next)) };
        let entries =
            candidates(&log, cursor, self.rebase_folder().is_some() && !self.is_applying_patches());
        if entries.is_empty() {
            return Ok((Vec::new(), next));
        }
        let mut selection = vec!["--no-walk"];
        for entry in &entries {
            selection.push(entry.new.as_str());
            if let Some(amended) = &entry.old
                && entry.action == "commit (amend)"
            {
                selection.push(amended.as_str());
            }
        }
        let known = self.commits(&selection)?;
        Ok((entries.iter().filter_map(|entry| entry.made(&known)).cloned().collect(), next))
    }

    /// With only HEAD to go by, a commit is new if it extends the old HEAD and is recent.
    fn commits_without_reflog(&self, cursor: &Cursor) -> Result<Vec<Commit>> {
        let range = cursor.head.as_ref().map_or("HEAD".into(), |old| format!("{old}..HEAD"));
        let since = format!("--max-age={}", cursor.time);
        let mut commits = self.commits(&["--first-parent", "-n100", &since, &range])?;
        commits.reverse();
        if let (Some(old_head), Some(first)) = (&cursor.head, commits.first())
            && first.parents.first() != Some(old_head)
        {
            return Ok(Vec::new());
        }
        commits.retain(|commit| commit.parents.len() < 2);
        Ok(commits)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(&["commit: a", "checkout: moving", "revert: b"], false, &["a", "b"])]
    #[case(&["commit (merge): a", "commit (cherry-pick): b", "pull -q: Fast-forward"], false, &[])]
    #[case(&["commit: a", "rebase (start): x", "commit: b", "rebase (finish): x"], false, &["a"])]
    #[case(&["commit: in an earlier rebase", "rebase (finish): x", "commit: b"], false, &["b"])]
    #[case(&["commit: while stopped"], true, &[])]
    #[case(&["my-script: a"], false, &["a"])]
    fn only_new_work_is_a_candidate(
        #[case] messages: &[&str],
        #[case] rebasing: bool,
        #[case] expected: &[&str],
    ) {
        let log: String =
            messages.iter().map(|m| format!("aaaa bbbb A <a@b> 9 +0000\t{m}\n")).collect();
        let found = candidates(&log, &Cursor::at(9), rebasing);
        assert_eq!(found.iter().map(|entry| entry.subject).collect::<Vec<_>>(), expected);
    }
}
