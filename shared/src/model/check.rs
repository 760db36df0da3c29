use serde::{Deserialize, Serialize};

use super::{ObjectId, Time, words};

words! {
    pub enum Outcome {
        Passed = "passed",
        Failed = "failed",
        /// The exit status was not the check's own, or the host did not report one.
        Unknown = "unknown",
    }
}

/// The content of a work tree: a commit, and a digest of everything that differs from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeState {
    pub head: Option<ObjectId>,
    pub delta: String,
}

/// One run of a test, build, lint or type-check command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The first few tests that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<String>,
    pub ran_at: Time,
    /// What the check ran on, unless that could not be established.
    pub tree: Option<TreeState>,
    /// Whether the outcome was read from the output, as it must be behind a pipe.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_output: bool,
    /// Whether the same command line went on to put other files back, as `git stash pop` does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tree_moved: bool,
    /// Whether it ended well because every test was skipped or filtered out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_no_tests: bool,
}

impl Check {
    pub fn result(&self) -> String {
        let mut result = self.outcome.to_string();
        if let Some(summary) = &self.summary {
            result += &format!(" ({summary})");
        }
        if !self.failing.is_empty() {
            result += &format!(" in {}", self.failing.join(", "));
        }
        if self.from_output {
            result += ", read from its output";
        }
        result
    }

    /// Whether this run of a command says more about the code as it is now than an earlier one.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let adds_nothing =
            self.ran_no_tests || (self.outcome == Outcome::Unknown && self.tree == earlier.tree);
        (!self.tree_moved || earlier.tree_moved) && !adds_nothing
    }
}
