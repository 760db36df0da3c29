//! What keeping uncommitted work costs, in time and on disk.

use serde_json::json;

use crate::fixture::Fixture;
use crate::measure::{Case, compare};

pub fn keeping() {
    time();
    size();
}

fn time() {
    let fixture = Fixture::new(10_000);
    fixture.sh("for n in $(seq 25); do seq $n 3000 >> d0/f$n; done");
    fixture.save_rounds("files", 1);
    let stop =
        |name| fixture.case(name, "work-recorder", &[], json!({ "hook_event_name": "Stop" }));
    compare(
        "25 dirty files among 10000",
        200,
        &[fixture.git_status(), fixture.session_start("session start"), stop("a stop")],
    );
    let before = "for n in $(seq 25); do date +%N >> d0/f$n; done";
    compare(
        "The same, all 25 changed each time",
        200,
        &[Case { before, ..fixture.git_status() }, Case { before, ..stop("a stop") }],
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
