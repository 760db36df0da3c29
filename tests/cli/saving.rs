//! `draft` and `save`, as far as the store makes no difference.

use rstest::rstest;

use crate::world::{World, has, lacks, token};

#[test]
fn the_printed_command_saves_the_draft_from_a_subfolder() {
    let world = World::new();
    let draft = world.json("cd src; handoff draft --for human --full --track lexer");
    let (path, command) = (draft["path"].as_str().unwrap(), draft["save"].as_str().unwrap());
    world.write(path, draft["template"].as_str().unwrap());
    assert_eq!(world.sh("git status --porcelain"), "");
    world.run(command).fails(1, &["line 1 is still template text"]);
    world.write(path, "\u{feff}# Title\r\n\r\n## next actions:\r\n1. Step");
    has(
        &world.sh(&format!("cd src; {command}")),
        &["track lexer", "handoff resume .handoffs/", "1 unpushed commit", ".gitignore", "generic"],
    );
    assert!(!world.exists(path));
    has(&world.sh("cat .handoffs/*.md"), &["audience: human", "detail: full", "\n1. Step\n"]);
}

#[rstest]
#[case("--compact", &["## Next Actions", "## Blockers"], &["## Decisions", "Audience"])]
#[case("--full --for agent", &["reopen", "Authority", "Report back"], &["Owners"])]
#[case("--for human", &["Owners", "## Rules"], &["reopen", "## Working Set"])]
fn the_guidance_fits_the_reader(
    #[case] flags: &str,
    #[case] present: &[&str],
    #[case] absent: &[&str],
) {
    let draft = World::new().sh(&format!("handoff draft {flags}"));
    has(&draft, present);
    lacks(&draft, absent);
}

#[rstest]
#[case("## Next\n- a".into(), "no title")]
#[case("# T\n## Next Actions\nNone recorded.".into(), "no next action")]
#[case(format!("# T\n## Next\n- use {}", token()), "line 3 holds what looks like a GitHub token")]
#[case(format!("# T\n## Next\n- {}", "word ".repeat(13_000)), "over the limit of 60 KB")]
#[case("# T\n## Next\n<<<<<<< HEAD\n- a".into(), "conflict marker")]
#[case("# T\n## Next\n- a\n## Key files\n- `../outside.rs`".into(), "outside the project")]
fn a_refused_draft_survives(#[case] text: String, #[case] cause: &str) {
    let world = World::new();
    world.write(".handoffs/drafts/d.md", &text);
    let run = world.run("handoff save .handoffs/drafts/d.md").fails(1, &[cause]);
    lacks(&(run.out + &run.err), &[&token()]);
    assert_eq!(
        (world.read(".handoffs/drafts/d.md"), world.sh("ls .handoffs")),
        (text, "drafts\n".into())
    );
}

#[rstest]
#[case("handoff save", 1, "required")]
#[case("handoff save --title T --next N --track 'Not Kebab'", 1, "kebab-case")]
#[case("handoff save --title T --next N --full --compact", 1, "cannot be used with")]
#[case("handoff save --title T --next N --relevant /etc/hosts", 1, "outside the project")]
#[case(
    "ln -s /etc out; handoff save --title T --next N --relevant out/hosts",
    1,
    "outside the project"
)]
#[case("handoff save --title T --next N --output src/a.rs", 1, "already exists")]
#[case("handoff save missing.md", 1, "no file")]
#[case("printf '\\377\\376#' | handoff save -", 1, "UTF-8")]
#[case("yes | handoff save -", 1, "16 MiB")]
#[case("handoff chain --grep '('", 1, "not a regular expression")]
#[case("handoff tracks -C /gone", 2, "cannot enter")]
fn a_mistake_names_its_cause(#[case] command: &str, #[case] code: i32, #[case] cause: &str) {
    World::new().run(command).fails(code, &[cause]);
}

#[test]
fn a_note_that_cannot_be_written_is_printed_whole() {
    let world = World::new();
    world.write(".handoffs", "a file in the way");
    let run = world.run("handoff save --title Precious --next Step").fails(2, &["cannot write"]);
    has(&run.out, &["# Checkpoint: Precious", "1. Step", "repository_snapshot"]);
}

#[test]
fn when_git_fails_the_note_is_saved_as_unverifiable() {
    let world = World::new();
    world.stand_in("git", "echo 'fatal: no luck' >&2; exit 128");
    let note = world.quick_save("", "Note");
    has(world.read(&note).split_once("## Blockers").unwrap().1, &["no luck"]);
    assert_eq!(world.verdict(""), "unverifiable unknown");
}

#[test]
fn outside_git_only_the_relevant_files_are_compared() {
    let world = World::bare();
    world.write("a", "1");
    world.quick_save("--relevant a", "Note");
    assert_eq!(world.verdict(""), "unverifiable unknown");
    world.write("a", "2");
    assert_eq!(world.verdict(""), "drifted changed");
}

