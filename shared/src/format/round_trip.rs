//! Any note reads back from any store's format with the same roles.

use chrono::DateTime;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{checkpoint, draft, issue, log, next};
use crate::model::{CommonKeys, Header, Host, Note, Role, Sections};

#[rustfmt::skip]
const LINES: &[&str] = &[
    "## Objective", "## Current State", "## Next Actions", "## Internal dependencies", "## Decisions",
    "## New learnings", "## What not to repeat", "## Constraints", "## Blockers", "## Ask the user",
    "## Working Set", "## Verified", "## How to verify", "## Audience Notes", "## Diff Appendix",
    "## Unknown", "## What NOT to do", "### Open questions on it", "## Blockers (for now)", "### Sub", "#### Next steps", "### Completed", "# Another title", "###### Deep",
    "## 2026-01-02 03:04 · other · A quoted entry", "status: done", "branch: x", "session_id: 1",
    "plain text", "Привет 🚀", "- item", "1. step", "  indented", "", "", "None", "**Next:** bold",
    "```", "```sh", "````", "~~~", "<!--", "-->", "<!-- remark -->", "---", "===", "> quote",
    "| a | b |", "|---|---|", "| 1 | 2 |",
];

fn authored(sections: &Sections) -> Vec<(Role, &str)> {
    let mechanical = [Role::Directive, Role::Bootstrap, Role::Repository];
    sections.iter().filter(|(role, _)| !mechanical.contains(role)).collect()
}

fn read_back(note: &Note) -> [(&'static str, Note); 5] {
    let time = note.header.created_at;
    let entry = log::render(note);
    let entries = log::entries(&entry);
    assert_eq!(entries.len(), 1, "{entry}");
    let body = issue::render(note);
    let marker = issue::Marker::find(&body).unwrap().unwrap();
    [
        ("files", checkpoint::parse(&checkpoint::render(note)).unwrap().0),
        ("log", entries[0].note(&entry, entries[0].header(&entry).unwrap()).unwrap()),
        ("next", next::parse(&next::render(note, ""), time).unwrap()),
        ("next in Russian", next::parse(&next::render(note, "## Open треки\r\n"), time).unwrap()),
        ("github", issue::parse(&issue::title(&note.header), &body, marker, time)),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_store_keeps_every_role(
        title in "[a-zЯ]( ?[a-z:\"'|·>é-]){0,12}",
        host in prop::sample::select(Host::WORDS),
        lines in prop::collection::vec(prop::sample::select(LINES), 0..40),
    ) {
        let draft::Parsed { title, sections, .. } = draft::parse(&format!("# {title}\n{}", lines.join("\n")));
        let time = DateTime::parse_from_rfc3339("2026-11-03T09:15:00+02:00").unwrap();
        let mut note = Note::new(Header::new(&title, time), sections);
        note.snapshot.common = serde_json::from_str::<CommonKeys>("{}").ok();
        note.origin.source_host = host.parse().unwrap();
        for (store, read) in read_back(&note) {
            prop_assert_eq!(&read.origin, &note.origin, "{}", store);
            prop_assert_eq!(authored(&read.sections), authored(&note.sections), "{}", store);
            prop_assert_eq!((&read.header.title, read.header.created_at), (&title, time), "{}", store);
        }
    }
}
