//! Chooses what to show of a task's words, in the room that there is.

use std::cmp::Reverse;

use super::quoting::{Budget, defused_lines};
use crate::model::short_prompts::{answers, is_a_nudge};
use crate::model::text::count;
use crate::session::excerpt::{cut_to, end_of};
use crate::session::{Entry, Said};

/// Nothing is cut shorter than this. It is left out instead.
const SHORTEST: usize = 50;
const WHOLE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum TurnKind {
    /// A request, an answer to a question, or a reason for refusing.
    Words,
    /// A bare "y" or "go on".
    Nudge,
    Plan,
    Reply,
    /// What was said in a side chat, or stands for a prompt that was not the user's.
    Aside,
}

#[derive(Clone)]
struct Turn {
    kind: TurnKind,
    speaker: &'static str,
    text: String,
    chars: usize,
    /// How many of the user's words are missed if it is left out.
    weight: usize,
    /// Whether it is a plan or a reply that the next turn answers.
    is_answered: bool,
}

/// Some turns, each with a weight, that are to get up to that many times `chars` characters.
struct Wish {
    turns: Vec<(usize, usize)>,
    chars: usize,
}

/// A task's turns, oldest first.
#[derive(Clone, Default)]
pub(super) struct Dialogue(Vec<Turn>);

