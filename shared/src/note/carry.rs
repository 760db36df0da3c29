//! Dead ends and open questions move into each next round, under short ids, until resolved.

use super::items::{Item, insert, items};
use crate::model::text::{fingerprint, one_line};
use crate::model::{Error, Result, Role, Sections};

const CARRIED: [(Role, char); 2] = [(Role::DeadEnds, 'd'), (Role::Questions, 'q')];
const MAX_ITEMS: usize = 20;
const ID_DIGITS: usize = 6;
pub(crate) const THE_REST: &str =
    "Older entries are in earlier rounds: `handoff chain --grep TEXT` finds them.";

pub(crate) struct Carried {
    pub id: String,
    pub text: String,
}

fn written_id(text: &str, letter: char) -> Option<(&str, &str)> {
    let (id, rest) = text.strip_prefix('[')?.split_once(']')?;
    let digits = id.strip_prefix(letter)?.strip_prefix('-')?;
    let valid = digits.len() == ID_DIGITS && digits.bytes().all(|b| b.is_ascii_hexdigit());
    valid.then_some((id, rest.trim_start()))
}

/// An id comes from the text, so that an item written again is not carried twice.
fn identify(item: &Item, letter: char) -> Carried {
    let text = item.markdown();
    match written_id(&text, letter) {
        Some((id, rest)) => Carried { id: id.into(), text: item.introduced(rest) },
        None => {
            let hash = fingerprint(one_line(&text).to_lowercase().as_bytes());
            Carried {
                id: format!("{letter}-{}", &hash[hash.len() - ID_DIGITS..]),
                text: item.introduced(&text),
            }
        }
    }
}

fn of_role(sections: &Sections, role: Role, letter: char) -> Vec<Carried> {
    let found = items(sections.get(role));
    found.iter().map(|item| identify(item, letter)).filter(|item| item.text != THE_REST).collect()
}

/// What a note would pass to its successor.
pub(crate) fn open_items(sections: &Sections) -> Vec<Carried> {
    CARRIED.iter().flat_map(|(role, letter)| of_role(sections, *role, *letter)).collect()
}

/// Gives the new items their ids, and adds the previous round's after them.
pub(crate) fn forward(
    sections: &mut Sections,
    previous: &Sections,
    resolved: &[String],
) -> Result<()> {
    let resolved: Vec<_> =
        resolved.iter().map(|id| id.trim_matches(['[', ']']).to_lowercase()).collect();
    let known = open_items(previous);
    if let Some(id) = resolved.iter().find(|id| !known.iter().any(|item| item.id == **id)) {
        return Err(Error::declined(
            format!("the previous round has no dead end or question `{id}`"),
            "`handoff draft` lists the ids that can be resolved.",
        ));
    }
    for (role, letter) in CARRIED {
        let written = sections.take(role).replace(THE_REST, "");
        let new = items(&written);
        let mut seen: Vec<_> = new.iter().map(|item| identify(item, letter).id).collect();
        let labels = std::iter::zip(&new, &seen)
            .filter(|(item, _)| item.is_prose && written_id(&item.markdown(), letter).is_none())
            .map(|(item, id)| (item.range.start, format!("[{id}] ")));
        sections.set(role, &insert(&written, labels));

        seen.extend_from_slice(&resolved);
        let mut old = of_role(previous, role, letter);
        old.retain(|item| !seen.contains(&item.id));
        let room = MAX_ITEMS.saturating_sub(new.len());
        // Another bullet starts another list, so what introduces the new items does not claim these.
        let continues = |last: &Item| {
            !last.introduced("").is_empty() && written[..last.range.start].trim_end().ends_with('-')
        };
        let bullet = if new.last().is_some_and(continues) { '*' } else { '-' };
        let entry = |item: &Carried| {
            let gap = if item.text.starts_with(['`', '~']) && item.text.contains('\n') {
                "\n  "
            } else {
                " "
            };
            format!("{bullet} [{}]{gap}{}\n", item.id, item.text)
        };
        sections.add(role, &old.iter().take(room).map(entry).collect::<String>());
        if old.len() > room || previous.get(role).contains(THE_REST) {
            sections.add(role, THE_REST);
        }
    }
    Ok(())
}
