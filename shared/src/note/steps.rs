//! What a note says is still to be done, and where the work stopped.

use super::items::{self, Item, items};
use super::markdown::{self, field, without_list_marker};
use super::roles;
use crate::model::{Role, Sections};

/// A section with more items than this is a document, whose top level is its subheadings.
const MAX_FLAT_ITEMS: usize = 12;
/// Opens the state of a note that was adopted from a file.
pub(crate) const ADOPTED: &str = "Adopted whole from";

/// The steps still to be taken, each on one line and without its nested points.
pub(crate) fn next_actions(sections: &Sections) -> Vec<String> {
    let section = items::beginning(sections.get(Role::Next));
    let headings: Vec<_> = markdown::lines(section).filter_map(|line| line.heading()).collect();
    let mut steps = Vec::new();
    for (_, heading) in &headings {
        if heading.starts_with(|c: char| c.is_ascii_digit())
            && without_list_marker(heading) != *heading
        {
            steps.push(without_list_marker(heading));
        }
    }
    let found = items(section);
    if steps.is_empty() && found.len() > MAX_FLAT_ITEMS && starts_with_a_heading(section) {
        let top = headings.iter().filter(|(level, _)| *level == 3);
        steps.extend(top.map(|(_, heading)| *heading));
    }
    if steps.len() > 1 {
        return steps.into_iter().filter(|step| !is_finished(step)).map(Into::into).collect();
    }
    found.iter().filter(|item| !is_finished(&item.markdown())).map(Item::top_line).collect()
}

/// Whether the first thing in a section is a heading, after any remark that introduces it.
fn starts_with_a_heading(section: &str) -> bool {
    let mut lines = section.lines().filter(|line| !line.trim().is_empty() && !line.ends_with(':'));
    lines.next().is_some_and(|line| line.starts_with("### "))
}

fn is_finished(item: &str) -> bool {
    let first_line = item.lines().next().unwrap_or(item);
    let text = first_line.trim_matches(['*', ' ', '.']);
    let is_struck_out =
        text.starts_with("~~") && text.rsplit("~~").next().is_some_and(only_says_done);
    is_struck_out
        || ["[x] ", "[X] ", "✅", "✔", "✓", "DONE:"].iter().any(|mark| text.starts_with(mark))
        || ["✅", "(done)", "(DONE)", "— DONE", "- DONE"].iter().any(|mark| text.ends_with(mark))
}

/// In "~~Use a regex~~ write a scanner", what follows is the new step.
fn only_says_done(rest: &str) -> bool {
    let words = roles::key(&rest.replace('(', " "));
    let verbs = ["done", "fixed", "merged", "shipped", "completed", "resolved"];
    words.is_empty() || rest.contains('✅') || verbs.iter().any(|verb| words.starts_with(verb))
}

/// The unfinished part of the state: its own subsection, or all of a state that has none.
pub(crate) fn stopped_at(sections: &Sections) -> Vec<String> {
    let state = items::beginning(sections.get(Role::State));
    if state.starts_with(ADOPTED) {
        return Vec::new();
    }
    if let Some(place) = state.lines().find_map(|line| field(line, "where_stopped")) {
        return vec![place.into()];
    }
    let mut unheaded = String::new();
    let mut in_progress = String::new();
    let mut heading = None;
    for line in markdown::lines(state) {
        match (line.heading(), &heading) {
            (Some((3, text)), _) => heading = Some(roles::key(text)),
            (_, None) => unheaded.extend([line.text, "\n"]),
            (_, Some(key)) if key.contains("in progress") || key.contains("stopped") => {
                in_progress.extend([line.text, "\n"]);
            }
            _ => {}
        }
    }
    // A next-session file's table of tracks is briefed as its next actions.
    if in_progress.trim().is_empty() && !unheaded.starts_with('|') {
        in_progress = unheaded;
    }
    items::lines(&in_progress)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn only(role: Role, text: &str) -> Sections {
        let mut sections = Sections::default();
        sections.add(role, text);
        sections
    }

    #[rstest]
    #[case("1. one\n   more\n   - inner\n2. two", &["one more", "two"])]
    #[case("First do this.\n\nThen that.", &["First do this.", "Then that."])]
    #[case("| a | b |\n|---|---|\n| x | y |", &["x — y"])]
    #[case("### Lexer\n\n- [x] done\n- [ ] open\n\nRun:\n\n```\nmake\n```", &["open", "Run: ``` make ```"])]
    #[case("In order:\n- a\n- b\n\n### Only a heading", &["In order: a", "b", "Only a heading"])]
    #[case("1. ~~Ship it~~ ✅\n2. ~~Tag~~ (done today)\n3. ✅ Test\n4. ~~Regex~~ a scanner", &["~~Regex~~ a scanner"])]
    #[case("### Time\nan hour\n#### 1. Cut\nwords\n#### 2. Paste\nwords", &["Cut", "Paste"])]
    #[case(&format!("### Lexer\n{0}### Parser\n{0}", "- point\n".repeat(50)), &["Lexer", "Parser"])]
    #[case("-\n- ...\n\n1.", &[])]
    fn steps_are_found_in_any_shape(#[case] section: &str, #[case] expected: &[&str]) {
        assert_eq!(next_actions(&only(Role::Next, section)), expected);
    }

    #[rstest]
    #[case("### Completed\n- a\n### In progress\n- b\n### Not started\n- c", &["b"])]
    #[case("### Completed\n- a", &[])]
    #[case("half done", &["half done"])]
    #[case("- left mid-task: x\n- where_stopped: line 9", &["line 9"])]
    fn where_it_stopped_is_the_unfinished_part(#[case] state: &str, #[case] expected: &[&str]) {
        assert_eq!(stopped_at(&only(Role::State, state)), expected);
    }
}
