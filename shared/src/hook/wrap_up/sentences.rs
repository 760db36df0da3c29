//! The sentences of a prompt that are the user's own, and not code, a list or a quotation.

use crate::format::markdown::without_list_marker;
use crate::model::text::tail;

/// What lies further than this from both ends of a prompt was pasted.
const END_BYTES: usize = 2000;
/// Stands for a quotation, so that the words on either side of it do not run together.
const QUOTATION: &str = " quotation ";

pub(super) fn own_sentences(prompt: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut previous = "";
    for line in own_lines(prompt) {
        let before = std::mem::replace(&mut previous, line);
        // "Label the button:" introduces someone else's words.
        if before.ends_with(':') {
            continue;
        }
        // "Do not" goes on over the end of its line.
        let is_the_rest_of_another =
            [",", "not", "n't", "never", " не"].iter().any(|end| before.ends_with(end));
        let mut line_text = without_quotations(line);
        if is_the_rest_of_another && let Some(begun) = sentences.pop() {
            line_text = format!("{begun} {line_text}");
        }
        sentences.extend(split(&line_text).map(String::from));
    }
    sentences
}

fn own_lines(prompt: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut is_fenced = false;
    let mut start = 0;
    for whole in prompt.split_inclusive('\n') {
        let is_near_the_end = start + whole.len() + END_BYTES > prompt.len();
        let is_near_an_end = start < END_BYTES || is_near_the_end;
        start += whole.len();
        let line = whole.trim();
        if line.starts_with("~~~") || line.matches("```").count() % 2 == 1 {
            is_fenced = !is_fenced;
        } else if is_near_an_end && !is_fenced && !line.is_empty() && !is_set_apart(whole) {
            lines.push(tail(line, 2 * END_BYTES));
        } else if !line.is_empty() && lines.last() != Some(&"") {
            // Whatever the line before had introduced has now been given.
            lines.push("");
        }
    }
    lines
}

/// Whether it is an item of a list, a heading, a comment, a quotation or indented code.
fn is_set_apart(whole_line: &str) -> bool {
    let line = whole_line.trim();
    whole_line.starts_with("    ")
        || line.starts_with(['>', '<', '#', '|', '/', '+', '❯', '⏺', '●'])
        || without_list_marker(line) != line
}

fn without_quotations(line: &str) -> String {
    let mut plain = String::new();
    let mut rest = line;
    while let Some(opening) = rest.chars().next() {
        rest = &rest[opening.len_utf8()..];
        let begins_a_word = !plain.ends_with(char::is_alphanumeric);
        let closing: &[char] = match opening {
            '"' | '“' | '„' => &['"', '”', '“'],
            '«' => &['»'],
            '`' => &['`'],
            '\'' | '‘' if begins_a_word => &['\'', '’'],
            _ => {
                plain.push(opening);
                continue;
            }
        };
        plain += QUOTATION;
        rest = after_the_closing_mark(rest, closing);
    }
    plain
}

/// A mark inside a word is an apostrophe. A quotation that is never closed runs to the line's end.
fn after_the_closing_mark<'a>(text: &'a str, marks: &[char]) -> &'a str {
    for (at, mark) in text.match_indices(marks) {
        let after = &text[at + mark.len()..];
        if !marks.contains(&'\'') || !after.starts_with(char::is_alphanumeric) {
            return after;
        }
    }
    ""
}

/// A full stop inside `session.end` ends nothing.
fn split(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let mut ends = rest.match_indices(['.', '!', '?', '…']).map(|(at, mark)| at + mark.len());
        let end = ends.find(|end| {
            !rest[*end..].starts_with(|next: char| next.is_lowercase() || ".!?".contains(next))
                || rest[..*end].ends_with("..")
        });
        let sentence;
        (sentence, rest) = rest.split_at(end.unwrap_or(rest.len()));
        (!sentence.is_empty()).then_some(sentence)
    })
}
