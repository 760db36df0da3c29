//! What a command line's exit status proves about one of its commands.

use crate::model::Outcome;
use crate::shell::{Join, SimpleCommand, plain_words};

pub(super) fn is_set_up(command: &SimpleCommand) -> bool {
    matches!(plain_words(&command.words), [] | ["cd", ..])
}

/// The index of the last command of the pipeline that the one at `index` is in.
pub(super) fn pipeline_end(commands: &[SimpleCommand], index: usize) -> usize {
    let mut later = index..commands.len();
    later.find(|at| commands[*at].join != Join::Pipe).unwrap_or(commands.len() - 1)
}

fn any_runs(commands: &[SimpleCommand], programs: &[&str]) -> bool {
    commands.iter().any(|command| {
        plain_words(&command.words).first().is_some_and(|name| programs.contains(name))
    })
}

/// Whether the command at `index` may have been skipped even though the line succeeded.
pub(super) fn may_be_skipped(commands: &[SimpleCommand], index: usize) -> bool {
    let before = &commands[..index];
    let jumps =
        ["exit", "return", "exec", "if", "case", "for", "while", "until", "select", "function"];
    // In `name() {`, the brace follows the name.
    let defines_a_function = before.iter().any(|command| command.words.contains(&"{"));
    commands[index].is_fallback || any_runs(before, &jumps) || defines_a_function
}

/// Whether it may run several times, so that no one run speaks for the others.
pub(super) fn is_in_a_loop(commands: &[SimpleCommand], index: usize) -> bool {
    let count = |words| {
        commands[..index].iter().filter(|it| any_runs(std::slice::from_ref(it), words)).count()
    };
    count(&["for", "while", "until", "select"]) > count(&["done"])
}

/// Whether nothing before the command at `index` can have kept it from running.
pub(super) fn is_sure_to_run(commands: &[SimpleCommand], index: usize) -> bool {
    let before = &commands[..index];
    let start =
        before.iter().rposition(|command| command.join == Join::Then).map_or(0, |at| at + 1);
    let cannot_fail = |at: usize| {
        let ends_a_pipeline = at > 0 && commands[at - 1].join == Join::Pipe;
        is_set_up(&commands[at])
            || (commands[at].join == Join::Pipe && pipeline_end(commands, at) < index)
            || any_runs(
                &commands[at..=at],
                if ends_a_pipeline { &["tail", "head", "cat"] } else { &["echo"] },
            )
    };
    // `set -e` and `pipefail` let any command end the line.
    !may_be_skipped(commands, index)
        && !commands[index].is_in_a_conditional_group
        && !any_runs(before, &["set"])
        && (start..index).all(cannot_fail)
}

/// `succeeded` is `None` when the host reported no exit status for the line.
pub(super) fn by_exit_status(
    commands: &[SimpleCommand],
    index: usize,
    succeeded: Option<bool>,
) -> Outcome {
    let (before, from) = commands.split_at(index);
    let Some((last, between)) = from.split_last() else { return Outcome::Unknown };
    let has_pipefail = before.iter().any(|command| {
        matches!(command.words[..], ["set", option, "pipefail"] if option.starts_with('-'))
    });
    let is_hidden_by_a_pipe = from[0].join == Join::Pipe && !has_pipefail;
    if last.join != Join::Then || is_hidden_by_a_pipe || may_be_skipped(commands, index) {
        return Outcome::Unknown;
    }
    match succeeded {
        Some(true) if between.iter().all(|it| matches!(it.join, Join::And | Join::Pipe)) => {
            Outcome::Passed
        }
        // A failure could also be that of an earlier command, which kept this one from running.
        Some(false) if between.is_empty() && is_sure_to_run(commands, index) => Outcome::Failed,
        _ => Outcome::Unknown,
    }
}

/// Whether the command at `later` can run only if the one at `index` has passed.
pub(super) fn is_needed_for(commands: &[SimpleCommand], index: usize, later: usize) -> bool {
    commands[index].join == Join::And
        && !may_be_skipped(commands, index)
        && commands[index..later]
            .iter()
            .all(|command| matches!(command.join, Join::And | Join::Pipe))
}
