//! Settles each check of a line: by the exit status where that is its own, else by its output.

use std::ops::Range;

use super::closing::{Reading, SEARCHED_LINES, plain_lines};
use super::cutting;
use super::failing::failing_tests;
use super::invocation::Checker;
use super::status::{
    by_exit_status, is_in_a_loop, is_needed_for, is_set_up, is_sure_to_run, may_be_skipped,
    pipeline_end,
};
use super::view::{OutputSections, Visibility, echoed, shown};
use crate::host::Ending;
use crate::model::Outcome;
use crate::shell::{Join, SimpleCommand, plain_words, program_name};

#[derive(Debug, PartialEq, Eq)]
pub struct Settled {
    pub outcome: Outcome,
    pub summary: Option<String>,
    /// Whether the outcome was read from the output, and not from an exit status.
    pub from_output: bool,
    pub ran_no_tests: bool,
    pub failing: Vec<String>,
}

pub(super) struct Run<'a> {
    commands: &'a [SimpleCommand<'a>],
    checks: &'a [(usize, Checker)],
    ending: &'a Ending,
    lines: Vec<String>,
    sections: OutputSections,
}

impl<'a> Run<'a> {
    /// `checks` has the index of each command that is one.
    pub fn new(
        commands: &'a [SimpleCommand<'a>],
        checks: &'a [(usize, Checker)],
        ending: &'a Ending,
    ) -> Self {
        let lines = plain_lines(&ending.output);
        let sections = if ending.is_out_of_order {
            OutputSections::whole(commands, &lines)
        } else {
            OutputSections::split(commands, &lines)
        };
        Self { commands, checks, ending, lines, sections }
    }

    pub fn settle(&self, index: usize, program: Checker) -> Settled {
        let (shown, shown_at) = shown(self.commands, index);
        let reading = if shown == Visibility::Nothing {
            None
        } else {
            self.reading(index, program, shown_at)
        };
        let has_a_telling_status = !matches!(program, Checker::Runner(it) if it.always_succeeds);
        let succeeded = self
            .ending
            .succeeded
            .filter(|_| has_a_telling_status && self.has_its_own_status(index));
        let by_status = by_exit_status(self.commands, index, succeeded);
        let mut outcome = by_status;
        if outcome == Outcome::Unknown && has_a_telling_status {
            outcome = self.by_what_followed(index);
        }
        if outcome == Outcome::Unknown
            && let Some(reading) = &reading
        {
            outcome = self.by_output(index, reading, shown, shown_at);
        }
        let ran_no_tests =
            outcome != Outcome::Failed && reading.as_ref().is_some_and(Reading::ran_no_tests);
        if outcome == Outcome::Passed && (ran_no_tests || is_in_a_loop(self.commands, index)) {
            outcome = Outcome::Unknown;
        }
        let summary = match (outcome, &reading) {
            (Outcome::Failed, Some(reading)) => reading.failure(),
            (Outcome::Passed, Some(reading)) if !self.ending.lacks_its_end => reading.success(),
            _ => ran_no_tests.then(|| "no test ran".into()),
        };
        let from_output = outcome != by_status && outcome != Outcome::Unknown;
        let failing = match &reading {
            Some(reading) if outcome == Outcome::Failed && reading.has_the_only_tests() => {
                failing_tests(reading.lines)
            }
            _ => Vec::new(),
        };
        Settled { outcome, summary, from_output, ran_no_tests, failing }
    }

    /// Why a check was settled as it was, for the log.
    pub fn explain(&self, index: usize, program: Checker, settled: &Settled) -> String {
        let (shown, shown_at) = shown(self.commands, index);
        if settled.outcome != Outcome::Unknown {
            return format!(
                "{}, by its {}",
                settled.outcome,
                if settled.from_output { "output" } else { "exit status" }
            );
        }
        if settled.ran_no_tests {
            return "unknown: no test ran".into();
        }
        let status = match self.ending.succeeded {
            None => "the host gave no exit status",
            Some(_) => "the line's exit status may be another command's",
        };
        let output = match (shown, self.reading(index, program, shown_at)) {
            _ if is_in_a_loop(self.commands, index) => "it is in a loop or a block",
            _ if self.ending.lacks_its_end => "its output was cut, or it had not ended",
            (Visibility::Nothing, _) => "its output is not shown",
            (Visibility::Part | Visibility::Start, _) => {
                "only a part of its output is shown, as through `grep`, `head` or `2>/dev/null`, with no line of failure"
            }
            (_, None) => "another command's output is mixed with its own",
            (_, Some(reading)) if !reading.others.is_empty() => {
                "its output cannot be told from another check's"
            }
            _ => "its output does not end in a line that is known to mean success",
        };
        format!("unknown: {status}, and {output}")
    }

    fn has_its_own_status(&self, index: usize) -> bool {
        let runs_no_program =
            |command: &SimpleCommand| is_set_up(command) || echoed(command).is_some();
        !self.ending.may_be_an_earlier_programs
            || self.commands[..index].iter().all(runs_no_program)
    }

    /// `None` if the lines may be any run's, as a file's text or a condition's output may be.
    fn reading(&self, index: usize, program: Checker, shown_at: usize) -> Option<Reading<'_>> {
        let (neighbours, lines) = self.sections.around(shown_at);
        let mut sharing = Vec::new();
        for &(check, program) in self.checks {
            let (shown, shown_at) = shown(self.commands, check);
            if shown != Visibility::Nothing && neighbours.contains(&shown_at) {
                sharing.push((check, program));
            }
        }
        for at in neighbours.clone() {
            let starts_a_pipeline = at == 0 || self.commands[at - 1].join != Join::Pipe;
            let is_ours = pipeline_end(self.commands, at) == shown_at;
            // Any command may print a file's name, which is all that such a runner says.
            let may_seem_its_own = matches!(program, Checker::Runner(it) if it.always_succeeds)
                && !is_set_up(&self.commands[at])
                && echoed(&self.commands[at]).is_none()
                && self.checks.iter().all(|(check, _)| *check != at);
            if starts_a_pipeline
                && !is_ours
                && (may_seem_its_own
                    || prints_a_file(&self.commands[at])
                    || is_a_condition_with_output(&self.commands[at]))
            {
                return None;
            }
        }
        let (sharing, lines) = self.narrowed(index, &sharing, lines);
        let others = sharing.iter().filter(|(other, _)| *other != index).map(|(_, it)| *it);
        let is_uncut =
            matches!(shown(self.commands, index).0, Visibility::Whole | Visibility::Results)
                && !self.ending.lacks_its_end
                && self.ending.output.lines().nth(SEARCHED_LINES).is_none();
        Some(Reading { program, others: others.collect(), lines: &self.lines[lines], is_uncut })
    }

    /// Leaves out as many of the other checks, with their lines, as can be told apart from this one.
    fn narrowed<'c>(
        &self,
        index: usize,
        mut checks: &'c [(usize, Checker)],
        mut lines: Range<usize>,
    ) -> (&'c [(usize, Checker)], Range<usize>) {
        let is_in_order = !self.ending.is_out_of_order
            && !self.ending.lacks_its_end
            && checks.iter().all(|(at, _)| {
                self.must_have_run(*at) && shown(self.commands, *at).0 >= Visibility::Start
            });
        while is_in_order
            && let [(at, first), later @ ..] = checks
            && !later.is_empty()
        {
            let later_programs: Vec<_> = later.iter().map(|(_, program)| *program).collect();
            match cutting::length_of(*first, &later_programs, &self.lines[lines.clone()]) {
                Some(length) if *at == index => {
                    return (&checks[..1], lines.start..lines.start + length);
                }
                Some(length) => (checks, lines.start) = (later, lines.start + length),
                None => break,
            }
        }
        (checks, lines)
    }

    fn must_have_run(&self, index: usize) -> bool {
        is_sure_to_run(self.commands, index)
            || (self.ending.succeeded == Some(true) && self.leads_to_the_end(index))
    }

    /// What later commands show: `test && echo ok`, `test; echo "exit $?"`, `build && test`.
    fn by_what_followed(&self, index: usize) -> Outcome {
        if let Some(code) = self.echoed_status(index) {
            return match code {
                0 => Outcome::Passed,
                1..124 => Outcome::Failed,
                _ => Outcome::Unknown,
            };
        }
        let mut later = index + 1..self.commands.len();
        let is_proven = later.any(|at| is_needed_for(self.commands, index, at) && self.has_run(at));
        if is_proven { Outcome::Passed } else { Outcome::Unknown }
    }

    fn has_run(&self, index: usize) -> bool {
        let check = self.checks.iter().find(|(at, _)| *at == index);
        let reading = check
            .and_then(|(_, program)| self.reading(index, *program, shown(self.commands, index).1));
        self.sections.line_of(index).is_some()
            || reading.is_some_and(|reading| reading.failure().or(reading.success()).is_some())
    }

    fn echoed_status(&self, index: usize) -> Option<u8> {
        let end = pipeline_end(self.commands, index);
        let echo = self.commands.get(end + 1)?;
        let variable = if end == index { "$?" } else { "${PIPESTATUS[0]}" };
        let typed = echo.words.join(" ");
        let is_its_own = typed.find('$') == typed.find(variable)
            && self.commands[end].join == Join::Then
            && self.has_its_own_status(index)
            && is_sure_to_run(self.commands, index);
        if !is_its_own {
            return None;
        }
        let line = &self.lines[self.sections.line_of(end + 1)?];
        let rest = line.strip_prefix(echoed(echo)?.as_str())?.trim_start();
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }

    fn by_output(
        &self,
        index: usize,
        reading: &Reading,
        shown: Visibility,
        shown_at: usize,
    ) -> Outcome {
        if reading.failure().is_some() {
            return Outcome::Failed;
        }
        if self.ending.lacks_its_end {
            return Outcome::Unknown;
        }
        let (neighbours, _) = self.sections.around(shown_at);
        let is_alone = neighbours.end == shown_at + 1;
        // A run that `timeout` stops prints nothing to say so.
        let words = &self.commands[index].words;
        let may_be_stopped = words.iter().any(|word| program_name(word) == "timeout");
        // `head` hides nothing of no output, but may hide what follows a task's own first lines.
        let has_all_of_a_silence = match reading.program {
            Checker::Runner(_) => shown >= Visibility::Start,
            Checker::Task => shown >= Visibility::End,
        };
        let is_silent =
            has_all_of_a_silence && self.must_have_run(index) && reading.is_silent_success();
        let shows_the_end = shown >= Visibility::End || shown == Visibility::Results;
        let has_ended_well = shows_the_end && reading.ends_in_success(is_alone);
        let has_many_ends = matches!(reading.program, Checker::Task)
            || words.iter().any(|word| matches!(*word, "go" | "cargo"));
        if (is_silent && !may_be_stopped) || (has_ended_well && !(may_be_stopped && has_many_ends))
        {
            Outcome::Passed
        } else {
            Outcome::Unknown
        }
    }

    /// Whether the line could not have succeeded without running the command at `index`.
    fn leads_to_the_end(&self, index: usize) -> bool {
        let between = &self.commands[index..self.commands.len() - 1];
        !may_be_skipped(self.commands, index)
            && self.has_its_own_status(index)
            && between.iter().all(|command| matches!(command.join, Join::And | Join::Pipe))
    }
}

fn prints_a_file(command: &SimpleCommand) -> bool {
    let words = plain_words(&command.words);
    let name = words.first().map(|word| program_name(word));
    command.output_file.is_none()
        && matches!(name, Some("cat" | "tail" | "head" | "grep" | "rg" | "less"))
}

/// As in `if ! pytest a; then pytest b; fi`, where what seems to be the check's may be all the condition's.
fn is_a_condition_with_output(command: &SimpleCommand) -> bool {
    match plain_words(&command.words) {
        ["if" | "elif" | "while" | "until", "[" | "[[" | "test", ..] => false,
        words => matches!(words, ["if" | "elif" | "while" | "until" | "!", ..]),
    }
}
