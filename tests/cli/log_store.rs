use rstest::rstest;
use serde_json::json;

use crate::world::{World, column, context, has, lacks};

const FILE: &str = "RepoHandover.md";
const STRICT: &str = "## 2026-11-23 09:15 · lexer · Raw strings\nstatus: in-progress\nbranch: main @ 4c1d07be (clean)\n\n\
    **State in one line:** half done\n\n### Next steps (prioritized)\n1. Finish\n\n### Risks / landmines\n- CRLF\n```\n## 2020-01-01 · x · quoted\nstatus: done\n```\n";
const LOOSE: &str = "## 23 Nov 2026 9:15 - Lexer - Raw strings\n\nStatus: In Progress 09:15 # mine\n\
    **State:** half done\n**Next:** Finish\n**Risks:** CRLF\n\n---\n";

#[rstest]
#[case::strict(STRICT.into())]
#[case::loose(LOOSE.into())]
#[case::windows(format!("\u{feff}{}", STRICT.replace('\n', "\r\n")))]
#[case::titled(format!("# Log\n\n## About\nNewest first.\n\n{}", STRICT.trim_end()))]
#[case::decorated(STRICT.replace("### Next steps", "### 🚀 NEXT STEPS"))]
fn a_log_reads_alike_however_it_was_saved(#[case] text: String) {
    let world = World::new();
    world.write(FILE, &text);
    let resumed = world.json("handoff resume");
    let read = json!(["title", "track", "status", "next", "created_at"].map(|key| &resumed[key]));
    assert_eq!(
        read,
        json!(["Raw strings", "lexer", "in-progress", "Finish", "2026-11-23T09:15:00Z"])
    );
    has(context(&world.start("s1")), &["Constraints:\n- CRLF"]);

    world.quick_save("", "Second");
    let saved = world.read(FILE);
    assert_eq!(
        saved.matches("\r\n").count(),
        if text.contains('\r') { saved.matches('\n').count() } else { 0 }
    );
    assert_eq!(column(&world.json("handoff chain"), "title"), json!(["Second", "Raw strings"]));
    world.sh("handoff lint RepoHandover.md");
}

#[test]
fn a_save_changes_one_old_line_in_a_thousand_entries() {
    let world = World::new();
    let entries: String =
        (0..1000).map(|n| STRICT.replace("lexer", &format!("t{}", n % 7)) + " \t\n").collect();
    world.write(FILE, format!("# Log\n\n{entries}"));
    world.quick_save("--track t3", "New");
    let saved = world.read(FILE);
    let (top, old) = saved.split_at(saved.find("-->\n\n").unwrap() + 5);
    assert!(top.starts_with("# Log\n\n## "));
    let today = world.sh("date +%F");
    let superseded = format!("t3 · Raw strings\nstatus: superseded-by:{today}");
    assert!(old == entries.replacen("t3 · Raw strings\nstatus: in-progress\n", &superseded, 1));
}

#[rstest]
#[case("## someday · a · b\nstatus: done\n", "does not start with a date")]
#[case("## 03/11/2026 · a · b\nstatus: done\n", "day first or month first")]
#[case("## 2026-11-24 · a · b\nstatus: perhaps\n", "`perhaps`")]
fn an_unreadable_entry_is_kept_and_reported(#[case] entry: &str, #[case] cause: &str) {
    let world = World::new();
    world.write(FILE, format!("{entry}\n{STRICT}"));
    has(&world.run("handoff resume").fails(0, &["RepoHandover.md#2", cause]).out, &["Finish"]);
    has(world.start("s1")["systemMessage"].as_str().unwrap(), &[cause]);
    world.quick_save("", "New");
    has(&world.read(FILE), &[entry]);
    lacks(world.start("s2")["systemMessage"].as_str().unwrap(), &[cause]);
}

#[test]
fn conflict_markers_are_a_refusal() {
    let world = World::new();
    let text = format!("<<<<<<< HEAD\n{STRICT}=======\n{LOOSE}>>>>>>> other\n");
    world.write(FILE, &text);
    world.run("handoff resume").fails(1, &["line 1 is a git conflict marker"]);
    world.run("handoff save --title T --next N").fails(1, &["conflict marker"]);
    assert_eq!(world.read(FILE), text);
}

#[rstest]
#[case(Some(STRICT.replace("09:15", "9:15")), "line 1")]
#[case(Some(STRICT.replace("lexer", "two words")), "line 1")]
#[case(Some(STRICT.replace("\nstatus: in", "\n\nstatus: in")), "line 2")]
#[case(Some(STRICT.replace("in-progress", "superseded-by:soon")), "line 2")]
#[case(Some(STRICT.replace("branch: ", "")), "line 3")]
#[case(Some(String::new()), "empty")]
#[case(Some("# Shopping\nmilk\n".into()), "not a saved note")]
#[case(None, "no file")]
fn lint_is_strict_and_says_one_line(#[case] text: Option<String>, #[case] cause: &str) {
    let world = World::new();
    if let Some(text) = text {
        world.write("log.md", text);
    }
    assert_eq!(world.run("handoff lint log.md").fails(1, &[cause]).err.lines().count(), 1);
}

#[test]
fn any_bold_label_ends_the_next_steps() {
    let world = World::new();
    world.write(FILE, LOOSE.replace("**Risks:** CRLF", "**Rejected:**\n- drop the table"));
    assert_eq!(world.json("handoff resume")["next_actions"], json!(["Finish"]));
}

#[rstest]
#[case(format!("{STRICT}{}", LOOSE.replace("23 Nov", "25 Nov")), "Put the newest entry first")]
#[case(format!("{LOOSE}```\n\n{}```\nx\n```\n", LOOSE.replace("Lexer", "Other")), "may hide the entry below")]
#[case(STRICT.replace('\n', "\r"), "CR alone")]
#[case(STRICT.replace("in-progress", "done except for the tests"), "`done except")]
fn a_doubtful_log_is_never_silently_misread(#[case] text: String, #[case] cause: &str) {
    let world = World::new();
    world.write(FILE, text);
    has(&world.run("handoff resume").err, &[cause]);
}

#[test]
fn what_people_wrote_around_an_entry_survives() {
    let world = World::new();
    let appendix = "## Standing conventions\nBe kind.\n";
    world.write(FILE, LOOSE.replace("In Progress 09:15", "blocked on Bob") + appendix);
    world.quick_save("", "New");
    has(&world.read(FILE), &["# was blocked on Bob # mine"]);
    world.write(FILE, world.read(FILE).replace("-->\n", "-->\nA later thought.\n"));
    world.sh("handoff forget 'RepoHandover.md#2'; handoff forget 'RepoHandover.md#1'");
    assert_eq!(world.read(FILE), format!("A later thought.\n\n{appendix}"));
}

#[rstest]
fn a_heading_with_a_remark_is_briefed(
    #[values("## {}\n", "### {}\n", "**{}:** ", "**{}**: ", "**{}**\n")] shape: &str,
) {
    let world = World::new();
    let heading = shape.replace("{}", "State in one line (Tuesday)");
    let entry = format!(
        "## 2026-01-06 · me · lexer\nstatus: in-progress\n\n{heading}Half lexed\n\n### Next steps\n1. Parse\n"
    );
    world.write("RepoHandover.md", entry);
    has(&world.next_briefing(), &["Half lexed", "1. Parse"]);
}
