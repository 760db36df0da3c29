//! Heavy repositories, each at two sizes, to show that the cost grows no faster than the input.

use serde_json::json;

use crate::fixture::Fixture;
use crate::measure::{Case, compare};

pub fn load() {
    for scale in [1, 10] {
        untracked(50_000 * scale);
        busy_file(1000 * scale);
        stashes(200 * scale);
        huge_file(100 * scale);
    }
}

fn untracked(files: usize) {
    let fixture = Fixture::new(10_000);
    for number in 0..files {
        let folder = fixture.project().join(format!("node_modules/p{}", number / 50));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join(format!("f{number}")), "").unwrap();
    }
    fixture.save_rounds("files", 1);
    let check = json!({ "tool_name": "Bash", "tool_input": { "command": "npm test" }, "tool_response": {} });
    let cases = [
        fixture.git_status(),
        fixture.session_start("session-start-reader"),
        fixture.case("work-recorder, after a check", "work-recorder", &[], check),
    ];
    compare(&format!("{files} untracked files"), 10, &cases);
}

fn busy_file(commits: usize) {
    let fixture = Fixture::new(100);
    fixture.sh(&format!(
        r#"git switch -q main; seq -f 'package-%g = "1.0.0" # a line of a lock file' 2000 > lock; git add lock; git commit -qm lock
        git switch -qC feat; echo 'mine = "2.0.0"' >> lock; git commit -qam mine; handoff save --title T --next N --relevant lock
        git show main:lock | awk '{{ l[NR] = $0 }} END {{ for (c = 1; c <= {commits}; c++) {{
            l[c % 1900 + 1] = "bumped-" c " = \"1.0.1\""
            printf "commit refs/heads/main\ncommitter T <t@x> 1800000000 +0000\ndata 1\nx\n%sM 644 inline lock\ndata <<E\n", c == 1 ? "from refs/heads/main^0\n" : ""
            for (i = 1; i <= NR; i++) print l[i]; print "E" }} }}' | git fast-import --quiet"#
    ));
    compare(
        &format!("{commits} commits to the note's file"),
        10,
        &[fixture.git_status(), fixture.session_start("session-start-reader")],
    );
}

fn stashes(count: usize) {
    let fixture = Fixture::new(100);
    fixture.sh(&format!(
        "echo lost >> d0/f1; handoff save --title T --next N; git restore .
         for n in $(seq {count}); do echo $n >> d0/f1; git stash -q; done"
    ));
    let start = Case { says: "work is missing", ..fixture.session_start("session-start-reader") };
    compare(&format!("{count} stashes"), 10, &[fixture.git_status(), start]);
}

fn huge_file(megabytes: usize) {
    let fixture = Fixture::new(100);
    fixture.sh(&format!("head -c {megabytes}000000 /dev/urandom > d0/f1"));
    let save = fixture.case(
        "handoff save",
        "handoff",
        &["save", "--title", "T", "--next", "N"],
        json!({}),
    );
    compare(
        &format!("A dirty file of {megabytes} MB"),
        10,
        &[fixture.git_status(), Case { says: "Saved", ..save }],
    );
}
