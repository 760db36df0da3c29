//! What a note's recorded checks are worth now.

use crate::checks::outdates;
use crate::context::Context;
use crate::history::recent_records;
use crate::model::{Check, Header, Note, words};
use crate::session::{JournalEvent, JournalRecord};

words! {
    /// A check is current while the tree has the content that it ran on.
    pub enum Freshness {
        Current = "current",
        /// The content has changed, or it cannot be shown that it has not.
        Stale = "stale",
    }
}

impl Freshness {
    pub fn of(context: &Context, check: &Check) -> Self {
        match (context.tree(), &check.tree) {
            (Ok(tree), Some(state)) if tree.is_still(state) == Ok(true) => Self::Current,
            _ => Self::Stale,
        }
    }
}

/// The checks that have run on a note's branch since it was saved, oldest first.
pub fn later_checks<'a>(records: &'a [JournalRecord], note: &Header) -> Vec<&'a Check> {
    let later = records.iter().filter(|it| it.at > note.created_at && it.branch == note.branch);
    let checks = later.filter_map(|record| match &record.event {
        JournalEvent::Check(check) => Some(check),
        _ => None,
    });
    checks.collect()
}

/// `check`, or whichever of the `later` ones has taken its place.
pub fn latest_result<'a>(check: &'a Check, later: &[&'a Check]) -> &'a Check {
    later
        .iter()
        .fold(check, |standing, next| if outdates(next, standing) { next } else { standing })
}

/// For each of a note's checks, the result that stands. It is `None` where that is already
/// given for another of them, or is among those `told` beside the note.
pub fn latest_results(context: &Context, note: &Note, told: &[Check]) -> Vec<Option<Check>> {
    if note.checks().is_empty() {
        return Vec::new();
    }
    let records = recent_records(context);
    let later = later_checks(&records, &note.header);
    let mut results = Vec::new();
    for check in note.checks() {
        let latest = latest_result(check, &later);
        let is_given = told.iter().chain(results.iter().flatten()).any(|it| it == latest);
        results.push((!is_given).then(|| latest.clone()));
    }
    results
}
