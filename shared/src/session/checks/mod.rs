//! Finds the checks in a command line, and what its exit status proves about each.

mod known;
mod summary;

pub(crate) use summary::summary;

use super::shell::{Join, Simple, split};
use crate::model::Outcome;
use crate::model::text::clip;
use crate::note::secrets;

const MAX_CHECKS: usize = 8;
const MAX_COMMAND_CHARS: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Found {
    /// Without assignments, redirections or secrets.
    pub command: String,
    /// The arguments of the `cd` commands before it.
    pub folders: Vec<String>,
    /// The folder or manifest that one of its own options points it at.
    pub aimed_at: Option<String>,
    pub outcome: Outcome,
    /// Whether nothing after it in the line could have changed a file.
    pub tree_is_as_it_ran: bool,
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name);
    !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

/// The command's words after any assignments and wrappers such as `time`.
fn core<'a>(command: &'a Simple) -> &'a [&'a str] {
    let mut words = &command.words[..];
    loop {
        words = match words {
            ["timeout", _, rest @ ..]
            | ["env" | "time" | "nice" | "command" | "export" | "{", rest @ ..] => rest,
            [first, rest @ ..] if is_assignment(first) => rest,
            _ => return words,
        };
    }
}

fn leaves_files_alone(words: &[&str]) -> bool {
    match words {
        ["git", "add" | "commit" | "status" | "diff" | "log" | "push", ..] | [] => true,
        ["sed", rest @ ..] => !rest.iter().any(|word| word.starts_with("-i")),
        [program, ..] => [
            "echo", "tail", "head", "grep", "rg", "true", ":", "cd", "wc", "cat", "sort", "ls",
            "tee", "cut", "exit",
        ]
        .contains(program),
    }
}

/// Masks by name too, since a short password on a command line looks like any other word.
fn masked(words: &[&str]) -> String {
    let names_secret = |name: &str| {
        let endings =
            ["token", "secret", "pass", "password", "passwd", "pwd", "key", "auth", "credential"];
        endings.iter().any(|ending| name.to_lowercase().ends_with(ending))
    };
    let introduces_secret = |piece: &str| {
        let piece = piece.rsplit(['"', '\'', '=']).next().unwrap_or(piece);
        (piece.starts_with("--") && names_secret(piece)) || matches!(piece, "Basic" | "Bearer")
    };
    // Quoted words are taken apart, as they often hold another command's arguments.
    let pieces: Vec<_> =
        words.iter().flat_map(|word| word.split_whitespace()).take(MAX_COMMAND_CHARS).collect();
    let piece = |(index, piece): (usize, &&str)| {
        let value_at = piece
            .match_indices('=')
            .map(|(at, _)| at)
            .take(8)
            .find(|at| names_secret(&piece[..*at]));
        match value_at {
            _ if index > 0 && introduces_secret(pieces[index - 1]) && !piece.starts_with('-') => {
                "<redacted>".into()
            }
            Some(at) => format!("{}<redacted>", &piece[..=at]),
            None => (*piece).to_owned(),
        }
    };
    let text = pieces.iter().enumerate().map(piece).collect::<Vec<_>>().join(" ");
    clip(&secrets::mask(&text), MAX_COMMAND_CHARS)
}

/// What the whole line's exit status says about the command at `index`.
fn outcome(commands: &[Simple], index: usize, succeeded: Option<bool>) -> Outcome {
    let (before, from) = commands.split_at(index);
    let ends_the_line = from.last().is_some_and(|last| last.join == Join::Then);
    let between = &from[..from.len() - 1];
    let is_set_up = |command: &Simple| matches!(core(command), [] | ["cd", ..]);
    let comes_after = |names: &[&str]| {
        before.iter().any(|command| core(command).first().is_some_and(|name| names.contains(name)))
    };
    match succeeded {
        _ if !ends_the_line || from[0].join == Join::Pipe => Outcome::Unknown,
        _ if from[0].is_fallback || comes_after(&["exit", "return", "exec"]) => Outcome::Unknown,
        Some(true)
            if between.iter().all(|command| matches!(command.join, Join::And | Join::Pipe)) =>
        {
            Outcome::Passed
        }
        // A failure could also be that of an earlier command, which kept this one from running.
        Some(false) if between.is_empty() && !comes_after(&["set"]) => {
            let mut chain = before.iter().rev().take_while(|command| command.join != Join::Then);
            if chain.all(is_set_up) { Outcome::Failed } else { Outcome::Unknown }
        }
        _ => Outcome::Unknown,
    }
}

