//! Fits a briefing's blocks into a budget.

use std::borrow::Cow;

use super::quoting::{Budget, CLOSE, OPEN, defused_line};
use super::recap::Recap;
use crate::model::text::{clip, count};

/// The lengths that are tried, in turn, for an item that has to be shown.
const ESSENTIAL_CUTS: [usize; 6] = [800, 400, 200, 100, 50, 25];
/// No briefing has room for an item that is longer.
const MAX_ITEM_CHARS: usize = 9000;

#[derive(Clone)]
pub(super) struct Block {
    heading: Cow<'static, str>,
    /// What one item is called where it had to be left out.
    noun: &'static str,
    items: Vec<String>,
    /// How many items are admitted before any block gets more.
    share: usize,
    /// Whether the first item is shown even if it has to be cut.
    essential: bool,
    /// If not everything fits, its items are cut to this, so that one essay does not crowd out the rest.
    item_chars: usize,
    bullet: Bullet,
    /// Whether it is a part of a note's own text.
    is_of_the_note: bool,
}

/// What each item of a block begins with.
#[derive(Clone, Copy)]
pub(super) enum Bullet {
    Dash,
    Number,
    Quotation,
}

impl Block {
    pub fn new(
        heading: impl Into<Cow<'static, str>>,
        noun: &'static str,
        items: impl IntoIterator<Item = String>,
    ) -> Self {
        Self {
            heading: heading.into(),
            noun,
            items: items.into_iter().map(|it| defused_line(&clip(&it, MAX_ITEM_CHARS))).collect(),
            share: 3,
            essential: false,

            item_chars: MAX_ITEM_CHARS,
            bullet: Bullet::Dash,
            is_of_the_note: false,
        }
    }

    /// Marks it as a part of the note, whose items may be cut to `item_chars`.
    pub fn of_the_note(self, item_chars: usize) -> Self {
        Self { item_chars, is_of_the_note: true, ..self }
    }

    pub fn marked(self, bullet: Bullet) -> Self {
        Self { bullet, ..self }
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
    fn line(&self, index: usize, item: &str) -> String {
        let heading = if index == 0 { format!("{}:\n", self.heading) } else { String::new() };
        match self.bullet {
            Bullet::Dash => format!("{heading}- {item}\n"),
            Bullet::Number => format!("{heading}{}. {item}\n", index + 1),
            Bullet::Quotation => format!("{heading}> {item}\n"),
        }
    }

    pub fn whole_text(&self) -> String {
        self.items.iter().enumerate().map(|(index, item)| self.line(index, item)).collect()
    }
}

fn left_out(blocks: &[Block], shown: &[Vec<String>]) -> String {
    let mut missing: Vec<(&str, usize)> = Vec::new();
    for (block, shown) in blocks.iter().zip(shown) {
        let number = block.items.len().saturating_sub(shown.len());
        match missing.iter_mut().find(|(noun, _)| *noun == block.noun) {
            Some((_, earlier)) => *earlier += number,
            None if number > 0 => missing.push((block.noun, number)),
            None => {}
        }
    }
    let counts: Vec<_> = missing.into_iter().map(|(noun, number)| count(number, noun)).collect();
    if counts.is_empty() {
        String::new()
    } else {
        format!("\nLeft out for length: {}.", counts.join(", "))
    }
}

/// What is said after the quotation: the first if all of the note's blocks are shown uncut, else the second.
pub(super) type Endings = [&'static str; 2];

/// `instruction` is ours. `top` is always shown, and the blocks are cut between items.
pub(super) fn fit(instruction: &str, top: &[String], blocks: &[Block], budget: usize) -> String {
    fit_with_a_recap(instruction, top, blocks, &Recap::default(), budget, ["", ""])
}

/// The recap comes after the blocks. It is sure of a share of the room, and has whatever they leave.
pub(super) fn fit_with_a_recap(
    instruction: &str,
    top: &[String],
    blocks: &[Block],
    recap: &Recap,
    budget: usize,
    [if_whole, if_not]: Endings,
) -> String {
    let top: String = top.iter().map(|line| defused_line(line) + "\n").collect();
    let mut shown = vec![Vec::new(); blocks.len()];
    let frame = framed(instruction, &top) + std::cmp::max_by_key(if_whole, if_not, |it| it.len());
    let mut room = Budget::in_a_hook(budget).less(Budget::taken_by(&frame));
    let whole = String::from_iter(blocks.iter().map(Block::whole_text));
    let share = room.percent(if blocks.iter().any(|block| block.is_of_the_note) { 35 } else { 65 });
    let spare = room.less(Budget::taken_by(&whole));
    let recap = recap.text(if spare.chars() > share.chars() { spare } else { share });
    room.take(&recap);
    let all_fits = room.holds(&whole);
    if !all_fits {
        room = room.less(Budget::taken_by(&left_out(blocks, &shown)));
    }
    for (block, shown) in blocks.iter().zip(&mut shown) {
        if all_fits {
            shown.extend(block.items.iter().enumerate().map(|(at, item)| block.line(at, item)));
            room.take(&shown.concat());
        } else if let Some(first) = block.items.first()
            && block.essential
        {
            let longest = Some(block.item_chars).filter(|chars| *chars < MAX_ITEM_CHARS);
            let lengths =
                longest.filter(|it| *it > ESSENTIAL_CUTS[0]).into_iter().chain(ESSENTIAL_CUTS);
            let mut cuts = lengths.map(|chars| block.line(0, &clip(first, chars)));
            shown.extend(cuts.find(|text| room.take(text)));
        }
    }
    for sharing in [true, false] {
        for (block, shown) in blocks.iter().zip(&mut shown) {
            let wanted = if sharing { block.share } else { usize::MAX };
            // While blocks take their shares, one long list must not crowd out all the others.
            let mut allowance = if wanted < usize::MAX { budget / 4 } else { usize::MAX };
            for item in block.items.iter().take(wanted).skip(shown.len()) {
                let text = block.line(shown.len(), &clip(item, block.item_chars));
                let chars = text.chars().count();
                if chars > allowance || !room.take(&text) {
                    break;
                }
                allowance -= chars;
                shown.push(text);
            }
        }
    }
    let mut notes_blocks = blocks.iter().zip(&shown).filter(|(block, _)| block.is_of_the_note);
    let is_whole = notes_blocks.all(|(block, shown)| shown.concat() == block.whole_text());
    let quotation = framed(instruction, &(top + &shown.concat().concat() + &recap));
    quotation + &left_out(blocks, &shown) + if is_whole { if_whole } else { if_not }
}

/// `text` must have been defused, and must end in a line feed.
pub(super) fn framed(instruction: &str, text: &str) -> String {
    format!("[handoff:briefing] {instruction}\n{OPEN}\n{text}{CLOSE}")
}
