use rstest::rstest;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::world::{World, column, context, has};

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The common keys for a tree in which `src/a.rs` is edited, worked out without the product.
fn common_keys(world: &World) -> serde_json::Value {
    json!({
        "snapshot_version": 1, "kind": "git", "remote": "example.com/Team/app", "project_identity": "example.com/Team/app",
        "root_name": "project", "branch": "feat/lexer", "head": world.sh("git rev-parse HEAD").trim(),
        "status": [{ "status": " M", "path": "src/a.rs" }], "sensitive_paths": [],
        "dirty_patch_sha256": sha256(&world.sh("git diff --binary HEAD -- .")),
        "relevant_files": { "src/a.rs": { "exists": true, "tracked": true, "sensitive": false, "sha256": sha256(&world.read("src/a.rs")) } },
    })
}

fn edited() -> World {
    let world = World::new();
    world.sh("git remote add origin git@Example.com:Team/app.git; git switch -qc feat/lexer; echo x >> src/a.rs");
    world
}

fn foreign(world: &World, day: u8) -> String {
    let headings = "Resume Directive,Objective and Success Criteria,Current State,Decisions and Rationale,Constraints and Guardrails,\
        Working Set,Repository State,Verification Evidence,Blockers and Uncertainties,Next Actions,Audience Notes,Target Bootstrap";
    let sections: String = headings
        .split(',')
        .map(|heading| format!("## {heading}\n\n1. {heading} of day {day}\n\n"))
        .collect();
    let keys = common_keys(world);
    format!(
        "---\nschema_version: 1\ncreated_at: 2026-01-0{day}T09:00:00+01:00\naudience: self\ndetail: operational\nproject: app\n\
         source_host: codex\ntarget_host: generic\nbranch: 'feat/lexer'\nhead: {}\nworking_tree: dirty\nrepository_snapshot: {keys}\n---\n\
         # Checkpoint: Day {day}\n\n{sections}",
        keys["head"]
    )
}

#[test]
fn our_snapshot_has_the_other_tools_keys_exactly() {
    let world = edited();
    let mut snapshot = world.json("handoff snapshot --relevant src/a.rs");
    snapshot.as_object_mut().unwrap().remove("handoff");
    assert_eq!(snapshot, common_keys(&world));
}

#[rstest]
#[case("true", "exact intact")]
#[case("git commit -qam x", "advanced intact")]
#[case("git stash", "drifted stashed")]
#[case("git reset --hard", "drifted missing")]
#[case("echo y >> src/a.rs", "drifted changed")]
#[case("echo y >> src/b.rs", "drifted intact")]
fn another_tools_checkpoint_is_compared(#[case] then: &str, #[case] expected: &str) {
    let world = edited();
    world.write(".handoffs/20260101-090000-a.md", foreign(&world, 1));
    world.sh(then);
    assert_eq!(world.verdict(""), expected);
}

#[test]
fn other_tools_checkpoints_form_their_branchs_chain() {
    let world = edited();
    let notes = [foreign(&world, 2), foreign(&world, 1)];
    world.write(".handoffs/20260101-090000-a.md", &notes[0]);
    world.write(".handoffs/renamed.md", &notes[1]);
    world.write(".handoffs/README.md", "# Not a note\n");
    has(context(&world.start("s1")), &["Next Actions of day 2"]);
    world.quick_save("", "Ours");
    let chain = world.json("handoff chain");
    assert_eq!(
        (column(&chain, "title"), &chain[0]["track"]),
        (json!(["Ours", "Day 2", "Day 1"]), &json!("feat-lexer"))
    );
}

#[rstest]
#[case("audience: self", "audience: everyone", "`audience`")]
#[case("working_tree: clean\n", "", "`working_tree`")]
#[case("schema_version: 1", "schema_version: 2", "1 is supported")]
#[case("## Working Set", "## Other", "`## Working Set`")]
#[case("repository_snapshot: {", "repository_snapshot: {{", "YAML")]
#[case("---\nschema", "schema", "frontmatter")]
fn a_malformed_note_hides_no_good_one(#[case] from: &str, #[case] to: &str, #[case] cause: &str) {
    let world = World::new();
    let [_, bad] = ["Good", "Bad"].map(|title| world.quick_save("", title));
    world.write(&bad, world.read(&bad).replacen(from, to, 1));
    has(&world.run("handoff resume").fails(0, &[cause]).out, &["Go on with Good"]);
    has(&world.start("s1").to_string(), &["Go on with Good", "passed over"]);
    world.run(&format!("handoff resume {bad}")).fails(1, &[cause]);
    world.sh(&format!("handoff forget {bad}"));
    assert_eq!(world.run("handoff resume").err, "");
}

