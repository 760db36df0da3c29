//! Checks everything that handoff relies on, and says how to fix what is wrong.

mod findings;
mod hosts;
mod scratch;
mod switches;

use clap::Args;
use serde_json::json;

use self::findings::{Diagnosis, Finding, Level};
use self::scratch::Scratch;
use crate::cli::flags::Global;
use crate::cli::output::{self, BAD, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::disk;
use crate::history::Session;
use crate::install::{InstallPlaces, machine, programs};
use crate::model::text::count;
use crate::model::{Error, Host, Result};
use crate::notes::Notes;
use crate::notes::tracks::open_tracks;

/// Check the installation, and run a whole cycle in a scratch repository
#[derive(Args)]
#[command(after_help = "Example:\n  handoff doctor")]
pub struct Doctor;

impl Doctor {
    pub fn run(self, global: &Global) -> Result<()> {
        let places = InstallPlaces::find(global.environment(), global.bundled)?;
        let scratch = Scratch::new()?;
        let mut findings = Diagnosis::default();
        let git = findings.require(scratch.git_version());
        if let Some(version) = &git {
            findings.ok(version.clone());
        }
        let programs = findings.require(programs::folder());
        if let Some(folder) = &programs {
            check_path(folder, &mut findings);
        }
        hosts::check(&places, &scratch, &mut findings);
        let store = check_store(global, &mut findings);
        findings.require(store);
        check_error_log(global, &mut findings);
        let briefing =
            git.and(programs).and_then(|folder| findings.require(scratch.cycle(&folder)));
        if briefing.is_some() {
            findings
                .ok("a whole cycle works in a scratch repository: commit, signal, save, briefing"
                    .into());
        }

        if global.json {
            output::json(&json!({ "findings": findings.0, "briefing": briefing }));
        } else {
            for finding in &findings.0 {
                print(finding);
            }
            if let Some(text) = &briefing {
                output::text(&format!("\nThe next session there would be told:\n\n{text}"));
            }
        }
        match findings.0.iter().filter(|finding| finding.level == Level::Broken).count() {
            0 => Ok(()),
            broken => Err(Error::declined(
                format!("doctor found {}", count(broken, "problem")),
                "See the lines marked `fix:` above.",
            )),
        }
    }
}

fn print(finding: &Finding) {
    let label = match finding.level {
        Level::Ok => (GOOD, "ok      "),
        Level::Warning => (DOUBTFUL, "warning "),
        Level::Broken => (BAD, "broken  "),
    };
    output::styled(&[label, (PLAIN, &finding.what)]);
    if let Some(fix) = &finding.fix {
        output::styled(&[(DIM, "        fix: "), (PLAIN, fix)]);
    }
}

fn check_path(folder: &std::path::Path, findings: &mut Diagnosis) {
    let own = machine::program_in(folder, "handoff").canonicalize().ok();
    match machine::on_path("handoff") {
        Some(found) if found.canonicalize().ok() == own => {
            findings.ok(format!("handoff is on PATH: {}", found.display()))
        }
        Some(found) => findings.warn(
            format!("PATH finds another handoff first: {}", found.display()),
            format!("Remove it, or put {} before it.", folder.display()),
        ),
        None => findings.warn(
            "handoff is not on PATH, and the skill runs it by name".into(),
            format!("Add {} to PATH.", folder.display()),
        ),
    }
}

/// Listing the open notes exercises the settings, the store and, where it is used, gh.
fn check_store(global: &Global, findings: &mut Diagnosis) -> Result<()> {
    let context = global.context()?;
    findings.require(context.check_git());
    let workers = Session::nearby(&context).into_iter().filter(|it| it.last_worked().is_some());
    let last = workers
        .max_by_key(|it| it.last_active)
        .map(|it| (it.conversation.host, it.dir.state().context));
    if let Some((host, _)) = last.as_ref().filter(|(_, usage)| usage.cannot_be_read()) {
        findings.warn(
            format!("the last {} session here got no warning of a full context: its transcript had no token counts that could be read", host.product_name()),
            "Upgrade handoff if the host is newer, and check that it keeps transcripts. Meanwhile, save notes yourself.",
        );
    }
    if last.is_some_and(|(host, usage)| host == Host::Claude && usage.lacks_a_window) {
        findings.warn(
            "the last Claude Code session here did not say how large its context is, so it may get no warning when that fills".into(),
            "Upgrade Claude Code past 2.1.340, or set `autoCompactWindow` in its settings: 200000 for a 200k model, 400000 for a 1M one.",
        );
    }
    let notes = Notes::open(&context, global.scope())?;
    let open = open_tracks(&notes)?.len();
    findings.ok(format!("the {} store has {} here", notes.kind, count(open, "open note")));
    for warning in context.warnings().drain(..) {
        findings.warn(warning, "Correct that note, or delete it with `handoff forget`.");
    }
    Ok(())
}

fn check_error_log(global: &Global, findings: &mut Diagnosis) {
    let Some(path) = global.environment().error_log() else { return };
    let Some(log) = findings.require(disk::read(&path)) else { return };
    let lines: Vec<_> = log.iter().flat_map(|log| log.lines()).collect();
    if lines.is_empty() {
        return findings.ok("the hooks have logged no errors".into());
    }
    let latest = lines[lines.len().saturating_sub(5)..].iter();
    let latest: String = latest.map(|line| format!("\n          {line}")).collect();
    let slow = if latest.contains("deadline") || latest.contains(" time") {
        "A hook ran out of its 2 seconds: run `time git status` in that project to see what is slow. "
    } else {
        ""
    };
    findings.warn(
        format!("the hooks have logged {}, most lately:{latest}", count(lines.len(), "error")),
        format!("{slow}Once the cause is gone, delete {}.", path.display()),
    );
}
