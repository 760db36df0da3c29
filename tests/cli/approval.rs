//! A command that is approved in advance gives an agent nothing that its host would have refused.

use insta::assert_snapshot;
use rstest::rstest;
use serde_json::Value;

use crate::fake_gh::FakeGh;
use crate::world::{Run, World, column, has, lacks};

const AGENT: &str = "CLAUDE_CODE_SESSION_ID=s1";
const HIDDEN: &str = "# Plans\n## Next steps\n- hunter2\n";

/// A project with files that are no notes, beside another that has a note and a session.
fn world() -> World {
    let mut world = World::new();
    world.sh("git init -q ../other");
    world.project = world.home.join("other");
    world.save("", HIDDEN);
    world.session("theirs").is_asked("Ask hunter2 first").edits("new.rs");
    world.project = world.home.join("project");
    for path in [".env", "docs/plans.md", "../HANDOFF.md", "secrets/HANDOFF.md", "src/b.rs"] {
        world.write(path, HIDDEN);
    }
    world
}

fn as_an_agent(world: &World, command: &str) -> Run {
    world.run(&format!("export {AGENT}; {command}"))
}

/// Asserts that the command is refused, and returns the one that the refusal prints.
#[track_caller]
fn refused(world: &World, command: &str) -> String {
    let run = as_an_agent(world, command).fails(1, &["needs the user's approval"]);
    lacks(&format!("{}{}", run.out, run.err), &["hunter2"]);
    run.err.split('`').nth(1).unwrap().into()
}

#[rstest]
fn what_the_host_could_refuse_is_shown_only_by_the_command_that_it_asks_about(
    #[values(
        "handoff show .env",
        "handoff show .env --plain",
        "handoff show docs/plans.md --briefing",
        "handoff resume docs/plans.md --json",
        "handoff resume ../HANDOFF.md",
        "handoff resume secrets/HANDOFF.md",
        "handoff show ../other/.handoffs/*.md",
        "ln -s docs/plans.md HANDOFF.md; handoff show HANDOFF.md",
        "handoff resume -C ../other",
        "handoff chain --grep 'hunter\\d' -C../other",
        "handoff save docs/plans.md --dry-run",
        "handoff draft >/dev/null; handoff save .handoffs/drafts/../../docs/plans.md --dry-run",
        "handoff draft >/dev/null; ln -s ../../docs/plans.md .handoffs/drafts/a.md; handoff save .handoffs/drafts/a.md --dry-run",
        "handoff save --title T --next N --relevant src --include-diff --dry-run"
    )]
    command: &str,
) {
    let world = world();
    let approved = refused(&world, command);
    has(&as_an_agent(&world, &approved).out, &["hunter2"]);
}

#[rstest]
fn nothing_is_written_outside_the_store(
    #[values(
        "handoff save --title T --next N --output ~/CLAUDE.md",
        "handoff save --title T --next N --output CLAUDE.md",
        "handoff save --title T --next N --store log -C ~",
        "handoff save --title T --next N -C ../other",
        "handoff draft -C ../other"
    )]
    command: &str,
) {
    let world = world();
    let before = world.sh("find ~ -type f");
    let approved = refused(&world, command);
    assert_eq!(world.sh("find ~ -type f"), before);
    as_an_agent(&world, &approved).fails(0, &[]);
    assert_ne!(world.sh("find ~ -type f"), before);
}

#[rstest]
#[case("", "handoff save --title T --next N --repo team/app")]
#[case("repo = 'team/app'", "handoff save --title T --next N --store github")]
#[case("store = 'github'\nrepo = 'team/app'", "handoff save --title T --next N")]
#[case("store = 'github'\nrepo = 'team/app'", "handoff save --amend --next M")]
fn nothing_is_published(#[case] settings: &str, #[case] command: &str) {
    let world = World::new();
    world.write(".handoff.toml", settings);
    let gh = FakeGh::start(&world);
    world.quick_save("--repo team/app", "First");
    let approved = refused(&world, command);
    assert_eq!(gh.writes().len(), 1);
    has(&as_an_agent(&world, "handoff resume --repo team/app").out, &["First"]);
    as_an_agent(&world, &approved).fails(0, &[]);
    assert_eq!(gh.server().issues.len(), 2);
}

