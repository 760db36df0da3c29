//! `status` shows what every agent has left, and `close` dismisses a row.

use chrono::TimeDelta;
use insta::assert_snapshot;
use rstest::rstest;
use serde_json::{Value, json};

use crate::no_note::{TASK, killed};
use crate::world::{World, column, has, lacks};

pub const REMOTE: &str =
    "git clone -q --bare . ~/origin; git remote add origin ~/origin; git fetch -q";

impl World {
    /// Makes a worktree on a branch of that name, and works there from now on.
    pub fn enter_worktree(&mut self, name: &str) {
        self.sh(&format!("git -C ~/project worktree add -q ../{name}"));
        self.project = self.home.join(name);
    }

    /// "name state", for each row.
    fn rows(&self) -> Vec<String> {
        let rows = self.json("handoff status");
        let words = |row: &Value| ["name", "state"].map(|key| row[key].as_str().unwrap()).join(" ");
        rows.as_array().unwrap().iter().map(words).collect()
    }
}

fn five_worktrees() -> World {
    let mut world = World::new();
    world.sh(REMOTE);
    world.enter_worktree("asks");
    world
        .session("s1")
        .is_asked("Choose a parser for the query language.")
        .replies("Two would do. Shall it be nom, or by hand?");
    world.enter_worktree("limit");
    world.session("s2").is_asked(TASK).edits("src/a.rs").hits_a_limit();
    world.enter_worktree("noted");
    world
        .session("s3")
        .is_asked("Draw a logo for the site.")
        .edits("logo")
        .saves("Logo")
        .replies("Saved.");
    world.enter_worktree("merged");
    world
        .session("s4")
        .is_asked("Translate the help.")
        .edits("src/b.rs")
        .commits("German")
        .replies("It is committed.");
    world.sh("cd ~/project; git merge -q --squash merged; git commit -qm Squashed; echo later >> src/b.rs; git commit -qam Later");
    world.enter_worktree("busy");
    world.session("s5").is_asked(&"把解析器重写一遍。".repeat(20));
    world
}

#[test]
fn each_worktree_has_its_row_and_the_question_comes_first() {
    let world = five_worktrees();
    let shown = world.sh("handoff");
    assert_snapshot!("five_worktrees", shown);
    assert_eq!(world.sh("cd ~; handoff status"), shown);
    let paths = ["asks", "limit", "busy", "noted", "merged"].map(|name| world.home.join(name));
    assert_eq!(column(&world.json("handoff status"), "path"), json!(paths));
    assert_eq!(column(&world.json("handoff tracks --all"), "project"), json!(paths));
    let mut first = world.json("handoff status")[0].take();
    first["last_active"] = "TIME".into();
    assert_snapshot!("row_as_json", world.steady(&format!("{first:#}")));
}

#[test]
fn with_nothing_left_it_says_what_to_do() {
    let world = World::new();
    world.sh("git switch -qc fresh");
    world.session("s1").is_asked("Why is the build slow?").replies("The linker.");
    assert_snapshot!("nothing", world.sh("handoff; handoff status --all"));
    assert_eq!(world.json("handoff status"), json!([]));
}

#[test]
fn unpushed_commits_get_a_row_until_they_are_pushed() {
    let world = World::new();
    world.sh(REMOTE);
    killed(&world).commits("Lex").replies("Committed.");
    world.session("s2").is_asked("Why is the build slow?").replies("The linker.");
    let rows = world.json("handoff status");
    assert_eq!((column(&rows, "session"), column(&rows, "unpushed")), (json!(["s1"]), json!([1])));
    world.sh("git push -q origin main");
    assert_eq!(world.rows(), [""; 0]);
}

