//! How notes, verdicts and writes are shown, for the subcommands that share them.

use serde_json::{Value, json};

use crate::cli::flags::Global;
use crate::cli::output::{self, BAD, BOLD, Cell, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::lost_work::losses::LostWork;
use crate::model::text::{clip, shell_word};
use crate::model::{Advice, Header, Location, Status, Time, Verdict};
use crate::notes::write::Saved;

const LOSSES_SHOWN: usize = 3;

/// The keys that every note has in JSON, then those of `more`.
pub fn note_json(header: &Header, more: Value) -> Value {
    let place = if matches!(header.location, Location::Url(_)) { "url" } else { "path" };
    let mut json = json!({
        place: header.location.to_string(),
        "id": header.id,
        "title": header.title,
        "track": header.track,
        "round": header.round,
        "status": header.status_word(),
        "state": if header.is_open() { "open" } else { "closed" },
        "created_at": header.created_at,
        "branch": header.branch,
    });
    if let (Value::Object(keys), Value::Object(more)) = (&mut json, more) {
        keys.extend(header.id.parse::<u64>().ok().map(|number| ("number".into(), number.into())));
        keys.extend(more);
    }
    json
}

pub fn summary(header: &Header) -> String {
    format!(
        "{} (track {}, round {}, {})",
        header.title,
        header.track,
        header.round,
        header.status_word()
    )
}

pub fn round_cells(header: &Header) -> Vec<Cell> {
    let state = match header.location {
        Location::Url(_) => {
            if header.is_open() {
                "open"
            } else {
                "closed"
            }
        }
        Location::Path(_) if header.is_open() || header.status == Status::Done => {
            header.status.as_str()
        }
        Location::Path(_) => "superseded",
    };
    vec![
        (DIM, format!("{} round {}", header.track, header.round)),
        (PLAIN, header.created_at.format("%Y-%m-%d %H:%M").to_string()),
        (if header.is_open() { GOOD } else { DIM }, state.into()),
        (BOLD, clip(&header.title, 60)),
        (PLAIN, header.name()),
    ]
}

/// `is_open` is false for a note that is only history, and so is nothing to go on from.
pub fn state(verdict: &Verdict, is_open: bool) {
    let (style, meaning) = match verdict.advice {
        _ if !is_open => {
            (PLAIN, "none: it is closed or replaced; `handoff tracks` lists the open notes")
        }
        Advice::Continue => (GOOD, "continue"),
        Advice::Review => (DOUBTFUL, "review what has moved, then go on"),
        Advice::Close => (GOOD, "close the note"),
        _ => (BAD, "ask before going on"),
    };
    output::labelled("State:", style, &verdict.headline());
    output::labelled("Advice:", PLAIN, meaning);
    for reason in &verdict.reasons {
        output::text(&format!("  - {}", clip(reason, 1000)));
    }
}

pub fn losses(losses: &[LostWork], now: Time) {
    for loss in losses.iter().take(LOSSES_SHOWN) {
        output::labelled("Lost:", BAD, &loss.in_words(now));
    }
    if let more @ 1.. = losses.len().saturating_sub(LOSSES_SHOWN) {
        output::labelled(
            "Lost:",
            BAD,
            &format!("{more} more, which `handoff restore --list` shows"),
        );
    }
}

pub fn losses_json(losses: &[LostWork]) -> Value {
    let objects = losses.iter().map(|loss| {
        json!({
            "paths": loss.paths,
            "damaged": loss.damaged,
            "keep": loss.keep,
            "kept_at": loss.kept_at,
            "command": loss.command,
            "branch": loss.branch,
            "meant": loss.meant,
        })
    });
    objects.collect()
}

pub fn saved(global: &Global, saved: &Saved, dry_run: bool) {
    let header = &saved.header;
    if global.json {
        return output::json(&note_json(
            header,
            json!({
                "replaces": saved.replaces.as_ref().map(|header| note_json(header, json!({}))),
                "next_actions": saved.next,
                "done": saved.done,
                "questions": saved.questions,
                "local_only": saved.local_only,
                "dry_run": dry_run,
            }),
        ));
    }
    if dry_run {
        return output::text("Nothing was changed.");
    }
    output::labelled("Saved:", GOOD, &header.location.to_string());
    output::labelled("Note:", PLAIN, &summary(header));
    if let Some(old) = &saved.replaces {
        // A next-session file is replaced in its place, where the old version is one step back.
        let name = if old.id == header.id { format!("{}~1", old.id) } else { old.id.clone() };
        output::labelled("Replaces:", PLAIN, &format!("\"{}\" ({name})", clip(&old.title, 80)));
    }
    what_is_left(saved);
    let resume = match (&header.location, &global.repo) {
        (Location::Url(_), Some(repo)) => format!("--track {} --repo {repo}", header.track),
        (Location::Url(_), None) => format!("--track {}", header.track),
        (Location::Path(_), _) => shell_word(&header.id),
    };
    output::labelled("Resume:", PLAIN, &format!("handoff resume {resume}"));
    if !saved.local_only.is_empty() {
        output::text(&format!("Only on this machine: {}.", saved.local_only.join(", ")));
    }
    for remark in &saved.remarks {
        output::text(remark);
    }
}

/// The actions have the numbers that the next amendment takes.
fn what_is_left(saved: &Saved) {
    for (action, number) in saved.next.iter().zip(1..) {
        let label = if number == 1 { "Next:" } else { "" };
        output::labelled(label, PLAIN, &format!("{number}. {}", clip(action, 200)));
    }
    for question in &saved.questions {
        output::labelled("Question:", PLAIN, &clip(question, 200));
    }
}

pub fn amended(saved: &Saved) {
    output::labelled("Updated:", GOOD, &summary(&saved.header));
    if let Location::Url(url) = &saved.header.location {
        output::labelled("Issue:", PLAIN, url);
    }
    for action in &saved.done {
        output::labelled("Done:", PLAIN, &clip(action, 200));
    }
    what_is_left(saved);
    if !saved.header.is_open() {
        output::text("The note is closed, so no session will be briefed on it.");
    } else if !saved.done.is_empty() {
        output::text("The actions above have been renumbered; use those numbers next time.");
    }
    for remark in &saved.remarks {
        output::text(remark);
    }
}
