//! The state of a branch's pull request, from a `gh` that answers as GitHub's GraphQL API is documented to.

use rstest::rstest;
use serde_json::{Value, json};

use crate::no_note::killed;
use crate::world::{World, has, lacks};

/// On the branch `lexer`, which has a session's commit and has been pushed.
fn pushed() -> World {
    let world = World::new();
    world.sh("git remote add origin git@github.com:team/app; git update-ref refs/remotes/origin/main HEAD; git switch -qc lexer");
    killed(&world).commits("Lex").replies("Pushed.");
    world.sh("git update-ref refs/remotes/origin/lexer HEAD");
    world
}

fn node(world: &World, state: &str, from: &str) -> Value {
    json!({
        "number": 12, "url": "https://github.com/team/app/pull/12", "state": state, "isDraft": false,
        "reviewDecision": "CHANGES_REQUESTED", "headRefOid": world.sh("git rev-parse HEAD").trim(),
        "headRepository": { "nameWithOwner": from },
        "commits": { "nodes": [{ "commit": { "statusCheckRollup": { "state": "FAILURE" } } }] },
    })
}

fn answer(world: &World, own: Vec<Value>, parents: Option<Value>, has_more: bool) {
    let list = |nodes| json!({ "b0": { "pageInfo": { "hasNextPage": has_more }, "nodes": nodes } });
    let mut repository = list(own);
    repository["nameWithOwner"] = "team/app".into();
    repository["parent"] = json!(parents.map(|node| list(vec![node])));
    world.write("../answer", json!({ "data": { "repository": repository } }).to_string());
    world.stand_in("gh", r#"echo "$@" >> ~/calls; cat > ~/request; cat ~/answer"#);
}

#[rstest]
fn status_and_resume_have_its_state_checks_and_review(#[values(true, false)] is_a_fork: bool) {
    let world = pushed();
    let (own, namesake) =
        (node(&world, "OPEN", "team/app"), node(&world, "MERGED", "stranger/app"));
    match is_a_fork {
        true => answer(&world, vec![], Some(own), false),
        false => answer(&world, vec![namesake, own], None, true),
    }
    let words = "pull request #12 open (checks failing, changes requested)";
    has(&world.sh("handoff status"), &[words]);
    assert_eq!(world.read("../calls"), "api graphql --input - --hostname github.com\n");
    has(&world.read("../request"), &[r#"{"owner":"team","name":"app","b0":"lexer"}"#]);
    has(&world.run("handoff resume").out, &[words, "/pull/12"]);
    assert_eq!(world.json("handoff resume")["pull_request"]["checks"], "failing");
}

#[test]
fn a_merge_that_has_not_been_fetched_has_landed_unless_there_is_work_since() {
    let world = pushed();
    answer(&world, vec![node(&world, "MERGED", "team/app")], None, false);
    assert_eq!(world.json("handoff status")[0]["state"], "landed");
    world.sh("git commit -q --allow-empty -m More");
    assert_eq!(world.json("handoff status")[0]["state"], "open");
}

#[rstest]
fn there_is_none_only_if_every_page_has_been_seen(#[values(true, false)] has_more: bool) {
    let world = pushed();
    answer(&world, vec![node(&world, "OPEN", "stranger/app")], None, has_more);
    assert_eq!(world.json("handoff status")[0]["pull_request"].is_null(), !has_more);
}

#[rstest]
#[case("exit 4", "gh is not logged in")]
#[case("echo 'error connecting to api.github.com' >&2; exit 1", "error connecting")]
#[case(r#"echo '{"data":{"repository":null},"errors":[{"type":"NOT_FOUND"}]}'; echo 'gh: Could not resolve' >&2; exit 1"#, "Could not resolve")]
#[case("echo '<html>'", "not the expected one")]
#[case("exec sleep 20", "did not answer in time")]
fn a_gh_that_fails_costs_one_line(#[case] script: &str, #[case] why: &str) {
    let world = pushed();
    world.stand_in("gh", script);
    let run = world.run("handoff status --json").fails(0, &["pull requests are not known", why]);
    assert_eq!(run.err.lines().count(), 1);
    has(&run.out, &[r#""state": "unknown""#]);
}

#[test]
fn neither_a_hook_nor_a_branch_that_was_never_pushed_runs_gh() {
    let world = pushed();
    answer(&world, vec![], None, false);
    world.next_briefing();
    world.sh("git update-ref -d refs/remotes/origin/lexer");
    lacks(&world.sh("handoff status 2>&1"), &["pull request"]);
    assert!(!world.exists("../calls"));
}
