//! Which part of a command line's output is a check's, and how much of its output that is.

use std::ops::Range;

use super::status::pipeline_end;
use crate::shell::{Join, SimpleCommand, plain_words, program_name};

/// How much of what a check printed reaches the line's output, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    Nothing,
    /// Some of its lines, as through `grep`.
    Part,
    /// Every `test result` line of cargo's, through a `grep` that would show a failure too.
    Results,
    /// Its first lines, as through `head`.
    Start,
    /// Its last lines, as through `tail`.
    End,
    Whole,
}

/// How much of a check's output is shown, and the index of the command that shows it.
pub(super) fn shown(commands: &[SimpleCommand], index: usize) -> (Visibility, usize) {
    let mut end = pipeline_end(commands, index);
    let mut shown = through(&commands[index + 1..=end]);
    if commands[end].join == Join::Background {
        return (Visibility::Nothing, end);
    }
    if let Some(file) = commands[end].output_file {
        // As in `make test > log; tail log`.
        let reader = (end + 1..commands.len()).find(|at| commands[*at].words[1..].contains(&file));
        let Some(reader) = reader else { return (Visibility::Nothing, end) };
        end = pipeline_end(commands, reader);
        shown = shown.min(through(&commands[reader..=end]));
    }
    if commands[index].hides_errors {
        shown = shown.min(Visibility::Part);
    }
    (shown, end)
}

fn through(filters: &[SimpleCommand]) -> Visibility {
    let mut shown = Visibility::Whole;
    for filter in filters {
        let words = plain_words(&filter.words);
        let passed_on = match words.first().map(|word| program_name(word)) {
            Some("tee" | "cat") => Visibility::Whole,
            Some("tail") => Visibility::End,
            Some("grep" | "egrep" | "rg") if filters.len() == 1 && finds_results(&words[1..]) => {
                Visibility::Results
            }
            Some("head") => Visibility::Start,
            Some("grep" | "egrep" | "rg") if words.contains(&"-o") => Visibility::Nothing,
            Some("grep" | "egrep" | "rg" | "sort" | "uniq" | "cut") => Visibility::Part,
            _ => Visibility::Nothing,
        };
        shown = shown.min(passed_on);
    }
    shown
}

fn finds_results(grep_arguments: &[&str]) -> bool {
    let (["-E", pattern] | [pattern]) = grep_arguments else { return false };
    let mut alternatives = pattern.split(['|', '(', ')']);
    alternatives.any(|it| it.trim_matches(['"', '\'', '^', ':', '\\']) == "test result")
}

/// The text that an `echo` prints, up to its first variable.
pub(super) fn echoed(command: &SimpleCommand) -> Option<String> {
    let ["echo", words @ ..] = &command.words[..] else { return None };
    if command.join == Join::Pipe || command.output_file.is_some() {
        return None;
    }
    let text = shlex::split(&words.join(" "))?.join(" ");
    let literal = text.split(['$', '`']).next()?;
    Some(literal.trim_start_matches([' ', '=']).into())
}

/// The output of a line, cut at the lines that its own `echo` commands printed.
pub(super) struct OutputSections {
    /// The index of each `echo` that was seen to print, and of its line.
    echoes: Vec<(usize, usize)>,
    commands: usize,
    lines: usize,
}

impl OutputSections {
    pub fn split(commands: &[SimpleCommand], lines: &[String]) -> Self {
        let mut echoes: Vec<(usize, usize)> = Vec::new();
        for (index, command) in commands.iter().enumerate() {
            let Some(text) = echoed(command) else { continue };
            let text = text.trim_end_matches([' ', '=']);
            let has_variable = command.words.iter().any(|word| word.contains(['$', '`']));
            let from = echoes.last().map_or(0, |(_, line)| line + 1);
            let mut fitting = (from..lines.len()).filter(|at| {
                if has_variable {
                    !text.is_empty() && lines[*at].starts_with(text)
                } else {
                    lines[*at] == text
                }
            });
            let Some(first) = fitting.next() else { continue };
            // A line that is there more often than it was echoed may be a check's own. One that is
            // there less often may be any of the echoes', unless each needs the one before it.
            let is_alike = |other: &&SimpleCommand| echoed(other) == echoed(command);
            let (times, repeats) =
                (fitting.count(), commands[index + 1..].iter().filter(is_alike).count());
            let is_one_chain = commands.iter().all(|it| !it.is_fallback)
                && commands[..commands.len() - 1]
                    .iter()
                    .all(|it| matches!(it.join, Join::And | Join::Pipe));
            let earlier = commands[..index].iter().filter(is_alike).count();
            let placed = echoes.iter().filter(|(at, _)| is_alike(&&commands[*at])).count();
            if placed == earlier && (times == repeats || (times < repeats && is_one_chain)) {
                echoes.push((index, first));
            }
        }
        Self { echoes, commands: commands.len(), lines: lines.len() }
    }

    pub fn whole(commands: &[SimpleCommand], lines: &[String]) -> Self {
        Self { echoes: Vec::new(), commands: commands.len(), lines: lines.len() }
    }

    /// The commands between the echoes around the one at `index`, and the lines that they printed.
    pub fn around(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let before = self.echoes.iter().rfind(|(echo, _)| *echo < index);
        let after = self.echoes.iter().find(|(echo, _)| *echo > index);
        let (first_command, first_line) =
            before.map_or((0, 0), |(echo, line)| (echo + 1, line + 1));
        let (command_end, line_end) = after.copied().unwrap_or((self.commands, self.lines));
        (first_command..command_end, first_line..line_end)
    }

    /// The index of the line that the `echo` at `index` printed.
    pub fn line_of(&self, index: usize) -> Option<usize> {
        self.echoes.iter().find(|(echo, _)| *echo == index).map(|(_, line)| *line)
    }
}
