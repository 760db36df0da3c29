//! A section as a list of items: list entries, table rows and paragraphs.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::markdown::without_list_marker;
use crate::model::text::one_line;

/// Text that starts with one of these is a block which words in front of it would break.
const BLOCK_OPENERS: [&str; 5] = ["```", "~~~", "    ", "<!--", ">"];

#[derive(Debug, PartialEq, Eq)]
pub struct Item<'a> {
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
        let later_lines = text.lines().skip(1).filter(|line| !line.trim().is_empty());
        let indent = later_lines.map(|line| line.len() - line.trim_start_matches(' ').len()).min();
        let margin = format!("\n{}", " ".repeat(indent.unwrap_or(0)));
        text.replace(&margin, "\n  ").replace("\n  \n", "\n\n")
    }

    /// `text` with what introduces the item, for when it stands apart from its list.
    pub fn introduced(&self, text: &str) -> String {
        match self.lead() {
            Some(lead) => format!("{lead}: {text}"),
            None => text.into(),
        }
    }

    pub fn lead(&self) -> Option<String> {
        Some(one_line(self.lead?).trim_end_matches(':').into())
    }

    pub fn line(&self) -> String {
        self.on_one_line(&self.markdown())
    }

    /// The same, without the points that are nested in it.
    pub fn top_line(&self) -> String {
        let text = self.markdown();
        let mut lines = text.lines();
        let mut own = Vec::from_iter(lines.next());
        own.extend(lines.take_while(|line| without_list_marker(line.trim()) == line.trim()));
        self.on_one_line(&own.join("\n"))
    }

    fn on_one_line(&self, text: &str) -> String {
        let text = text.strip_prefix("[ ] ").unwrap_or(text);
        if self.is_first { one_line(&self.introduced(text)) } else { one_line(text) }
    }
}

pub fn items(section: &str) -> Vec<Item<'_>> {
    let mut reader = Reader { section, ..Reader::default() };
    let mut depth = 0;
    for (event, range) in Parser::new_ext(section, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                depth += 1;
                match depth {
                    1 => reader.read_block(&tag, range),
                    _ => reader.read_inside_a_block(depth, &tag, range),
                }
            }
            Event::End(_) => {
                depth -= 1;
                reader.in_row &= depth > 1;
            }
            _ => {}
        }
    }
    reader.keep_unused_lead();
    reader.found.retain(|item| {
        item.markdown().contains(|c: char| !c.is_ascii_punctuation() && !c.is_whitespace())
    });
    reader.found
}

#[derive(Default)]
struct Reader<'a> {
    section: &'a str,
    found: Vec<Item<'a>>,
    /// A heading or "such as:" line that has introduced nothing yet.
    lead: Option<Range<usize>>,
    /// What introduces the current list or table, and the index of its first item.
    list_lead: Option<Range<usize>>,
    list_start: usize,
    in_row: bool,
}

impl Reader<'_> {
    fn read_block(&mut self, tag: &Tag, range: Range<usize>) {
        let text = self.section[range.clone()].trim();
        let follows_prose =
            self.lead.is_some() || self.found.last().is_some_and(|item| item.cells.is_empty());
        match tag {
            Tag::List(_) | Tag::Table(_) => {
                self.list_lead = self.lead.take();
                self.list_start = self.found.len();
            }
            Tag::HtmlBlock if text.starts_with("<!--") => {}
            Tag::Heading { .. } => self.begin_lead(range),
            Tag::Paragraph if text.ends_with(':') => self.begin_lead(range),
            // A block of code belongs to the words before it.
            Tag::CodeBlock(_) if follows_prose => {
                self.keep_unused_lead();
                let end = self.trimmed(range, str::trim_start).end;
                if let Some(last) = self.found.last_mut() {
                    last.range.end = end;
                }
            }
            _ => {
                let lead = self.lead.take();
                self.push(self.trimmed(range, str::trim_start), lead, true);
            }
        }
    }

    fn read_inside_a_block(&mut self, depth: usize, tag: &Tag, range: Range<usize>) {
        let is_first = self.found.len() == self.list_start;
        let is_inside_the_last =
            self.found.last().is_some_and(|last| last.range.end > range.start + 1);
        match (depth, tag) {
            (2, Tag::Item) if !is_inside_the_last => {
                self.push(
                    self.trimmed(range, without_list_marker),
                    self.list_lead.clone(),
                    is_first,
                );
            }
            (2, Tag::TableRow) => {
                let row = self.trimmed(range, |row| row.trim_start_matches(['|', ' ']));
                self.push(row, self.list_lead.clone(), is_first);
                self.in_row = true;
            }
            (3, Tag::TableCell) if self.in_row => {
                if let Some(row) = self.found.last_mut() {
                    row.cells.push(self.section[range].trim());
                }
            }
            _ => {}
        }
    }

    fn begin_lead(&mut self, range: Range<usize>) {
        self.keep_unused_lead();
        self.lead = Some(self.trimmed(range, |text| text.trim_start_matches('#').trim_start()));
    }

    /// A lead with nothing under it is an item itself.
    fn keep_unused_lead(&mut self) {
        if let Some(lead) = self.lead.take() {
            self.push(lead, None, true);
        }
    }

    /// `range` without its blanks, and without what `cut_start` takes off its start.
    fn trimmed(&self, range: Range<usize>, cut_start: fn(&str) -> &str) -> Range<usize> {
        let text = self.section[range.clone()].trim_end();
        let end = range.start + text.len();
        end - cut_start(text.trim_start()).len()..end
    }

    fn push(&mut self, range: Range<usize>, lead: Option<Range<usize>>, is_first: bool) {
        let section = self.section;
        let is_prose = !BLOCK_OPENERS.iter().any(|block| section[range.clone()].starts_with(block));
        let lead = lead.map(|lead| &section[lead]);
        self.found.push(Item { section, range, cells: Vec::new(), lead, is_first, is_prose });
    }
}

/// As much of a section as a note that we save or adopt can have. A file can hold one far longer.
pub fn beginning(section: &str) -> &str {
    let mut ends = (0..=section.len().min(1 << 20)).rev();
    ends.find_map(|end| section.get(..end)).unwrap_or(section)
}

/// Each of a section's items on one line.
pub fn lines(section: &str) -> Vec<String> {
    items(beginning(section)).iter().map(Item::line).collect()
}

/// The same, but what introduces a list has a line of its own.
pub fn lines_and_leads(section: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for item in items(beginning(section)) {
        lines.extend(item.lead().filter(|_| item.is_first).map(|lead| lead + ":"));
        lines.push(one_line(&item.markdown()));
    }
    lines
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
