//! Fits untrusted text into a budget, inside a delimiter that the text cannot close.

use crate::model::text::{clip, count, one_line};

const OPEN: &str = "<handoff-note>";
const CLOSE: &str = "</handoff-note>";
/// Codex counts bytes, and drops a context over 10,000 of them.
const MAX_BYTES: usize = 9500;
/// The lengths that are tried, in turn, for an item that has to be shown.
const ESSENTIAL_CUTS: [usize; 6] = [800, 400, 200, 100, 50, 25];

pub(super) struct Block {
    heading: &'static str,
    /// What one item is called where it had to be left out.
    noun: &'static str,
    items: Vec<String>,
    /// How many items are admitted before any block gets more.
    share: usize,
    /// Whether the first item is shown even if it has to be cut.
    essential: bool,
}

impl Block {
    pub fn new(
        heading: &'static str,
        noun: &'static str,
        items: impl IntoIterator<Item = String>,
    ) -> Self {
        let items = items.into_iter().map(|item| defused(&item)).collect();
        Self { heading, noun, items, share: 3, essential: false }
    }

    pub fn share(self, share: usize) -> Self {
        Self { share, ..self }
    }

    /// All of its items come before any later block's, however long they are together.
    pub fn whole(self) -> Self {
        Self { share: usize::MAX, ..self }
    }

    pub fn essential(self) -> Self {
        Self { essential: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// An item as it is printed. The first brings the heading with it.
    fn line(&self, is_first: bool, item: &str) -> String {
        if is_first { format!("{}:\n- {item}\n", self.heading) } else { format!("- {item}\n") }
    }
}

pub(super) fn quoted_line(text: &str) -> String {
    format!("{OPEN}{}{CLOSE}", defused(text))
}

/// One line that can pass neither for our delimiter, nor for a host's, nor for a signal.
fn defused(text: &str) -> String {
    let text = one_line(text);
    let mut safe = String::new();
    for (index, c) in text.char_indices() {
        safe.push(match c {
            '<' if opens_with(&text[index + 1..], &["handoff", "system", "hook_context"]) => '‹',
            '[' if opens_with(&text[index + 1..], &["handoff:"]) => '(',
            c => c,
        });
    }
    safe
}

/// Whether the inside of a tag begins with one of these names, in any case.
fn opens_with(inside: &str, names: &[&str]) -> bool {
    let inside = inside.trim_start_matches(['/', ' ']);
    names
        .iter()
        .any(|name| inside.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))
}

/// Hosts count UTF-16 units or bytes, so both are kept.
struct Room(usize, usize);

impl Room {
    fn take(&mut self, text: &str) -> bool {
        let left =
            self.0.checked_sub(text.encode_utf16().count()).zip(self.1.checked_sub(text.len()));
        left.map(|(units, bytes)| *self = Self(units, bytes)).is_some()
    }
}

fn left_out(blocks: &[Block], shown: &[Vec<String>]) -> String {
    let missing = blocks.iter().zip(shown).filter(|(block, shown)| block.items.len() > shown.len());
    let counts: Vec<_> =
        missing.map(|(block, shown)| count(block.items.len() - shown.len(), block.noun)).collect();
    if counts.is_empty() {
        String::new()
    } else {
        format!("\nLeft out for length: {}.", counts.join(", "))
    }
}

/// `instruction` is ours. `top` is always shown, and the blocks are cut between items.
pub(super) fn fit(instruction: &str, top: &[String], blocks: &[Block], budget: usize) -> String {
    let top: String = top.iter().map(|line| defused(line) + "\n").collect();
    let start = format!("[handoff:briefing] {instruction}\n{OPEN}\n{top}");
    let mut shown = vec![Vec::new(); blocks.len()];
    let mut room = Room(budget, MAX_BYTES);
    if !room.take(&[&start, CLOSE, &left_out(blocks, &shown)].concat()) {
        room = Room(0, 0);
    }
    for (block, shown) in blocks.iter().zip(&mut shown) {
        if let Some(first) = block.items.first()
            && block.essential
        {
            let mut cuts =
                ESSENTIAL_CUTS.iter().map(|chars| block.line(true, &clip(first, *chars)));
            shown.extend(cuts.find(|text| room.take(text)));
        }
    }
    for sharing in [true, false] {
        for (block, shown) in blocks.iter().zip(&mut shown) {
            let wanted = if sharing { block.share } else { usize::MAX };
            // While blocks take their shares, one long list must not crowd out all the others.
            let mut allowance = if wanted < usize::MAX { budget / 4 } else { usize::MAX };
            for item in block.items.iter().take(wanted).skip(shown.len()) {
                let text = block.line(shown.is_empty(), item);
                let chars = text.chars().count();
                if chars > allowance || !room.take(&text) {
                    break;
                }
                allowance -= chars;
                shown.push(text);
            }
        }
    }
    [start, shown.concat().concat(), CLOSE.into(), left_out(blocks, &shown)].concat()
}
