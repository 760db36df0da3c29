//! How much of what was said is kept. It is masked first, since half a token is no longer recognised.

use crate::format::secrets::{asks_for_a_secret, mask_part, may_be_a_bare_secret};

/// Stands where the middle of a text was cut out.
pub const CUT: &str = " […] ";

/// Of published sessions' replies, 99% are under 5,000.
const TURN_CHARS: usize = 8000;
const PLAN_CHARS: usize = 24_000;
/// A cut moves to the nearest space if that is within this many bytes.
const LONGEST_WORD: usize = 30;

/// A prompt or a reply. A request that comes with a long paste is at its start or its end.
pub fn of_a_turn(text: &str) -> String {
    masked_ends(text, TURN_CHARS)
}

pub fn of_a_plan(plan: &str) -> String {
    masked_ends(plan.trim(), PLAN_CHARS)
}

pub fn masked_ends(text: &str, chars: usize) -> String {
    let masked = match ends_of(text, chars, chars / 3) {
        None => mask_part(text, 0..text.len()),
        Some((start, end)) => {
            let last = mask_part(text, text.len() - end.len()..text.len());
            [&mask_part(text, 0..start.len()), CUT, &last].concat()
        }
    };
    // The mask is longer than some secrets.
    cut_to(&masked, chars, chars / 3)
}

/// The same for what may be the answer to "What is the password?". The question is fetched only then.
pub fn of_an_answer(answer: &str, question: impl FnOnce() -> Option<String>) -> String {
    if may_be_a_bare_secret(answer) && question().is_some_and(|it| asks_for_a_secret(&it)) {
        return "<redacted>".into();
    }
    of_a_turn(answer)
}

/// At most `chars` characters, from the start and the end.
pub fn cut_to(text: &str, chars: usize, from_the_end: usize) -> String {
    match ends_of(text, chars, from_the_end) {
        Some((start, end)) => [to_a_whole_word(start), CUT, from_a_whole_word(end)].concat(),
        None => text.into(),
    }
}

/// At most `chars` characters from the end, beginning with a whole word if one is near.
pub fn end_of(text: &str, chars: usize) -> String {
    if last_chars(text, chars).len() == text.len() {
        return text.into();
    }
    format!("…{}", from_a_whole_word(last_chars(text, chars.saturating_sub(1))))
}

fn from_a_whole_word(end: &str) -> &str {
    match end.split_once(char::is_whitespace) {
        Some((piece, words)) if piece.len() < LONGEST_WORD => words.trim_start(),
        _ => end,
    }
}

fn to_a_whole_word(start: &str) -> &str {
    match start.rsplit_once(char::is_whitespace) {
        Some((words, piece)) if piece.len() < LONGEST_WORD => words.trim_end(),
        _ => start,
    }
}

/// The two parts that come to `chars` with the mark between them. `None` if the whole text fits.
fn ends_of(text: &str, chars: usize, from_the_end: usize) -> Option<(&str, &str)> {
    if text.len() <= chars {
        return None;
    }
    text.chars().nth(chars)?;
    let kept = chars.saturating_sub(CUT.chars().count());
    let (start, _) = text.char_indices().nth(kept.saturating_sub(from_the_end))?;
    Some((&text[..start], last_chars(text, kept.min(from_the_end))))
}

fn last_chars(text: &str, chars: usize) -> &str {
    let start = text.char_indices().rev().take(chars).last();
    start.map_or("", |(index, _)| &text[index..])
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    fn a_long_prompt_keeps_its_two_ends(
        #[values("log ", "ёж", "🦔", "key=a", "_pwd=abc123 ")] paste: &str,
    ) {
        let kept = of_a_turn(&format!("Fix this: {} Do not push.", paste.repeat(30_000)));
        assert!(kept.starts_with("Fix this: ") && kept.ends_with(" Do not push."), "{kept}");
        assert!(kept.contains(CUT) && (7900..=8000).contains(&kept.chars().count()));
    }

    #[test]
    fn what_fits_is_whole() {
        assert_eq!(of_a_turn(&"ё".repeat(8000)), "ё".repeat(8000));
    }
}
