//! Whether one run of a check says all that an earlier one did.

use super::invocation::{Checker, innermost};
use crate::model::{Check, Outcome};
use crate::shell::{program_name, split};

/// Options that change what is printed or how fast it goes, and not what is checked.
#[rustfmt::skip]
const PRESENTATION: &[&str] = &[
    "--", "-v", "-vv", "-q", "-qq", "-s", "-x", "--verbose", "--quiet", "--silent", "--nocapture", "--no-capture", "--show-output",
    "--no-fail-fast", "--color", "--no-color", "--tb", "--no-header", "--reporter", "--runInBand", "--run", "--locked", "--offline",
    "--test-threads", "--message-format", "-count", "-timeout", "-failfast", "-cover", "--maxfail",
];
/// Options that select some of the tests, each by the next word or the text after `=`.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "-run", "-k", "-t", "-E", "--test", "--bin", "--testNamePattern", "--testPathPattern", "--test-name-pattern", "--grep", "--filter",
    "--tests", "-Dtest", "-R",
];
const SWITCHES_THAT_SELECT: &[&str] = &["--lib", "--exact", "--lf", "--last-failed", "-short"];
/// Cargo takes in every package only with one of these.
const EVERY_PACKAGE: &[&str] = &["--workspace", "--all"];
const PACKAGE: &[&str] = &["-p", "--package"];

/// A command, taken apart into what it runs and how much of it.
#[derive(Default)]
struct CheckScope {
    folder: String,
    /// The program, its verbs, and each option that is not known to be harmless.
    runs: Vec<String>,
    filters: Vec<String>,
    /// Files, folders and names of tests.
    targets: Vec<String>,
    packages: Vec<String>,
    has_every_package: bool,
    /// The lints that are made errors, as by `-D warnings`.
    denied: Vec<String>,
}

impl CheckScope {
    fn parse(command: &str) -> Option<Self> {
        let commands = split(command);
        let (last, before) = commands.split_last()?;
        let (words, program) = innermost(&last.words, &[])?;
        let name = program_name(words.first()?);
        let folder = before.iter().flat_map(|command| &command.words).copied().collect();
        let mut scope = Self { folder, runs: vec![name.into()], ..Self::default() };
        let mut words = words[1..].iter().map(|word| word.trim_matches(['"', '\'']));
        while let Some(word) = words.next() {
            let (option, value) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            if PRESENTATION.contains(&option) {
                continue;
            } else if FILTERS.contains(&option) {
                scope.filters.push(format!("{option} {}", value.or_else(|| words.next())?));
            } else if SWITCHES_THAT_SELECT.contains(&option) {
                scope.filters.push(option.into());
            } else if name == "cargo" && PACKAGE.contains(&option) {
                scope.packages.push(value.or_else(|| words.next())?.into());
            } else if name == "cargo" && EVERY_PACKAGE.contains(&option) {
                scope.has_every_package = true;
            } else if name == "cargo" && matches!(option, "-D" | "--deny") {
                scope.denied.push(value.or_else(|| words.next())?.into());
            } else if let ("cargo", Some(lint)) = (name, word.strip_prefix("-D")) {
                scope.denied.push(lint.into());
            } else if word.starts_with('-') || scope.takes_as_part_of_the_job(word, program) {
                scope.runs.push(word.into());
            } else {
                scope.targets.push(word.into());
            }
        }
        Some(scope)
    }

    /// Whether a word is a verb, a goal or an option's value, as opposed to a part of the tests.
    fn takes_as_part_of_the_job(&self, word: &str, program: Checker) -> bool {
        let last = self.runs.last().map_or("", String::as_str);
        let may_be_a_value = last.starts_with('-') && !last.contains(['=']) && !word.contains('/');
        may_be_a_value
            || match (program, self.runs[0].as_str()) {
                (_, "mvn" | "gradle") => true,
                (Checker::Runner(runner), _) => {
                    let mut verbs = runner.commands.iter().flat_map(|it| it.split(' '));
                    self.targets.is_empty() && verbs.any(|verb| verb == word)
                }
                (Checker::Task, "npm" | "pnpm" | "yarn" | "bun") => {
                    self.runs.len() == 1 || last == "run"
                }
                (Checker::Task, _) => true,
            }
    }

