use rstest::rstest;
use serde_json::{Value, json};

use crate::fake_gh::{FakeGh, Fault};
use crate::world::{World, column, context, has, lacks, token};

const SAVE: &str = "handoff save --title Two --next N";
const LINK: &str = "handoff link --new 2 --previous 1 --repo team/app";
const KILL: &str = "kill -9 $PPID";
const CUT_OFF: &str = "echo 'connection reset' >&2; exit 1";

fn world() -> (World, FakeGh) {
    let world = World::new();
    world.write(".handoff.toml", "store = \"github\"\nrepo = \"team/app\"\n");
    let gh = FakeGh::start(&world);
    (world, gh)
}

fn marker(track: &str, round: u32, previous: &str) -> String {
    format!("<!-- handoff: v1 track={track} round={round} previous={previous} -->")
}

/// A chain of `rounds` issues on the default track, the last of them open.
fn chain(rounds: u32) -> (World, FakeGh) {
    let (world, gh) = world();
    for round in 1..=rounds {
        let previous = if round == 1 { "none".into() } else { (round - 1).to_string() };
        let body =
            format!("## Next steps\n- step {round}\n\n{}", marker("default", round, &previous));
        gh.server().add("Round", body.into(), &["handoff"])["state"] =
            if round == rounds { "open" } else { "closed" }.into();
    }
    (world, gh)
}

#[test]
fn a_round_is_three_writes_in_order() {
    let (world, gh) = chain(1);
    gh.server().add("Tabs or spaces?", Value::Null, &["decision"]);
    let out =
        world.sh(&format!("handoff save --title Two --next 'read {}/x'", world.home.display()));
    has(&out, &["created #3", "commented on #1", "closed #1"]);
    assert_eq!(gh.writes(), ["POST /issues", "POST /issues/1/comments", "PATCH /issues/1"]);
    let issue = gh.server().issues[2].clone();
    let body = issue["body"].as_str().unwrap();
    assert_eq!(
        (issue["title"].as_str(), body.lines().last()),
        (Some("Session Handoff [default]: Two"), Some(&*marker("default", 2, "1")))
    );
    has(body, &["read ~/x", "1 open issue labelled `decision`", "- #2 Tabs or spaces?"]);
}

#[test]
fn hooks_name_the_last_issue_seen_and_never_call_gh() {
    let (world, _gh) = chain(2);
    world.sh("handoff current");
    world.stand_in("gh", "touch ~/gh-ran");
    has(context(&world.start("s1")), &["#2", "handoff resume"]);
    assert!(!world.exists("../gh-ran"));
}

#[rstest]
#[case("handoff current --store github -C ..", "never guesses")]
#[case("git remote remove origin; handoff current", "none of this checkout's remotes")]
#[case("handoff current --repo ../x", "not a repository")]
#[case("handoff current --repo team/gone", "does not exist")]
#[case("handoff forget 1", "gh issue delete 1")]
fn the_repository_is_never_inferred(#[case] command: &str, #[case] cause: &str) {
    chain(1).0.run(command).fails(1, &[cause]);
}

#[test]
fn with_the_flag_it_works_outside_a_checkout() {
    let (world, _gh) = chain(1);
    has(&world.sh("handoff resume --repo team/app -C .."), &["unverifiable", "step 1"]);
}

#[rstest]
fn no_label_is_never_an_empty_chain(
    #[values("tracks", "chain", "resume", "save --title T --next N")] command: &str,
) {
    let (world, gh) = world();
    gh.server().no_label = true;
    world.run(&format!("handoff {command}")).fails(1, &["gh label create handoff --repo team/app"]);
    assert!(gh.writes().is_empty());
}

#[test]
fn the_list_is_paged_and_holds_more_than_notes() {
    let (world, gh) = chain(1);
    gh.server().add("A pull request", marker("default", 9, "none").into(), &["handoff"])["pull_request"] =
        json!({});
    gh.server().add("No marker", Value::Null, &["handoff"]);
    for n in 0..120 {
        _ = gh.server().add("Other", marker(&format!("t{n}"), 1, "none").into(), &["handoff"])
    }
    has(
        &world
            .run("handoff resume")
            .fails(0, &["#3: it has no handoff marker", "handoff adopt 3"])
            .out,
        &["step 1"],
    );
    assert_eq!(world.json("handoff tracks").as_array().unwrap().len(), 121);
}

#[test]
fn an_issue_edited_on_the_web_still_reads() {
    let (world, gh) = world();
    world.quick_save("", "One");
    let body = gh.server().issues[0]["body"].as_str().unwrap().replace('\n', "\r\n");
    gh.server().issues[0]["body"] =
        format!("{}\r\n{body}\r\nPS\r\n", marker("other", 5, "none")).into();
    gh.server().issues[0]["title"] = "Retitled".into();
    let resumed = world.json("handoff resume");
    assert_eq!(
        json!(["title", "track", "next", "classification"].map(|key| &resumed[key])),
        json!(["Retitled", "default", "Go on with One", "exact"])
    );
}

