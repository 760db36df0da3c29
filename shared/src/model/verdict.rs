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
    pub lost: Vec<RepoPath>,
    /// Whether files that are not the note's have changed, which is drift and needs nothing done.
    #[serde(skip)]
    pub have_others_files_moved: bool,
    #[serde(skip)]
    pub never_here: Option<NeverHere>,
}

/// Why a note's work has never been in this work tree, and so has not been lost from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeverHere {
    WithItsAuthor,
    /// The note was imported, and the commands that reach its work have not been run.
    Imported,
}

impl Verdict {
    pub fn exact() -> Self {
        Self {
            classification: Classification::Exact,
            work: Work::Intact,
            advice: Advice::Continue,
            restorable: false,
            reasons: Vec::new(),
            lost: Vec::new(),
            have_others_files_moved: false,
            never_here: None,
        }
    }

    pub fn unknown(classification: Classification, reason: impl Into<String>) -> Self {
        Self { classification, work: Work::Unknown, reasons: vec![reason.into()], ..Self::exact() }
    }

    pub fn is_with_its_author(&self) -> bool {
        self.never_here == Some(NeverHere::WithItsAuthor)
    }

    /// Whether there is work that was here, has gone, and can be restored.
    pub fn has_restorable_loss(&self) -> bool {
        self.restorable && self.never_here.is_none()
    }

    /// Adds a finding. The worst one decides the classification.
    pub fn add(&mut self, classification: Classification, reason: impl Into<String>) {
        self.classification = self.classification.max(classification);
        self.reasons.push(reason.into());
    }

    /// Adds drift that only the user can settle, whatever became of the work.
    pub fn add_obstacle(&mut self, reason: impl Into<String>) {
        self.add(Classification::Drifted, reason);
        self.advice = Advice::Ask;
    }

    /// Works out the advice, once every finding is in.
    pub fn advised(self) -> Self {
        let least = match (self.work, self.classification) {
            (Work::Landed, _) => Advice::Close,
            (Work::Intact, Classification::Exact | Classification::Advanced) => Advice::Continue,
            (Work::Intact, _) | (Work::Unknown, Classification::Unverifiable) => Advice::Review,
            (Work::Unknown, _) if self.is_with_its_author() => Advice::Review,
            (Work::Unknown | Work::Stashed | Work::Changed | Work::Missing, _) => Advice::Ask,
        };
        let classification = match self.have_others_files_moved {
            true => Classification::Drifted,
            false => self.classification,
        };
        Self { advice: self.advice.max(least), classification, ..self }
    }

    /// What became of the work, such as "the work is intact".
    pub fn headline(&self) -> String {
        let work = match self.work {
            _ if self.never_here == Some(NeverHere::Imported) => "its work is not here yet",
            Work::Landed => "the work has landed",
            Work::Intact => "the work is intact",
            Work::Unknown if self.is_with_its_author() => "its work is still with its author",
            Work::Unknown => "what became of the work is unknown",
            Work::Stashed => "work is stashed",
            Work::Changed => "the work has changed",
            Work::Missing => "work is missing",
        };
        match self.classification {
            Classification::Unverifiable => format!("{work} (unverifiable)"),
            _ => work.into(),
        }
    }
}
