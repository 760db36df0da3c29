//! Cuts versions of a file down to where they differ, so that comparing them costs what changed.

use std::collections::HashMap;

use crate::model::text::fnv1a;

/// About one line in this many ends a block.
const LINES_IN_A_BLOCK: u64 = 64;

/// The texts, less the blocks of lines that each of them has equally often.
pub(super) fn without_what_they_share<const N: usize>(texts: [&[u8]; N]) -> [Vec<u8>; N] {
    let texts = texts.map(blocks);
    let mut counts = HashMap::<&[u8], [u32; N]>::new();
    for (index, text) in texts.iter().enumerate() {
        for block in text {
            counts.entry(block).or_insert([0; N])[index] += 1;
        }
    }
    texts.map(|mut text| {
        text.retain(|block| counts[block].iter().any(|count| *count != counts[block][0]));
        text.concat()
    })
}

/// A line's own text decides whether it ends a block, so an edit moves no boundary but its own.
fn blocks(text: &[u8]) -> Vec<&[u8]> {
    let mut blocks = Vec::new();
    let (mut start, mut line_start) = (0, 0);
    for end in memchr::memchr_iter(b'\n', text).map(|at| at + 1) {
        if (fnv1a(&text[line_start..end]) >> 20).is_multiple_of(LINES_IN_A_BLOCK) {
            blocks.push(&text[start..end]);
            start = end;
        }
        line_start = end;
    }
    blocks.push(&text[start..]);
    blocks
}

/// The whole lines of `new` from its first change to its last.
pub(super) fn changed_stretch<'a>(base: &[u8], new: &'a [u8]) -> &'a [u8] {
    let same_at_the_start = base.iter().zip(new).take_while(|(old, new)| old == new).count();
    let start = memchr::memrchr(b'\n', &new[..same_at_the_start]).map_or(0, |at| at + 1);
    let (base, new) = (&base[start..], &new[start..]);
    let same_at_the_end =
        base.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let end = new.len() - same_at_the_end;
    &new[..memchr::memchr(b'\n', &new[end..]).map_or(new.len(), |at| end + at + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_far_apart_leave_little_but_themselves() {
        let base: String = (0..50_000).map(|number| format!("line {number}\n")).collect();
        let (first, last) = (format!("top\n{base}"), base.replace("line 49000\n", "mine\n"));
        let cut = without_what_they_share([&base, &first, &last].map(String::as_bytes));
        let [base, first, last] = cut.map(|text| String::from_utf8(text).unwrap());
        assert!(base.len() < 10_000, "{}", base.len());
        assert_eq!((first, last), (format!("top\n{base}"), base.replace("line 49000\n", "mine\n")));
    }

    #[test]
    fn a_stretch_is_of_whole_lines() {
        assert_eq!(changed_stretch(b"a\nlet x;\nz\n", b"a\nlet y;\nz\n"), b"let y;\n");
    }
}