    fn takes_in(&self, other: &Self) -> bool {
        let has_its_packages = self.has_every_package
            || (!other.has_every_package
                && self.packages.is_empty() == other.packages.is_empty()
                && other.packages.iter().all(|package| self.packages.contains(package)));
        self.folder == other.folder
            && self.runs == other.runs
            && (self.filters.is_empty() || self.filters == other.filters)
            && other.denied.iter().all(|lint| self.denied.contains(lint))
            && has_its_packages
            && self.has_the_targets_of(other)
    }

    fn has_the_targets_of(&self, other: &Self) -> bool {
        let is_go = self.runs[0] == "go";
        let covers = |own: &String, theirs: &str| {
            let [own, theirs] = [own, theirs].map(|it| it.trim_start_matches("./"));
            let folder = own.trim_end_matches("...").trim_end_matches('/');
            let takes_in_subfolders = !is_go || own.ends_with("...");
            let is_below = matches!(folder, "" | ".")
                || theirs.strip_prefix(folder).is_some_and(|rest| {
                    rest.is_empty() || rest.starts_with('/') || rest.starts_with("::")
                });
            own == theirs || (takes_in_subfolders && is_below)
        };
        let is_covered = |theirs: &str| self.targets.iter().any(|own| covers(own, theirs));
        match (&self.targets[..], &other.targets[..]) {
            // With no target, Go takes only the package that it is in, and the others take everything.
            ([], theirs) => !is_go || theirs.iter().all(|target| target == "."),
            (_, []) => is_covered("."),
            (_, theirs) => theirs.iter().all(|target| is_covered(target)),
        }
    }
}

/// Whether `later` takes the place of `earlier`: as the same command, or as a pass of the same
/// runner over at least as much as had failed.
pub fn outdates(later: &Check, earlier: &Check) -> bool {
    if later.command == earlier.command {
        return later.replaces(earlier);
    }
    let may_settle = later.outcome == Outcome::Passed
        && earlier.outcome == Outcome::Failed
        && later.replaces(earlier);
    may_settle && is_as_wide(&later.command, &earlier.command)
}

fn is_as_wide(later: &str, earlier: &str) -> bool {
    match (CheckScope::parse(later), CheckScope::parse(earlier)) {
        (Some(later), Some(earlier)) => later.takes_in(&earlier),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("go test -run X", "go test ./...", true)]
    #[case("go test ./lex -run X -v", "go test -count=1 ./...", true)]
    #[case("go test ./lex/...", "go test ./lex", false)]
    #[case("go test ./lex", "go test", false)]
    #[case("go test ./...", "go test -run X ./...", false)]
    #[case("go test -race ./...", "go test ./...", false)]
    #[case("go vet ./...", "go test ./...", false)]
    #[case("cargo test raw_strings -- --nocapture", "cargo test", true)]
    #[case("cargo test -p lex --lib raw", "cargo test --workspace", true)]
    #[case("cargo test -p lex", "cargo test", false)]
    #[case("cargo test --workspace", "cargo test -p lex", false)]
    #[case("cargo test --features x", "cargo test --features y", false)]
    #[case("cargo test -- --ignored", "cargo test", false)]
    #[case("cargo test", "cargo test lex", false)]
    #[case("cargo clippy", "cargo build", false)]
    #[case("cargo clippy --all-targets", "cargo clippy --all-targets -- -D warnings", true)]
    #[case("cargo clippy -- -Dwarnings", "cargo clippy -- --deny warnings", true)]
    #[case("cargo clippy -- -D warnings", "cargo clippy", false)]
    #[case("python -m pytest tests/a.py::test_b -x", "uv run pytest tests/", true)]
    #[case("pytest -k raw", "pytest -q", true)]
    #[case("pytest tests/ab.py", "pytest tests/a", false)]
    #[case("pytest -m slow", "pytest", false)]
    #[case("npm test -- lex.test.js", "npm test", true)]
    #[case("npm run test:e2e", "npm run test", false)]
    #[case("make test lint", "make test", false)]
    #[case("mvn compile test", "mvn compile", false)]
    #[case("cd web && pytest", "pytest", false)]
    fn a_pass_settles_a_failure_only_if_it_ran_as_much(
        #[case] failed: &str,
        #[case] passed: &str,
        #[case] settles: bool,
    ) {
        assert_eq!(super::is_as_wide(passed, failed), settles);
    }
}
