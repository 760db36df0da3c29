//! Notices the user ending the session. A clause that says so and nothing else is certain. No
//! grammar finds the other ways of saying it, so likely words leave the judgement to the agent.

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
    Maybe,
    WrapUp,
}

/// Where the host would drop one of two hooks' replies, one program says everything.
pub(super) fn signal_for_the_detector(call: &Call, prompt: &str) -> Result<()> {
    if call.context.env.host.dialect().hears_one_hook_at_a_prompt {
        signal_a_goodbye(call, prompt)?;
    }
    Ok(())
}

pub(super) fn signal_a_goodbye(call: &Call, prompt: &str) -> Result<()> {
    let intent = intent(prompt, &call.context.config.extra_phrases);
    log::debug!("whether the prompt ends the session: {intent:?}");
    let signal = match intent {
        None => return Ok(()),
        Some(_) if is_a_timers(call, prompt) || call.is_a_repeat("wrap-up") == Ok(true) => {
            return Ok(());
        }
        Some(Intent::WrapUp) => {
            "[handoff:wrap-up] The user is ending the session. First do whatever else this message asks \
             for. Then invoke the handoff skill to save a note, and stop working."
        }
        Some(Intent::Maybe) => {
            "[handoff:maybe] If this message means that the user is ending the session, do what it asks, then \
             invoke the handoff skill to save a note. If not, ignore this. Do not ask them which."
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
    // Most words are in no phrase, which is far quicker to see.
    let may_fit = words.first().is_some_and(|word| list.contains(word));
    let phrases = may_fit.then(|| list.split('|')).into_iter().flatten();
    phrases.filter_map(move |phrase| after_phrase(words, phrase))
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
        let earlier = &self.sentence.clauses[..self.index];
        if earlier.iter().flatten().any(|word| is_one_of(word, NOT_MEANT)) {
            return None;
        }
        let words = &self.sentence.clauses[self.index];
        let leading = words.iter().take_while(|word| {
            [COURTESY, SPEAKER, AUXILIARY].iter().any(|list| is_one_of(word, list))
        });
        let is_plain = (0..=leading.count()).any(|skipped| {
            let (lead_in, rest) = words.split_at(skipped);
            let is_of_the_speaker = lead_in.iter().any(|word| is_one_of(word, SPEAKER));
            // With no "I" or "we", "should end the session" is said of a program.
            (is_of_the_speaker || are_all(lead_in, COURTESY))
                && self.is_a_plain_phrase(rest, is_of_the_speaker, extra_phrases)
        });
        let is_asked = self.sentence.is_a_question
            && self.sentence.clauses[self.index + 1..].iter().all(|it| are_all(it, COURTESY));
        if is_plain && !is_asked && !earlier.iter().any(|clause| is_a_condition(clause)) {
            return Some(Intent::WrapUp);
        }
        (is_plain || self.has_likely_words(words)).then_some(Intent::Maybe)
    }

    fn is_a_plain_phrase(
        &self,
        words: &[String],
        is_of_the_speaker: bool,
        extra: &[String],
    ) -> bool {
        // What follows each phrase that the words begin with.
        let mut rests: Vec<&[String]> = after_each(words, FAREWELLS).collect();
        let extra = extra.iter().map(|phrase| words_of(phrase)).filter(|it| !it.is_empty());
        rests.extend(extra.filter_map(|phrase| words.strip_prefix(&phrase[..])));
        // With no "I" and more to come, it may be from a log or a message.
        if is_of_the_speaker || !self.more_is_asked {
            rests.extend(after_each(words, STOPS).flat_map(|rest| after_each(rest, FOR_THE_DAY)));
        }
        // With more to do after it, it may put off only the thing in hand.
        if !self.more_is_asked {
            rests.extend(after_each(words, TAKING_UP).flat_map(after_a_later_time));
        }
        if self.is_of_the_agents_session(words) {
            rests.extend(after_ending_a_session(words));
        }
        if self.is_last || is_of_the_speaker {
            rests.extend(after_each(words, LEAVING));
        }
        rests.into_iter().any(adds_nothing)
    }

    /// Programs have sessions too.
    fn is_of_the_agents_session(&self, words: &[String]) -> bool {
        let sentence = self.sentence;
        let is_alone = sentence.clauses.iter().filter(|it| !are_all(it, COURTESY)).count() == 1;
        words.iter().any(|word| is_one_of(word, "our|todays|wrap|wrapping"))
            || (self.is_last
                && !sentence.has_any(OF_A_PROGRAM)
                && (is_alone || sentence.has_any(LAST_CHORES)))
    }

    /// Only words before the first denial count.
    fn has_likely_words(&self, words: &[String]) -> bool {
        let meant = words
            .iter()
            .take_while(|word| !is_one_of(word, DENIALS) && !is_one_of(word, NOT_MEANT));
        (0..meant.count()).any(|start| {
            let words = &words[start..];
            [LIKELY, FAREWELLS, LEAVING, FOR_THE_DAY, LATER]
                .iter()
                .any(|list| after_each(words, list).next().is_some())
                || (after_ending_a_session(words).next().is_some()
                    && !self.sentence.has_any(OF_A_PROGRAM))
        })
    }
}

fn is_a_condition(clause: &[String]) -> bool {
    let first = clause.iter().find(|word| !is_one_of(word, COURTESY));
    first.is_some_and(|word| is_one_of(word, CONDITIONS))
}

/// Whether what follows a phrase in its clause leaves its meaning alone.
fn adds_nothing(mut rest: &[String]) -> bool {
    while let Some(after) = after_each(rest, "for now|for today|here|soon|morning|again").next() {
        rest = after;
    }
    are_all(rest, COURTESY)
        || (is_one_of(&rest[0], GOING_ON) && !rest.iter().any(|word| is_one_of(word, NOT_MEANT)))
}

fn after_ending_a_session(words: &[String]) -> impl Iterator<Item = &[String]> {
    after_each(words, ENDING).flat_map(|rest| after_each(rest, SESSION))
}

fn after_a_later_time(words: &[String]) -> impl Iterator<Item = &[String]> {
    let about = words.iter().take_while(|word| is_one_of(word, THE_WORK)).count();
    (0..=about).flat_map(|skipped| after_each(&words[skipped..], LATER))
}