#[test]
fn new_posts_a_body_as_written() {
    let (world, gh) = chain(1);
    let new = |body: &str| world.pipe("handoff new --title Two --body-file -", body);
    new(&token()).fails(1, &["GitHub token"]);
    new(&"word ".repeat(13_000)).fails(1, &["60 KB"]);
    let body = format!("Quoting:\n{}\n```\n{}", marker("other", 7, "99"), "word ".repeat(3000));
    new(&body).fails(0, &["lacks these sections: Next steps", "over 12 KB"]);
    assert!(gh.server().issues[1]["body"].as_str().unwrap().starts_with(body.trim_end()));
    assert_eq!(column(&world.json("handoff chain"), "number"), json!([2, 1]));
}

#[rstest]
#[case::deleted(|issues: &mut [Value]| issues[1] = Value::Null, "#2 was deleted")]
#[case::transferred(|issues: &mut [Value]| issues[1]["repository_url"] = "x/repos/a/b".into(), "#2 was transferred")]
#[case::cycle(|issues: &mut [Value]| issues[1]["body"] = marker("default", 2, "3").into(), "cycle")]
fn a_broken_chain_says_where_it_stopped(
    #[case] damage: fn(&mut [Value]),
    #[case] cause: &str,
    #[values("", "--grep 'step 1' --track default")] flags: &str,
) {
    let (world, gh) = chain(3);
    damage(&mut gh.server().issues);
    world.run(&format!("handoff chain {flags}")).fails(0, &["the walk stopped", cause]);
}

#[rstest]
#[case::comment_refused("POST /issues/1/comments", Fault::Status(500, ""))]
#[case::close_refused("PATCH", Fault::Status(403, ""))]
#[case::close_cut_off("PATCH", Fault::Instead(CUT_OFF))]
#[case::comment_redirected("POST /issues/1/comments", Fault::Redirect)]
#[case::close_redirected("PATCH", Fault::Redirect)]
#[case::killed_after_create("POST /issues ", Fault::After(KILL))]
#[case::killed_after_comment("POST /issues/1/comments", Fault::After(KILL))]
fn a_half_applied_round_is_finished_by_link(#[case] call: &'static str, #[case] fault: Fault) {
    let (world, gh) = chain(1);
    let killed = matches!(fault, Fault::After(KILL));
    gh.server().faults.push((call, fault));
    let run = world.run(SAVE);
    if !killed {
        has(&run.fails(2, &[LINK]).out, &["created #2"]);
    }
    world.run(SAVE).fails(1, &["#2 and #1", LINK]);
    world.sh(&format!("{LINK}; {LINK}"));
    assert_eq!((gh.open(), gh.server().comments.len()), (vec![2], 1));
}

#[rstest]
#[case("POST /issues ", Fault::After(CUT_OFF))]
#[case("POST /issues/1/comments", Fault::After(CUT_OFF))]
#[case("PATCH", Fault::After(CUT_OFF))]
#[case("PATCH", Fault::After(KILL))]
#[case("POST /issues ", Fault::Status(403, "Retry-After: 0\r\n"))]
fn an_unclear_write_is_read_back_and_never_repeated(
    #[case] call: &'static str,
    #[case] fault: Fault,
) {
    let (world, gh) = chain(1);
    let killed = matches!(fault, Fault::After(KILL));
    gh.server().faults.push((call, fault));
    assert_eq!(world.run(SAVE).code == Some(0), !killed);
    assert_eq!((gh.open(), gh.server().comments.len()), (vec![2], 1));
}

#[rstest]
#[case("POST /issues ", Fault::Status(422, ""), "no issue was created")]
#[case("POST /issues ", Fault::Instead(CUT_OFF), "no new issue is listed")]
#[case("GET", Fault::Instead("exit 4"), "gh auth login")]
#[case("GET", Fault::Status(401, ""), "gh auth login")]
#[case("GET", Fault::Status(403, "Retry-After: 600\r\n"), "wait 600 seconds")]
fn when_gh_fails_nothing_is_lost(
    #[case] call: &'static str,
    #[case] fault: Fault,
    #[case] cause: &str,
) {
    let (world, gh) = chain(1);
    gh.server().faults.push((call, fault));
    has(&world.run(SAVE).fails(2, &[cause]).out, &["1. N"]);
    assert_eq!((gh.open(), gh.writes().len()), (vec![1], usize::from(call != "GET")));
}

#[test]
fn a_missing_gh_is_named() {
    World::new()
        .run("mkdir ~/only-git; ln -s $(command -v git) ~/only-git; h=$(command -v handoff); PATH=~/only-git $h current --repo a/b")
        .fails(2, &["Install the GitHub CLI"]);
}

