//! Which check a simple command runs.

use super::runners::{INERT, RUNNERS, Runner};
use crate::shell::{after_options, launched_by, plain_words, program_name};

#[rustfmt::skip]
const CHECK_NAMES: &[&str] = &[
    "tests", "test", "build", "lint", "check", "typecheck", "type-check", "verify", "clippy", "vet", "e2e",
];

#[derive(Clone, Copy)]
pub(super) enum Checker {
    Runner(&'static Runner),
    /// A script or task that is named like a check, and that may call any runner.
    Task,
}

/// The words that are neither options nor their values.
fn operands<'w>(program: &str, mut words: &[&'w str]) -> Vec<&'w str> {
    let mut operands = Vec::new();
    while let [operand, rest @ ..] = after_options(program, words)
        && operands.len() < 32
    {
        operands.push(operand.trim_matches(['"', '\'']));
        words = rest;
    }
    operands
}

/// Whether a script or target is named like a check: `test`, `test:unit`, `lint-all`, `:app:testDebug`.
fn is_named_like(names: &[&str], target: &str) -> bool {
    let starts_with_one = target.split(':').any(|part| {
        let mut rests = names.iter().filter_map(|name| part.strip_prefix(name));
        rests.any(|rest| !rest.starts_with(char::is_lowercase))
    });
    starts_with_one && !target.contains("watch") && !target.contains(['/', '='])
}

/// A project's own, such as `bin/ci` or `scripts/test.sh`.
fn is_a_check_script(path: &str) -> bool {
    let name = program_name(path).trim_end_matches(".sh");
    !path.starts_with('/')
        && matches!(name, "ci" | "test" | "tests" | "check" | "lint" | "run-tests" | "run_tests")
}

fn is_called_by(command: &str, name: &str, operands: &[&str], words: &[&str]) -> bool {
    let mut wanted = command.split(' ');
    if wanted.next() != Some(name) {
        return false;
    }
    // Build tools take their goals in any order.
    if matches!(name, "mvn" | "gradle") {
        return wanted.all(|goal| operands.iter().any(|given| is_named_like(&[goal], given)));
    }
    let mut given = operands.iter();
    wanted.all(|word| {
        if word.starts_with('-') { words.contains(&word) } else { given.next() == Some(&word) }
    })
}

/// The check that a command runs, if it runs one.
pub(super) fn program(words: &[&str], extra_checks: &[String]) -> Option<Checker> {
    innermost(words, extra_checks).map(|(_, program)| program)
}

/// The same, after the words that run it, less their wrappers.
pub(super) fn innermost<'a, 'w>(
    words: &'a [&'w str],
    extra_checks: &[String],
) -> Option<(&'a [&'w str], Checker)> {
    if words.iter().any(|word| word.starts_with('-') && INERT.contains(word)) {
        return None;
    }
    let mut inner = plain_words(words);
    for _ in 0..8 {
        if let Some(program) = bare_program(inner) {
            return Some((inner, program));
        }
        if extra_checks.iter().any(|command| starts_like(inner, command)) {
            return Some((inner, Checker::Task));
        }
        inner = plain_words(launched_by(inner)?);
    }
    None
}

fn starts_like(words: &[&str], command: &str) -> bool {
    let wanted: Vec<_> =
        command.split_whitespace().map(|word| word.trim_start_matches("./")).collect();
    let given = words.iter().map(|word| word.trim_start_matches("./"));
    !wanted.is_empty() && given.take(wanted.len()).eq(wanted)
}

fn bare_program(words: &[&str]) -> Option<Checker> {
    let (first, rest) = words.split_first()?;
    let name = program_name(first);
    let operands = operands(name, rest);
    if operands.first().is_some_and(|verb| INERT.contains(verb)) {
        return None;
    }
    for runner in RUNNERS {
        if runner.commands.iter().any(|command| is_called_by(command, name, &operands, rest)) {
            let is_inert = rest.iter().any(|word| runner.inert.contains(word));
            return (!is_inert).then_some(Checker::Runner(runner));
        }
    }
    let is_task = match (name, &operands[..]) {
        ("npm", ["t", ..]) => true,
        ("npm" | "pnpm" | "yarn" | "bun", ["run" | "run-script", script, ..] | [script, ..]) => {
            if name != "npm" && !is_named_like(CHECK_NAMES, script) {
                // These three also run a package's own program by its name.
                let start = rest.iter().position(|word| word == script)?;
                return bare_program(&rest[start..]);
            }
            is_named_like(CHECK_NAMES, script)
        }
        ("tox" | "nox", _) => {
            !rest.iter().any(|word| matches!(*word, "-l" | "-a" | "list" | "config"))
        }
        ("node", [script, ..]) if rest.contains(&"--run") => is_named_like(CHECK_NAMES, script),
        ("sh" | "bash", [script, ..]) if rest.first() == Some(script) => is_a_check_script(script),
        ("deno", ["task", task, ..]) => is_named_like(CHECK_NAMES, task),
        ("make" | "just" | "task", _) if rest.contains(&"-n") || rest.contains(&"--dry") => false,
        ("make", _)
            if operands.iter().all(|word| word.contains('=') || word.parse::<u32>().is_ok()) =>
        {
            true
        }
        ("mise", ["run" | "r", tasks @ ..])
        | ("make" | "just" | "task" | "turbo" | "nx" | "lerna" | "rake" | "composer", tasks) => {
            tasks
                .iter()
                .any(|task| is_named_like(CHECK_NAMES, task) || matches!(*task, "all" | "ci"))
        }
        _ => first.contains('/') && is_a_check_script(first),
    };
    is_task.then_some(Checker::Task)
}

/// The value of an option such as `make -C`.
pub(super) fn aimed_at<'a>(words: &[&'a str]) -> Option<&'a str> {
    let options = ["-C", "--prefix", "--cwd", "--dir", "--directory", "--manifest-path"];
    let mut pieces = words.iter().flat_map(|word| word.splitn(2, '='));
    pieces.find(|piece| options.contains(piece))?;
    Some(pieces.next()?.trim_matches(['"', '\'']))
}
