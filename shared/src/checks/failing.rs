//! The names of the tests that failed, as pytest, cargo, nextest, go, jest and vitest print them.

use super::closing::without_task_name;

const MAX_NAMES: usize = 3;

/// The first few, each once.
pub(super) fn failing_tests(lines: &[String]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let mut is_in_cargos_list = false;
    for line in lines.iter().map(|line| without_task_name(line)) {
        let is_listed = is_in_cargos_list && !line.contains(' ');
        is_in_cargos_list = is_listed || line == "failures:";
        let name = if is_listed { Some(line) } else { name_in(line) };
        if let Some(name) = name.filter(|name| names.iter().all(|known| known != name)) {
            names.push(name.into());
        }
        if names.len() == MAX_NAMES {
            break;
        }
    }
    names
}

fn name_in(line: &str) -> Option<&str> {
    let (first, rest) = line.split_once(' ')?;
    let rest = rest.trim_start();
    match first {
        "FAILED" | "ERROR" => rest.split(" - ").next().filter(|name| name.contains(".py::")),
        "test" => rest.strip_suffix(" ... FAILED"),
        "---" => rest.strip_prefix("FAIL: ")?.split(' ').next(),
        // Nextest gives a time and the test's program first.
        "FAIL" if rest.starts_with('[') => rest.rsplit(' ').next(),
        "FAIL" => Some(rest).filter(|name| name.contains(" > ")),
        "●" => Some(rest).filter(|name| !matches!(*name, "Console" | "Test suite failed to run")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::checks::closing::plain_lines;

    #[rstest]
    #[case::pytest("FAILED t.py::test_a[x y] - assert 1 == 2\nERROR t.py::test_b\nERROR no file", &["t.py::test_a[x y]", "t.py::test_b"])]
    #[case::cargo("test a::b ... FAILED\ntest a::c ... ok\nfailures:\n---- a::b stdout ----\nboom\nfailures:\n    a::b", &["a::b"])]
    #[case::cargo_through_tail("failures:\n    a\n    b\n    c\n    d\n\ntest result: FAILED.", &["a", "b", "c"])]
    #[case::nextest("        FAIL [   0.021s] (2/2) toy lex::raw", &["lex::raw"])]
    #[case::go("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/raw (0.00s)\nFAIL\ttoy\t0.1s", &["TestA", "TestA/raw"])]
    #[case::jest("FAIL ./a.test.js\n  ● Console\n  ● lexer › raw strings\n  ● top", &["lexer › raw strings", "top"])]
    #[case::vitest("\u{1b}[1m FAIL \u{1b}[49m a.test.js > lexer > raw", &["a.test.js > lexer > raw"])]
    #[case::a_build("error: could not compile `a`", &[])]
    fn the_first_three_are_named(#[case] output: &str, #[case] names: &[&str]) {
        assert_eq!(super::failing_tests(&plain_lines(output)), names);
    }
}
