use rstest::rstest;

use super::*;
use crate::host::Ending;
use crate::model::Outcome;
use crate::model::Outcome::{Failed, Passed, Unknown};
use crate::shell::{Script, without_inner_shells};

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
        "./scripts/ci --fast",
        "mise run lint",
        "npm -w web test",
        "python3.12 -m pytest",
        "mix test",
        "bin/rails test",
        "npx next build",
        "task test",
        "pnpm turbo run build",
        "npx nx run-many -t test",
        "tox -e py311",
        "pnpm --filter api build",
        "yarn workspace web test",
        "node --test",
        "bundle exec rspec",
        "./mvnw clean verify",
        "nix develop -c golangci-lint run",
        "corepack pnpm test",
        "node --run lint",
        "bin/ci",
        "bash scripts/test.sh",
        "gofmt -l .",
        "ninja -C build"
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
        "pytest --collect-only",
        "jest --listTests",
        "cargo nextest list",
        "tsc --init",
        "ctest -N",
        "./gradlew bootRun -x test",
        "golangci-lint version",
        "command -v pytest",
        "pnpm upgrade vitest",
        "npm run test:watch",
        "mise tasks",
        "uv add pytest",
        "gofmt -l -w .",
        "node --run dev",
        "/usr/bin/test -f x",
        "ninja -t targets",
        "bash -c 'echo pytest'"
    )]
    line: &str,
) {
    assert_eq!(find(line, Some(true), &[]), []);
}

#[rstest]
#[case("cd a && A=1 cargo test 2>&1", Passed, Failed)]
#[case("(cd a && cargo test) > log", Passed, Failed)]
#[case("git add -A; timeout 9 cargo test", Passed, Failed)]
#[case("timeout -k 5 60 cargo test", Passed, Failed)]
#[case("set -o pipefail; cargo test | tail", Passed, Unknown)]
#[case("cargo test && git commit -m x", Passed, Unknown)]
#[case("./generate && cargo test", Passed, Unknown)]
#[case("set -e; ./generate; cargo test", Passed, Unknown)]
#[case("/bin/zsh -lc 'cd a && cargo test'", Passed, Failed)]
#[case("A=1 bash -c \"cargo test\" 2>&1", Passed, Failed)]
#[case("bash -ec './generate; cargo test'", Passed, Unknown)]
#[case("./generate && { cd a; cargo test; }", Passed, Unknown)]
#[case("bash -c 'cargo test; true'", Unknown, Unknown)]
#[case("bash -c 'cargo test' | tail", Unknown, Unknown)]
#[case("cargo test | tail -5", Unknown, Unknown)]
#[case("for n in 1 2; do cargo test; done", Unknown, Unknown)]
#[case("if ./ready; then cargo test; fi", Unknown, Unknown)]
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
        find(line, succeeded, &[]).pop().map(|found| (found.command, found.result.outcome))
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
#[case("pytest | tee log", true)]
#[case("pytest && echo x | tee src/b.py", false)]
#[case("cargo test && handoff restore", false)]
fn a_later_edit_leaves_the_tested_content_unknown(#[case] line: &str, #[case] known: bool) {
    assert_eq!(find(line, Some(true), &[])[0].tree_is_as_it_ran, known);
}

#[rstest]
#[case("cd a; if [ -d b ]; then cd b; pytest; fi", Some("a/b"))]
#[case("cd a; if [ -d b ]; then echo b; fi; pytest", Some("a"))]
#[case("if [ -d b ]; then cd b; fi; pytest", None)]
#[case("if [ -d b ]; then cd b; else pytest; fi", None)]
#[case("(cd a && ls); cd ./b && pytest", Some("b"))]
#[case("cd $dir && pytest", None)]
fn a_folder_that_may_not_have_been_entered_is_unknown(
    #[case] line: &str,
    #[case] folder: Option<&str>,
) {
    assert_eq!(find(line, Some(true), &[])[0].folder, folder.map(Into::into));
}

