//! The README's examples are what the programs print.

use crate::world::World;

fn block(language: &str) -> &'static str {
    let readme = include_str!("../../README.md");
    readme.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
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

#[test]
fn the_briefing_is_the_one_doctor_shows() {
    let report = World::bare().json("handoff doctor");
    assert_eq!(timeless(report["briefing"].as_str().unwrap()), timeless(block("text").trim_end()));
}

#[test]
fn the_session_goes_as_shown() {
    let world = World::new();
    world.sh("echo intro > README.md; git add -A; git commit -qm readme");
    let commands = block("console").lines().filter_map(|line| line.strip_prefix("$ "));
    let session: String =
        commands.map(|command| format!("$ {command}\n{}", world.sh(command))).collect();
    assert_eq!(timeless(&session), timeless(block("console")));
}
