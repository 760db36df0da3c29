//! Telling lines, by which work is recognised after it has been edited further.
//!
//! A line is telling if it has three or more letters or digits. A brace or a blank line is found
//! in any version of a file, and so proves nothing.

use std::collections::HashSet;
use std::num::Wrapping;

use crate::model::text::fnv1a;
use crate::model::{Edit, LineId};

/// The telling lines of one version of a file, however they are indented.
#[derive(Default)]
pub(super) struct Lines {
    in_order: Vec<LineId>,
    /// Every line that is not blank, telling or not.
    present: HashSet<LineId>,
    bytes: usize,
}

impl Lines {
    /// A binary file has none.
    pub fn of(text: &[u8]) -> Self {
        let mut lines = Self { bytes: text.len(), ..Self::default() };
        if text.contains(&0) {
            return lines;
        }
        for line in String::from_utf8_lossy(text).lines() {
            let id = LineId::of(line.trim());
            if !line.trim().is_empty() && lines.present.insert(id) && is_telling(line) {
                lines.in_order.push(id);
            }
        }
        lines
    }

    pub fn has(&self, line: &LineId) -> bool {
        self.present.contains(line)
    }

    /// The length of the text.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Those lines of `text` that have these ids.
    pub fn text_of(text: &[u8], ids: &[LineId]) -> Vec<String> {
        let mut ids: HashSet<_> = ids.iter().collect();
        let text = String::from_utf8_lossy(text);
        text.lines().filter(|line| ids.remove(&LineId::of(line.trim()))).map(Into::into).collect()
    }

    /// What turns these lines into `newer`.
    pub fn edit_to(&self, newer: &Self) -> Edit {
        Edit { added: newer.not_in(self), removed: self.not_in(newer) }
    }

    fn not_in(&self, other: &Self) -> Vec<LineId> {
        self.in_order.iter().filter(|id| !other.present.contains(id)).copied().collect()
    }

    /// How many of an edit's added lines are here or, if it only removes, how many are still gone.
    pub fn kept_of(&self, edit: &Edit) -> usize {
        if edit.added.is_empty() {
            edit.removed.iter().filter(|id| !self.present.contains(id)).count()
        } else {
            edit.added.iter().filter(|id| self.present.contains(id)).count()
        }
    }

    /// Whether this text had lines, and `newer` has not one of them.
    pub fn is_replaced_by(&self, newer: &Self) -> bool {
        !self.present.is_empty() && self.present.is_disjoint(&newer.present)
    }

    pub fn has_half_of(&self, edit: &Edit) -> bool {
        edit.size() > 0 && 2 * self.kept_of(edit) >= edit.size()
    }

    pub fn has_all_of(&self, edit: &Edit) -> bool {
        edit.size() > 0
            && edit.added.iter().all(|id| self.present.contains(id))
            && edit.removed.iter().all(|id| !self.present.contains(id))
    }
}

fn is_telling(line: &str) -> bool {
    line.chars().filter(|c| c.is_alphanumeric()).nth(2).is_some()
}

/// The sum of the hashes of all of a text's lines.
///
/// Two changes that remove and add the same lines move the sum by the same amount, wherever in
/// the file they do it. So any two versions are compared by one subtraction, with no diff.
pub(super) fn line_sum(text: &[u8]) -> Wrapping<u64> {
    let mut sum = Wrapping(0);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        // FNV is nearly linear in its last bytes, so that "1" to "2" would equal "3" to "4".
        let hash = fnv1a(line);
        let mixed = (hash ^ (hash >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        sum += mixed ^ (mixed >> 32);
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indentation_and_punctuation_are_no_work() {
        let old = Lines::of(b"fn main() {\nrun();\n}\n");
        let edit = old.edit_to(&Lines::of(b"fn main() {\n    run();\n    {}\n    stop();\n}\n"));
        assert_eq!(edit, Edit { added: vec![LineId::of("stop();")], removed: Vec::new() });
    }

    #[test]
    fn a_removal_is_kept_while_its_lines_are_gone() {
        let old = Lines::of(b"one\ntwo\nthree\n");
        let edit = old.edit_to(&Lines::of(b"one\n"));
        assert_eq!([old.kept_of(&edit), Lines::of(b"one\ntwo\n").kept_of(&edit)], [0, 1]);
    }

    #[test]
    fn the_same_change_moves_the_sum_alike_and_another_does_not() {
        let change = line_sum(b"v2\na\n") - line_sum(b"v1\na\n");
        assert_eq!(line_sum(b"b\nv2\n") - line_sum(b"b\nv1\n"), change);
        assert_ne!(line_sum(b"v4\na\n") - line_sum(b"v3\na\n"), change);
    }
}
