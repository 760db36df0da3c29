use serde::Serialize;

use super::words;

words! {
    /// How the repository compares with a note's snapshot, from best to worst.
    pub enum Classification {
        Exact = "exact",
        Advanced = "advanced",
        Unverifiable = "unverifiable",
        Drifted = "drifted",
    }
}

words! {
    /// What became of the handed-off work, from best to worst.
    pub enum Work {
        Landed = "landed",
        Intact = "intact",
        Unknown = "unknown",
        Stashed = "stashed",
        Changed = "changed",
        Missing = "missing",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    pub classification: Classification,
    pub work: Work,
    pub reasons: Vec<String>,
}

impl Verdict {
    pub(crate) fn exact() -> Self {
        Self { classification: Classification::Exact, work: Work::Intact, reasons: Vec::new() }
    }

    pub(crate) fn unknown(classification: Classification, reason: impl Into<String>) -> Self {
        Self { classification, work: Work::Unknown, reasons: vec![reason.into()] }
    }

    /// Adds a finding. The worst one decides the classification.
    pub(crate) fn find(&mut self, classification: Classification, reason: impl Into<String>) {
        self.classification = self.classification.max(classification);
        self.reasons.push(reason.into());
    }

    /// Both answers in one line, such as "drifted; the work is intact".
    pub fn headline(&self) -> String {
        let work = match self.work {
            Work::Landed => "the work has landed",
            Work::Intact => "the work is intact",
            Work::Unknown => "what became of the work is unknown",
            Work::Stashed => "work is stashed",
            Work::Changed => "the work has changed",
            Work::Missing => "work is missing",
        };
        format!("{}; {work}", self.classification)
    }
}
