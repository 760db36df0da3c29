//! How much of what was said is kept. It is masked first, since half a token is no longer recognised.

use crate::format::secrets::{asks_for_a_secret, mask_part, may_be_a_bare_secret};

/// Stands where the middle of a text was cut out.
pub const CUT: &str = " […] ";

const PROMPT_CHARS: usize = 4000;
const REPLY_CHARS: usize = 600;
/// A cut moves to the nearest space if that is within this many bytes.
const LONGEST_WORD: usize = 30;

/// The start and the end of a prompt. A request that comes with a long paste is at one of them.
pub fn of_a_prompt(prompt: &str) -> String {
    let mut masked = match ends_of(prompt, PROMPT_CHARS) {
        None => mask_part(prompt, 0..prompt.len()),
        Some((start, end)) => {
            let last = mask_part(prompt, prompt.len() - end.len()..prompt.len());
            [&mask_part(prompt, 0..start.len()), CUT, &last].concat()
        }
    };
    // The mask is longer than some secrets.
    if masked.len() > PROMPT_CHARS {
        masked = without_its_middle(&masked, PROMPT_CHARS);
    }
    masked
}

/// The same for what may be the answer to "What is the password?". The question is fetched only then.
pub fn of_an_answer(answer: &str, question: impl FnOnce() -> Option<String>) -> String {
    if may_be_a_bare_secret(answer) && question().is_some_and(|it| asks_for_a_secret(&it)) {
        return "<redacted>".into();
    }
    of_a_prompt(answer)
}

/// The end of a reply, which is where its conclusion or its question is.
pub fn of_a_reply(reply: &str) -> String {
    let start = reply.len() - last_chars(reply, REPLY_CHARS + 1).len();
    let masked = mask_part(reply, start..reply.len());
    let ellipsis = if start > 0 { "…" } else { "" };
    end_of(&format!("{ellipsis}{masked}"), REPLY_CHARS)
}

/// At most `chars` characters, from the start and the end.
pub fn without_its_middle(text: &str, chars: usize) -> String {
    match ends_of(text, chars) {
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
fn ends_of(text: &str, chars: usize) -> Option<(&str, &str)> {
    if text.len() <= chars {
        return None;
    }
    text.chars().nth(chars)?;
    let kept = chars.saturating_sub(CUT.chars().count());
    let (start, _) = text.char_indices().nth(kept - kept / 3)?;
    Some((&text[..start], last_chars(text, kept / 3)))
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
        let kept = of_a_prompt(&format!("Fix this: {} Do not push.", paste.repeat(30_000)));
        assert!(kept.starts_with("Fix this: ") && kept.ends_with(" Do not push."), "{kept}");
        assert!(kept.contains(CUT) && (3900..=4000).contains(&kept.chars().count()));
    }

    #[test]
    fn what_fits_is_whole() {
        assert_eq!(of_a_prompt(&"ё".repeat(4000)), "ё".repeat(4000));
        assert_eq!(of_a_reply(&"ё".repeat(600)), "ё".repeat(600));
    }

    #[test]
    fn a_long_reply_keeps_its_end_from_a_whole_word() {
        let kept = of_a_reply(&format!("{}Shall I?", "Something. ".repeat(100)));
        assert_eq!(kept, format!("…{}Shall I?", "Something. ".repeat(53)));
    }
}
