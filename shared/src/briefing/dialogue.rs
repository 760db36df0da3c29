//! Chooses what to show of an exchange, in the room that there is.

use super::quoting::{Budget, defused_lines};
use crate::model::text::count;
use crate::session::excerpt::{end_of, without_its_middle};
use crate::session::short_prompts::{answers, is_short};
use crate::session::{Entry, Said};

/// How many of the last requests are shown before any other.
const LAST_REQUESTS: usize = 3;
/// Nothing is cut shorter than this. It is left out instead.
const SHORTEST: usize = 40;
/// Nothing is stored longer than this.
const LONGEST: usize = 4000;
/// A further request is let in at this length, and grows if there is room to spare.
const FURTHER: usize = 400;
/// A question is at the very end of its reply.
const QUESTION: usize = 300;

/// Which of the agent's replies are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replies {
    /// Only the questions that short answers go with.
    Questions,
    AndTheLast,
    All,
}

#[derive(Clone)]
struct Turn {
    speaker: &'static str,
    is_the_users: bool,
    text: String,
    /// How many requests and answers are missed if it is left out.
    weight: usize,
    /// Whether the turn before it is the question that it answers.
    is_an_answer: bool,
    /// Whether it is only a word or two, such as "go on".
    is_a_nudge: bool,
}

/// An exchange, and the order in which its turns are wanted.
#[derive(Clone)]
pub(super) struct Dialogue {
    turns: Vec<Turn>,
    /// Shown even if they have to be cut hard. Each is a turn, with its question if it has one.
    chief: Vec<Vec<usize>>,
    further: Vec<Vec<usize>>,
    replies: Replies,
}

/// For each turn, the most characters that are shown of it. Zero leaves it out.
type Lengths = Vec<usize>;

impl Dialogue {
    pub fn new(entries: &[Entry], replies: Replies) -> Self {
        let turns = turns(entries);
        let (users, agents): (Vec<_>, Vec<_>) = (0..turns.len())
            .filter(|at| !turns[*at].text.is_empty())
            .partition(|at| turns[*at].is_the_users);
        let (nudges, requests): (Vec<usize>, Vec<usize>) =
            users.iter().partition(|at| turns[**at].is_a_nudge);

        let mut chief = Vec::from_iter(requests.first().copied());
        chief.extend(users.last());
        if replies != Replies::Questions {
            chief.extend(agents.last());
        }
        chief.extend(users.iter().rev().take(LAST_REQUESTS));
        chief.extend(users.first());
        let mut further: Vec<_> =
            requests.iter().rev().chain(nudges.iter().rev()).copied().collect();
        if replies == Replies::All {
            further.extend(agents.iter().rev());
        }
        further.retain(|at| !chief.contains(at));

        let with_its_question =
            |at: usize| if turns[at].is_an_answer { vec![at - 1, at] } else { vec![at] };
        Self {
            chief: chief.into_iter().map(with_its_question).collect(),
            further: further.into_iter().map(with_its_question).collect(),
            turns,
            replies,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.chief.is_empty()
    }

    /// A list, oldest first, that marks where something was left out.
    pub fn fitted(&self, room: Budget) -> String {
        let mut lengths = vec![0; self.turns.len()];
        let mut chief = Vec::new();
        for turns in &self.chief {
            if self.try_to_show(turns, SHORTEST, &mut lengths, room) {
                chief.extend(turns);
            }
        }
        if chief.is_empty() {
            return String::new();
        }
        // One long paste must leave some room for a rule that was set in a line.
        let share = if self.further.is_empty() { 100 } else { 75 };
        self.grow(&chief, &mut lengths, room.percent(share));
        let mut further = Vec::new();
        for turns in &self.further {
            if !self.try_to_show(turns, FURTHER, &mut lengths, room) {
                break;
            }
            further.extend(turns);
        }
        self.grow(&chief, &mut lengths, room);
        self.grow(&further, &mut lengths, room);
        self.text(&lengths)
    }

    /// Shows at least that much of these turns, if it fits.
    fn try_to_show(
        &self,
        turns: &[usize],
        chars: usize,
        lengths: &mut Lengths,
        room: Budget,
    ) -> bool {
        let mut wanted = lengths.clone();
        for &at in turns {
            wanted[at] = wanted[at].max(self.length_of(at, chars));
        }
        let fits = room.holds(&self.text(&wanted));
        if fits {
            *lengths = wanted;
        }
        fits
    }

    /// Shows as much of these turns as fits. The short ones are whole first.
    fn grow(&self, turns: &[usize], lengths: &mut Lengths, room: Budget) {
        if self.try_to_show(turns, LONGEST, lengths, room) {
            return;
        }
        let (mut fits, mut too_long) = (SHORTEST, LONGEST);
        while too_long - fits > 8 {
            let chars = fits.midpoint(too_long);
            match self.try_to_show(turns, chars, lengths, room) {
                true => fits = chars,
                false => too_long = chars,
            }
        }
    }

    /// How much a turn gets where a request gets `chars`. The user's words come first.
    fn length_of(&self, at: usize, chars: usize) -> usize {
        let is_the_last_reply = self.turns[at + 1..].iter().all(|turn| turn.is_the_users);
        match self.turns[at].is_the_users {
            true => chars,
            false if is_the_last_reply => SHORTEST.max(chars * 3 / 4),
            false if self.replies == Replies::All => SHORTEST.max(chars / 2),
            false => (chars / 2).clamp(SHORTEST, QUESTION),
        }
    }

    fn text(&self, lengths: &Lengths) -> String {
        let mut text = String::new();
        let mut missed = 0;
        for (turn, &chars) in self.turns.iter().zip(lengths) {
            if chars == 0 {
                missed += turn.weight;
                continue;
            }
            if missed > 0 {
                text += &format!("- […] {} left out\n", count(missed, "request"));
                missed = 0;
            }
            let cut = if turn.is_the_users { without_its_middle } else { end_of };
            text += &format!("- {}: {}\n", turn.speaker, cut(&turn.text, chars));
        }
        if missed > 0 {
            text += &format!("- […] {} left out\n", count(missed, "request"));
        }
        text
    }
}

fn turns(entries: &[Entry]) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    let mut reply_before = None;
    for entry in entries {
        match &entry.said {
            Said::Request(text) => turns.push(Turn {
                is_an_answer: reply_before.is_some_and(|reply| answers(text, reply)),
                is_a_nudge: is_short(text),
                ..Turn::of_the_user(text)
            }),
            Said::Answer { question, answer } => {
                turns.push(Turn::of_the_user(&format!("(asked \"{question}\") {answer}")));
            }
            Said::Reply(Some(text)) => {
                // What prompted it was a notification or a bare command, and not the request above it.
                let speaker =
                    if reply_before.is_some() { "Agent, in a later turn" } else { "Agent" };
                turns.push(Turn {
                    speaker,
                    is_the_users: false,
                    weight: 0,
                    ..Turn::of_the_user(text)
                });
            }
            Said::Plan(text) => {
                turns.push(Turn { speaker: "Agent's plan", ..Turn::of_the_user(text) })
            }
            Said::Refusal { what, reason } => {
                turns.push(Turn::of_the_user(&format!("(refusing {what}) {reason}")))
            }
            Said::Reply(None) | Said::Approval | Said::Tagged => {}
            Said::Dropped(number) => turns.push(Turn { weight: *number, ..Turn::of_the_user("") }),
        }
        reply_before = entry.said.reply();
    }
    turns
}

