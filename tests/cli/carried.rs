//! What goes from round to round, and what is made of hand-written text.

use rstest::rstest;
use serde_json::json;

use crate::contract::world;
use crate::world::{World, context, has, lacks};

const FIRST: &str = "# One\n## Objective\nRead every string\n## Next\n- Raw ones\n## Constraints\n- No new crates\n## Ask the user\n- Allow tabs?\n";

fn id_of(world: &World, text: &str) -> String {
    let draft = world.sh("handoff draft");
    let line = draft.lines().find_map(|line| line.trim().strip_suffix(&format!("] {text}")));
    line.unwrap().trim_start_matches('[').into()
}

#[rstest]
fn constraints_and_the_objective_outlast_rounds_that_omit_them(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("", FIRST);
    has(&world.sh("handoff draft"), &["Read every string", "Raw ones"]);
    world.quick_save("", "Two");
    has(&world.sh("handoff save --title Three --next N"), &["Replaces: \"Two\"", "Allow tabs?"]);
    has(&world.sh("handoff show --briefing"), &["Read every string", "No new crates"]);

    let flags = format!(
        "--resolve {} --resolve '{}=Yes, as 4 spaces'",
        id_of(&world, "No new crates"),
        id_of(&world, "Allow tabs?")
    );
    world.quick_save(&flags, "Four");
    let resumed = world.sh("handoff resume");
    has(&resumed, &["## Decisions\n\n- [s-afa5c7] Allow tabs? Answer: Yes, as 4 spaces"]);
    lacks(&resumed, &["No new crates", "## Ask the user"]);
}

#[test]
fn no_number_of_constraints_pushes_one_out() {
    let world = World::new();
    world.save("", FIRST);
    let many: String = (0..40).map(|number| format!("- Rule {number}\n")).collect();
    world.save("", &format!("# Two\n## Next\n- N\n## Constraints\n{many}"));
    has(&world.sh("handoff resume"), &["No new crates", "Rule 39"]);
}

#[rstest]
fn a_reader_gets_no_empty_section_and_no_boilerplate(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("", FIRST);
    let resumed = world.sh("handoff resume");
    assert_eq!(resumed.lines().find(|line| line.starts_with("## ")), Some("## Next actions"));
    lacks(&resumed, &["None recorded", "none this round", "Bootstrap", "still holds", "labelled"]);
    assert_eq!(
        world.sh("handoff show --plain"),
        "# One\n\n## Objective\n\nRead every string\n\n## Constraints\n\n- No new crates\n\n\
         ## Open questions\n\n- Allow tabs?\n\n## Still to do\n\n- Raw ones\n"
    );
}

#[rstest]
fn headings_take_the_role_that_they_name(#[values("save", "adopt")] command: &str) {
    let world = World::new();
    world.write("../note.md", "# T\n## Things to do\n1. ~~Ship it~~ ✅\n2. Tag it\n   - nested\n## What NOT to do\n- Force-push\n\
        ## Environment / footguns\n- Old glibc\n## Unresolved Questions\n- Tabs?\n## What not to repeat: parser\n- Regexes\n");
    world.sh(&format!("handoff {command} ../note.md"));
    let reply = world.start("s1");
    let block = |heading: &str| {
        context(&reply)
            .split_once(heading)
            .unwrap()
            .1
            .lines()
            .skip(1)
            .take_while(|line| line.starts_with(['-', '1']))
            .collect::<String>()
    };
    // An author's nested points are briefed, and a hand-written file's are left to be read.
    assert_eq!(
        block("Next actions:"),
        if command == "save" { "1. Tag it - nested" } else { "1. Tag it" }
    );
    has(&block("Constraints:"), &["What NOT to do", "Force-push", "Old glibc"]);
    has(&block("Questions for the user:"), &["Tabs?"]);
    has(&block("Do not repeat:"), &["parser", "Regexes"]);
}

#[test]
fn a_heading_that_names_no_role_is_kept_and_pointed_out() {
    let world = World::new();
    world
        .pipe("handoff save -", "# T\n## Next\n- N\n## Musings\n- Hm\n## Status\n- Fine\n")
        .fails(0, &["under \"Musings\" is saved as part of the state"]);
    has(&world.sh("handoff resume"), &["Musings", "Hm"]);
}

#[rstest]
fn an_adopted_note_keeps_its_age_whatever_its_size(
    #[values("files", "log", "next")] store: &str,
    #[values(
        "touch -t 202001020304 HANDOFF.md",
        "git add HANDOFF.md; git commit -qm x --date 2020-01-02T03:04"
    )]
    age_it: &str,
) {
    let (world, _) = world(store);
    world.write("HANDOFF.md", format!("# Old\n{}", "A line of the story so far.\n".repeat(3300)));
    world.sh(age_it);
    has(
        &world.sh("handoff adopt HANDOFF.md"),
        &["No next steps and no warnings were found", "/handoff from HANDOFF.md"],
    );
    let resumed = world.json("handoff resume");
    assert_eq!(
        (&resumed["created_at"], &resumed["stale"]),
        (&json!("2020-01-02T03:04:00Z"), &json!(true))
    );
}

#[test]
fn notes_that_are_not_shared_ignore_themselves() {
    let world = World::new();
    world.write_user_settings("share = false");
    world.quick_save("", "Private");
    assert_eq!(world.sh("git status --porcelain"), "");
    has(context(&world.start("s1")), &["Private"]);
}
