//! A note is updated in one call, and its briefing is enough to do that from.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::json;

use crate::contract::world;
use crate::session::both_parts;
use crate::world::{World, context, has, lacks, token};

const SKILL: &str = include_str!("../../install/skills/handoff/SKILL.md");
const NOTE: &str = "# Strings\n## Objective\nRead every literal. That is:\n- plain\n- raw\n- byte\n- C strings\n\
    ## State\nStopped in `string()`, at the escapes\n## Next actions\n- Lex raw strings\n  - count the hashes\n- Lex byte strings\n- Document them\n\
    ## Rules\n- No new crates\n## Decisions and dead ends\n- A scanner, since it can count\n### Dead ends\n- Regexes: too slow\n\
    ## Learnings\n- Tabs are 8 wide here\n## Questions\n- Allow tabs?\n";

fn actions(world: &World) -> serde_json::Value {
    world.json("handoff resume")["next_actions"].clone()
}

#[test]
fn three_sessions_of_one_task_end_with_the_note_closed() {
    let world = World::new();
    world.session("s1").edits("src/a.rs");
    world.pipe("CLAUDE_CODE_SESSION_ID=s1 handoff save -", NOTE).fails(0, &[]);

    let second = world.session("s2");
    assert_snapshot!("whole_note", world.steady(&both_parts(&second.briefing)));
    let amend = "handoff save --amend --done 1 --next 'Fuzz them' --resolve 'q-5d28a7=Yes' \
        --decision 'At most 255 hashes' --constraint '--force is banned' --dead-end 'Recursion: it overflows'";
    assert_snapshot!("amended", second.edits("src/a.rs").runs(amend));

    let third = world.session("s3");
    assert_snapshot!("amended_note", world.steady(context(&third.briefing)));
    assert_snapshot!("amended_to_the_end", third.runs("handoff save --amend --done 1 2 --done 3"));
    assert_eq!(world.open_titles(), [""; 0]);
    lacks(context(&world.start("s4")), &["Strings", "Fuzz"]);
}

#[rstest]
fn what_was_settled_outlasts_amendments_and_saves(
    #[values("files", "log", "next", "github")] store: &str,
) {
    let (world, _gh) = world(store);
    world.save("--relevant src/a.rs", NOTE);
    world.sh(
        "handoff save --amend --done 2 --resolve 'q-5d28a7=Yes, as 4 spaces' --next 'Ask @ada'",
    );
    world.sh("handoff save --amend --done 3");
    assert_eq!(actions(&world), json!(["Lex raw strings", "Document them"]));
    let resumed = world.sh("handoff resume");
    has(
        &resumed,
        &[
            "1. Lex raw strings\n   - count the hashes\n2. Document",
            "- Lex byte strings",
            "round 3",
        ],
    );
    lacks(&resumed, &["at the escapes", "Ask the user"]);
    assert_eq!(world.sh("handoff show").matches("dirty: ").count(), 1);

    world.quick_save("", "Four");
    let briefing = world.sh("handoff show --briefing");
    has(
        &briefing,
        &[
            "- C strings",
            "A scanner",
            "Tabs are 8",
            "Answer: Yes, as 4 spaces",
            "No new crates",
            "Regexes",
        ],
    );
    has(
        &briefing,
        &[if store == "github" { "offer to update it" } else { "update it before you finish" }],
    );
    assert_eq!(world.json("handoff save --amend --done 1")["state"], "closed");
    assert_eq!(world.open_titles(), [""; 0]);
}

#[test]
fn an_amendment_goes_on_watching_the_same_files_with_a_fresh_snapshot() {
    let world = World::new();
    world.save("--relevant src/b.rs --status blocked", NOTE);
    world.sh("handoff save --amend --decision 'Wait for the lawyers'");
    has(&world.sh("handoff resume"), &["blocked", "at the escapes"]);
    world.sh("echo more >> src/b.rs; git commit -qam more; handoff save --amend --done 1 --title Literals");
    has(&world.sh("handoff resume"), &["Literals (track default, round 3, in-progress)"]);
    assert_eq!(world.advised(""), "exact intact continue");
    world.sh("echo other > src/b.rs; git commit -qam other");
    has(&world.sh("handoff compare"), &["src/b.rs"]);
}

