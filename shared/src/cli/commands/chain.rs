use clap::Args;
use serde_json::json;

use super::report;
use crate::cli::flags::Global;
use crate::cli::output;
use crate::model::Result;
use crate::model::text::count;
use crate::notes::chain::{Round, find_rounds};

/// List a track's rounds, newest first, or search every track
#[derive(Args)]
#[command(after_help = "Example:\n  handoff chain --grep 'connection pool'")]
pub struct Chain {
    /// Show at most this many rounds
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Show only the rounds and lines that match; case counts if it has a capital
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
}

fn round_json(round: &Round) -> serde_json::Value {
    report::note_json(&round.header, json!({ "matches": round.matches }))
}

impl Chain {
    pub fn run(self, global: &Global) -> Result<()> {
        global.with_notes(|_, notes| {
            let chain = find_rounds(notes, self.limit, self.grep.as_deref())?;
            if global.json {
                output::json(&chain.rounds.iter().map(round_json).collect());
                return Ok(());
            }
            let cells = chain.rounds.iter().map(|round| report::round_cells(&round.header));
            let rows = output::aligned(cells.collect());
            for (row, round) in rows.iter().zip(&chain.rounds) {
                output::row(row);
                for line in &round.matches {
                    output::text(&format!("    {line}"));
                }
            }
            if rows.is_empty() && self.grep.is_some() {
                output::text(&format!("No match in {}.", count(chain.searched, "round")));
            }
            Ok(())
        })
    }
}
