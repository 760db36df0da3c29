//! A section as a list of items: list entries, table rows and paragraphs.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::markdown::without_list_marker;
use crate::model::text::one_line;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Item<'a> {
    section: &'a str,
    /// The item's content, after its list marker or its first `|`.
    pub range: Range<usize>,
    /// Empty unless the item is a table's row.
    pub cells: Vec<&'a str>,
    /// The heading or "such as:" line that introduces it, or its list.
    lead: Option<&'a str>,
    is_first: bool,
    /// Whether words can be put at the item's start without breaking it.
    pub is_prose: bool,
}

impl Item<'_> {
    /// The item's own Markdown, with later lines indented to sit in a list.
    pub fn markdown(&self) -> String {
        if !self.cells.is_empty() {
            let cells = self.cells.iter().filter(|cell| !cell.is_empty());
            return cells.copied().collect::<Vec<_>>().join(" — ");
        }
        let text = &self.section[self.range.clone()];
        let later = || text.lines().skip(1).filter(|line| !line.trim().is_empty());
        let indent = later().map(|line| line.len() - line.trim_start_matches(' ').len()).min();
        let margin = format!("\n{}", " ".repeat(indent.unwrap_or_default()));
        text.replace(&margin, "\n  ").replace("\n  \n", "\n\n")
    }

    /// `text` with what introduces the item, for when it stands apart from its list.
    pub fn introduced(&self, text: &str) -> String {
        self.lead
            .map_or(text.into(), |lead| format!("{}: {text}", one_line(lead).trim_end_matches(':')))
    }

    pub fn line(&self) -> String {
        let text = self.markdown();
        let text = text.strip_prefix("[ ] ").unwrap_or(&text);
        one_line(&if self.is_first { self.introduced(text) } else { text.into() })
    }

    pub fn is_ticked(&self) -> bool {
        ["[x] ", "[X] "].iter().any(|tick| self.section[self.range.clone()].starts_with(tick))
    }
}

pub(crate) fn items(section: &str) -> Vec<Item<'_>> {
    let mut found: Vec<Item> = Vec::new();
    let mut lead: Option<Range<usize>> = None;
    let mut depth = 0;
    let mut in_row = false;
    // The current list's lead, and the index of its first item.
    let mut list = (None, 0);
    // The range of `part`, which ends where the trimmed `range` does.
    let tail = |range: &Range<usize>, cut: fn(&str) -> &str| {
        let whole = section[range.clone()].trim_end();
        let end = range.start + whole.len();
        end - cut(whole.trim_start()).len()..end
    };
    let item = |range, lead: Option<Range<usize>>| {
        let text: &str = &section[Range::clone(&range)];
        let is_prose =
            !["```", "~~~", "    ", "<!--", ">"].iter().any(|block| text.starts_with(block));
        Item {
            section,
            range,
            cells: Vec::new(),
            lead: lead.map(|lead| &section[lead]),
            is_first: true,
            is_prose,
        }
    };
    for (event, range) in Parser::new_ext(section, Options::ENABLE_TABLES).into_offset_iter() {
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                in_row &= depth > 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        let text = section[range.clone()].trim();
        match (depth, tag) {
            (1, Tag::List(_) | Tag::Table(_)) => list = (lead.take(), found.len()),
            (1, Tag::HtmlBlock) if text.starts_with("<!--") => {}
            (1, tag)
                if matches!(tag, Tag::Heading { .. })
                    || (tag == Tag::Paragraph && text.ends_with(':')) =>
            {
                let next = tail(&range, |text| text.trim_start_matches('#').trim_start());
                found.extend(lead.replace(next).map(|unused| item(unused, None)));
            }
            (1, Tag::CodeBlock(_))
                if lead.is_some() || found.last().is_some_and(|i| i.cells.is_empty()) =>
            {
                found.extend(lead.take().map(|lead| item(lead, None)));
                found
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.range.end = tail(&range, |t| t).end);
            }
            (1, _) => found.push(item(tail(&range, |text| text), lead.take())),
            (2, Tag::Item) if found.last().is_none_or(|last| last.range.end <= range.start + 1) => {
                found.push(Item {
                    is_first: found.len() == list.1,
                    ..item(tail(&range, without_list_marker), list.0.clone())
                });
            }
            (2, Tag::TableRow) => {
                let row = tail(&range, |row| row.trim_start_matches(['|', ' ']));
                found.push(Item { is_first: found.len() == list.1, ..item(row, list.0.clone()) });
                in_row = true;
            }
            (3, Tag::TableCell) if in_row => {
                found.last_mut().into_iter().for_each(|row| row.cells.push(text))
            }
            _ => {}
        }
    }
    found.extend(lead.map(|unused| item(unused, None)));
    found.retain(|item| {
        item.markdown().contains(|c: char| !c.is_ascii_punctuation() && !c.is_whitespace())
    });
    found
}

/// The steps still to be taken, each on one line.
pub(crate) fn steps(section: &str) -> Vec<String> {
    items(section).iter().filter(|item| !item.is_ticked()).map(Item::line).collect()
}

/// `section` with text inserted at offsets, which come in order.
pub(super) fn insert(
    section: &str,
    insertions: impl IntoIterator<Item = (usize, String)>,
) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (offset, text) in insertions {
        result.extend([&section[copied..offset.max(copied)], &text]);
        copied = offset.max(copied);
    }
    result + &section[copied..]
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("1. one\n   more\n   - inner\n2. two", &["one more - inner", "two"])]
    #[case("First do this.\n\nThen that.", &["First do this.", "Then that."])]
    #[case("| a | b |\n|---|---|\n| x | y |", &["x — y"])]
    #[case("### Lexer\n\n- [x] done\n- [ ] open\n\nRun:\n\n```\nmake\n```", &["open", "Run: ``` make ```"])]
    #[case("In order:\n- a\n- b\n\n### Only a heading", &["In order: a", "b", "Only a heading"])]
    #[case("-\n- ...\n\n1.", &[])]
    fn steps_are_found_in_any_shape(#[case] section: &str, #[case] expected: &[&str]) {
        assert_eq!(super::steps(section), expected);
    }
}