#[test]
fn a_note_outlives_git_clean_and_its_worktree() {
    let world = World::new();
    world.sh("git worktree add -q ../side; cd ../side; handoff save --title Side --next N; git clean -fdxq; handoff resume");
    world.sh("git worktree remove ../side");
    assert_eq!(world.json("handoff current")["title"], "Side");
}

#[test]
fn each_worktree_gets_its_own_note() {
    let world = World::new();
    world.sh("for b in a b; do git worktree add -q ../$b; handoff save -C ../$b --title $b --next N; done");
    assert_eq!(world.json("handoff current -C ../a")["title"], "a");
    world.run("handoff resume").fails(1, &["a: \"a\" on a", "b: \"b\" on b", "--track"]);
}

#[rstest]
fn two_open_notes_on_a_track_are_refused_until_one_is_closed(
    #[values("files", "log")] store: &str,
) {
    let world = World::new();
    world.quick_save(&format!("--store {store}"), "Root");
    world.sh("echo '* merge=union' > .gitattributes; git add -A; git commit -qm root; git clone -q . ../second");
    world.sh("for d in . ../second; do (cd $d; handoff save --title In$d --next N; git add -A; git commit -qm n); done");
    if store == "log" {
        let theirs = world.read("../second/RepoHandover.md");
        world.write(
            "RepoHandover.md",
            theirs[..theirs.rfind("\n## ").unwrap() + 1].to_owned()
                + &world.read("RepoHandover.md"),
        );
    } else {
        world.sh("git pull -q --no-rebase ../second");
    }
    let ids = column(&world.json("handoff tracks"), "id");
    let both = [0, 1].map(|index| ids[index].as_str().unwrap());
    world.run("handoff resume").fails(1, &both);
    world.run("handoff save --title T --next N").fails(1, &both);
    world.sh(&format!("handoff close {}; handoff resume", ids[0]));
}

#[test]
fn landed_and_old_notes_are_closed_in_bulk() {
    let world = World::new();
    world.sh("for b in a b; do git switch -qc $b main; echo x > $b; git add $b; git commit -qm $b; handoff save --title $b --next N; done");
    world.sh("git switch -q main; git merge -q a");
    assert_eq!(column(&world.json("handoff tracks"), "landed"), json!([false, true]));
    assert_eq!(column(&world.json("handoff close --landed"), "track"), json!(["a"]));
    assert_eq!(world.json("handoff close --older-than 1"), json!([]));
    assert_eq!(column(&world.json("handoff close --older-than 0"), "track"), json!(["b"]));
}

#[test]
fn forgetting_a_middle_round_reopens_nothing() {
    let world = World::new();
    let [_, middle, _] = ["One", "Two", "Three"].map(|title| world.quick_save("", title));
    world.sh(&format!("handoff forget {middle}"));
    assert_eq!(column(&world.json("handoff chain"), "title"), json!(["Three", "One"]));
}

#[test]
fn branches_with_one_slug_get_a_track_each() {
    let world = World::new();
    world.sh("for b in fix/login fix-login; do git switch -qc $b; handoff save --title T --next N; handoff save --title T --next N; done");
    let tracks = world.json("handoff tracks");
    assert_eq!(
        (column(&tracks, "track"), column(&tracks, "round")),
        (json!(["fix-login-2", "fix-login"]), json!([2, 2]))
    );
}

#[test]
fn a_note_follows_its_branch_through_a_rename() {
    let world = World::new();
    world.sh("git switch -qc old; handoff save --title T --next Step; git branch -m new");
    has(context(&world.start("s1")), &["the work is intact", "Step"]);
    world.quick_save("", "Two");
    assert_eq!(column(&world.json("handoff tracks"), "round"), json!([2]));
}

#[test]
fn a_good_note_is_found_behind_any_number_of_malformed_ones() {
    let world = edited();
    world.write(".handoffs/20260101-090000-good.md", foreign(&world, 1));
    let bad = foreign(&world, 2).replace("## Working Set", "");
    for n in 0..30 {
        world.write(&format!(".handoffs/20260102-090000-{n}.md"), &bad);
    }
    has(&world.run("handoff current").fails(0, &["25 more"]).out, &["Day 1"]);
}
