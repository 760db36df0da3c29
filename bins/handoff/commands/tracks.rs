use clap::Args;
use handoff_shared::model::Result;
use handoff_shared::model::text::{ago, clip};
use handoff_shared::ops::OpenTrack;
use serde_json::json;

use super::report;
use crate::cli::Global;
use crate::output::{self, BOLD, DIM, DOUBTFUL, GOOD, PLAIN};

/// List the open notes, with their age and whether the work has landed
#[derive(Args)]
#[command(after_help = "Example:\n  handoff tracks")]
pub struct Tracks;

impl Tracks {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|project, notes| {
            let tracks = notes.tracks()?;
            let age = |track: &OpenTrack| project.now() - track.header.created_at;
            if global.json {
                let more = |track| json!({ "age_days": age(track).num_days(), "stale": project.is_stale(&track.header), "landed": track.landed, "branch_gone": track.branch_gone });
                output::json(&tracks.iter().map(|track| report::note_json(&track.header, more(track))).collect());
                return Ok(());
            }
            if tracks.is_empty() {
                output::text("There are no open notes.");
                return Ok(());
            }
            let cells = |track: &OpenTrack| {
                let header = &track.header;
                vec![
                    (BOLD, header.track.to_string()),
                    (PLAIN, header.round.to_string()),
                    if project.is_stale(header) { (DOUBTFUL, ago(age(track)) + ", stale") } else { (PLAIN, ago(age(track))) },
                    (PLAIN, header.branch.clone().unwrap_or("-".into())),
                    if track.landed { (GOOD, "landed".into()) } else if track.branch_gone { (DOUBTFUL, "branch gone".into()) } else { (PLAIN, header.status_word()) },
                    (PLAIN, clip(&header.title, 50)),
                    (DIM, notes.name(header)),
                ]
            };
            let heading = ["TRACK", "ROUND", "SAVED", "BRANCH", "STATUS", "TITLE", "NOTE"].map(|name| (DIM, name.into()));
            let rows = std::iter::once(heading.into()).chain(tracks.iter().map(cells));
            output::aligned(rows.collect()).iter().for_each(|row| output::row(row));
            Ok(())
        })
    }
}
