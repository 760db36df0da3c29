use clap::Args;
use serde_json::{Value, json};

use super::report;
use crate::cli::everywhere::ProjectWork;
use crate::cli::flags::Global;
use crate::cli::output::{self, BAD, BOLD, Cell, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::model::text::{ago, clip};
use crate::model::{Result, Time};
use crate::notes::tracks::{OpenTrack, open_tracks};

/// List the open notes, with their age and whether the work has landed
#[derive(Args)]
#[command(after_help = "Example:\n  handoff tracks --all")]
pub struct Tracks {
    /// List open notes and unsaved work in every project that this machine has seen
    #[arg(long)]
    all: bool,
}

impl Tracks {
    pub fn run(self, global: &Global) -> Result<()> {
        if self.all {
            return everywhere(global);
        }
        global.with_notes(|context, notes| {
            let tracks = open_tracks(notes)?;
            if global.json {
                output::json(
                    &tracks.iter().map(|track| track_json(track, context.now())).collect(),
                );
            } else if tracks.is_empty() {
                output::text("There are no open notes.");
            } else {
                let heading = ["TRACK", "ROUND", "SAVED", "BRANCH", "STATUS", "TITLE", "NOTE"];
                let mut rows = vec![heading.map(|name| (DIM, name.into())).into()];
                for track in &tracks {
                    let mut row = cells(track, context.now());
                    row.insert(1, (PLAIN, track.header.round.to_string()));
                    row.push((DIM, track.header.name()));
                    rows.push(row);
                }
                output::table(rows);
            }
            Ok(())
        })
    }
}

fn everywhere(global: &Global) -> Result<()> {
    let env = global.environment();
    let all = crate::cli::everywhere::everywhere(&env)?;
    for warning in &all.warnings {
        output::warning(warning);
    }
    if global.json {
        output::json(&all.projects.iter().flat_map(|work| project_json(work, env.now())).collect());
        return Ok(());
    }
    if all.projects.is_empty() {
        output::text("There are no open notes and no unsaved work on this machine.");
    }
    for work in &all.projects {
        output::styled(&[(BOLD, &work.root.display().to_string())]);
        let mut rows = Vec::new();
        for track in &work.tracks {
            rows.push([vec![(PLAIN, String::new())], cells(track, env.now())].concat());
        }
        output::table(rows);
        if let Some((time, left)) = &work.unsaved {
            output::styled(&[
                (DOUBTFUL, "  no note"),
                (PLAIN, &format!(": a session {left}, {}", ago(env.now() - *time))),
            ]);
        }
        for request in &work.requests {
            output::text(&format!("    asked: {}", clip(request, 100)));
        }
        for loss in &work.lost {
            output::styled(&[(BAD, "  lost"), (PLAIN, &format!(": {}", loss.in_words(env.now())))]);
        }
        if let Some(issue) = &work.last_issue {
            output::text(&format!("  last seen {issue}"));
        }
    }
    Ok(())
}

fn track_json(track: &OpenTrack, now: Time) -> Value {
    let more = json!({
        "age_days": (now - track.header.created_at).num_days(),
        "stale": track.stale,
        "landed": track.landed,
        "branch_gone": track.branch_gone,
        "other_author": track.other_author,
    });
    report::note_json(&track.header, more)
}

fn project_json(work: &ProjectWork, now: Time) -> Vec<Value> {
    let mut entries: Vec<_> = work.tracks.iter().map(|track| track_json(track, now)).collect();
    if let Some((time, left)) = &work.unsaved {
        entries.push(json!({ "unsaved": left, "last_active": time, "requests": work.requests }));
    }
    if !work.lost.is_empty() {
        entries.push(json!({ "lost": report::losses_json(&work.lost) }));
    }
    if let Some(issue) = &work.last_issue {
        entries.push(json!({ "last_seen": issue }));
    }
    for entry in &mut entries {
        entry["project"] = work.root.display().to_string().into();
    }
    entries
}

fn cells(track: &OpenTrack, now: Time) -> Vec<Cell> {
    let header = &track.header;
    let age = ago(now - header.created_at);
    let status = if track.landed {
        (GOOD, "landed".into())
    } else if track.branch_gone {
        (DOUBTFUL, "branch gone".into())
    } else {
        (PLAIN, header.status_word())
    };
    let mut title = clip(&header.title, 50);
    if let Some(author) = &track.other_author {
        title += &format!(" (by {})", clip(author, 30));
    }
    vec![
        (BOLD, header.track.to_string()),
        if track.stale { (DOUBTFUL, age + ", stale") } else { (PLAIN, age) },
        (PLAIN, header.branch.clone().unwrap_or("-".into())),
        status,
        (PLAIN, title),
    ]
}
