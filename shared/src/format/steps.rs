//! What a note says is still to be done.

use super::items::{self, Item, items};
use super::markdown::{self, without_list_marker};
use super::roles;
use crate::model::{Role, Sections};

/// A step that is still to be taken.
#[derive(Clone, Debug)]
pub struct NextAction {
    /// On one line, and without its nested points.
    pub line: String,
    /// All of it, with later lines indented by two spaces.
    markdown: String,
    /// The heading or "such as:" line of the list that it is in.
    lead: Option<String>,
}

impl NextAction {
    pub(super) fn new(text: &str) -> Self {
        let markdown = markdown::as_prose(text);
        Self { line: markdown.clone(), markdown, lead: None }
    }

    fn of_an_item(item: &Item) -> Self {
        let text = item.markdown();
        let markdown = text.strip_prefix("[ ] ").unwrap_or(&text).into();
        Self { line: item.top_line(), markdown, lead: item.lead() }
    }

    /// A subheading, with the text under it.
    fn of_a_heading(title: &str, text: &str) -> Self {
        let mut markdown = format!("{title}\n");
        for line in markdown::lines(text.trim_matches('\n')) {
            markdown += &match line.heading() {
                Some((_, heading)) => format!("\n  **{heading}**"),
                None if line.text.is_empty() => "\n".into(),
                None => format!("\n  {}", line.text),
            };
        }
        Self { line: title.into(), markdown: markdown.trim_end().into(), lead: None }
    }
}

/// A note's section of next actions, less those that are marked as finished.
pub struct Agenda {
    /// What is written between them and is part of none.
    pub remarks: String,
    pub actions: Vec<NextAction>,
}

impl Agenda {
    pub fn parse(sections: &Sections) -> Self {
        let section = items::beginning(sections.get(Role::Next));
        if let Some(agenda) = Self::by_headings(section) {
            return agenda;
        }
        let found = items(section);
        let mut actions: Vec<_> = found.iter().map(NextAction::of_an_item).collect();
        actions.retain(|action| {
            !is_finished(&action.markdown)
                && !action.lead.as_deref().is_some_and(is_finished)
                && !says_there_is_none(&action.markdown)
        });
        Self { remarks: String::new(), actions }
    }

    /// `None` unless several headings are numbered.
    fn by_headings(section: &str) -> Option<Self> {
        let mut remarks = String::new();
        let mut steps: Vec<(&str, String)> = Vec::new();
        let mut level_of_the_step = None;
        for line in markdown::lines(section) {
            match line.heading() {
                Some((level, heading)) if is_numbered(heading) => {
                    steps.push((without_list_marker(heading), String::new()));
                    level_of_the_step = Some(level);
                    continue;
                }
                Some((level, _)) => level_of_the_step = level_of_the_step.filter(|it| level > *it),
                None => {}
            }
            match steps.last_mut().filter(|_| level_of_the_step.is_some()) {
                Some((_, text)) => text.extend([line.text, "\n"]),
                None => remarks.extend([line.text, "\n"]),
            }
        }
        if steps.len() < 2 {
            return None;
        }
        steps.retain(|(title, _)| !is_finished(title));
        let actions =
            steps.iter().map(|(title, text)| NextAction::of_a_heading(title, text)).collect();
        Some(Self { remarks: remarks.trim().into(), actions })
    }

    /// The actions in full, in the order that `--done` numbers them.
    pub fn in_full(&self) -> Vec<String> {
        let mut last_lead = &None;
        let mut texts = Vec::new();
        for NextAction { markdown, lead, .. } in &self.actions {
            texts.push(match lead {
                Some(words) if lead != last_lead => format!("{words}: {markdown}"),
                _ => markdown.clone(),
            });
            last_lead = lead;
        }
        texts
    }

    pub fn as_a_numbered_list(&self) -> String {
        let mut list = String::new();
        for (text, number) in self.in_full().iter().zip(1..) {
            let marker = format!("{number}. ");
            let margin = format!("\n{}", " ".repeat(marker.len()));
            list += &format!("{marker}{}\n", text.replace("\n  ", &margin));
        }
        list
    }
}

