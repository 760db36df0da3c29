//! What keeping work after each tool call costs.

use serde_json::{Value, json};

use crate::fixture::Fixture;
use crate::measure::{Case, compare};

pub fn calls() {
    for (files, rounds) in [(10_000, 200), (100_000, 20)] {
        after_each_call(files, rounds);
    }
    wipes();
    many_edits();
}

fn command(line: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": line }, "tool_response": {} })
}

fn edit(path: &str) -> Value {
    json!({ "tool_name": "Edit", "tool_input": { "file_path": path } })
}

/// A shell command that gives `payload` to a hook, as the measured cases' session.
fn send(hook: &str, mut payload: Value) -> String {
    payload["cwd"] = ".".into();
    payload["session_id"] = "bench".into();
    format!("echo '{payload}' | {hook}")
}

fn after_each_call(files: usize, rounds: usize) {
    let fixture = Fixture::new(files);
    let prompt =
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Now the parser, please." });
    let start = send("session-start-reader", json!({}));
    fixture.sh(&format!(
        "for n in $(seq 10); do seq $n 1000 >> d0/f$n; done; {start}; {}",
        send("work-recorder", prompt.clone())
    ));
    let recorder = |name, payload| fixture.case(name, "work-recorder", &[], payload);
    let before = "date +%N >> d0/f1";
    compare(
        &format!("Calls that start no git, {files} files"),
        rounds * 3,
        &[
            Case { before, ..crate::empty_program(&fixture) },
            Case { before, ..recorder("a command that only reads", command("git log | head")) },
            Case { before, ..recorder("an edit", edit("d0/f1")) },
        ],
    );
    compare(
        &format!("Calls that look at the tree, {files} files"),
        rounds,
        &[
            fixture.git_status(),
            recorder("a prompt", prompt),
            recorder("a command that changed nothing", command("./generate")),
            Case { before, ..recorder("a command that changed a file", command("./generate")) },
        ],
    );
}

fn wipes() {
    let fixtures = [90, 900].map(|files| {
        let fixture = Fixture::new(10_000);
        let reset = command("git reset --hard");
        fixture.sh(&format!(
            "for f in $(git ls-files | head -{files}); do echo work on $f >> $f; done
             {}; git reset -q --hard; cp -R .git/handoff ~/before",
            send("work-keeper", reset)
        ));
        (files, fixture)
    });
    let before = "git reset -q --hard; rm -r .git/handoff; cp -R ~/before .git/handoff";
    let alarms = fixtures.each_ref().map(|(files, fixture)| {
        let alarm = fixture.case(
            &format!("{files} files"),
            "work-recorder",
            &[],
            command("git reset --hard"),
        );
        Case { before, says: "[handoff:lost]", ..alarm }
    });
    compare("The alarm after a wipe", 5, &alarms);
    let restores = fixtures.each_ref().map(|(files, fixture)| {
        let restore = fixture.case(&format!("{files} files"), "handoff", &["restore"], json!({}));
        Case { before, says: "written", ..restore }
    });
    compare("Restoring it", 5, &restores);
}

/// Together the versions are half as large again as the store may be.
fn many_edits() {
    let fixture = Fixture::new(100);
    let stop = send("work-recorder", json!({ "hook_event_name": "Stop" }));
    fixture.sh(&format!(
        "echo early work > early; {stop}; rm early; {} | grep -q early; seq 35000 > d0/f1
         for n in $(seq 2000); do echo $n >> d0/f1; {}; [ $((n % 20)) != 0 ] || du -sk .git/handoff | cut -f1; done |
           sort -n | tail -1 > ~/peak
         handoff restore; grep -q early early",
        send("session-start-reader", json!({})),
        send("work-recorder", edit("d0/f1")),
    ));
    let peak = std::fs::read_to_string(fixture.home().join("peak")).unwrap();
    let peak = peak.trim().parse::<f64>().unwrap() / 1024.0;
    println!(
        "\n2000 edits of a 200 KB file: at most {peak:.1} MiB on disk, and an earlier loss still came back"
    );
}
