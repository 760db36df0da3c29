//! A note's state: where the work stopped, and what has been done.

use super::items::{self, items};
use super::markdown::{self, field};
use super::roles;
use crate::model::{Role, Sections};

/// Opens the state of a note that was adopted from a file.
pub const ADOPTED: &str = "Adopted whole from";
/// Opens the one action of a note in which none was found.
pub const NO_STEPS: &str = "No next steps were found in";
/// How many finished things an amended note lists. Earlier rounds have the others.
const MAX_COMPLETED: usize = 20;

/// The state's Markdown, sorted by what it says.
#[derive(Default)]
struct Parts {
    stopped_at: String,
    /// What is before the first heading, unless that is where the work stopped.
    opening: String,
    completed: String,
    /// The other subsections, with their headings.
    rest: String,
}

impl Parts {
    fn of(state: &str) -> Self {
        let mut parts = Self::default();
        let mut place = None;
        let names_the_place = state.contains("where_stopped");
        let mut heading = None;
        for line in markdown::lines(state) {
            let is_a_heading = line.heading().is_some_and(|(level, _)| level == 3);
            if let Some((3, text)) = line.heading() {
                heading = Some(roles::key(text));
            }
            if names_the_place && line.kind == markdown::LineKind::Text {
                place = place.or(field(line.text, "where_stopped"));
                if ["where_stopped", "left mid-task"]
                    .iter()
                    .any(|it| field(line.text, it).is_some())
                {
                    continue;
                }
            }
            let part = match heading.as_deref() {
                None => &mut parts.opening,
                Some("completed") if is_a_heading => continue,
                Some("completed") => &mut parts.completed,
                Some(key) if !key.contains("in progress") && !key.contains("stopped") => {
                    &mut parts.rest
                }
                Some(_) if is_a_heading => continue,
                Some(_) => &mut parts.stopped_at,
            };
            part.extend([line.text, "\n"]);
        }
        match place {
            Some(place) => parts.stopped_at.insert_str(0, &format!("{place}\n\n")),
            // A next-session file's table of tracks is briefed as its next actions.
            None if parts.stopped_at.trim().is_empty()
                && !parts.opening.starts_with('|')
                && !parts.opening.starts_with(ADOPTED) =>
            {
                parts.stopped_at = std::mem::take(&mut parts.opening);
            }
            None => {}
        }
        parts
    }
}

/// The text of the file that a note was adopted from.
pub fn adopted_text(sections: &Sections) -> Option<&str> {
    let (_, fenced) = sections.get(Role::State).strip_prefix(ADOPTED)?.split_once("\n\n")?;
    let (fence, text) = fenced.split_once("markdown\n")?;
    text.split(fence).next()
}

/// The unfinished part of the state: its own subsection, or all of a state that has none.
pub fn stopped_at(sections: &Sections) -> Vec<String> {
    items::lines(&Parts::of(items::beginning(sections.get(Role::State))).stopped_at)
}

/// What has been finished, and then whatever else the state says besides where the work stopped.
pub fn done_and_the_rest(sections: &Sections) -> [Vec<String>; 2] {
    let parts = Parts::of(items::beginning(sections.get(Role::State)));
    let opening = if parts.opening.starts_with(ADOPTED) { "" } else { &parts.opening };
    [items::lines(&parts.completed), items::lines(&format!("{opening}\n{}", parts.rest))]
}

/// The state once the work has gone on: `done` is finished too, and where it stopped is outdated.
pub(super) fn moved_on(state: &str, done: &[String]) -> String {
    let Parts { opening, completed, rest, .. } = Parts::of(state);
    let mut finished: Vec<_> = items(&completed).iter().map(|item| item.line()).collect();
    finished.extend_from_slice(done);
    finished.drain(..finished.len().saturating_sub(MAX_COMPLETED));
    let mut blocks = Vec::new();
    match opening.trim() {
        "" => {}
        text if text.starts_with(ADOPTED) => blocks.push(text.into()),
        // With no heading, it would now read as where the work stopped.
        text => blocks.push(format!("### Background\n\n{text}")),
    }
    if !finished.is_empty() {
        let list: Vec<_> = finished.iter().map(|line| markdown::list_item("-", line)).collect();
        blocks.push(format!("### Completed\n\n{}", list.join("\n")));
    }
    blocks.push(rest);
    blocks.join("\n\n")
}

/// All that a closing round says.
pub const CLOSED: &str = "Closed with `handoff close`; the previous round has the details.";

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn with_state(text: &str) -> Sections {
        let mut sections = Sections::default();
        sections.add(Role::State, text);
        sections
    }

    #[rstest]
    #[case("### Completed\n- a\n### In progress\n- b\n### Not started\n- c", &["b"])]
    #[case("### Completed\n- a", &[])]
    #[case("half done", &["half done"])]
    #[case("- left mid-task: x\n- where_stopped: line 9", &["line 9"])]
    fn where_it_stopped_is_the_unfinished_part(#[case] state: &str, #[case] expected: &[&str]) {
        assert_eq!(stopped_at(&with_state(state)), expected);
    }

    #[rstest]
    #[case("half done", "### Completed\n\n- new")]
    #[case(
        "### Completed\n- a\n### In progress\n- b\n### Odd\n- c",
        "### Completed\n\n- a\n- new\n\n### Odd\n- c"
    )]
    #[case(
        "A fact.\n### Stopped at\nline 9",
        "### Background\n\nA fact.\n\n### Completed\n\n- new"
    )]
    #[case(
        "Adopted whole from x:\n\n```\n### In progress\n```",
        "Adopted whole from x:\n\n```\n### In progress\n```\n\n### Completed\n\n- new"
    )]
    fn work_that_goes_on_no_longer_stops_there(#[case] state: &str, #[case] expected: &str) {
        let after = with_state(&moved_on(state, &["new".into()]));
        assert_eq!(after.get(Role::State), expected);
        assert_eq!(stopped_at(&after), [""; 0]);
    }
}
