//! Notices the user ending the session. People say so in a clause beside a last instruction, so
//! each clause is read. A false alarm costs more than a miss, so the clause must say nothing else.

mod phrases;
mod sentences;
#[cfg(test)]
mod tests;

use self::phrases::*;
use super::call::Call;
use super::record_words::is_a_timers;
use super::reply::Reply;
use crate::model::Result;
use crate::model::text::{after_phrase, words_of};

/// The more certain is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// It may mean only the task in hand.
    Ask,
    WrapUp,
}

pub(super) fn signal_a_goodbye(call: &Call, prompt: &str) -> Result<()> {
    let intent = intent(prompt, &call.context.config.extra_phrases);
    log::debug!(
        "the prompt has {} clause that only ends the session",
        if intent.is_some() { "a" } else { "no" }
    );
    let signal = match intent {
        None => return Ok(()),
        Some(_) if is_a_timers(call, prompt) || call.is_a_repeat("wrap-up") == Ok(true) => {
            return Ok(());
        }
        Some(Intent::WrapUp) => {
            "[handoff:wrap-up] The user is ending the session. First do whatever else this message asks \
             for. Then invoke the handoff skill to save a note, and stop working."
        }
        Some(Intent::Ask) => {
            "[handoff:ask] The user may be ending the session, or only this task. Do whatever else this \
             message asks for, then ask which, in one line. If it is the session, invoke the handoff skill."
        }
    };
    Reply::to_agent(signal.into()).say();
    Ok(())
}

pub fn intent(prompt: &str, extra_phrases: &[String]) -> Option<Intent> {
    let prompt = prompt.trim();
    // What follows a slash command is its arguments.
    if prompt.starts_with('/') {
        return None;
    }
    let mut found = None;
    let mut is_last = true;
    let mut more_is_asked = false;
    for text in sentences::own_sentences(prompt).iter().rev() {
        let sentence = Sentence::read(text);
        for (index, words) in sentence.clauses.iter().enumerate().rev() {
            let clause = Clause { sentence: &sentence, index, is_last, more_is_asked };
            found = found.max(clause.intent(extra_phrases));
            is_last &= are_all(words, COURTESY);
        }
        more_is_asked |= !is_last && !sentence.has_any(LAST_CHORES);
    }
    found
}

fn is_one_of(word: &str, list: &str) -> bool {
    list.split('|').any(|listed| listed == word)
}

fn are_all(words: &[String], list: &str) -> bool {
    words.iter().all(|word| is_one_of(word, list))
}

/// What follows each of the listed phrases that the words begin with.
fn after_each<'a>(words: &'a [String], list: &str) -> impl Iterator<Item = &'a [String]> {
    list.split('|').filter_map(move |phrase| after_phrase(words, phrase))
}

struct Sentence {
    clauses: Vec<Vec<String>>,
    is_a_question: bool,
}

impl Sentence {
    fn read(text: &str) -> Self {
        let mut clauses = Vec::new();
        for part in text.replace(" - ", ",").split([',', ';', '(', ')', '—', '–']) {
            let words = words_of(part);
            let between = words.split(|word| is_one_of(word, JOINING));
            clauses.extend(between.filter(|words| !words.is_empty()).map(<[_]>::to_vec));
        }
        Self { clauses, is_a_question: text.trim_end().ends_with('?') }
    }

    fn has_any(&self, list: &str) -> bool {
        self.clauses.iter().flatten().any(|word| is_one_of(word, list))
    }
}

struct Clause<'a> {
    sentence: &'a Sentence,
    index: usize,
    /// Whether only courtesies follow it in the prompt.
    is_last: bool,
    /// Whether a later sentence is about something other than finishing up.
    more_is_asked: bool,
}

