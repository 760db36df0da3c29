//! Whatever a release stored opens, whole, in every later one. The fixtures are never changed.

use std::time::{Duration, UNIX_EPOCH};

use chrono::{DateTime, TimeDelta, Utc};
use rstest::rstest;

use crate::fake_gh::FakeGh;
use crate::session::shift_times;
use crate::world::{World, context, has, lacks};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats");

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{FIXTURES}/{name}")).unwrap()
}

/// Where the releases up to the one of `machine-v1` had this project's sessions.
fn filed_by_path(world: &World) -> String {
    let key = handoff_shared::fingerprint(world.project.as_os_str().as_encoded_bytes());
    format!("{}/sessions-v1/{key}", world.state_folder().display())
}

fn repository() -> World {
    let world = World::bare();
    world.sh(&format!("sh '{FIXTURES}/repository.sh'"));
    world
}

#[rstest]
#[case("v1/checkpoint.md", Some(".handoffs/20261225-092615-raw-strings.md"))]
#[case("v1/log.md", Some("RepoHandover.md"))]
#[case("v1/next.md", Some(".tasks/NEXT_SESSION.md"))]
#[case("v1/issue.md", None)]
fn a_stored_note_opens_and_can_be_continued(#[case] name: &str, #[case] path: Option<&str>) {
    let world = repository();
    match path {
        Some(path) => world.write(path, fixture(name)),
        None => {
            world.write(".git/info/exclude", ".handoff.toml");
            world.write(".handoff.toml", "store = \"github\"\nrepo = \"team/app\"");
            FakeGh::start(&world).server().add("Raw strings", fixture(name).into(), &["handoff"]);
        }
    }
    let roles = [
        "Raw strings",
        "Read raw strings",
        "Allow tabs",
        "One regex",
        "No new dependencies",
        "every kind",
    ];
    has(
        &world.sh("handoff show --briefing"),
        &[&roles[..], &["intact", "failed (1 failed); current"]].concat(),
    );
    has(&world.sh("handoff show"), &["stopped before raw ones", "`lex.rs`: the lexer"]);

    // The hash of the changed lines must still be computed as it was.
    world.sh("git stash -q; git switch -q main; (echo top; seq 20) > lex.rs; git commit -qam top");
    world.sh("git switch -q strings; git rebase -q main; git stash pop");
    assert_eq!(world.verdict(""), "drifted intact");

    world.quick_save("--resolve q-6434c8", "Second");
    has(&world.sh("handoff resume"), &["round 2", "[d-cc4b3e] One regex"]);
}

#[test]
fn a_stored_journal_opens() {
    let world = repository();
    let journal =
        fixture("v1/journal.jsonl").replace("2026-12-25T09:26", world.sh("date +%FT%R").trim());
    world.write(&format!("{}/s1/journal.jsonl", filed_by_path(&world)), journal);
    has(
        context(&world.start("s2")),
        &[
            "Uncommitted: lex.rs",
            "5ddb256f Finish strings",
            "`make test`: failed (1 failed); current",
        ],
    );
}

#[test]
fn a_stored_exchange_opens() {
    let world = repository();
    let exchange =
        fixture("exchange-v1.jsonl").replace("2026-12-25T09:26", world.sh("date +%FT%R").trim());
    world.write(&format!("{}/s1/exchange.jsonl", filed_by_path(&world)), exchange);
    let said = "- User: Read raw strings\n- […] 7 prompts left out\n\
        - User: (asked \"Tabs?\") Allow them\n- Agent: Hashes are next.\n";
    has(&world.run("handoff resume").out, &["qwen --resume s1", said]);
}

#[test]
fn stored_wiring_is_recognised_and_undone() {
    let world = World::bare();
    world.write("../.claude/settings.json", fixture("v1/settings.json"));
    world.write("../.claude/settings.json.handoff-receipt", fixture("v1/receipt.json"));
    world.sh("handoff uninstall");
    assert_eq!(world.read("../.claude/settings.json"), "{\"hooks\": { }}");
}

#[test]
fn a_stored_keep_is_restored() {
    let world = repository();
    world
        .sh(&format!("git restore .; mkdir .git/handoff; cp -R '{FIXTURES}/kept-v1' .git/handoff"));
    world.sh("handoff restore");
    assert_eq!(world.sh("tail -n 1 lex.rs; cat new.rs"), "uncommitted\nnew\n");
}