#[test]
fn no_other_repositorys_issues_are_read() {
    let world = World::new();
    world.stand_in("gh", "touch ~/gh-ran");
    refused(&world, "handoff tracks --repo example.com/someone/else");
    assert!(!world.exists("../gh-ran"));
}

#[test]
fn the_flag_counts_only_before_the_verb() {
    let run = as_an_agent(&world(), "handoff show .env --with-approval");
    lacks(&run.fails(1, &["unexpected argument"]).out, &["hunter2"]);
}

#[test]
fn the_refusal_says_what_to_run() {
    assert_snapshot!("refusal", as_an_agent(&world(), "handoff show 'my notes.txt'").err);
}

#[test]
fn tracks_lists_only_the_projects_under_the_sessions_folder() {
    let world = world();
    world.quick_save("", "Ours");
    let run = as_an_agent(&world, "handoff tracks --all")
        .fails(0, &["`handoff --with-approval tracks --all`"]);
    has(&run.out, &["Ours"]);
    lacks(&run.out, &["hunter2", "Plans", "other"]);
    for command in ["cd ~; handoff tracks --all", "handoff --with-approval tracks --all"] {
        has(&as_an_agent(&world, command).out, &["Ours", "Ask hunter2 first"]);
    }
    let listed = world.as_session("s1", "tracks --all -C ../other");
    assert_eq!(column(&listed, "title"), serde_json::json!(["Ours"]));
}

#[rstest]
fn the_projects_own_notes_need_no_approval(
    #[values(
        "cp docs/plans.md docs/HANDOFF.md; handoff show docs/HANDOFF.md",
        "handoff save - < docs/plans.md; cd src; handoff resume -C ..",
        "handoff save - < docs/plans.md; mv .handoffs/*.md docs/old.md; handoff show docs/old.md",
        "handoff save - < docs/plans.md; handoff show .git/handoff/notes/*.md",
        "handoff save - < docs/plans.md; git worktree add -q ../side; handoff chain --grep hunter -C ../side",
        "handoff draft; cp docs/plans.md .handoffs/drafts/a.md; handoff save .handoffs/drafts/a.md",
        "cd ~; handoff show -C other"
    )]
    command: &str,
) {
    has(&as_an_agent(&world(), command).fails(0, &[]).out, &["hunter2"]);
}

#[rstest]
#[case("", "", "handoff save ")]
#[case(AGENT, "", "handoff save ")]
#[case("", "--include-diff", "handoff save ")]
#[case(AGENT, "--include-diff", "handoff --with-approval save ")]
#[case(AGENT, "--output out.md", "handoff --with-approval save ")]
fn draft_prints_the_form_that_will_work(
    #[case] caller: &str,
    #[case] flags: &str,
    #[case] start: &str,
) {
    let draft = World::new().json(&format!("{caller} handoff draft {flags}"));
    assert!(draft["save"].as_str().unwrap().starts_with(start), "{draft}");
}

#[test]
fn a_repository_among_the_drafts_is_not_entered() {
    let world = World::new();
    world.quick_save("", "Ours");
    world.sh("git init -q .handoffs/drafts/made");
    has(&as_an_agent(&world, "handoff current -C .handoffs/drafts/made").out, &["Ours"]);
}

#[test]
fn every_verb_that_a_rule_or_a_skill_approves_is_confined() {
    let world = world();
    let rules: Value =
        serde_json::from_str(include_str!("../../settings-snippets/claude-permissions.json"))
            .unwrap();
    let texts = [
        &rules.to_string(),
        include_str!("../../install/skills/handoff/SKILL.md"),
        include_str!("../../install/skills/handover/SKILL.md"),
    ];
    let mut verbs: Vec<_> = texts.iter().flat_map(|text| text.split("(handoff ").skip(1)).collect();
    verbs = verbs.into_iter().map(|rest| rest.split_once(" *)").unwrap().0).collect();
    verbs.sort_unstable();
    verbs.dedup();
    assert!(verbs.contains(&"resume"));
    for verb in verbs {
        let more = if verb == "save" { "--amend" } else { "" };
        refused(&world, &format!("handoff {verb} {more} -C ../other"));
    }
}
