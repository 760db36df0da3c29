use serde::{Deserialize, Serialize};

use super::{ObjectId, Time, words};

words! {
    pub(crate) enum Outcome {
        Passed = "passed",
        Failed = "failed",
        /// The exit status was not the check's own, or the host did not report one.
        Unknown = "unknown",
    }
}

/// The content of a work tree: a commit, and a digest of everything that differs from it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TreeState {
    pub head: Option<ObjectId>,
    pub delta: String,
}

/// One run of a test, build, lint or type-check command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Check {
    pub command: String,
    pub outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    pub ran_at: Time,
    /// What the check ran on, unless that could not be established.
    pub tree: Option<TreeState>,
}

impl Check {
    pub fn result(&self) -> String {
        match &self.summary {
            Some(summary) => format!("{} ({summary})", self.outcome),
            None => self.outcome.to_string(),
        }
    }
}
