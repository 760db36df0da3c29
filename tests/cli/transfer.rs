//! `export` and `import` carry a note and its work to another clone.

use rstest::rstest;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::restore::{WORK, assert_the_work_is_back};
use crate::world::{World, has, lacks, token};

pub const TWO_CLONES: &str = "git clone -q --bare . ~/origin; git remote add origin ~/origin; git fetch -q
    git clone -q --no-local ~/origin ~/second; git switch -qc feat; echo c > c; git add c; git commit -qm unpushed";

/// Works in the second clone, with the export in `~/out`.
fn exported(store: &str) -> World {
    let mut world = World::new();
    world.sh(&format!("{TWO_CLONES}; {WORK}"));
    world.quick_save(&format!("--store {store}"), "Lexer");
    has(&world.sh("handoff export --output ~/out"), &["1 unpushed commit, 3 uncommitted files"]);
    world.project = world.home.join("second");
    world
}

/// Imports `~/out`, and runs the commands that it prints.
pub fn import_and_go_on(world: &World, flags: &str) {
    let imported = world.json(&format!("handoff import ~/out {flags}"));
    for command in imported["then"].as_array().unwrap_or_else(|| panic!("{imported}")) {
        world.sh(command.as_str().unwrap());
    }
}

fn everything(world: &World) -> String {
    world.sh("find . -type f | sort; git for-each-ref")
}

#[rstest]
#[case("files", "files")]
#[case("log", "next")]
#[case("next", "log")]
fn the_note_reads_exact_in_the_second_clone(#[case] from: &str, #[case] to: &str) {
    let world = exported(from);
    import_and_go_on(&world, &format!("--store {to}"));
    assert_the_work_is_back(&world);
    assert_eq!(world.sh("git log -1 --format='%D %s'"), "HEAD -> feat unpushed\n");
    assert_eq!(world.verdict(""), "exact intact");
    has(&world.sh("handoff resume"), &["Go on with Lexer"]);
}

#[test]
fn an_import_moves_nothing_and_is_safe_to_repeat() {
    let world = exported("files");
    let before = everything(&world);
    world.sh("handoff import ~/out --dry-run");
    assert_eq!(everything(&world), before);
    let refs = world.sh("git for-each-ref; git status -s src");
    world.sh("handoff import ~/out");
    assert_eq!(world.sh("git for-each-ref; git status -s src"), refs);
    let once = everything(&world);
    world.sh("handoff import ~/out");
    assert_eq!(everything(&world), once);
}

#[test]
fn the_work_can_come_back_as_the_next_round() {
    let mut world = exported("files");
    import_and_go_on(&world, "");
    world.sh("git add -A; git commit -qm more; echo wip > wip");
    world.quick_save("", "Parser");
    world.sh("rm ~/out; handoff export --output ~/out");
    world.project = world.home.join("project");
    world.sh("git stash -qu");
    import_and_go_on(&world, "");
    assert_eq!(world.open_titles(), ["Parser"]);
    assert_eq!(world.verdict(""), "exact intact");
}

#[test]
fn the_next_round_takes_the_place_of_the_files_that_were_exported() {
    let mut world = exported("files");
    import_and_go_on(&world, "");
    world.sh("seq 40 | sed s/^20$/better/ > src/a.rs; echo newer > src/new.rs");
    world.quick_save("", "Parser");
    world.sh("rm ~/out; handoff export --output ~/out");
    world.project = world.home.join("project");
    import_and_go_on(&world, "");
    assert_eq!(world.verdict(""), "exact intact");
}

#[test]
fn a_branch_that_has_gone_on_in_both_places_is_merged() {
    let world = exported("files");
    world.sh("git switch -qc feat; echo d > d; git add d; git commit -qm here");
    import_and_go_on(&world, "");
    assert_the_work_is_back(&world);
    assert!(world.exists("c") && world.exists("d"));
}

#[test]
fn the_files_go_as_they_are_now_and_not_as_the_note_found_them() {
    let mut world = World::new();
    world.sh(&format!("{TWO_CLONES}; echo old >> src/b.rs"));
    world.quick_save("", "Note");
    world.sh(
        "git commit -qam later; echo new >> src/b.rs; echo x > x; handoff export --output ~/out",
    );
    world.project = world.home.join("second");
    world.quick_save("--track other", "Another");
    import_and_go_on(&world, "");
    assert_eq!(world.sh("cat src/b.rs x; git log -1 --format=%s"), "b\nold\nnew\nx\nlater\n");
}

#[rstest]
fn a_session_that_was_cut_off_with_no_note_is_taken_up_in_a_clone(
    #[values("", "--with-prompts")] flag: &str,
) {
    let mut world = World::new();
    world.sh(TWO_CLONES);
    crate::no_note::killed(&world).hits_a_limit();
    let mut said = world.sh(&format!("cd ~/project; handoff export --output ../out {flag}"));
    assert_eq!(world.run("grep -q 'no dependencies' ~/out").code == Some(0), !flag.is_empty());
    world.project = world.home.join("second");
    said += &world.sh("handoff import ~/out");
    world.start("too-early");
    import_and_go_on(&world, "");
    said += &crate::session::both_parts(&world.session_in("codex", "", "next").briefing);
    insta::assert_snapshot!(format!("no_note{flag}"), world.steady(&said));
    assert_eq!(world.json("handoff go --dry-run")["command"], json!(["claude", "--", "go on"]));
}