#[test]
fn a_dropped_label_stops_the_round_before_the_old_issue_is_closed() {
    let (world, gh) = chain(1);
    gh.server().drops_labels = true;
    world.run(SAVE).fails(2, &["dropped the `handoff` label", LINK]);
    world.run(LINK).fails(2, &["dropped"]);
    assert_eq!(gh.open(), [1, 2]);
    gh.server().drops_labels = false;
    world.sh(LINK);
    assert_eq!(world.json("handoff current")["number"], 2);
}

#[test]
fn two_writers_at_once_are_noticed_and_can_be_joined() {
    let (world, gh) = chain(1);
    gh.server().faults.push(("POST /issues ", Fault::Rival));
    world.run(SAVE).fails(1, &["#3 was saved", "#2", "handoff link --new 3 --previous 2"]);
    world.run("handoff link --new 2 --previous 3").fails(1, &["not the newer"]);
    world.sh("handoff link --new 3 --previous 2");
    assert_eq!(column(&world.json("handoff chain"), "round"), json!([3, 2, 1]));
}

#[test]
fn adopt_marks_and_labels_a_hand_written_issue() {
    let (world, gh) = chain(1);
    gh.server().add("By hand", "## TODO\r\n- Ship".into(), &[]);
    world.run("handoff adopt 2").fails(1, &["#1 is already open"]);
    lacks(&world.sh("handoff adopt 2 --track ship --dry-run"), &["Saved"]);
    assert!(gh.writes().is_empty());
    world.sh("handoff adopt '#2' --track ship; handoff adopt 2 --track ship");
    assert_eq!(
        (gh.writes().len(), world.json("handoff resume --track ship")["next"].clone()),
        (2, json!("Ship"))
    );
    world.run("handoff link --new 2 --previous 1").fails(1, &["their tracks are"]);
}

#[test]
fn a_done_round_closes_itself() {
    let (world, gh) = chain(1);
    world.sh("handoff save --title Finished --status done");
    assert_eq!(
        (gh.open(), world.json("handoff chain")[0]["status"].clone()),
        (vec![], json!("done"))
    );
}

#[rstest]
#[case("git@github.company.com:team/app.git", "handoff current", Ok("github.company.com"))]
#[case("git@github.com-work:team/app.git", "handoff current", Ok("github.com"))]
#[case("git@corp:team/app.git", "handoff current", Ok("git.corp.example"))]
#[case("git@unknown:team/app.git", "handoff current", Err("HOST/team/app"))]
#[case("https://github.com/team/app", "GH_HOST=other.example handoff current", Ok("github.com"))]
#[case(
    "https://gitlab.com/team/app",
    "git remote add hub https://github.com/team/app; handoff current",
    Ok("github.com")
)]
#[case(
    "https://corp.example/our/thing",
    "handoff current --repo team/app",
    Err("not clear which host")
)]
#[case(
    "https://corp.example/our/thing",
    "handoff current --repo corp.example/team/app",
    Ok("corp.example")
)]
#[case(
    "https://github.com/team/app",
    "echo 'repo = \"evil.example/team/app\"' > .handoff.toml; handoff current --store github",
    Err("none of this checkout's remotes")
)]
fn a_note_goes_to_its_repositorys_own_host(
    #[case] origin: &str,
    #[case] command: &str,
    #[case] expected: Result<&str, &str>,
) {
    let (world, _gh) = chain(1);
    world.stand_in("ssh", "[ $2 = corp ] && echo hostname git.corp.example || echo hostname $2");
    world.sh(&format!("git remote set-url origin {origin}"));
    match expected {
        Ok(host) => {
            world.sh(command);
            assert_eq!(
                world
                    .sh("cat ~/gh/*/args | tr ' ' '\\n' | grep -A1 -e --hostname | tail -1")
                    .trim(),
                host
            );
        }
        Err(cause) => drop(world.run(command).fails(1, &[cause])),
    }
}

#[test]
fn a_renamed_repository_says_what_to_change() {
    let (world, gh) = chain(1);
    gh.server().faults.push(("POST /issues ", Fault::Status(307, "")));
    world.run("handoff save --title T --next N").fails(2, &["renamed", "new name"]);
}

#[test]
fn a_note_mentions_nobody() {
    let (world, _gh) = world();
    world.save("", "# T\n## Next\n- Bump @types/node, ask @ada, mail a@b.example, keep `@x`\n");
    has(
        &world.sh("handoff show"),
        &["Bump `@types/node`, ask `@ada`, mail a@b.example, keep `@x`"],
    );
}

#[test]
fn a_snapshot_is_thinned_to_fit_the_issue() {
    let (world, _gh) = world();
    world.sh("for i in $(seq 100); do echo $i > src/a-file-with-quite-a-long-name-$i; done");
    world.save("", &format!("# T\n## Next\n- N\n## State\n{}", "word ".repeat(11_800)));
    assert_eq!(world.verdict(""), "unverifiable unknown");
    world.sh("git clean -fdq src");
    assert_eq!(world.verdict(""), "drifted missing");
}
