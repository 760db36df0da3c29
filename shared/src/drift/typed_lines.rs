//! The lines of a file that no session wrote. They are the user's, and nothing but the user may lose them quietly.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::telling::Lines;
use crate::model::{Edit, LineId};

/// How many of them a version is known by.
const SAMPLE: usize = 40;
/// A line or two, such as a TODO, is replaced in the ordinary course of work.
const FEWEST_MISSED: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypedLines(Vec<LineId>);

impl TypedLines {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those of these lines that `text` still has.
    pub fn left_in(&self, text: &[u8]) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        let lines = Lines::of(text);
        Self(self.0.iter().copied().filter(|id| lines.has(id)).collect())
    }

    /// With the lines that `text` has, and neither its committed nor its earlier version had.
    pub fn with_new_in(mut self, text: &[u8], base: &[u8], earlier: &[u8]) -> Self {
        let (uncommitted, earlier) =
            (Lines::of(base).edit_to(&Lines::of(text)), Lines::of(earlier));
        self.0.extend(uncommitted.added.into_iter().filter(|id| !earlier.has(id)));
        Self(Edit { added: self.0, removed: Vec::new() }.sample(SAMPLE).added)
    }

    pub fn have_moved_to(&self, text: &[u8]) -> bool {
        self.0.len() >= FEWEST_MISSED && 2 * self.left_in(text).0.len() >= self.0.len()
    }

    /// Whether `now` has nearly none of these lines of `before`. A formatter or a rename also
    /// changes them all, but leaves most of their words.
    pub fn are_written_over(&self, before: &[u8], now: &[u8]) -> bool {
        if self.0.len() < FEWEST_MISSED || 10 * self.left_in(now).0.len() > self.0.len() {
            return false;
        }
        let (typed, now) =
            (Lines::text_of(before, &self.0).join("\n"), String::from_utf8_lossy(now));
        let (typed, now) = (names_in(&typed), names_in(&now));
        3 * typed.intersection(&now).count() < (2 * typed.len()).max(1)
    }
}

fn names_in(text: &str) -> HashSet<&str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.contains(char::is_alphabetic)).collect()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const TYPED: &str = "let sum = add(price, tax);\nlet net = sum - rebate;\nprint(net, sum);\n";

    #[rstest]
    #[case::another_text("fn main() {}\n".into(), true)]
    #[case::one_line_left("print(net, sum);\n".into(), false)]
    #[case::renamed(TYPED.replace("sum", "total"), false)]
    #[case::reformatted(TYPED.replace(' ', ""). replace("let", "let "), false)]
    fn when_typed_lines_are_written_over(#[case] now: String, #[case] expected: bool) {
        let typed = TypedLines::default().with_new_in(TYPED.as_bytes(), b"", b"");
        assert_eq!(typed.are_written_over(TYPED.as_bytes(), now.as_bytes()), expected);
    }
}
