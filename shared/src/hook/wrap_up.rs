//! Notices the user ending the session. A false alarm costs more than a miss, so it is strict.

use super::{Call, Reply};
use crate::model::{Result, text};
use crate::note::markdown::without_list_marker;

#[rustfmt::skip]
const PHRASES: &[&str] = &[
    "wrap up session", "wrap up the session", "wrap up this session", "wrap up for today", "end session", "end the session",
    "end this session", "we're done for now", "we're done for today", "we are done for today", "I'm done for now",
    "I'm done for today", "I am done for today", "I'm done for the day", "done for today", "call it a day", "call it a night",
    "that's all for today", "that's it for today", "that's enough for today", "stop for today",
    "завершаем сессию", "сворачиваемся", "закругляемся",
];

/// These are said of a task as often as of a session.
const UNCLEAR_PHRASES: &[&str] = &["wrap up", "wrap it up", "wrap this up"];

#[rustfmt::skip]
const COURTESY: &[&str] = &[
    "ok", "okay", "alright", "all", "right", "so", "well", "and", "then", "great", "good", "cool", "perfect",
    "thanks", "thank", "you", "thx", "please", "lets", "let", "us", "now", "bye", "cheers", "ладно", "все", "ок",
    "окей", "хорошо", "отлично", "спасибо", "пожалуйста", "давай", "давайте", "ну", "так", "тогда", "пока",
];

const TAIL_OPENERS: &[&str] = &["with", "on", "for", "с", "со", "по", "на"];
const TASK_STEMS: &[&str] =
    &["task", "ticket", "issue", "feature", "таск", "задач", "тикет", "фич"];
/// No sentence that fires is longer, so the rest of a huge prompt is never looked at.
const TAIL_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    WrapUp,
    /// The phrase has a task as its tail, so it may mean only that task.
    Ask,
}

pub(crate) fn decide(call: &Call) -> Result<Reply> {
    Ok(match intent(call.payload.typed_prompt(), &call.project.config.extra_phrases) {
        None => Reply::default(),
        Some(_) if call.is_a_repeat("wrap-up")? => Reply::default(),
        Some(Intent::WrapUp) => Reply::to_agent(
            "[handoff:wrap-up] The user is ending the session. Invoke the handoff skill now to save a note, then stop working.".into(),
        ),
        Some(Intent::Ask) => Reply::to_agent(
            "[handoff:ask] The user may be ending the session, or only this task. Ask which, in one line. \
             If it is the session, invoke the handoff skill."
                .into(),
        ),
    })
}

