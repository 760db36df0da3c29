//! People add to a hand-written note and leave its earlier "Next steps" in place. This tells which
//! of those sections are history.

use std::collections::HashSet;

use super::{dates, markdown, roles, steps};
use crate::model::{Role, Time};

/// A bold label is inside every heading.
const LABEL_LEVEL: usize = 7;
const COUNTED: [&str; 5] = ["session", "day", "round", "update", "iteration"];
const PAST: [&str; 7] =
    ["previous", "earlier", "old", "original", "archive", "archived", "superseded"];

/// What a heading says of when its section was written. The later is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    date: Option<Time>,
    /// As in "Session 3".
    number: Option<u32>,
}

struct Section {
    offset: usize,
    name: String,
    /// The offset of the heading that it is under.
    parent: Option<usize>,
    age: Option<Age>,
    is_called_past: bool,
}

/// The offsets, in order, of the headings and labels that open outdated next steps.
pub(super) fn outdated_steps(text: &str) -> Vec<usize> {
    let mut sections = sections_of_steps(text);
    let all: Vec<_> = sections.iter().map(|section| section.offset).collect();
    sections.retain(|section| !section.is_called_past);
    let newest = sections.iter().filter_map(|section| section.age).max();
    sections.retain(|section| section.age.is_none() || section.age == newest);
    // With nothing else to go by, a heading that is repeated in one place was added at the end.
    let mut seen = HashSet::new();
    sections.reverse();
    sections.retain(|section| seen.insert((section.parent, section.name.clone())));
    let current: HashSet<_> = sections.iter().map(|it| it.offset).collect();
    all.into_iter().filter(|offset| !current.contains(offset)).collect()
}

fn sections_of_steps(text: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    // The headings around the current line, each with its level and its offset.
    let mut around: Vec<(usize, usize, &str)> = Vec::new();
    for line in markdown::lines(text) {
        let label = line.label().map(|(label, _)| (LABEL_LEVEL, label));
        let Some((level, heading)) = line.heading().or(label) else { continue };
        around.retain(|(outer, ..)| *outer < level);
        let parent = around.last().map(|(_, offset, _)| *offset);
        around.push((level, line.offset, heading));
        if roles::meant_by(heading) == Some(Role::Next) {
            sections.push(Section {
                offset: line.offset,
                name: roles::key(heading),
                parent,
                age: around.iter().rev().find_map(|(.., heading)| age_in(heading)),
                // A title such as "The old parser" says nothing of the steps under it.
                is_called_past: around.iter().any(|(level, _, it)| *level > 1 && is_past(it)),
            });
        }
    }
    sections
}

fn words_in(heading: &str) -> Vec<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(30).map(str::to_lowercase).collect()
}

fn is_past(heading: &str) -> bool {
    let words = words_in(heading);
    let is_about_the_note = |word: &str| {
        ["next", "notes", "handoff", "plan", "sessions"].contains(&word) || COUNTED.contains(&word)
    };
    let is_labelled = words.iter().enumerate().any(|(index, word)| {
        PAST.contains(&word.as_str()) && words.get(index + 1).is_none_or(|it| is_about_the_note(it))
    });
    is_labelled || (steps::is_finished(heading) && roles::meant_by(heading) == Some(Role::Next))
}

fn age_in(heading: &str) -> Option<Age> {
    let starts = heading.match_indices([' ', '(']).map(|(index, _)| index).take(20);
    let mut readings = std::iter::once(0).chain(starts).map(|at| dates::leading(&heading[at..]));
    let date = readings.find_map(|reading| Some(reading?.ok()?.0));
    let words = words_in(heading);
    let counted = words.windows(2).find(|pair| COUNTED.contains(&pair[0].as_str()));
    let number = counted.and_then(|pair| pair[1].parse().ok());
    Some(Age { date, number }).filter(|age| *age != Age::default())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::format::draft::hand_written;
    use crate::format::steps::next_actions;

    #[rstest]
    #[case("## Next Steps\n- old\n## Notes\n## Next Steps\n- new", &["new"])]
    #[case("## 2026-05-02\n### Next steps\n- new\n## 2026-05-01\n### Next steps\n- old", &["new"])]
    #[case("## Update of 1 May 2026\n**Next:** old\n## Update of 2 May 2026\n**Next:** new", &["new"])]
    #[case("## Session 10\n### TODO\n- new\n## Session 9\n### Next steps\n- old", &["new"])]
    #[case("# Session 2\n## Next steps\n- new\n# Session 1\n## Next steps\n- old", &["new"])]
    #[case("## Next steps\n- new\n## Previous session\n### Next steps\n- old", &["new"])]
    #[case("## Next steps ✅ COMPLETED\n- old\n## To do\n- new", &["new"])]
    #[case("## Old parser\n### Next steps\n- a\n## Lexer\n### Next steps\n- b", &["a", "b"])]
    #[case("## Next steps\n- a\n## Pending tasks\n- b", &["a", "b"])]
    fn of_several_sections_the_newest_counts(#[case] text: &str, #[case] expected: &[&str]) {
        let note = hand_written(&format!("# Title\n{text}"), "", Default::default());
        assert_eq!(next_actions(&note.sections), expected);
    }
}
