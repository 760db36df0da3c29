use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::report;
use crate::briefing::TaskReport;
use crate::briefing::earlier::{EarlierWork, Wanted, resume_earlier_work};
use crate::cli::flags::Global;
use crate::cli::output::{self, BOLD, DOUBTFUL, PLAIN};
use crate::cli::resuming::{Resumed, resume_if_any};
use crate::context::Context;
use crate::model::text::{ago, clip};
use crate::model::{Advice, Classification, Error, Result, StoreKind};
use crate::notes::Notes;
use crate::notes::choose::no_note;
use crate::session::Said;
use crate::status::pull_requests;

/// Print a note and whether it is still true, and what was asked since; exit 1 on drift or with no note
#[derive(Args)]
#[command(after_help = "Example:\n  handoff resume --history 3")]
pub struct Resume {
    /// A note, an issue's number, or any Markdown file [default: this branch's open note]
    file: Option<String>,
    /// Also list this many earlier rounds
    #[arg(long, value_name = "N", default_value_t = 0)]
    history: usize,
    /// Cut nothing of what was said, and list every other task
    #[arg(long)]
    full: bool,
    /// Print the task of this session, and no note; the start of its id will do
    #[arg(long, value_name = "ID", conflicts_with_all = ["file", "history"])]
    session: Option<String>,
}

impl Resume {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        global.with_notes(|context, notes| {
            let wanted = Wanted { session: self.session.as_deref(), is_full: self.full, ..Wanted::default() };
            if self.session.is_some() {
                return match print_earlier_work(global, context, wanted)? {
                    true => Ok(ExitCode::SUCCESS),
                    false => Err(Error::declined("that session has no words and no uncommitted work", "`handoff resume --full` lists those that have.")),
                };
            }
            let is_named = self.file.is_some() || notes.scope.track.is_some();
            match resume_if_any(notes, self.file.as_deref(), self.history, self.full) {
                Ok(Some(resumed)) => with_a_note(global, context, notes, &resumed),
                Ok(None) if !is_named && print_earlier_work(global, context, wanted)? => {
                    let cause = no_note(notes).cause;
                    output::aside(&format!("That was recorded automatically: {cause}. Go on from it; `handoff resume --full` cuts nothing."));
                    Ok(ExitCode::from(1))
                }
                Ok(None) => Err(no_note(notes)),
                Err(error) if is_named => Err(error),
                Err(error) => print_earlier_work(global, context, wanted).and(Err(error)),
            }
        })
    }
}

/// With no note to resume, what the hooks recorded is the next best thing. False if there is none.
fn print_earlier_work(global: &Global, context: &Context, wanted: Wanted) -> Result<bool> {
    let earlier = resume_earlier_work(context, wanted)?;
    let branch = earlier.recap.told.first().and_then(|(_, report)| report.branch.as_deref());
    match global.json {
        _ if earlier.text.is_empty() => return Ok(false),
        true => output::json(&with_a_pull_request(
            context,
            branch,
            with_earlier_work(json!({}), Some(&earlier)),
        )),
        false => output::quoted(|| {
            output::text(earlier.text.trim_end());
            print_pull_request(context, branch);
        }),
    }
    Ok(true)
}

/// The first task's keys go beside the object's own, and the others under `other_work`.
fn with_earlier_work(object: Value, earlier: Option<&EarlierWork>) -> Value {
    let mut reports = earlier
        .into_iter()
        .flat_map(|it| it.recap.told.iter().map(|(_, report)| report).chain(&it.recap.listed));
    let Some(first) = reports.next() else { return object };
    let mut object = with_a_task(object, first);
    object["other_work"] = reports.map(|report| with_a_task(json!({}), report)).collect();
    object
}

fn with_a_task(mut object: Value, report: &TaskReport) -> Value {
    let said = report.entries.iter().map(|entry| &entry.said);
    let answers = said.clone().filter_map(|said| match said {
        Said::Answer { question, answer } => {
            Some(json!({ "question": question, "answer": answer }))
        }
        Said::Refusal { what, reason } => {
            Some(json!({ "question": format!("Allow {what}?"), "answer": reason }))
        }
        _ => None,
    });
    object["session"] = json!(report.session);
    object["unsaved"] = json!(report.facts(100));
    object["unfinished"] = json!(report.is_unfinished);
    object["requests"] = said.clone().filter_map(Said::request).collect();
    object["answers"] = answers.collect();
    object["plans"] = said
        .filter_map(|said| if let Said::Plan(text) = said { Some(text.as_str()) } else { None })
        .collect();
    object["last_reply"] = json!(report.last_reply());
    object
}

fn with_a_note(
    global: &Global,
    context: &Context,
    notes: &Notes,
    resumed: &Resumed,
) -> Result<ExitCode> {
    if global.json {
        let object = with_earlier_work(as_json(context, resumed), resumed.since.as_ref());
        output::json(&with_a_pull_request(context, resumed.header.branch.as_deref(), object));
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
    let earlier =
        resumed.since.as_ref().map(|it| it.text.trim_end()).filter(|text| !text.is_empty());
    if let Some(text) = earlier.filter(|_| resumed.is_from_elsewhere) {
        output::text(&format!(
            "{text}\n\nThis branch has no note. The project's only one is of other work:"
        ));
    }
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
    print_pull_request(context, header.branch.as_deref());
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
    if let Some(text) = earlier.filter(|_| !resumed.is_from_elsewhere) {
        output::text(&format!("\n{text}"));
    }
}

fn pull_request_of(context: &Context, branch: Option<&str>) -> Option<pull_requests::Found> {
    let found = pull_requests::of_branches(context, &[branch?], pull_requests::deadline());
    // If git has failed, that is said with the rest.
    found.ok()?.into_values().next()
}

fn with_a_pull_request(context: &Context, branch: Option<&str>, mut object: Value) -> Value {
    object["pull_request"] = pull_requests::as_json(pull_request_of(context, branch).as_ref());
    object
}

fn print_pull_request(context: &Context, branch: Option<&str>) {
    match pull_request_of(context, branch) {
        Some(Ok(found)) => {
            output::labelled("GitHub:", PLAIN, &format!("{}, {}", found.in_words(), found.url))
        }
        Some(Err(why)) => {
            output::labelled("GitHub:", PLAIN, &format!("its pull request is not known: {why}"))
        }
        None => {}
    }
}
