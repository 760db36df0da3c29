use clap::Args;
use serde_json::{Value, json};

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::cli::output::{BOLD, Cell, DIM, DOUBTFUL, GOOD, PLAIN};
use crate::model::text::{ago, clip};
use crate::model::{Result, Time};
use crate::notes::tracks::{OpenTrack, open_tracks};
use crate::status::Board;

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
    let board = Board::of_every_project(&env)?;
    if !global.json {
        super::status::print(&board, &env, true);
        return Ok(());
    }
    let mut entries = Vec::new();
    for row in &board.rows {
        let mut own = Vec::from_iter(row.note.iter().map(|note| track_json(note, env.now())));
        if row.note.is_none() && row.session().is_some() {
            let unsaved = super::status::what_is_left(row).join(", ");
            own.push(json!({ "unsaved": unsaved, "last_active": row.last_active, "requests": Vec::from_iter(&row.request) }));
        }
        own.extend(
            (!row.lost.is_empty()).then(|| json!({ "lost": report::losses_json(&row.lost) })),
        );
        entries.extend(own.into_iter().map(|entry| (&row.path, entry)));
    }
    entries.extend(
        board.last_issues.iter().map(|(root, issue)| (root, json!({ "last_seen": issue }))),
    );
    for (root, entry) in &mut entries {
        entry["project"] = root.display().to_string().into();
    }
    output::json(&entries.into_iter().map(|(_, entry)| entry).collect());
    for warning in &board.warnings {
        output::warning(warning);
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
