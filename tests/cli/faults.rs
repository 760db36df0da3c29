//! A failure is never turned into an answer, and the briefing arrives all the same.

use rstest::rstest;
use serde_json::{Value, json};

use crate::world::{World, column, context, has, lacks};

const HANG: &str = "echo $$ >> ~/pids; exec sleep 30";

#[rstest]
#[case::git("git", HANG, "")]
#[case::git_with_its_pipes_closed("git", &format!("exec >&- 2>&-; {HANG}"), "")]
#[case::filter(
    "slow",
    HANG,
    "git config filter.x.clean slow; echo '* filter=x' > .git/info/attributes; echo c > src/b.rs"
)]
fn what_hangs_is_ended_and_the_note_is_briefed(
    #[case] program: &str,
    #[case] script: &str,
    #[case] then: &str,
) {
    let world = World::new();
    world.quick_save("", "Note");
    world.sh(then);
    world.stand_in(program, script);
    has(context(&world.start("s1")), &["(unverifiable)", "Go on with Note"]);
    // What has been killed may still wait to be reaped.
    assert_eq!(
        world.sh("for p in $(cat ~/pids); do ps -o stat= -p $p || true; done | grep -v Z || true"),
        ""
    );
    world.sh("rm ~/bin/* .git/info/attributes 2>&1 || true");
    has(&world.run("handoff doctor").out, &["A hook ran out of its 2 seconds"]);
    has(&world.take_hook_errors(), &["session-start-reader"]);
}

#[cfg(target_os = "linux")]
#[rstest]
#[case::it_cannot_sync("ENOTSUP", 0)]
#[case::it_has_failed("EIO", 2)]
fn a_save_to_a_disk_whose_sync_fails(#[case] errno: &str, #[case] code: i32) {
    let world = World::new();
    world.write(
        "../sync.c",
        format!("#include <errno.h>\nint fsync(int fd) {{ errno = {errno}; return -1; }}"),
    );
    world.sh("cc -shared -fPIC -o ~/sync.so ~/sync.c");
    world.run("LD_PRELOAD=~/sync.so handoff save --title T --next N").fails(code, &[]);
    assert_eq!(world.open_titles().len(), usize::from(code == 0));
}

#[test]
fn at_the_deadline_the_best_briefing_so_far_is_printed() {
    let world = World::new();
    world.quick_save("", "Note");
    // Opening a pipe that nobody writes to holds the hook itself up, in its upkeep.
    world.sh(
        r#"cd "$(dirname "$(find ~ -name worktree-main.json)")"; mkfifo ../pruned; touch -t 202001010000 ../pruned"#,
    );
    has(context(&world.start("s1")), &["the work is intact", "Go on with Note"]);
    has(&world.take_hook_errors(), &["gave up at its deadline"]);
}

#[rstest]
fn an_emptied_note_is_read_from_its_copy(#[values(0, 200)] bytes_left: usize) {
    let world = World::new();
    world.quick_save("", "Old");
    let note = world.quick_save("", "New");
    world.write(&note, &world.read(&note)[..bytes_left]);
    has(&world.run("handoff resume").fails(0, &["safety copy"]).out, &["Go on with New"]);
    has(context(&world.start("s1")), &["Go on with New", "safety copy"]);
}

#[test]
fn a_note_dated_in_the_future_is_reported_and_stops_nothing() {
    let world = World::new();
    let note = world.quick_save("", "Early");
    world.write(&note, world.read(&note).replacen("created_at: \"2", "created_at: \"3", 1));
    world.start("s1");
    world.edit_as("s1", "src/b.rs");
    has(context(&world.start("s2")), &["is in the future", "Uncommitted: src/b.rs"]);
    world.as_session("s2", "save --title Later --next N --track default");
    world.sh("handoff close; handoff save --title Last --next N");
    assert_eq!(column(&world.json("handoff chain"), "round"), json!([4, 3, 2, 1]));
}

#[rstest]
fn a_save_from_further_west_is_still_the_newest(#[values("files", "log", "next")] store: &str) {
    let world = World::new();
    world.sh(&format!("TZ=AAA-14 handoff save --store {store} --title East --next N; TZ=BBB+12 handoff save --title West --next N"));
    let chain = world.run("TZ=BBB+12 handoff chain --json");
    assert_eq!(
        column(&serde_json::from_str(&chain.out).unwrap(), "title"),
        json!(["West", "East"])
    );
    assert_eq!(chain.err, "");
}

#[rstest]
fn a_slip_in_the_settings_does_not_turn_the_hooks_on(
    #[values("stale_dayz = 3", "store = log")] slip: &str,
) {
    let world = World::new();
    world.quick_save("", "Note");
    world.write(".handoff.toml", format!("{slip}\nenabled = false\n"));
    assert_eq!(world.start("s1"), Value::Null);
}

