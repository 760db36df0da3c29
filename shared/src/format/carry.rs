//! What moves into each next round until it is resolved: dead ends, questions, constraints,
//! decisions and learnings, under short ids, and the objective.

use super::items::{Item, insert, items};
use super::secrets;
use crate::model::text::{fingerprint, one_line};
use crate::model::{Error, Result, Role, Sections};

/// A role whose items are carried.
struct Category {
    role: Role,
    /// What its ids start with.
    letter: char,
    /// How many a note holds before the oldest are left behind.
    limit: usize,
}

const KINDS: [Category; 5] = [
    Category { role: Role::DeadEnds, letter: 'd', limit: 20 },
    Category { role: Role::Questions, letter: 'q', limit: 20 },
    // What the user has ruled out stands until they say otherwise.
    Category { role: Role::Constraints, letter: 'c', limit: usize::MAX },
    // The letter is for "settled". The user's answers are among these.
    Category { role: Role::Decisions, letter: 's', limit: 20 },
    Category { role: Role::Learnings, letter: 'l', limit: 20 },
];
const ID_DIGITS: usize = 6;
pub const THE_REST: &str =
    "Older entries are in earlier rounds: `handoff chain --grep TEXT` finds them.";

pub struct Carried {
    pub id: String,
    pub text: String,
}

/// The id that `text` starts with, and the rest of it.
fn written_id(text: &str) -> Option<(&str, &str)> {
    let (id, rest) = text.strip_prefix('[')?.split_once(']')?;
    let digits = KINDS.iter().find_map(|kind| id.strip_prefix(kind.letter))?.strip_prefix('-')?;
    let is_valid = digits.len() == ID_DIGITS && digits.bytes().all(|b| b.is_ascii_hexdigit());
    is_valid.then_some((id, rest.trim_start()))
}

/// `text` for a reader who has no use for the ids.
pub fn without_ids(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some(start) = rest.find('[') {
        plain += &rest[..start];
        rest = match written_id(&rest[start..]) {
            Some((_, after)) => after,
            None => {
                plain.push('[');
                &rest[start + 1..]
            }
        };
    }
    plain + rest
}

impl Category {
    /// An id comes from the text, so that an item written again is not carried twice.
    fn identify(&self, item: &Item) -> Carried {
        let text = item.markdown();
        if let Some((id, rest)) = written_id(&text) {
            return Carried { id: id.into(), text: item.introduced(rest) };
        }
        let hash = fingerprint(one_line(&text).to_lowercase().as_bytes());
        let id = format!("{}-{}", self.letter, &hash[hash.len() - ID_DIGITS..]);
        Carried { id, text: item.introduced(&text) }
    }

    fn items_in(&self, sections: &Sections) -> Vec<Carried> {
        let found = items(sections.get(self.role));
        found.iter().map(|item| self.identify(item)).filter(|item| item.text != THE_REST).collect()
    }

    /// Gives the new items their ids, and adds the previous round's after them.
    fn forward(&self, sections: &mut Sections, previous: &Sections, resolved: &[String]) {
        let written = sections.take(self.role).replace(THE_REST, "");
        let new = items(&written);
        let mut left_behind = resolved.to_vec();
        let mut labels = Vec::new();
        for item in &new {
            let id = self.identify(item).id;
            if item.is_prose && written_id(&item.markdown()).is_none() {
                labels.push((item.range.start, format!("[{id}] ")));
            }
            left_behind.push(id);
        }
        sections.set(self.role, &insert(&written, labels));

        let mut old = self.items_in(previous);
        old.retain(|item| !left_behind.contains(&item.id));
        let room = self.limit.saturating_sub(new.len());
        // Another bullet starts another list, so what introduces the new items does not claim these.
        let ends_in_a_led_list = new.last().is_some_and(|last| {
            !last.introduced("").is_empty() && written[..last.range.start].trim_end().ends_with('-')
        });
        let bullet = if ends_in_a_led_list { '*' } else { '-' };
        let mut list = String::new();
        for Carried { id, text } in old.iter().take(room) {
            let is_a_fence = text.starts_with(['`', '~']) && text.contains('\n');
            let gap = if is_a_fence { "\n  " } else { " " };
            list += &format!("{bullet} [{id}]{gap}{text}\n");
        }
        sections.add(self.role, &list);
        if old.len() > room || previous.get(self.role).contains(THE_REST) {
            sections.add(self.role, THE_REST);
        }
    }
}

pub(super) fn is_carried(role: Role) -> bool {
    KINDS.iter().any(|kind| kind.role == role)
}

/// What a note would pass to its successor.
pub fn open_items(sections: &Sections) -> Vec<Carried> {
    KINDS.iter().flat_map(|kind| kind.items_in(sections)).collect()
}

/// Each of `resolutions` is `ID`, or `ID=ANSWER` to keep the answer as a decision.
pub fn forward(sections: &mut Sections, previous: &Sections, resolutions: &[String]) -> Result<()> {
    let known = open_items(previous);
    let mut resolved = Vec::new();
    let mut answers = Vec::new();
    for resolution in resolutions {
        let (id, answer) = resolution.split_once('=').unwrap_or((resolution, ""));
        let id = id.trim_matches(['[', ']', ' ']).to_lowercase();
        let Some(item) = known.iter().find(|item| item.id == id) else {
            return Err(Error::declined(
                format!("the previous round has no item with the id `{id}`"),
                "`handoff resume` shows the ids that can be resolved.",
            ));
        };
        if !answer.trim().is_empty() {
            secrets::refuse(answer)
                .map_err(|error| error.within(format_args!("the answer to {id}")))?;
            let decision = format!("- {} Answer: {}", one_line(&item.text), one_line(answer));
            answers.push(decision);
        }
        resolved.push(id);
    }
    // The user's answers come first, so that they are the last decisions to be left behind.
    let written = sections.take(Role::Decisions);
    sections.add(Role::Decisions, &answers.join("\n"));
    sections.add(Role::Decisions, &written);
    for kind in &KINDS {
        kind.forward(sections, previous, &resolved);
    }
    if sections.get(Role::Objective).is_empty() {
        sections.set(Role::Objective, previous.get(Role::Objective));
    }
    Ok(())
}
