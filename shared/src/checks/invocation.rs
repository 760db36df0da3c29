//! What a simple command runs, once wrappers and options are seen through.

use super::runners::{INERT, RUNNERS, Runner};

/// Words that run whatever follows them and their options.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "env", "time", "corepack", "sudo", "nohup", "stdbuf", "xvfb-run", "rtk test", "rtk proxy", "rtk",
    "npx", "bunx", "pnpx", "uvx", "uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run", "pipx run",
    "pnpm exec", "pnpm dlx", "npm exec", "yarn exec", "yarn dlx", "bun x", "bundle exec", "mise exec", "mise x", "nix develop",
    "coverage run", "python", "php",
];

/// Options that take the next word as their value.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "-C", "-f", "-F", "-Z", "-x", "-pl", "--prefix", "--filter", "--cwd", "--dir", "--directory", "--workspace", "--with", "--project",
    "--package", "--extra", "--group", "--python", "--color", "--config", "--env-file", "--exclude-task", "workspace",
];
/// Those that do so for one program only.
const OWN_WITH_VALUE: &[(&str, &str)] = &[
    ("npm", "-w"),
    ("npx", "-p"),
    ("nice", "-n"),
    ("env", "-u"),
    ("python", "-W"),
    ("python", "-X"),
    ("timeout", "-k"),
    ("timeout", "-s"),
    ("timeout", "--signal"),
    ("timeout", "--kill-after"),
];

#[rustfmt::skip]
const CHECK_NAMES: &[&str] = &[
    "tests", "test", "build", "lint", "check", "typecheck", "type-check", "verify", "clippy", "vet", "e2e",
];

#[derive(Clone, Copy)]
pub(super) enum Program {
    Runner(&'static Runner),
    /// A script or task that is named like a check, and that may call any runner.
    Task,
}

/// A word's last component, less what varies between installations.
pub fn program_name(word: &str) -> &str {
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or(word);
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    match name {
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "gtimeout" => "timeout",
        _ if name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') == "python" => {
            "python"
        }
        // As in `npx eslint@9`.
        _ => name.split('@').next().unwrap_or(name),
    }
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name);
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

fn takes_value(program: &str, option: &str) -> bool {
    WITH_VALUE.contains(&option) || OWN_WITH_VALUE.contains(&(program, option))
}

fn after_options<'a, 'w>(program: &str, mut words: &'a [&'w str]) -> &'a [&'w str] {
    while let [option, rest @ ..] = words
        && (option.starts_with(['-', '+']) || takes_value(program, option))
    {
        words = if takes_value(program, option) { rest.get(1..).unwrap_or(&[]) } else { rest };
    }
    words
}

/// A command's words without the assignments and wrappers that do not change what it checks.
pub fn core<'a, 'w>(mut words: &'a [&'w str]) -> &'a [&'w str] {
    loop {
        words = match words {
            [first, rest @ ..] if is_assignment(first) => rest,
            ["do" | "then" | "else", rest @ ..] if !rest.is_empty() => rest,
            ["timeout" | "gtimeout", rest @ ..] => {
                after_options("timeout", rest).get(1..).unwrap_or(&[])
            }
            ["command", "-v" | "-V", ..] => return words,
            [wrapper @ ("env" | "time" | "nice" | "command" | "export"), rest @ ..] => {
                after_options(wrapper, rest)
            }
            _ => return words,
        };
    }
}

/// What follows the wrapper that `words` start with, if they start with one.
fn unwrapped<'a, 'w>(words: &'a [&'w str]) -> Option<&'a [&'w str]> {
    let (first, rest) = words.split_first()?;
    let name = program_name(first);
    let rest = after_options(name, rest);
    WRAPPERS.iter().find_map(|wrapper| match wrapper.split_once(' ') {
        None => (*wrapper == name).then_some(rest),
        Some((program, verb)) => {
            let is_it = program == name && rest.first() == Some(&verb);
            is_it.then(|| after_options(name, &rest[1..]))
        }
    })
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
pub(super) fn program(words: &[&str], extra_checks: &[String]) -> Option<Program> {
    innermost(words, extra_checks).map(|(_, program)| program)
}

/// The same, after the words that run it, less their wrappers.
pub(super) fn innermost<'a, 'w>(
    words: &'a [&'w str],
    extra_checks: &[String],
) -> Option<(&'a [&'w str], Program)> {
    if words.iter().any(|word| word.starts_with('-') && INERT.contains(word)) {
        return None;
    }
    let mut inner = core(words);
    for _ in 0..8 {
        if let Some(program) = bare_program(inner) {
            return Some((inner, program));
        }
        if extra_checks.iter().any(|command| starts_like(inner, command)) {
            return Some((inner, Program::Task));
        }
        inner = core(unwrapped(inner)?);
    }
    None
}

fn starts_like(words: &[&str], command: &str) -> bool {
    let wanted: Vec<_> =
        command.split_whitespace().map(|word| word.trim_start_matches("./")).collect();
    let given = words.iter().map(|word| word.trim_start_matches("./"));
    !wanted.is_empty() && given.take(wanted.len()).eq(wanted)
}

fn bare_program(words: &[&str]) -> Option<Program> {
    let (first, rest) = words.split_first()?;
    let name = program_name(first);
    let operands = operands(name, rest);
    if operands.first().is_some_and(|verb| INERT.contains(verb)) {
        return None;
    }
    for runner in RUNNERS {
        if runner.commands.iter().any(|command| is_called_by(command, name, &operands, rest)) {
            let is_inert = rest.iter().any(|word| runner.inert.contains(word));
            return (!is_inert).then_some(Program::Runner(runner));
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
    is_task.then_some(Program::Task)
}

/// The value of an option such as `make -C`.
pub(super) fn aimed_at<'a>(words: &[&'a str]) -> Option<&'a str> {
    let options = ["-C", "--prefix", "--cwd", "--dir", "--directory", "--manifest-path"];
    let mut pieces = words.iter().flat_map(|word| word.splitn(2, '='));
    pieces.find(|piece| options.contains(piece))?;
    Some(pieces.next()?.trim_matches(['"', '\'']))
}