fn find(line: &str, succeeded: Option<bool>, extra_checks: &[String]) -> Vec<FoundCheck> {
    let line = without_inner_shells(line);
    ScriptChecks::find(&Script::parse(&line, None), extra_checks)
        .settle(&Ending { succeeded, ..Ending::default() })
}

#[rstest]
#[case("cargo test && cargo install --path .", false)]
#[case("cargo fmt && cargo test && cp target/x ~/bin", false)]
#[case("cargo test; git stash pop", true)]
#[case("git checkout main && cargo test; git checkout -", true)]
fn only_files_that_are_put_back_make_a_run_one_on_other_files(
    #[case] line: &str,
    #[case] expected: bool,
) {
    assert_eq!(find(line, Some(true), &[])[0].ran_on_other_files, expected);
}

/// Each check's outcome, and its summary if it has one.
fn read(line: &str, ending: &Ending) -> Vec<String> {
    let mut results = Vec::new();
    for FoundCheck { result, .. } in
        ScriptChecks::find(&Script::parse(line, None), &[]).settle(ending)
    {
        results.push(match result.summary {
            Some(summary) => format!("{}: {summary}", result.outcome),
            None => result.outcome.to_string(),
        });
    }
    results
}

fn ending(succeeded: bool, output: &str) -> Ending {
    Ending { succeeded: Some(succeeded), output: output.into(), ..Ending::default() }
}

const DEV: &str = "Finished `dev` profile [unoptimized] target(s) in 0.1s";
const TEST: &str = "Finished `test` profile [unoptimized] target(s) in 0.1s";
const BROKEN: &str = "error: could not compile `a` (lib)";
const OK: &str = "test result: ok. 300 passed; 0 failed";