#[rstest]
#[case("files", "source_host: generic", "source_host: someday")]
#[case("log", "\"source_host\":\"generic", "\"source_host\":\"someday")]
fn a_host_from_a_later_release_reads_as_generic(
    #[case] store: &str,
    #[case] from: &str,
    #[case] to: &str,
) {
    let world = World::new();
    let id = world.quick_save(&format!("--store {store}"), "Note");
    let file = id.split('#').next().unwrap();
    has(&world.read(file), &[from]);
    world.write(file, world.read(file).replace(from, to));
    assert_eq!(world.verdict(""), "exact intact");
}

#[rstest]
#[case::failing(
    "printf '#!/bin/sh\\necho fatal: no luck >&2; exit 128' > ~/bin/git; chmod +x ~/bin/git"
)]
#[case::lost_object("rm -f .git/objects/$(git rev-parse HEAD~ | sed 's,^..,&/,')")]
fn a_failure_of_git_is_no_answer(#[case] damage: &str) {
    let world = World::new();
    world.sh("mkdir ~/bin; git switch -qc feat; handoff save --title Note --next N; git commit -q --allow-empty -m x; git branch -f main");
    world.sh(damage);
    let compared = world.run("handoff compare").fails(2, &["git "]);
    let resumed = world.run("handoff resume").fails(0, &[]);
    has(&resumed.out, &["Note", "(unverifiable)"]);
    lacks(
        &format!("{compared:?}{resumed:?}"),
        &["not in this clone", "no open note", "another project"],
    );
}

#[test]
fn doctor_names_a_folder_whose_owner_git_refuses() {
    let world = World::new();
    if world.run("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git status").code == Some(0) {
        return eprintln!("skipped: git refuses another user's folder only since 2.35");
    }
    let run = world.run("GIT_TEST_ASSUME_DIFFERENT_OWNER=1 handoff doctor").fails(1, &[]);
    has(&run.out, &["dubious ownership", "safe.directory"]);
}

#[test]
fn another_log_encoding_garbles_no_subject() {
    let world = World::new();
    world.sh("git commit -q --allow-empty -m 'Привет'; git config i18n.logOutputEncoding KOI8-R");
    has(&world.read(&world.quick_save("", "Note")), &["Привет"]);
}

#[test]
fn a_stopped_git_am_is_called_that() {
    let world = World::new();
    world.quick_save("", "Note");
    world.sh("git format-patch -1 --root --stdout | git am >&2 || true");
    let reasons = world.sh("handoff compare");
    has(&reasons, &["`git am --abort`", "ask before"]);
    lacks(&reasons, &["rebase"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_whose_name_is_not_utf8_works() {
    let world = World::new();
    let enter = r#"cd ~/"$(printf 'caf\351')""#;
    world.sh(r#"cp -R . ~/"$(printf 'caf\351')""#);
    let draft = world.json(&format!("{enter}/src; handoff draft"));
    let (path, save) = (draft["path"].as_str().unwrap(), draft["save"].as_str().unwrap());
    world.sh(&format!("{enter}/src; printf '# T\\n## Next\\n- Step' > {path}; {save}"));
    let payload = json!({ "cwd": world.home.join("caf\u{fffd}") }).to_string();
    has(
        context(&world.run_hook(&format!("{enter}; session-start-reader"), payload)),
        &["Step", "the work is intact"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_is_a_failure_and_a_closed_pipe_is_not() {
    let world = World::new();
    world.quick_save("", "Note");
    for command in ["show", "tracks --json", "--help"] {
        world
            .run(&format!("handoff {command} > /dev/full"))
            .fails(2, &["cannot write to standard output"]);
    }
    let closed = world.run("mkfifo ~/p; exec 3<> ~/p 4> ~/p 3<&-; handoff show >&4");
    assert_eq!((closed.code, closed.err.as_str()), (Some(0), ""));
}

#[test]
fn the_installer_takes_a_relative_folder_speaks_json_and_warns_of_a_second_scope() {
    let world = World::new();
    let report = world.json("CLAUDE_CONFIG_DIR=cfg handoff install --hooks");
    assert_eq!(report["changes"][0]["path"], json!(world.project.join("cfg/settings.json")));
    has(&world.read("cfg/settings.json"), &["session-start-reader"]);
    world
        .run("CLAUDE_CONFIG_DIR=cfg handoff install --hooks --scope local")
        .fails(0, &["would run twice"]);
    assert_eq!(world.json("handoff uninstall --scope local")["changes"][0]["action"], "remove");
}

#[test]
fn a_file_that_is_staged_while_git_is_being_asked_is_not_missed() {
    let world = World::new();
    world.write("src/new.rs", "mine");
    world.sh("touch -t 202001010000 .git/index");
    // The file is staged after the tracked files were listed, and before the new ones are.
    let slow_git = r#"case "$*" in
        *--porcelain=v2*) "$GIT" "$@"; touch ~/listed; exit;;
        *--others*) until [ -e ~/listed ]; do sleep 0.05; done
            [ -e ~/staged ] || { "$GIT" add src/new.rs; touch ~/staged; };;
        esac; exec "$GIT" "$@""#;
    world.wrap_git(slow_git);
    let note = world.quick_save("", "Note");
    world.sh("rm ~/bin/git; git reset -q --hard");
    assert_eq!(world.verdict(&note), "drifted missing");
}