#[test]
fn with_nothing_to_carry_no_file_is_written() {
    let world = World::new();
    let run = world.run(&format!("{}; handoff export --output ~/out", crate::status::REMOTE));
    insta::assert_snapshot!("nothing_to_export", run.fails(1, &[]).err);
    assert!(!world.exists("../out"));
}

#[test]
fn content_in_lfs_is_named_as_staying_behind() {
    let world = World::new();
    world.sh(&format!("{TWO_CLONES}; echo '*.bin filter=lfs' > .gitattributes; echo pointer > model.bin; git add -A; git commit -qm Model"));
    assert_eq!(
        world.json("handoff export --output ~/out")["left_out"],
        json!(["model.bin (the content in LFS, which only a push carries)"])
    );
}

#[test]
fn a_file_with_a_secret_is_left_out_and_nothing_is_overwritten() {
    let world = World::new();
    world.sh(&format!("echo 'key = {}' > conf; echo fine > other", token()));
    world.quick_save("", "Note");
    let exported = world.json("handoff export --output ~/out");
    assert_eq!(exported["left_out"], json!(["conf (holds a likely secret)"]));
    assert_eq!(world.run(&format!("grep {} ~/out", token())).code, Some(1));
    world.run("handoff export --output other").fails(1, &["already exists"]);
    assert_eq!(world.read("other"), "fine\n");
}

#[rstest]
#[case(
    "echo A=TOKEN > .env; git add .env; git commit -qm add; git rm -q .env",
    ".env (holds a likely secret)"
)]
#[case("echo A=sunshine > .envrc; git add .envrc", ".envrc (private)")]
#[case("echo A=b > .env; git add .env; git commit -qm add; git mv .env a.txt", ".env (private)")]
#[case("mkdir secrets; echo sunshine > secrets/db; git add secrets", "secrets/db (private)")]
#[case("git commit -q --allow-empty -m 'Use TOKEN'", "the message of")]
fn a_secret_in_an_unpushed_commit_stops_the_export(#[case] work: &str, #[case] named: &str) {
    let world = World::new();
    let work = work.replace("TOKEN", &token());
    world.sh(&format!("{TWO_CLONES}; {work}; git commit -q --allow-empty -m next"));
    world.quick_save("", "Note");
    let run = world.run("handoff export --output ~/out").fails(1, &[named, "--allow-secrets"]);
    lacks(&run.err, &[&token()]);
    assert!(!world.exists("../out"));
    world.sh("handoff export --output ~/out --allow-secrets");
}

#[test]
fn what_has_been_pushed_or_only_sounds_private_stops_no_export() {
    let world = World::new();
    world.sh(&format!("echo {} >> src/b.rs; mkdir secrets; touch secrets/README; git add -A; git commit -qm fixture; {TWO_CLONES}", token()));
    world.sh("echo x | tee -a src/b.rs src/secrets.rs secrets/README .env.example");
    world.sh("git add -A; git commit -qm more");
    world.quick_save("", "Note");
    has(&world.sh("handoff export --output ~/out"), &["2 unpushed commits"]);
}

#[rstest]
#[case::cut_in_its_table("head -c 100 ~/out > ~/bad", "cut off")]
#[case::cut_near_its_end("head -c $(($(wc -c < ~/out) - 70)) ~/out > ~/bad", "cut off")]
#[case::altered("LC_ALL=C sed s/Lexer/Lexor/ ~/out > ~/bad", "altered")]
#[case::added_to("(cat ~/out; echo) > ~/bad", "altered")]
#[case::later("(echo 'handoff export 2'; echo) > ~/bad", "later release")]
#[case::no_export("echo hello > ~/bad", "not an export")]
#[case::missing("true", "no such file")]
#[case::huge("dd if=/dev/null of=$HOME/bad bs=1 seek=300000000 2>&1", "limit of 256 MiB")]
#[case::another_project(
    "cp ~/out ~/bad; rm -rf .git; git init -q; git commit -q --allow-empty -m other",
    "another project"
)]
fn a_bad_export_is_refused_by_cause(#[case] prepare: &str, #[case] cause: &str) {
    let world = exported("files");
    world.sh(prepare);
    let before = everything(&world);
    world.run("handoff import ~/bad").fails(1, &[cause]);
    assert_eq!(everything(&world), before);
}

#[test]
fn a_missing_base_commit_is_named() {
    let mut world = World::new();
    let pushed = world.sh(&format!("{TWO_CLONES}; git push -q origin feat; git rev-parse HEAD"));
    world.quick_save("", "Note");
    world.sh("handoff export --output ~/out");
    world.project = world.home.join("second");
    world.run("handoff import ~/out").fails(1, &[pushed.trim(), "git fetch"]);
    world.sh("git fetch -q; handoff import ~/out");
}

