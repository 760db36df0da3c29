//! What can be taken from under a hand-written heading with no risk of misreading it.

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::items::items;

/// Cuts the text under a heading into what is surely its items, and the rest. The items are its
/// first list or its only paragraph: what follows may be a backlog, a remark or a sign-off.
pub(super) fn certain_and_doubtful(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let mut paragraphs = 0;
    let mut end = text.len();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match (&event, depth) {
            (Event::Start(Tag::List(_) | Tag::Table(_)), 0) => {
                end = range.end;
                break;
            }
            (Event::Start(Tag::Paragraph), 0) if !text[range].trim_end().ends_with(':') => {
                paragraphs += 1;
            }
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    let (first, rest) = text.split_at(end);
    let found = items(first);
    let is_certain = (paragraphs == 0 || found.len() == 1)
        && !found.iter().any(|item| is_a_placeholder(&item.markdown()));
    if is_certain { (first, rest) } else { ("", text) }
}

/// As a template has: `[First priority]`, `<task>`, `TBD`.
fn is_a_placeholder(item: &str) -> bool {
    let item = item.strip_prefix("[ ] ").unwrap_or(item).trim_matches(['*', '_', '`', '.', ' ']);
    let ends = (item.chars().next(), item.chars().next_back());
    matches!(ends, (Some('['), Some(']')) | (Some('<'), Some('>')) | (Some('{'), Some('}')))
        || matches!(item, "TBD" | "TODO")
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use crate::format::draft::{doubtful_lines, hand_written};
    use crate::format::reading::listed;
    use crate::model::Role;

    #[rstest]
    #[case::a_list(Role::Next, "## What's Next\nIn order:\n1. a\n2. b", &["In order: a", "b"], &[])]
    #[case::a_paragraph(Role::Next, "## Next\nShip it.", &["Ship it."], &[])]
    #[case::an_essay(Role::Next, "## Next\nIt depends.\n\nAsk.", &[], &["### Next", "It depends.", "Ask."])]
    #[case::subheadings(Role::Next, "## What's Next\n### Soon\n1. a\n### Phase 2\n1. b", &[], &["### What's Next: Soon", "1. a", "### What's Next: Phase 2", "1. b"])]
    #[case::numbered_headings(Role::Next, "## Next\n### Order\n#### 1. a\n#### 2. b", &["1. a", "2. b"], &["### Next: Order"])]
    #[case::a_template(Role::Next, "## Next steps\n1. [First priority]\n2. <task>", &[], &["### Next steps", "1. [First priority]", "2. <task>"])]
    #[case::a_backlog_below(Role::Next, "## Next steps\n1. a\n\nBacklog:\n- b", &["a"], &["### Next steps, continued", "Backlog:", "- b"])]
    #[case::a_backlog_apart(Role::Next, "## Next steps\n1. a\n## Backlog / TODO\n- b", &["a"], &[])]
    #[case::deviations(Role::Blockers, "## Blockers\n- a\n### Known deviations\n- b", &["a"], &["### Blockers: Known deviations", "- b"])]
    #[case::a_sign_off(Role::Constraints, "## Rules\n- a\n\nGood luck!", &["a"], &["### Rules, continued", "Good luck!"])]
    fn only_what_is_certain_is_extracted(
        #[case] role: Role,
        #[case] text: &str,
        #[case] extracted: &[&str],
        #[case] quoted: &[&str],
    ) {
        assert_eq!(listed(&hand_written(text, "", Default::default()), role), extracted);
        assert_eq!(doubtful_lines(text), quoted);
    }
}