#[rstest]
#[case::merged("git merge -q --no-ff -m Merge side", "landed")]
#[case::forwarded("git merge -q side", "landed")]
#[case::squashed_beside_a_change(
    "sed -i.x 1s/1/one/ src/a.rs; git commit -qam One; git merge -q --squash side; git commit -qm All",
    "landed"
)]
#[case::reverted(
    "git merge -q --squash side; git commit -qm All; git revert --no-edit HEAD",
    "open"
)]
#[case::another_change("echo other >> src/a.rs; git commit -qam Other", "open")]
#[case::work_since(
    "git merge -q side; cd ../side; echo more >> src/a.rs; git commit -qam More",
    "open"
)]
fn a_branch_has_landed_once_the_default_one_has_its_changes(
    #[case] then: &str,
    #[case] state: &str,
) {
    let mut world = World::new();
    world.enter_worktree("side");
    killed(&world).commits("Lex").replies("Committed.");
    world.project = world.home.join("project");
    world.sh(then);
    assert_eq!(world.rows(), [format!("side {state}")]);
    world.sh("git worktree remove ../side");
    assert_eq!(world.rows().len(), usize::from(state == "open"));
}

#[test]
fn a_series_of_unattended_runs_is_one_row() {
    let world = World::new();
    for number in 1..=5 {
        let run =
            world.session_in("claude", "CLAUDE_CODE_SESSION_ATTENDED=0", &format!("run-{number}"));
        run.is_asked("Do the next item of the plan.");
        if number <= 2 {
            run.edits("src/a.rs").commits("An item");
        }
        run.replies(&format!("BLOCKED: no database, in run {number}")).ends();
    }
    assert_snapshot!("series", world.sh("handoff status"));
    world.let_days_pass(4);
    assert_eq!(world.rows(), [""; 0]);
}

#[rstest]
fn silence_in_mid_turn_is_a_cut_unless_a_command_is_under_way(
    #[values(true, false)] is_in_a_command: bool,
) {
    let world = World::new();
    let session = killed(&world);
    if is_in_a_command {
        session.send(
            "work-keeper",
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": "sleep 3000" } }),
        );
    }
    assert_eq!(world.rows(), ["main running"]);
    world.shift_the_record(TimeDelta::minutes(-11));
    assert_eq!(world.rows(), [if is_in_a_command { "main running" } else { "main cut-off" }]);
}

#[test]
fn a_question_waits_for_three_days_and_a_blocked_note_for_ever() {
    let world = World::new();
    world.session("s1").is_asked("Look at the migrations.").replies("Shall I delete them?");
    assert_eq!(world.rows(), ["main waiting"]);
    world.quick_save("--status blocked --track db", "Database");
    world.let_days_pass(4);
    assert_eq!(column(&world.json("handoff status"), "state"), json!(["waiting"]));
    has(&world.sh("handoff close main"), &["Closed", "Database"]);
    assert_eq!(world.rows(), [""; 0]);
}

#[test]
fn a_row_is_dismissed_until_there_is_new_work_on_it() {
    let world = World::new();
    let old = world.session("s1");
    old.is_asked("Try a query on the logs.").edits("scratch.sql").replies("Tried.").ends();
    world.let_days_pass(11);
    world.session("s2").is_asked("Draw a logo.").edits("logo").replies("Drawn.");
    assert_eq!(world.rows(), ["main:draw-a-logo open", "main:try-a-query open"]);
    let said = world.run("handoff close main").fails(1, &[]).err
        + &world.sh("handoff close main:try-a-query");
    assert_snapshot!("dismissed", said);
    assert_eq!(world.rows(), ["main open"]);
    lacks(&world.next_briefing(), &["scratch.sql"]);
    assert!(world.exists("scratch.sql"));
    old.is_asked("Try it again.").replies("Tried.");
    assert_eq!(world.rows().len(), 2);
}

#[test]
fn a_name_does_not_reach_another_projects_branch_that_is_here_too() {
    let mut world = World::new();
    killed(&world).replies("Half done.");
    world.sh("git clone -q . ~/other");
    world.project = world.home.join("other");
    world.run("handoff close main").fails(1, &["is not a note"]);
    has(&world.sh("handoff close project/main"), &["Dismissed"]);
}