/// Gives `src/new.rs` another path, and the export a checksum that fits.
fn rename_in_the_export(world: &World, path: &str) {
    let bytes = std::fs::read(world.home.join("out")).unwrap();
    let old = br#""src/new.rs":{"kind""#;
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    let new = format!(r#""{path}":{{"kind""#);
    let signed = [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..bytes.len() - 64]].concat();
    let checksum: String =
        Sha256::digest(&signed).iter().map(|byte| format!("{byte:02x}")).collect();
    world.write("../out", [signed, checksum.into_bytes()].concat());
}

#[rstest]
fn an_import_writes_no_private_or_ignored_path_unless_it_is_named(
    #[values(".claude/settings.local.json", ".env", "built/run.sh")] path: &str,
) {
    let world = exported("files");
    rename_in_the_export(&world, path);
    world.sh("echo built > .git/info/exclude");
    import_and_go_on(&world, "");
    assert!(!world.exists(path));
    world.sh(&format!("handoff restore --path {path}"));
    assert_eq!(world.read(path), "new\n");
}

#[rstest]
fn a_path_cannot_leave_the_project_or_enter_git(
    #[values(
        "../outside",
        "/tmp/outside",
        ".git/config",
        "src/.GIT/x",
        "GIT~1/x",
        "src/a.rs/x",
        "a\\\\..\\\\..\\\\x"
    )]
    path: &str,
) {
    let world = exported("files");
    rename_in_the_export(&world, path);
    let before = everything(&world);
    let refusal = world.run("handoff import ~/out").fails(1, &["Nothing was stored"]).err;
    assert!(!refusal.contains("altered"), "{refusal}");
    assert_eq!(everything(&world), before);
}

#[rstest]
fn work_survives_a_wipe_and_a_move_whatever_the_line_endings(
    #[values("false", "true")] autocrlf: &str,
) {
    let mut world = World::new();
    // Git starts a shell to clone from a folder, but not from a bundle.
    world.sh(&format!("git config --global core.autocrlf {autocrlf}; git bundle create -q ../base --all; git clone -q ../base ../other"));
    let ending = if autocrlf == "true" { "\r\n" } else { "\n" };
    let work =
        [("src/b.rs", format!("b{ending}mine{ending}")), ("src/new.rs", format!("new{ending}"))];
    for (path, text) in &work {
        world.write(path, text);
    }
    world.quick_save("", "Note");
    world.sh("handoff export --output ../work.handoff");

    for (folder, script) in [
        ("project", "git reset -q --hard; git clean -qf src"),
        ("other", "handoff import ../work.handoff"),
    ] {
        world.project = world.home.join(folder);
        world.sh(&format!("{script}; handoff restore"));
        for (path, text) in &work {
            assert_eq!(world.read(path), *text, "{folder}");
        }
        assert_eq!(world.verdict(""), "exact intact", "{folder}");
    }
}

#[rstest]
fn a_private_file_is_named_and_does_not_leave(
    #[values(
        ".envrc",
        "prod.env",
        ".env~",
        ".dev.vars",
        ".npmrc",
        ".netrc",
        ".pgpass",
        ".pypirc",
        "infra/terraform.tfstate",
        "prod.tfvars",
        "kubeconfig",
        "secrets.yaml",
        "release.jks",
        ".aws/config"
    )]
    path: &str,
) {
    let world = World::new();
    world.write(path, "hush\n");
    world.sh(&format!("{WORK}; git add -N ."));
    let note = world.quick_save(&format!("--include-diff --relevant {path}"), "Note");
    lacks(&world.read(&note), &["hush"]);
    has(&world.sh("handoff export --output ~/out 2>&1"), &[path]);
    assert_eq!(world.run("grep -c hush ~/out").out, "0\n");
}

#[test]
fn a_file_ignored_since_the_save_does_not_leave_and_the_export_is_its_owners() {
    let world = World::new();
    world.sh(&format!("{WORK}; echo hush > local.toml"));
    world.quick_save("", "Note");
    world.sh("echo local.toml > .git/info/exclude");
    world.sh("handoff export --output ~/out");
    assert_eq!(world.run("grep -c hush ~/out").out, "0\n");
    if cfg!(unix) {
        has(&world.sh("ls -l ~/out"), &["-rw-------"]);
    }
}

#[test]
fn an_import_has_the_endings_and_modes_of_the_checkout_that_takes_it() {
    let mut world = World::new();
    world.sh(&format!("chmod +x src/b.rs; git commit -qam script; {TWO_CLONES}"));
    world.sh("git config core.autocrlf true; git config core.filemode false; chmod -x src/b.rs");
    world.write("src/b.rs", "b\r\nmine\r\n");
    world.quick_save("", "Note");
    world.sh("handoff export --output ~/out");
    world.project = world.home.join("second");
    import_and_go_on(&world, "");
    assert_eq!(world.read("src/b.rs"), "b\nmine\n");
    assert_eq!(world.sh("git diff --summary"), "");
}
