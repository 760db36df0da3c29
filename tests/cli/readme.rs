//! The README's and the guide's examples are what the programs print.

use rstest::rstest;

use crate::world::{World, context};

const README: &str = include_str!("../../README.md");
const RECORDING: &str = include_str!("../../docs/recording.svg");
const GUIDE: &str = include_str!("../../docs/guide.md");

/// All of a page's code blocks in one language, joined.
fn blocks(page: &str, language: &str) -> String {
    let fence = format!("```{language}\n");
    page.split(&fence).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

/// Hides times and commit ids, which are the runs of six or more hexadecimal digits.
fn timeless(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_ascii_hexdigit());
    words
        .map(|word| {
            if word.len() > 6 {
                word.trim_start_matches(|c: char| c.is_ascii_hexdigit())
            } else {
                word
            }
        })
        .collect()
}

fn after_a_session_was_cut_off() -> World {
    let world = World::new();
    world.sh("echo intro > README.md; git add -A; git commit -qm readme");
    world.sh(include_str!("../../scripts/cut-off-session.sh"));
    world
}

#[test]
fn the_briefing_is_what_the_next_session_is_told() {
    let reply = after_a_session_was_cut_off().start("next");
    assert_eq!(timeless(context(&reply)), timeless(blocks(README, "text").trim_end()));
}

#[test]
fn the_recording_shows_the_guides_session() {
    // What is between the tags, less the line breaks, since a long line is wrapped.
    let pieces =
        RECORDING.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim_matches('\n')));
    let shown =
        pieces.collect::<String>().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    for line in blocks(GUIDE, "console").lines() {
        assert!(
            timeless(&shown).contains(&timeless(line)),
            "run scripts/record.py: it lacks {line}"
        );
    }
}

#[rstest]
#[case::readme(README)]
#[case::guide(GUIDE)]
fn the_session_goes_as_shown(#[case] page: &str) {
    let shown = blocks(page, "console");
    let world = after_a_session_was_cut_off();
    let commands = shown.lines().filter_map(|line| line.strip_prefix("$ "));
    let session: String =
        commands.map(|command| format!("$ {command}\n{}", world.sh(command))).collect();
    let session = session.replace(world.home.to_str().unwrap(), "/home/you");
    assert_eq!(timeless(&session), timeless(&shown));
}