impl Turn {
    fn of_the_user(text: &str) -> Self {
        let text = defused_lines(text);
        Self {
            speaker: "User",
            is_the_users: true,
            text,
            weight: 1,
            is_an_answer: false,
            is_a_nudge: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::model::Host;

    fn entries(said: impl IntoIterator<Item = Said>) -> Vec<Entry> {
        said.into_iter().map(|said| Entry::new(Default::default(), Host::Claude, said)).collect()
    }

    #[test]
    fn the_last_three_and_the_first_come_before_the_rest_and_those_are_counted() {
        let requests = (1..=9).map(|n| {
            Said::Request(format!("Request {n}, which is a long enough one to stand alone."))
        });
        let dialogue = Dialogue::new(&entries(requests), Replies::AndTheLast);
        let shown = dialogue.fitted(Budget::in_a_hook(340));
        assert_eq!(
            shown.replace(", which is a long enough one to stand alone.", ""),
            "- User: Request 1\n- […] 4 requests left out\n- User: Request 6\n- User: Request 7\n\
             - User: Request 8\n- User: Request 9\n"
        );
    }

    fn any_said() -> impl Strategy<Value = Said> {
        let text = || {
            ("[a-c🦔ё \n<]{1,6}|</handoff-note>|</ ", 1..400_usize)
                .prop_map(|(it, n)| format!("x{}", it.repeat(n)))
        };
        prop_oneof![
            3 => text().prop_map(Said::Request),
            1 => Just(Said::Request("y".into())),
            2 => text().prop_map(|text| Said::Reply(Some(text))),
        ]
    }

    proptest! {
        #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_fits_stays_quoted_and_accounts_for_every_request(
            said in prop::collection::vec(any_said(), 1..30),
            chars in 300..9000_usize,
        ) {
            let asked: usize = said.iter().map(Said::times_the_user_spoke).sum();
            let room = Budget::in_a_hook(chars);
            let shown = Dialogue::new(&entries(said), Replies::AndTheLast).fitted(room);
            prop_assert!(room.holds(&shown) && !shown.contains("</handoff-note>"));
            let mut accounted = 0;
            for line in shown.lines() {
                prop_assert!(line.starts_with("- ") || line.starts_with("  "), "{}", line);
                accounted += usize::from(line.starts_with("- User: "));
                if let Some(gap) = line.strip_prefix("- […] ") {
                    accounted += gap.split(' ').next().unwrap().parse::<usize>().unwrap();
                }
            }
            prop_assert_eq!(accounted, asked);
        }
    }
}
