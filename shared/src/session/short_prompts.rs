//! Prompts that mean nothing without what came before them.

use crate::model::text::{after_phrase, tail, words_of};

/// Few requests for anything new are shorter, and most answers and nudges are.
const SHORT: usize = 20;
const LONGEST_ANSWER: usize = 100;
/// "Please pick up where you left off" and its like are no longer.
const LONGEST_GO_ON: usize = 100;

#[rustfmt::skip]
const GO_ON: &[&str] = &[
    "continue", "resume", "proceed", "go on", "go ahead", "carry on", "keep going", "keep working", "pick up",
    "pick it up", "pick this up", "finish", "next", "left off", "where were we", "продолжай", "продолжи",
    "продолжаем", "продолжим", "дальше", "weiter", "continúa", "continua", "continuar", "sigue", "continuez",
    "继续", "繼續", "続けて", "계속",
];

/// The words that may stand around those and still name nothing new.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "ok", "okay", "yes", "yeah", "yep", "sure", "hi", "hello", "now", "just", "please", "pls", "thanks", "lets",
    "let", "us", "can", "could", "you", "we", "i", "it", "this", "that", "the", "your", "our", "my", "and", "so",
    "with", "from", "on", "up", "off", "to", "of", "where", "what", "whats", "was", "were", "had", "doing",
    "working", "work", "task", "job", "step", "rest", "stopped", "started", "last", "previous", "earlier",
    "session", "time", "yesterday", "there", "handoff", "давай", "пожалуйста", "работу", "mach", "bitte",
];

const POINTERS: &[&str] =
    &["it", "this", "that", "them", "these", "those", "both", "yes", "ok", "rest", "more", "again"];

/// Whether it asks to go on, and for nothing else.
pub fn says_to_go_on(prompt: &str) -> bool {
    if prompt.len() > LONGEST_GO_ON {
        return false;
    }
    let words = words_of(prompt);
    let mut rest = &words[..];
    let mut says_so = false;
    while let Some(word) = rest.first() {
        if let Some(after) = GO_ON.iter().find_map(|phrase| after_phrase(rest, phrase)) {
            says_so = true;
            rest = after;
        } else if FILLER.contains(&word.as_str()) {
            rest = &rest[1..];
        } else {
            return false;
        }
    }
    says_so
}

/// Whether it is too short to be a request of its own. A question can be that short and still be one.
pub fn is_short(prompt: &str) -> bool {
    says_to_go_on(prompt) || (weight(prompt) < SHORT && !prompt.ends_with(['?', '？']))
}

/// Whether a short prompt names nothing of its own, as "fix it" and "step 2" do, and "fix tests" does not.
pub fn points_back(prompt: &str) -> bool {
    let words = words_of(prompt);
    let points = |word: &String| {
        (word.chars().count() == 1 && word != "a") || POINTERS.contains(&word.as_str())
    };
    words.len() <= 1 || words.iter().any(points) || says_to_go_on(prompt)
}

/// Whether two requests share a word that says something, however it is inflected.
pub fn share_a_subject(one: &str, other: &str) -> bool {
    let other = stems(other);
    stems(one).iter().any(|stem| other.contains(stem))
}

fn stems(prompt: &str) -> Vec<String> {
    let mut words = words_of(prompt);
    words.retain(|word| {
        word.chars().count() >= 5
            && !FILLER.contains(&word.as_str())
            && !GO_ON.contains(&word.as_str())
    });
    words.iter().map(|word| word.chars().take(5).collect()).collect()
}

/// Whether it may be an answer, such as "y" or "the second, but keep the name", that means
/// nothing without the reply before it.
pub fn answers(prompt: &str, reply: &str) -> bool {
    let reply_asks = tail(reply, 300).contains(['?', '？']);
    let is_brief = weight(prompt) < LONGEST_ANSWER;
    is_short(prompt) || (is_brief && (reply_asks || prompt.to_lowercase().contains("option")))
}

/// Its length, as far as that matters. One character of Chinese, Japanese or Korean says as much as three letters.
fn weight(prompt: &str) -> usize {
    prompt.chars().take(LONGEST_ANSWER).map(|c| if c >= '\u{2e80}' { 3 } else { 1 }).sum()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("go on", true, true)]
    #[case("Can you pick up where we left off yesterday, please?", true, true)]
    #[case("/handoff resume", true, true)]
    #[case("Продолжай работу", true, true)]
    #[case("y", false, true)]
    #[case("commit this", false, true)]
    #[case("what is 2+2?", false, false)]
    #[case("continue the migration of the billing tables", false, false)]
    #[case("给解析器加上对原始字符串的支持", false, false)]
    fn how_little_a_prompt_says(#[case] prompt: &str, #[case] go_on: bool, #[case] short: bool) {
        assert_eq!((says_to_go_on(prompt), is_short(prompt)), (go_on, short));
    }
}
