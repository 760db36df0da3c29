//! Reads a check's outcome from its runner's own lines. There is no guessing at other text.

use super::invocation::{Checker, program};
use super::pattern::matches;
use super::runners::{RUNNERS, Runner, TASK_RUNNER};
use crate::shell::split;

/// Each line is tried against some hundreds of patterns, so only the end of a long run is read.
pub(super) const SEARCHED_LINES: usize = 1500;
const MAX_LINE_BYTES: usize = 400;
const CARGO_RESULT: &str = "test result: ";

/// The lines of some output that say anything, without colours or the rules drawn around them.
pub(super) fn plain_lines(output: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for line in output.lines().rev().take(SEARCHED_LINES) {
        // A progress bar overwrites its line, and only what was written last is seen.
        let line = without_colours(line.trim_end().rsplit('\r').next().unwrap_or(line));
        let mut line = line.trim_matches(|c: char| c.is_whitespace() || c == '=').to_owned();
        while line.len() > MAX_LINE_BYTES {
            line.pop();
        }
        if !line.is_empty() {
            lines.push(line);
        }
    }
    lines.reverse();
    lines
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split('\u{1b}');
    let mut plain = parts.next().unwrap_or(line).to_owned();
    for part in parts {
        if let Some((_, text)) = part.split_once(|c: char| c.is_ascii_alphabetic()) {
            plain.push_str(text);
        }
    }
    plain
}

/// A line without the `[test] ` or `web:test: ` by which a task runner says whose it is.
pub(super) fn without_task_name(line: &str) -> &str {
    match line.split_once(' ') {
        Some((name, rest)) if name.starts_with('[') && name.ends_with(']') => rest.trim_start(),
        Some((name, rest)) if name.ends_with(':') && name.matches(':').count() > 1 => {
            rest.trim_start()
        }
        _ => line,
    }
}

/// One of a runner's lists of patterns.
pub(super) type Patterns = fn(&Runner) -> &'static [&'static str];

pub(super) const FAILED: Patterns = |runner| runner.failed;
pub(super) const CLOSING_FAILURE: Patterns = |runner| &runner.failed[..runner.closing];
pub(super) const PASSED: Patterns = |runner| runner.passed;
const COUNTS: Patterns = |runner| runner.counts;
const NO_TESTS: Patterns = |runner| runner.no_tests;
/// The lines that sum up a run of tests.
const SOME_TESTS: Patterns = |runner| match runner {
    Runner { no_tests: [], .. } => &[],
    Runner { counts: [], .. } => runner.passed,
    _ => runner.counts,
};
pub(super) const TRAILING: Patterns = |runner| runner.trailing;
pub(super) const BEGINS: Patterns = |runner| runner.begins;

/// A task that passes may log a file's name, warn with `file:line: message`, or forgive an inner make.
fn may_fit_a_passing_task(pattern: &str) -> bool {
    let starts = ["*", "^.", r"make[#]: \*", r"gmake[#]: \*"];
    starts.iter().any(|start| pattern.starts_with(start)) && !pattern.contains("error")
}

impl Checker {
    fn patterns(self, kind: Patterns) -> impl Iterator<Item = &'static str> {
        let (own, task_runner) = match self {
            Self::Runner(runner) => (std::slice::from_ref(runner), None),
            Self::Task => (RUNNERS, Some(&TASK_RUNNER)),
        };
        let is_task = matches!(self, Self::Task);
        let patterns = own.iter().chain(task_runner).flat_map(kind).copied();
        patterns.filter(move |pattern| !is_task || !may_fit_a_passing_task(pattern))
    }

    fn fits(self, pattern: &str, line: &str) -> bool {
        match self {
            Self::Runner(runner) => {
                matches(pattern, line) && !runner.foreign.iter().any(|it| matches(it, line))
            }
            Self::Task => matches(pattern, line) || matches(pattern, without_task_name(line)),
        }
    }

    pub(super) fn is(self, kind: Patterns, line: &str) -> bool {
        self.patterns(kind).any(|pattern| self.fits(pattern, line))
    }

    pub(super) fn could_print(self, line: &str) -> bool {
        [FAILED, PASSED, COUNTS, TRAILING].into_iter().any(|kind| self.is(kind, line))
    }
}

/// Some output, as it bears on one of the checks that wrote it.
pub(super) struct Reading<'a> {
    pub program: Checker,
    /// The other checks whose output is among the lines. A line belongs to one check or to none.
    pub others: Vec<Checker>,
    pub lines: &'a [String],
    /// Whether every line that sums up a part of the run is among them.
    pub is_uncut: bool,
}

