//! The line in which a check's runner sums up its run.

use crate::model::text::clip;
use crate::note::secrets;

const SEARCHED_LINES: usize = 400;
const MAX_CHARS: usize = 140;

fn without_colours(line: &str) -> String {
    let mut parts = line.split('\u{1b}');
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| {
        part.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, text)| text)
    });
    std::iter::once(first).chain(rest).collect()
}

/// How telling a line is; 0 if it is no summary.
fn rank(line: &str) -> u8 {
    let line = line.to_lowercase();
    let words: Vec<_> =
        line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let counts = |nouns: &[&str]| {
        let is_count = |word: &str| word.parse::<u32>().is_ok_and(|n| n > 0);
        words.windows(2).any(|pair| is_count(pair[0]) && nouns.contains(&pair[1]))
    };
    let starts = |openings: &[&str]| {
        openings.iter().any(|opening| line.trim_start_matches("[info] ").starts_with(opening))
    };
    if starts(&["failed!", "build fail", "fail\t", "fail ", "error: could not compile"]) {
        3
    } else if counts(&[
        "failed", "failing", "fail", "failures", "error", "errors", "problem", "problems",
    ]) {
        4
    } else if counts(&["passed", "passing", "pass"]) || starts(&["passed!", "tests run:"]) {
        2
    } else {
        starts(&[
            "test result:",
            "build succe",
            "ok ",
            "ok\t",
            "finished ",
            "all checks passed",
            "success: no issues",
        ])
        .into()
    }
}

/// The last of the most telling lines: a failure outranks a success that comes after it.
pub(crate) fn summary(output: &str) -> Option<String> {
    let tail: Vec<_> =
        output.lines().rev().take(SEARCHED_LINES).filter(|line| line.len() < 1000).collect();
    let lines = tail
        .into_iter()
        .rev()
        .map(|line| without_colours(line).trim_matches([' ', '=']).to_owned());
    let best = lines.max_by_key(|line| rank(line)).filter(|line| rank(line) > 0)?;
    Some(clip(&secrets::mask(&best), MAX_CHARS))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case(
        "test result: FAILED. 3 passed; 1 failed\ntest result: ok. 9 passed; 0 failed",
        Some("test result: FAILED. 3 passed; 1 failed")
    )]
    #[case(
        "test result: ok. 9 passed; 0 failed\ntest result: ok. 0 passed; 0 failed",
        Some("test result: ok. 9 passed; 0 failed")
    )]
    #[case("x\n\u{1b}[32m===== 4 passed in 0.1s =====\u{1b}[0m\n", Some("4 passed in 0.1s"))]
    #[case("some other command's output", None)]
    fn the_runners_own_line_is_kept(#[case] output: &str, #[case] expected: Option<&str>) {
        assert_eq!(super::summary(output).as_deref(), expected);
    }
}
