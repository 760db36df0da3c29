//! Tells apart the output of checks that ran one after another, with no `echo` between them.

use super::closing::{BEGINS, CLOSING_FAILURE, FAILED, PASSED, TRAILING};
use super::invocation::Checker;

/// How many of `lines` are the output of `first`, if that is certain. `later` all ran after it,
/// and the end of each one's output is among the lines.
pub(super) fn length_of(first: Checker, later: &[Checker], lines: &[String]) -> Option<usize> {
    let Checker::Runner(runner) = first else { return None };
    let (twins, others): (Vec<Checker>, Vec<Checker>) = later
        .iter()
        .partition(|it| matches!(it, Checker::Runner(other) if std::ptr::eq(*other, runner)));
    let is_a_later_ones = |line: &String| {
        others.iter().any(|other| match other {
            Checker::Runner(_) if other.is(BEGINS, line) => !first.is(BEGINS, line),
            _ => other.could_print(line) && !first.could_print(line) && !first.is(BEGINS, line),
        })
    };
    let next_begins = lines.iter().position(is_a_later_ones);
    if runner.is_silent && (lines.is_empty() || next_begins == Some(0)) {
        return Some(0);
    }
    let closes = |line: &String| {
        runner.closing > 0 && (first.is(PASSED, line) || first.is(CLOSING_FAILURE, line))
    };
    let before_the_next = &lines[..next_begins.unwrap_or(lines.len())];
    let mut last = before_the_next.iter().position(closes)?;
    // Any of several runs of one runner may have died without a word.
    if !twins.is_empty()
        && before_the_next.iter().filter(|line| closes(line)).count() != twins.len() + 1
    {
        return None;
    }
    if others.iter().any(|other| other.could_print(&lines[last])) {
        // A failure that either could have printed is the first's only if the other begins after it.
        if !twins.is_empty() || next_begins.is_none() || first.is(PASSED, &lines[last]) {
            return None;
        }
        last = before_the_next.iter().rposition(|line| first.is(FAILED, line))?;
    }
    let trailing = before_the_next[last + 1..].iter().take_while(|line| first.is(TRAILING, line));
    Some(last + 1 + trailing.count())
}