#[rstest]
#[case::no_such_action("no_such_action", "true", "--amend --done 4")]
#[case::action_zero("action_zero", "true", "--amend --done 0")]
#[case::without_amend("done_without_amend", "true", "--title T --next N --done 1")]
#[case::no_text("no_text", "true", "--amend --decision ' '")]
#[case::no_such_id("no_such_id", "true", "--amend --resolve c-000000")]
#[case::no_note("no_note", "handoff close", "--amend --done 1")]
#[case::several("several", "handoff save --new --title Other --next N", "--amend --done 1")]
#[case::changed(
    "changed",
    "CLAUDE_CODE_SESSION_ID=s2 handoff save --amend --done 1",
    "--amend --done 1"
)]
#[case::edited(
    "changed",
    "sed 's/Lex byte/Skip byte/' $(ls .handoffs/2*) > t; mv t .handoffs/2*",
    "--amend --done 2"
)]
#[case::another(
    "another_note",
    "handoff close; handoff save --new --title Other --next N",
    "--amend --done 1"
)]
#[case::elsewhere("elsewhere", "git switch -q main", "--amend --done 1")]
fn a_bad_amendment_is_refused_and_writes_nothing(
    #[case] name: &str,
    #[case] meanwhile: &str,
    #[case] flags: &str,
) {
    let world = World::new();
    world.sh("git switch -qc feat; echo c > src/c.rs; git add src; git commit -qm c");
    world.save("", NOTE);
    world.start("s1");
    world.sh(meanwhile);
    let before = world.sh("ls .handoffs");
    let run = world.run(&format!("CLAUDE_CODE_SESSION_ID=s1 handoff save {flags}")).fails(1, &[]);
    assert_snapshot!(format!("refused_{name}"), world.steady(&run.err));
    assert_eq!(world.sh("ls .handoffs"), before);
}

#[test]
fn reading_the_changed_note_lets_the_amendment_through() {
    let world = World::new();
    world.save("", NOTE);
    let (first, second) = (world.session("s1"), world.session("s2"));
    second.runs("handoff save --amend --done 1");
    first.runs("handoff resume; handoff save --amend --done 1");
    assert_eq!(actions(&world), json!(["Document them"]));
}

#[rstest]
fn an_amendment_is_scanned_for_secrets(
    #[values("--next", "--decision", "--constraint", "--dead-end", "--title")] flag: &str,
) {
    let world = World::new();
    world.save("", NOTE);
    let run =
        world.run(&format!("handoff save --amend {flag} 'Use {}'", token())).fails(1, &[flag]);
    lacks(&(run.out + &run.err + &world.sh("cat .handoffs/*.md")), &[&token()]);
}

#[test]
fn a_first_save_takes_the_item_flags_and_their_text_stays_text() {
    let world = World::new();
    world.sh("handoff save --title T --next N --decision '## Next Actions' --constraint '<!-- no' --dead-end '```'x");
    let briefing = world.sh("handoff show --briefing");
    has(
        &briefing,
        &[
            "Next actions:\n1. N\nDo not repeat:\n- [d-",
            "<!-- no",
            "## Next Actions",
            "all of the note.",
        ],
    );
}

#[test]
fn a_briefed_session_that_edits_a_notes_files_holds_its_track() {
    let world = World::new();
    for (id, file) in [("s1", "src/a.rs"), ("s2", "src/b.rs")] {
        world.session(id).edits(file).saves(id);
    }
    world.session("s3").edits("src/a.rs").runs("handoff save --amend --done 1");
    assert_eq!(world.open_titles(), ["s2"]);
}

#[test]
fn a_briefing_that_is_cut_says_so() {
    let world = World::new();
    let long: String = (0..60)
        .map(|number| format!("- Part {number} of a very long objective, which goes on\n"))
        .collect();
    world.save("", &format!("# T\n## Objective\n{long}## Next\n- N\n## Rules\n- No new crates\n"));
    let briefing = world.sh("handoff show --briefing");
    has(
        &briefing,
        &["Part 20", "1. N", "No new crates", "objective lines.\nThat is not all of the note"],
    );
}

#[test]
fn a_hand_written_note_is_to_be_read_whole_and_can_be_amended() {
    let world = World::new();
    world.write("HANDOFF.md", "# Old\nWords.\n## Next steps\n### 1. Cut\nWith care.\n### 2. Paste\n### 3. Ship\n#### How\nBy post.\n");
    world.sh("handoff adopt HANDOFF.md");
    assert_snapshot!("hand_written", world.next_briefing());
    world.sh("handoff save --amend --done 2");
    has(
        &world.sh("handoff resume"),
        &["1. Cut\n\n   With care.\n2. Ship\n\n   **How**\n\n   By post.", "Words."],
    );
}