#[rstest]
#[case("pytest -q 2>&1 | tail -5", "1 failed, 78 passed in 0.4s", &["failed: 1 failed, 78 passed in 0.4s"])]
#[case("cargo test | tail -15", &format!("{OK}\n{OK}"), &["passed"])]
#[case("cargo test 2>&1 | grep \"test result\"", &format!("{OK}\n{OK}"), &["passed: test result: ok. 600 passed; 0 failed; 0 ignored"])]
#[case("cargo test 2>&1 | grep -E '^test result|FAILED'", OK, &["passed: test result: ok. 300 passed; 0 failed"])]
#[case("cargo test 2>&1 | grep 'test result: ok'", OK, &["unknown"])]
#[case("cargo test 2>&1 | grep 'test result'", "", &["unknown"])]
#[case("cargo test | head -3", OK, &["unknown"])]
#[case("cargo test | grep result", OK, &["unknown"])]
#[case("cargo test | grep result | tail -1", OK, &["unknown"])]
#[case("cargo test 2>/dev/null | tail", OK, &["unknown"])]
#[case("timeout 9 cargo test | tail", OK, &["unknown"])]
#[case("cargo test | tail; git status", &format!("{OK}\nrunning 4 tests\nOn branch main"), &["unknown"])]
#[case("cargo test | tail", &format!("{OK}\nerror: test failed, to rerun"), &["failed: error: test failed, to rerun"])]
#[case("cargo test", &format!("{OK}\ntest result: ok. 1 passed; 0 failed"), &["passed: test result: ok. 301 passed; 0 failed; 0 ignored"])]
#[case("pytest | tail -1; ruff format --check .", "3 passed in 0.1s", &["passed: 3 passed in 0.1s", "passed"])]
#[case("pytest a | tail -1; pytest b | tail -1", "1 failed in 0.1s\n3 passed in 0.1s", &["failed: 1 failed in 0.1s", "passed: 3 passed in 0.1s"])]
#[case("pytest a | tail -1; pytest b | tail -1", "Killed\n3 passed in 0.1s", &["unknown", "unknown"])]
#[case("go build | head && go test | tail", "# a [a.test]\n./a_test.go:3:1: undefined: x\nFAIL\ta [build failed]", &["unknown", "failed: FAIL a [build failed]"])]
#[case("go build | head && go vet | head && go test | tail", "ok  \ta\t0.1s", &["passed", "passed", "passed: ok a 0.1s"])]
#[case("gofmt -l .", "", &["passed"])]
#[case("gofmt -l .; ls", "a.go", &["unknown"])]
#[case("gofmt -l . && echo clean", "lex/a.go\nclean", &["failed: lex/a.go"])]
#[case("cmake --build b | tail -2; ls", "[100%] Built target a\ngmake: *** [all] Error 2\nb", &["failed: gmake: *** [all] Error 2"])]
#[case("for d in a b; do\npytest $d | tail -1\ndone", "3 passed in 0.1s", &["unknown"])]
#[case("pytest a | tail -1; echo ---; pytest b | tail -1", "1 failed in 0.1s\n---\n3 passed in 0.1s", &["failed: 1 failed in 0.1s", "passed: 3 passed in 0.1s"])]
#[case("if [ -d a ]; then pytest a; fi", "1 failed in 0.1s", &["failed: 1 failed in 0.1s"])]
#[case("if ! pytest a; then pytest b; fi", "3 passed in 0.1s", &["unknown"])]
#[case("if pytest a; then\npytest b\nfi", "1 failed in 0.1s", &["unknown"])]
#[case("cat old.log; pytest | tail -1", "1 failed in 0.1s\nKilled", &["unknown"])]
#[case("pytest > log 2>&1; tail -1 log", "1 failed in 0.1s", &["failed: 1 failed in 0.1s"])]
#[case("pytest > log; ./report", "1 failed in 0.1s", &["unknown"])]
#[case("npm test", "✓ returns 404 error\nTask 2 failed", &["passed"])]
#[case("npm test | tail", "Task 2 failed\n  2 passing (4ms)", &["passed: 2 passing (4ms)"])]
#[case("npm test | tail", "  2 passing (4ms)\nsome later step broke", &["unknown"])]
#[case("mise run test 2>&1 | tail", "[test] ok  \tapp\t0.1s\n[test] Finished in 2s", &["passed: [test] ok app 0.1s"])]
#[case("mvn verify | tail", "[INFO] Tests run: 4, Failures: 0\n[INFO] BUILD FAILURE", &["failed: [INFO] BUILD FAILURE"])]
#[case("go test ./... | tail", "ok  \ta\t0.1s\nok  \tb\t(cached)", &["passed: ok in 2 packages"])]
#[case("go build ./... 2>&1 | head && echo OK", "OK", &["passed"])]
#[case("go build ./... 2>&1 | head && echo OK", "a.go:1:2: undefined: x\nOK", &["failed: a.go:1:2: undefined: x"])]
#[case("bun run lint | tail", "$ eslint .", &["passed"])]
#[case("bun run lint | head -1", "$ eslint .", &["unknown"])]
#[case("tsc | grep mine", "", &["unknown"])]
#[case("./generate && tsc | head; true", "", &["unknown"])]
#[case("make lint && echo clean || echo dirty", "clean", &["passed"])]
#[case("make lint; echo \"exit: $?\"", "exit: 2", &["failed"])]
#[case("make lint | tail; echo \"exit: $?\"", "exit: 0", &["unknown"])]
#[case("make lint | tail; echo \"exit=${PIPESTATUS[0]}\"", "exit=0", &["passed"])]
fn when_the_line_succeeds(#[case] line: &str, #[case] output: &str, #[case] expected: &[&str]) {
    assert_eq!(read(line, &ending(true, output)), expected);
}

const NONE_LEFT: &str =
    "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 7 filtered out";
const NO_DOC_TESTS: &str =
    "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out";