/// `succeeded` is `None` when the host reported no exit status for the line.
pub(crate) fn find(line: &str, succeeded: Option<bool>, extra: &[String]) -> Vec<Found> {
    let commands = split(line);
    let is_check = |command: &Simple| known::is_check(core(command), extra);
    let folder = |command: &Simple| match core(command) {
        ["cd" | "pushd", rest @ ..] => {
            Some(shlex::split(rest.last().unwrap_or(&"~")).unwrap_or_default().concat())
        }
        _ => None,
    };
    let found = |(index, command): (usize, &Simple)| Found {
        command: masked(core(command)),
        folders: commands[..index].iter().filter_map(folder).collect(),
        aimed_at: known::aimed_at(core(command)).map(Into::into),
        outcome: outcome(&commands, index, succeeded),
        tree_is_as_it_ran: commands[index + 1..].iter().all(|later| {
            is_check(later) || (!later.writes_file && leaves_files_alone(core(later)))
        }),
    };
    commands
        .iter()
        .enumerate()
        .filter(|(_, command)| is_check(command))
        .take(MAX_CHECKS)
        .map(found)
        .collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::model::Outcome::{Failed, Passed, Unknown};

    #[rstest]
    fn the_usual_checks_are_known(
        #[values(
            "cargo +nightly test -p x",
            "cargo fmt --check",
            "npm test",
            "npm --prefix web run test:unit",
            "pnpm lint",
            "yarn jest",
            "bun run build",
            "python3 -m pytest -x",
            "uv run --with x pytest",
            "go vet ./...",
            "make -j 8",
            "just check",
            "./gradlew :app:testDebug",
            "mvn -q verify",
            "dotnet test",
            "npx tsc --noEmit",
            "./scripts/ci --fast"
        )]
        line: &str,
    ) {
        assert_eq!(find(line, Some(true), &["scripts/ci".into()])[0].command, line);
    }

    #[rstest]
    fn other_commands_are_not(
        #[values(
            "echo cargo test",
            "git commit -m 'x; cargo test'",
            "cargo fmt",
            "cargo test --help",
            "npm ci",
            "npm install jest",
            "make checkout",
            "cat <<'E'\ncargo test\nE",
            "x=$(cargo test; true)",
            "# cargo test",
            "python script.py test",
            "make -n test",
            "pytest --collect-only"
        )]
        line: &str,
    ) {
        assert_eq!(find(line, Some(true), &[]), []);
    }

    #[rstest]
    #[case("cd a && A=1 cargo test 2>&1", Passed, Failed)]
    #[case("(cd a && cargo test) > log", Passed, Failed)]
    #[case("git add -A; timeout 9 cargo test", Passed, Failed)]
    #[case("cargo test && git commit -m x", Passed, Unknown)]
    #[case("./generate && cargo test", Passed, Unknown)]
    #[case("set -e; ./generate; cargo test", Passed, Unknown)]
    #[case("cargo test | tail -5", Unknown, Unknown)]
    #[case("(cargo test && echo ok) | tail", Unknown, Unknown)]
    #[case("cargo test || true", Unknown, Unknown)]
    #[case("true || cargo test", Unknown, Unknown)]
    #[case("true || (cd a && cargo test)", Unknown, Unknown)]
    #[case("x || exit 0; cargo test", Unknown, Unknown)]
    #[case("cargo test; echo done", Unknown, Unknown)]
    #[case("cargo test &", Unknown, Unknown)]
    #[case("if x; then\ncargo test\nfi", Unknown, Unknown)]
    fn an_outcome_is_never_guessed(
        #[case] line: &str,
        #[case] on_zero: Outcome,
        #[case] otherwise: Outcome,
    ) {
        let read = |succeeded| {
            find(line, succeeded, &[]).pop().map(|found| (found.command, found.outcome))
        };
        let expected =
            [on_zero, otherwise, Unknown].map(|outcome| Some(("cargo test".to_owned(), outcome)));
        assert_eq!([Some(true), Some(false), None].map(read), expected);
    }

    #[rstest]
    #[case(
        "KEY=a make test API_TOKEN=b --db-pass c",
        "make test API_TOKEN=<redacted> --db-pass <redacted>"
    )]
    #[case("mvn test -Ddb.pwd=a", "mvn test -Ddb.pwd=<redacted>")]
    #[case("make test ARGS='--password a -v'", "make test ARGS='--password <redacted> -v'")]
    #[case(
        "pytest -H 'Authorization: Basic YWJj' -k token x",
        "pytest -H 'Authorization: Basic <redacted> -k token x"
    )]
    fn short_secrets_are_masked_by_their_names(#[case] line: &str, #[case] expected: &str) {
        assert_eq!(find(line, None, &[])[0].command, expected);
    }

    #[rstest]
    #[case("cargo test 2>&1 | tail > /dev/null; git commit -a", true)]
    #[case("cargo test && echo x >> src/a.rs", false)]
    #[case("cargo test && cargo fmt", false)]
    fn a_later_edit_leaves_the_tested_content_unknown(#[case] line: &str, #[case] known: bool) {
        assert_eq!(find(line, Some(true), &[])[0].tree_is_as_it_ran, known);
    }
}