#[test]
fn a_later_result_takes_the_place_of_the_notes() {
    let world = World::new();
    let first = world.session("s1");
    first.edits("src/a.rs").record(
        "PostToolUseFailure",
        json!({ "tool_name": "Bash", "tool_input": { "command": "go test -run X" }, "error": "Exit code 1" }),
    );
    first.saves("Lexer");
    has(context(&world.start("s2")), &["`go test -run X`: failed"]);
    let passed = json!({ "tool_name": "Bash", "tool_input": { "command": "go test ./..." }, "tool_response": {} });
    world.session("s3").record("PostToolUse", passed);
    let told = || [world.next_briefing(), world.sh("handoff resume")];
    let before_amending = told();
    world.sh("handoff save --amend");
    for text in before_amending.into_iter().chain(told()) {
        assert_eq!(
            (text.matches("go test").count(), text.matches("passed").count()),
            (1, 1),
            "{text}"
        );
        lacks(&text, &["failed"]);
    }
}

#[rstest]
#[case::first_note(false)]
#[case::later_round(true)]
fn the_skill_and_an_ordinary_draft_are_at_most_4000_characters(#[case] has_a_note: bool) {
    let world = World::new();
    if has_a_note {
        world.save("", NOTE);
    }
    let session = world.session("s1");
    for number in 0..5 {
        session.is_asked(&"Lex the raw strings, and count their hashes. ".repeat(5));
        session.edits(&format!("src/file{number}.rs")).replies("Done.");
    }
    session.commits("Lex raw strings, counting the hashes").edits("src/a.rs");
    let passed = json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" }, "tool_response": {} });
    let draft = session.record("PostToolUse", passed).runs("handoff draft");
    let body = SKILL.rsplit_once("\n---\n").unwrap().1;
    assert!(body.chars().count() + draft.chars().count() <= 4000, "{}\n{draft}", body.len());
}

#[test]
fn resume_reports_no_error_when_the_advice_is_to_go_on() {
    let world = World::new();
    world.save("", NOTE);
    world.write("src/b.rs", "edited\n");
    assert_eq!(world.run("handoff resume").fails(1, &[]).err, "");
}

#[test]
fn a_landed_notes_last_action_is_shown() {
    let world = World::new();
    world.sh("git switch -qc feat; echo fixed > src/c.rs; git add src; git commit -qm c
        handoff save --title Fix --next 'After the merge, backport'; git switch -q main; git merge -q feat");
    assert_snapshot!("landed_elsewhere", world.next_briefing());
    world.sh("git switch -q feat");
    assert_snapshot!("landed", world.next_briefing());
    assert_snapshot!("close_landed", world.steady(&world.sh("handoff close --landed")));
}

#[test]
fn a_logs_newest_entry_is_named_even_if_it_is_done() {
    let world = World::new();
    let entry = |days, heading: &str, status: &str, next: &str| {
        let time = chrono::Utc::now() - chrono::TimeDelta::days(days);
        format!("## {} · {heading}\nstatus: {status}\n\n**Next:** {next}\n\n", time.format("%F %R"))
    };
    let log = entry(2, "release · Shipped 2.0", "done", "Announce it")
        + &entry(3, "lexer · Raw strings", "in-progress", "Count the hashes");
    world.write("RepoHandover.md", log);
    assert_snapshot!("newest_entry_is_done", world.next_briefing());
    world.run("handoff resume").fails(0, &["Shipped 2.0", "Announce it"]);
}

#[test]
fn what_is_in_doubt_in_a_hand_written_note_is_quoted() {
    let world = World::new();
    let text =
        "# Lexer\n## What's next\n### Soon\n1. Raw strings\n## Rules\n- No regexes\n\nGood luck!\n";
    world.write("HANDOFF.md", text);
    world.sh("handoff adopt HANDOFF.md");
    assert_snapshot!("hand_written_in_doubt", world.next_briefing());
}

#[rstest]
#[case("Lex raw strings", "Document them")]
#[case("Raw strings", "Raw strings")]
fn a_title_that_names_a_finished_action_gives_way(#[case] title: &str, #[case] after: &str) {
    let world = World::new();
    world.sh(&format!(
        "handoff save --title '{title}' --next 'Lex raw strings' --next 'Document them'"
    ));
    world.sh("handoff save --amend --done 1");
    assert_eq!(world.open_titles(), [after]);
}