fn words(sentence: &str) -> Vec<String> {
    let plain = sentence.to_lowercase().replace(['\'', '’', 'ʼ', '‘', '´'], "").replace('ё', "е");
    plain
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

fn is_courtesy(word: impl AsRef<str>) -> bool {
    COURTESY.contains(&word.as_ref())
}

fn is_quoted(text: &str) -> bool {
    text.contains(['"', '“', '”', '„', '«', '»', '`', '<', '>'])
        || text.split([' ', '\n', '.', ',']).any(has_a_single_quote_at_an_end)
}

/// One inside a word is an apostrophe.
fn has_a_single_quote_at_an_end(word: &str) -> bool {
    word.starts_with(['\'', '‘']) || word.ends_with(['\'', '’'])
}

/// Whether what looks like a sentence at `start` is the rest of something else: of "add this
/// line:", of a wrapped "do not", or of `session.end`.
fn continues(text: &str, start: usize) -> bool {
    let (before, after) = text.split_at(start);
    let negated = words(before)
        .last()
        .is_some_and(|word| matches!(word.as_str(), "not" | "dont" | "never" | "не"));
    before.trim_end().ends_with(':')
        || (negated && before.trim_end().ends_with(char::is_alphabetic))
        || (before.ends_with('.')
            && !before.ends_with("..")
            && after.starts_with(char::is_lowercase))
}

pub(crate) fn intent(prompt: &str, extra_phrases: &[String]) -> Option<Intent> {
    let prompt = prompt.trim();
    // Slash commands and the host's own notifications come through the same event.
    if prompt.starts_with(['/', '<']) || prompt.starts_with("[SYSTEM NOTIFICATION") {
        return None;
    }
    let tail = text::tail(prompt, TAIL_BYTES);
    let mut start = tail.len();
    let sentence = tail.split_inclusive(['.', '!', '?', '…', '\n']).rev().find_map(|sentence| {
        start -= sentence.len();
        Some(words(sentence)).filter(|words| !words.iter().all(is_courtesy))
    })?;
    // In a list or in quotes, it is text under discussion.
    let last_line = tail.lines().next_back().unwrap_or_default().trim_start();
    let is_listed = without_list_marker(last_line) != last_line;
    if is_listed || is_quoted(&tail[start..]) || continues(tail, start) {
        return None;
    }
    let mut phrases = PHRASES.iter().copied().chain(extra_phrases.iter().map(String::as_str));
    phrases.find_map(|phrase| meaning(after_phrase(&sentence, phrase)?)).or_else(|| {
        let mut rests = UNCLEAR_PHRASES.iter().filter_map(|phrase| after_phrase(&sentence, phrase));
        rests.any(|rest| rest.iter().all(is_courtesy)).then_some(Intent::Ask)
    })
}

/// The rest of a sentence that has only courtesies before the phrase.
fn after_phrase<'a>(sentence: &'a [String], phrase: &str) -> Option<&'a [String]> {
    let leading = sentence.iter().take_while(|word| is_courtesy(word)).count();
    // Nearly every prompt is ruled out here, before the phrase has been taken apart.
    let initial = phrase.chars().find(|c| c.is_alphanumeric())?.to_lowercase().next()?;
    if !sentence.iter().take(leading + 1).any(|word| word.starts_with(initial) || !word.is_ascii())
    {
        return None;
    }
    let phrase = words(phrase);
    (0..=leading).find_map(|skipped| sentence[skipped..].strip_prefix(&phrase[..]))
}

/// What a phrase means, given the words that follow it.
fn meaning(rest: &[String]) -> Option<Intent> {
    match rest {
        _ if rest.iter().all(is_courtesy) => Some(Intent::WrapUp),
        [opener, tail @ ..] if tail.len() <= 4 && TAIL_OPENERS.contains(&opener.as_str()) => {
            let names_a_task =
                tail.iter().any(|word| TASK_STEMS.iter().any(|stem| word.starts_with(stem)));
            names_a_task.then_some(Intent::Ask)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    fn these_end_the_session(
        #[values(
            "OK, we’re done for now.",
            "END SESSION",
            "Fixed it. Let's wrap-up session, thanks!",
            "were done for now. Thank you!",
            "Ладно, всё, закругляемся",
            "сворачиваемся)",
            "Завершаем сессию…",
            "good night",
            "let's wrap up the session",
            "end the session",
            "I'm done for today",
            "Let's call it a day!",
            "that's all for today"
        )]
        prompt: &str,
    ) {
        assert_eq!(intent(prompt, &["Good night!".into()]), Some(Intent::WrapUp));
    }

    #[rstest]
    fn these_do_not(
        #[values(
            "pause",
            "приостанови",
            "отбой",
            "разбегаемся",
            "закрываем эту таску",
            "сейчас завершу одну задачу и тогда поговорим",
            "Add a test for the phrase \"wrap up session\"",
            "fix the end session handler",
            "<task-notification>done. end session",
            "don't end session",
            "не закругляемся",
            "'end session'",
            "> end session",
            "end session on logout",
            "/help end session",
            "Label the button:\nend session",
            "End session. Then fix the bug.",
            "Do not\nend session",
            "end_session",
            "wrap up the parser in a module",
            "[SYSTEM NOTIFICATION] done. end session",
            "session.end session",
            "the menu has:\n- start session\n- end session",
            "```\nend session\n```",
            ""
        )]
        prompt: &str,
    ) {
        assert_eq!(intent(prompt, &[]), None);
    }

    #[rstest]
    fn a_task_as_the_tail_is_a_question(
        #[values(
            "закругляемся с этой таской",
            "ok we're done for now with this task",
            "wrap up",
            "OK, let's wrap it up."
        )]
        prompt: &str,
    ) {
        assert_eq!(intent(prompt, &[]), Some(Intent::Ask));
    }
}
