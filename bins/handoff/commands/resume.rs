use clap::Args;
use handoff_shared::model::text::{ago, clip};
use handoff_shared::model::{Advice, Classification, Error, Result};
use serde_json::json;

use super::report;
use crate::cli::Global;
use crate::output::{self, BOLD, DOUBTFUL, PLAIN};

/// Print a note and say whether it is still true; exit 1 on drift
#[derive(Args)]
#[command(after_help = "Example:\n  handoff resume --history 3")]
pub struct Resume {
    /// A note, an issue's number, or any Markdown file [default: this branch's open note]
    file: Option<String>,
    /// Also list this many earlier rounds
    #[arg(long, value_name = "N", default_value_t = 0)]
    history: usize,
}

/// With no note to resume, what the hooks recorded is the next best thing.
fn unsaved_work(global: &Global, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    if global.json {
        return output::json(&json!({ "unsaved": lines }));
    }
    output::styled(&[(BOLD, "An earlier session left work with no note. Recorded automatically:")]);
    for line in lines {
        output::text(&format!("  - {line}"));
    }
}

impl Resume {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|project, notes| {
            let resumed = notes.resume(self.file.as_deref(), self.history);
            if resumed.is_err() && self.file.is_none() {
                unsaved_work(global, &notes.unsaved_work());
            }
            let resumed = resumed?;
            let header = &resumed.header;
            let verdict = &resumed.verdict;
            if global.json {
                let history: Vec<_> =
                    resumed.history.iter().map(|h| report::note_json(h, json!({}))).collect();
                output::json(&report::note_json(
                    header,
                    json!({
                        "classification": verdict.classification,
                        "work": verdict.work,
                        "advice": verdict.advice,
                        "restorable": verdict.restorable,
                        "reasons": verdict.reasons,
                        "next": resumed.next.first(),
                        "next_actions": resumed.next,
                        "stale": project.is_stale(header),
                        "body": resumed.body,
                        "history": history,
                    }),
                ));
            } else {
                output::labelled("Resuming:", PLAIN, &report::summary(header));
                report::state(verdict);
                let first = resumed.next.first().map_or("no next steps were found", String::as_str);
                let age = ago(project.now() - header.created_at);
                let saved = format!("{age}{} in {}", resumed.attribution, notes.name(header));
                report::reasons(verdict);
                output::labelled("Next:", PLAIN, &clip(first, 300));
                match project.is_stale(header) {
                    true => output::labelled(
                        "Saved:",
                        DOUBTFUL,
                        &format!("{saved}; it is stale: continue it, or replace it?"),
                    ),
                    false => output::labelled("Saved:", PLAIN, &saved),
                }
                output::text(&format!("\n{}", resumed.text));
                if !resumed.history.is_empty() {
                    output::styled(&[(BOLD, "\nEarlier rounds:")]);
                    let rows =
                        resumed.history.iter().map(|header| report::round_cells(notes, header));
                    output::table(rows.collect());
                }
            }
            match verdict.classification {
                Classification::Drifted => Err(Error::declined(
                    "the repository has drifted from the note",
                    match verdict.advice {
                        Advice::Review => "Its work is intact: re-read what has moved, then go on.",
                        Advice::Close => "Its work has landed: `handoff close` retires it.",
                        _ => "Go through the reasons before acting on it, or save a new note.",
                    },
                )),
                _ => Ok(()),
            }
        })
    }
}
