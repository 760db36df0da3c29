//! The programs that run checks: how each is called, and the lines with which it ends a run.
//!
//! The lines are patterns as `pattern` describes them. shared/runner-output has real output for most.

pub(super) struct Runner {
    /// The words that run it, options aside. A word that starts with `-` must be among the options.
    pub commands: &'static [&'static str],
    /// With one of these, it only lists, prints or sets something up.
    pub inert: &'static [&'static str],
    /// Each shows that the run failed. The earlier in the list, the better a summary it makes.
    pub failed: &'static [&'static str],
    /// How many of the first of `failed` are lines that close a run. If any are, a run prints one
    /// closing line and no more: one of those, or one of `passed`.
    pub closing: usize,
    /// Lines that fit `failed`, and that only another runner can have printed.
    pub foreign: &'static [&'static str],
    /// Each shows that the run passed, if it is how the run ended.
    pub passed: &'static [&'static str],
    /// These prove nothing, but sum up a run that passed better than the line that proves it.
    pub counts: &'static [&'static str],
    /// Each sums up a run, or a part of one, in which no test ran.
    pub no_tests: &'static [&'static str],
    /// What it may print after a line of `passed`, or without meaning anything by it.
    pub trailing: &'static [&'static str],
    /// Each shows that more was begun, so that an earlier line of `passed` was not the end.
    pub begins: &'static [&'static str],
    /// Whether it prints nothing when it passes, and something when it does not.
    pub is_silent: bool,
    /// Whether it exits with 0 whatever it finds.
    pub always_succeeds: bool,
}

const NONE: Runner = Runner {
    commands: &[],
    inert: &[],
    failed: &[],
    closing: 0,
    foreign: &[],
    passed: &[],
    counts: &[],
    no_tests: &[],
    trailing: &[],
    begins: &[],
    is_silent: false,
    always_succeeds: false,
};

/// With one of these, no program runs a check to its end.
#[rustfmt::skip]
pub(super) const INERT: &[&str] = &[
    "--help", "-h", "--version", "version", "help", "--watch", "--watchAll", "--dry-run", "--list", "--init",
];

