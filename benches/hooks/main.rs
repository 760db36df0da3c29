//! `cargo bench` measures whole hook processes beside baselines. docs/performance.md has the results.
//! Name one of the parts in `main` after `--` to run only that.

#![expect(clippy::disallowed_methods, reason = "a benchmark starts programs itself, to time them")]
#![expect(
    clippy::unwrap_used,
    clippy::print_stdout,
    reason = "a benchmark prints, and fails by panicking"
)]

mod calls;
mod fixture;
mod keeping;
mod load;
mod measure;
mod moved;
mod prompts;
mod sessions;

use fixture::Fixture;
use measure::{Case, compare};
use serde_json::{Value, json};

const BASELINES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/hooks/baselines");

fn main() {
    let parts: [(&str, fn()); 12] = [
        ("idle", idle),
        ("commit", commit),
        ("prompts", prompts::prompts),
        ("moved", moved::moved),
        ("start", start),
        ("hand-written", hand_written),
        ("history", history),
        ("keeping", keeping::keeping),
        ("calls", calls::calls),
        ("load", load::load),
        ("sessions", sessions::sessions),
        ("status", sessions::status),
    ];
    let named: Vec<_> =
        std::env::args().filter(|arg| parts.iter().any(|(name, _)| name == arg)).collect();
    for (_, part) in
        parts.iter().filter(|(name, _)| named.is_empty() || named.iter().any(|arg| arg == name))
    {
        part();
    }
}

fn shell_call() -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": "ls -l src" }, "tool_response": { "stdout": "a line of output\n".repeat(60) } })
}

/// A session that has begun, has edited a file, and has had its offer.
fn session(prepare: &str) -> Fixture {
    let fixture = Fixture::new(100);
    let payload = "printf '{\"cwd\":\"%s\",\"session_id\":\"bench\",\"tool_name\":\"Edit\",\"tool_input\":{\"file_path\":\"new\"}}' $PWD";
    fixture.sh(&format!(
        "{payload} | work-recorder; handoff install --hooks --allow; {prepare}
         {payload} | session-start-reader; touch new; {payload} | stop-offer | grep -q finish"
    ));
    fixture
}

/// Built as the hooks are: the same compiler, optimised, and linked in the default way.
fn empty_program(fixture: &Fixture) -> Case<'_> {
    let (source, program) = (fixture.home().join("empty.rs"), fixture.home().join("empty"));
    std::fs::write(&source, "fn main() {}").unwrap();
    let mut rustc = std::process::Command::new("rustc");
    assert!(
        rustc
            .args(["-O", "-Clto", "-Cstrip=symbols", "-o"])
            .args([&program, &source])
            .status()
            .unwrap()
            .success()
    );
    fixture.case("empty Rust program", program.to_str().unwrap(), &[], shell_call())
}

fn idle_hooks<'a>(fixture: &'a Fixture, remark: &str) -> [Case<'a>; 6] {
    let transcript = fixture.home().join("transcript");
    let turn = [
        json!({ "type": "assistant", "message": { "usage": { "input_tokens": 100_000 }, "content": "word ".repeat(300) } }),
        json!({ "type": "user", "message": { "content": "a line of output\n".repeat(500) } }),
    ]
    .map(|record| format!("{record}\n"))
    .concat();
    std::fs::write(&transcript, turn.repeat(50_000_000 / turn.len())).unwrap();
    let batch = json!({ "transcript_path": transcript, "context_window": { "context_window_size": 1_000_000 } });
    let prompt = json!({ "prompt": "Please fix the failing test in the lexer." });
    let hooks = [
        ("commit-detector", shell_call()),
        ("work-recorder", shell_call()),
        ("work-keeper", shell_call()),
        ("wrap-up-detector", prompt),
        ("stop-offer", json!({})),
        ("context-guard", batch),
    ];
    hooks.map(|(hook, payload)| {
        fixture.case(&format!("{hook}{remark}"), hook, &["--host", "claude"], payload)
    })
}

fn idle() {
    let usual = session("true");
    let long = session(
        "yes \"$(tail -1 .git/logs/HEAD)\" | head -100000 >> .git/logs/HEAD
         journal=$(find ~ -name journal.jsonl); yes \"$(tail -1 $journal)\" | head -10000 >> $journal",
    );
    let mut cases = vec![empty_program(&usual)];
    cases.extend(idle_hooks(&usual, ""));
    cases.extend(idle_hooks(&long, ", long reflog and journal"));
    compare("Nothing to do", 1000, &cases);

    let script = |name, interpreter, file| {
        usual.case(name, interpreter, &[&format!("{BASELINES}/{file}")], shell_call())
    };
    // Asked for its own path, since `python3` may be a version manager's script.
    usual.sh("ln -s \"$(python3 -c 'import sys; print(sys.executable)')\" ~/python");
    let python = usual.home().join("python");
    let others = [
        script("the detector in bash and jq", "bash", "detector.sh"),
        script("the detector in Python", python.to_str().unwrap(), "detector.py"),
    ];
    cases.truncate(1);
    cases.extend(others);
    compare("Other languages", 100, &cases);
}

fn commit() {
    let fixture = session("true");
    let before = "for f in d0/f1?; do echo x >> $f; done; git commit -qam 'Change ten files'";
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git commit -a" }, "tool_response": {} });
    let detector = fixture.case("commit-detector", "commit-detector", &[], call);
    compare(
        "A new commit",
        200,
        &[
            Case { before, ..empty_program(&fixture) },
            Case { before, says: "[handoff:commit]", ..detector },
        ],
    );
}

fn start() {
    for (files, rounds) in [(10_000, 200), (100_000, 40)] {
        let fixture = Fixture::new(files);
        fixture.save_rounds("files", 1);
        let status = fixture.git_status();
        compare(
            &format!("Session start, {files} files"),
            rounds,
            &[status, fixture.session_start("session-start-reader")],
        );
    }
}

fn hand_written() {
    let fixture = Fixture::new(100);
    fixture.sh("mkdir .tasks; { echo '# Next session'; echo '## Next steps'
        seq -f '%g. A step that is about as long as a line in a real note, with `code` and a [link](a.md).' 11500
        } > .tasks/NEXT_SESSION.md");
    let resume = Case {
        says: "A step",
        ..fixture.case("resume", "sh", &["-c", "handoff resume; true"], json!({}))
    };
    compare(
        "A hand-written note of 1 MB",
        20,
        &[resume, Case { says: "A step", ..fixture.session_start("session start") }],
    );
}

fn history() {
    for store in ["files", "log"] {
        let fixtures = [10, 1000].map(|count| (count, Fixture::new(10_000)));
        for (count, fixture) in &fixtures {
            fixture.save_rounds(store, *count);
        }
        let cases = fixtures
            .each_ref()
            .map(|(count, fixture)| fixture.session_start(&format!("{count} rounds")));
        compare(&format!("Session start, {store} store, 10000 files"), 100, &cases);
    }
}
