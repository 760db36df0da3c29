//! Which commands are checks: tests, builds, linters and type checkers.

/// Words that run whatever follows them.
#[rustfmt::skip]
const RUNNERS: &[&[&str]] = &[
    &["npx"], &["bunx"], &["uvx"], &["uv", "run"], &["poetry", "run"], &["pipenv", "run"],
    &["pdm", "run"], &["pnpm", "exec"], &["npm", "exec"], &["bundle", "exec"], &["python"], &["python3"],
];

#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "pytest", "py.test", "unittest", "tox", "nox", "mypy", "pyright", "flake8", "pylint", "tsc", "eslint",
    "jest", "vitest", "mocha", "golangci-lint", "ctest", "shellcheck", "rspec", "rubocop", "phpunit",
];

/// Options that come before a subcommand and take a value.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "-C", "-f", "-F", "-Z", "--prefix", "--filter", "--cwd", "--dir", "--directory", "--workspace", "--with",
    "--project", "--package", "--extra", "--group", "--python", "--color", "--config", "workspace",
];

fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Whether a script or target is named like a check: `test`, `test:unit`, `lint-all`, `:app:testDebug`.
fn is_check_name(name: &str) -> bool {
    let names = [
        "tests",
        "test",
        "build",
        "lint",
        "check",
        "typecheck",
        "type-check",
        "verify",
        "clippy",
        "vet",
    ];
    let is_one = |part: &str| {
        names
            .iter()
            .any(|n| part.strip_prefix(n).is_some_and(|rest| !rest.starts_with(char::is_lowercase)))
    };
    name.split(':').any(is_one) && !name.contains("watch") && !name.contains(['/', '='])
}

/// The value of an option such as `make -C`.
pub(super) fn aimed_at<'a>(words: &[&'a str]) -> Option<&'a str> {
    let options = ["-C", "--prefix", "--cwd", "--dir", "--directory", "--manifest-path"];
    let mut pieces = words.iter().flat_map(|word| word.splitn(2, '='));
    pieces
        .find(|piece| options.contains(piece))
        .and(pieces.next())
        .map(|value| value.trim_matches(['"', '\'']))
}

pub(super) fn is_check(words: &[&str], extra: &[String]) -> bool {
    let runs_nothing = |word: &&str| {
        matches!(
            *word,
            "--help"
                | "-h"
                | "--version"
                | "--watch"
                | "--dry-run"
                | "--collect-only"
                | "--co"
                | "--list"
        ) || (*word == "-n" && matches!(program(words[0]), "make" | "just"))
    };
    if words.iter().any(runs_nothing) {
        return false;
    }
    let starts_like = |command: &String| {
        let wanted: Vec<_> =
            command.split_whitespace().map(|word| word.trim_start_matches("./")).collect();
        !wanted.is_empty()
            && words.iter().map(|word| word.trim_start_matches("./")).take(wanted.len()).eq(wanted)
    };
    let takes_value = |index: usize| index > 0 && WITH_VALUE.contains(&words[index - 1]);
    let is_operand = |(index, word): &(usize, &&str)| {
        !word.starts_with(['-', '+']) && !takes_value(*index) && **word != "workspace"
    };
    let operands: Vec<_> =
        words.iter().enumerate().filter(is_operand).map(|(_, word)| *word).take(32).collect();
    extra.iter().any(starts_like) || runs_check(&operands, words.contains(&"--check"))
}

fn runs_check(operands: &[&str], only_checks: bool) -> bool {
    let Some((first, rest)) = operands.split_first() else { return false };
    let name = program(first);
    if let Some(runner) =
        RUNNERS.iter().find(|runner| runner[0] == name && rest.starts_with(&runner[1..]))
    {
        return runs_check(&operands[runner.len()..], only_checks);
    }
    let targets = || rest.iter().filter(|word| !word.contains('=') && word.parse::<u32>().is_err());
    match (name, rest) {
        ("cargo", ["test" | "t" | "nextest" | "build" | "b" | "check" | "c" | "clippy", ..]) => {
            true
        }
        ("cargo", ["fmt", ..]) | ("ruff", ["format", ..]) | ("prettier" | "black", _) => {
            only_checks
        }
        ("ruff", ["check", ..]) | ("npm", ["t", ..]) | ("playwright", ["test", ..]) => true,
        ("npm" | "pnpm" | "yarn" | "bun", ["run" | "run-script", script, ..] | [script, ..]) => {
            is_check_name(script) || TOOLS.contains(script)
        }
        ("go" | "dotnet" | "uv" | "deno" | "swift", [command, ..]) => is_check_name(command),
        ("make", _) if targets().next().is_none() => true,
        ("make" | "just", _) => {
            targets().any(|target| is_check_name(target) || matches!(*target, "all" | "ci"))
        }
        ("gradle" | "gradlew" | "mvn" | "mvnw", _) => targets().any(|goal| {
            is_check_name(goal) || matches!(*goal, "compile" | "package" | "assemble" | "install")
        }),
        _ => TOOLS.contains(&name),
    }
}
