use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::report;
use crate::briefing::earlier::{EarlierWork, resume_earlier_work};
use crate::cli::flags::Global;
use crate::cli::output::{self, BOLD, DOUBTFUL, PLAIN};
use crate::cli::resuming::{Resumed, resume_if_any};
use crate::context::Context;
use crate::model::text::{ago, clip};
use crate::model::{Advice, Classification, Error, Result, StoreKind};
use crate::notes::Notes;
use crate::notes::choose::no_note;

/// Print a note and whether it is still true, and what was asked since; exit 1 on drift or with no note
#[derive(Args)]
#[command(after_help = "Example:\n  handoff resume --history 3")]
pub struct Resume {
    /// A note, an issue's number, or any Markdown file [default: this branch's open note]
    file: Option<String>,
    /// Also list this many earlier rounds
    #[arg(long, value_name = "N", default_value_t = 0)]
    history: usize,
}

impl Resume {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        global.with_notes(|context, notes| {
            match resume_if_any(notes, self.file.as_deref(), self.history) {
                Ok(Some(resumed)) => with_a_note(global, context, notes, &resumed),
                Ok(None) if print_earlier_work(global, notes) => {
                    output::aside(&format!(
                        "That was recorded automatically: {}.",
                        no_note(notes).cause
                    ));
                    Ok(ExitCode::from(1))
                }
                Ok(None) => Err(no_note(notes)),
                Err(error) => {
                    if self.file.is_none() {
                        print_earlier_work(global, notes);
                    }
                    Err(error)
                }
            }
        })
    }
}

/// With no note to resume, what the hooks recorded is the next best thing. False if there is none.
fn print_earlier_work(global: &Global, notes: &Notes) -> bool {
    let earlier = resume_earlier_work(notes.context, None);
    if earlier.is_empty() {
        return false;
    }
    if global.json {
        output::json(&with_earlier_work(json!({}), &earlier));
    } else {
        output::quoted(|| print_lines_of_work(&earlier, "with no note"));
    }
    true
}

fn print_lines_of_work(earlier: &[EarlierWork], since: &str) {
    for (index, work) in earlier.iter().enumerate() {
        let which = if index == 0 { "An earlier session" } else { "\nAnother session" };
        let what = if work.is_unfinished { "left unfinished work" } else { "did work" };
        output::styled(&[(BOLD, &format!("{which} {what} {since}:"))]);
        for fact in &work.facts {
            output::text(&format!("- {fact}"));
        }
        if !work.exchange.is_empty() {
            output::styled(&[(BOLD, "What was said, oldest first:")]);
            output::text(work.exchange.trim_end());
        }
    }
}

/// The first line of work's keys go beside the object's own, and the others under `other_work`.
fn with_earlier_work(object: Value, earlier: &[EarlierWork]) -> Value {
    let Some((first, others)) = earlier.split_first() else { return object };
    let mut object = with_work(object, first);
    object["other_work"] = others.iter().map(|work| with_work(json!({}), work)).collect();
    object
}

fn with_work(mut object: Value, work: &EarlierWork) -> Value {
    let answers = work.answers.iter();
    object["unsaved"] = json!(work.facts);
    object["unfinished"] = json!(work.is_unfinished);
    object["requests"] = json!(work.requests);
    object["answers"] = answers
        .map(|(question, answer)| json!({ "question": question, "answer": answer }))
        .collect();
    object["last_reply"] = json!(work.last_reply);
    object
}

fn with_a_note(
    global: &Global,
    context: &Context,
    notes: &Notes,
    resumed: &Resumed,
) -> Result<ExitCode> {
    if global.json {
        output::json(&with_earlier_work(as_json(context, resumed), &resumed.since));
    } else {
        output::quoted(|| print_note(context, notes, resumed));
    }
    let hint = match (resumed.verdict.classification, resumed.verdict.advice) {
        (Classification::Drifted, Advice::Continue | Advice::Review) => {
            return Ok(ExitCode::from(1));
        }
        (Classification::Drifted, Advice::Close) => &format!(
            "Its work has landed: `handoff close --track {}` retires it.",
            resumed.header.track
        ),
        (Classification::Drifted, _) => {
            "Go through the reasons before acting on it, or save a new note."
        }
        _ => return Ok(ExitCode::SUCCESS),
    };
    Err(Error::declined("the repository has drifted from the note", hint))
}

fn as_json(context: &Context, resumed: &Resumed) -> Value {
    let Resumed { header, verdict, .. } = resumed;
    let history: Vec<_> =
        resumed.history.iter().map(|it| report::note_json(it, json!({}))).collect();
    report::note_json(
        header,
        json!({
            "classification": verdict.classification,
            "work": verdict.work,
            "advice": verdict.advice,
            "restorable": verdict.restorable,
            "reasons": verdict.reasons,
            "next": resumed.next.first(),
            "next_actions": resumed.next,
            "stale": context.is_stale(header),
            "body": resumed.body,
            "history": history,
        }),
    )
}

fn print_note(context: &Context, notes: &Notes, resumed: &Resumed) {
    let Resumed { header, verdict, .. } = resumed;
    output::labelled("Resuming:", PLAIN, &report::summary(header));
    report::state(verdict, header.is_open());
    let first = resumed.next.first().map_or("no next steps were found", String::as_str);
    output::labelled("Next:", PLAIN, &clip(first, 300));
    let age = ago(context.now() - header.created_at);
    let saved = format!("{age}{} in {}", resumed.attribution, header.name());
    if context.is_stale(header) {
        output::labelled(
            "Saved:",
            DOUBTFUL,
            &format!("{saved}; it is stale: continue it, or replace it?"),
        );
    } else {
        output::labelled("Saved:", PLAIN, &saved);
    }
    if resumed.is_amendable {
        let publishes = if notes.kind == StoreKind::Github {
            "; that publishes an issue, so an agent only offers it"
        } else {
            ""
        };
        let command = "`handoff save --amend`, with `--done N` for each action that is done";
        output::labelled("Update:", PLAIN, &format!("{command}{publishes}"));
    }
    output::text(&format!("\n{}", resumed.text));
    if !resumed.history.is_empty() {
        output::styled(&[(BOLD, "\nEarlier rounds:")]);
        output::table(resumed.history.iter().map(report::round_cells).collect());
    }
    if !resumed.since.is_empty() {
        output::text("");
        print_lines_of_work(&resumed.since, "that the note does not cover");
    }
}