impl Dialogue {
    /// Each entry comes with whether it is from a side chat.
    pub fn new<'a>(entries: impl Iterator<Item = (&'a Entry, bool)>) -> Self {
        use TurnKind::{Aside, Nudge, Plan, Reply, Words};
        let mut turns: Vec<Turn> = Vec::new();
        for (entry, is_a_side_chat) in entries {
            let (kind, speaker, text) = match entry.said.clone() {
                Said::Reply(text) if is_a_side_chat => {
                    (Aside, "Agent, in a side chat", text.unwrap_or_default())
                }
                Said::Request(text) if is_a_side_chat => (Aside, "User, in a side chat", text),
                Said::Request(text) => {
                    (if is_a_nudge(&text) { Nudge } else { Words }, "User", text)
                }
                Said::Answer { question, answer } => {
                    (Words, "User", format!("(asked \"{}\") {answer}", end_of(&question, 300)))
                }
                Said::Refusal { what, reason } => {
                    (Words, "User", format!("(refusing {what}) {reason}"))
                }
                Said::Approval => (Nudge, "User", "(accepted that plan)".into()),
                Said::Plan(text) => (Plan, "Agent's plan", text),
                Said::Reply(text) => match turns.last().map(|last| last.kind) {
                    Some(Reply) => (Reply, "Agent, later", text.unwrap_or_default()),
                    _ => (Reply, "Agent", text.unwrap_or_default()),
                },
                Said::Tagged => {
                    (Aside, "Left out", "a prompt in tags, taken to be the host's".into())
                }
                Said::Dropped(_) => (Aside, "", String::new()),
            };
            if let Some(last) = turns.last_mut().filter(|_| matches!(kind, Words | Nudge)) {
                let is_an_answer =
                    entry.said.request().is_some_and(|prompt| answers(prompt, &last.text));
                last.is_answered = last.kind == Plan || (last.kind == Reply && is_an_answer);
            }
            let (text, weight) = (
                defused_lines(&text),
                if is_a_side_chat { 0 } else { entry.said.times_the_user_spoke() },
            );
            turns.push(Turn {
                kind,
                speaker,
                chars: text.chars().count(),
                text,
                weight,
                is_answered: false,
            });
        }
        Self(turns)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|turn| turn.kind == TurnKind::Aside)
    }

    /// Without the replies and plans that nothing answers, and with only the ends of the others.
    pub fn of_the_user(mut self) -> Self {
        self.0.retain(|turn| turn.weight > 0 || turn.is_answered);
        for turn in self.0.iter_mut().filter(|turn| turn.is_answered) {
            turn.text = end_of(&turn.text, 300);
            turn.chars = turn.text.chars().count();
        }
        self
    }

    /// A list that marks where something is cut, or some of the user's words are left out.
    pub fn fitted(&self, room: Budget) -> String {
        let mut chars = room.chars();
        loop {
            let text = self.text(&self.lengths_in(chars));
            // The marks take room too, and a host may count a character as several.
            match room.lacks_for(&text) {
                0 => return text,
                _ if chars == 0 => return String::new(),
                lacking => chars = chars.saturating_sub(lacking.max(8)),
            }
        }
    }

    /// What gets room, in order.
    fn wishes(&self, room: usize) -> Vec<Wish> {
        let latest_first =
            |kind| Vec::from_iter((0..self.0.len()).rev().filter(|at| self.0[*at].kind == kind));
        let (words, replies) = (latest_first(TurnKind::Words), latest_first(TurnKind::Reply));
        let (last_words, other_words) = words.split_at(words.len().min(3));
        let spoke_at = self.0.iter().rposition(|turn| turn.weight > 0);
        let last_nudge = spoke_at.filter(|at| self.0[*at].kind == TurnKind::Nudge);
        // A timer or another hook may have drawn replies after the one that the user got.
        let reply_to_them = replies
            .iter()
            .rfind(|at| Some(**at) > spoke_at)
            .filter(|at| Some(*at) != replies.first());
        let last_tag = (0..self.0.len()).rev().take(2).find(|at| self.0[*at].speaker == "Left out");

        let mut chief = Vec::from_iter(last_words.iter().take(1).map(|at| (*at, 1)));
        chief.extend(replies.first().into_iter().chain(reply_to_them).map(|at| (*at, 3)));
        chief.extend(
            last_words
                .iter()
                .skip(1)
                .chain(&last_nudge)
                .chain(other_words.last())
                .chain(&last_tag)
                .map(|at| (*at, 1)),
        );
        let each = |turns: &[usize], chars| {
            Vec::from_iter(turns.iter().map(|at| Wish { turns: vec![(*at, 1)], chars }))
        };
        let with_its_answer = |at: &usize, chars| {
            let answer = self.0[*at].is_answered.then_some((at + 1, 1));
            Wish { turns: [(*at, 1)].into_iter().chain(answer).collect(), chars }
        };
        let plans = self.plans();
        let (chief_plans, other_plans) = plans.split_at(plans.len().min(2));

        let mut wishes = each(&Vec::from_iter(chief.iter().map(|(at, _)| *at)), SHORTEST);
        wishes.push(Wish { turns: chief.clone(), chars: 220 });
        wishes.extend(chief_plans.iter().take(1).map(|at| with_its_answer(at, room * 45 / 100)));
        wishes.extend(each(&other_words[..other_words.len().min(4)], room / 20));
        wishes.extend(chief_plans.iter().skip(1).map(|at| with_its_answer(at, room * 40 / 100)));
        wishes.extend(each(other_words, 200));
        wishes.push(Wish { turns: chief, chars: WHOLE });
        wishes.extend(chief_plans.iter().map(|at| with_its_answer(at, WHOLE)));
        wishes.extend(each(other_words, WHOLE));
        wishes.extend(other_plans.iter().map(|at| with_its_answer(at, WHOLE)));
        wishes.extend(
            [replies, latest_first(TurnKind::Nudge), latest_first(TurnKind::Aside)]
                .iter()
                .flat_map(|turns| each(turns, WHOLE)),
        );
        wishes
    }

    /// The plans, and the replies that a short prompt answered, the likeliest to be what the work follows first:
    /// the latest plan, the latest list, and then the first list, since a long task goes back to that.
    fn plans(&self) -> Vec<usize> {
        let is_a_list = |at: &usize| {
            self.0[*at]
                .text
                .lines()
                .filter(|line| {
                    line.trim_start().starts_with(|c: char| c.is_ascii_digit() || "-*#".contains(c))
                })
                .count()
                >= 3
        };
        let mut plans = Vec::from_iter(
            (0..self.0.len())
                .filter(|at| self.0[*at].is_answered || self.0[*at].kind == TurnKind::Plan),
        );
        let last_plan = plans.iter().rfind(|at| self.0[**at].kind == TurnKind::Plan).copied();
        let lists = Vec::from_iter(
            plans.iter().copied().filter(|at| self.0[*at].kind == TurnKind::Reply && is_a_list(at)),
        );
        plans.sort_by_key(|at| {
            Reverse((
                Some(*at) == last_plan,
                Some(at) == lists.last(),
                Some(at) == lists.first(),
                *at,
            ))
        });
        plans
    }

    /// For each turn, the most characters that are shown of it. Zero leaves it out.
    fn lengths_in(&self, room: usize) -> Vec<usize> {
        let (mut lengths, mut left) = (vec![0; self.0.len()], room);
        let cost = |at: usize, length: usize| match self.0[at].chars.min(length) {
            0 => 0,
            chars => chars + self.0[at].speaker.len() + "- : \n".len(),
        };
        for Wish { turns, chars } in self.wishes(room) {
            let more_for = |chars: usize| -> usize {
                turns
                    .iter()
                    .map(|&(at, weight)| {
                        cost(at, lengths[at].max(chars * weight)) - cost(at, lengths[at])
                    })
                    .sum()
            };
            let (mut fits, mut too_long) = (SHORTEST, chars.max(SHORTEST) + 1);
            if more_for(fits) > left {
                continue;
            }
            while too_long - fits > 1 {
                let middle = fits.midpoint(too_long);
                *(if more_for(middle) <= left { &mut fits } else { &mut too_long }) = middle;
            }
            left -= more_for(fits);
            for (at, weight) in turns {
                lengths[at] = lengths[at].max(fits * weight);
            }
        }
        lengths
    }

    fn text(&self, lengths: &[usize]) -> String {
        let gap = |missed| {
            if missed == 0 {
                String::new()
            } else {
                format!("- […] {} left out\n", count(missed, "prompt"))
            }
        };
        let (mut text, mut missed) = (String::new(), 0);
        for (turn, &chars) in self.0.iter().zip(lengths) {
            if chars.min(turn.chars) == 0 {
                missed += turn.weight;
                continue;
            }
            // A reply's conclusion or question is at its end, and a request or a plan leads with what matters.
            let from_the_end = if turn.kind == TurnKind::Reply && !turn.is_answered {
                chars * 3 / 5
            } else {
                chars / 3
            };
            text += &format!(
                "{}- {}: {}\n",
                gap(missed),
                turn.speaker,
                cut_to(&turn.text, chars, from_the_end)
            );
            missed = 0;
        }
        if text.is_empty() { text } else { text + &gap(missed) }
    }
}
