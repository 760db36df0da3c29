//! Patterns for a runner's lines. Compiling a regular expression would cost more than a whole hook.
//!
//! A pattern matches at the start of a line. `#` is a number, `@` a number above zero, `~` one
//! over itself such as `9/9`, `*` any text, `^` any without a blank, and a final `$` the end of the line. A space stands for any run of blanks, and `\` makes
//! the next character literal.

pub(super) fn matches(pattern: &str, line: &str) -> bool {
    let mut chars = pattern.chars();
    let Some(first) = chars.next() else { return true };
    let rest = match first {
        '$' if chars.as_str().is_empty() => return line.is_empty(),
        '*' => {
            let mut starts = line.char_indices().map(|(index, _)| index).chain([line.len()]);
            return starts.any(|start| matches(chars.as_str(), &line[start..]));
        }
        '^' => {
            let word = line.split(char::is_whitespace).next().unwrap_or(line);
            let mut starts = word.char_indices().map(|(index, _)| index).chain([word.len()]);
            return starts.any(|start| matches(chars.as_str(), &line[start..]));
        }
        '#' | '@' => after_number(line, first == '@'),
        '~' => after_number(line, true).and_then(|rest| {
            rest.strip_prefix('/')?.strip_prefix(&line[..line.len() - rest.len()])
        }),
        ' ' => line.strip_prefix(char::is_whitespace).map(str::trim_start),
        '\\' => chars.next().and_then(|literal| line.strip_prefix(literal)),
        literal => line.strip_prefix(literal),
    };
    rest.is_some_and(|rest| matches(chars.as_str(), rest))
}

fn after_number(text: &str, must_be_positive: bool) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    let significant = if must_be_positive { digits.trim_start_matches('0') } else { digits };
    (!significant.is_empty()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("@ failed, * in #", "10 failed, 2 passed in 0.1s", true)]
    #[case("@ failed", "0 failed", false)]
    #[case("@ failed", "Task 2 failed", false)]
    #[case("FAIL$", "FAILED", false)]
    #[case("ok * #.#s", "ok  \ttoy\t0.3s", true)]
    #[case(r"\# fail @", "# fail 1", true)]
    #[case("$ ", "$ make", true)]
    #[case("[~] ", "[12/12] Linking", true)]
    #[case("[~] ", "[1/12] Linking", false)]
    fn a_pattern_is_held_to_the_start(
        #[case] pattern: &str,
        #[case] line: &str,
        #[case] expected: bool,
    ) {
        assert_eq!(super::matches(pattern, line), expected);
    }
}