impl Clause<'_> {
    fn intent(&self, extra_phrases: &[String]) -> Option<Intent> {
        let words = &self.sentence.clauses[self.index];
        let leading = words.iter().take_while(|word| {
            [COURTESY, SPEAKER, AUXILIARY].iter().any(|list| is_one_of(word, list))
        });
        let readings = (0..=leading.count()).map(|skipped| {
            let (lead_in, rest) = words.split_at(skipped);
            let is_of_the_speaker = lead_in.iter().any(|word| is_one_of(word, SPEAKER));
            // With no "I" or "we", "should end the session" is said of a program.
            if !is_of_the_speaker && !are_all(lead_in, COURTESY) {
                return None;
            }
            self.phrase(rest, is_of_the_speaker, extra_phrases)
        });
        let intent = readings.max().flatten()?;
        if self.sentence.clauses[..self.index].iter().any(|words| takes_back_what_follows(words)) {
            return None;
        }
        Some(if self.sentence.is_a_question && self.ends_its_sentence() {
            Intent::Ask
        } else {
            intent
        })
    }

    fn ends_its_sentence(&self) -> bool {
        self.sentence.clauses[self.index + 1..].iter().all(|words| are_all(words, COURTESY))
    }

    /// What the words mean, if they begin with a phrase.
    fn phrase(
        &self,
        words: &[String],
        is_of_the_speaker: bool,
        extra: &[String],
    ) -> Option<Intent> {
        // What follows each phrase that is found, and what that phrase means if nothing does.
        let mut found: Vec<(&[String], Option<Intent>)> = Vec::new();
        let certain = Some(Intent::WrapUp);
        found.extend(after_each(words, FAREWELLS).map(|rest| (rest, certain)));
        for phrase in extra.iter().map(|phrase| words_of(phrase)).filter(|it| !it.is_empty()) {
            found.extend(words.strip_prefix(&phrase[..]).map(|rest| (rest, certain)));
        }
        for rest in after_each(words, STOPS) {
            // With no "I" and more to come, it may be from a log or a message.
            let meaning = certain.filter(|_| is_of_the_speaker || !self.more_is_asked);
            found.extend(after_each(rest, FOR_THE_DAY).map(|rest| (rest, meaning)));
        }
        for rest in after_each(words, TAKING_UP) {
            // With more to do after it, it may put off only the thing in hand.
            let meaning = if self.more_is_asked { Some(Intent::Ask) } else { certain };
            found.extend(after_a_later_time(rest).map(|rest| (rest, meaning)));
        }
        for rest in after_each(words, ENDING) {
            let meaning = self.ending_a_session(words, is_of_the_speaker);
            let ends =
                after_each(rest, "session|the session|this session|our session|todays session");
            found.extend(ends.map(|rest| (rest, meaning)));
        }
        if self.is_last || is_of_the_speaker {
            found.extend(after_each(words, LEAVING).map(|rest| (rest, certain)));
        }
        if self.is_last {
            found.extend(after_each(words, LAST_WORDS).map(|rest| (rest, certain)));
            found.extend(after_each(words, UNCLEAR).map(|rest| (rest, Some(Intent::Ask))));
        }
        let meanings = found.into_iter().map(|(rest, meaning)| meaning.min(allowed_by(rest)));
        meanings.max().flatten().or(asks_for_notes_for_later(words).then_some(Intent::WrapUp))
    }

    /// Programs have sessions too.
    fn ending_a_session(&self, words: &[String], is_of_the_speaker: bool) -> Option<Intent> {
        let sentence = self.sentence;
        let is_ours = words.iter().any(|word| is_one_of(word, "our|todays|wrap|wrapping"));
        let is_alone = sentence.clauses.iter().filter(|it| !are_all(it, COURTESY)).count() == 1;
        if is_ours {
            Some(Intent::WrapUp)
        } else if sentence.has_any(OF_A_PROGRAM) || !(self.is_last || is_of_the_speaker) {
            None
        } else if self.is_last && (is_alone || sentence.has_any(LAST_CHORES)) {
            Some(Intent::WrapUp)
        } else {
            Some(Intent::Ask)
        }
    }
}

fn takes_back_what_follows(clause: &[String]) -> bool {
    let first = clause.iter().find(|word| !is_one_of(word, COURTESY));
    first.is_some_and(|word| is_one_of(word, CONDITIONS))
        || clause.iter().any(|word| is_one_of(word, NOT_MEANT))
}

/// The most that a phrase can mean, given the words that follow it in its clause.
fn allowed_by(mut rest: &[String]) -> Option<Intent> {
    while let Some(after) = after_each(rest, "for now|for today|here|soon|morning|again").next() {
        rest = after;
    }
    match rest {
        _ if are_all(rest, COURTESY) => Some(Intent::WrapUp),
        [next, others @ ..] if is_one_of(next, GOING_ON) => {
            (!others.iter().any(|word| is_one_of(word, NOT_MEANT))).then_some(Intent::WrapUp)
        }
        [opener, tail @ ..] if tail.len() <= 4 && is_one_of(opener, TASK_OPENERS) => {
            let names_a_task =
                tail.iter().any(|word| TASK_STEMS.iter().any(|stem| word.starts_with(stem)));
            names_a_task.then_some(Intent::Ask)
        }
        _ => None,
    }
}

fn asks_for_notes_for_later(words: &[String]) -> bool {
    let Some(rest) = after_each(words, NOTING).next() else { return false };
    let Some(verb) = rest.iter().position(|word| is_one_of(word, RESTARTING)) else { return false };
    after_a_later_time(&rest[verb + 1..]).any(|rest| are_all(rest, COURTESY))
}

fn after_a_later_time(words: &[String]) -> impl Iterator<Item = &[String]> {
    let about = words.iter().take_while(|word| is_one_of(word, THE_WORK)).count();
    (0..=about).flat_map(|skipped| after_each(&words[skipped..], LATER))
}