#[test]
fn paths_lose_this_machine_and_the_working_set_is_relevant() {
    let world = World::new();
    let (root, home) = (world.project.display(), world.home.display());
    let set = format!(
        "| Path | State |\n|---|---|\n| `{root}/src/a.rs:12` | x |\n| `/api/users`, `Lexer::next` | y |"
    );
    let note = world.read(
        &world.save("", &format!("# T\n## Next\n- read {home}/notes.txt\n## Working Set\n{set}")),
    );
    has(
        &note,
        &[
            "read ~/notes.txt",
            "`src/a.rs:12`",
            "\"relevant_files\":{\"src/a.rs\":{\"exists\":true,\"sensitive\":false,\"sha256\":\"",
        ],
    );
    lacks(&note, &[&home.to_string()]);
}

#[test]
fn the_diff_leaves_out_what_may_be_secret_and_says_so() {
    let world = World::new();
    world.sh(&format!("echo A=1 > .env; git add .env; git commit -qm env; echo A=2 > .env; echo shown >> src/a.rs; echo {} > src/b.rs; echo n > src/n", token()));
    let note =
        world.read(&world.quick_save("--include-diff --relevant src --relevant .env", "Note"));
    has(
        &note,
        &["+shown", ".env (private)", "src/b.rs (holds a likely secret)", "src/n (untracked)"],
    );
    lacks(&note, &[&token(), "A=2"]);
}

#[test]
fn output_writes_a_note_that_stands_alone() {
    let world = World::new();
    world.quick_save("--output ../out.md --target codex", "Note");
    has(&world.read("../out.md"), &["target_host: codex", "$handoff resume"]);
    assert_eq!(
        (world.verdict("../out.md"), world.exists(".handoffs")),
        ("exact intact".into(), false)
    );
}

#[test]
fn only_the_newest_twenty_dead_ends_are_carried() {
    let world = World::new();
    for round in ["old", "new"] {
        let items: String = (1..=15).map(|n| format!("- {round} {n}.\n")).collect();
        world.save("", &format!("# T\n## Next\n- a\n## Dead ends\n{items}"));
    }
    world.quick_save("", "Three");
    let shown = world.sh("handoff show");
    has(&shown, &["new 15.", "old 5."]);
    assert_eq!((shown.matches("[d-").count(), shown.matches("chain --grep").count()), (20, 1));
}

#[test]
fn colour_is_for_terminals() {
    let world = World::new();
    world.quick_save("", "Note");
    has(&world.sh("CLICOLOR_FORCE=1 handoff resume"), &["\u{1b}["]);
    lacks(&world.sh("handoff resume; NO_COLOR=1 CLICOLOR_FORCE=1 handoff resume"), &["\u{1b}"]);
}

#[test]
fn every_subcommand_has_an_example_a_completion_and_a_section_of_the_manual() {
    let world = World::bare();
    let (help, completions, manual) =
        (world.sh("handoff --help"), world.sh("handoff completions fish"), world.sh("handoff man"));
    let listed =
        help.split_once("Options:").unwrap().0.lines().filter(|line| line.starts_with("  "));
    let names: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(names[..3], ["status", "go", "resume"]);
    for name in names {
        has(
            &world.sh(&format!("handoff {name} --help")),
            &["Example", &format!("\n  handoff {name}")],
        );
        has(&completions, &[&format!("-a \"{name}\"")]);
        has(&manual, &[&format!("HANDOFF {}", name.to_uppercase())]);
    }
}

#[test]
fn what_qualifies_a_heading_or_a_list_is_kept() {
    let world = World::new();
    world.save("", "# T\n## Next steps (ONLY once approved)\n- Ship\n## Dead ends\nOn Windows:\n- mmap\n- flock\n");
    assert_eq!(world.json("handoff resume")["next"], "(ONLY once approved): Ship");
    world.save("", "# T\n## Next\n- N\n## Dead ends\nOn Linux:\n- epoll\n");
    world.quick_save("", "Three");
    has(&world.sh("handoff show"), &["] On Windows: mmap", "] On Windows: flock"]);
}

#[rstest]
fn a_working_set_is_watched_however_it_is_written(
    #[values(
        "- the parser in src/a.rs.",
        "- `src/*.rs`",
        "- `src/{a,b}.rs`",
        "- [it](src/a.rs)",
        "src/b.rs, src/a.rs: both"
    )]
    entry: &str,
) {
    let world = World::new();
    world.save("", &format!("# T\n## Next\n- N\n## Key files\n{entry}\n"));
    world.sh("echo x >> src/a.rs; git commit -qam x");
    assert_eq!(world.verdict(""), "drifted changed");
}

#[test]
fn a_relevant_path_that_is_not_there_is_pointed_out() {
    World::new()
        .run("handoff save --title T --next N --relevant src/typo.rs")
        .fails(0, &["warning", "src/typo.rs"]);
}