/// The steps still to be taken, each on one line and without its nested points.
pub fn next_actions(sections: &Sections) -> Vec<String> {
    Agenda::parse(sections).actions.into_iter().map(|action| action.line).collect()
}

pub(super) fn is_numbered(heading: &str) -> bool {
    heading.starts_with(|c: char| c.is_ascii_digit()) && without_list_marker(heading) != heading
}

/// As "None yet." does, and "Nothing: it is all merged".
fn says_there_is_none(item: &str) -> bool {
    let Some((first, rest)) = item.split_once(['.', ':', ';', '—']) else {
        return roles::says_none(item);
    };
    roles::says_none(first) && {
        let why = roles::key(rest);
        why.is_empty() || is_a_word_for_done(why.rsplit(' ').next())
    }
}

pub(super) fn is_finished(item: &str) -> bool {
    let first_line = item.lines().next().unwrap_or(item);
    let text = first_line.trim_matches(['*', ' ', '.']);
    let is_struck_out =
        text.starts_with("~~") && text.rsplit("~~").next().is_some_and(only_says_done);
    let is_ticked = text.rsplit_once(['✅', '✔', '✓']).is_some_and(|(before, after)| {
        // In "Lexer ✅, parser ✅ done, now the printer", the ticks are not the step's own.
        let verdict = roles::key(after.split(['(', '—']).next().unwrap_or(after));
        !before.contains(['✅', '✔', '✓'])
            && (verdict.is_empty() || is_a_word_for_done(verdict.split(' ').next()))
            && !after.contains([',', ';'])
    });
    is_struck_out
        || is_ticked
        || ["[x] ", "[X] ", "✅", "✔", "✓"].iter().any(|mark| text.starts_with(mark))
        || ["✅", "(done)", "(completed)"].iter().any(|mark| text.ends_with(mark))
        || has_a_label_for_done(text)
}

fn is_a_word_for_done(word: Option<&str>) -> bool {
    let words = ["done", "fixed", "merged", "shipped", "complete", "completed", "resolved"];
    word.is_some_and(|word| words.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// A word in capitals that stands apart at either end: "DONE: …", "[FIXED] …", "… - COMPLETED".
fn has_a_label_for_done(text: &str) -> bool {
    let text = text.replace(" - ", "—");
    let parts = text.split([':', '—', '(', ')', '[', ']']).map(|it| it.trim_matches(['*', ' ']));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let [first, .., last] = parts[..] else { return false };
    [first, last].iter().any(|it| is_a_word_for_done(Some(it)) && !it.contains(char::is_lowercase))
}

/// In "~~Use a regex~~ write a scanner", what follows is the new step.
fn only_says_done(rest: &str) -> bool {
    let words = roles::key(&rest.replace('(', " "));
    words.is_empty() || rest.contains('✅') || is_a_word_for_done(words.split(' ').next())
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
    #[case("-\n- ...\n\n1.", &[])]
    #[case("- _None yet._\n- Nothing: it is all merged\n- No open tasks", &[])]
    #[case("- None; wait for the review", &["None; wait for the review"])]
    #[case("- None of the tests pass: fix them\n- No retries yet, so add them", &["None of the tests pass: fix them", "No retries yet, so add them"])]
    #[case("1. **Lex** ✅ COMPLETED\n2. Parse ✅ Done (May 3)\n3. [FIXED] Print\n4. Tag - COMPLETE\n5. Ship", &["Ship"])]
    #[case("- Lex ✅ done, now parse\n- Show ✅ on success\n- Set it to DONE", &["Lex ✅ done, now parse", "Show ✅ on success", "Set it to DONE"])]
    #[case("### Lexer ✅ COMPLETED\n- a\n### Parser\n- b", &["Parser: b"])]
    fn steps_are_found_in_any_shape(#[case] section: &str, #[case] expected: &[&str]) {
        assert_eq!(next_actions(&only(Role::Next, section)), expected);
    }
}
