//! Finds the whole of a private key. The rule for one sees only its first line, which is enough to
//! refuse a note and not enough to mask it.

use std::ops::Range;

/// Shorter words beside a key's first or last line are taken for prose.
const SHORTEST_LINE: usize = 16;

/// Each key's lines. Where the text has only one end of a key, what looks like its body is taken.
pub(super) fn places(text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut opened = None;
    for (at, _) in text.match_indices("PRIVATE KEY") {
        let Some(start) = text[..at].rfind("-----") else { continue };
        let end = text[at..].find("-----").map_or(at, |dashes| at + dashes + 5);
        if text[start..].starts_with("-----BEGIN ") {
            let body = body_length(text[end..].split_inclusive(char::is_whitespace), 0);
            places.push(start..text[..end + body].trim_end().len());
            opened = Some(start);
        } else if text[start..].starts_with("-----END ") {
            // The last line of a body may be of any length.
            let body = body_length(text[..start].split_inclusive(char::is_whitespace).rev(), 1);
            places.push(opened.take().unwrap_or(start - body)..end);
        }
    }
    places
}

/// How many bytes of these words are a key's body, if the first few may be short.
fn body_length<'a>(words: impl Iterator<Item = &'a str>, mut short_ones: usize) -> usize {
    let mut length = 0;
    for word in words {
        let line = word.trim();
        if !line.chars().all(|c| c.is_ascii_alphanumeric() || "+/=\\".contains(c)) {
            break;
        }
        if (1..SHORTEST_LINE).contains(&line.len()) {
            let Some(fewer) = short_ones.checked_sub(1) else { break };
            short_ones = fewer;
        }
        length += word.len();
    }
    length
}
