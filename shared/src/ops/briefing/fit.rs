//! Fits a briefing's blocks into a budget.

use std::borrow::Cow;

use super::dialogue::Dialogue;
use super::quoting::{CLOSE, OPEN, Room, defused_line};
use crate::model::text::{clip, count};

/// The lengths that are tried, in turn, for an item that has to be shown.
const ESSENTIAL_CUTS: [usize; 6] = [800, 400, 200, 100, 50, 25];

pub(super) struct Block {
    heading: Cow<'static, str>,
    /// What one item is called where it had to be left out.
    noun: &'static str,
    items: Vec<String>,
    /// How many items are admitted before any block gets more.
    share: usize,
    /// Whether the first item is shown even if it has to be cut.
    essential: bool,
    /// In place of items: an exchange, and the percentage of the room that it is sure of.
    said: Option<(Dialogue, usize)>,
}

impl Block {
    pub fn new(
        heading: impl Into<Cow<'static, str>>,
        noun: &'static str,
        items: impl IntoIterator<Item = String>,
    ) -> Self {
        let items = items.into_iter().map(|item| defused_line(&item)).collect();
        Self { heading: heading.into(), noun, items, share: 3, essential: false, said: None }
    }

    pub fn said(heading: &'static str, dialogue: Dialogue, percent: usize) -> Self {
        Self { said: Some((dialogue, percent)), ..Self::new(heading, "", []) }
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

    pub fn whole_text(&self) -> String {
        self.items.iter().enumerate().map(|(index, item)| self.line(index == 0, item)).collect()
    }

    /// Its exchange under its heading, as far as that fits.
    fn dialogue_in(&self, room: Room) -> Option<String> {
        let (dialogue, _) = self.said.as_ref()?;
        let heading = format!("{}:\n", self.heading);
        let list = dialogue.fitted(room.less(Room::taken_by(&heading)));
        (!list.is_empty()).then(|| heading + &list)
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

/// `instruction` is ours. `top` is always shown, and the blocks are cut between items.
pub(super) fn fit(instruction: &str, top: &[String], blocks: &[Block], budget: usize) -> String {
    let top: String = top.iter().map(|line| defused_line(line) + "\n").collect();
    let mut shown = vec![Vec::new(); blocks.len()];
    let frame = framed(instruction, &top) + &left_out(blocks, &shown);
    let mut room = Room::in_a_hook(budget).less(Room::taken_by(&frame));
    for (block, shown) in blocks.iter().zip(&mut shown) {
        if let Some(first) = block.items.first()
            && block.essential
        {
            let mut cuts =
                ESSENTIAL_CUTS.iter().map(|chars| block.line(true, &clip(first, *chars)));
            shown.extend(cuts.find(|text| room.take(text)));
        }
    }
    let to_share = room;
    for (block, shown) in blocks.iter().zip(&mut shown) {
        if let Some((_, percent)) = &block.said {
            shown.extend(block.dialogue_in(to_share.percent(*percent)).filter(|it| room.take(it)));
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
    // The exchanges get whatever is left.
    for (block, shown) in blocks.iter().zip(&mut shown).filter(|(it, _)| it.said.is_some()) {
        room = room.plus(Room::taken_by(&shown.concat()));
        *shown = Vec::from_iter(block.dialogue_in(room).filter(|text| room.take(text)));
    }
    framed(instruction, &(top + &shown.concat().concat())) + &left_out(blocks, &shown)
}

/// `text` must have been defused, and must end in a line feed.
pub(super) fn framed(instruction: &str, text: &str) -> String {
    format!("[handoff:briefing] {instruction}\n{OPEN}\n{text}{CLOSE}")
}
