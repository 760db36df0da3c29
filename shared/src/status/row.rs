//! One row, and the rules that give it its state.

use std::path::PathBuf;

use super::pull_requests::PullRequest;
use crate::history::{Session, Task};
use crate::lost_work::losses::LostWork;
use crate::model::{ObjectId, Status, Time, words};
use crate::notes::tracks::OpenTrack;

words! {
    /// In the order in which they are shown.
    pub enum RowState {
        Waiting = "waiting",
        CutOff = "cut-off",
        Running = "running",
        Open = "open",
        Landed = "landed",
    }
}

#[derive(Default)]
pub struct Row {
    /// What `go` and `close` take.
    pub name: String,
    /// The folder of the repository's main checkout.
    pub project: PathBuf,
    /// Its worktree, which may have gone.
    pub path: PathBuf,
    pub branch: Option<String>,
    /// The branch's tip, if the row stands for the branch's commits and the branch is still there.
    pub tip: Option<ObjectId>,
    /// Whether its branch is the one that is checked out at `path`.
    pub is_checked_out: bool,
    /// The latest first. There are several for a series of unattended runs, and none for a note alone.
    pub tasks: Vec<Task>,
    pub note: Option<OpenTrack>,
    pub last_active: Time,
    pub request: Option<String>,
    pub reply: Option<String>,
    /// What its last turn says, if that alone gives it a row.
    pub by_its_turn: Option<RowState>,
    /// How it was cut off, in words.
    pub cut_off: Option<&'static str>,
    pub is_a_recent_series: bool,
    pub uncommitted: usize,
    pub unpushed: usize,
    /// How many commits its sessions made.
    pub commits: usize,
    pub is_unmerged: bool,
    pub is_merged: bool,
    pub failing: Vec<String>,
    pub lost: Vec<LostWork>,
    /// `None` if there is none, or its branch is not on GitHub.
    pub pull_request: Option<Result<PullRequest, String>>,
}

impl Row {
    pub fn session(&self) -> Option<&Session> {
        self.tasks.first().map(Task::latest)
    }

    /// Its branch has been merged, with no work since.
    pub fn has_landed(&self) -> bool {
        let by_its_request = matches!(&self.pull_request, Some(Ok(it)) if it.state == "merged" && Some(&it.head) == self.tip.as_ref());
        let by_its_note = self.note.as_ref().is_some_and(|note| note.landed) && !self.is_unmerged;
        (self.is_merged || by_its_request || by_its_note)
            && self.uncommitted == 0
            && self.lost.is_empty()
    }

    /// `None` if nothing about it needs the user.
    pub fn state(&self) -> Option<RowState> {
        let is_blocked =
            self.note.as_ref().is_some_and(|note| note.header.status == Status::Blocked);
        let is_open = self.uncommitted + self.unpushed + self.lost.len() > 0
            || self.is_unmerged
            || self.note.is_some()
            || self.is_a_recent_series;
        match self.by_its_turn {
            Some(state) => Some(state),
            None if self.has_landed() => {
                (self.is_checked_out || self.note.is_some()).then_some(RowState::Landed)
            }
            None if is_blocked => Some(RowState::Waiting),
            None => is_open.then_some(RowState::Open),
        }
    }
}

/// Whether a reply ends by asking something. The choices that it offers may follow the question.
pub(super) fn ends_in_a_question(reply: &str) -> bool {
    let is_a_choice = |line: &&str| {
        let mark = line.split_whitespace().next().unwrap_or("-");
        matches!(mark, "-" | "*" | "•") || (mark.len() <= 3 && mark.ends_with(['.', ')']))
    };
    let asks = |line: &str| {
        let mut prose = line.split('`').step_by(2).flat_map(str::split_whitespace);
        prose.any(|word| {
            word.contains('？') || word.trim_end_matches(['*', '_', ')', '"']).ends_with('?')
        })
    };
    let mut lines = reply.trim_end().lines().rev();
    lines.clone().next().is_some_and(asks)
        || lines.find(|line| !is_a_choice(line)).is_some_and(asks)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("It lexes. Shall I go on?", true)]
    #[case("**Which one?** Either works.\n\n1. nom\n2. By hand\n", true)]
    #[case("Two things:\n- Is the name right?", true)]
    #[case("继续吗？好", true)]
    #[case("Why was it slow?\n\nThe linker.", false)]
    #[case("It now uses `read()?` and https://a.example/?q=1", false)]
    fn a_question(#[case] reply: &str, #[case] asks: bool) {
        assert_eq!(super::ends_in_a_question(reply), asks);
    }
}