#[test]
fn a_stored_loss_is_told_and_its_watch_goes_on() {
    let world = repository();
    world.sh("git restore .; mkdir .git/handoff");
    world.sh(&format!(
        "cp -R '{FIXTURES}/ledger-v1' .git/handoff/kept-v1; rm .git/handoff/kept-v1/keeps/*"
    ));
    has(context(&world.start("s2")), &["Changes to lex.rs", "Changes to new.rs"]);
    world.sh("handoff restore; handoff restore");
    assert_eq!(world.sh("tail -n 1 lex.rs; cat new.rs"), "uncommitted\nnew\n");
}

/// All that three sessions left on a machine, moved here and brought up to the present.
fn machine() -> World {
    const COMMITTED_AT: &str = "2026-12-30T01:43:23Z";
    let world = repository();
    world.sh(&format!(
        "echo raw strings >> lex.rs
         GIT_AUTHOR_DATE={COMMITTED_AT} GIT_COMMITTER_DATE={COMMITTED_AT} git commit -qam 'Read raw strings'
         echo hashes >> lex.rs; echo fuzz > fuzz.rs; echo Hashes > lex.md"
    ));
    let sessions = filed_by_path(&world);
    world.sh(&format!("cp -R '{FIXTURES}/machine-v1/git-handoff' .git/handoff; cp -R '{FIXTURES}/machine-v1/notes' .handoffs"));
    // The recording took a few seconds, and none of it may come to lie in the future.
    let age = Utc::now() - COMMITTED_AT.parse::<DateTime<Utc>>().unwrap() - TimeDelta::seconds(5);
    for line in fixture("machine-v1/modified").lines() {
        let (modified, name) = line.split_once(' ').unwrap();
        let Some((_, below)) = name.split_once("sessions-v1/f8a71a04e8340307/") else { continue };
        let path = format!("{sessions}/{below}");
        world.write(&path, fixture(&format!("machine-v1/{name}")));
        let modified = UNIX_EPOCH + Duration::from_secs_f64(modified.parse().unwrap());
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        shift_times(path.as_ref(), age);
    }
    world
}

#[test]
fn stored_session_folders_open_whole() {
    let world = machine();
    let told = [
        "Fuzz the lexer",
        "State: the work is intact",
        "Changes to draft.rs",
        "stopped by a usage limit",
        "- User: Now document the hashes.\n- User: (asked \"Which file?\") lex.md",
        "lex.md",
        "fuzz.rs",
        "- Agent: The fuzzer is written.",
    ];
    has(context(&world.start("next")), &told);
    for (id, words) in
        [("first", "Read raw strings"), ("second", "The fuzzer is written."), ("third", "plan.md")]
    {
        has(&world.sh(&format!("handoff resume --session {id}")), &[words]);
    }
    assert!(!std::path::Path::new(&filed_by_path(&world)).exists());
    world.sh("handoff restore");
    assert_eq!(world.read("draft.rs"), "draft\n");
    assert_eq!(world.json("handoff forget --sessions")["sessions"], 4);
}

#[rstest]
fn each_hosts_stored_wiring_is_brought_up_to_date_and_undone(
    #[values("claude", "codex", "gemini", "copilot", "qwen")] host: &str,
) {
    let world = World::bare();
    world.sh(&format!("cp -R '{FIXTURES}/machine-v1/wiring/{host}' ~/.{host}"));
    world.sh(&format!("handoff install --hooks --host {host}"));
    let settings = format!("find ~/.{host} -name '*.json' -exec cat {{}} +");
    lacks(&world.sh(&settings), &["/home/user/bin"]);
    world.sh("handoff uninstall");
    assert_eq!(world.sh(&settings), "");
}

#[test]
fn a_stored_export_is_imported() {
    let world = repository();
    world.sh("git restore .; git switch -q main; git branch -qD strings");
    world.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    world.sh(&format!("cp '{FIXTURES}/export-v1.handoff' ~/out"));
    crate::transfer::import_and_go_on(&world, "");
    assert_eq!(world.verdict(""), "exact intact");
    assert_eq!(world.sh("tail -n 2 lex.rs; cat new.rs"), "committed\nuncommitted\nnew\n");
}