#[rstest]
#[case("pytest", "2 skipped in 0.01s", false)]
#[case("pytest", "1 passed, 2 skipped in 0.01s", true)]
#[case("cargo test typo", NONE_LEFT, false)]
#[case("cargo test typo | tail -3", NONE_LEFT, false)]
#[case("cargo test", NO_DOC_TESTS, false)]
#[case("cargo test", &format!("{OK}\n{NO_DOC_TESTS}"), true)]
#[case("cargo test | tail -3", NO_DOC_TESTS, true)]
#[case(
    "go test -run Typo ./...",
    "ok  \ta\t0.1s [no tests to run]\n?   \tb\t[no test files]",
    false
)]
#[case("go test ./...", "ok  \ta\t0.1s\n?   \tb\t[no test files]", true)]
#[case("npm test", "Test Suites: 1 skipped, 0 of 1 total\nTests:       2 skipped, 2 total", false)]
#[case("npx vitest run", " Test Files  1 skipped (1)\n      Tests  2 skipped (2)", false)]
#[case("node --test", "# pass 0\n# fail 0", false)]
#[case("make test", &format!("{DEV}\n{NONE_LEFT}"), false)]
fn a_run_of_no_tests_is_no_pass(#[case] line: &str, #[case] output: &str, #[case] passes: bool) {
    let result = read(line, &ending(true, output)).remove(0);
    assert!(result.starts_with(if passes { "passed" } else { "unknown: no test ran" }), "{result}");
}

#[rstest]
#[case(&[DEV, "Compiling a v1", TEST, OK], [Passed, Passed])]
#[case(&[BROKEN, TEST, OK], [Failed, Passed])]
#[case(&[DEV, BROKEN], [Passed, Failed])]
#[case(&["error: no such command", TEST, OK], [Unknown, Passed])]
fn clippy_and_the_tests_after_it_each_get_their_own_outcome(
    #[case] lines: &[&str],
    #[case] expected: [Outcome; 2],
) {
    let script = Script::parse("cargo clippy | tail -1 && cargo test | tail", None);
    let line = ScriptChecks::find(&script, &[]);
    let found = line.settle(&ending(true, &lines.join("\n")));
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.result.outcome)), expected);
}

#[test]
fn a_later_checks_failure_shows_that_the_earlier_one_passed() {
    let output = "test result: FAILED. 1 passed; 1 failed";
    assert_eq!(
        read("cargo fmt --check && cargo test", &ending(false, output)),
        ["passed".into(), format!("failed: {output}")]
    );
}

#[rstest]
#[case("cargo test", false, "failed")]
#[case("cargo test | cat", true, "unknown")]
fn output_with_no_end_keeps_no_success(
    #[case] line: &str,
    #[case] succeeded: bool,
    #[case] expected: &str,
) {
    assert_eq!(read(line, &Ending { lacks_its_end: true, ..ending(succeeded, OK) }), [expected]);
}

/// Each run in the file is `$ COMMAND`, then `exit N` and what must be read, then its last lines.
#[test]
fn real_runners_are_read_through_a_pipe() {
    let runs = include_str!("../../runner-output/closing-lines.txt");
    let mut count = 0;
    for run in runs.split("\n$ ").skip(1) {
        let [command, about, output] = run.splitn(3, '\n').collect::<Vec<_>>()[..] else {
            panic!("{run}")
        };
        let [_, code, expected, ..] = about.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{run}")
        };
        let piped = format!("{command} 2>&1 | tail -n 12");
        let found =
            ScriptChecks::find(&Script::parse(&piped, None), &[]).settle(&ending(true, output));
        assert_eq!(found[0].result.outcome.as_str(), expected, "{run}");
        assert_ne!(expected, if code == "0" { "failed" } else { "passed" }, "{run}");
        count += 1;
    }
    assert!(count > 100);
}

#[rstest]
#[case("ls; git log --grep=commit | head; echo git commit", false)]
#[case("cargo test && handoff draft", false)]
#[case("git -C . -c a.b=c commit", true)]
#[case("git ci", true)]
#[case("make check", true)]
#[case("./release.sh", true)]
#[case("echo $(./release.sh)", true)]
fn only_some_commands_could_commit(#[case] line: &str, #[case] expected: bool) {
    assert_eq!(ScriptChecks::find(&Script::parse(line, None), &[]).could_commit(), expected);
}
