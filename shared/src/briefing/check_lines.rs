//! How the results of checks are told.

use crate::context::Context;
use crate::model::text::{clip, count};
use crate::model::{Check, Outcome};
use crate::notes::results::Freshness;

fn check_line(context: &Context, check: &Check) -> String {
    format!(
        "`{}`: {}; {}",
        clip(&check.command, 100),
        check.result(),
        Freshness::of(context, check)
    )
}

/// Failures come first, as they are what the next session most needs. A result that is neither a
/// failure nor a current pass only needs running again, so it is just counted.
pub(super) fn check_lines(mut checks: Vec<&Check>, context: &Context) -> Vec<String> {
    let all = checks.len();
    checks.retain(|check| is_worth_telling(check, context));
    checks.sort_by_key(|check| check.outcome != Outcome::Failed);
    let mut lines: Vec<_> =
        checks.iter().take(12).map(|check| check_line(context, check)).collect();
    if let others @ 1.. = all - checks.len() {
        lines.push(format!("{} stale or with no known outcome", count(others, "check")));
    }
    lines
}

fn is_worth_telling(check: &Check, context: &Context) -> bool {
    match check.outcome {
        Outcome::Failed => true,
        Outcome::Passed => Freshness::of(context, check) == Freshness::Current,
        Outcome::Unknown => false,
    }
}

/// Those of `checks` that get a line of their own.
pub(super) fn told(checks: &[Check], context: &Context) -> Vec<Check> {
    checks.iter().filter(|check| is_worth_telling(check, context)).cloned().collect()
}
