use serde::Serialize;

use super::{RepoPath, words};

words! {
    /// How the repository compares with a note's snapshot, from best to worst.
    pub enum Classification {
        /// Nothing has moved.
        Exact = "exact",
        /// There are new commits, and nothing that the note relies on has changed.
        Advanced = "advanced",
        /// There is too little to compare.
        Unverifiable = "unverifiable",
        /// Something that the note relies on has changed.
        Drifted = "drifted",
    }
}

words! {
    /// What became of the handed-off work, from best to worst.
    pub enum Work {
        /// It has reached the default branch.
        Landed = "landed",
        /// It is here as it was, or has been built upon.
        Intact = "intact",
        /// That cannot be told.
        Unknown = "unknown",
        /// It is in a stash.
        Stashed = "stashed",
        /// Its files hold something else now.
        Changed = "changed",
        /// It has been undone or deleted.
        Missing = "missing",
    }
}

words! {
    /// What an agent should do with a note, given how it compares.
    #[non_exhaustive]
    pub enum Advice {
        /// Go on with the work.
        Continue = "continue",
        /// Say what has moved, re-read the files, and go on.
        Review = "review",
        /// Stop and ask the user.
        Ask = "ask",
        /// Offer to close the note.
        Close = "close",
    }
}

/// What comparing a note's snapshot with the repository has shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// How the repository has moved.
    pub classification: Classification,
    /// What has become of the note's work.
    pub work: Work,
    /// What an agent should do about it.
    pub advice: Advice,
    /// Whether `handoff restore` can bring back uncommitted work that is missing or changed.
    pub restorable: bool,
    /// What was found, each as a clause for a person to read.
    pub reasons: Vec<String>,
    /// The uncommitted paths that were kept and are lost, which are what `restore` takes for the note.
    #[serde(skip)]
    pub(crate) lost: Vec<RepoPath>,
}

impl Verdict {
    pub(crate) fn exact() -> Self {
        Self {
            classification: Classification::Exact,
            work: Work::Intact,
            advice: Advice::Continue,
            restorable: false,
            reasons: Vec::new(),
            lost: Vec::new(),
        }
    }

    pub(crate) fn unknown(classification: Classification, reason: impl Into<String>) -> Self {
        Self { classification, work: Work::Unknown, reasons: vec![reason.into()], ..Self::exact() }
    }

    /// Adds a finding. The worst one decides the classification.
    pub(crate) fn add(&mut self, classification: Classification, reason: impl Into<String>) {
        self.classification = self.classification.max(classification);
        self.reasons.push(reason.into());
    }

    /// Adds drift that only the user can settle, whatever became of the work.
    pub(crate) fn add_obstacle(&mut self, reason: impl Into<String>) {
        self.add(Classification::Drifted, reason);
        self.advice = Advice::Ask;
    }

    /// Works out the advice, once every finding is in.
    pub(crate) fn advised(self) -> Self {
        let least = match (self.work, self.classification) {
            (Work::Landed, _) => Advice::Close,
            (Work::Intact, Classification::Exact | Classification::Advanced) => Advice::Continue,
            (Work::Intact, _) | (Work::Unknown, Classification::Unverifiable) => Advice::Review,
            (Work::Unknown | Work::Stashed | Work::Changed | Work::Missing, _) => Advice::Ask,
        };
        Self { advice: self.advice.max(least), ..self }
    }

    /// Both answers in one line, such as "the work is intact (advanced)".
    pub fn headline(&self) -> String {
        let work = match self.work {
            Work::Landed => "the work has landed",
            Work::Intact => "the work is intact",
            Work::Unknown => "what became of the work is unknown",
            Work::Stashed => "work is stashed",
            Work::Changed => "the work has changed",
            Work::Missing => "work is missing",
        };
        format!("{work} ({})", self.classification)
    }
}