#[rustfmt::skip]
pub(super) const RUNNERS: &[Runner] = &[
    Runner {
        commands: &["cargo test --no-run", "cargo build", "cargo b", "cargo check", "cargo c", "cargo clippy", "cargo doc"],
        failed: &["error: could not compile", "error: could not document", "error: failed to run custom build", "error[E#]"],
        closing: 3,
        passed: &["Finished * in #"],
        trailing: &["Executable ", "Generated ", "warning: the following packages", "note: to see what the problems"],
        begins: &["Compiling ", "Checking "],
        ..NONE
    },
    Runner {
        commands: &["cargo test", "cargo t", "cargo test-sbf"],
        failed: &["test result: FAILED.", "error: could not compile", "error: test failed", "error: doctest failed", "error: @ target* failed", "error[E#]", "test * ... FAILED$"],
        passed: &["test result: ok."],
        no_tests: &["test result: ok. 0 passed"],
        trailing: &["all doctests ran in", "Finished `test` ", "Finished `release` ", "Finished test [", "Finished release ["],
        begins: &["Finished `test` ", "running # test", "Running *(", "Doc-tests "],
        ..NONE
    },
    Runner {
        commands: &["cargo nextest run", "cargo nextest r"],
        failed: &["Summary [*] * run: *, @ failed", "error: could not compile", "error: test run failed", "error: no tests to run"],
        passed: &["Summary [*] @ test run: @ passed", "Summary [*] @ tests run: @ passed"],
        no_tests: &["Summary [*] 0 tests run"],
        trailing: &["Finished `test` ", "Finished `release` "],
        begins: &["Finished `test` ", "Nextest run ID"],
        ..NONE
    },
    Runner { commands: &["cargo fmt --check"], failed: &["Diff in *:#"], is_silent: true, ..NONE },
    Runner {
        commands: &["pytest", "py.test"],
        inert: &["--collect-only", "--co", "--fixtures", "--markers", "--setup-plan"],
        failed: &["@ failed in #", "@ failed, * in #", "@ error in #", "@ errors in #", "# *, @ error* in #", "FAIL Required test coverage", "FAILED *.py::", "ERROR *.py::"],
        closing: 5,
        passed: &["@ passed in #", "@ passed, * in #"],
        no_tests: &["# skipped", "# deselected", "no tests ran"],
        trailing: &["sys:#: *Warning"],
        begins: &["test session starts"],
        ..NONE
    },
    Runner {
        commands: &["unittest", "manage.py test"],
        failed: &["FAILED (failures=", "FAILED (errors=", "FAILED (unexpected successes="],
        closing: 3,
        passed: &["OK$", "OK (skipped=", "OK (expected failures="],
        counts: &["Ran # test* in #"],
        no_tests: &["Ran 0 tests"],
        trailing: &["Destroying test database"],
        ..NONE
    },
    Runner {
        commands: &["mypy"],
        failed: &["Found @ error* in # file", "*.py:#: error: "],
        closing: 1,
        passed: &["Success: no issues found"],
        ..NONE
    },
    Runner {
        commands: &["pyright", "basedpyright"],
        failed: &["@ error*, # warning*, # "],
        closing: 1,
        passed: &["0 errors, # warning*, # "],
        trailing: &["WARNING: there is a new pyright version", "Please install the new version"],
        ..NONE
    },
    Runner {
        commands: &["ruff check", "ty check"],
        inert: &["--show-settings", "--show-files"],
        failed: &["Found @ error.$", "Found @ errors.$", "Found @ error* (# fixed, @ remaining)"],
        closing: 3,
        passed: &["All checks passed!", "Found # error* (# fixed, 0 remaining)"],
        ..NONE
    },
    Runner {
        commands: &["ruff format --check"],
        failed: &["@ file* would be reformatted", "Would reformat: "],
        closing: 1,
        passed: &["@ file already formatted$", "@ files already formatted$"],
        ..NONE
    },
    Runner {
        commands: &["black --check"],
        failed: &["@ file* would be reformatted", "*@ file* would fail to reformat", "Oh no! 💥"],
        passed: &["@ file would be left unchanged.$", "@ files would be left unchanged.$"],
        ..NONE
    },
    Runner { commands: &["flake8"], failed: &["*.py:#:#: E#", "*.py:#:#: F#", "*.py:#:#: W#"], is_silent: true, ..NONE },
    Runner { commands: &["pylint"], passed: &["Your code has been rated at 10.00/10"], ..NONE },
    Runner {
        commands: &["jest", "react-scripts test"],
        inert: &["--listTests", "--showConfig", "--clearCache"],
        failed: &["Tests: @ failed", "Test Suites: @ failed", "Jest: * threshold * not met", "No tests found, exiting with code 1", "FAIL *.test.", "FAIL *.spec."],
        passed: &["Test Suites: @ passed", "Test Suites: # skipped, @ passed"],
        counts: &["Tests: *# total"],
        no_tests: &["Tests: # skipped, # total", "Tests: 0 total", "No tests found"],
        trailing: &["Snapshots: ", "Time: #", "Ran all test suites", "Force exiting Jest"],
        ..NONE
    },
    Runner {
        commands: &["vitest"],
        inert: &["list", "watch", "dev", "init", "--ui"],
        failed: &["Tests @ failed", "Test Files @ failed", "Errors @ error", "ERROR: Coverage for", "No test files found, exiting with code 1", "FAIL *.test.", "FAIL *.spec."],
        passed: &["Test Files @ passed"],
        counts: &["Tests @ passed"],
        no_tests: &["Tests # skipped", "Tests no tests", "No test files found"],
        trailing: &["Start at ", "Duration #", "Type Errors no errors"],
        ..NONE
    },
    Runner { commands: &["mocha"], failed: &["@ failing$"], passed: &["@ passing (#"], no_tests: &["0 passing"], trailing: &["# pending$"], ..NONE },
    Runner {
        commands: &["node --test", "tsx --test"],
        failed: &[r"\# fail @$", "ℹ fail @$", r"\# cancelled @$", "ℹ cancelled @$", "✖ failing tests:"],
        passed: &[r"\# fail 0$", "ℹ fail 0$"],
        counts: &[r"\# pass #$", "ℹ pass #$"],
        no_tests: &[r"\# pass 0$", "ℹ pass 0$"],
        trailing: &[r"\# cancelled 0", r"\# skipped #", r"\# todo #", r"\# duration_ms", "ℹ "],
        ..NONE
    },
    Runner {
        commands: &["bun test"],
        failed: &["@ fail$", "@ error$", "@ errors$", "(fail) "],
        passed: &["0 fail$"],
        counts: &["# pass$"],
        no_tests: &["0 pass$"],
        trailing: &["# expect() calls", "# snapshot", "snapshots: ", "Ran # test* across # file"],
        ..NONE
    },
    Runner {
        commands: &["deno test"],
        failed: &["FAILED | # passed", "error: Test failed", "error: Type checking failed"],
        closing: 1,
        passed: &["ok | @ passed"],
        no_tests: &["ok | 0 passed"],
        ..NONE
    },
    Runner {
        commands: &["playwright test"],
        inert: &["--ui"],
        failed: &["@ failed$", "Error: No tests found"],
        // It lists the failures first, so its last line says "passed" either way.
        counts: &["@ passed (#", "@ passed$"],
        ..NONE
    },
    Runner {
        commands: &["tsc", "vue-tsc", "tsgo"],
        inert: &["--showConfig", "--listFilesOnly", "-v", "-w"],
        failed: &["Found @ error in *:#", "Found @ errors in the same file", "Found @ errors in # files.", "*(#,#): error TS#", "*:#:# - error TS#", "error TS#"],
        is_silent: true,
        ..NONE
    },
    Runner {
        commands: &["eslint", "textlint"],
        inert: &["--print-config"],
        failed: &["✖ # problem* (@ error", "ESLint found too many warnings", "Oops! Something went wrong!"],
        passed: &["✖ # problem* (0 errors"],
        trailing: &["0 errors and # warning* potentially fixable"],
        is_silent: true,
        ..NONE
    },
    Runner {
        commands: &["prettier --check", "prettier -c"],
        failed: &["[warn] Code style issues found", "Error occurred when checking code style", "[error] No files matching"],
        passed: &["All matched files use Prettier code style!"],
        ..NONE
    },
    Runner {
        commands: &["biome check", "biome lint", "biome ci"],
        failed: &["Found @ error.$", "Found @ errors.$", "× Some * were emitted"],
        passed: &["Checked @ file* in #"],
        trailing: &["Found # warning", "Found # info"],
        ..NONE
    },
    Runner { commands: &["markdownlint-cli2"], failed: &["Summary: @ error(s)", "*.md*:# error MD#/"], passed: &["Summary: 0 error(s)"], ..NONE },
    Runner { commands: &["markdownlint"], failed: &["*.md:#* MD#/"], is_silent: true, ..NONE },
    Runner {
        commands: &["vite build"],
        failed: &["✗ Build failed in", "error during build:"],
        passed: &["✓ built in #"],
        ..NONE
    },
    Runner {
        commands: &["next build", "next lint"],
        failed: &["Failed to compile.", "> Build error occurred", "> Build failed because", "Error: Turbopack build failed", "Error occurred prerendering page", "Export encountered an error on", "Next.js build worker exited with code: @", "at printBuildErrors (", "Failed to type check."],
        passed: &["✔ No ESLint warnings or errors", "○ (Static) prerendered"],
        trailing: &["● (SSG)", "ƒ (Dynamic)"],
        ..NONE
    },
    Runner {
        commands: &["go test", "gotestsum"],
        inert: &["-list", "-n"],
        failed: &["FAIL * #.#s$", "FAIL * [build failed]", "FAIL * [setup failed]", "--- FAIL: ", "FAIL$"],
        passed: &["ok * #.#s", "ok * (cached)"],
        no_tests: &["ok * [no tests to run]", "? * [no test files]"],
        trailing: &["? * [no test files]", "*coverage: #.#% of statements", "DONE # tests in"],
        begins: &["RUN Test"],
        ..NONE
    },
    Runner {
        commands: &["go build"],
        inert: &["-n"],
        failed: &["*.go:#:#: "],
        foreign: &["*_test.go:#:#: "],
        trailing: &["go: downloading "],
        is_silent: true,
        ..NONE
    },
    Runner { commands: &["go vet", "staticcheck"], inert: &["-n"], failed: &["*.go:#:#: "], trailing: &["go: downloading "], is_silent: true, ..NONE },
    Runner { commands: &["gofmt -l", "gofumpt -l", "goimports -l"], inert: &["-w"], failed: &["^.go$"], is_silent: true, always_succeeds: true, ..NONE },
    Runner { commands: &["golangci-lint run"], failed: &["@ issues:$", "*.go:#:#: * (*)$"], passed: &["0 issues.$"], ..NONE },
    Runner {
        commands: &["ctest"],
        inert: &["-N", "--show-only"],
        failed: &["#% tests passed, @ tests failed", "The following tests FAILED:", "Errors while running CTest"],
        closing: 1,
        passed: &["100% tests passed"],
        no_tests: &["No tests were found"],
        trailing: &["Total Test time", "Label Time Summary:", "Subproject Time Summary:", "^ = #.# sec"],
        ..NONE
    },
    Runner {
        commands: &["rspec"],
        failed: &["# example*, @ failure", "# example*, * error* occurred outside", "Failed examples:$"],
        closing: 2,
        passed: &["@ example, 0 failures", "@ examples, 0 failures"],
        no_tests: &["0 examples"],
        trailing: &["Randomized with seed"],
        ..NONE
    },
    Runner {
        commands: &["rails test", "rake test"],
        failed: &["# runs, # assertions, @ failures", "# runs, # assertions, # failures, @ errors"],
        passed: &["@ runs, # assertions, 0 failures, 0 errors"],
        no_tests: &["0 runs"],
        trailing: &["You have skipped tests"],
        ..NONE
    },
    Runner {
        commands: &["rubocop"],
        // With corrections it may have mended every offence, so only the plain forms are believed.
        failed: &["# file* inspected, @ offense* detected$", "# file* inspected, @ offense* detected, # offense* autocorrectable$"],
        passed: &["# file* inspected, no offenses detected"],
        ..NONE
    },
    Runner {
        commands: &["phpunit"],
        inert: &["--list-tests", "--list-suites", "--list-groups"],
        failed: &["Tests: #, Assertions: *Failures: @", "Tests: #, Assertions: *Errors: @", "FAILURES!$", "ERRORS!$"],
        passed: &["OK (@ test"],
        no_tests: &["No tests executed"],
        ..NONE
    },
    Runner {
        commands: &["mix test"],
        failed: &["# *test*, @ failure", "Compilation error in file"],
        passed: &["@ *test*, 0 failures"],
        no_tests: &["There are no tests to run", "0 tests"],
        trailing: &["Randomized with seed"],
        ..NONE
    },
    Runner {
        commands: &["mvn test", "mvn verify", "mvn compile", "mvn package", "mvn install", "mvn test-compile"],
        failed: &["[INFO] BUILD FAILURE", "BUILD FAILURE", "[ERROR] Tests run: #", "[ERROR] Failed to execute goal", "[ERROR] [Help #]"],
        passed: &["[INFO] BUILD SUCCESS", "BUILD SUCCESS$"],
        trailing: &["[INFO] ---", "[INFO] Total time", "[INFO] Finished at"],
        ..NONE
    },
    Runner {
        commands: &["gradle test", "gradle check", "gradle build", "gradle assemble", "gradle lint", "gradle compile"],
        failed: &["BUILD FAILED in", "FAILURE: Build failed"],
        passed: &["BUILD SUCCESSFUL in"],
        trailing: &["# actionable task", "Consider enabling configuration cache", "Configuration cache entry"],
        ..NONE
    },
    Runner {
        commands: &["dotnet build"],
        failed: &["@ Error(s)$", "Build FAILED."],
        passed: &["0 Error(s)$"],
        trailing: &["Time Elapsed"],
        ..NONE
    },
    // It ends with one line for each project, so the last does not speak for the others.
    Runner { commands: &["dotnet test"], inert: &["--list-tests"], failed: &["Failed! - Failed: @"], counts: &["Passed! - Failed: 0"], ..NONE },
    Runner {
        commands: &["cmake --build", "ninja"],
        inert: &["-t", "-n", "clean"],
        failed: &["ninja: build stopped: ", "ninja: error: ", r"gmake: \*\*\* ", r"make: \*\*\* ", r"gmake[#]: \*\*\* ", r"make[#]: \*\*\* "],
        passed: &["[100%] Built target ", "[~] Linking ", "ninja: no work to do."],
        begins: &["[#/#] ", "[#%] ", "[ #%] "],
        ..NONE
    },
    Runner { commands: &["swift build"], passed: &["Build complete! ("], ..NONE },
    Runner { commands: &["dart analyze", "flutter analyze"], passed: &["No issues found!"], ..NONE },
    Runner { commands: &["shellcheck"], failed: &["*^-* SC# ("], is_silent: true, ..NONE },
    Runner {
        commands: &[
            "swift test", "deno lint", "deno check", "uv build", "mix compile", "flutter test", "dart test", "pre-commit run", "bun build", "oxlint", "nest build",
        ],
        ..NONE
    },
];

/// A task runner, which may call any of the others. These are the lines that it adds to theirs.
#[rustfmt::skip]
pub(super) const TASK_RUNNER: Runner = Runner {
    failed: &[
        r"make: \*\*\* ", r"gmake: \*\*\* ", "error: recipe * failed", "error: Recipe * failed", "ELIFECYCLE ", "npm error Lifecycle script", "npm ERR! code ELIFECYCLE",
        "npm error command failed", "error Command failed with exit code", "error: script * exited with code", "ERROR run failed: command",
        "ERROR task failed", "task: Failed to run task", "evaluation failed :(", "nox > Session * failed", r"nox > \* *: failed", "NX Running target* failed",
    ],
    passed: &["Done in #.#s.$", "Tasks: @ successful, # total", "congratulations :)", "nox > Session * was successful", "NX Successfully ran target"],
    trailing: &[
        r"make[#]: Leaving directory", "make: Leaving directory", "Cached: # cached", "Time: #", "Finished in #", "npm notice",
        "Nx read the output from the cache", "Run duration: ", "Cache: #/# hit", "Critical path: ", "Recoverable time: ",
    ],
    ..NONE
};