impl Reading<'_> {
    fn is_own(&self, line: &str) -> bool {
        !self.others.iter().any(|other| other.could_print(line))
    }

    /// The check's own lines that fit the first pattern which any of them fits.
    fn best(&self, kind: Patterns) -> Vec<&str> {
        for pattern in self.program.patterns(kind) {
            let lines = self.lines.iter().map(String::as_str);
            let own: Vec<_> = lines
                .filter(|line| self.program.fits(pattern, line) && self.is_own(line))
                .collect();
            if !own.is_empty() {
                return own;
            }
        }
        Vec::new()
    }

    /// The line that shows a failure, if one does.
    pub fn failure(&self) -> Option<String> {
        let line = *self.best(FAILED).last()?;
        Some(self.cargo_total(line).unwrap_or_else(|| line.into()))
    }

    /// The line that sums up a run which is known to have passed.
    pub fn success(&self) -> Option<String> {
        let mut lines = self.best(COUNTS);
        if lines.is_empty() {
            // A task that builds and then tests is summed up by its tests.
            let last = self
                .lines
                .iter()
                .rfind(|line| self.program.is(PASSED, line) && self.is_own(line))?;
            let pattern = self.program.patterns(PASSED).find(|it| self.program.fits(it, last))?;
            lines = vec![last];
            if pattern.starts_with("ok *") {
                let packages =
                    self.lines.iter().filter(|line| matches("ok ", without_task_name(line)));
                if let count @ 2.. = packages.count() {
                    return Some(format!("ok in {count} packages"));
                }
            }
        }
        let line = *lines.last()?;
        let may_sum_up_a_part = line.starts_with(CARGO_RESULT) && !self.is_uncut;
        (!may_sum_up_a_part).then(|| self.cargo_total(line).unwrap_or_else(|| line.into()))
    }

    /// Whether the run ended in its line of success. With `is_alone`, no other command's output
    /// follows, so anything after that line is the check's own.
    pub fn ends_in_success(&self, is_alone: bool) -> bool {
        let program = self.program;
        let Some(last) = self.lines.iter().rposition(|line| program.is(PASSED, line)) else {
            return false;
        };
        let mut after = self.lines[last + 1..].iter();
        let is_the_end = match program {
            Checker::Runner(_) if !is_alone => !after.any(|line| program.is(BEGINS, line)),
            _ => after.all(|line| {
                program.is(TRAILING, without_task_name(line))
                    || program.is(TRAILING, line)
                    || program.is(COUNTS, line)
            }),
        };
        is_the_end
            && self.is_own(&self.lines[last])
            && !self.lines.iter().any(|line| program.is(FAILED, line))
    }

    /// Whether any test that the lines name is this check's.
    pub fn has_the_only_tests(&self) -> bool {
        let may_run_tests = |checker: Checker| checker.patterns(NO_TESTS).next().is_some();
        may_run_tests(self.program) && !self.others.iter().copied().any(may_run_tests)
    }

    /// Whether a line says that no test ran, and none says that some did.
    pub fn ran_no_tests(&self) -> bool {
        // Cargo ends with the doc tests, of which most crates have none.
        let may_follow_tests =
            |line: &str| !self.is_uncut && line.contains("0 ignored; 0 measured; 0 filtered out");
        let (none, others): (Vec<&String>, Vec<&String>) =
            self.lines.iter().partition(|line| self.program.is(NO_TESTS, line));
        !none.iter().all(|line| may_follow_tests(line))
            && !others.iter().any(|line| self.program.is(SOME_TESTS, line))
    }

    /// Whether a runner that says nothing when it passes has said nothing.
    pub fn is_silent_success(&self) -> bool {
        match self.program {
            Checker::Runner(runner) => {
                runner.is_silent && self.lines.iter().all(|line| self.program.is(TRAILING, line))
            }
            // A package manager prints the script that it is about to run.
            Checker::Task => {
                let script = self.lines.last().and_then(|line| line.strip_prefix(['$', '>']));
                let commands = script.map(split).unwrap_or_default();
                let is_silent = commands.iter().all(|command| {
                    matches!(program(&command.words, &[]), Some(Checker::Runner(it)) if it.is_silent)
                });
                is_silent && !commands.is_empty() && self.others.is_empty()
            }
        }
    }

    /// Cargo sums up each test program apart, and the last is often the doc tests.
    fn cargo_total(&self, line: &str) -> Option<String> {
        let results: Vec<_> =
            self.lines.iter().filter(|line| line.starts_with(CARGO_RESULT)).collect();
        if !line.starts_with(CARGO_RESULT) || results.len() < 2 || !self.is_uncut {
            return None;
        }
        let [passed, failed, ignored] = ["passed", "failed", "ignored"]
            .map(|noun| results.iter().filter_map(|line| number_before(noun, line)).sum::<u64>());
        let result = if failed > 0 { "FAILED" } else { "ok" };
        Some(format!("{CARGO_RESULT}{result}. {passed} passed; {failed} failed; {ignored} ignored"))
    }
}

fn number_before(noun: &str, line: &str) -> Option<u64> {
    let (before, _) = line.split_once(noun)?;
    before.split_whitespace().next_back()?.parse::<u32>().ok().map(u64::from)
}
