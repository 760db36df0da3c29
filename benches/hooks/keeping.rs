//! What keeping uncommitted work costs, in time and on disk.

use serde_json::json;

use crate::fixture::Fixture;
use crate::measure::{Case, compare};

const STOP: &str = r#"echo '{"cwd":".","hook_event_name":"Stop"}' | work-recorder"#;

pub fn keeping() {
    time();
    many_keeps();
    extremes();
    size();
}

fn time() {
    let fixture = Fixture::new(10_000);
    fixture.sh("for n in $(seq 25); do seq $n 3000 >> d0/f$n; done");
    fixture.save_rounds("files", 1);
    let stop =
        |name| fixture.case(name, "work-recorder", &[], json!({ "hook_event_name": "Stop" }));
    let reset = json!({ "tool_name": "Bash", "tool_input": { "command": "git reset --hard" } });
    let keeper = || fixture.case("before git reset", "work-keeper", &[], reset.clone());
    compare(
        "25 dirty files among 10000",
        200,
        &[fixture.git_status(), fixture.session_start("session start"), stop("a stop"), keeper()],
    );
    let before = "for n in $(seq 25); do date +%N >> d0/f$n; done";
    compare(
        "The same, all 25 changed each time",
        200,
        &[
            Case { before, ..fixture.git_status() },
            Case { before, ..stop("a stop") },
            Case { before, ..keeper() },
        ],
    );
}

fn many_keeps() {
    let fixtures = [100, 1000].map(|keeps| {
        let fixture = Fixture::new(100);
        fixture.sh(&format!("for n in $(seq {keeps}); do echo $n >> d0/f1; {STOP}; done"));
        (format!("a stop after {keeps} keeps"), fixture)
    });
    let stops = fixtures.each_ref().map(|(name, fixture)| Case {
        before: "date +%N >> d0/f1",
        ..fixture.case(name, "work-recorder", &[], json!({ "hook_event_name": "Stop" }))
    });
    compare("One file changed each time", 50, &stops);
}

fn extremes() {
    let fixture = Fixture::new(1000);
    fixture.sh(&format!(
        "for f in d*/f*; do echo $f >> $f; done; for n in $(seq 1200); do echo $n >> d0/f1; {STOP}; done"
    ));
    let stop = fixture.case("a stop", "work-recorder", &[], json!({ "hook_event_name": "Stop" }));
    compare("1000 dirty files and 1200 keeps", 20, &[Case { before: "date +%N >> d0/f1", ..stop }]);

    let fixture = Fixture::new(100);
    fixture.sh(&format!(
        "seq 1000000 > big; git add big; git commit -qm big; echo mine >> big; {STOP}; git restore big
         for n in $(seq 30); do (echo later $n; cat big) > ~/next; mv ~/next big; git commit -qam $n; done; cp -R .git/handoff ~/before"
    ));
    let start =
        fixture.case("session start", "session-start-reader", &[], json!({ "source": "startup" }));
    let before = "rm -r .git/handoff; cp -R ~/before .git/handoff";
    compare(
        "A wiped 7 MB file with 30 later commits",
        5,
        &[Case { before, says: "Changes to big", ..start }],
    );
}

/// Each stop brings a megabyte that no other has, so together they are four times the cap.
fn size() {
    let fixture = Fixture::new(100);
    fixture.sh(r#"for n in $(seq 1000); do
            head -c 1048576 /dev/urandom > data
            printf '{"cwd":"%s","hook_event_name":"Stop"}' $PWD | work-recorder
            du -sk .git/handoff/kept-v1 | cut -f1
        done | sort -n | tail -1 > ~/peak"#);
    let peak = std::fs::read_to_string(fixture.home().join("peak")).unwrap();
    let peak = peak.trim().parse::<f64>().unwrap() / 1024.0;
    println!("\n1000 stops, each with 1 MiB of new work: at most {peak:.1} MiB on disk");
}
