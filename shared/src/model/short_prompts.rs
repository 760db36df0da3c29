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

/// The words that a yes or a no is made of, besides those.
#[rustfmt::skip]
const ASSENT: &[&str] = &[
    "y", "n", "no", "yes", "yeah", "yep", "ok", "okay", "sure", "go", "do", "good", "great", "lgtm", "approved",
    "agreed", "sounds", "looks", "да", "нет", "ок", "давай",
];
const POINTERS: &[&str] =
    &["it", "that", "them", "these", "those", "both", "all", "option", "plan"];
/// How hosts begin a prompt that hands over an approved plan.
const OF_A_PLAN: [&str; 3] = [
    "Implement the following plan:",
    "Read the approved plan at ",
    "A previous agent produced the plan below",
];

/// Whether a session that opens with it takes up the work before it. "Go on, but add no crates" does.
pub fn opens_by_going_on(prompt: &str) -> bool {
    let first_clause = prompt.split([',', '.', ';', '!', '\n']).next().unwrap_or(prompt);
    // "Next, add dark mode" names new work.
    let is_next = words_of(first_clause).contains(&"next".into());
    says_to_go_on(prompt)
        || (says_to_go_on(first_clause) && !is_next)
        || OF_A_PLAN.iter().any(|start| prompt.starts_with(start))
}

/// Whether it is a bare "y", "go on" or the like, and so no request.
pub fn is_a_nudge(prompt: &str) -> bool {
    let says_nothing =
        |word: &String| ASSENT.contains(&word.as_str()) || FILLER.contains(&word.as_str());
    says_to_go_on(prompt)
        || weight(prompt) <= 2
        || (weight(prompt) < SHORT && words_of(prompt).iter().all(says_nothing))
}

/// Whether it may be an answer, such as "yes, do all of it" or "the second, but keep the name", that means
/// little without the reply before it.
pub fn answers(prompt: &str, reply: &str) -> bool {
    let words = words_of(&prompt.chars().take(LONGEST_ANSWER).collect::<String>());
    let points_back =
        || tail(reply, 300).contains(['?', '？']) || prompt.contains(|c: char| c.is_ascii_digit());
    weight(prompt) < SHORT
        || words.first().is_some_and(|word| ASSENT.contains(&word.as_str()))
        || (weight(prompt) < LONGEST_ANSWER
            && (points_back() || words.iter().any(|word| POINTERS.contains(&word.as_str()))))
}

/// Whether it asks to go on, and for nothing else.
fn says_to_go_on(prompt: &str) -> bool {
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
    #[case("Carry on, but add no crates.", true, false)]
    #[case("Implement the following plan:\n1. Lex", true, false)]
    #[case("y", false, true)]
    #[case("yes please", false, true)]
    #[case("commit this", false, false)]
    #[case("Next, add dark mode", false, false)]
    #[case("continue the migration of the billing tables", false, false)]
    #[case("给解析器加上对原始字符串的支持", false, false)]
    fn how_little_a_prompt_says(#[case] prompt: &str, #[case] goes_on: bool, #[case] nudges: bool) {
        assert_eq!((opens_by_going_on(prompt), is_a_nudge(prompt)), (goes_on, nudges));
    }
}
