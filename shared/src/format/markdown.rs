//! Tells a file's structure from the text quoted in it, line by line and with byte offsets.
//!
//! This differs from CommonMark on purpose: a fence or comment that is never closed is plain
//! text, so that one slip cannot swallow the rest of a note or of a log.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Text,
    /// Part of a code fence or of a comment of several lines.
    Quoted,
    /// Opens a fence or comment, at this column, that nothing closes.
    Unclosed(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct MarkdownLine<'a> {
    pub offset: usize,
    /// Without the line ending.
    pub text: &'a str,
    pub kind: LineKind,
}

impl<'a> MarkdownLine<'a> {
    /// The level and text of a `#` heading.
    pub fn heading(&self) -> Option<(usize, &'a str)> {
        let text = self.text.trim_start_matches(' ');
        let title = text.trim_start_matches('#');
        let level = text.len() - title.len();
        let is_heading = self.kind == LineKind::Text
            && (1..=6).contains(&level)
            && self.text.len() - text.len() < 4
            && title.starts_with(char::is_whitespace);
        is_heading.then(|| {
            let open = title.trim_end().trim_end_matches('#');
            (level, if open.ends_with(' ') { open.trim() } else { title.trim() })
        })
    }

    /// A bold label at the start of the line, and the text after it.
    pub fn label(&self) -> Option<(&'a str, &'a str)> {
        if self.kind != LineKind::Text {
            return None;
        }
        let (label, rest) = self.text.strip_prefix("**")?.split_once("**")?;
        match rest.strip_prefix(':') {
            Some(text) => Some((label, text.trim())),
            None if label.ends_with(':') || rest.trim().is_empty() => Some((label, rest.trim())),
            None => None,
        }
    }
}

/// Text with no byte order mark and with line feeds alone.
pub fn normalise(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// `text` with the line endings that `model` uses.
pub fn with_endings_of(model: &str, text: &str) -> String {
    let crlf = model.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    if crlf { text.replace('\n', "\r\n") } else { text.into() }
}

pub fn lines(text: &str) -> impl Iterator<Item = MarkdownLine<'_>> {
    let mut offset = if text.starts_with('\u{feff}') { 3 } else { 0 };
    let mut quoted_until = 0;
    // Remembering which openers found no closer keeps the scan linear.
    let mut unclosed: Vec<&str> = Vec::new();
    text[offset..].split_inclusive('\n').map(move |raw| {
        let mut line =
            MarkdownLine { offset, text: raw.trim_end_matches(['\n', '\r']), kind: LineKind::Text };
        offset += raw.len();
        if line.offset < quoted_until {
            line.kind = LineKind::Quoted;
        } else if let Some((column, opener)) = opener(line.text) {
            // If a shorter fence found no closer, this one cannot.
            let is_hopeless = unclosed.iter().any(|shorter| opener.starts_with(shorter));
            line.kind = LineKind::Unclosed(column);
            if !is_hopeless {
                match end_of(opener, &text[offset..]) {
                    End::ClosedAfter(length) => {
                        line.kind = LineKind::Quoted;
                        quoted_until = offset + length;
                    }
                    End::AnotherOpens => {}
                    End::Never => unclosed.push(opener),
                }
            }
        }
        line
    })
}

/// The column and the text of the fence or the `<!--` that opens a block on this line.
fn opener(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start();
    if text.starts_with("<!--") {
        return (!text.contains("-->")).then_some((line.len() - text.len(), "<!--"));
    }
    let text = without_list_marker(text);
    let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = text.trim_start_matches(mark);
    let fence = &text[..text.len() - info.len()];
    (fence.len() >= 3 && !info.contains(mark)).then_some((line.len() - text.len(), fence))
}

/// What comes of a fence or a comment that has been opened.
enum End {
    /// It is closed after this many bytes.
    ClosedAfter(usize),
    /// The next block opens first, as a fence of the same length that names a language does.
    AnotherOpens,
    Never,
}

fn end_of(opener: &str, rest: &str) -> End {
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        length += line.len();
        if opener == "<!--" {
            if line.contains("<!--") {
                return End::AnotherOpens;
            }
            if line.contains("-->") {
                return End::ClosedAfter(length);
            }
        } else if let Some(after) = line.trim().strip_prefix(opener) {
            if after.trim_start_matches(&opener[..1]).is_empty() {
                return End::ClosedAfter(length);
            }
            if after.chars().all(char::is_alphanumeric) {
                return End::AnotherOpens;
            }
        }
    }
    End::Never
}

pub fn without_list_marker(text: &str) -> &str {
    let unnumbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if unnumbered.len() < text.len() { &['.', ')'] } else { &['-', '*', '+'] };
    let content = unnumbered
        .strip_prefix(marks)
        .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
    content.map_or(text, str::trim_start)
}

/// The value of a `key: value` line, however the key is decorated or capitalised.
pub fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.split_once(':')?;
    let value = value.trim_start_matches('*').trim();
    name.trim_matches(is_decoration).eq_ignore_ascii_case(key).then_some(value)
}

fn is_decoration(c: char) -> bool {
    c.is_whitespace() || matches!(c, '*' | '_' | '`' | '-')
}

fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

/// `text` in a code fence that it cannot close.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

pub fn code_span(text: &str) -> String {
    let ticks = backticks_around(text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// `text` as one entry of a list, from which it cannot open a block.
pub fn list_item(marker: &str, text: &str) -> String {
    format!("{marker} {}", as_prose(text))
}

/// `text` on one line that opens no heading, quotation, fence or comment.
pub fn as_prose(text: &str) -> String {
    let text = crate::model::text::one_line(text);
    let opens_a_block = ["```", "~~~", "<!--", "# ", "## ", "### ", "> "];
    let escape = if opens_a_block.iter().any(|it| text.starts_with(it)) { "\\" } else { "" };
    format!("{escape}{text}")
}

pub fn table_row(cells: &[&str]) -> String {
    let mut row = String::from("|");
    for cell in cells {
        row += &format!(" {} |", crate::model::text::one_line(cell).replace('|', r"\|"));
    }
    row
}

pub fn table_head(cells: &[&str]) -> String {
    format!("{}\n|{}", table_row(cells), "---|".repeat(cells.len()))
}

/// Splits `---` frontmatter from what follows it.
pub fn frontmatter(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.trim_start_matches('\u{feff}').trim_start().split_once('\n')?;
    if first.trim() != "---" {
        return None;
    }
    let mut offset = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            return Some((&rest[..offset], &rest[offset + line.len()..]));
        }
        offset += line.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("# a\n```\n# b\n```\n## c ##", &["a", "c"])]
    #[case("````\n```\n# b\n```\n````\n# C#", &["C#"])]
    #[case("1. ```sh\n   # b\n   ```\n# a\n```\n# c\n```", &["a"])]
    #[case("\u{feff}# a\r\n<!--\r\n# b\r\n-->\r\n#c\r\n    # d", &["a"])]
    #[case("```\n# never closed", &["never closed"])]
    #[case("```sh\n# a\n```sh\n# b\n```\n# c", &["a", "c"])]
    fn quoted_headings_are_not_structure(#[case] text: &str, #[case] expected: &[&str]) {
        let found: Vec<_> = lines(text).filter_map(|line| line.heading()).map(|h| h.1).collect();
        assert_eq!(found, expected);
    }
}
